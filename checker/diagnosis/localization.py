"""Searches for one edit to the learner's own code after which the examples pass.

The kind of the edit and its location are reported. The edit itself would be the answer, so it goes
in `Diagnosis.fix`, which is shown only after the last hint.
"""

import ast
from collections.abc import Sequence

import numpy as np

from checker.core.results import Diagnosis
from checker.diagnosis.candidates import collect_names, generate_edits
from checker.diagnosis.edit_runner import EditRunner
from checker.diagnosis.known_mistakes import ANOTHER_REMAINS
from checker.diagnosis.substitutions import generate_reference_substitutions
from checker.evaluation import values
from checker.evaluation.examples import ExampleResult, Outcome
from checker.evaluation.mutations import Mutation, MutationKind

# Counts rather than timeouts, so that one file always gets one diagnosis.
_MAX_EDIT_COUNT = 500
_MAX_SUBSTITUTION_COUNT = 400
_MAX_PARTIAL_EDIT_COUNT = 300
# Replacing most of an answer with the reference always fixes it, which locates nothing.
_MAX_REPLACED_FRACTION = 0.7
# Fewer distinct values than this could become correct by coincidence.
_MIN_FIXED_VALUE_COUNT = 4
_MAX_CODE_LENGTH = 50
_TEMPLATES = {
    MutationKind.UNUSED_RESULT: "Line {line} computes a value, and discards it",
    MutationKind.MISSING_CALL: "`{code}` on line {line} is never called: it has no parentheses",
    MutationKind.INDENTATION: "A line is on the wrong side of the block that opens on line {line}",
    MutationKind.OVERWRITTEN:
        "Line {line} overwrites `{other}`, but line {other_line} still needs its previous value",
    MutationKind.HARD_CODED: "Check the hard-coded `{code}` in `{parent}` on line {line}",
    MutationKind.OPERATOR: "Check the operator or sign in `{code}` on line {line}",
    MutationKind.CONSTANT: "Check the constant `{code}` in `{parent}` on line {line}",
    MutationKind.ARGUMENT: "Check the arguments of `{code}` on line {line}",
    MutationKind.FUNCTION: "`{code}` on line {line} uses the wrong function or attribute",
    MutationKind.OPERAND_ORDER: "Check the order and the parentheses in `{code}` on line {line}",
    MutationKind.VARIABLE: "Check the variable `{code}` in `{parent}` on line {line}",
    MutationKind.TERM: "`{code}` on line {line} has an extra term or call",
    MutationKind.MIXED_AXES:
        "`{code}` on line {line} mixes axes: a reshape keeps the order of the elements",
    MutationKind.EXTRA_STATEMENT: "`{code}` on line {line} does not belong there",
    MutationKind.STATEMENT_ORDER: "Line {line} and the statement after it are in the wrong order",
    MutationKind.MISSING_STATEMENT: "A statement is missing next to line {line}",
    MutationKind.EXPRESSION:
        "The bug is in `{code}` on line {line}, which needs another expression",
}  # fmt: skip


def find_single_edit_fix(runner: EditRunner) -> Diagnosis | None:
    context = runner.context
    edits = generate_edits(runner.definitions, context.edited_lines)[:_MAX_EDIT_COUNT]
    if not (fix := next(filter(runner.is_fix, edits), None)):
        return None
    other_failures = [item for item in context.results if item not in context.related_results]
    if not runner.passes(fix, other_failures):
        return _describe_edit(runner, fix, ANOTHER_REMAINS)
    # The slow checks have not been tried.
    is_complete = not (context.spec.exercise.trains or context.submission.source.gap_lines)
    return _describe_edit(runner, fix, "One change there fixes it." if is_complete else "")


def find_substitution_fix(runner: EditRunner) -> Diagnosis | None:
    """Find the part of the reference that fixes the code and replaces the least of it."""
    context = runner.context
    # Among this many candidates, one would be within a statistic's tolerance by chance.
    if context.example.is_statistical:
        return None
    lines, solution = context.edited_lines, context.spec.solution_tree
    max_length = _MAX_REPLACED_FRACTION * sum(map(len, lines.values()))
    assignments = (node for node in ast.walk(context.tree) if isinstance(node, ast.Assign))
    assigned_values = {ast.unparse(node.targets[0]): node.value for node in assignments}
    edits = generate_reference_substitutions(runner.definitions, lines, solution)
    best_fix, best_size = None, 0
    for edit in edits[:_MAX_SUBSTITUTION_COUNT]:
        size = 0
        if edit.kind is MutationKind.EXPRESSION:
            if len(ast.unparse(edit.location.node)) >= max_length:
                continue
            size = _measure_expanded(edit.location.node, assigned_values)
        is_smaller = best_fix is None or 0 < size < best_size
        if is_smaller and runner.is_fix(edit) and not _discards_variable(runner, edit):
            best_fix, best_size = edit, size
    return _describe_edit(runner, best_fix, "") if best_fix else None


