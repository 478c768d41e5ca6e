"""`check --pdb`: finds the smallest failing example, and runs that one under pdb."""

import os
import pdb
import shutil
import signal
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from functools import partial
from pathlib import Path
from types import FrameType, TracebackType
from typing import NoReturn

from checker.catalog import Course
from checker.core.processes import Pipe
from checker.core.text import escape_for_terminal
from checker.diagnosis.context import DiagnosisContext
from checker.diagnosis.evidence import format_example
from checker.diagnosis.source_errors import SourceError, decode_submission
from checker.evaluation.examples import ExampleResult
from checker.evaluation.interruptions import RuleViolation
from checker.evaluation.modules import ExerciseModule
from checker.worker.isolation import enter_working_directory
from checker.worker.session import CheckSession, run_session

_INSTRUCTIONS = (
    "In the debugger: `p NAME` prints a value, `n` runs a line, `c` continues, `q` quits."
)


def debug_exercise(_: Pipe, course_directory: Path, name: str, source: bytes) -> None:
    exercise = Course(course_directory).exercises_by_name[name]
    sys.stdin = open(0, closefd=False)  # noqa: SIM115 (multiprocessing has closed it)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    scratch_directory = Path(tempfile.mkdtemp(prefix="neuronlings-"))

    def exit_debugger() -> NoReturn:
        sys.stdout.flush()
        os.chdir(scratch_directory.parent)  # Windows does not remove a working directory
        shutil.rmtree(scratch_directory, ignore_errors=True)
        os._exit(0)

    def serve(session: CheckSession) -> None:
        enter_working_directory(exercise, scratch_directory)
        Path(exercise.path).write_bytes(source)
        # The verdict that follows explains these.
        with suppress(SourceError, SyntaxError, ValueError, KeyboardInterrupt):
            compiled = session.spec.compile_submission(decode_submission(exercise, source))
            module = ExerciseModule(compiled, session.spec.create_resolver())
            _debug_module(session, module, _Debugger(exercise.path, exit_debugger))
        exit_debugger()

    print(run_session(exercise, scratch_directory, serve), file=sys.stderr)
    exit_debugger()


class _Debugger(pdb.Pdb):
    """Stops only in the learner's file, and quits with one `q`."""

    def __init__(self, filename: str, exit_debugger: Callable[[], NoReturn]) -> None:
        super().__init__(readrc=False)
        self._filename, self._exit_debugger = filename, exit_debugger

    def stop_here(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename == self._filename and super().stop_here(frame)

    def get_stack(
        self, f: FrameType | None, t: TracebackType | None
    ) -> tuple[list[tuple[FrameType, int]], int]:
        stack, _ = super().get_stack(f, t)
        stack = [entry for entry in stack if entry[0].f_code.co_filename == self._filename] or stack
        return stack, len(stack) - 1

    def do_quit(self, arg: str) -> NoReturn:
        self._exit_debugger()

    do_q = do_exit = do_EOF = do_quit  # noqa: N815

    def run_until_exception(self, function: Callable[[], object], *, step: bool = False) -> bool:
        """Call `function`, stopping at breakpoints, or with `step` at the learner's first line.

        If it raises, inspect the learner's frame and return False.
        """
        sys.breakpointhook = pdb.set_trace = lambda *_, **__: self.set_trace(sys._getframe(1))
        try:
            if step:
                self.runcall(function)
            else:
                function()
        except BaseException as error:
            sys.settrace(None)
            if not isinstance(error, RuleViolation):
                print(escape_for_terminal("".join(traceback.format_exception_only(error))), end="")
                self.reset()
                self.interaction(None, error.__traceback__)
            return False
        return True


def _debug_module(session: CheckSession, module: ExerciseModule, debugger: _Debugger) -> None:
    print(_INSTRUCTIONS)
    if not debugger.run_until_exception(module.execute):
        return
    with run_silently():
        results = session.run_checks(module).results
    if failures := [result for result in results if not result.passed]:
        results = [DiagnosisContext(module, results).minimal_failure]
    result = next((result for result in results if _reaches_breakpoint(result, module)), None)
    if not (result or failures):
        return
    # With nothing else to stop at, step through the example from its first line.
    step = not result and not results[0].actual.exception
    example = (result or results[0]).example
    label = "The failing example:" if failures else "Every example passes. This one stops:"
    print(label, *map(escape_for_terminal, format_example(example)), sep="\n    ")
    debugger.run_until_exception(partial(example.evaluate, module), step=step)


@contextmanager
def run_silently() -> Iterator[list[None]]:
    """Hide output and skip breakpoints. Yields a list that gains an item for each breakpoint."""
    hits: list[None] = []
    sys.breakpointhook = pdb.set_trace = lambda *_, **__: hits.append(None)
    with redirect_stdout(None), redirect_stderr(None), warnings.catch_warnings(action="ignore"):
        yield hits


def _reaches_breakpoint(result: ExampleResult, module: ExerciseModule) -> bool:
    with run_silently() as hits:
        result.example.run(module)
    return bool(hits)
