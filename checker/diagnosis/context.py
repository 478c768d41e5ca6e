"""The facts that every rule starts from."""

import ast
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from checker.catalog.reachability import list_defined_names
from checker.core.results import Diagnosis
from checker.diagnosis.parsed_source import iter_statements, parse_source
from checker.evaluation import values
from checker.evaluation.examples import ExampleResult
from checker.evaluation.formatting import format_value
from checker.evaluation.modules import ExerciseModule
from checker.evaluation.targets import Snippet


class Symptom(NamedTuple):
    """What is wrong with a result. `advice` guesses the cause; a located bug replaces it."""

    id: str
    statement: str
    advice: str = ""
    line: int | None = None

    def to_diagnosis(self) -> Diagnosis:
        return Diagnosis(self.id, f"{self.statement} {self.advice}".strip(), self.line)


class ArrayPair(NamedTuple):
    result: ExampleResult
    actual: np.ndarray
    expected: np.ndarray


class DiagnosisContext:
    def __init__(self, submission: ExerciseModule, results: Sequence[ExampleResult]) -> None:
        """At least one of `results` has failed."""
        self.submission, self.text, self.results = submission, submission.source.text, results
        first_failure = next(result for result in results if not result.passed)
        self.spec = first_failure.example.spec
        # One cause at a time: the file's other functions may have bugs of their own.
        self.related_results = [
            result
            for result in results
            if result.example.names_under_test <= first_failure.example.names_under_test
            and result.is_slow == first_failure.is_slow
        ]
        failures = (result for result in self.related_results if not result.passed)
        self.minimal_failure = min(failures, key=measure_complexity)
        self.example = self.minimal_failure.example

    @cached_property
    def tree(self) -> ast.Module:
        return parse_source(self.text).tree

    @cached_property
    def comparable_results(self) -> list[ExampleResult]:
        """The exact results that compute the same quantity as the minimal failure."""
        return [
            result
            for result in self.related_results
            if result.example.target.group_key == self.example.target.group_key
            and not (result.actual.exception or result.example.is_statistical)
        ]

    @cached_property
    def array_pairs(self) -> list[ArrayPair]:
        """For each comparable result, the arrays in the part that first goes wrong."""
        difference, part_names = self.minimal_failure.difference, self.example.part_names
        path = difference.path if difference else ()
        return [
            ArrayPair(result, part.actual, part.expected)
            for result in self.comparable_results
            if result.example.part_names == part_names or not part_names
            if (part := values.get_part(result.actual.value, result.expected.value, path))
            if values.is_array(part.actual) and values.is_array(part.expected)
        ]

    @property
    def differing_arrays(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The minimal failure's actual and expected part, if both are arrays."""
        part = self.minimal_failure.difference
        if part and values.is_array(part.actual) and values.is_array(part.expected):
            return part.actual, part.expected
        return None

    @property
    def result_label(self) -> str:
        """How a message refers to the value that is wrong."""
        if part := self.minimal_failure.failing_part:
            return f"Your `{part}`"
        return "Your result" if self.example.is_direct else "The result below"

    @cached_property
    def definitions(self) -> list[ast.stmt]:
        """The statements that define the names under test."""
        names = self.example.names_under_test
        return [node for node in self.tree.body if names.intersection(list_defined_names(node))]

    @cached_property
    def edited_lines(self) -> dict[int, str]:
        """The code of each line that is not the starter's, by line number."""
        starter_lines = set(map(_strip_comment, self.spec.exercise.starter.split("\n")))
        lines = enumerate(map(_strip_comment, self.text.split("\n")), 1)
        return {number: code for number, code in lines if code not in starter_lines}

    @cached_property
    def edited_statement_lines(self) -> list[int]:
        """The lines of the statements that the learner wrote in the definitions under test."""
        return [line for line in self._statement_lines if line in self.edited_lines]

    @property
    def default_line(self) -> int | None:
        """The line to show when nothing locates the bug: never a `def`."""
        return next(iter(self.edited_statement_lines or self._statement_lines[-1:]), None)

    @cached_property
    def _statement_lines(self) -> list[int]:
        statements = (node for root in self.definitions for node in iter_statements(root))
        definition_types = (ast.FunctionDef, ast.ClassDef)
        return sorted(
            {node.lineno for node in statements if not isinstance(node, definition_types)}
        )

    @cached_property
    def uninitialized_line(self) -> int | None:
        """The line that allocates uninitialized memory on which the minimal failure depends."""
        failure, submission = self.minimal_failure, self.submission
        for line in sorted(submission.poisoner.allocation_lines) if not failure.is_slow else ():
            poisoned = self.example.run(submission.reload())
            zeroed = self.example.run(submission.reload(zeroed_line=line))
            if not values.is_close(zeroed.value, poisoned.value, self.example.tolerance):
                return line
        return None


def _strip_comment(line: str) -> str:
    return line.partition("#")[0].strip()


def measure_complexity(result: ExampleResult) -> tuple[bool, int]:
    """Sort the easiest example to follow first: code before a description, small before large."""
    example = result.example
    inputs = example.normalized_inputs.values()
    element_count = values.count_elements((*inputs, result.expected.value))
    code_length = len(example.target.text) if isinstance(example.target, Snippet) else 0
    size = 4 * element_count + sum(len(format_value(value)) for value in inputs) + code_length // 4
    return bool(example.description and not isinstance(example.part_names, Mapping)), size
