"""The host's control over one worker: its timeout, its memory, its output and its exit."""

import math
import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

from msgspec.structs import replace

from checker.catalog import Exercise
from checker.core.results import Diagnosis, Status, Verdict
from checker.host import crashes
from checker.host.output import BoundedOutput
from checker.host.worker_process import WorkerProcess
from checker.protocol.channel import ChannelClosedError
from checker.protocol.checks import (
    CRASH_REPORT_NAME,
    MAX_OUTPUT_FILE_BYTES,
    OUTPUT_NAME,
    CheckRequest,
    Event,
    FinishedEvent,
    ProgressEvent,
    SetDeadline,
    StartedEvent,
    WorkerLoaded,
    WorkerReusable,
)

# Most runs end before the first sample, and so never share a core with it.
_SAMPLE_INTERVAL_SECONDS = 0.03
# A run that is never charged, such as one that suspends itself, ends after this many timeouts.
_MAX_TIMEOUT_MULTIPLE = 30
_MIN_OBSERVED_SECONDS = 120


class WorkerLostError(Exception):
    """The worker was killed from outside, so another should run the request."""


class WorkerSupervisor:
    def __init__(self, exercise: Exercise, child: WorkerProcess, *, is_retry: bool) -> None:
        self.exercise, self.child, self._is_retry = exercise, child, is_retry
        self._process, self._channel, self._tree = child.process, child.channel, child.tree
        self.pipe, self._scratch_directory = child.channel.pipe, child.scratch_directory
        self._output = BoundedOutput(self._scratch_directory / OUTPUT_NAME)
        self._deadline = SetDeadline(
            math.inf, Verdict(exercise.name, exercise.path, "error"), is_checking=True
        )
        self._next_sample_time = math.inf
        self._memory_limit_mb = exercise.runtime.config.memory_limit_mb
        self.has_verdict = False
        # Whether a spawned worker's process may check another file.
        self.is_reusable = True

    def start_request(self, request: CheckRequest) -> None:
        self.is_reusable = False
        self._channel.send(request)

    def read_events(self) -> Sequence[Event | StartedEvent]:
        """Handle the worker's next message, and return the events for the client."""
        try:
            message = self._channel.receive()
        except ChannelClosedError:
            return self._handle_exit()
        if isinstance(message, SetDeadline):
            self._deadline = message
            self._tree.reset_timer()
            self._next_sample_time = time.monotonic() + _SAMPLE_INTERVAL_SECONDS
            return []
        if isinstance(message, WorkerLoaded | WorkerReusable):
            self.is_reusable = isinstance(message, WorkerReusable)
            return []
        if isinstance(message, Verdict):
            self.has_verdict = True
            self._deadline = SetDeadline(self._deadline.timeout_seconds)
            return [replace(message, output=self._output.read_text())]
        # A stream of progress events must not postpone the timeout.
        return (
            [message, *self.enforce_limits()] if isinstance(message, ProgressEvent) else [message]
        )

    def enforce_limits(self) -> list[Event]:
        """Return the final events if the worker has exited or exceeded a limit, else none."""
        # A child of the worker can hold the pipe open after the worker has exited.
        if not self._process.is_alive() and not self._channel.poll():
            return self._handle_exit()
        if time.monotonic() < self._next_sample_time:
            return []
        self._next_sample_time = time.monotonic() + _SAMPLE_INTERVAL_SECONDS
        self._output.drain(MAX_OUTPUT_FILE_BYTES)
        self._tree.sample_time()
        timeout = self._deadline.timeout_seconds
        max_observed_seconds = max(_MAX_TIMEOUT_MULTIPLE * timeout, _MIN_OBSERVED_SECONDS)
        if (
            self._tree.charged_seconds > timeout
            or self._tree.observed_seconds > max_observed_seconds
        ):
            self._request_traceback()
            return self._build_final_events("timeout", crashes.make_timeout_diagnosis(timeout))
        if self._tree.exceeds_memory(self._memory_limit_mb << 20):
            return self._build_final_events(
                "error", crashes.make_memory_diagnosis(self._memory_limit_mb)
            )
        return []

    def _request_traceback(self) -> None:
        if sys.platform != "win32" and self._process.pid:
            with suppress(OSError):
                os.kill(self._process.pid, signal.SIGUSR1)
            self._process.join(1)

    def _handle_exit(self) -> list[Event]:
        self._process.join(0.1)
        exit_code = self._process.exitcode
        has_started = math.isfinite(self._deadline.timeout_seconds)
        was_killed = exit_code in (-signal.SIGTERM, -getattr(signal, "SIGKILL", signal.SIGTERM))
        if (was_killed or not has_started) and self._deadline.is_checking and not self._is_retry:
            raise WorkerLostError
        return self._build_final_events(
            "error", crashes.explain_exit(self._read_crash_report(), exit_code)
        )

    def _read_crash_report(self) -> str:
        path = self._scratch_directory / CRASH_REPORT_NAME
        return path.read_text(errors="replace") if path.exists() else ""

    def _build_final_events(self, status: Status, diagnosis: Diagnosis) -> list[Event]:
        fallback = self._deadline.fallback
        if isinstance(fallback, Verdict):
            if self._deadline.is_checking:
                line = crashes.find_crash_line(self._read_crash_report(), self.exercise.path)
                fallback = replace(fallback, status=status, diagnosis=diagnosis, line=line)
            fallback = replace(fallback, output=self._output.read_text())
        return [fallback, FinishedEvent()] if fallback else [FinishedEvent()]
