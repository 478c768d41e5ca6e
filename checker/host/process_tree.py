"""Measures the time and memory that a worker and its descendants use."""

import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from checker.core.memory import measure_total_memory

# Longer than this between two samples, the host itself was not running.
_MAX_SAMPLE_INTERVAL_SECONDS = 0.2
# The CPU time that a spawned child may spend on importing libraries before it is charged.
_CHILD_STARTUP_SECONDS = 6.0


class ProcessTree:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        # With each one's CPU time at the last sample. A process stays after its parent has exited.
        self._cpu_seconds: dict[psutil.Process, float | None] = {}
        self._sample_time = time.monotonic()
        self._initial_memory = 0
        # Since `reset_timer`: the time charged to the code, and the time the host has seen pass.
        self.charged_seconds = self.observed_seconds = 0.0

    def reset_timer(self) -> None:
        self.charged_seconds = self.observed_seconds = 0.0
        self._sample_time = time.monotonic()

    def sample_time(self) -> None:
        """Charge the time since the last sample.

        Code that is ready to run is charged only the CPU time that it got, so a busy or suspended
        machine costs it nothing. Code that sleeps or is deadlocked is charged the time that passed.
        """
        now = time.monotonic()
        elapsed, self._sample_time = now - self._sample_time, now
        observed = min(elapsed, _MAX_SAMPLE_INTERVAL_SECONDS)
        max_cpu_seconds, is_runnable, is_starting_child = 0.0, False, False
        for process in self._list_processes():
            with suppress(psutil.Error), process.oneshot():
                total = sum(process.cpu_times()[:2])
                previous_total, self._cpu_seconds[process] = self._cpu_seconds[process], total
                if previous_total is not None:
                    max_cpu_seconds = max(max_cpu_seconds, total - previous_total)
                if process.status() not in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE):
                    is_runnable = True
                    is_starting_child |= total < _CHILD_STARTUP_SECONDS and self._is_spawned_child(
                        process
                    )
        self.observed_seconds += observed
        # Other systems report a sleeping process as running.
        if not (is_runnable and sys.platform == "linux"):
            self.charged_seconds += 0 if is_starting_child else observed
        elif not is_starting_child:
            self.charged_seconds += min(max_cpu_seconds, elapsed)

    def exceeds_memory(self, limit_bytes: int) -> bool:
        """Return whether the tree has grown by more than `limit_bytes` since the first call."""
        resident_sizes = []
        for process in self._cpu_seconds:
            with suppress(psutil.Error):
                resident_sizes.append(process.memory_info().rss)
        self._initial_memory = self._initial_memory or next(iter(resident_sizes), 0)
        if sum(resident_sizes) - self._initial_memory <= limit_bytes:
            return False
        if len(resident_sizes) == 1:
            return True
        # That sum counts a shared page once for each process.
        return measure_total_memory(self._cpu_seconds) - self._initial_memory > limit_bytes

    def kill(self) -> None:
        for process in self._list_processes():
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            with suppress(OSError):  # the group also holds children whose parent has exited
                os.killpg(self._pid, signal.SIGKILL)

    def _list_processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            worker = psutil.Process(self._pid)
            descendants = worker.children(recursive=True) if self._may_have_children() else ()
            for process in (worker, *descendants):
                self._cpu_seconds.setdefault(process, None)
        return list(self._cpu_seconds)

    def _may_have_children(self) -> bool:
        """psutil reads every process on the system to find children. Linux can list them."""
        with suppress(OSError):
            threads = Path(f"/proc/{self._pid}/task").iterdir()
            return any((thread / "children").read_bytes() for thread in threads)
        return True

    def _is_spawned_child(self, process: psutil.Process) -> bool:
        """A forked child has its parent's command line; a spawned one starts a new interpreter."""
        if process.pid == self._pid:
            return False
        command_line = process.cmdline()
        return (
            "--multiprocessing-fork" in command_line
            and command_line != psutil.Process(self._pid).cmdline()
        )
