"""Watch mode and `play`: saves, keys, idle CPU and memory."""

import random
import statistics
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import cycle, islice, zip_longest
from pathlib import Path

import psutil

from benchmarks import harness
from benchmarks.harness import COURSE, NEURONLINGS, Environment, TimedTerminal, print_result
from checker.catalog import Exercise
from checker.evaluation.mutations import generate_mutants
from checker.workspace import Workspace

VERDICT_PATTERN = r"checks pass"
# Longer than torch takes to import.
WARM_UP_SECONDS = 6
GOAL_MILLISECONDS = 50
# The solution is last, so that key n then advances.
KINDS = ("mistake", "mutant", "solution")


def benchmark_saves() -> None:
    for name, module_name in (("softmax", "numpy"), ("attention", "torch")):
        baseline = harness.time_cold_pytest(module_name)
        for kind, elapsed in time_save_to_verdict(name).items():
            print_result(f"save to verdict, {name}, {kind}", elapsed, baseline=baseline)
    for name in ("untrained_model", "torch_untrained"):
        exercise = COURSE.exercises_by_name[name]
        with _start_watching(name) as (terminal, root):
            sources = [exercise.solution]
            elapsed = time_saves(terminal, root / exercise.path, sources, 15, 0.4, "5056")
        print_result(f"save to the table over 10,000 images, {name}", elapsed)


def benchmark_spawn() -> None:
    """A file that imports `os` is its worker's last, which is the slow case."""
    for name in ("softmax", "attention", "training_step"):
        exercise = COURSE.exercises_by_name[name]
        sources = [items[0] for items in list_sources(exercise).values()]
        with _start_watching(name, harness.SPAWN) as (terminal, root):
            path = root / exercise.path
            for label, suffix, save_count in (("ordinary", "", 15), ("with os", "import os", 5)):
                variants = [f"{source}\n{suffix}" for source in sources]
                time_saves(terminal, path, variants, 1, 0)
                _wait_for_idle_workers(terminal)
                megabytes = terminal.measure_pss_megabytes()
                times = list_save_times(terminal, path, variants, save_count, 1)
                label = f"under spawn, {name}, {label}"
                print_result(f"{label}: slowest of {save_count} saves", max(times))
                print_result(f"{label}: memory", megabytes, "MB")


def benchmark_course(first_chapter: int) -> None:
    """Solve every exercise from `first_chapter` on, in order, advancing with key n."""
    exercises = [item for item in COURSE.exercises if item.chapter.number >= first_chapter]
    verdict_times: dict[tuple[str, str], float] = {}
    advance_times, training_times, figure_times = {}, {}, {}
    with _start_watching(exercises[0].name) as (terminal, root):
        for exercise, following in zip_longest(exercises, exercises[1:]):
            path, sources = root / exercise.path, list_sources(exercise)
            if following and following.runtime.imports and not exercise.runtime.imports:
                terminal.discard_output(WARM_UP_SECONDS)  # a learner is slower than this import
            if not following:  # or else the last pass would start the check of everything
                (root / exercises[0].path).write_text(exercises[0].starter)
            if exercise.trains:
                elapsed = time_saves(terminal, path, sources["solution"], 1, 0.3)
                training_times[exercise.name] = max(elapsed, _wait_for_idle_workers(terminal))
            else:
                for kind in KINDS:
                    elapsed = time_saves(terminal, path, sources[kind], 3, 0.3)
                    verdict_times[exercise.name, kind] = elapsed
                figure_times[exercise.name] = _wait_for_idle_workers(terminal)
            if following:
                terminal.discard_output(0.3)
                terminal.press_key("n")
                pattern = rf"{following.name} · \d+ of"
                advance_times[following.name] = terminal.wait_for_text(pattern)
    _print_verdict_times(verdict_times)
    _print_distribution("save to the figure, solution", figure_times)
    _print_distribution("key n to the next verdict", advance_times)
    for name, elapsed in training_times.items():
        print_result(f"save to the figure of an exercise that trains: {name}", elapsed)


def benchmark_resources() -> None:
    for name in ("softmax", "attention"):
        exercise = COURSE.exercises_by_name[name]
        with _start_watching(name) as (terminal, root):
            for total_count, save_count in ((20, 20), (520, 500)):
                time_saves(terminal, root / exercise.path, [exercise.solution], save_count, 0.05)
                terminal.discard_output(1)
                label = f"memory (PSS) at {name}, after {total_count} saves"
                print_result(label, terminal.measure_pss_megabytes(), "MB")
            start_cpu_seconds, start_time = terminal.measure_cpu_seconds(), time.perf_counter()
            terminal.discard_output(15)
            cpu_seconds = terminal.measure_cpu_seconds() - start_cpu_seconds
            percent = 100 * cpu_seconds / (time.perf_counter() - start_time)
            print_result(f"idle at {name}", percent, "% of a core")


