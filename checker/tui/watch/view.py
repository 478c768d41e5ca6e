"""Renders watch mode's screen: a page of figures, a divider, the verdict and the key bar."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rich.text import Text

from checker.rendering import verdict as verdict_rendering
from checker.rendering.lines import Lines, paginate, render_lines
from checker.rendering.links import render_path
from checker.rendering.progress import count_passed, render_progress_bar
from checker.rendering.text import style_message
from checker.rendering.viewport import Viewport
from checker.tui.watch.state import WatchState
lazy from checker.rendering.questions import render_feedback, render_question
lazy from checker.rendering.trace import render_trace

_OUTPUT_PREVIEW_LINES = 3
_MIN_PAGE_HEIGHT = 4
_BINDINGS = (
    "l list",
    "e edit",
    "t lesson",
    "? keys",
    "v values",
    "r run",
    "s solution",
    "c check all",
    "x reset",
)


class Layout(NamedTuple):
    page: Lines
    # From the divider down to just above the key bar.
    panel: Lines
    page_index: int
    page_count: int


class WatchView:
    def __init__(self, viewport: Viewport, root: Path | None = None) -> None:
        """`root` is the workspace that paths link to."""
        self._viewport, self._console, self._root = viewport, viewport.console, root
        # Figures are slow to render, so the last blocks are cached with their inputs.
        self._cache: tuple[object, list[Lines]] = (None, [])

    def render_frame(self, state: WatchState) -> Lines:
        layout = self.compute_layout(state)
        footer = layout.panel + self._render_key_bar(state)
        if self._viewport.is_append_only:
            return layout.page + footer
        return self._viewport.compose_frame(layout.page, footer)

    def compute_layout(self, state: WatchState) -> Layout:
        blocks, page_index = self._get_main_blocks(state), state.page_index
        output, verdict = self._render_output_preview(state), self._render_verdict(state)
        messages = self._render_messages(state)
        panel = output + verdict + messages
        page_height = self._viewport.height - len(panel) - 2
        if self._viewport.is_append_only:
            page_height = sys.maxsize
        elif page_height < _MIN_PAGE_HEIGHT:  # a small terminal paginates the panel too
            blocks, panel = [verdict, messages, output, *blocks], []
            page_height = self._viewport.height - 2
            if state.scroll_to_hint:
                page_index = len(paginate([verdict, messages], page_height)) - 1
        pages = paginate(blocks, page_height)
        page_index %= len(pages)
        divider = self._render_divider(state, page_index, len(pages))
        return Layout(pages[page_index], divider + panel, page_index, len(pages))

    def _get_main_blocks(self, state: WatchState) -> list[Lines]:
        key = (
            self._console.width,
            state.exercise,
            state.verdict,
            state.figures,
            state.question_id,
            state.traced_source is not None and state.trace,
        )
        if key != self._cache[0]:
            self._cache = (key, list(self._render_main_blocks(state)))
        return self._cache[1]

    def _render_main_blocks(self, state: WatchState) -> Iterator[Lines]:
        console, exercise, verdict = self._console, state.exercise, state.verdict
        if state.traced_source is not None:
            yield render_trace(console, state.trace, state.traced_source) if state.trace else []
        elif state.question:
            title = f"Guess first: press 1 to {len(state.question.choices)}, or space to skip"
            yield render_question(console, state.question, title)
        elif verdict:
            yield from verdict_rendering.render_main_blocks(
                console, exercise, verdict, state.figures
            )
            if verdict.output.rstrip("\n").count("\n") >= _OUTPUT_PREVIEW_LINES:
                yield verdict_rendering.render_output(console, verdict.output)
        elif state.is_untouched:
            yield verdict_rendering.render_task(console, exercise)

    def _render_output_preview(self, state: WatchState) -> Lines:
        if not (state.verdict and (output := state.verdict.output).strip()):
            return []
        return verdict_rendering.render_output(self._console, output, _OUTPUT_PREVIEW_LINES)

    def _render_verdict(self, state: WatchState) -> Lines:
        exercise, message = state.exercise, None
        if not state.verdict:
            path = render_path(self._console, self._root, exercise.path)
            return render_lines(self._console, Text(f"○ {exercise.name} · ", "bold") + path)
        if state.answer:
            message = render_feedback(*state.answer)
        elif state.question and state.passed:  # the takeaway would reveal the answer
            message = Text("Now a guess, above.")
        return verdict_rendering.render_verdict(
            self._console, exercise, state.verdict, message, self._root
        )

    def _render_messages(self, state: WatchState) -> Lines:
        messages = []
        if state.hint_level and not state.passed:
            messages.append(verdict_rendering.render_hint(state.exercise, state.hint_level))
        if state.missing_root:
            message = (
                f"The workspace {state.missing_root} was renamed, moved or deleted. Move it back, "
                "or press q and run `neuronlings` in its new directory."
            )
            messages.append(style_message(message, "bold red"))
        elif state.notice:
            messages.append(style_message(state.notice, "bold"))
        if state.activity:
            label, fraction = state.activity
            bar = Text() if fraction is None else render_progress_bar(fraction, 1, 20) + " "
            messages.append(bar + style_message(label))
        return [line for text in messages for line in render_lines(self._console, text, indent=2)]

    def _render_divider(self, state: WatchState, page_index: int, page_count: int) -> Lines:
        chapter = state.exercise.chapter
        position = f"{chapter.exercises.index(state.exercise) + 1} of {len(chapter.exercises)}"
        right = f" space: page {page_index + 1} of {page_count} ──" if page_count > 1 else ""
        left_width = max(0, self._console.width - len(right))
        left = f"── {chapter.number} {chapter.title} · {position} ".ljust(left_width, "─")
        return render_lines(
            self._console, Text.assemble((left[:left_width], "dim"), (right, "bold"))
        )

    def _render_key_bar(self, state: WatchState) -> Lines:
        exercises = state.assignment or state.exercise.chapter.course.exercises
        passed_count, total = count_passed(exercises, state.statuses), len(exercises)
        suffix = " assigned" if state.assignment else ""
        bar_width = min(30, max(4, self._console.width - 68 - len(suffix)))
        prefix = render_progress_bar(passed_count, total, bar_width)
        prefix += f" {passed_count}/{total}{suffix}  "
        bindings = ("n next" if state.passed else "h hint", *_BINDINGS, "q quit")
        return self._viewport.render_key_bar(*bindings, prefix=prefix)
