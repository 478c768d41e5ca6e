"""Finds state that a function or module retains between calls.

An example is run again on a new copy of the file. This time, the call under test comes after other
calls on the same object: with a smaller input, with other values, with the same input, and with a
larger input. Its result must not change.
"""

import numbers
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import wraps
from typing import Any, Self

import numpy as np

from checker.evaluation.examples import Example, ExampleResult, Outcome
from checker.evaluation.global_state import get_random_state
from checker.evaluation.interruptions import RuleViolation
from checker.evaluation.modules import ExerciseModule
from checker.evaluation.values import (
    OpaqueValue,
    is_array,
    is_close,
    is_tensor,
    normalize_value,
)

RETAINED_STATE_ID = "remembers"
RETAINED_STATE_MESSAGE = (
    "The result depends on earlier calls, so state is retained between them. Look for an "
    "attribute that `forward` modifies, a global variable or a mutable default argument."
)
# The repetition showed nothing: the call is random, or the example does not call the module.
_INCONCLUSIVE_ID = "inconclusive"
# A helper may call the code under test thousands of times.
_MAX_REPEATED_CALLS = 2
_CALL_METHODS = frozenset({"forward", "__call__"})

type Transform = Callable[[Any], Any]


@dataclass(frozen=True)
class RepeatedExample(Example):
    @classmethod
    def from_example(cls, example: Example) -> Self:
        return cls(**{field.name: getattr(example, field.name) for field in fields(Example)})

    def evaluate(self, module: ExerciseModule, inputs: Mapping[str, object] | None = None) -> Any:
        repeater = _Repeater(self.tolerance)
        module = module.reload()
        stateful_names = self.spec.exercise.config.stateful_names
        repeater.wrap_callables(module, self.names_under_test, stateful_names)
        value = super().evaluate(module, inputs)
        if repeater.call_count:
            return value
        if any(_list_call_methods(module.namespace[name]) for name in self.names_under_test):
            raise RuleViolation(_INCONCLUSIVE_ID, "This example does not call the module.")
        # Arguments such as an optimizer cannot be varied, so the whole example is repeated.
        return super().evaluate(module)


def find_retained_state(
    results: Sequence[ExampleResult], submission: ExerciseModule
) -> ExampleResult | None:
    """Repeat one of the passing `results` for each set of names, and return the first failure."""
    for group in _group_results(results):
        for result in group:
            example = RepeatedExample.from_example(result.example)
            actual = example.run(submission)
            if example.matches_expected(actual, result.expected):
                break
            is_conclusive = not has_violation(actual, _INCONCLUSIVE_ID)
            # Where the reference fails too, the example itself is stateful or random.
            repetition = replace(result, example=example, mistake_outcomes={})
            if is_conclusive and repetition.passes_on(example.spec.reference):
                return replace(repetition, actual=actual, passed=False)
    return None


def has_violation(outcome: Outcome, diagnosis_id: str) -> bool:
    return outcome.exception is not None and outcome.exception.diagnosis_id == diagnosis_id


def _group_results(results: Sequence[ExampleResult]) -> list[list[ExampleResult]]:
    """Group by the names under test. A group has the best-ranked result of each kind of target."""
    groups: dict[frozenset[str], dict[object, ExampleResult]] = {}
    for result in sorted(results, key=_rank_result, reverse=True):
        example = result.example
        stateful_names = example.spec.exercise.config.stateful_names
        if not result.is_slow and example.names_under_test.isdisjoint(stateful_names):
            group = groups.setdefault(example.names_under_test, {})
            group.setdefault(example.target.group_key, result)
    return [list(group.values()) for group in groups.values()]


def _list_call_methods(value: object) -> frozenset[str]:
    return _CALL_METHODS.intersection(vars(value)) if isinstance(value, type) else frozenset()


def _rank_result(result: ExampleResult) -> tuple[bool, bool, bool]:
    """Rank highest what can show retained state: varied inputs, batches and numeric results."""
    arrays = [array for array in result.example.array_inputs.values() if array.size > 1]
    return (
        any(len(array) > 1 and array.min() != array.max() for array in arrays),
        any(array.ndim > 1 and min(array.shape[:2]) > 1 for array in arrays),
        is_array(result.expected.value) and result.expected.value.size > 2,
    )


