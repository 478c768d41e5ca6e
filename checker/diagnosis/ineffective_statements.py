"""Finds a statement that the failing example runs, and that does not do what it appears to."""

import ast
import inspect
import random
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from checker.core.results import Diagnosis
from checker.diagnosis.context import DiagnosisContext
from checker.diagnosis.observation import Inspector, inspect_run
from checker.diagnosis.operand_types import IN_PLACE_METHODS, describe_trailing_comma
from checker.diagnosis.parsed_source import (
    ParsedSource,
    get_callee_name,
    iter_statements,
    list_reads,
    list_stores,
    parse_source,
)
from checker.diagnosis.scopes import PURE_NAMES, UNKNOWN, Scope, find_definition, has_shape
from checker.evaluation import values
from checker.evaluation.modules import ExerciseModule


def find_ineffective_statement(
    context: DiagnosisContext, module: ExerciseModule
) -> Diagnosis | None:
    """Return the first such statement that the minimal failure reaches in `module`."""
    source = parse_source(module.source.text)
    inspectors: dict[ast.AST, Inspector[Diagnosis]] = {
        statement: inspector
        for statement in source.nodes
        if isinstance(statement, ast.stmt) and source.parents[statement] is not source.tree
        if (inspector := _select_inspector(source, statement, context.spec.solution_tree))
    }
    exception = context.minimal_failure.actual.exception
    # A direct result that is None has its own rule, which can tell whether it was printed.
    if "NoneType" in exception.message if exception else not context.example.is_direct:
        for function in _iter_functions_without_return(source, context.spec.solution_tree):
            inspectors[function.body[-1]] = partial(_describe_missing_return, function)
    return next(iter(inspect_run(context.example, module, inspectors).values()), None)


def _select_inspector(
    source: ParsedSource, statement: ast.stmt, solution: ast.Module
) -> Inspector[Diagnosis] | None:
    """Return what confirms that `statement` is a bug, if its syntax suggests so."""
    if not (function := source.find_enclosing(statement, ast.FunctionDef)):
        return None
    match statement:
        case ast.Expr(value=ast.Attribute() as method) | ast.If(test=ast.Attribute() as method):
            is_needed = method.attr not in PURE_NAMES or _has_call(solution, method.attr)
            if is_needed and not _has_call(function, method.attr):
                return partial(_inspect_uncalled_method, method)
        case ast.Expr(value=ast.BinOp() | ast.UnaryOp() | ast.Call() | ast.Compare() as value):
            is_last = statement is function.body[-1] and _returns_value(function.name, solution)
            if not is_last and _is_result_needed(source, value, function, solution):
                return partial(_inspect_discarded_value, value)
        case ast.Assign(value=value) | ast.Return(value=ast.expr() as value) if (
            get_callee_name(value) in IN_PLACE_METHODS
        ):
            if _is_result_used(statement, function, solution):
                return partial(_inspect_in_place_result, value)
        case ast.Assign(targets=[target], value=ast.Tuple() as value) if source.has_trailing_comma(
            value
        ):
            if not _is_used_as_sequence(source, target):
                return partial(_inspect_trailing_comma, target, value)
        case (
            ast.Assign(value=ast.Attribute() as method)
            | ast.Return(value=ast.Attribute() as method)
        ):
            names = [ast.unparse(target) for target in getattr(statement, "targets", ())]
            if method.attr in PURE_NAMES and not any(_has_call(function, x) for x in names):
                return partial(_inspect_stored_method, method)
        case ast.Assign(targets=[ast.Tuple() as targets], value=ast.Call(func=ast.Name()) as call):
            return partial(_inspect_unpacking, targets, call)
        case ast.Assign(targets=[ast.Name() as target]) | ast.AugAssign(ast.Name() as target):
            if loop := _find_loop_of_dead_store(source, statement, target.id, function):
                return partial(_inspect_loop_variable, statement, target, loop)
    return None


def _iter_functions_without_return(
    source: ParsedSource, solution: ast.Module
) -> Iterator[ast.FunctionDef]:
    for function in source.nodes:
        if (
            isinstance(function, ast.FunctionDef)
            and not isinstance(function.body[-1], ast.Return)
            and _returns_value(function.name, solution)
            and not any(isinstance(x, ast.Return | ast.Yield) for x in ast.walk(function))
        ):
            yield function


