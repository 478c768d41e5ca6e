"""The commands that print and exit, on the built-in course and on one ten times its size."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks import harness, watching
from benchmarks.harness import COURSE, NEURONLINGS, Environment, TimedTerminal, print_result

_SERVER_STATES = {"first": harness.stop_server, "repeated": harness.pause_between_commands}
_QUICK_COMMANDS = (
    "--help", "hint", "list", "lesson 3", "glossary logits", "solution softmax --yes",
    "reset neuron --yes", "restore neuron --list", "update", "init", "server status",
)  # fmt: skip


def benchmark_commands() -> None:
    numpy, torch, optim = map(harness.time_cold_pytest, ("numpy", "torch", "torch._dynamo"))
    baselines = dict.fromkeys(("softmax", "untrained_model"), numpy)
    baselines |= {"torch_untrained": torch, "attention": torch, "training_step": optim}
    baselines |= {"rope": torch, "attention --json": torch}
    with harness.create_workspace() as root:
        for arguments in ((), ("watch", "softmax")):
            for label, pattern in (("screen", "quit"), ("verdict", "checks pass")):
                for state, prepare in _SERVER_STATES.items():
                    elapsed = _time_startup(root, arguments, pattern, prepare)
                    name = " ".join(("neuronlings", *arguments))
                    print_result(f"{name}: first {label}, {state}", elapsed, baseline=numpy)
        for command in _QUICK_COMMANDS:
            print_result(command, _time_cli(root, command), baseline=numpy)
        for command, baseline in baselines.items():
            exercise = COURSE.exercises_by_name[command.split()[0]]
            (root / exercise.path).write_text(exercise.solution)
            for state, prepare in _SERVER_STATES.items():
                elapsed = _time_cli(root, f"check {command}", repeat_count=5, prepare=prepare)
                print_result(f"check {command}, {state}", elapsed, baseline=baseline)
        harness.stop_server()
        baseline = sum(torch if item.runtime.imports else numpy for item in COURSE.exercises)
        elapsed = _time_cli(root, "verify --solutions", repeat_count=3)
        print_result("verify --solutions", elapsed, baseline=baseline)


def benchmark_spawned_commands() -> None:
    with harness.create_workspace() as root:
        for command in ("verify --solutions 9 10 15", "verify 9 10 15"):
            baseline = _time_cli(root, command, repeat_count=3)
            elapsed = _time_cli(root, command, harness.SPAWN, 3)
            print_result(f"under spawn, beside fork: {command}", elapsed, baseline=baseline)
        baseline, elapsed = (
            harness.time_command([NEURONLINGS, "verify", "--solutions"], root, env)
            for env in ({"NEURONLINGS_START_METHOD": "fork"}, harness.SPAWN)
        )
        print_result("under spawn, beside fork: verify --solutions", elapsed, baseline=baseline)
        elapsed = _time_cli(root, "check attention", harness.SPAWN, 9, _SERVER_STATES["repeated"])
        print_result("under spawn: check attention, repeated", elapsed)


def benchmark_large_course() -> None:
    pause = harness.pause_between_commands
    with harness.create_directory() as directory:
        large_env = {"NEURONLINGS_COURSE": str(_replicate_course(directory, 10))}
        for copy_count, env in ((1, {}), (10, large_env)):
            label = f"{copy_count * len(COURSE.exercises)} exercises"
            with harness.create_workspace(env) as root:
                print_result(f"{label}: list", _time_cli(root, "list", env))
                elapsed = _time_startup(root, (), "quit", pause, env)
                print_result(f"{label}: start to the first screen", elapsed)
                elapsed = _time_cli(root, "check softmax", env, prepare=pause)
                print_result(f"{label}: check softmax, repeated", elapsed)
                elapsed = watching.time_save_to_verdict("softmax", env)["solution"]
                print_result(f"{label}: save to verdict", elapsed)
                elapsed = harness.time_command([NEURONLINGS, "verify", "--solutions"], root, env)
                print_result(f"{label}: verify --solutions", elapsed)


def benchmark_report() -> None:
    with harness.create_workspace() as root:
        for exercise in COURSE.exercises[:60]:
            (root / exercise.path).write_text(exercise.solution.replace(" + ", " - ", 1))
        command = [NEURONLINGS, "verify", "--json"]
        content = subprocess.run(command, cwd=root, capture_output=True, check=False).stdout
        for learner_count in (30, 300):
            directory = root / f"class{learner_count}"
            directory.mkdir()
            for number in range(learner_count):
                (directory / f"learner{number}.json").write_bytes(content)
            elapsed = _time_cli(root, f"report {directory.name} --csv grades.csv")
            print_result(f"report on {learner_count} learners", elapsed)


def benchmark_training(data_directory: Path | None) -> None:
    runs = [[model] for model in ("linear", "mlp", "cnn", "gpt")]
    if data_directory:
        runs += [[*run, "--data", str(data_directory.resolve())] for run in runs[:3]]
    with harness.create_directory() as root:
        for arguments in runs:
            command = [NEURONLINGS, "train", *arguments, "--json"]
            result = json.loads(subprocess.check_output(command, cwd=root, env=harness.ENV))
            label = f"train {' '.join(arguments[:2])}: test accuracy {result['test_accuracy']:.4f}"
            print_result(label, result["seconds"], "s")


def _time_cli(
    root: Path,
    arguments: str,
    env: Environment = frozendict(),
    repeat_count: int = 7,
    prepare: Callable[[], object] = tuple,
) -> float:
    measure = partial(harness.time_command, [NEURONLINGS, *arguments.split()], root, env)
    return harness.measure_median(measure, repeat_count, prepare)


def _time_startup(
    root: Path,
    arguments: Sequence[str],
    pattern: str,
    prepare: Callable[[], object],
    env: Environment = frozendict(),
) -> float:
    def measure() -> float:
        with TimedTerminal([NEURONLINGS, *arguments], root, env) as terminal:
            return terminal.wait_for_text(pattern)

    return harness.measure_median(measure, 5, prepare)


def _replicate_course(directory: Path, copy_count: int) -> Path:
    """Copy the course, and add renamed copies of its chapters, which import from the originals."""
    course_directory = shutil.copytree(COURSE.directory, directory / "course")
    shutil.copytree(COURSE.solutions_directory, directory / "solutions")
    for index in range(1, copy_count):
        for chapter in COURSE.chapters:
            name = re.sub(r"\d+", str(chapter.number + 100 * index), chapter.name, count=1)
            checks = shutil.copytree(chapter.checks_directory, course_directory / "checks" / name)
            solutions = shutil.copytree(chapter.solutions_directory, directory / "solutions" / name)
            pattern = rf'(?<=")({"|".join(chapter.config.exercises)})(?=")'
            config = re.sub(pattern, rf"\1_{index}", chapter.config_path.read_text())
            (checks / chapter.config_path.name).write_text(config)
            for exercise in chapter.exercises:
                paths = [checks / exercise.checks_path.name, checks / exercise.config_path.name]
                for path in (*paths, solutions / exercise.solution_path.name):
                    path.rename(path.with_stem(f"{path.stem}_{index}"))
    return course_directory
