"""What every benchmark needs: a workspace, a pseudo-terminal and timers. Times are in ms."""

import os
import re
import statistics
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import pexpect
import psutil

from checker.catalog import Course, get_builtin_course_directory
from checker.client.discovery import read_record
from checker.core.memory import measure_total_memory

type Environment = Mapping[str, str]

COURSE = Course(get_builtin_course_directory())
SCRIPTS = Path(sysconfig.get_path("scripts"))
NEURONLINGS, PYTEST = str(SCRIPTS / "neuronlings"), str(SCRIPTS / "pytest")
NO_PLUGINS = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
# As on a learner's machine, where Python caches bytecode.
ENV = {name: os.environ[name] for name in os.environ.keys() - {"PYTHONDONTWRITEBYTECODE", "CI"}}
ENV |= {"TERM": "xterm-256color", "PATH": f"{SCRIPTS}{os.pathsep}{ENV['PATH']}"}
# The benchmarks have their own shared server and trusted workspaces, and open no editor.
_USER_DIRECTORY = tempfile.TemporaryDirectory()
ENV |= dict.fromkeys(("XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), _USER_DIRECTORY.name)
ENV |= {"NEURONLINGS_SERVER": "on", "TERM_PROGRAM": ""}
SPAWN = frozendict(NEURONLINGS_START_METHOD="spawn")
_ESCAPE_SEQUENCE = re.compile(rb"\x1b\[[\d;?]*[a-zA-Z]|\x1b]8;.*?\x1b\\")


@contextmanager
def create_directory() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


@contextmanager
def create_workspace(env: Environment = frozendict()) -> Iterator[Path]:
    with create_directory() as root:
        time_command([NEURONLINGS, "init"], root, env)
        try:
            yield root
        finally:
            stop_server()


def stop_server() -> None:
    time_command([NEURONLINGS, "server", "stop"], Path.cwd())


def list_server_processes() -> list[psutil.Process]:
    """Return the shared server, its hosts and their workers."""
    if not (record := read_record(Path(_USER_DIRECTORY.name, "neuronlings", "server.json"))):
        return []
    server = psutil.Process(record.pid)
    return [server, *server.children(recursive=True)]


def time_command(command: Sequence[str], cwd: Path, env: Environment = frozendict()) -> float:
    """Return the time from start to exit. Raise RuntimeError for an exit status above 1."""
    start_time = time.perf_counter()
    result = subprocess.run(command, cwd=cwd, env={**ENV, **env}, capture_output=True, check=False)
    if result.returncode > 1:
        raise RuntimeError(f"{command} failed: {result.stdout[-500:]!r} {result.stderr[-500:]!r}")
    return (time.perf_counter() - start_time) * 1000


def measure_median(
    measure: Callable[[], float], repeat_count: int = 7, prepare: Callable[[], object] = tuple
) -> float:
    """Call `prepare` before each measurement. An extra first one fills the caches."""
    times = []
    for _ in range(1 + repeat_count):
        prepare()
        times.append(measure())
    return statistics.median(times[1:])


def pause_between_commands() -> None:
    """Wait as briefly as someone who repeats a command."""
    time.sleep(0.5)


def time_cold_pytest(module_name: str) -> float:
    """Time a new pytest process with one test that imports `module_name`."""
    with create_directory() as root:
        (root / "test_import.py").write_text(f"import {module_name}\n\ndef test_import(): pass\n")
        return measure_median(lambda: time_command([PYTEST, "-q"], root, NO_PLUGINS), 5)


def print_result(label: str, value: float, unit: str = "ms", baseline: float | None = None) -> None:
    ratio = f"  ({baseline / value:.1f} times as fast as {baseline:,.0f})" if baseline else ""
    print(f"{label:<62}{value:>9,.1f} {unit}{ratio}", flush=True)


class TimedTerminal:
    """A command in an 80x24 pseudo-terminal. Its timer restarts at each save and key."""

    def __init__(self, command: Sequence[str], cwd: Path, env: Environment = frozendict()) -> None:
        self._restart_timer()
        self._child: pexpect.spawn[bytes] = pexpect.spawn(
            command[0], list(command[1:]), cwd=str(cwd), env={**ENV, **env}, dimensions=(24, 80)
        )
        self._child.delaybeforesend = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.close(force=True)

    def discard_output(self, duration_seconds: float) -> None:
        deadline = time.perf_counter() + duration_seconds
        while (remaining_seconds := deadline - time.perf_counter()) > 0:
            with suppress(pexpect.TIMEOUT):
                self._child.read_nonblocking(1 << 16, remaining_seconds)

    def save_file(self, path: Path, text: str) -> None:
        self._restart_timer()
        path.write_text(text)

    def press_key(self, key: str) -> None:
        self._restart_timer()
        self._child.send(key)

    def wait_for_text(self, pattern: str) -> float:
        """Return the timer's value when the output matched the regular expression `pattern`."""
        while not re.search(pattern.encode(), _ESCAPE_SEQUENCE.sub(b"", self._output)):
            self._read_output(60)
        return (self._last_output_time - self._start_time) * 1000

    def wait_for_silence(self, silence_seconds: float) -> float:
        """Return the timer's value at the last output before `silence_seconds` with none."""
        with suppress(pexpect.TIMEOUT):
            while True:
                self._read_output(silence_seconds)
        return (self._last_output_time - self._start_time) * 1000

    def list_process_tree(self) -> list[psutil.Process]:
        parent = psutil.Process(self._child.pid)
        # The server is also a child, if this command started it.
        processes = (parent, *parent.children(recursive=True), *list_server_processes())
        return list(dict.fromkeys(processes))

    def measure_pss_megabytes(self) -> float:
        return measure_total_memory(self.list_process_tree()) / 1e6

    def measure_cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.list_process_tree())

    def _restart_timer(self) -> None:
        self._output = b""
        self._start_time = self._last_output_time = time.perf_counter()

    def _read_output(self, timeout: float) -> None:
        self._output += self._child.read_nonblocking(1 << 16, timeout)
        self._last_output_time = time.perf_counter()
