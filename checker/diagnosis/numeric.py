"""Rules that relate the actual values to the expected ones. Each must hold on every example."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from checker.diagnosis.context import ArrayPair, DiagnosisContext, Symptom
from checker.evaluation import values
from checker.evaluation.examples import Example

# Each row: an id, the actual values as a function of the expected ones, a statement and advice.
_RELATIONS: tuple[tuple[str, Callable[[Any], Any], str, str], ...] = (
    ("negated", np.negative, "has the right magnitude but the wrong sign.",
     "Look for an extra or a missing minus, or a subtraction with its operands swapped."),
    ("complement", lambda x: 1 - x, "is 1 minus the expected value: its complement.", ""),
    ("reciprocal", lambda x: 1 / x, "is the reciprocal of the expected value.",
     "A division has its operands swapped."),
    ("absolute", np.abs, "has lost its sign: it is positive where it should be negative.", ""),
    ("clipped", lambda x: np.maximum(x, 0), "is 0 wherever it should be negative.", ""),
    ("truncated", np.trunc, "is truncated to an integer.",
     "`int`, `//` and integer arrays all do that."),
    ("truncated", np.floor, "is rounded down to an integer, as `//` does.", ""),
    ("squared", np.square, "is the square of the expected value.", ""),
    ("square_root", np.sqrt, "is the square root of the expected value.", ""),
    ("exponential", np.exp, "is exp of the expected value: an extra exp, or a missing log.", ""),
    ("logarithm", np.log, "is the log of the expected value: an extra log, or a missing exp.", ""),
    ("extra_tanh", np.tanh, "is tanh of the expected value: there is an extra tanh.", ""),
    ("extra_sigmoid", lambda x: 1 / (1 + np.exp(-x)), "went through an extra sigmoid.", ""),
    ("base_10", lambda x: x / np.log(10), "is the expected value over ln 10, as with `log10`.", ""),
    ("base_2", lambda x: x / np.log(2), "is the expected value over ln 2, as with `log2`.", ""),
    *(
        ("rounded", partial(np.round, decimals=digit_count),
         f"is rounded to {digit_count} decimal places.", "Return it with all its digits.")
        for digit_count in range(6)
    ),
)  # fmt: skip
# Each row: an id, the actual values as a function of the expected ones and an input, a statement.
_INPUT_RELATIONS: tuple[tuple[str, Callable[[Any, Any], Any], str], ...] = (
    ("input_returned", lambda _, x: x, "is just `{0}`, unchanged."),
    ("input_added", np.add, "is too high by exactly `{0}`."),
    ("input_missing", np.subtract, "is too low by exactly `{0}`."),
    ("input_subtracted", lambda e, x: e - 2 * x, "has `{0}` subtracted where it should be added."),
    ("input_factor", np.multiply, "is the expected value times `{0}`."),
    ("input_factor", np.divide, "is the expected value divided by `{0}`."),
)
_SIZE_MEASURES: dict[str, Callable[[np.ndarray], int]] = {
    "length of": len,
    "number of columns in": lambda array: array.shape[-1],
    "number of elements in": lambda array: array.size,
}
_MIN_OVERFLOW_MAGNITUDE = 30


def detect_non_finite(context: DiagnosisContext) -> Symptom | None:
    if not context.differing_arrays:
        return None
    actual, expected = context.differing_arrays
    if _is_finite(actual) or not _is_finite(expected):
        return None
    statement = f"{context.result_label} holds {'NaN' if np.isnan(actual).any() else 'infinity'}"
    magnitudes: dict[bool, list[float]] = {True: [], False: []}
    for pair in context.array_pairs:
        magnitudes[_is_finite(pair.actual)].append(_get_input_magnitude(pair.result.example))
    finite_limit = max([*magnitudes[True], _MIN_OVERFLOW_MAGNITUDE])
    if all(magnitudes.values()) and finite_limit < min(magnitudes[False]) < np.inf:
        return Symptom(
            "overflow",
            f"{statement} once an input reaches a magnitude of about {_find_threshold(context):g}.",
            "An intermediate value overflows, or underflows to exactly 0.",
        )
    return Symptom(
        "not_finite",
        f"{statement}.",
        "That comes from dividing by 0, from the log or square root of a value that is not "
        "positive, or from an exp that overflows.",
    )


def detect_numeric_relation(context: DiagnosisContext) -> Symptom | None:
    pairs = [pair for pair in context.array_pairs if pair.actual.size and _is_finite(pair.expected)]
    if not pairs or any(pair.actual.shape != pair.expected.shape for pair in pairs):
        return None
    actual = np.concatenate([pair.actual.ravel() for pair in pairs]).astype(float)
    expected = np.concatenate([pair.expected.ravel() for pair in pairs]).astype(float)
    # Any two scalars are related by some factor: it takes several to show a pattern.
    distinct_values = set(expected.round(4).tolist())  # np.unique would import numpy.ma
    if len(distinct_values) < 3 or _fits_model(actual, expected):
        return None
    label = context.result_label
    if np.ptp(actual) == 0:
        statement = f"{label} is always {actual[0]:g}, whatever the inputs are."
        return Symptom("constant", statement) if context.example.is_direct else None
    for symptom_id, transform, statement, advice in _RELATIONS:
        if _fits_model(actual, transform(expected)):
            return Symptom(symptom_id, f"{label} {statement}", advice)
    return (
        _detect_count_factor(context, pairs)
        or _detect_linear_relation(label, actual, expected)
        or _detect_input_relation(context, pairs)
    )


def _is_finite(value: values.Value) -> bool:
    if isinstance(value, tuple | dict):
        return all(map(_is_finite, value.values() if isinstance(value, dict) else value))
    return not values.is_array(value) or bool(np.isfinite(value).all())


def _fits_model(actual: Any, model: Any) -> bool:
    model = np.asarray(model, dtype=float)
    tolerances = 2 * values.RELATIVE_TOLERANCE, values.ABSOLUTE_TOLERANCE
    return _is_finite(model) and np.allclose(actual, model, *tolerances)


def _get_magnitude(array: np.ndarray) -> float:
    return float(np.abs(array.astype(float)).max(initial=0))


def _get_input_magnitude(example: Example) -> float:
    return max(map(_get_magnitude, example.array_inputs.values()), default=0)


def _find_threshold(context: DiagnosisContext) -> float:
    """Bisect the scale of the largest input for the magnitude at which the result overflows."""
    example, arrays = context.example, context.example.array_inputs
    name = max(arrays, key=lambda name: _get_magnitude(arrays[name]))
    if isinstance(example.inputs[name], list | tuple):
        return _get_magnitude(arrays[name])
    low, high = 0.0, 1.0
    for _ in range(11):
        scale = (low + high) / 2
        outcome = example.with_inputs({name: example.inputs[name] * scale}).run(context.submission)
        overflows = outcome.exception or not _is_finite(outcome.value)
        low, high = (low, scale) if overflows else (scale, high)
    return float(f"{high * _get_magnitude(arrays[name]):.2g}")


def _detect_linear_relation(label: str, actual: np.ndarray, expected: np.ndarray) -> Symptom | None:
    offset = (actual - expected)[np.abs(expected).argmin()]
    if _fits_model(actual, expected + offset):
        direction = "high" if offset > 0 else "low"
        return Symptom("offset", f"{label} is always {abs(offset):.4g} too {direction}.")
    largest_index = np.abs(expected).argmax()
    factor = actual[largest_index] / expected[largest_index]
    if not (factor and _fits_model(actual / factor, expected)):
        return None
    if _fits_model(factor, 100):
        statement = "is 100 times the expected value: a percentage instead of a fraction."
    elif abs(factor) < 1 and _fits_model(1 / factor, round(1 / factor)):
        statement = f"is always the expected value divided by {1 / factor:.4g}."
    else:
        statement = f"is always {factor:.5g} times the expected value."
    return Symptom("factor", f"{label} {statement}")


def _detect_count_factor(context: DiagnosisContext, pairs: list[ArrayPair]) -> Symptom | None:
    """The factor is the size of an input: a sum instead of a mean, or the reverse."""
    for name in context.example.array_inputs:
        arrays = [pair.result.example.array_inputs.get(name) for pair in pairs]
        for description, measure in _SIZE_MEASURES.items():
            sizes = [measure(array) for array in arrays if array is not None and array.ndim]
            if len(sizes) < len(pairs) or len(set(sizes)) < 2 or 0 in sizes:
                continue
            for power, direction in ((1, "large"), (-1, "small")):
                scaled_pairs = zip(pairs, sizes, strict=True)
                if all(
                    _fits_model(a, e * float(size) ** power) for (_, a, e), size in scaled_pairs
                ):
                    return Symptom(
                        "count_factor",
                        f"{context.result_label} is too {direction} by a factor that equals the "
                        f"{description} `{name}`.",
                        "That is the difference between a sum and a mean.",
                    )
    return None


def _detect_input_relation(context: DiagnosisContext, pairs: list[ArrayPair]) -> Symptom | None:
    for name in context.example.array_inputs:
        for symptom_id, combine, template in _INPUT_RELATIONS:
            try:
                models = [
                    (actual, combine(expected * 1.0, result.example.array_inputs[name] * 1.0))
                    for result, actual, expected in pairs
                ]
            except KeyError, ValueError:
                continue
            if all(a.shape == np.shape(model) and _fits_model(a, model) for a, model in models):
                return Symptom(symptom_id, f"{context.result_label} {template.format(name)}")
    return None