def find_partial_fix(runner: EditRunner) -> Diagnosis | None:
    """Find the edit that corrects the most elements of the results, and makes none wrong."""
    context = runner.context
    results = [item for item in context.related_results if not item.example.is_statistical]
    failures = [item for item in results if not item.passed]
    if not failures:
        return None
    # The minimal failure is often too small for enough elements to change.
    results.sort(key=lambda item: item is not failures[min(1, len(failures) - 1)])
    best_fix, best_count = None, _MIN_FIXED_VALUE_COUNT - 1
    for edit in generate_edits(runner.definitions, context.edited_lines)[:_MAX_PARTIAL_EDIT_COUNT]:
        if (fixed_count := _count_fixed_values(runner, edit, results)) > best_count:
            best_fix, best_count = edit, fixed_count
    return _describe_edit(runner, best_fix, ANOTHER_REMAINS) if best_fix else None


def _count_fixed_values(
    runner: EditRunner, edit: Mutation, results: Sequence[ExampleResult]
) -> int:
    """Count the values that `edit` corrects: 0 if it breaks any, or fixes none in the first."""
    if not runner.may_affect(edit, results[0]):
        return 0
    fixed_values: set[float] = set()
    with runner.apply(edit) as run:
        for result in results:
            before, after = (
                _find_correct_elements(result, x) for x in (result.actual, run(result))
            )
            fixed_values.update(after[key] for key in after.keys() - before.keys())
            if before.keys() - after.keys() or not fixed_values:
                return 0
    return len(fixed_values - {0, 1})


def _find_correct_elements(
    result: ExampleResult, outcome: Outcome
) -> dict[tuple[object, int], float]:
    """Return the value of each correct element, by its part and its flat index."""
    expected, elements = result.expected.value, dict[tuple[object, int], float]()
    paths: list[values.KeyPath] = [()]
    if isinstance(expected, tuple | dict):
        paths = [
            (key,) for key in (expected if isinstance(expected, dict) else range(len(expected)))
        ]
    for path in paths:
        part = values.get_part(outcome.value, expected, path)
        if (
            part
            and values.is_array(part.expected)
            and values.has_same_structure(part.actual, part.expected)
        ):
            matches = values.compare_elements(part.actual, part.expected, result.example.tolerance)
            for index in np.flatnonzero(matches)[:500].tolist():
                elements[path, index] = round(float(part.expected.flat[index]), 5)
    return elements


def _discards_variable(runner: EditRunner, edit: Mutation) -> bool:
    """Return whether `edit` bypasses the learner's code, leaving one of its variables unused."""
    node = edit.location.node
    names = [name for name in ast.walk(runner.tree) if isinstance(name, ast.Name)]
    # `counts[index] = 1` writes `counts`, although that name's context is Load.
    written_nodes = {name for name in names if isinstance(name.ctx, ast.Store)} | {
        item.value
        for item in ast.walk(runner.tree)
        if isinstance(item, ast.Subscript) and isinstance(item.ctx, ast.Store)
    }
    edited_lines = runner.context.edited_lines
    assigned_names = {x.id for x in names if x in written_nodes and x.lineno in edited_lines}
    if isinstance(edit.replacement, list):
        block = getattr(edit.location.parent, edit.location.field)
        inserted = next(item for item in edit.replacement if item not in block)
        if not isinstance(inserted, ast.Assign):
            return False
        return bool(
            collect_names(inserted.targets[0]) & assigned_names - collect_names(inserted.value)
        )
    replaced_nodes = set(ast.walk(node))
    reads = [name for name in names if name not in written_nodes]
    remaining_uses = {name.id for name in reads if name not in replaced_nodes}
    dropped_uses = {name.id for name in reads if name in replaced_nodes}
    return bool(dropped_uses & assigned_names - remaining_uses - collect_names(edit.replacement))


