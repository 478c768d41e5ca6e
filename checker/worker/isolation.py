"""Sets up a worker's process so that a learner's file cannot wait for a key or read the answer."""

import builtins
import io
import os
import pdb
import sys
import traceback
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from checker.catalog import Exercise
from checker.core.paths import EXERCISES_DIRECTORY
from checker.core.processes import redirect_streams
from checker.evaluation.interruptions import SOLUTION_ACCESS_MESSAGE, RuleViolation


def isolate_worker(exercise: Exercise, scratch_directory: Path) -> None:
    enter_working_directory(exercise, scratch_directory)
    raw_stream = io.FileIO(1, "w", closefd=False)
    sys.stdout = sys.stderr = io.TextIOWrapper(
        raw_stream, "utf-8", "backslashreplace", "\n", write_through=True
    )
    builtins.input = _refuse_input
    sys.breakpointhook = pdb.set_trace = _skip_breakpoint
    block_solution_access(exercise)


def enter_working_directory(exercise: Exercise, scratch_directory: Path) -> None:
    """Change to an empty directory that has the parent directories of `exercise.path`."""
    working_directory = scratch_directory / "work"
    (working_directory / exercise.path).parent.mkdir(parents=True)
    os.chdir(working_directory)
    sys.argv = [exercise.path]


def update_environment(changes: Mapping[str, str | None]) -> None:
    """Set each variable of `changes`, or remove it if its value is None."""
    for name, value in changes.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def block_solution_access(exercise: Exercise) -> None:
    """An ExerciseModule filters `import` statements; this blocks the ways around them."""
    for package in (EXERCISES_DIRECTORY, "solutions"):
        sys.modules[package] = None  # type: ignore[assignment]
    _SOLUTION_GUARD.protect_exercise(exercise)


class _SolutionGuard:
    """An audit hook cannot be removed, so one serves each exercise of a process in turn."""

    _exercise: Exercise | None = None

    def protect_exercise(self, exercise: Exercise) -> None:
        paths = (exercise.solution_path, exercise.config_path)
        self._directories = {path.resolve().parent for path in paths}
        self._solutions = (exercise.solution.encode(), exercise.annotated_source.encode())
        if not self._exercise:
            sys.addaudithook(self._audit_event)
        self._exercise = exercise

    def _audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "compile") or not (exercise := self._exercise):
            return
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike):
            path = Path(os.fsdecode(arguments[0]))
            has_name = path.name.partition(".")[0] == exercise.name
            is_answer = has_name and not self._directories.isdisjoint(path.resolve().parents)
        else:
            is_answer = arguments[0] in self._solutions
        frames = traceback.walk_stack(sys._getframe()) if is_answer else ()
        if any(frame.f_code.co_filename == exercise.path for frame, _ in frames):
            raise RuleViolation("imports_solution", SOLUTION_ACCESS_MESSAGE)


_SOLUTION_GUARD = _SolutionGuard()


def suppress_output() -> None:
    """Later stages run the learner's code again, and it must not print again."""
    with suppress(Exception):  # the learner may have closed or replaced the stream
        sys.stdout.flush()
    redirect_streams(os.devnull)
    warnings.simplefilter("ignore")


def _refuse_input(prompt: object = "") -> NoReturn:
    raise RuleViolation(
        "asks_for_input",
        "`input()` would wait forever, since nobody types while the checks run. Exercises take "
        "their values as arguments, so use the function's parameters.",
    )


def _skip_breakpoint(*_: object, **__: object) -> None:
    message = "`breakpoint()` is skipped for the verdict. `neuronlings check --pdb` stops at it."
    warnings.warn(message, stacklevel=2)
