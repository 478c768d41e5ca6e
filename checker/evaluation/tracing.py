"""Runs an example on an instrumented copy of a file, and reports each value that it computes."""

import ast
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from checker.evaluation.compilation import compile_source
from checker.evaluation.examples import Example, Outcome
from checker.evaluation.modules import ExerciseModule

RETURN_NAME = "return"
_HOOK = "__trace_value__"
_COMPUTING_NODES = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Subscript, ast.ListComp)


class Probe(NamedTuple):
    """Where a value is reported: at a variable, a return or, with no name, an expression."""

    line: int
    name: str
    # Tells apart two probes on one line.
    serial_number: int
    # Whether the code goes on with the value that the listener returns.
    is_replaceable: bool
    # Whether the statement computes the value, unlike a parameter or a loop variable.
    is_computed: bool = True


# Takes a probe and its value, and returns the value to go on with.
type Listener = Callable[[Probe, Any], Any]


class TracedSource:
    def __init__(self, module: ExerciseModule, *, include_expressions: bool = False) -> None:
        """Instrument the source of `module`: its assignments, and optionally all expressions."""
        self._resolver = module.resolver
        instrumenter = _Instrumenter(include_expressions)
        source = module.source
        self._source = compile_source(source.text, source.filename, transform=instrumenter.visit)
        self._probes = instrumenter.probes

    def run(self, example: Example, listener: Listener) -> Outcome:
        """Run the file's top-level code and then `example`, calling `listener` at each probe."""
        module = ExerciseModule(self._source, self._resolver)
        module.namespace[_HOOK] = lambda index, value: listener(self._probes[index], value)
        return example.run(module.execute())


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, include_expressions: bool) -> None:
        self._include_expressions = include_expressions
        self.probes: list[Probe] = []

    def visit(self, node: ast.AST) -> Any:
        new_node = super().visit(node)
        is_read = not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
        if self._include_expressions and isinstance(node, _COMPUTING_NODES) and is_read:
            return self._wrap_value(new_node, node.lineno, "")
        return new_node

    def visit_match_case(self, node: ast.match_case) -> ast.match_case:
        """A pattern cannot hold a call."""
        pattern, node.pattern = node.pattern, ast.MatchAs()
        self.generic_visit(node)
        node.pattern = pattern
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.FunctionDef:
        self.generic_visit(node)
        parameters = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
        names = [ast.Name(parameter.arg) for parameter in parameters if parameter.arg != "self"]
        node.body[:0] = [self._report(name, node.lineno, is_computed=False) for name in names]
        return node

    def visit_For(self, node: ast.For) -> ast.For:
        variables = list(_iter_variables(node.target))
        self.generic_visit(node)
        node.body[:0] = [self._report(name, node.lineno, is_computed=False) for name in variables]
        return node

    def visit_Return(self, node: ast.Return) -> ast.Return:
        self.generic_visit(node)
        node.value = node.value and self._wrap_value(node.value, node.lineno, RETURN_NAME)
        return node

    def visit_Assign(self, node: ast.Assign | ast.AugAssign | ast.AnnAssign) -> list[ast.stmt]:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        variables = [name for target in targets for name in _iter_variables(target) if node.value]
        reports = [self._report(variable, node.lineno) for variable in variables]
        self.generic_visit(node)
        return [node, *reports]

    visit_AugAssign = visit_AnnAssign = visit_Assign  # noqa: N815

    def visit_Expr(self, node: ast.Expr) -> list[ast.stmt]:
        """Report the receiver of an in-place method, such as `append` or `mul_`."""
        reports = []
        match node.value:
            case ast.Call(func=ast.Attribute(value=ast.Name() as receiver, attr=method)):
                if method in ("append", "extend") or method.rstrip("_") == method[:-1]:
                    reports.append(self._report(receiver, node.lineno))
        self.generic_visit(node)
        return [node, *reports]

    def _wrap_value(self, value: ast.expr, line: int, name: str, **flags: bool) -> ast.expr:
        flags.setdefault("is_replaceable", True)
        self.probes.append(Probe(line, name, len(self.probes), **flags))
        call = ast.Call(ast.Name(_HOOK), [ast.Constant(len(self.probes) - 1), value])
        return ast.copy_location(call, value) if hasattr(value, "lineno") else call

    def _report(self, variable: ast.expr, line: int, *, is_computed: bool = True) -> ast.stmt:
        name = ast.unparse(variable)
        value = ast.parse(name, mode="eval").body
        # Rebinding a name that the statement only mutates could turn a global into a local.
        is_bound = isinstance(variable, ast.Name) and isinstance(variable.ctx, ast.Store)
        is_replaceable = is_bound and is_computed
        call = self._wrap_value(
            value, line, name, is_replaceable=is_replaceable, is_computed=is_computed
        )
        statement = (
            ast.Assign([ast.Name(name, ast.Store())], call) if is_replaceable else ast.Expr(call)
        )
        for node in ast.walk(statement):
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
        return statement


def _iter_variables(target: ast.expr) -> Iterator[ast.expr]:
    """Yield each name or attribute that an assignment to `target` changes."""
    match target:
        case ast.Tuple(elts=elements) | ast.List(elts=elements):
            for element in elements:
                yield from _iter_variables(element)
        case ast.Subscript(value=container) | ast.Starred(value=container):
            yield from _iter_variables(container)
        case ast.Name(id=name) | ast.Attribute(value=ast.Name(), attr=name) if name != "_":
            yield target