def _measure_expanded(node: ast.AST, assigned_values: dict[str, ast.expr]) -> int:
    """Count a variable as larger than its value, so that a bug is located where it is assigned."""
    names = collect_names(node) & assigned_values.keys()
    remaining = {name: value for name, value in assigned_values.items() if name not in names}
    sizes = (_measure_expanded(assigned_values[name], remaining) for name in names)
    return len(ast.unparse(node)) + sum(sizes)


def _describe_edit(runner: EditRunner, edit: Mutation, conclusion: str) -> Diagnosis:
    node, other, text = edit.location.node, edit.related_node, runner.context.text
    parent = _find_enclosing_expression(runner.tree, node)
    # A lone constant, a name or a receiver is often correct: the bug is in what is done with it.
    quotes_parent = edit.kind is MutationKind.EXPRESSION and (
        isinstance(node, ast.Constant | ast.Name) or isinstance(parent, ast.Attribute)
    )
    message = _TEMPLATES[edit.kind].format(
        code=_quote_code(text, parent if quotes_parent else node),
        parent=_quote_code(text, parent),
        line=node.lineno,
        other=other and _quote_code(text, other),
        other_line=other and other.lineno,
    )
    return Diagnosis(
        "one_change_away",
        f"{message}. {conclusion}".strip(),
        node.lineno,
        _describe_fix(text, edit),
    )


def _describe_fix(text: str, edit: Mutation) -> str:
    node, replacement = edit.location.node, edit.replacement
    if other := edit.related_node:
        name = _quote_code(text, other)
        return f"On line {other.lineno}, use the `{name}` from before line {node.lineno}."
    if edit.kind is MutationKind.MIXED_AXES:
        return "Reshape with the sizes in the input's own axis order, and transpose separately."
    if edit.kind is MutationKind.EXTRA_STATEMENT:
        return f"Remove line {node.lineno}."
    if not isinstance(replacement, list):
        new_code = ast.unparse(ast.fix_missing_locations(replacement))
        if _needs_parentheses(edit):
            new_code = f"({new_code})"
        return f"Replace `{_quote_code(text, node)}` with `{new_code}`."
    block = getattr(edit.location.parent, edit.location.field)
    if edit.kind is MutationKind.STATEMENT_ORDER:
        return f"Swap line {node.lineno} and the statement after it."
    if edit.kind is MutationKind.MISSING_STATEMENT:
        index, statement = next(
            (i, item) for i, item in enumerate(replacement) if item not in block
        )
        side = "after" if index > block.index(node) else "before"
        return f"Add `{ast.unparse(statement)}` {side} line {node.lineno}."
    new_body = next(item for item in replacement if item.lineno == node.lineno).body
    (moved,) = set(new_body) ^ set(node.body)
    return f"Move line {moved.lineno} {'into' if moved in new_body else 'out of'} the block."


def _needs_parentheses(edit: Mutation) -> bool:
    """Return whether an operator replaces an operand that may have no parentheses around it."""
    operators = ast.BinOp | ast.BoolOp | ast.Compare | ast.IfExp | ast.UnaryOp
    location = edit.location
    is_receiver = isinstance(location.parent, ast.Attribute | ast.Subscript)
    is_operand = isinstance(location.parent, operators) or (
        is_receiver and location.field == "value"
    )
    return is_operand and isinstance(edit.replacement, operators)


def _find_enclosing_expression(tree: ast.Module, node: ast.AST) -> ast.AST:
    """Return the smallest expression or simple statement that holds more than `node` and a sign."""
    parents = {child: parent for parent in ast.walk(tree) for child in ast.iter_child_nodes(parent)}
    parent = parents[node]
    while isinstance(parent, ast.UnaryOp | ast.keyword | ast.Slice | ast.Tuple | ast.comprehension):
        parent = parents[parent]
    return node if isinstance(parent, ast.stmt) and hasattr(parent, "body") else parent


def _quote_code(text: str, node: ast.AST) -> str:
    """Return `node` as the learner wrote it."""
    code = " ".join((ast.get_source_segment(text, node) or ast.unparse(node)).split())
    return code if len(code) < _MAX_CODE_LENGTH else code[: _MAX_CODE_LENGTH - 4] + " ..."