class _Repeater:
    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._is_inside_call = False
        self.call_count = 0

    def wrap_callables(
        self, module: ExerciseModule, names: frozenset[str], stateful_names: Sequence[str]
    ) -> None:
        """Wrap the functions `names`, and the call method of each class that `module` defines."""
        for name, value in list(module.namespace.items()):
            if not isinstance(value, type):
                if name in names and callable(value):
                    module.namespace[name] = self._wrap_function(value, fixed_count=0)
            elif value.__module__ == module.module.__name__ and name not in stateful_names:
                for method_name in _list_call_methods(value):
                    method = self._wrap_function(getattr(value, method_name), fixed_count=1)
                    setattr(value, method_name, method)

    def _wrap_function(
        self, function: Callable[..., object], fixed_count: int
    ) -> Callable[..., object]:
        """The first `fixed_count` arguments, such as `self`, are passed on as they are."""

        @wraps(function)
        def call_repeatedly(*args: object, **kwargs: object) -> object:
            arguments = (args[fixed_count:], kwargs)
            if (
                self._is_inside_call
                or self.call_count >= _MAX_REPEATED_CALLS
                or not _is_data(arguments)
            ):
                return function(*args, **kwargs)

            def call_with(transform: Transform) -> object:
                new_args = [_map_argument(transform, value) for value in args[fixed_count:]]
                new_kwargs = {
                    name: _map_argument(transform, value) for name, value in kwargs.items()
                }
                return function(*args[:fixed_count], *new_args, **new_kwargs)

            self._is_inside_call = True
            try:
                return self._repeat(call_with, lambda: function(*args, **kwargs))
            finally:
                self._is_inside_call = False

        return call_repeatedly

    def _repeat(
        self, call_with: Callable[[Transform], object], call: Callable[[], object]
    ) -> object:
        random_state = get_random_state()
        _try_call(call_with, _shrink_batch)
        other_result = _try_call(call_with, _reverse_batch)
        other_value = normalize_value(other_result)
        first_value = normalize_value(call_with(lambda value: value))
        _try_call(call_with, _grow_batch)
        result = call()
        value = normalize_value(result)
        if isinstance(value, OpaqueValue):  # a constructor, whose product is what gets called
            return result
        if get_random_state() != random_state:
            raise RuleViolation(
                _INCONCLUSIVE_ID, "A random call cannot be compared with its repetition."
            )
        self.call_count += 1
        # The second test finds a buffer that every call overwrites and returns.
        if not (
            is_close(first_value, value, self._tolerance)
            and is_close(normalize_value(other_result), other_value)
        ):
            raise RuleViolation(RETAINED_STATE_ID, RETAINED_STATE_MESSAGE)
        return result


def _try_call(call_with: Callable[[Transform], object], transform: Transform) -> object:
    with suppress(Exception):  # the transformed input may be outside the task
        return call_with(transform)
    return None


def _is_data(value: object) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_data, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, numbers.Number | str | np.ndarray) or is_tensor(value)


def _map_argument(transform: Transform, value: Any) -> Any:
    """Return a copy of `value`, with `transform` applied to each array or flat list in it."""
    if is_array(value) or is_tensor(value):
        array = value.copy() if is_array(value) else value.clone()
        return transform(array) if array.ndim and len(array) else array
    if isinstance(value, dict):
        return {key: _map_argument(transform, item) for key, item in value.items()}
    if isinstance(value, list) and all(isinstance(item, numbers.Number | str) for item in value):
        return transform(list(value))
    if isinstance(value, list | tuple):
        items = [_map_argument(transform, item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value


def _reindex_batch(value: Any, build_indices: Callable[[int], list[int]]) -> Any:
    """Index the batch axis, and the sequence axis of (B, T) ids or (B, T, D) vectors."""
    if isinstance(value, list):
        return [value[index] for index in build_indices(len(value))]
    value = value[build_indices(len(value))]
    has_sequence_axis = value.ndim == 3 or (value.ndim == 2 and "int" in str(value.dtype))
    return value[:, build_indices(value.shape[1])] if has_sequence_axis else value


def _shrink_batch(value: Any) -> Any:
    return _reindex_batch(value, lambda length: list(range(max(1, length - 1))))


def _grow_batch(value: Any) -> Any:
    return _reindex_batch(value, lambda length: [*range(length), 0])


def _reverse_batch(value: Any) -> Any:
    if isinstance(value, list):
        return value[::-1]
    return np.flip(value).copy() if is_array(value) else value.flip(list(range(value.ndim)))
