"""A verdict, and what is shown above it: the task, the figures and the learner's output."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from checker.catalog import Exercise
from checker.core.text import escape_for_terminal
from checker.rendering.lines import Lines, join_vertically, render_lines
from checker.rendering.links import render_path
from checker.rendering.text import style_message
lazy from checker.catalog.source import extract_task, has_gaps
lazy from checker.core.figures import Figure
lazy from checker.core.results import Evidence, Verdict
lazy from checker.rendering.figures import render_figure
lazy from checker.rendering.progress import STATUS_SYMBOLS

_MAX_WARNING_COUNT = 2


def render_headline(console: Console, verdict: Verdict, root: Path | None = None) -> Text:
    """Render the status and the location, which links to the file in the workspace `root`."""
    symbol, color = STATUS_SYMBOLS[verdict.status]
    summary = f" · {verdict.summary}" if verdict.checks else ""
    headline = Text.assemble((f"{symbol} {verdict.exercise}", f"bold {color}"), summary)
    location = render_path(console, root, verdict.path, verdict.line)
    if len(one_line := headline + " · " + location) <= console.width:
        return one_line
    # A pass needs no path, and its figure needs the line.
    return headline if verdict.passed else headline + "\n  " + location


def render_verdict(
    console: Console,
    exercise: Exercise,
    verdict: Verdict,
    message: Text | None = None,
    root: Path | None = None,
) -> Lines:
    """Render the headline, evidence and warnings. `message` replaces the reason or takeaway."""
    message = message or style_message(_get_message(exercise, verdict))
    lines = render_lines(console, render_headline(console, verdict, root))
    lines += render_lines(console, message, indent=2)
    if verdict.evidence:
        lines += render_lines(console, _render_evidence(verdict.evidence), indent=4)
    for warning in verdict.warnings[:_MAX_WARNING_COUNT]:
        lines += render_lines(console, style_message(f"Warning: {warning}", "dim"), indent=2)
    return lines


def render_output(console: Console, output: str, max_lines: int | None = None) -> Lines:
    """Render what the learner's code printed; with `max_lines`, only that many, unwrapped."""
    rows = escape_for_terminal(output).rstrip("\n").split("\n")
    title = "Your code printed"
    if max_lines and len(rows) > max_lines:
        title += f" ({max_lines} of {len(rows)} lines; the last page has all)"
    text = Text("\n".join(rows[:max_lines]), no_wrap=max_lines is not None, overflow="fold")
    return render_lines(console, Text(title, "bold")) + render_lines(console, text, indent=2)


def render_task(console: Console, exercise: Exercise) -> Lines:
    title, *paragraphs = extract_task(exercise.starter).split("\n\n")
    blocks = [render_lines(console, style_message(title, "bold"))]
    for paragraph in paragraphs:
        # An example or a list keeps its line breaks; prose wraps to the terminal's width.
        is_preformatted = any(line.startswith((" ", "- ")) for line in paragraph.split("\n"))
        text = paragraph if is_preformatted else paragraph.replace("\n", " ")
        blocks.append(render_lines(console, style_message(text)))
    return join_vertically(blocks)


def render_main_blocks(
    console: Console, exercise: Exercise, verdict: Verdict, figures: Sequence[Figure]
) -> Iterator[Lines]:
    """Yield the task, while the verdict is `todo`, and then each figure."""
    if verdict.status == "todo":
        yield render_task(console, exercise)
    for figure in figures:
        yield render_figure(console, figure)


def render_check_result(
    console: Console,
    exercise: Exercise,
    verdict: Verdict,
    figures: Sequence[Figure],
    root: Path | None = None,
) -> Lines:
    """Render all that `check` prints, with the verdict last."""
    blocks = list(render_main_blocks(console, exercise, verdict, figures))
    if verdict.output.strip():
        blocks.append(render_output(console, verdict.output))
    return join_vertically([*blocks, render_verdict(console, exercise, verdict, root=root)])


def render_hint(exercise: Exercise, level: int) -> Text:
    hints = exercise.config.hints
    title = f"Hint {level} of {len(hints)}: "
    return Text.assemble((title, "bold"), style_message(hints[level - 1]))


def _get_message(exercise: Exercise, verdict: Verdict) -> str:
    if verdict.passed:
        return exercise.config.takeaway
    if verdict.status != "todo" or verdict.diagnosis:
        return verdict.reason
    if verdict.evidence:
        return "There is still a gap to fill, and this part is not correct yet:"
    has_gap = not verdict.untouched or has_gaps(exercise.starter)
    action = "replace the `...` on" if has_gap else "start from the TODO on"
    return f"Open this file in your editor, {action} line {verdict.line}, and save."


def _render_evidence(evidence: Evidence) -> Text:
    lines = [Text(escape_for_terminal(line)) for line in evidence.code]
    sides = (("yours", evidence.actual, "red"), ("right", evidence.expected, "green"))
    for label, value, color in sides if evidence.actual else ():
        text = Text(escape_for_terminal(value))
        text.stylize(f"bold {color}", *(evidence.highlight_span or ()))
        lines.append(Text.assemble((f"  {label}  ", "dim"), text))
    if evidence.highlight_span:
        start, end = evidence.highlight_span
        margin = len("  yours  ") if evidence.actual else 0
        lines.append(Text(" " * (margin + start) + "^" * (end - start), "red"))
    lines += (Text(escape_for_terminal(note), "dim") for note in evidence.notes)
    return Text("\n").join(lines)
