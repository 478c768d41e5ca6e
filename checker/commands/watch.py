"""`watch`. `checker.launch` calls `run_watch_mode` without importing typer."""

from pathlib import Path

lazy import typer

from checker.commands.context import AppContext
from checker.commands.prompts import confirm_on_terminal, has_terminal, prompt_yes_no
from checker.core.errors import UserError
lazy from checker.client.shared import open_client
lazy from checker.commands.check import run_check
lazy from checker.commands.parameters import ExerciseName, NoEditorOption, TimeoutOption
lazy from checker.core.results import ExitStatus
lazy from checker.tui.terminal import Terminal
lazy from checker.tui.watch.app import WatchApp
lazy from checker.tui.watch.keys import run_key_loop
lazy from checker.tui.watch.requests import build_watch_request
lazy from checker.workspace import (
    Workspace,
    WorkspaceNotFoundError,
    find_workspace,
    initialize_workspace,
)
lazy from checker.workspace.courses import load_workspace_course
lazy from checker.workspace.trust import trust_workspace

_DEFAULT_DIRECTORY_NAME = "neuronlings-course"


def watch_exercise(
    context: typer.Context,
    name: ExerciseName = None,
    timeout_seconds: TimeoutOption = None,
    no_editor: NoEditorOption = False,
) -> None:
    """Check the current exercise each time you save it."""
    use_editor = not (no_editor or context.find_root().params["no_editor"])
    raise typer.Exit(run_watch_mode(context.obj, name, timeout_seconds, use_editor=use_editor))


def run_watch_mode(
    app: AppContext,
    name: str | None = None,
    timeout_seconds: float | None = None,
    *,
    use_editor: bool = True,
) -> ExitStatus:
    """Watch exercise `name` (None for the current one); without a terminal, check it once."""
    if not has_terminal():
        exit_status = run_check(app, app.workspace.resolve_exercise(name), timeout_seconds)
        app.print_warning("Watch mode needs a terminal, so this was checked once.")
        return exit_status
    notices: list[str] = []
    try:
        workspace = _find_or_offer_workspace(notices)
        exercise = workspace.resolve_exercise(name)
        with open_client(workspace.course) as client:
            # Submitted first, so that the host starts while this process imports the TUI.
            request = client.submit(build_watch_request(workspace, exercise, timeout_seconds))
            with Terminal() as terminal:
                watch_app = WatchApp(
                    terminal,
                    workspace,
                    client,
                    request,
                    timeout_seconds,
                    notices,
                    use_editor=use_editor,
                )
                trust_workspace(workspace.root)
                run_key_loop(watch_app)
    finally:
        for notice in notices:  # those that the screen did not show
            app.print_warning(notice)
    location = workspace.root if workspace.root.is_dir() else "the workspace's new directory"
    app.print_message(f"To continue where you left off, run `neuronlings` in {location}")
    return ExitStatus.PASSED


def _find_or_offer_workspace(notices: list[str]) -> Workspace:
    try:
        return find_workspace(notices.append, confirm_on_terminal)
    except WorkspaceNotFoundError:
        cwd = Path.cwd()
    root = cwd / _DEFAULT_DIRECTORY_NAME if any(cwd.iterdir()) else cwd
    question = f"Welcome to neuronlings. Create a directory for your exercises at {root}?"
    if root != cwd and root.is_dir():
        question = f"Continue with your exercises in {root}?"
    if not prompt_yes_no(question, default=True):
        raise UserError("Nothing was created. `neuronlings init DIR` creates a workspace in DIR.")
    course = load_workspace_course(root, confirm_on_terminal)
    return initialize_workspace(root, course, notices.append).workspace
