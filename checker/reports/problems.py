"""`check --problems`: a verdict as compiler messages, for an editor's problem matcher."""

from checker.core.results import Verdict, split_warning
from checker.core.text import escape_for_terminal


def format_problems(verdict: Verdict) -> list[str]:
    """Return PATH:LINE: SEVERITY: MESSAGE for a failure and each warning, and then the totals.

    What the learner printed is left out, and no message can contain a line break.
    """
    lines = []
    if not verdict.passed:
        severity = "info" if verdict.status == "todo" else "error"
        lines.append(_format_problem(verdict.path, verdict.line, severity, verdict.explanation))
    for line, message in map(split_warning, verdict.warnings):
        lines.append(_format_problem(verdict.path, line, "warning", message))
    return [*lines, f"{verdict.exercise}: {verdict.summary if verdict.checks else verdict.status}"]


def _format_problem(path: str, line: int | None, severity: str, text: str) -> str:
    message = " | ".join(" ".join(part.split()) for part in text.splitlines() if part.strip())
    return f"{path}:{line or 1}: {severity}: {escape_for_terminal(message)}"
