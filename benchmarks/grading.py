"""`grade` on a simulated class, beside one cold pytest process for each learner and exercise."""

import csv
import random
import statistics
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import harness
from benchmarks.harness import COURSE, NEURONLINGS, NO_PLUGINS, PYTEST, print_result
from checker.catalog import Exercise
from checker.catalog.names import select_exercises
from checker.core.memory import measure_total_memory

SELECTION = "1-4"
_PYTEST_SAMPLE_COUNT = 20
_MEMORY_INTERVAL_SECONDS = 0.5
# The shares of a class's files: the solution or an alternative, a known mistake, the starter.
_ANSWER_WEIGHTS = (80, 12, 8)


class Measurement(NamedTuple):
    seconds: float
    # Of the whole process tree, and of the command's own process.
    peak_pss_megabytes: float
    peak_command_megabytes: float


def benchmark_grading(learner_count: int, scale: int, scaled_exercise_count: int) -> None:
    """Grade all of `SELECTION`, and then a sample of it for `scale` times as many learners."""
    exercises = select_exercises(COURSE, [SELECTION])
    sample = exercises[:: -(-len(exercises) // scaled_exercise_count)]
    _benchmark_class(learner_count, exercises)
    _benchmark_class(learner_count, sample)
    _benchmark_class(scale * learner_count, sample)


def _benchmark_class(learner_count: int, exercises: Sequence[Exercise]) -> None:
    generator = random.Random(0)
    with harness.create_directory() as root:
        files = _write_class(root / "class", learner_count, exercises, generator)
        distinct_count = len({(exercise, path.read_bytes()) for exercise, path in files})
        selection = ",".join(exercise.name for exercise in exercises)
        command = [NEURONLINGS, "grade", "class", "--assignment", selection, "--csv", "grades.csv"]
        measurement = _measure_command(command, root)
        with (root / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            passed_count = sum(int(row["passed"]) for row in csv.DictReader(file))
        sample = generator.sample(files, min(_PYTEST_SAMPLE_COUNT, len(files)))
        pytest_seconds = statistics.mean(_time_pytest(*file, root) for file in sample) / 1000
    print(
        f"{learner_count:,} learners, {len(exercises)} exercises of chapters {SELECTION}: "
        f"{len(files):,} files, {distinct_count:,} distinct, {passed_count:,} pass"
    )
    label = f"  grade, beside cold pytests in series (extrapolated from {len(sample)})"
    print_result(label, measurement.seconds, "s", baseline=pytest_seconds * len(files))
    print_result("  for each file", 1000 * measurement.seconds / len(files))
    print_result("  peak memory of all processes (PSS)", measurement.peak_pss_megabytes, "MB")
    print_result("  peak memory of the command (RSS)", measurement.peak_command_megabytes, "MB")


def _write_class(
    root: Path, learner_count: int, exercises: Sequence[Exercise], generator: random.Random
) -> list[tuple[Exercise, Path]]:
    files = []
    for number in range(learner_count):
        workspace = root / f"learner{number:05}"
        (workspace / ".neuronlings").mkdir(parents=True)
        (workspace / ".neuronlings/progress.json").write_text('{"format": 2}\n')
        for exercise in exercises:
            path = workspace / exercise.path
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(_generate_answer(exercise, number, generator))
            files.append((exercise, path))
    return files


def _generate_answer(exercise: Exercise, learner_number: int, generator: random.Random) -> str:
    """Every answer has a comment of its own, so only untouched starters are identical."""
    config = exercise.config
    correct_edits = (None, *config.alternative_solutions)
    (edits,) = generator.choices((correct_edits, [*config.mistakes.values()], ()), _ANSWER_WEIGHTS)
    if not edits:
        return exercise.starter
    edit = generator.choice(edits)
    source = exercise.apply_edit(edit, "answer") if edit else exercise.solution
    return f"{source}\n# Notes of learner {learner_number}\n"


def _measure_command(command: Sequence[str], cwd: Path) -> Measurement:
    start_time, peak_pss, peak_rss = time.perf_counter(), 0, 0
    process = psutil.Popen(command, cwd=cwd, env=harness.ENV, stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):
            peak_rss = max(peak_rss, process.memory_info().rss)
            peak_pss = max(peak_pss, measure_total_memory((process, *process.children(True))))
        with suppress(psutil.TimeoutExpired):
            if exit_status := process.wait(_MEMORY_INTERVAL_SECONDS):
                raise RuntimeError(f"{command} exited with status {exit_status}")
            return Measurement(time.perf_counter() - start_time, peak_pss / 1e6, peak_rss / 1e6)


def _time_pytest(exercise: Exercise, path: Path, root: Path) -> float:
    (root / "pytest.ini").write_text("[pytest]\n")
    options = ["-q", "-c", "pytest.ini", "-p", "checker.pytest_plugin", f"--submission={path}"]
    return harness.time_command([PYTEST, *options, str(exercise.checks_path)], root, NO_PLUGINS)
