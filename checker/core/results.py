"""The verdict on one file, as plain data. `checker.reports` defines its external formats."""

import re
from collections.abc import Collection
from enum import IntEnum
from typing import Literal

from msgspec import Struct

type Status = Literal["passed", "todo", "failed", "error", "timeout"]
STATUSES: tuple[Status, ...] = ("passed", "todo", "failed", "error", "timeout")
# The id of the diagnosis that is given when the checks could not run at all.
ENVIRONMENT_ERROR = "broken_set_up"
# The id of the diagnosis that is given when a signal ended the worker or its host.
CRASHED = "crashed"


class ExitStatus(IntEnum):
    PASSED = 0
    NOT_PASSED = 1
    USAGE_ERROR = 2
    INTERRUPTED = 130


class CheckResult(Struct, frozen=True):
    name: str
    passed: bool
    message: str = ""


class Diagnosis(Struct, frozen=True):
    id: str
    message: str
    line: int | None = None
    # A change that was tried and fixes the code. It is revealed only after the last hint.
    fix: str = ""


class TraceEntry(Struct, frozen=True):
    """A variable's value after `line` has run for the `run_count`th time."""

    line: int
    name: str
    shape: tuple[int, ...] | None
    dtype: str
    value: str
    run_count: int


class Trace(Struct, frozen=True, tag=True):
    """The values of the learner's variables on one example."""

    example: tuple[str, ...] = ()
    entries: tuple[TraceEntry, ...] = ()


class Evidence(Struct, frozen=True):
    """The smallest input that exposes a mistake, or the line that raised, ready to print."""

    code: tuple[str, ...] = ()
    actual: str = ""
    expected: str = ""
    # The columns to highlight: in `actual` and `expected`, or else in the last line of `code`.
    highlight_span: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()

    def to_text(self) -> str:
        values = (f"yours  {self.actual}", f"right  {self.expected}") if self.actual else ()
        return "\n".join((*self.code, *values, *self.notes))


class Verdict(Struct, frozen=True, tag=True):
    exercise: str
    path: str
    status: Status
    checks: tuple[CheckResult, ...] = ()
    diagnosis: Diagnosis | None = None
    output: str = ""
    line: int | None = None
    evidence: Evidence | None = None
    warnings: tuple[str, ...] = ()
    untouched: bool = False

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def is_environment_error(self) -> bool:
        """Whether the checks could not run, so that this verdict implies nothing about the file."""
        return self.diagnosis is not None and self.diagnosis.id == ENVIRONMENT_ERROR

    @property
    def was_killed(self) -> bool:
        return self.diagnosis is not None and self.diagnosis.id == CRASHED

    @property
    def summary(self) -> str:
        passed_count = len([check for check in self.checks if check.passed])
        return f"{passed_count} of {len(self.checks)} checks pass"

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def reason(self) -> str:
        """One sentence on why this is not a pass."""
        if self.diagnosis:
            return self.diagnosis.message
        if self.status == "todo":
            return "Not started yet." if self.untouched else "There is still a gap (...) to fill."
        failed_check = next((check for check in self.checks if not check.passed), None)
        return f"This check fails: {failed_check.name}." if failed_check else ""

    @property
    def explanation(self) -> str:
        return f"{self.reason}\n{self.evidence.to_text()}" if self.evidence else self.reason


def split_warning(warning: str) -> tuple[int | None, str]:
    """Return the line that one of `Verdict.warnings` names, if any, and its message."""
    match = re.fullmatch(r"line ([0-9]{1,6}): (.*)", warning, re.DOTALL)
    return (int(match[1]), match[2]) if match else (None, warning)


def get_exit_status(verdicts: Collection[Verdict]) -> ExitStatus:
    if any(verdict.is_environment_error for verdict in verdicts):
        return ExitStatus.USAGE_ERROR
    all_passed = all(verdict.passed for verdict in verdicts)
    return ExitStatus.PASSED if all_passed else ExitStatus.NOT_PASSED
