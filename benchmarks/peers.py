"""Other watchers, running the checks of `attention` under plain pytest."""

from functools import partial

from benchmarks import harness, watching
from benchmarks.harness import (
    COURSE,
    NEURONLINGS,
    NO_PLUGINS,
    PYTEST,
    SCRIPTS,
    TimedTerminal,
    print_result,
)

_PASSED_PATTERN = r"\d+ passed"


def benchmark_peers() -> None:
    elapsed = max(watching.time_save_to_verdict("attention").values())
    exercise = COURSE.exercises_by_name["attention"]
    with harness.create_directory() as root:
        answer_path = root / "answer.py"
        answer_path.write_text(exercise.solution)
        (root / "pytest.ini").write_text("[pytest]\n")
        arguments = ["-c", "pytest.ini", "-p", "checker.pytest_plugin", str(exercise.checks_path)]
        arguments.append(f"--submission={answer_path}")

        def time_pytest(*options: str) -> float:
            command = [PYTEST, "-q", *options, *arguments]
            return harness.measure_median(
                lambda: harness.time_command(command, root, NO_PLUGINS), 5
            )

        label = "attention, slowest kind, beside a cold pytest on its checks"
        print_result(label, elapsed, baseline=time_pytest())

        command = [str(SCRIPTS / "ptw"), ".", "--now", *arguments]
        with TimedTerminal(command, root, NO_PLUGINS) as terminal:
            terminal.wait_for_text(_PASSED_PATTERN)
            sources = [exercise.solution]
            baseline = watching.time_saves(terminal, answer_path, sources, 5, 2, _PASSED_PATTERN)
        print_result("  beside pytest-watcher", elapsed, baseline=baseline)

        plugin = ("-p", "pytest_hot_reloading.plugin")
        with TimedTerminal([PYTEST, *plugin, "--daemon"], root, NO_PLUGINS) as daemon:
            daemon.discard_output(watching.WARM_UP_SECONDS)
            baseline = time_pytest(*plugin)
        print_result("  beside a client run of pytest-hot-reloading", elapsed, baseline=baseline)
    with harness.create_workspace() as root:
        (root / exercise.path).write_text(exercise.solution)
        check = partial(harness.time_command, [NEURONLINGS, "check", exercise.name], root)
        elapsed = harness.measure_median(check, prepare=harness.pause_between_commands)
    print_result("a repeated check of attention, beside that client", elapsed, baseline=baseline)
