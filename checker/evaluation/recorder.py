"""Runs the examples that checks declare, and records their results."""

import math
import os
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from inspect import isfunction

from checker.core.results import Diagnosis
from checker.evaluation import values
from checker.evaluation.examples import Example, ExampleResult, Outcome, PartNames
from checker.evaluation.fingerprints import compute_fingerprint
from checker.evaluation.modules import ExerciseModule
from checker.evaluation.spec import ExerciseSpec
from checker.evaluation.targets import Inputs, Snippet, TargetLike, compile_target


class ReferenceCache:
    """The reference's result for each example, computed while a worker waits for a save."""

    def __init__(self) -> None:
        self._results: dict[object, ExampleResult] = {}

    def get_result(self, example: Example) -> ExampleResult:
        key = compute_fingerprint((example.target.get_cache_key(), dict(example.inputs)))
        if key not in self._results:
            with warnings.catch_warnings(action="ignore"):
                outcome = example.run(example.spec.reference)
            if outcome.exception:
                label = example.description or example.target.get_cache_key()
                raise RuntimeError(f"the solution raises in `{label}`: {outcome.exception}")
            self._results[key] = ExampleResult("", example, outcome, outcome, passed=True)
        return self._results[key]

    def iter_mistake_steps(self) -> Iterator[Callable[[], None]]:
        """Yield a step for each example and known mistake, which caches that outcome.

        They go example by example: if a save interrupts them, the outcomes of the first examples
        already rule most mistakes out.
        """
        for result in list(self._results.values()):
            for mistake_id in result.example.spec.exercise.config.mistakes:
                yield partial(_precompute_outcome, result, mistake_id)


class ExampleRecorder:
    """One run of an exercise's checks on `submission`."""

    def __init__(
        self, spec: ExerciseSpec, submission: ExerciseModule, cache: ReferenceCache
    ) -> None:
        self.spec, self.submission, self._cache = spec, submission, cache
        self.results: list[ExampleResult] = []

    def record_example(
        self, check_name: str, example: Example, stated_value: object, *, is_slow: bool
    ) -> ExampleResult:
        """Run `example`. `stated_value`, unless it is None, replaces the reference's result."""
        actual = None
        if is_slow and (stated_value is not None or example.bounds):
            # Training the reference too would double the wait, so mutations go unchecked here.
            expected, mistake_outcomes = Outcome(mutated_inputs=example.inputs), {}
        else:
            reference_result = self._cache.get_result(example)
            expected, mistake_outcomes = (
                reference_result.expected,
                reference_result.mistake_outcomes,
            )
            if self.submission is self.spec.reference:  # a worker's warm-up
                actual = expected
        if stated_value is not None:
            expected = replace(expected, value=values.normalize_value(stated_value))
        output_start = _get_output_size()
        actual = actual or example.run(self.submission)
        output_span = (output_start, _get_output_size())
        passed = example.matches_expected(actual, expected)
        result = ExampleResult(
            check_name, example, actual, expected, passed, is_slow, mistake_outcomes, output_span
        )
        self.results.append(result)
        return result


class Expect:
    """The `expect` fixture. Each call is one example of the check `check_name`."""

    def __init__(self, recorder: ExampleRecorder, check_name: str, *, is_slow: bool) -> None:
        self._recorder, self._check_name, self._is_slow = recorder, check_name, is_slow

    def __call__(
        self,
        target: TargetLike,
        inputs: Inputs = frozendict(),
        /,
        *,
        expected: object = None,
        tolerance: float = values.ABSOLUTE_TOLERANCE,
        minimum: float = -math.inf,
        maximum: float = math.inf,
        part_names: PartNames = (),
        failure_message: str = "",
        failure_id: str = "",
        description: str = "",
    ) -> None:
        """Fail the check unless `target` gives the same on the submission as on the solution.

        `target` is Python code that ends in an expression, or a helper whose positional-only
        parameters name what it takes from the file. `docs/kit.md` describes the options.
        """
        compiled_target = compile_target(target)
        if isinstance(compiled_target, Snippet):
            _require_no_helper_calls(compiled_target, inputs)
        failure_id = failure_id or self._check_name.removeprefix("test_").partition("[")[0]
        example = Example(
            self._recorder.spec,
            compiled_target,
            dict(inputs),
            tolerance,
            (minimum, maximum) if math.isfinite(minimum) or math.isfinite(maximum) else None,
            part_names,
            Diagnosis(failure_id, failure_message) if failure_message else None,
            description or compiled_target.describe(inputs),
        )
        self._recorder.record_example(self._check_name, example, expected, is_slow=self._is_slow)


def _precompute_outcome(result: ExampleResult, mistake_id: str) -> None:
    with warnings.catch_warnings(action="ignore"):
        result.get_mistake_outcome(mistake_id)


def _get_output_size() -> int:
    try:
        return os.fstat(1).st_size
    except OSError:  # the learner's code has closed standard output
        return 0


def _require_no_helper_calls(snippet: Snippet, inputs: Inputs) -> None:
    for name in snippet.called_names & inputs.keys():
        if isfunction(inputs[name]):
            raise ValueError(
                f"`{snippet.text}` calls its input `{name}`. Pass that function to `expect` as the "
                "target, with positional-only parameters for the names that it takes from the file"
            )
