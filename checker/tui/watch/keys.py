"""Watch mode's key bindings."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from checker.core.errors import UserError
from checker.rendering.lines import Lines, render_lines
from checker.rendering.text import style_message
from checker.tui.watch.app import WatchApp
lazy from checker.rendering.questions import render_lesson
lazy from checker.rendering.solution import render_solution_diff
lazy from checker.tui.editor import open_in_editor
lazy from checker.tui.exercise_list import ExerciseList, format_reset_prompt
lazy from checker.workspace.backups import reset_exercise

type Action = Callable[[WatchApp], None]

_QUIT_KEYS = ("q", "\x04")
_KEY_ALIASES = {"pgdown": "space", "right": "space", "pgup": "b", "left": "b"}
_GLOSSARY_HELP = (
    "`neuronlings glossary TERM` defines a term and gives its PyTorch name. "
    "In the list, / finds the chapter that teaches it."
)


class Binding(NamedTuple):
    description: str
    action: Action


def run_key_loop(app: WatchApp) -> None:
    """Handle keys until the learner quits."""
    while (key := app.wait_for_key()) not in _QUIT_KEYS:
        if app.has_workspace():
            try:
                _handle_key(app, _KEY_ALIASES.get(key, key))
            except UserError as error:
                app.state = app.state.show_notice(str(error))


def _handle_key(app: WatchApp, key: str) -> None:
    choice_count = len(app.state.question.choices) if app.state.question else 0
    if key in map(str, range(1, choice_count + 1)):
        app.close_question(int(key) - 1)
    elif binding := _BINDINGS.get(key):
        is_skip = key == "n" and app.state.is_confirming_skip
        app.state = app.state.clear_messages()
        (_skip_exercise if is_skip else binding.action)(app)


def _advance_exercise(app: WatchApp) -> None:
    if not app.state.passed:
        app.state = app.state.request_skip()
    elif exercise := app.state.find_next_exercise():
        app.open_exercise(exercise)
    else:
        app.check_all()


def _skip_exercise(app: WatchApp) -> None:
    if exercise := app.state.find_next_exercise():
        app.open_exercise(exercise)
    else:
        app.state = app.state.show_notice("This is the only exercise left.")


def _show_hint(app: WatchApp) -> None:
    if app.state.passed:
        notice = "This one passes. Press s to see the reference beside your code."
        app.state = app.state.show_notice(notice)
        return
    app.state = app.state.show_hint(app.workspace.get_next_hint_level(app.state.exercise))
    app.workspace.record_hint(app.state.exercise, app.state.hint_level)
    diagnosis = app.state.verdict.diagnosis if app.state.verdict else None
    if diagnosis and diagnosis.fix and app.workspace.has_seen_last_hint(app.state.exercise):
        app.start_check()  # the new diagnosis reveals the fix


def _open_list(app: WatchApp) -> None:
    current = app.state.exercise
    selected = ExerciseList(app.terminal, app.workspace, app.other_saved_exercise or current).run()
    app.saves.reset_mtimes()
    app.state = app.state.set_statuses(app.workspace.get_statuses())
    if selected and selected is not current:
        app.open_exercise(selected)


def _open_editor(app: WatchApp) -> None:
    verdict = app.state.verdict
    line = (verdict.line if verdict else None) or app.find_gap_line()
    open_in_editor(app.terminal, app.workspace.root, app.state.exercise.path, line)


def _show_lesson(app: WatchApp) -> None:
    app.terminal.run_pager(partial(render_lesson, chapter=app.state.exercise.chapter))


def _turn_page(app: WatchApp, step: int) -> None:
    if app.state.question:
        app.close_question()
        return
    layout = app.view.compute_layout(app.state)
    app.state = app.state.go_to_page((layout.page_index + step) % layout.page_count)


def _show_solution(app: WatchApp) -> None:
    exercise = app.state.exercise
    question = style_message("This has not passed yet. See the solution anyway?", "bold")
    if app.state.passed or _confirm(app, question):
        source = app.workspace.read_source(exercise)
        app.terminal.run_pager(partial(render_solution_diff, exercise=exercise, source=source))


def _reset_exercise(app: WatchApp) -> None:
    if _confirm(app, format_reset_prompt(app.state.exercise)):
        message = reset_exercise(app.workspace, app.state.exercise)
        app.start_check()
        app.state = app.state.show_notice(message)


def _confirm(app: WatchApp, question: Text) -> bool:
    def render_body() -> Lines:
        page, panel, *_ = app.view.compute_layout(app.state)
        return page[: max(0, app.terminal.height - len(panel) - 4)] + panel

    return app.terminal.confirm(question, render_body)


def _render_help(console: Console) -> Lines:
    descriptions = {key: binding.description for key, binding in _BINDINGS.items()}
    descriptions["q"] = "quit; nothing is lost"
    rows = [Text.assemble((f"{key:>6}  ", "bold"), text) for key, text in descriptions.items()]
    return render_lines(console, Text("\n").join([*rows, Text(), style_message(_GLOSSARY_HELP)]))


_BINDINGS = {
    "n": Binding("next exercise; twice to skip one that has not passed", _advance_exercise),
    "h": Binding("hint: a pointer, then the idea, then almost the code", _show_hint),
    "l": Binding("list of all exercises, to search and open", _open_list),
    "e": Binding("edit the file, at its gap", _open_editor),
    "t": Binding("the chapter's lesson", _show_lesson),
    "v": Binding(
        "your variables' shapes and values, instead of the figures", WatchApp.toggle_trace
    ),
    "space": Binding("next page of figures", partial(_turn_page, step=1)),
    "b": Binding("previous page", partial(_turn_page, step=-1)),
    "r": Binding("run again", WatchApp.start_check),
    "c": Binding("check everything that you have started", WatchApp.check_all),
    "s": Binding("solution, beside your code", _show_solution),
    "x": Binding("reset the file to its starter; your version is backed up", _reset_exercise),
    "?": Binding("these keys", lambda app: app.terminal.run_pager(_render_help)),
}
