"""The language server: from a save to its diagnostic, through the real process."""

import statistics
import time
import uuid
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks import harness
from benchmarks.harness import COURSE, NEURONLINGS, print_result
from benchmarks.watching import list_sources
from checker.catalog import Exercise
from tests.lsp_driver import LspDriver

_SAVE_COUNT = 15
_PAUSE_SECONDS = 0.4
_IDLE_SECONDS = 5


def benchmark_editing() -> None:
    for name in ("softmax", "attention"):
        with harness.create_workspace() as root:
            _benchmark_exercise(COURSE.exercises_by_name[name], root)


def _benchmark_exercise(exercise: Exercise, root: Path) -> None:
    name, path, start_time = exercise.name, root / exercise.path, time.perf_counter()
    with LspDriver([NEURONLINGS, "lsp"], root, harness.ENV) as editor:
        editor.open(path)
        editor.wait_for_verdict(path)
        elapsed = (time.perf_counter() - start_time) * 1000
        print_result(f"lsp: cold start to the first diagnostic, {name}", elapsed)
        for kind, sources in list_sources(exercise).items():
            times = _time_saves(editor, path, sources)
            print_result(f"lsp: save to diagnostic, {name}, {kind}", statistics.median(times))
            print_result(f"  slowest of {len(times)}", max(times))
        time.sleep(1)
        percent = psutil.Process(editor.process.pid).cpu_percent(_IDLE_SECONDS)
        print_result(f"lsp: its own process, idle at {name}", percent, "% of a core")


def _time_saves(editor: LspDriver, path: Path, sources: list[str]) -> list[float]:
    times = []
    for source in islice(cycle(sources), _SAVE_COUNT):
        time.sleep(_PAUSE_SECONDS)
        start_time = time.perf_counter()
        editor.save(path, f"{source}\n# {uuid.uuid4()}\n")
        editor.wait_for_verdict(path)
        times.append((time.perf_counter() - start_time) * 1000)
        editor.wait_for_refresh()
    return times
