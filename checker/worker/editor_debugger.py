"""Runs the smallest failing example on the learner's own file, under an editor's debugpy."""

import _thread
import pdb
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer

from checker.catalog import Exercise
from checker.core.errors import UserError
from checker.core.text import escape_for_terminal
from checker.diagnosis.context import DiagnosisContext
from checker.diagnosis.evidence import format_example
from checker.diagnosis.source_errors import SourceError, decode_submission
from checker.evaluation.compilation import compile_source
from checker.evaluation.examples import Example
from checker.evaluation.modules import ExerciseModule
from checker.worker.debugger import run_silently
from checker.worker.isolation import enter_working_directory
from checker.worker.session import CheckSession, run_session


def debug_file(exercise: Exercise, path: Path) -> BaseException | None:
    """Debug the file at the absolute `path`, and return what it raised."""
    source = path.read_bytes()
    outcomes: list[BaseException | None] = []

    def serve(session: CheckSession) -> None:
        try:
            enter_working_directory(exercise, Path(scratch_directory))
            Path(exercise.path).write_bytes(source)
            _debug_module(session, _load_module(session, source, path))
            outcomes.append(None)
        except BaseException as error:  # pytest would swallow it
            outcomes.append(error)

    _set_tracing(False)
    with TemporaryDirectory(prefix="neuronlings-", ignore_cleanup_errors=True) as scratch_directory:
        failure = run_session(exercise, Path(scratch_directory), serve)
    if not outcomes:
        raise UserError(failure)
    if isinstance(outcomes[0], UserError):
        raise outcomes[0]
    return outcomes[0]


def _load_module(session: CheckSession, source: bytes, path: Path) -> ExerciseModule:
    spec = session.spec
    try:
        text = decode_submission(spec.exercise, source)
        # Breakpoints match the code's file name. Relative imports resolve against `filename`.
        compiled = compile_source(text, str(path), spec.public_names)
    except (SourceError, SyntaxError, ValueError) as error:
        raise UserError(
            f"{spec.exercise.path} does not compile, so it cannot be debugged. "
            f"`neuronlings check {spec.exercise.name}` explains why."
        ) from error
    return ExerciseModule(replace(compiled, filename=spec.exercise.path), spec.create_resolver())


def _debug_module(session: CheckSession, module: ExerciseModule) -> None:
    example = _find_failing_example(session, module)
    _set_tracing(True)
    module = module.reload()
    if example:
        lines = map(escape_for_terminal, format_example(example))
        print("The failing example:", *lines, sep="\n    ")
        example.evaluate(module)
    else:
        print("No example fails, so every check runs.")
        session.run_checks(module)
    print("The run has ended. To stop during it, set a breakpoint in your file.")


def _find_failing_example(session: CheckSession, module: ExerciseModule) -> Example | None:
    """Run the checks without stopping. An exception at the top level recurs in the real run."""
    timeout_seconds = session.spec.exercise.config.timeout_seconds
    hooks = (sys.breakpointhook, pdb.set_trace)
    try:
        with _pause_after(timeout_seconds), run_silently(), suppress(BaseException):
            results = session.run_checks(module.execute()).results
            if not all(result.passed for result in results):
                return DiagnosisContext(module, results).minimal_failure.example
        return None
    finally:
        sys.breakpointhook, pdb.set_trace = hooks


@contextmanager
def _pause_after(timeout_seconds: float) -> Iterator[None]:
    """Pause in an infinite loop, where neither a breakpoint nor the Pause button is active."""
    if not (debugpy := sys.modules.get("debugpy")):
        yield
        return

    def pause(*_: object) -> None:
        message = f"Still running after {timeout_seconds:g} s, so the debugger pauses here."
        print(message, file=sys.__stdout__, flush=True)
        _set_tracing(True)
        debugpy.breakpoint()

    previous_handler = signal.signal(signal.SIGINT, pause)
    timer = Timer(timeout_seconds, _thread.interrupt_main)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous_handler)


def _set_tracing(is_enabled: bool) -> None:
    """Turn breakpoints on or off. The editor loads its own debugpy, unless it only runs."""
    if debugpy := sys.modules.get("debugpy"):
        debugpy.trace_this_thread(is_enabled)
