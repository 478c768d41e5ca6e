"""Drives the real `neuronlings` command, through pipes or a pseudo-terminal."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pexpect
import psutil
import pyte
import pytest

from checker.catalog import Course, gaps, get_builtin_course_directory
from checker.client.connection import SERVER_PROGRAM

COMMAND = shutil.which("neuronlings", path=sysconfig.get_path("scripts"))
COURSE = Course(get_builtin_course_directory())
TIMEOUT_SECONDS = 90
POLL_INTERVAL_SECONDS = 0.02
PRIVATE_SERVER = {"NEURONLINGS_SERVER": "off"}
KEYS = {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "enter": "\r"}
_UNSET_PREFIXES = (
    "CI", "GITHUB_", "NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES", "VISUAL", "TERM_PROGRAM",
    "VSCODE_", "ZED_", "NEURONLINGS_",
)  # fmt: skip
_XDG_VARIABLES = (
    "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
)  # fmt: skip


def get_solution(name: str) -> str:
    return COURSE.exercises_by_name[name].solution


def get_starter(name: str) -> str:
    return COURSE.exercises_by_name[name].starter


def fill_gaps(name: str, *answers: str) -> str:
    """Return the solution of exercise `name`, with `answers` in its first gaps."""
    annotated_source = COURSE.exercises_by_name[name].annotated_source
    return gaps.fill_gaps(annotated_source, dict(enumerate(answers, 1)))


def wait_until[T](
    predicate: Callable[[], T],
    *,
    description: str | Callable[[], str] = "the condition",
    timeout: float = TIMEOUT_SECONDS,
) -> T:
    """Return the first true result of `predicate`. A callable `description` runs at the timeout."""
    deadline = time.monotonic() + timeout
    while not (result := predicate()):
        if time.monotonic() > deadline:
            text = description() if callable(description) else description
            pytest.fail(f"timed out after {timeout} s waiting for {text}")
        time.sleep(POLL_INTERVAL_SECONDS)
    return result


class CliDriver:
    """Runs commands in `root`. Their XDG directories are below `home_directory`."""

    def __init__(self, root: Path, home_directory: Path) -> None:
        self.root, self.home_directory = Path(root), home_directory
        self.terminals: list[TerminalDriver] = []
        self._tag = uuid.uuid4().hex
        self.env = {
            key: value for key, value in os.environ.items() if not key.startswith(_UNSET_PREFIXES)
        }
        self.env |= {name: str(home_directory / name.lower()) for name in _XDG_VARIABLES}
        self.env |= {"CLI_DRIVER_TAG": self._tag, "TERM": "xterm-256color"}
        # A server that no fixture stops then ends before the test run does.
        self.env["NEURONLINGS_SERVER_IDLE_SECONDS"] = "30"
        Path(self.env["XDG_RUNTIME_DIR"]).mkdir(0o700, parents=True, exist_ok=True)

    def get_path(self, name: str) -> Path:
        return self.root / COURSE.exercises_by_name[name].path

    def save(self, name: str, content: bytes | str) -> None:
        self.get_path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def solve(self, *names: str) -> None:
        for name in names:
            self.save(name, get_solution(name))

    def read(self, name: str) -> str:
        return self.get_path(name).read_text()

    def run(self, *arguments, env=None, stdin="", cwd=None, **options):
        """Run the command to its end, with `env` added to the environment."""
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
            cwd=cwd or self.root,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
            **options,
        )

    def run_json(self, *arguments, **options):
        result = self.run(*arguments, "--json", **options)
        assert result.stdout, result.stderr
        return json.loads(result.stdout)

    def check(self, name: str, content: bytes | str, *arguments, **options):
        """Save `content` as exercise `name`, and return the JSON verdict on it."""
        self.save(name, content)
        return self.run_json("check", name, *arguments, **options)

    def get_statuses(self, **options) -> dict[str, str]:
        return {row["exercise"]: row["status"] for row in self.run_json("list", **options)}

    def spawn_terminal(self, *arguments, env=None, size=(80, 24), command=COMMAND):
        if sys.platform == "win32":
            pytest.skip("pexpect has no pseudo-terminal on Windows")
        terminal = TerminalDriver(command, arguments, self.root, self.env | (env or {}), size)
        self.terminals.append(terminal)
        return terminal

    def list_processes(self) -> list[psutil.Process]:
        """Return every live process that this driver's commands started."""
        processes = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("CLI_DRIVER_TAG") == self._tag:
                    processes.append(process)
        return processes

    def stop_servers(self) -> None:
        """Stop the shared servers that this driver's commands started, and no other process."""
        for process in self.list_processes():
            with suppress(psutil.Error):
                if SERVER_PROGRAM in process.cmdline():
                    process.terminate()

    def wait_for_no_processes(self) -> bool:
        return wait_until(
            lambda: not self.list_processes(),
            description=lambda: f"the exit of {self.list_processes()}",
        )


class TerminalDriver:
    """A command in a pseudo-terminal of `size` (columns, rows), and its emulated screen."""

    def __init__(self, command, arguments, cwd, env, size) -> None:
        self.screen = pyte.Screen(*size)
        self.raw_output = b""
        self._stream = pyte.ByteStream(self.screen)
        self.child = pexpect.spawn(
            command, list(map(str, arguments)), cwd=cwd, env=env, dimensions=size[::-1]
        )
        self.child.delaybeforesend = None

    @property
    def text(self) -> str:
        self._read_output()
        return "\n".join(line.rstrip() for line in self.screen.display)

    def wait_for_text(self, *expected: str, without: str | None = None) -> bool:
        """Wait until the screen shows all of `expected`, however wrapped, and not `without`."""

        def is_match() -> bool:
            text = " ".join(self.text.split())
            return all(part in text for part in expected) and not (without and without in text)

        return wait_until(is_match, description=lambda: f"{expected} on the screen:\n{self.text}")

    def press(self, *keys: str) -> None:
        for key in keys:
            self.child.send(KEYS.get(key, key))

    def resize(self, columns: int, rows: int) -> None:
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)

    def wait_for_exit(self) -> int | None:
        """Return the exit status, or None if a signal ended the command."""
        wait_until(
            lambda: self._read_output() or not self.child.isalive(),
            description=lambda: f"the command's exit, with the screen:\n{self.text}",
        )
        self._read_output()
        return self.child.exitstatus

    def close(self) -> None:
        """Kill the command. pexpect's own `close` allows it only 0.1 s to exit."""
        self.child.kill(signal.SIGKILL)
        wait_until(lambda: not self.child.isalive(), description="the killed command's exit")
        self.child.close()

    def _read_output(self) -> None:
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            for _ in range(50):
                data = self.child.read_nonblocking(1 << 16, POLL_INTERVAL_SECONDS)
                self.raw_output += data
                self._stream.feed(data)
