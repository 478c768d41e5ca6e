"""The state that one invocation of the command line shares, as typer's `context.obj`."""

import sys
from functools import cached_property
from pathlib import Path

lazy from rich.console import Console

from checker.commands.prompts import confirm_on_terminal
from checker.core.errors import UserError
from checker.core.text import escape_for_terminal
lazy from checker.catalog import Course, Exercise
lazy from checker.catalog.names import select_exercises
lazy from checker.protocol.checks import PassedFiles
lazy from checker.rendering.text import style_message
lazy from checker.tui.console import create_console
lazy from checker.workspace import (
    Workspace,
    WorkspaceNotFoundError,
    find_default_course,
    find_workspace,
)


class AppContext:
    """Finds the workspace, the course and the console when a command first needs each."""

    def __init__(self) -> None:
        self._printed_warnings: set[str] = set()

    @cached_property
    def workspace(self) -> Workspace:
        """The workspace around the working directory. Raises `WorkspaceNotFoundError`."""
        return find_workspace(self.print_warning, confirm_on_terminal)

    @cached_property
    def optional_workspace(self) -> Workspace | None:
        try:
            return self.workspace
        except WorkspaceNotFoundError:
            return None

    @cached_property
    def course(self) -> Course:
        """The workspace's course or, outside a workspace, the default one."""
        workspace = self.optional_workspace
        return workspace.course if workspace else find_default_course()

    @cached_property
    def console(self) -> Console:
        return create_console()

    def ignore_workspaces_in(self, directory: Path) -> None:
        """Take no course or assignment from a workspace in `directory`, which is someone else's."""
        if Path.cwd().resolve().is_relative_to(directory.resolve()):
            self.optional_workspace = None

    def require_assignment(self, selection: str | None) -> list[Exercise]:
        """Return the exercises of `--assignment`, else of the workspace's assignment."""
        if selection is not None:
            return select_exercises(self.course, [selection])
        if not (self.optional_workspace and self.optional_workspace.assignment):
            raise UserError("Name the chapters and exercises that count, as in --assignment 1-4.")
        return self.optional_workspace.assignment

    def get_passed_files(self) -> PassedFiles:
        """Return the workspace's passed files; outside one, the working directory and no file."""
        workspace = self.optional_workspace
        return workspace.get_passed_files() if workspace else PassedFiles(Path.cwd())

    def print_message(self, message: str) -> None:
        """Print `message` to standard output, wrapped only for a terminal."""
        self.console.print(style_message(message), soft_wrap=not sys.stdout.isatty())

    def print_warning(self, message: str) -> None:
        """Print `message` to standard error, unless this invocation has printed it before."""
        if message not in self._printed_warnings:
            self._printed_warnings.add(message)
            print(escape_for_terminal(message), file=sys.stderr)
