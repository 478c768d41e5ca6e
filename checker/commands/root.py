"""`neuronlings` itself: `--version`, and watch mode when no command is named."""

from typing import Annotated
lazy import importlib.metadata

import typer

from checker.commands.context import AppContext
from checker.commands.parameters import NoEditorOption
from checker.commands.watch import watch_exercise


def run_default_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    no_editor: NoEditorOption = False,
) -> None:
    """Learn neural networks by filling gaps in small files. With no command: watch mode."""
    if version:
        print(f"neuronlings {importlib.metadata.version('neuronlings')}")
        raise typer.Exit
    context.ensure_object(AppContext)
    if context.invoked_subcommand is None:
        watch_exercise(context, no_editor=no_editor)
