"""Keeps spawned workers that have imported a runtime, since each takes seconds to start."""

lazy import psutil

from checker.core.processes import Pipe
from checker.host.worker_process import WorkerProcess
from checker.protocol.channel import ChannelClosedError

_MIN_SIZE = 1
# With the worker on standby, this serves five saves that each use up a process.
_MAX_SIZE = 4
_MIN_FREE_BYTES = 2 << 30


class WorkerReserve:
    def __init__(self, imports: tuple[str, ...]) -> None:
        self._imports = imports
        self._idle: list[WorkerProcess] = []
        # One at a time, so that a check has the other cores.
        self._loading: WorkerProcess | None = None
        self._size = _MIN_SIZE

    @property
    def pipes(self) -> list[Pipe]:
        """Those to wait for, before calling `finish_loading`."""
        return [self._loading.channel.pipe] if self._loading else []

    def acquire_process(self, *, is_fresh: bool) -> WorkerProcess:
        """Return the process that is ready first or, with `is_fresh`, one that ran nothing."""
        while self._idle and not is_fresh:
            if (process := self._idle.pop()).is_alive():
                return process
            process.stop()
        process, self._loading = self._loading or WorkerProcess.spawn(self._imports), None
        return process

    def release_process(self, process: WorkerProcess, *, is_reusable: bool) -> None:
        """The size follows the last run, since the learner's next save is probably like it."""
        self._size = _MIN_SIZE if is_reusable else _MAX_SIZE
        if is_reusable:
            self._idle.append(process)
        else:
            process.stop()

    def finish_loading(self) -> None:
        if process := self._loading:
            self._loading = None
            try:
                process.channel.receive()
            except ChannelClosedError:
                process.stop()
                self._size = 0  # until the next run, since another would crash too
            else:
                self._idle.insert(0, process)

    def resize(self, running_count: int) -> None:
        """Start or stop processes. Each of the `running_count` is expected to come back."""
        count = len(self._idle) + running_count
        if count < self._size and not self._loading and (count < _MIN_SIZE or _has_free_memory()):
            self._loading = WorkerProcess.spawn(self._imports)
        while len(self._idle) > self._size and not running_count:
            self._idle.pop(0).stop()

    def close(self) -> None:
        for process in (*self._idle, *filter(None, [self._loading])):
            process.stop()


def _has_free_memory() -> bool:
    """Swapping would slow each check down more than waiting for a process does."""
    return psutil.virtual_memory().available > _MIN_FREE_BYTES