def _describe_missing_return(function: ast.FunctionDef, _: Scope) -> Diagnosis:
    message = f"`{function.name}` has no `return`, so it returns None."
    return Diagnosis("nothing_returned", message, function.body[-1].lineno)


def _inspect_uncalled_method(node: ast.Attribute, scope: Scope) -> Diagnosis | None:
    if not inspect.isroutine(scope.evaluate(node)):
        return None
    message = f"{scope.source.cite(node)} is never called: it has no parentheses."
    return Diagnosis("not_called", message, node.lineno)


def _inspect_stored_method(node: ast.Attribute, scope: Scope) -> Diagnosis | None:
    """A library's function may be stored for later, but an array's method hardly ever is."""
    return _inspect_uncalled_method(node, scope) if has_shape(scope.evaluate(node.value)) else None


def _inspect_discarded_value(node: ast.expr, scope: Scope) -> Diagnosis | None:
    advice = "It changes no variable: assign its result."
    if isinstance(node, ast.Compare):
        advice = "`==` compares, and `=` assigns."
    if isinstance(node, ast.Call):
        # Only a call with no side effect can be evaluated.
        if (result := scope.evaluate(node)) is UNKNOWN or result is None:
            return None
        inputs = (scope.evaluate(name) for name in list_reads(node))
        if any(_is_same_array(result, value) for value in inputs):
            return None
    message = f"{scope.source.cite(node)} computes a value, and discards it. {advice}"
    return Diagnosis("discarded_value", message, node.lineno)


def _inspect_in_place_result(call: ast.expr, scope: Scope) -> Diagnosis | None:
    match call:
        case ast.Call(func=ast.Attribute(value=owner_node)):
            owner = scope.evaluate(owner_node)
            is_mutable = isinstance(owner, list | np.ndarray | np.random.Generator)
            if is_mutable or owner is random or owner is np.random:
                message = (
                    f"{scope.source.cite(call)} works in place, and returns None. Call it as a "
                    "statement of its own, and then use the value that it has modified."
                )
                return Diagnosis("none_used", message, call.lineno)
    return None


def _inspect_trailing_comma(target: ast.expr, value: ast.Tuple, scope: Scope) -> Diagnosis | None:
    item = scope.evaluate(value.elts[0])
    if isinstance(item, int | str):  # a shape, or a key
        return None
    return describe_trailing_comma(scope.source, target, value)


def _inspect_unpacking(targets: ast.Tuple, call: ast.Call, scope: Scope) -> Diagnosis | None:
    """A target has the name that the callee gives to the value at another index."""
    if not (found := find_definition(scope.evaluate(call.func))):
        return None
    results = [node.value for node in ast.walk(found[1]) if isinstance(node, ast.Return)]
    if len(results) != 1 or not isinstance(result := results[0], ast.Tuple):
        return None
    names = [ast.unparse(item) for item in result.elts]
    parameters = {parameter.arg for parameter in found[1].args.args}
    for target, name in zip(map(ast.unparse, targets.elts), names, strict=False):
        # A parameter's name says nothing about the variable that the caller passes for it.
        if target != name and target in names and not parameters & {name, target}:
            message = (
                f"{scope.source.quote(call.func)} returns `{', '.join(names)}`, in that order. "
                f"Line {targets.lineno} unpacks them as {scope.source.quote(targets)}, so your "
                f"`{target}` gets its `{name}`."
            )
            return Diagnosis("unpacking_order", message, targets.lineno)
    return None


def _inspect_loop_variable(
    statement: ast.Assign | ast.AugAssign, target: ast.Name, loop: ast.For, scope: Scope
) -> Diagnosis | None:
    value = scope.evaluate(ast.Name(target.id))
    if isinstance(statement, ast.AugAssign):
        if value is UNKNOWN or any(hasattr(value, name) for name in ("__iadd__", "__isub__")):
            return None  # the operator modifies the item in place
    elif get_callee_name(statement.value) and scope.evaluate(statement.value) is UNKNOWN:
        return None  # the call may be made for its side effect
    iterable = scope.source.quote(loop.iter)
    effect = f"This rebinds the name alone: the items of {iterable} do not change."
    if type(value) is int and get_callee_name(loop.iter) in ("enumerate", "range"):
        if statement in loop.body:  # as in a `while` loop; here it has no effect
            return None
        effect = f"The next iteration takes the next item of {iterable} regardless."
    message = (
        f"Line {statement.lineno} assigns to the loop variable `{target.id}`, and nothing reads "
        f"that value. {effect}"
    )
    return Diagnosis("loop_variable_rebound", message, statement.lineno)


