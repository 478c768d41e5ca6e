"""Finds the workspace, reads its exercises and records progress on them."""

import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from checker.catalog import Course, Exercise
from checker.catalog.names import find_exercise
from checker.catalog.source import compute_digest, is_untouched
from checker.core import limits
from checker.core.errors import UserError
from checker.core.paths import EXERCISES_DIRECTORY, STATE_DIRECTORY
from checker.core.results import Status, Verdict
from checker.protocol.checks import CheckRequest, PassedFiles, Source, UnreadableSource
from checker.workspace.assignment import read_assignment
from checker.workspace.blank import is_blank
from checker.workspace.courses import find_default_course, load_workspace_course
from checker.workspace.progress import ProgressStore
lazy from checker.workspace.issued import IssuedFiles
lazy from checker.workspace.migration import Migration


class WorkspaceNotFoundError(UserError):
    pass


class Workspace:
    """Reading changes no file. The first write migrates a workspace of an older format."""

    def __init__(self, root: Path, course: Course, notify: Callable[[str], None]) -> None:
        """`notify` receives warnings, such as a failure to save progress."""
        self.root, self.course, self.notify = root, course, notify
        self.progress = ProgressStore(root)
        self._root_stat = root.stat()
        pending = self.progress.read_pending()
        self._was_pending = pending is not None
        if pending and pending.is_damaged:
            notify(
                f"{STATE_DIRECTORY}/progress.json is damaged. Your exercises are unharmed: "
                "`neuronlings verify` rebuilds progress from them."
            )

    @cached_property
    def issued_files(self) -> IssuedFiles:
        return IssuedFiles(self.root, self.course)

    @cached_property
    def migration(self) -> Migration:
        return Migration(self.root, self.course)

    @cached_property
    def assignment(self) -> list[Exercise]:
        """The assigned exercises, or none if the workspace has no assignment."""
        return read_assignment(self.root, self.course)

    def read_source(self, exercise: Exercise) -> Source:
        """Return the file in the current format, truncated just past the size limit."""
        source = self._read_file(exercise)
        if self._was_pending and isinstance(source, bytes) and source != exercise.starter.encode():
            return self.migration.preview_file(exercise.path, source)
        return source

    def is_untouched(self, exercise: Exercise) -> bool:
        """Return whether the file has the code of a starter: current, older or blank."""
        source = self._read_file(exercise)
        return isinstance(source, bytes) and (
            is_untouched(source, exercise.starter)
            or is_blank(source, exercise)
            or self.issued_files.has_issued_code(exercise.path, source)
        )

    def get_status(self, exercise: Exercise) -> Status:
        return self._match_status(exercise, self.progress.read_verdicts())

    def get_statuses(self) -> dict[str, Status]:
        verdicts = self.progress.read_verdicts()
        exercises = self.course.exercises
        return {exercise.name: self._match_status(exercise, verdicts) for exercise in exercises}

    def resolve_exercise(self, name: str | None = None) -> Exercise:
        """Return the exercise `name`, else the current one, else the first that has not passed."""
        if name:
            return find_exercise(self.course, name, self.root)
        if current := self.course.exercises_by_name.get(self.progress.read_current_name() or ""):
            return current
        verdicts = self.progress.read_verdicts()
        for exercise in (*self.assignment, *self.course.exercises):
            if self._match_status(exercise, verdicts) != "passed":
                return exercise
        return self.course.exercises[-1]

    def get_passed_files(self) -> PassedFiles:
        """Migrate if possible, since other processes will import these files from disk."""
        with suppress(UserError):
            self._prepare_write()
        digests: dict[str, str] = {}
        for name, statuses in self.progress.read_verdicts().items():
            passed_digests = [digest for digest, status in statuses.items() if status == "passed"]
            if len(passed_digests) > 1 and (exercise := self.course.exercises_by_name.get(name)):
                passed_digests.sort(key=self._compute_file_digest(exercise).__eq__)
            if passed_digests:
                digests[name] = passed_digests[-1]
        return PassedFiles(self.root, digests)

    def record_verdicts(self, results: Iterable[tuple[CheckRequest, Verdict]]) -> None:
        def write_verdicts() -> None:
            for request, verdict in results:
                if not verdict.is_environment_error:
                    name, digest = request.exercise.name, _compute_source_digest(request.source)
                    file_digest = self._compute_file_digest(self.course.exercises_by_name[name])
                    self.progress.record_verdict(name, digest, verdict.status, file_digest)

        self._save_progress(write_verdicts)

    def get_next_hint_level(self, exercise: Exercise) -> int:
        return min(self.progress.read_hint_level(exercise.name) + 1, len(exercise.config.hints))

    def has_seen_last_hint(self, exercise: Exercise) -> bool:
        return self.progress.read_hint_level(exercise.name) >= len(exercise.config.hints)

    def record_hint(self, exercise: Exercise, level: int) -> None:
        self._save_progress(lambda: self.progress.record_hint(exercise.name, level))

    def set_current_exercise(self, exercise: Exercise) -> None:
        self._save_progress(lambda: self.progress.record_current_name(exercise.name))

    def has_seen_question(self, question_id: str) -> bool:
        return self.progress.has_seen_question(question_id)

    def record_question_seen(self, question_id: str) -> None:
        self._save_progress(lambda: self.progress.record_question_seen(question_id))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Migrate if necessary, and exclude other processes that replace files."""
        self._prepare_write()
        with self.progress.lock():
            yield

    def _save_progress(self, write: Callable[[], None]) -> None:
        """Report a failure instead of raising it, so that it never hides a verdict or a hint."""
        try:
            self._prepare_write()
            write()
        except UserError as error:
            self.notify(f"Progress was not saved. {error}")

    def _prepare_write(self) -> None:
        if not (self.root.is_dir() and os.path.samestat(self.root.stat(), self._root_stat)):
            raise UserError(
                f"The workspace was renamed, moved or deleted: it is no longer at {self.root}. "
                "Quit, and run `neuronlings` in its new directory."
            )
        if self.progress.read_pending():
            with self.progress.lock():
                message = Migration(self.root, self.course).run()
            self.issued_files = IssuedFiles(self.root, self.course)
            if message:
                self.notify(message)
        self._was_pending = False
        self.progress.write_gitignore()

    def _match_status(self, exercise: Exercise, verdicts: dict[str, dict[str, Status]]) -> Status:
        """A recorded verdict holds only for the version of the file that got it."""
        statuses = verdicts.get(exercise.name)
        return statuses.get(self._compute_file_digest(exercise), "todo") if statuses else "todo"

    def _compute_file_digest(self, exercise: Exercise) -> str:
        return _compute_source_digest(self._read_file(exercise))

    def _read_file(self, exercise: Exercise) -> Source:
        path = f"{self.root}/{exercise.path}"  # not a Path, since this runs many times a second
        try:
            # Opening a pipe or a device could block forever.
            if not stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116
                return UnreadableSource(errno.EINVAL, "it is not a regular file")
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                return file.read(limits.MAX_FILE_BYTES + 1)
        except OSError as error:
            return UnreadableSource(error.errno or errno.EIO, error.strerror or str(error))


def find_workspace(
    notify: Callable[[str], None],
    confirm: Callable[[str], bool] | None = None,
    *,
    refresh_course: bool = False,
) -> Workspace:
    """Open the workspace in or above the working directory.

    `confirm` asks the user about a recorded course that they have not agreed to; without it, that
    is an error. `refresh_course` fetches the latest commit of a course that comes from git.
    """
    root = find_workspace_root()
    ProgressStore(root).read_pending()  # a newer format is refused before its course is fetched
    course = load_workspace_course(root, confirm, notify if refresh_course else None)
    return Workspace(root, course, notify)


def find_workspace_root() -> Path:
    """Return the root of the workspace in or above the working directory."""
    try:
        cwd = Path.cwd()
    except FileNotFoundError as error:
        message = "The working directory no longer exists. Change to your workspace."
        raise UserError(message) from error
    for directory in (cwd, *cwd.parents):
        if (directory / STATE_DIRECTORY).is_dir():
            return directory
        if (exercises_directory := directory / EXERCISES_DIRECTORY).is_dir():
            chapters = find_default_course().chapters
            if any((exercises_directory / chapter.name).is_dir() for chapter in chapters):
                return directory
    raise WorkspaceNotFoundError(
        f"There is no workspace in {cwd} or above it. Change to yours, or create one with "
        "`neuronlings init DIR`."
    )


def _compute_source_digest(source: Source) -> str:
    return compute_digest(source) if isinstance(source, bytes) else "missing"
