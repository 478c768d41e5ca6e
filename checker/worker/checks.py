"""A check worker collects one exercise's checks, warms up while it waits, and checks one file."""

import errno
import faulthandler
import gc
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from checker.catalog import Exercise
from checker.catalog.source import compute_fingerprint
from checker.core import limits
from checker.core.confinement import confine_process
from checker.core.processes import redirect_streams
from checker.core.results import Verdict
from checker.diagnosis.exceptions import compile_patterns
from checker.evaluation.course_package import preload_assets
from checker.evaluation.modules import ExerciseModule
from checker.evaluation.progress import forward_progress
from checker.protocol.channel import Channel, ChannelClosedError
from checker.protocol.checks import (
    CRASH_REPORT_NAME,
    OUTPUT_NAME,
    AssignExercise,
    CheckRequest,
    DiagnosisUpdatedEvent,
    FiguresEvent,
    FinishedEvent,
    SetDeadline,
    StartedEvent,
    WorkerCommand,
    WorkerMessage,
    WorkerReusable,
)
from checker.worker import figures, isolation
from checker.worker.explanation import Explanation, explain_evaluation, trace_evaluation
from checker.worker.imports import prepare_imports
from checker.worker.printed_output import group_output
from checker.worker.reuse import ReuseGuard
from checker.worker.session import CheckSession, run_session
from checker.worker.submission import (
    Evaluation,
    build_pending_verdict,
    check_repetition,
    evaluate_submission,
)

type WorkerChannel = Channel[WorkerCommand, WorkerMessage]


def share_session(exercise: Exercise, serve: Callable[[CheckSession], None]) -> None:
    """Pass `serve` a warmed-up session to fork workers from, unless the checks cannot share one."""

    def warm_up_and_serve(session: CheckSession) -> None:
        if session.uses_temporary_directory:
            return
        isolation.enter_working_directory(exercise, Path(directory_name))
        # A library such as torch may start threads when it computes, and is then unsafe to fork.
        for step in iter_warm_up_steps(session, run_reference=not exercise.runtime.imports):
            step()
        serve(session)

    with tempfile.TemporaryDirectory(prefix="neuronlings-") as directory_name:
        run_session(exercise, Path(directory_name), warm_up_and_serve)


def iter_warm_up_steps(
    session: CheckSession, *, run_reference: bool = True, freeze_heap: bool = True
) -> Iterator[Callable[[], object]]:
    yield compile_patterns
    yield partial(compute_fingerprint, session.spec.exercise.starter)
    if run_reference:
        yield from session.iter_warm_up_steps()
    if freeze_heap:
        yield gc.freeze


