"""The messages between a client, the shared server, hosts and their workers."""

import os
from pathlib import Path
from typing import Self

from msgspec import Struct, field

from checker.catalog import Exercise
from checker.core import limits
from checker.core.figures import Figure
from checker.core.results import Trace, Verdict

# Files in a worker's scratch directory. They carry what must survive the worker's crash.
OUTPUT_NAME = "output"
CRASH_REPORT_NAME = "crash"
# The host empties the output file whenever it reaches this size.
MAX_OUTPUT_FILE_BYTES = 1 << 20


class Message(Struct, frozen=True, tag=True):
    """The base class of every message. Its tag is the subclass's name."""


class UnreadableSource(Struct, frozen=True):
    """Replaces a file's bytes when reading it raised an OSError."""

    errno: int
    reason: str


type Source = bytes | UnreadableSource


class PassedFiles(Struct, frozen=True):
    """A workspace, and the digest of each exercise file in it that has passed, by name."""

    workspace_root: Path = Path()
    digests: dict[str, str] = {}


class ExerciseAddress(Struct, frozen=True):
    course_directory: Path
    name: str

    @classmethod
    def from_exercise(cls, exercise: Exercise) -> Self:
        return cls(exercise.chapter.course.directory, exercise.name)


class CheckRequest(Message, frozen=True):
    """Asks for the verdict on `source`. Its events end with one `FinishedEvent`."""

    exercise: ExerciseAddress
    source: Source
    timeout_seconds: float
    include_diagnosis: bool = True
    include_figures: bool = False
    # Sends the verdict before the slow search for the faulty line, for someone who is watching.
    defer_localization: bool = False
    include_trace: bool = False
    # Appends a repair that the search found to the diagnosis: the learner has seen the last hint.
    reveal_fix: bool = False
    # Figures run on these files instead of the reference, where the exercise imports them.
    passed_files: PassedFiles = PassedFiles()
    # The file is someone else's, so its worker may write only to its own scratch directory.
    is_isolated: bool = False
    # Many files for this exercise follow, so the host collects and warms up its checks once.
    is_batched: bool = False
    # The variables that the worker sets, or with None removes. A shared server's client sends all
    # of its own, and the server passes on those that differ from its hosts'.
    environment: dict[str, str | None] = {}
    id: str = field(default_factory=lambda: os.urandom(8).hex())

    @classmethod
    def from_source(
        cls,
        exercise: Exercise,
        source: Source | str,
        requested_timeout: float | None = None,
        *,
        include_diagnosis: bool = True,
        include_figures: bool = False,
        defer_localization: bool = False,
        include_trace: bool = False,
        reveal_fix: bool = False,
        passed_files: PassedFiles | None = None,
    ) -> Self:
        """`requested_timeout` is the user's `--time-limit`, if any."""
        return cls(
            ExerciseAddress.from_exercise(exercise),
            source.encode() if isinstance(source, str) else source,
            limits.resolve_timeout(exercise.config.timeout_seconds, requested_timeout),
            include_diagnosis,
            include_figures,
            defer_localization,
            include_trace,
            reveal_fix,
            passed_files or PassedFiles(),
        )


class SetStandbyRequest(Message, frozen=True):
    """Names the exercises for which a host keeps a warmed-up worker waiting."""

    exercises: tuple[ExerciseAddress, ...]
    # Those that nobody is working on yet. A pool passes them to its hosts among `exercises`.
    upcoming: tuple[ExerciseAddress, ...] = ()


class PreloadRequest(Message, frozen=True):
    """Asks a pool to start as few hosts as can serve all of these runtimes."""

    runtime_names: frozenset[str]


class CancelRequest(Message, frozen=True):
    request_id: str


class StartedEvent(Message, frozen=True):
    """A worker has its libraries and its checks, and is about to run the file."""


class ProgressEvent(Message, frozen=True):
    """How far a training run inside a check or a figure has come."""

    fraction: float
    text: str = ""


class FiguresEvent(Message, frozen=True):
    figures: tuple[Figure, ...]
    # If set, `figures` is one note that gives the reason.
    failed: bool = False


class DiagnosisUpdatedEvent(Message, frozen=True):
    """The verdict that was sent before, with a more precise diagnosis."""

    verdict: Verdict


class FinishedEvent(Message, frozen=True):
    pass


class SetDeadline(Message, frozen=True):
    """Restarts a worker's timeout. `fallback` is reported if the worker then times out or dies."""

    timeout_seconds: float
    fallback: Verdict | FiguresEvent | None = None
    # While the checks run, a timeout or a crash replaces the fallback's status and diagnosis.
    is_checking: bool = False


class AssignExercise(Message, frozen=True):
    """Tells a spawned worker which checks to collect. A `CheckRequest` or another one follows."""

    exercise: ExerciseAddress
    scratch_directory: Path


class WorkerLoaded(Message, frozen=True):
    """A spawned worker's first message: it has imported its libraries."""


class WorkerReusable(Message, frozen=True):
    """Precedes `FinishedEvent` if the spawned worker can be assigned another exercise."""


class HostReady(Message, frozen=True):
    pass


class HostFailed(Message, frozen=True):
    import_error: str


type Event = ProgressEvent | Verdict | FiguresEvent | DiagnosisUpdatedEvent | Trace | FinishedEvent


class RequestEvent(Message, frozen=True):
    request_id: str
    event: Event | StartedEvent


type ClientMessage = CheckRequest | SetStandbyRequest | CancelRequest
type PoolMessage = ClientMessage | PreloadRequest
type HostMessage = HostReady | HostFailed | RequestEvent
type WorkerCommand = AssignExercise | CheckRequest
type WorkerMessage = Event | StartedEvent | SetDeadline | WorkerLoaded | WorkerReusable
