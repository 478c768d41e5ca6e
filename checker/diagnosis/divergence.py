"""Finds the first of the learner's intermediate values that is wrong.

Values are compared with those of the correct solutions by value, never by name. One that matches
none of them may only take another route, so it is reported only if the examples pass once a correct
solution's value is put in its position.
"""

import copy
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from checker.core.results import Diagnosis
from checker.core.text import join_names
from checker.diagnosis.context import DiagnosisContext
from checker.evaluation.examples import ExampleResult
from checker.evaluation.tracing import RETURN_NAME, Probe, TracedSource
from checker.evaluation.values import is_array, is_tensor, normalize_value

_MAX_EXAMPLE_COUNT = 3
_MAX_VALUE_COUNT = 1500
_MAX_ELEMENT_COUNT = 20_000
_MAX_RUN_COUNT = 250

# The values that one probe had, in order.
type History = list[Any]
# A probe in one of the correct solutions.
type ReferenceKey = tuple[int, Probe]


class Divergence(NamedTuple):
    diagnosis: Diagnosis
    # Whether the bug is known to be on the diagnosis's line, and not on one before it.
    is_exact: bool


class _Recording(NamedTuple):
    result: ExampleResult
    actual: dict[Probe, History]
    references: dict[ReferenceKey, History]


def find_divergence(context: DiagnosisContext) -> Divergence | None:
    if context.minimal_failure.is_slow or context.example.is_statistical:
        return None
    submission = TracedSource(context.submission)
    solutions = [
        TracedSource(module, include_expressions=True) for module in context.spec.load_solutions()
    ]
    recordings = [
        _record_example(result, submission, solutions) for result in _select_results(context)
    ]
    probes = [probe for probe in recordings[0].actual if probe.is_computed]
    unmatched = {probe for recording in recordings for probe in _find_unmatched_probes(recording)}
    suspects = [
        probe
        for probe in probes
        if probe in unmatched and (probe.line in context.edited_lines or probe.name == RETURN_NAME)
    ]
    candidates = (
        (probe, key) for probe in suspects for key in _list_replacements(recordings[0], probe)
    )
    for probe, key in islice(candidates, _MAX_RUN_COUNT):
        if all(_passes_with_replacement(submission, item, probe, key) for item in recordings):
            is_edited = probe.line in context.edited_lines
            return _describe_divergence(probe, probes, suspects, is_edited=is_edited)
    return None


def _select_results(context: DiagnosisContext) -> list[ExampleResult]:
    """The minimal failure alone can be so small that unrelated values coincide."""
    failure = context.minimal_failure
    others = [
        result
        for result in context.related_results
        if result.example.target.group_key == failure.example.target.group_key
        if not (result is failure or result.passed or result.example.is_statistical)
    ]
    return [failure, *others[: _MAX_EXAMPLE_COUNT - 1]]


def _record_example(
    result: ExampleResult, submission: TracedSource, solutions: list[TracedSource]
) -> _Recording:
    references = {
        (index, probe): history
        for index, solution in enumerate(solutions)
        for probe, history in _record_histories(solution, result).items()
    }
    return _Recording(result, _record_histories(submission, result), references)


def _record_histories(source: TracedSource, result: ExampleResult) -> dict[Probe, History]:
    histories: dict[Probe, History] = defaultdict(list)
    remaining_counts = iter(range(_MAX_VALUE_COUNT))

    def record_value(probe: Probe, value: object) -> object:
        if _is_numeric(value) and next(remaining_counts, None) is not None:
            histories[probe].append(_copy_value(value))
        return value

    source.run(result.example, record_value)
    return dict(histories)


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return 0 < len(value) <= _MAX_VALUE_COUNT and all(map(_is_numeric, value))
    if is_array(value) or is_tensor(value):
        return 0 < math.prod(value.shape) <= _MAX_ELEMENT_COUNT and str(value.dtype) != "object"
    return isinstance(value, int | float | np.number)


def _copy_value(value: Any) -> Any:
    if isinstance(value, list | tuple):
        items = map(_copy_value, value)
        return list(items) if isinstance(value, list) else tuple(items)
    return value.detach().clone() if is_tensor(value) else copy.copy(value)


def _iter_arrays(value: Any) -> Iterator[np.ndarray]:
    if is_array(normalized := normalize_value(value)):
        yield normalized
    if isinstance(value, list | tuple) and not (is_array(normalized) and normalized.ndim == 1):
        for item in value:
            yield from _iter_arrays(item)


