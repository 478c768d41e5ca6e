"""Rules that read the learner's code, or run it or the reference on transformed inputs."""

import ast
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

from checker.core.results import Diagnosis
from checker.diagnosis.context import DiagnosisContext, Symptom
from checker.evaluation import values
from checker.evaluation.examples import Example, ExampleResult
from checker.evaluation.formatting import format_value
from checker.evaluation.targets import Inputs, Snippet

type Transform = Callable[[Any], Any]
type InputsTransform = Callable[[Inputs], Inputs]

# Each row: an id, a property of an input, a transform that removes it, and a statement.
_INPUT_PROPERTIES: tuple[tuple[str, Transform, Transform, str], ...] = (
    ("batch", lambda x: x.ndim > 1 and len(x) > 1, lambda x: x[:1],
     "correct when `{0}` is one row, but wrong for a batch"),
    ("single_row", lambda x: x.ndim == 1, lambda x: x[None],
     "correct for a batch, but wrong when `{0}` is a vector"),
    ("negative_input", lambda x: (x < 0).any(), lambda x: _map_elements(x, abs),
     "correct until `{0}` holds a negative value"),
    ("large_input", lambda x: (abs(x * 1.0) > 30).any(), lambda x: x / 1000,
     "correct until `{0}` holds a large value"),
    ("whole_numbers", lambda x: x.dtype.kind in "iu", lambda x: x * 1.0,
     "correct for floats, but wrong when `{0}` holds integers"),
)  # fmt: skip
_ROW_SLICES = (
    ("first_item_only", "from the first item alone", slice(1)),
    ("last_item_only", "from the last item alone", slice(-1, None)),
    ("last_item_skipped", "without the last item", slice(-1)),
    ("first_item_skipped", "without the first item", slice(1, None)),
)


def detect_early_return(context: DiagnosisContext) -> Diagnosis | None:
    for function in _list_functions(context.definitions):
        for loop in ast.walk(function):
            if isinstance(loop, ast.For) and isinstance(loop.body[-1], ast.Return):
                if any(isinstance(node, ast.Continue) for node in ast.walk(loop)):
                    continue
                message = (
                    "This `return` is inside the loop, so the loop ends in its first iteration."
                )
                return Diagnosis("returns_in_loop", message, loop.body[-1].lineno)
    return None


def detect_unused_parameter(context: DiagnosisContext) -> Diagnosis | None:
    references = {node.name: node for node in _list_functions(context.spec.solution_tree.body)}
    for function in _list_functions(context.definitions):
        if reference := references.get(function.name):
            needed_indices = set(range(len(reference.args.args))) - _find_unused_indices(reference)
            for index in sorted(needed_indices & _find_unused_indices(function)):
                if _depends_on_argument(context, index):
                    name = function.args.args[index].arg
                    message = (
                        f"`{function.name}` never uses `{name}`, but its result depends on it."
                    )
                    return Diagnosis("unused_parameter", message)
    return None


def detect_input_transformation(context: DiagnosisContext) -> Symptom | None:
    """The learner's result is the correct one for slightly different inputs."""
    failure = context.minimal_failure
    results = sorted(context.comparable_results, key=lambda result: result is not failure)
    wrong_values = {format_value(result.actual.value) for result in results if not result.passed}
    # With a description, the inputs are a helper's, which the learner does not know.
    if (
        len(wrong_values) < 2
        or failure.is_slow
        or results[0] is not failure
        or context.example.description
    ):
        return None
    if all(_reference_gives(result, _transpose_inputs, _transpose) for result in results):
        return Symptom("wrong_axis", "You work along the wrong axis: rows and columns are swapped.")
    matches = [
        Symptom(symptom_id, f"{context.result_label} is what correct code would give {condition}.")
        for symptom_id, condition, transform in _generate_input_transforms(context.example)
        if all(_reference_gives(result, transform) for result in results)
    ]
    # Where several explanations fit, the values do not show which is true.
    return matches[0] if len(matches) == 1 else None


