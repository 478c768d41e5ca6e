"""Measures the memory of processes that share pages."""

from collections.abc import Iterable
from contextlib import suppress

import psutil


def measure_total_memory(processes: Iterable[psutil.Process]) -> int:
    """Return the bytes of `processes`, counting a shared page once where possible. This is slow."""
    total_size = 0
    for process in processes:
        with suppress(psutil.Error):
            total_size += _measure_memory(process)
    return total_size


def _measure_memory(process: psutil.Process) -> int:
    try:
        memory = process.memory_full_info()
    # macOS lets only root read another process's pages, and Wine cannot list them.
    except psutil.AccessDenied, OSError:
        return process.memory_info().rss
    return int(getattr(memory, "pss", memory.uss))
