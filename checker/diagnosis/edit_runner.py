"""Runs the examples on the learner's file with one edit applied."""

import ast
import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from types import CodeType
from typing import Any

from checker.core.paths import EXERCISES_DIRECTORY
from checker.diagnosis.context import DiagnosisContext
from checker.diagnosis.coverage import Coverage
from checker.evaluation.examples import ExampleResult, Outcome
from checker.evaluation.exception_info import ExceptionInfo
from checker.evaluation.mutations import Mutation
from checker.evaluation.uninitialized import instrument_calls
from checker.evaluation.values import is_tensor

# Functions that an edit can call.
COPY_HOOK = "__copy_value__"
SWAP_AXES_HOOK = "__swap_axes__"
REGROUP_HOOK = "__regroup__"
_ITERATION_HOOK = "__may_iterate__"
_MAX_ITERATION_COUNT = 3000
_SIDE_EFFECT_FREE_MODULES = frozenset({
    "__future__", "collections", "copy", "dataclasses", EXERCISES_DIRECTORY, "functools", "heapq",
    "itertools", "json", "math", "numpy", "operator", "random", "re", "statistics", "string",
    "struct", "torch", "torchvision", "typing",
})  # fmt: skip


def is_side_effect_free(tree: ast.Module) -> bool:
    """Return whether the code has no way to touch files, so that an altered copy may be run."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                if {alias.name.partition(".")[0] for alias in aliases} - _SIDE_EFFECT_FREE_MODULES:
                    return False
            case ast.ImportFrom(module=str(module), level=0):
                if module.partition(".")[0] not in _SIDE_EFFECT_FREE_MODULES:
                    return False
            case ast.Name(id="open" | "exec" | "eval" | "__import__"):
                return False
            case ast.Attribute(attr=name) if name.startswith(("save", "tofile")):
                return False
    return True


class EditRunner:
    """Edits refer to the nodes of `definitions`, which belong to this object's own `tree`."""

    def __init__(self, context: DiagnosisContext) -> None:
        self.context, self.tree = context, ast.parse(context.text)
        self.definitions: list[ast.stmt] = [
            node for node in self.tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)
        ]
        self._has_while_loop = any(isinstance(node, ast.While) for node in ast.walk(self.tree))
        self._coverages: dict[ExampleResult, Coverage] = {}

    def may_affect(self, edit: Mutation, result: ExampleResult) -> bool:
        """Return whether the example of `result` executes the code that `edit` changes."""
        if result not in self._coverages:
            self._coverages[result] = Coverage(result.example, self.context.submission, self.tree)
        return self._coverages[result].is_reached(edit)

    def passes(self, edit: Mutation | ast.stmt, results: Sequence[ExampleResult]) -> bool:
        """Return whether all of `results` pass after `edit`, or after a definition is run again."""
        with self.apply(edit) as run:
            return all(item.example.matches_expected(run(item), item.expected) for item in results)

    def is_fix(self, edit: Mutation | ast.stmt) -> bool:
        # The minimal failure rules most edits out, so it goes first.
        failure = self.context.minimal_failure
        if isinstance(edit, Mutation) and not self.may_affect(edit, failure):
            return False
        return self.passes(edit, [failure, *self.context.related_results])

    @contextmanager
    def apply(self, edit: Mutation | ast.stmt) -> Iterator[Callable[[ExampleResult], Outcome]]:
        """Redefine the edited function or class, and yield a function that runs an example."""
        submission = self.context.submission
        original_namespace = dict(submission.namespace)

        def run_example(result: ExampleResult) -> Outcome:
            submission.namespace[_ITERATION_HOOK] = repeat(True, _MAX_ITERATION_COUNT).__next__
            return result.example.run(submission)

        try:
            code = self._compile(edit)
            submission.namespace.update(_HOOKS)
            with submission.activate():
                exec(code, submission.namespace)
            is_loaded = True
        except Exception:  # an edited definition need not even compile
            is_loaded = False
        try:
            yield run_example if is_loaded else lambda _: Outcome(exception=_NOT_LOADED)
        finally:
            submission.namespace.update(original_namespace)

    def _compile(self, edit: Mutation | ast.stmt) -> CodeType:
        filename = self.context.submission.source.filename
        if isinstance(edit, ast.stmt):
            return compile(self._instrument(edit), filename, "exec")
        line = edit.location.node.lineno
        definition = next(node for node in self.definitions if line <= (node.end_lineno or 0))
        with edit.apply():
            return compile(self._instrument(definition), filename, "exec")

    def _instrument(self, definition: ast.stmt) -> ast.Module:
        """Bound each `while` loop, which an edit can make endless, and poison allocations."""
        may_allocate = self.context.submission.source.may_allocate
        if not (may_allocate or self._has_while_loop):
            return ast.Module([definition])
        tree = ast.parse(ast.unparse(definition))
        for loop in ast.walk(tree):
            if isinstance(loop, ast.While):
                loop.test = ast.BoolOp(ast.And(), [ast.Call(ast.Name(_ITERATION_HOOK)), loop.test])
        ast.fix_missing_locations(tree)
        if may_allocate:
            instrument_calls(tree)
        return tree


def _copy_value(value: Any) -> object:
    return value.clone() if is_tensor(value) else copy.copy(value)


def _swap_axes(array: Any, swaps: Sequence[tuple[int, int]]) -> Any:
    for first_axis, second_axis in swaps:
        array = array.swapaxes(first_axis, second_axis)
    return array.contiguous() if is_tensor(array) else array


def _regroup_axes(array: Any, swaps: Sequence[tuple[int, int]]) -> object:
    """Return what reshaping with the sizes `swaps` exchanged, and then transposing, would give."""
    shape = list(array.shape)
    for first_axis, second_axis in swaps:
        shape[first_axis], shape[second_axis] = shape[second_axis], shape[first_axis]
    return _swap_axes(array.reshape(shape), swaps[::-1])


_HOOKS = {COPY_HOOK: _copy_value, SWAP_AXES_HOOK: _swap_axes, REGROUP_HOOK: _regroup_axes}
_NOT_LOADED = ExceptionInfo("SyntaxError", "the edited definition does not load")
