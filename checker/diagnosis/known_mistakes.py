"""A known mistake is named when the learner's results match its results, example for example."""

from difflib import SequenceMatcher

from checker.core.results import Diagnosis
from checker.diagnosis.context import DiagnosisContext
from checker.evaluation.examples import ExampleResult, Outcome
from checker.evaluation.values import is_close

ANOTHER_REMAINS = "Another mistake remains after that one."
# Below this, the search finds the line more reliably than its spelling does.
_MIN_LINE_SIMILARITY = 0.85
_MAX_LINE_COUNT = 4


def match_known_mistake(context: DiagnosisContext) -> Diagnosis | None:
    failure, spec = context.minimal_failure, context.spec
    if failure.is_slow:
        return None
    # The minimal failure rules most mistakes out, so it goes first.
    results = sorted(context.related_results, key=lambda item: (item is not failure, item.passed))
    # An exception says little about its cause, unless wrong values point the same way.
    strict = all(result.passed or result.actual.exception for result in results)

    def filter_matches(mistake_ids: list[str], results: list[ExampleResult]) -> list[str]:
        return [
            key
            for key in mistake_ids
            if all(
                has_same_outcome(item, item.get_mistake_outcome(key), strict=strict)
                # A cached outcome may rule the mistake out without running it.
                for item in sorted(results, key=lambda item: key not in item.mistake_outcomes)
            )
        ]

    mistakes = spec.exercise.config.mistakes
    matches = filter_matches(list(mistakes), results)
    if len(matches) > 1:  # the file's other functions may tell them apart
        others = [item for item in context.results if item not in results and not item.is_slow]
        matches = filter_matches(matches, others)
    if len(matches) != 1:
        return None
    mistake_id = matches[0]
    # Poisoned memory gives NaN, as some mistakes do for another reason.
    if context.uninitialized_line and not spec.load_mistake_module(mistake_id).source.may_allocate:
        return None
    # The mistake may account for one function, and another function be wrong as well.
    failures = (item for item in context.results if not item.passed and item not in results)
    has_other = any(
        item.example.matches_expected(item.get_mistake_outcome(mistake_id), item.expected)
        for item in failures
        if not item.is_slow
    )
    line = find_similar_line(context, mistake_id, _MIN_LINE_SIMILARITY)
    return describe_mistake(context, mistake_id, line, has_other=has_other)


def describe_mistake(
    context: DiagnosisContext, mistake_id: str, line: int | None, *, has_other: bool
) -> Diagnosis:
    message = context.spec.exercise.config.mistakes[mistake_id].message
    return Diagnosis(mistake_id, f"{message} {ANOTHER_REMAINS}" if has_other else message, line)


def has_same_outcome(result: ExampleResult, mistake_outcome: Outcome, *, strict: bool) -> bool:
    """Compare the learner's outcome with a mistake's. With `strict`, compare error messages too."""
    actual = result.actual
    mistake_passes = result.example.matches_expected(mistake_outcome, result.expected)
    if result.passed or mistake_passes:
        return result.passed and mistake_passes
    if actual.exception and mistake_outcome.exception:
        same_message = actual.exception.message == mistake_outcome.exception.message
        same_type = actual.exception.type_name == mistake_outcome.exception.type_name
        return same_type and (same_message or not strict)
    if actual.exception or mistake_outcome.exception:
        return False
    # Two samples of one random mistake can deviate in opposite directions.
    same_value = is_close(actual.value, mistake_outcome.value, 2 * result.example.tolerance)
    return same_value and actual.mutated_inputs.keys() == mistake_outcome.mutated_inputs.keys()


def find_similar_line(
    context: DiagnosisContext, mistake_id: str, min_similarity: float = 0.5
) -> int | None:
    """Return the learner's line that most resembles one of those that the mistake changes."""
    solution_lines = {line.strip() for line in context.spec.exercise.solution.split("\n")}
    mistake_lines = map(str.strip, context.spec.get_mistake_source(mistake_id).split("\n"))
    faulty_lines = [line for line in mistake_lines if line not in solution_lines][:_MAX_LINE_COUNT]
    similarities = {
        number: max(SequenceMatcher(None, code, line).ratio() for line in faulty_lines)
        for number in context.edited_statement_lines[: _MAX_LINE_COUNT * 4]
        if faulty_lines and (code := context.edited_lines[number])
    }
    line = max(similarities, key=similarities.__getitem__, default=None)
    return line if line and similarities[line] >= min_similarity else None
