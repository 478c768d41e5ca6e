"""`init`, `update`, `reset` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from checker.commands.context import AppContext
from checker.commands.parameters import AssignmentOption, ExerciseName, YesOption
from checker.commands.prompts import confirm, confirm_on_terminal
from checker.core.errors import UserError
from checker.core.paths import EXERCISES_DIRECTORY, STATE_DIRECTORY
lazy from checker.catalog.names import format_selection, select_exercises
lazy from checker.core.results import ExitStatus
lazy from checker.workspace import backups, courses, find_workspace, sync
lazy from checker.workspace.progress import ProgressStore
lazy from checker.workspace.trust import trust_workspace

_MAX_PRINTED_PATHS = 12


def init_workspace(
    context: typer.Context,
    directory: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where.")] = Path(),
    course_option: Annotated[
        str | None,
        typer.Option("--course", metavar="PATH_OR_GIT_URL", help="Use and trust another course."),
    ] = None,
    selection: AssignmentOption = None,
) -> None:
    """Create a workspace: starters, lessons and a README."""
    app: AppContext = context.obj
    root = directory.resolve()
    for ancestor in (root, *root.parents):
        if ancestor.name == EXERCISES_DIRECTORY and (ancestor.parent / STATE_DIRECTORY).is_dir():
            root = directory = ancestor.parent  # a workspace inside a chapter is never intended
    ProgressStore(root).read_pending()  # a newer format is refused before a course is fetched
    location = courses.parse_location(course_option, Path()) if course_option else None
    if location:
        course = courses.load_course(location, app.print_warning)
    else:
        course = courses.load_workspace_course(root, confirm_on_terminal)
    count = len(course.exercises)  # an invalid course is refused before anything is written
    assignment = [] if selection is None else select_exercises(course, [selection])
    result = sync.initialize_workspace(root, course, app.print_warning, location, assignment)
    trust_workspace(root)
    for note in result.notes:
        app.print_message(f"{note}\n")
    if assignment:
        size = f"{len(assignment)} of the exercises"
        app.print_message(f"The assignment is {format_selection(assignment)}: {size}.\n")
    is_cwd = root == Path.cwd().resolve()
    cd_command = "" if is_cwd else f"    cd {courses.quote_argument(str(directory))}\n"
    app.print_message(
        f"{count} exercises are ready in {root}. To start:\n\n{cd_command}    neuronlings"
    )


def update_workspace(context: typer.Context) -> None:
    """Take a newer course. Files that you edited stay."""
    app: AppContext = context.obj
    workspace = find_workspace(app.print_warning, confirm_on_terminal, refresh_course=True)
    result = sync.sync_workspace(workspace)
    labels = {
        sync.SyncAction.ADDED: "added",
        sync.SyncAction.REFRESHED: "refreshed",
        sync.SyncAction.MOVED: "copied to their new chapter, with your work",
        sync.SyncAction.PRESERVED: "kept as you edited them, though the course has a newer version",
        sync.SyncAction.ORPHANED: "no longer in the course, and left where they are",
    }
    for action, paths in result.paths.items():
        lines = [f"{len(paths)} {labels[action]}:", *paths[:_MAX_PRINTED_PATHS]]
        if len(paths) > _MAX_PRINTED_PATHS:
            lines.append(f"and {len(paths) - _MAX_PRINTED_PATHS} more")
        app.print_message("\n  ".join(lines))
    if sync.SyncAction.PRESERVED in result.paths:
        app.print_message("`neuronlings reset NAME` takes the newer starter, and backs up yours.")
    for note in result.notes:
        app.print_message(note)
    if not result.paths:
        app.print_message(
            "Everything is up to date. For a newer course, upgrade neuronlings first."
        )


def reset_exercise(
    context: typer.Context,
    name: ExerciseName = None,
    blank: Annotated[
        bool, typer.Option("--blank", help="Leave only the task and the signatures.")
    ] = False,
    yes: YesOption = False,
) -> None:
    """Bring a starter back. Your version is backed up."""
    app: AppContext = context.obj
    exercise = app.workspace.resolve_exercise(name)
    operation = "Empty the function bodies" if blank else "Bring back the starter"
    question = f"{operation} of {exercise.name}? Your version is backed up."
    if not yes and (app.workspace.root / exercise.path).exists() and not confirm(question):
        raise typer.Exit(ExitStatus.NOT_PASSED)
    app.print_message(backups.reset_exercise(app.workspace, exercise, blank=blank))


def restore_exercise(
    context: typer.Context,
    name: ExerciseName = None,
    list_only: Annotated[bool, typer.Option("--list", help="List the backups.")] = False,
    number: Annotated[
        int | None, typer.Option("--backup", metavar="NUMBER", help="Restore this one of --list.")
    ] = None,
) -> None:
    """Bring your version back after a reset."""
    app: AppContext = context.obj
    exercise = app.workspace.resolve_exercise(name)
    if not list_only:
        app.print_message(backups.restore_exercise(app.workspace, exercise, number))
        return
    if number is not None:
        raise UserError("Give either --list or --backup.")
    all_backups = backups.list_backups(app.workspace, exercise)
    for index, backup in enumerate(all_backups, 1):
        time = f"{backup.time.astimezone():%Y-%m-%d %H:%M}" if backup.time else "(no date)"
        print(f"{index:3}  {time:16}  {len(backup.content.splitlines()):3} lines  {backup.path}")
    if all_backups:
        app.print_message(f"`neuronlings restore {exercise.name} --backup NUMBER` restores one.")
    else:
        app.print_message(f"There is no backup of {exercise.name}: `reset` creates them.")