def benchmark_play() -> None:
    for scene in COURSE.manifest.scenes:
        command, times = [NEURONLINGS, "play", scene], []
        with harness.create_directory() as root, TimedTerminal(command, root) as terminal:
            terminal.wait_for_text("quit")
            for _ in range(20):
                terminal.discard_output(0.05)
                terminal.press_key("\x1b[C")
                terminal.wait_for_text("●")
                times.append(terminal.wait_for_silence(0.05))
        print_result(f"play {scene}: key to screen", statistics.median(times))


def time_save_to_verdict(name: str, env: Environment = frozendict()) -> dict[str, float]:
    """Return the median time for each kind of answer to exercise `name`."""
    exercise = COURSE.exercises_by_name[name]
    with _start_watching(name, env) as (terminal, root):
        return {
            kind: time_saves(terminal, root / exercise.path, sources, 15, 0.4)
            for kind, sources in list_sources(exercise).items()
        }


def time_saves(
    terminal: TimedTerminal,
    path: Path,
    sources: list[str],
    save_count: int,
    pause_seconds: float,
    pattern: str = VERDICT_PATTERN,
) -> float:
    times = list_save_times(terminal, path, sources, save_count, pause_seconds, pattern)
    return statistics.median(times)


def list_save_times(
    terminal: TimedTerminal,
    path: Path,
    sources: list[str],
    save_count: int,
    pause_seconds: float,
    pattern: str = VERDICT_PATTERN,
) -> list[float]:
    """Save `sources` to `path` in turn, and return each time until `pattern` is shown."""
    times = []
    for source in islice(cycle(sources), save_count):
        terminal.discard_output(pause_seconds + random.uniform(0, 0.01))
        terminal.save_file(path, f"{source}\n# {uuid.uuid4()}\n")
        times.append(terminal.wait_for_text(pattern))
    return times


@contextmanager
def _start_watching(
    name: str, env: Environment = frozendict()
) -> Iterator[tuple[TimedTerminal, Path]]:
    """Yield warmed-up watch mode, and the root of its workspace, where no question is asked."""
    with harness.create_workspace(env) as root:
        workspace = Workspace(root, COURSE, print)
        for chapter in COURSE.chapters:
            for question_id in chapter.questions:
                workspace.record_question_seen(question_id)
        with TimedTerminal([NEURONLINGS, "watch", name], root, env) as terminal:
            terminal.wait_for_text(VERDICT_PATTERN)
            terminal.discard_output(WARM_UP_SECONDS)
            yield terminal, root


def list_sources(exercise: Exercise) -> dict[str, list[str]]:
    """Return answers by kind. A mutant is no known mistake, so every diagnosis rule runs on it."""
    config = exercise.config
    equivalent_names = {name for group in config.equivalent_mutants for name in group.mutants}
    mistakes = [exercise.apply_edit(edit, name) for name, edit in config.mistakes.items()]
    mutants = [text for name, text in generate_mutants(exercise) if name not in equivalent_names]
    for sources in (mistakes, mutants):
        random.Random(0).shuffle(sources)
    return dict(zip(KINDS, (mistakes, mutants, [exercise.solution]), strict=True))


def _wait_for_idle_workers(terminal: TimedTerminal) -> float:
    """Return the time of the last output before every worker is idle, which is the figure's."""
    elapsed = terminal.wait_for_silence(0.05)
    while any(map(_is_running, terminal.list_process_tree()[1:])):
        elapsed = terminal.wait_for_silence(0.1)
    return elapsed


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return False


def _print_distribution(label: str, times: dict[str, float]) -> None:
    print_result(f"{label}, median of {len(times)}", statistics.median(times.values()))
    print_result("  95th percentile", statistics.quantiles(times.values(), n=20)[-1])
    for name in sorted(times, key=times.__getitem__, reverse=True)[:5]:
        print_result(f"  slowest: {name}", times[name])


def _print_verdict_times(verdict_times: dict[tuple[str, str], float]) -> None:
    for kind in KINDS:
        times = [elapsed for key, elapsed in verdict_times.items() if key[1] == kind]
        label = f"save to verdict, median of {len(times)} exercises, {kind}"
        print_result(label, statistics.median(times))
    slow_count = len([value for value in verdict_times.values() if value > GOAL_MILLISECONDS])
    label = f"of those medians, over {GOAL_MILLISECONDS} ms"
    print_result(label, slow_count, f"of {len(verdict_times)}")
    for (name, kind), elapsed in sorted(verdict_times.items(), key=lambda item: -item[1])[:5]:
        print_result(f"  slowest: {name}, {kind}", elapsed)