def _find_unmatched_probes(recording: _Recording) -> Iterator[Probe]:
    """Yield each probe with a value that no correct solution computes, even as a row of one."""
    inputs = recording.result.example.array_inputs.values()
    rows_by_size: dict[int, list[np.ndarray]] = defaultdict(list)
    values = (value for history in recording.references.values() for value in history)
    arrays = (array for value in values for array in _iter_arrays(value))
    for array in (*inputs, *arrays):
        for size in {int(np.prod(array.shape[axis:])) for axis in range(array.ndim + 1)} - {0}:
            rows_by_size[size].append(array.reshape(-1, size).astype(float))
    tables = {size: np.concatenate(rows) for size, rows in rows_by_size.items()}

    def is_matched(array: np.ndarray) -> bool:
        if array.size not in tables:
            return False
        matches = np.isclose(
            array.ravel().astype(float), tables[array.size], rtol=1e-4, atol=1e-6, equal_nan=True
        )
        return bool(matches.all(axis=1).any())

    last_probe = (
        None if recording.result.actual.exception else next(reversed(recording.actual), None)
    )
    for probe, history in recording.actual.items():
        samples = (history[0], history[len(history) // 2], history[-1])
        parts = (
            part for value in samples for part in (value if isinstance(value, tuple) else [value])
        )
        is_wrong_output = probe.name == RETURN_NAME and probe is last_probe
        if is_wrong_output or not all(is_matched(next(_iter_arrays(part))) for part in parts):
            yield probe


def _list_replacements(recording: _Recording, probe: Probe) -> list[ReferenceKey]:
    """Return distinct reference probes that ran as often as `probe`, those of its shape first."""
    history, keys_by_value = recording.actual[probe], dict[object, ReferenceKey]()
    for key, reference in recording.references.items() if probe.is_replaceable else ():
        if len(reference) == len(history):
            content = tuple((x.shape, x.tobytes()) for x in _iter_arrays(reference[-1]))
            keys_by_value.setdefault((type(reference[-1]), content), key)
    shapes = [array.shape for array in _iter_arrays(history[-1])]

    def has_other_shape(key: ReferenceKey) -> bool:
        return [array.shape for array in _iter_arrays(recording.references[key][-1])] != shapes

    return sorted(keys_by_value.values(), key=has_other_shape)[: _MAX_RUN_COUNT // 8]


def _passes_with_replacement(
    submission: TracedSource, recording: _Recording, probe: Probe, key: ReferenceKey
) -> bool:
    replacements = iter(recording.references.get(key, ()))

    def replace_value(current_probe: Probe, value: object) -> object:
        return _copy_value(next(replacements, value)) if current_probe == probe else value

    result = recording.result
    return result.example.matches_expected(
        submission.run(result.example, replace_value), result.expected
    )


def _describe_divergence(
    probe: Probe, probes: list[Probe], suspects: list[Probe], *, is_edited: bool
) -> Divergence:
    """`probes` are in order of execution, and `suspects` are those with an unmatched value."""
    subject = "The value returned" if probe.name == RETURN_NAME else f"`{probe.name}`"
    other_lines = sorted({other.line for other in suspects[: suspects.index(probe)]} - {probe.line})
    preceding_lines = [other.line for other in probes[: probes.index(probe)]]
    line = probe.line
    if other_lines and not is_edited:
        line = other_lines[0]
        message = (
            f"Your values first differ from a correct solution's on line {line}. The bug is there, "
            "or on a later line."
        )
    elif other_lines:
        noun = "line" if len(other_lines) == 1 else "lines"
        message = (
            f"{subject} on line {probe.line} is wrong. The bug is there, or in a value that it "
            f"uses from {noun} {join_names(list(map(str, other_lines)))}."
        )
    elif preceding_lines and preceding_lines[-1] < probe.line:
        message = (
            f"Up to line {preceding_lines[-1]} your values agree with a correct solution's, "
            f"on this example. {subject} on line {probe.line} does not."
        )
    else:
        message = f"{subject} on line {probe.line} is the first value that is wrong."
    is_exact = not other_lines and probe.name != RETURN_NAME
    return Divergence(Diagnosis("first_divergence", message, line), is_exact)
