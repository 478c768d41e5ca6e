"""Computes an exercise's figures, on the learner's earlier files where those are good enough."""

import _thread
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from checker.core.figures import Figure, Note, to_builtin_types
from checker.evaluation.dependencies import DependencyResolver
from checker.evaluation.interruptions import FigureTimeout
from checker.evaluation.modules import ExerciseModule
from checker.evaluation.spec import ExerciseSpec
from checker.kit.figure_context import FallbackRequired, FigureContext
from checker.protocol.checks import FiguresEvent, PassedFiles

type FigureBuilder = Callable[[FigureContext], Iterable[Figure]]

# The fraction of the timeout after which the reference replaces the learner's earlier files.
_FALLBACK_FRACTION = 0.25


def build_failure_event(reason: str) -> FiguresEvent:
    return FiguresEvent((Note(f"No figure: {reason}."),), failed=True)


def compute_figures(
    build_figures: FigureBuilder,
    spec: ExerciseSpec,
    submission: ExerciseModule,
    *,
    passed: bool,
    passed_files: PassedFiles,
    timeout_seconds: float,
) -> FiguresEvent:
    def build_event(resolver: DependencyResolver, note: str = "") -> FiguresEvent:
        context = FigureContext(spec, submission.reload(resolver), passed=passed)
        figures = to_builtin_types(build_figures(context))
        notes = dict.fromkeys(filter(None, (*context.notes, note or resolver.provenance_message)))
        return FiguresEvent((*figures[:1], *map(Note, notes), *figures[1:]))

    resolver = spec.create_resolver(passed_files)

    def get_first_timeout() -> float:
        return timeout_seconds * (_FALLBACK_FRACTION if resolver.learner_modules else 1)

    try:
        try:
            with _limit_cpu_time(get_first_timeout):
                return build_event(resolver)
        except FallbackRequired, FigureTimeout, Exception:
            if not resolver.learner_modules:
                raise
        with _limit_cpu_time(lambda: timeout_seconds):
            return build_event(spec.create_resolver(), resolver.fallback_message)
    except FigureTimeout:
        return build_failure_event(f"your code would need more than {timeout_seconds:g} s for it")
    except Exception as error:
        return build_failure_event(f"it could not be built from these results ({error!r})")


@contextmanager
def _limit_cpu_time(get_timeout: Callable[[], float]) -> Iterator[None]:
    """Raise FigureTimeout in the main thread once it has used `get_timeout()` seconds."""
    start_time, finished = time.process_time(), threading.Event()

    def raise_timeout(*_: object) -> NoReturn:
        raise FigureTimeout

    def interrupt_when_due() -> None:
        while not finished.wait(0.1):
            if time.process_time() - start_time > get_timeout():
                _thread.interrupt_main()
                return

    previous_handler = signal.signal(signal.SIGINT, raise_timeout)
    thread = threading.Thread(target=interrupt_when_due, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()  # a worker with a thread left over is not reused
        signal.signal(signal.SIGINT, previous_handler)
