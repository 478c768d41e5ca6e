"""Small edits that might fix a learner's function, the more specific ones first."""

import ast
from collections.abc import Collection, Iterator, Sequence

from checker.diagnosis.dataflow_edits import generate_dataflow_edits
from checker.evaluation.mutations import (
    Change,
    Mutation,
    MutationKind,
    NodeLocation,
    generate_mutations,
    iter_node_locations,
    replace_fields,
)

_REDUCTIONS = frozenset({"sum", "mean", "max", "min", "argmax", "std", "var", "amax"})
_ARITHMETIC_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_MAX_VARIABLE_COUNT = 12


def generate_edits(definitions: Sequence[ast.stmt], lines: Collection[int]) -> list[Mutation]:
    """Return edits to the code of `definitions` that is on `lines`."""
    edits: list[Mutation] = []
    for definition in definitions:
        edits += generate_mutations(definition, lines, _MAX_VARIABLE_COUNT)
        edits += generate_dataflow_edits(definition, lines)
        for location in iter_node_locations(definition, lines):
            generate = _edit_statement if isinstance(location.node, ast.stmt) else _edit_expression
            edits += (Mutation(kind, location, new_node) for kind, new_node in generate(location))
    return sorted(edits, key=lambda edit: edit.kind)


def collect_names(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _edit_statement(location: NodeLocation) -> Iterator[Change]:
    node, block = location.node, getattr(location.parent, location.field)
    match node:
        case ast.Assign(targets=[ast.Name() | ast.Attribute() | ast.Subscript() as target]):
            yield MutationKind.OPERATOR, ast.AugAssign(target, ast.Add(), node.value)
        case ast.Expr(value=ast.Attribute() | ast.Name() as value):
            yield MutationKind.MISSING_CALL, ast.Expr(ast.Call(value))
        case ast.Expr(value=value) if not isinstance(value, ast.Constant):
            for name in sorted(collect_names(value).intersection(location.local_names)):
                yield MutationKind.UNUSED_RESULT, ast.Assign([ast.Name(name, ast.Store())], value)
            if node is block[-1]:
                yield MutationKind.UNUSED_RESULT, ast.Return(value)
    if isinstance(node, ast.Assign | ast.AugAssign):
        yield MutationKind.EXTRA_STATEMENT, ast.Pass()
    index = block.index(node)
    before, after = block[:index], block[index + 1 :]
    if after:
        yield MutationKind.STATEMENT_ORDER, [*before, after[0], node, *after[1:]]
    if isinstance(node, ast.For | ast.While | ast.With | ast.If):
        yield from ((MutationKind.INDENTATION, new) for new in _reindent(before, node, after))


def _reindent(
    before: list[ast.stmt], node: ast.For | ast.While | ast.With | ast.If, after: list[ast.stmt]
) -> Iterator[list[ast.stmt]]:
    """Yield the block with one statement moved into or out of the body of `node`."""
    body = node.body
    if len(body) > 1:
        yield [*before, replace_fields(node, body=body[:-1]), body[-1], *after]
        yield [*before, body[0], replace_fields(node, body=body[1:]), *after]
    if after:
        yield [*before, replace_fields(node, body=[*body, after[0]]), *after[1:]]
    if before:
        yield [*before[:-1], replace_fields(node, body=[before[-1], *body]), *after]


def _edit_expression(location: NodeLocation) -> Iterator[Change]:
    node = location.node
    is_value = location.field != "func" and not isinstance(location.parent, ast.Attribute)
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            names = location.local_names[:10]
            yield from ((MutationKind.HARD_CODED, ast.Name(name)) for name in names)
            yield MutationKind.CONSTANT, ast.UnaryOp(ast.USub(), node)
        case ast.Name(ctx=ast.Load()) if is_value:
            yield MutationKind.OPERATOR, ast.UnaryOp(ast.USub(), node)
        case ast.Attribute(ctx=ast.Load()) if is_value:
            yield MutationKind.MISSING_CALL, ast.Call(node)
        case ast.BinOp(left=left, op=ast.Mult() | ast.BitXor(), right=ast.Constant(value=2)):
            yield MutationKind.OPERATOR, ast.BinOp(left, ast.Pow(), ast.Constant(2))
        case ast.Compare(left=ast.BinOp(left=left, op=operator, right=right)):
            comparison = replace_fields(node, left=right)
            yield MutationKind.OPERAND_ORDER, ast.BinOp(left, operator, comparison)
    yield from ((MutationKind.OPERAND_ORDER, new_node) for new_node in _reassociate_operands(node))
    if isinstance(node, ast.BinOp) and isinstance(node.op, _ARITHMETIC_OPERATORS):
        operators = (other() for other in _ARITHMETIC_OPERATORS if not isinstance(node.op, other))
        yield from ((MutationKind.OPERATOR, replace_fields(node, op=op)) for op in operators)
    if isinstance(location.parent, ast.Return) and isinstance(node, ast.Call | ast.BinOp):
        yield MutationKind.OPERATOR, ast.UnaryOp(ast.USub(), node)
    if isinstance(node, ast.Call):
        receivers = [node.func.value] if isinstance(node.func, ast.Attribute) else []
        yield from ((MutationKind.TERM, operand) for operand in (*node.args[:1], *receivers))
        yield from ((MutationKind.ARGUMENT, new_node) for new_node in _add_axis_arguments(node))


def _reassociate_operands(node: ast.AST) -> Iterator[ast.expr]:
    """Yield `node` with its parentheses elsewhere."""
    if isinstance(node, ast.Call) and len(node.args) == 1 and isinstance(node.args[0], ast.BinOp):
        yield replace_fields(node.args[0], left=replace_fields(node, args=[node.args[0].left]))
    if not isinstance(node, ast.BinOp):
        return
    left, right = node.left, node.right
    if isinstance(left, ast.BinOp):
        yield replace_fields(left, right=replace_fields(node, left=left.right))
    if isinstance(right, ast.BinOp):
        yield replace_fields(right, left=replace_fields(node, right=right.left))
    if isinstance(left, ast.Call) and len(left.args) == 1:
        yield replace_fields(left, args=[replace_fields(node, left=left.args[0])])


def _add_axis_arguments(call: ast.Call) -> Iterator[ast.expr]:
    if isinstance(call.func, ast.Attribute) and call.func.attr in _REDUCTIONS:
        keepdims = ast.keyword("keepdims", ast.Constant(True))
        last_axis, first_axis = (ast.keyword("axis", ast.Constant(axis)) for axis in (-1, 0))
        used_names = {keyword.arg for keyword in call.keywords}
        options = [[keepdims], [last_axis], [first_axis]]
        if call.func.attr in ("std", "var"):
            options.append([ast.keyword("correction", ast.Constant(0))])
        for keywords in options:
            if used_names.isdisjoint(keyword.arg for keyword in keywords):
                yield replace_fields(call, keywords=[*call.keywords, *keywords])