def detect_input_dependence(context: DiagnosisContext) -> Symptom | None:
    """One property of one input separates failures from passes, and removing it gives a pass."""
    results, example = context.comparable_results, context.example
    if (
        example.description
        or context.minimal_failure not in results
        or not any(result.passed for result in results)
    ):
        return None
    matches = [
        Symptom(symptom_id, f"Your code is {template.format(name)}.")
        for name in example.inputs
        if all(name in result.example.array_inputs for result in results)
        for symptom_id, has_property, remove_property, template in _INPUT_PROPERTIES
        if all(
            bool(has_property(item.example.array_inputs[name])) != item.passed for item in results
        )
        if _passes_example(
            context, example.with_inputs({name: remove_property(example.inputs[name])})
        )
    ]
    return matches[0] if len({symptom.id for symptom in matches}) == 1 else None


def _list_functions(block: Sequence[ast.stmt]) -> list[ast.FunctionDef]:
    return [node for node in block if isinstance(node, ast.FunctionDef)]


def _find_unused_indices(function: ast.FunctionDef) -> set[int]:
    names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    parameters = () if "locals" in names else function.args.args
    return {index for index, parameter in enumerate(parameters) if parameter.arg not in names}


def _depends_on_argument(context: DiagnosisContext, index: int) -> bool:
    """A parameter from which the solution only takes a shape may go unused."""
    example, target = context.example, context.example.target
    call = target.call if isinstance(target, Snippet) and example.is_direct else None
    if not call or index >= len(call.args):
        return False
    if (name := ast.unparse(call.args[index])) not in example.array_inputs:
        return False
    changed_input = _map_elements(example.inputs[name], lambda x: 2 * x + 1)
    outcome = example.with_inputs({name: changed_input}).run(context.spec.reference)
    expected = context.minimal_failure.expected
    return not outcome.exception and not values.is_close(outcome.value, expected.value)


def _map_elements(value: Any, transform: Transform) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_map_elements(item, transform) for item in value)
    return transform(value)


def _generate_input_transforms(example: Example) -> Iterator[tuple[str, str, InputsTransform]]:
    """Yield an id, a condition and a transform for each way in which inputs are often misused."""

    def swap_inputs(first: str, second: str) -> InputsTransform:
        return lambda inputs: {first: inputs[second], second: inputs[first]}

    def scale_input(name: str, factor: int) -> InputsTransform:
        return lambda inputs: {name: _map_elements(inputs[name], lambda x: factor * x)}

    def slice_inputs(names: list[str], rows: slice) -> Callable[[Any], Inputs]:
        return lambda inputs: {name: inputs[name][rows] for name in names}

    arrays = example.array_inputs
    for first, second in combinations(arrays, 2):
        if arrays[first].ndim == arrays[second].ndim:
            condition = f"if `{first}` and `{second}` were swapped"
            yield "inputs_swapped", condition, swap_inputs(first, second)
    for name in arrays:
        yield (
            "input_ignored",
            f"if `{name}` were 0: it has no effect on yours",
            scale_input(name, 0),
        )
        yield "input_negated", f"if `{name}` had the opposite sign", scale_input(name, -1)
    if sequence_names := [name for name, array in arrays.items() if array.ndim]:
        for symptom_id, condition, rows in _ROW_SLICES:
            yield symptom_id, condition, slice_inputs(sequence_names, rows)


def _reference_gives(
    result: ExampleResult, transform: InputsTransform, transform_output: Transform = lambda x: x
) -> bool:
    """Return whether the reference, on transformed inputs, gives the learner's result."""
    try:
        example = result.example.with_inputs(transform(result.example.inputs))
    except KeyError, IndexError, TypeError, RuntimeError:
        return False
    outcome = example.run(example.spec.reference)
    return not outcome.exception and values.is_close(
        result.actual.value, transform_output(outcome.value)
    )


def _transpose(value: Any) -> Any:
    return value.T if getattr(value, "ndim", 0) == 2 else value


def _transpose_inputs(inputs: Inputs) -> Inputs:
    return {name: _transpose(value) for name, value in inputs.items()}


def _passes_example(context: DiagnosisContext, example: Example) -> bool:
    expected = example.run(context.spec.reference)
    return not expected.exception and example.matches_expected(
        example.run(context.submission), expected
    )