class Worker:
    def __init__(
        self,
        channel: WorkerChannel,
        session: CheckSession,
        scratch_directory: Path,
        guard: ReuseGuard | None = None,
    ) -> None:
        """Without `guard`, the process checks one file and exits."""
        self._guard = guard
        self._channel, self._session, self._scratch_directory = channel, session, scratch_directory
        self._exercise = session.spec.exercise
        self._crash_report = (scratch_directory / CRASH_REPORT_NAME).open("w")
        self._pid = os.getpid()

    def serve(self, warm_up_steps: Iterable[Callable[[], object]]) -> AssignExercise | None:
        """Run `warm_up_steps` until a request arrives, and handle it.

        Returns only if the process can be reused: with the next assignment, if that came instead.
        """
        preload_assets(self._exercise)
        isolation.isolate_worker(self._exercise, self._scratch_directory)
        with self._report_crashes(), suppress(ChannelClosedError):
            for step in warm_up_steps:
                if self._channel.poll():
                    break
                step()
            if isinstance(command := self._channel.receive(), AssignExercise):
                return command
            if self._run_request(command):
                return None
            # Stay until killed, so that the host can still find this process's children.
            self._channel.receive()
        os._exit(0)

    @contextmanager
    def _report_crashes(self) -> Iterator[None]:
        with self._crash_report:
            faulthandler.enable(self._crash_report, c_stack=False)
            if sys.platform != "win32":
                # The host sends this on a timeout. It also works in C code, and ends the process.
                faulthandler.register(signal.SIGUSR1, self._crash_report, chain=True)
            yield
            faulthandler.cancel_dump_traceback_later()
            faulthandler.disable()
            if sys.platform != "win32":
                faulthandler.unregister(signal.SIGUSR1)

    def _run_request(self, request: CheckRequest) -> bool:
        """Send every event of `request`, and return whether the process can be reused."""
        isolation.update_environment(request.environment)
        if request.is_isolated:
            self._confine()
        try:
            with forward_progress(self._send):
                self._handle_request(request)
        except MemoryError:  # the learner's code holds it all, so only the host can report it
            os._exit(errno.ENOMEM)
        is_reusable = False
        with suppress(Exception):
            if self._guard and self._guard.permits_reuse(request, self._exercise.chapter.course):
                is_reusable = True
                self._send(WorkerReusable())
        self._send(FinishedEvent())
        return is_reusable

    def _confine(self) -> None:
        """The scratch directory itself stays read-only, since the host opens the files in it."""
        directories = [self._scratch_directory / name for name in ("tmp", "work", "modules")]
        for directory in directories:
            directory.mkdir(exist_ok=True)
        tempfile.tempdir = os.environ["TMPDIR"] = str(directories[0])
        # multiprocessing keeps its locks in /dev/shm.
        devices = (Path(os.devnull), Path("/dev/shm"))
        confine_process([*directories, self._scratch_directory / OUTPUT_NAME, *devices])

    def _handle_request(self, request: CheckRequest) -> None:
        evaluation = self._evaluate(request)
        verdict, localize = Explanation(evaluation.verdict)
        # Values that no rule expects must cost the diagnosis at most, never the verdict.
        with suppress(Exception):
            if request.include_diagnosis and not verdict.passed:
                self._set_deadline(SetDeadline(limits.DIAGNOSIS_TIMEOUT_SECONDS, verdict))
                verdict, localize = explain_evaluation(
                    self._session, evaluation, reveal_fix=request.reveal_fix
                )
            if localize and not request.defer_localization:
                self._set_deadline(SetDeadline(limits.DIAGNOSIS_TIMEOUT_SECONDS, verdict))
                verdict, localize = localize(), None
        self._send(verdict)
        steps: list[Callable[[], WorkerMessage]] = []
        if request.include_trace:
            steps.append(partial(trace_evaluation, evaluation))
        if localize:
            steps.append(lambda: DiagnosisUpdatedEvent(localize()))
        if request.include_figures and evaluation.module and verdict.status != "todo":
            # Figures come first, unless they train and would delay the rest by seconds.
            index = len(steps) if self._exercise.trains else 0
            steps.insert(index, partial(self._compute_figures, request, evaluation.module, verdict))
        for step in steps:
            self._set_deadline(SetDeadline(limits.DIAGNOSIS_TIMEOUT_SECONDS))
            with suppress(Exception):  # the verdict has been sent, and nothing may replace it
                self._send(step())

    def _evaluate(self, request: CheckRequest) -> Evaluation:
        if isinstance(request.source, bytes):
            prepare_imports(self._exercise, request.source, self._scratch_directory)
        self._send(StartedEvent())
        pending_verdict = build_pending_verdict(self._session)
        deadline = SetDeadline(request.timeout_seconds, pending_verdict, is_checking=True)
        self._set_deadline(deadline)
        output_path = self._scratch_directory / OUTPUT_NAME
        redirect_streams(output_path)
        evaluation = evaluate_submission(self._session, request.source)
        isolation.suppress_output()
        if evaluation.module and evaluation.run:
            group_output(output_path, evaluation.module, evaluation.run.results)
        if not evaluation.verdict.passed:
            return evaluation
        self._set_deadline(deadline)
        return check_repetition(evaluation)

    def _compute_figures(
        self, request: CheckRequest, module: ExerciseModule, verdict: Verdict
    ) -> FiguresEvent:
        if not (build_figures := getattr(self._session.checks_module, "build_figures", None)):
            return FiguresEvent(())
        trains = self._exercise.trains
        timeout = (
            limits.TRAINING_FIGURE_TIMEOUT_SECONDS if trains else limits.FIGURE_TIMEOUT_SECONDS
        )
        fallback = figures.build_failure_event("the code ran too long for it, or crashed")
        self._set_deadline(SetDeadline(2 * timeout, fallback))
        return figures.compute_figures(
            build_figures,
            self._session.spec,
            module,
            passed=verdict.passed,
            passed_files=request.passed_files,
            timeout_seconds=timeout,
        )

    def _set_deadline(self, deadline: SetDeadline) -> None:
        self._send(deadline)
        if sys.platform == "win32":  # with no signal to ask for a traceback, write one regularly
            interval = deadline.timeout_seconds / 2
            faulthandler.dump_traceback_later(interval, repeat=True, file=self._crash_report)

    def _send(self, message: WorkerMessage) -> None:
        if os.getpid() != self._pid:  # a copy made by the learner's `os.fork`
            os._exit(0)
        self._channel.send(message)
