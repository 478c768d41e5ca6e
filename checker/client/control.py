"""Finds and stops the shared server's process. This needs no reply, so it works on a hung one."""

import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from checker.client.connection import SERVER_PROGRAM
from checker.client.discovery import ServerRecord, get_record_path, read_record
from checker.core.memory import measure_total_memory

_EXIT_TIMEOUT_SECONDS = 3.0


class RunningServer(NamedTuple):
    record: ServerRecord
    process: psutil.Process

    def list_processes(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self.process, *self.process.children(recursive=True)]
        return []

    def measure_memory(self) -> int:
        """Return the bytes of the server, its hosts and their workers."""
        return measure_total_memory(self.list_processes())

    def stop(self) -> None:
        processes = self.list_processes()
        with suppress(psutil.Error):
            self.process.terminate()
        deadline = time.monotonic() + _EXIT_TIMEOUT_SECONDS
        while (processes := list(filter(_is_alive, processes))) and time.monotonic() < deadline:
            time.sleep(0.01)
        for process in processes:
            with suppress(psutil.Error):
                process.kill()


def find_running_server() -> RunningServer | None:
    if record := read_record(get_record_path()):
        with suppress(psutil.Error):
            process = psutil.Process(record.pid)
            if SERVER_PROGRAM in process.cmdline():  # else another process has its pid by now
                return RunningServer(record, process)
    return None


def _is_alive(process: psutil.Process) -> bool:
    """`psutil.wait_procs` would wait for a zombie, which some containers never reap."""
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