def _find_loop_of_dead_store(
    source: ParsedSource, statement: ast.stmt, name: str, function: ast.FunctionDef
) -> ast.For | None:
    """Return the loop whose variable `statement` assigns to, if that value is never read."""
    loop = next(
        (x for x in source.iter_ancestors(statement) if isinstance(x, ast.For | ast.While)), None
    )
    if name == "_" or not (isinstance(loop, ast.For) and list_stores(loop.target, name)):
        return None
    for read in list_reads(function):
        ancestors = list(source.iter_ancestors(read))
        if read.id != name or statement in ancestors:
            continue
        if loop in ancestors:
            if read.lineno >= statement.lineno:
                return None
        elif not any(_binds_in_header(node, name) for node in ancestors):
            return None
    return loop


def _binds_in_header(node: ast.AST, name: str) -> bool:
    loops = [node] if isinstance(node, ast.For) else getattr(node, "generators", ())
    return any(list_stores(loop.target, name) for loop in loops)


def _is_result_needed(
    source: ParsedSource, value: ast.expr, function: ast.FunctionDef, solution: ast.Module
) -> bool:
    """Tell a missing assignment from a redundant statement, whose work other code does."""
    if isinstance(value, ast.Compare):
        return isinstance(value.ops[0], ast.Eq) and isinstance(value.left, ast.Name | ast.Subscript)
    match value:
        case ast.Call(func=ast.Name(id="print")):
            return False
        case ast.Call(func=ast.Attribute(value=owner, attr=name)):
            if name not in PURE_NAMES and ast.unparse(owner) != "self":
                return False
    own_nodes = set(ast.walk(value))
    other_nodes = [node for node in ast.walk(function) if node not in own_nodes]
    code = ast.dump(value)
    if any(type(node) is type(value) and ast.dump(node) == code for node in other_nodes):
        return False
    references = (node for node in iter_statements(solution) if isinstance(node, ast.FunctionDef))
    expected_counts = [
        Counter(map(_get_operation, ast.walk(node)))[_get_operation(value)]
        for node in references
        if node.name == function.name
    ]
    actual_count = Counter(map(_get_operation, other_nodes))[_get_operation(value)]
    if any(actual_count < count for count in expected_counts):
        return True
    # A parameter or a layer that nothing else uses has no other way to affect the result.
    inputs = {parameter.arg for parameter in function.args.args} - {"self"}
    unused = set(_iter_variables(own_nodes)) - set(_iter_variables(set(other_nodes)))
    return any(name in inputs or name.startswith("self.") for name in unused)


def _has_call(root: ast.AST, name: str) -> bool:
    return name in map(get_callee_name, ast.walk(root))


def _get_operation(node: ast.AST) -> object:
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.UnaryOp):
        return type(node.op)
    return get_callee_name(node)


def _iter_variables(nodes: set[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                yield name
            case ast.Attribute(value=ast.Name(id="self"), attr=name):
                yield f"self.{name}"


def _returns_value(function_name: str, solution: ast.Module) -> bool:
    functions = (node for node in iter_statements(solution) if isinstance(node, ast.FunctionDef))
    return any(x.name == function_name and isinstance(x.body[-1], ast.Return) for x in functions)


def _is_result_used(
    statement: ast.Assign | ast.Return, function: ast.FunctionDef, solution: ast.Module
) -> bool:
    if isinstance(statement, ast.Return):
        return _returns_value(function.name, solution)
    name = ast.unparse(statement.targets[0])
    return any(read.id == name and read.lineno > statement.lineno for read in list_reads(function))


def _is_used_as_sequence(source: ParsedSource, target: ast.expr) -> bool:
    name = ast.unparse(target)
    for node in source.nodes:
        match node:
            case ast.For(iter=use) | ast.comprehension(iter=use) | ast.Starred(value=use):
                if ast.unparse(use) == name:
                    return True
            case ast.Subscript(value=use, slice=ast.Constant(value=0)) if ast.unparse(use) == name:
                return True
    return isinstance(target, ast.Tuple)


def _is_same_array(result: object, value: object) -> bool:
    if not (has_shape(result) and has_shape(value)):
        return False
    left, right = values.normalize_value(result), values.normalize_value(value)
    return bool(left.dtype == right.dtype and values.is_close(left, right))
