"""Holds a pytest session open after collection, and runs its checks on any module."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pytest

import checker.pytest_plugin
from checker.catalog import Exercise
from checker.core.errors import UserError
from checker.evaluation.examples import ExampleResult
from checker.evaluation.modules import ExerciseModule
from checker.evaluation.recorder import ExampleRecorder, ReferenceCache
from checker.pytest_plugin import checks

_UNUSED_PLUGINS = (
    "cacheprovider", "debugging", "doctest", "faulthandler", "junitxml", "legacypath", "logging",
    "pastebin", "setuponly", "setupplan", "skipping", "stepwise", "subtests", "terminal",
    "terminalprogress", "threadexception", "unittest", "unraisableexception", "warnings",
)  # fmt: skip
_MAX_ERROR_LENGTH = 1500
_MAX_TRACEBACK_FRAMES = 3


class CheckRun(NamedTuple):
    # For each check that ran, by name: None if it passed, else what it raised.
    errors: dict[str, BaseException | None]
    results: list[ExampleResult]


def run_session(
    exercise: Exercise, scratch_directory: Path, serve: Callable[[CheckSession], None]
) -> str:
    """Collect the checks of `exercise`, and pass them to `serve`, which is expected not to return.

    Returns why the checks could not run.
    """
    plugin = _SessionPlugin(exercise, serve)
    # No configuration file or installed plugin takes part, and only the course's own conftest.py.
    for name in [name for name in os.environ if name.startswith("PYTEST_")]:
        del os.environ[name]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    path, checks_directory = exercise.checks_path, exercise.chapter.course.checks_directory
    (scratch_directory / "tmp").mkdir(exist_ok=True)
    # Rewriting assertions takes longer than all the checks of a file that has none.
    has_assertions = path.is_file() and b"assert " in path.read_bytes()
    options = [
        *("-c", os.devnull, "--import-mode=importlib", "--capture=no"),
        f"--assert={'rewrite' if has_assertions else 'plain'}",
        f"--basetemp={scratch_directory / 'tmp' / 'pytest'}",
        *(f"--{option}={checks_directory}" for option in ("rootdir", "confcutdir")),
        *(f"-pno:{name}" for name in _UNUSED_PLUGINS),
    ]
    # pytest reads a "[" anywhere in a path as a parameter id, so the path is relative.
    with chdir(path.parent):
        pytest.main([*options, path.name], plugins=[checker.pytest_plugin, plugin])
    reason = plugin.error[-_MAX_ERROR_LENGTH:] or f"{path} is missing, or has no check."
    return f"The checks of {exercise.name} could not run. Reinstall the course, or fix:\n{reason}"


class CheckSession:
    def __init__(self, module: checks.CheckModule, items: list[pytest.Item]) -> None:
        self.spec, self.checks_module = module.spec, module.obj
        self._items = sorted(items, key=checks.is_slow)
        self._recorders = module.config.stash[checks.RECORDERS_KEY]
        self._reporter = _ReportPlugin()
        module.config.pluginmanager.register(self._reporter)
        self._cache = ReferenceCache()

    @property
    def check_names(self) -> list[str]:
        return [item.name for item in self._items]

    @property
    def uses_temporary_directory(self) -> bool:
        """Whether a check uses pytest's base directory, which belongs to this session's process."""
        return any("tmp_path_factory" in getattr(item, "fixturenames", ()) for item in self._items)

    def iter_warm_up_steps(self) -> Iterator[Callable[[], object]]:
        """Yield short steps that compute what the reference and each known mistake give."""
        self._start_run(self.spec.reference)
        for item in self._items:
            if not checks.is_slow(item):
                yield partial(item.ihook.pytest_runtest_protocol, item=item, nextitem=None)
        yield from self._cache.iter_mistake_steps()

    def run_checks(self, submission: ExerciseModule) -> CheckRun:
        """Run the checks on `submission`: the slow ones last, and only if the others pass."""
        run = self._start_run(submission)
        for item, next_item in zip(self._items, [*self._items[1:], None], strict=True):
            if checks.is_slow(item) and any(run.errors.values()):
                break
            # With no next item, pytest tears every fixture down, ready for another run.
            is_last = next_item is None or checks.is_slow(next_item)
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None if is_last else next_item)
        return run

    def _start_run(self, submission: ExerciseModule) -> CheckRun:
        recorder = ExampleRecorder(self.spec, submission, self._cache)
        self._recorders[self.spec.exercise] = recorder
        self._reporter.errors = {}
        return CheckRun(self._reporter.errors, recorder.results)


class _ReportPlugin:
    def __init__(self) -> None:
        self.errors: dict[str, BaseException | None] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Record the outcome without formatting a traceback. A skipped check has failed."""
        error = call.excinfo.value if call.excinfo else None
        if error or call.when == "call":
            self.errors[item.name] = error
        phase: Any = call.when
        outcome: Any = "failed" if error else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, item.name), {}, outcome, None, phase)


class _SessionPlugin:
    def __init__(self, exercise: Exercise, serve: Callable[[CheckSession], None]) -> None:
        self._course, self._serve = exercise.chapter.course, serve
        self.error = ""

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[checks.COURSES_KEY] = {self._course.directory: self._course}

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.error = str(report.longrepr)

    def pytest_internalerror(
        self, excrepr: object, excinfo: pytest.ExceptionInfo[BaseException]
    ) -> bool:
        self.error = str(excinfo.value if excinfo.errisinstance(UserError) else excrepr)
        return True

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.items and (module := session.items[0].getparent(checks.CheckModule)):
            # `torch.manual_seed` formats the stack for each device, which is slow under pytest.
            sys.tracebacklimit = _MAX_TRACEBACK_FRAMES
            self._serve(CheckSession(module, session.items))
        return True
