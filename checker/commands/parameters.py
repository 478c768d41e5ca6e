"""The arguments and options that several commands share, with their shell completion."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from checker.commands.context import AppContext
from checker.core.errors import UserError
lazy from checker.catalog import Course
lazy from checker.catalog.names import list_names


def make_completer(list_values: Callable[[Course], Iterable[str]]) -> Callable[[str], list[str]]:
    """Return a typer `autocompletion` callback that offers `list_values` of the current course."""

    def complete_value(incomplete: str) -> list[str]:
        with suppress(UserError):
            values = list_values(AppContext().course)
            return [value for value in values if value.startswith(incomplete)]
        return []

    return complete_value


complete_exercise = make_completer(lambda course: course.exercises_by_name)
complete_name = make_completer(lambda course: list_names(course))

ExerciseName = Annotated[
    str | None,
    Argument(
        help="An exercise's name or path; the current one if omitted.",
        autocompletion=complete_exercise,
    ),
]
Selection = Annotated[
    list[str] | None,
    Argument(help="Exercises and chapters; all if omitted.", autocompletion=complete_name),
]
AssignmentOption = Annotated[
    str | None,
    Option("--assignment", metavar="SELECTION", help="Chapters and exercises, such as 1-4."),
]
JobsOption = Annotated[
    int | None, Option("--jobs", metavar="N", min=1, help="Run at most N checks at a time.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
YesOption = Annotated[bool, Option("--yes", "-y", help="Do not ask for confirmation.")]
DownloadConsent = Annotated[bool, Option("--yes", "-y", help="Download weights without asking.")]
NoEditorOption = Annotated[
    bool, Option("--no-editor", help="Do not open each exercise in VS Code or Zed.")
]
TimeoutOption = Annotated[
    float | None,
    Option("--time-limit", metavar="SECONDS", help="For each run: 5, or 60 where it trains."),
]
