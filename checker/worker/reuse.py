"""Returns a spawned worker's process to the state that it had before it checked a file."""

import gc
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from checker.catalog import Course
from checker.catalog.source import compute_digest
from checker.core.paths import EXERCISES_DIRECTORY
from checker.protocol.checks import CheckRequest
from checker.worker.imports import may_start_processes
from checker.worker.side_effects import is_free_of_side_effects

# The prefix of the modules of courses, of submissions and of their dependencies.
_SESSION_MODULE_PREFIX = "neuronlings_"
_MAX_GROWTH_BYTES = 300 << 20


class ProcessChangedError(Exception):
    """The process has a setting or a size that a new one would not have, so it must exit."""


class ReuseGuard:
    """There is one for each process, since its audit hook cannot be removed."""

    def __init__(self) -> None:
        self._executed_paths: set[str] = set()
        self._growth_bytes = 0
        sys.addaudithook(self._record_execution)

    def permits_reuse(self, request: CheckRequest, course: Course) -> bool:
        """Return whether no file that ran for `request` can have changed a library."""
        if request.is_isolated:
            return False
        sources = [request.source] if isinstance(request.source, bytes) else []
        # Figures also run the learner's earlier files.
        for path in map(Path, self._executed_paths):
            if path.stem != request.exercise.name:
                sources.append((request.passed_files.workspace_root / path).read_bytes())
                if compute_digest(sources[-1]) != request.passed_files.digests.get(path.stem):
                    return False
        return all(
            not may_start_processes(source) and is_free_of_side_effects(source, course)
            for source in sources
        )

    @contextmanager
    def restore_process(self) -> Iterator[None]:
        """Undo a session's changes on exit. Raise ProcessChangedError if any remains."""
        gc.freeze()  # the collection below then skips the libraries' objects
        self._executed_paths.clear()
        settings, variables = _read_settings(), dict(os.environ)
        initial_size = psutil.Process().memory_info().rss
        with warnings.catch_warnings():
            yield
        os.environ.clear()
        os.environ.update(variables)
        _discard_session_data()
        gc.collect()
        self._growth_bytes += psutil.Process().memory_info().rss - initial_size
        if _read_settings() != settings or self._growth_bytes > _MAX_GROWTH_BYTES:
            raise ProcessChangedError

    def _record_execution(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec" and arguments[0].co_filename.startswith(f"{EXERCISES_DIRECTORY}/"):
            self._executed_paths.add(arguments[0].co_filename)


def _discard_session_data() -> None:
    """A file can modify the inputs that it was given, so no module or cache may keep them."""
    for name, module in list(sys.modules.items()):
        if name.startswith(_SESSION_MODULE_PREFIX):
            del sys.modules[name]
        elif name.startswith("checker."):
            for value in vars(module).values():
                if hasattr(type(value), "cache_clear"):
                    value.cache_clear()


def _read_settings() -> list[object]:
    """Return what a context manager changes: a suspended generator can leave one entered."""
    settings: list[object] = [
        np.geterr(),
        np.get_printoptions(),
        sys.getrecursionlimit(),
        threading.active_count(),
    ]
    if torch := sys.modules.get("torch"):
        settings += (
            torch.get_default_dtype(),
            torch.get_num_threads(),
            torch.is_grad_enabled(),
            torch.is_inference_mode_enabled(),
            torch.is_autocast_enabled("cpu"),
            torch.is_anomaly_enabled(),
            torch.are_deterministic_algorithms_enabled(),
            torch.overrides.has_torch_function((0,)),  # true inside `with torch.device(...)`
        )
    return settings
