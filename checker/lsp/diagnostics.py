"""A document's verdict, warnings, printed output and open hint, as diagnostics."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import DiagnosticSeverity as Severity

from checker.catalog import Exercise
from checker.core.results import Verdict, split_warning
from checker.core.text import escape_control_characters
from checker.lsp.documents import Document
from checker.lsp.lines import split_lines

_MAX_OUTPUT_LINE_COUNT = 6


class _Message(NamedTuple):
    severity: Severity
    prose: str
    # In the saved file, from 1. With None, the message is about the whole file.
    line: int | None = None
    # Lines that are never wrapped.
    details: str = ""
    code: str | None = None
    column_offset: int = 0


def build_diagnostics(document: Document, line_width: int | None) -> list[types.Diagnostic]:
    """`line_width` is the column at which to wrap prose, for an editor that does not."""
    line_map, default_index = document.build_line_map(), _find_last_edited_line(document)
    diagnostics = []
    for message in _iter_messages(document):
        index = line_map.find_nearest_line(message.line - 1) if message.line else default_index
        line = document.lines[index]
        start = len(line) - len(line.lstrip()) + message.column_offset
        # An empty range underlines nothing, so correct code does not look like a mistake.
        end = max(start, len(line.rstrip())) if message.line else start
        diagnostics.append(
            types.Diagnostic(
                document.encode_range(index, start, end),
                _format_message(message, line_width),
                message.severity,
                message.code,
                source="neuronlings",
            )
        )
    return diagnostics


def _iter_messages(document: Document) -> Iterator[_Message]:
    if not document.target:
        if document.notice:
            yield _Message(Severity.Information, f"Not checked. {document.notice}")
        return
    exercise, verdict = document.target.exercise, None if document.activity else document.verdict
    if document.activity:
        yield _Message(Severity.Hint, document.activity)
    if verdict:
        yield _describe_verdict(exercise, verdict)
        yield from map(_describe_warning, verdict.warnings)
        if verdict.output.strip():
            yield _describe_output(verdict.output)
    if level := document.hint_level:
        hints = exercise.config.hints
        text = f"Hint {level} of {len(hints)}: {hints[level - 1]}"
        # Editors draw a line's rightmost message first, so a long verdict cannot push this out.
        line = verdict.line if verdict else None
        yield _Message(Severity.Information, text, line, column_offset=1)


def _describe_verdict(exercise: Exercise, verdict: Verdict) -> _Message:
    if verdict.passed:
        prose = f"{verdict.summary}. {exercise.config.takeaway}"
        return _Message(Severity.Hint, prose, code=verdict.status)
    severity, prose = Severity.Error, verdict.reason
    if verdict.is_environment_error:
        reason, _, details = prose.partition("\n")
        return _Message(Severity.Warning, reason, None, details, verdict.status)
    if verdict.status == "todo":
        severity = Severity.Warning if verdict.evidence else Severity.Information
        if verdict.evidence and not verdict.diagnosis:
            prose = "There is still a gap to fill, and this part is not correct yet."
    if verdict.untouched:
        prose += " Do the TODO on this line, and save."
    elif verdict.checks:
        prose += f" ({verdict.summary})"
    details = verdict.evidence.to_text() if verdict.evidence else ""
    return _Message(severity, prose, verdict.line, details, verdict.status)


def _describe_warning(warning: str) -> _Message:
    line, message = split_warning(warning)
    return _Message(Severity.Warning, message, line)


def _describe_output(output: str) -> _Message:
    lines, title = split_lines(output.rstrip()), "Your code printed"
    if len(lines) > _MAX_OUTPUT_LINE_COUNT:
        title += f" ({_MAX_OUTPUT_LINE_COUNT} of {len(lines)} lines; `neuronlings check` has all)"
    return _Message(Severity.Hint, f"{title}:", details="\n".join(lines[:_MAX_OUTPUT_LINE_COUNT]))


def _find_last_edited_line(document: Document) -> int:
    """Return the buffer's last line that is not the starter's, where the learner is looking."""
    if not document.target:
        return 0
    starter_lines = {"", *map(str.strip, split_lines(document.target.exercise.starter))}
    lines = enumerate(document.lines)
    return max((index for index, line in lines if line.strip() not in starter_lines), default=0)


def _format_message(message: _Message, line_width: int | None) -> str:
    prose = escape_control_characters(message.prose)
    if line_width:
        # Neovim puts the code before the first line.
        indent = " " * len(f"{message.code}: ") if message.code else ""
        prose = textwrap.fill(
            prose, line_width, initial_indent=indent, break_long_words=False, break_on_hyphens=False
        ).lstrip()
    details = textwrap.indent(escape_control_characters(message.details), "  ")
    return f"{prose}\n{details}" if details else prose
