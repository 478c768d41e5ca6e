"""The entry points of a check worker's process."""

import ctypes
import multiprocessing
import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

from checker.catalog import Course, Exercise
from checker.catalog.runtimes import format_install_advice, import_modules
from checker.core.processes import Pipe, redirect_streams
from checker.core.results import ENVIRONMENT_ERROR, Diagnosis, Verdict
from checker.protocol.channel import Channel, ChannelClosedError
from checker.protocol.checks import (
    AssignExercise,
    CheckRequest,
    FinishedEvent,
    WorkerCommand,
    WorkerLoaded,
    WorkerMessage,
)
from checker.worker.checks import Worker, WorkerChannel, iter_warm_up_steps
from checker.worker.reuse import ProcessChangedError, ReuseGuard
from checker.worker.session import CheckSession, run_session

_PR_SET_PDEATHSIG = 1


def run_forked_worker(
    pipe: Pipe, exercise: Exercise, scratch_directory: Path, session: CheckSession | None
) -> None:
    """Check one file. `session` is a fork server's; without one, collect the checks."""
    channel = _open_channel(pipe)
    with suppress(ChannelClosedError):
        if session:
            Worker(channel, session, scratch_directory).serve(())
        else:
            _serve_exercise(channel, exercise, scratch_directory, None)


def run_spawned_worker(pipe: Pipe, imports: tuple[str, ...]) -> None:
    """Check one file after another, as long as each leaves the process as it found it."""
    channel, guard = _open_channel(pipe), ReuseGuard()
    for name in imports:
        if not channel.poll():  # an exercise that is waiting may need fewer, and reports errors
            import_modules([name])
    channel.send(WorkerLoaded())
    with suppress(ChannelClosedError, ProcessChangedError):
        command, course = channel.receive(), None
        while isinstance(command, AssignExercise):
            course = course or Course(command.exercise.course_directory)
            exercise = course.exercises_by_name[command.exercise.name]
            import_modules(exercise.runtime.imports)
            with guard.restore_process():
                next_command = _serve_exercise(channel, exercise, command.scratch_directory, guard)
            # Until the host sends another command, it may still read the scratch directory.
            scratch_directory, command = (
                command.scratch_directory,
                next_command or channel.receive(),
            )
            redirect_streams(os.devnull)
            os.chdir(scratch_directory.parent)
            shutil.rmtree(scratch_directory, ignore_errors=True)


def _open_channel(pipe: Pipe) -> WorkerChannel:
    # A killed host can no longer stop an endless loop.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    else:
        Thread(target=_exit_with_host, daemon=True).start()
    return Channel[WorkerCommand, WorkerMessage](pipe, WorkerCommand)


def _exit_with_host() -> None:
    if host := multiprocessing.parent_process():
        host.join()
        os._exit(1)


def _serve_exercise(
    channel: WorkerChannel, exercise: Exercise, scratch_directory: Path, guard: ReuseGuard | None
) -> AssignExercise | None:
    """Handle one request. Return the next assignment, if that arrived in its place."""
    outcomes = []

    def serve_session(session: CheckSession) -> None:
        worker = Worker(channel, session, scratch_directory, guard)
        outcomes.append(worker.serve(iter_warm_up_steps(session, freeze_heap=not guard)))

    if import_error := import_modules(exercise.runtime.imports):
        message = format_install_advice(exercise.runtime, import_error)
    else:
        message = run_session(exercise, scratch_directory, serve_session)
    if outcomes:
        return outcomes[0]
    if isinstance(channel.receive(), CheckRequest):
        diagnosis = Diagnosis(ENVIRONMENT_ERROR, message)
        channel.send(Verdict(exercise.name, exercise.path, "error", diagnosis=diagnosis))
        channel.send(FinishedEvent())
    os._exit(0)
