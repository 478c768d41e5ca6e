"""`check`, and how commands resolve names."""

import pytest
from rich.console import Console

from checker.client.checks import CheckClient
from checker.core.results import Verdict
from checker.protocol.checks import CheckRequest, FiguresEvent
from checker.rendering.verdict import render_check_result
from tests.drivers import COURSE, fill_gaps, get_solution, get_starter

BATCH_SUM_MISTAKE = fill_gaps("softmax", "return exps / exps.sum()")
UNTRAINED = ("-0.2554", "0.0688", "0.4544", "0.1400", "0.1388", "4509", "5056", "10.2%", "9,565")
GRADIENTS = ("0.3266", "-0.2177", "0.5443")
REFERENCE_NUMBERS = {
    "welcome": ("0.4365", "-0.2554"),
    "neuron": ("4.75",),
    "sigmoid": ("0.0180", "0.5000", "0.9820", "0.9914"),
    "neuron_forward": ("0.82", "0.6751"),
    "picture_neuron": ("-0.2554", "0.4365"),
    "exp_and_divide": ("7.389", "2.718", "1.105", "11.2125", "0.6590", "0.2424", "0.0986"),
    "untrained_model": (*UNTRAINED, "0.0012"),
    "chain_rule": GRADIENTS,
    "value_tanh": ("0.82", "0.6751", *GRADIENTS),
    "torch_untrained": UNTRAINED,
    "torch_autograd": GRADIENTS,
}


def test_untouched_starter_shows_task_and_gap_location(cli):
    starter = get_starter("softmax")
    gap_line = starter.split("return ...")[0].count("\n") + 1
    result = cli.run("check", "softmax")

    assert result.returncode == 1
    assert starter.split("\n")[0].strip('"') in result.stdout
    assert f"exercises/ch03_softmax/softmax.py:{gap_line}" in result.stdout
    assert "Traceback" not in result.stdout + result.stderr
    assert "✗" not in result.stdout


def test_failed_verdict_has_documented_json(cli):
    verdict = cli.check("softmax", BATCH_SUM_MISTAKE + "print('hello')\n")

    assert verdict["exercise"] == "softmax"
    assert verdict["path"] == "exercises/ch03_softmax/softmax.py"
    assert verdict["status"] == "failed"
    assert verdict["diagnosis"]["id"] == "whole_batch_sum"
    assert verdict["output"] == "hello\n"
    assert {check["passed"] for check in verdict["checks"]} == {True, False}


def test_failed_verdict_shows_actual_and_expected_values(cli):
    cli.save("softmax", BATCH_SUM_MISTAKE)
    result = cli.run("check", "softmax")

    assert result.returncode == 1
    for text in ("0.1400", "yours  [[0.25, 0.25], [0.25, 0.25]]", "right  [[0.50, 0.50]", "^^^^"):
        assert text in result.stdout


def test_solutions_show_reference_figures():
    exercises = [COURSE.exercises_by_name[name] for name in REFERENCE_NUMBERS]
    requests = [
        CheckRequest.from_source(exercise, exercise.solution, include_figures=True)
        for exercise in exercises
    ]
    with CheckClient(COURSE) as client:
        events = {
            (request.exercise.name, type(event)): event
            for request, event in client.run_requests(requests)
        }

    for exercise in exercises:
        verdict, event = events[exercise.name, Verdict], events[exercise.name, FiguresEvent]
        lines = render_check_result(Console(width=80), exercise, verdict, event.figures)
        text = "".join(segment.text for line in lines for segment in line)
        assert verdict.passed, verdict
        assert [number for number in REFERENCE_NUMBERS[exercise.name] if number not in text] == []


@pytest.mark.parametrize(
    "name", ["Weighted-Sum", "weighted_sum.py", "exercises/ch01_neuron/weighted_sum.py"]
)
def test_name_forms_resolve_from_any_directory(cli, name):
    verdict = cli.run_json("check", name, cwd=cli.root / "exercises" / "ch02_layers")

    assert verdict["exercise"] == "weighted_sum"


def test_path_outside_workspace_is_refused(cli, workspace_template):
    cli.solve("neuron")
    paths = (workspace_template / COURSE.exercises_by_name["neuron"].path, "nowhere/neuron.py")
    for command in ("check", "verify", "reset"):
        for path in paths:
            result = cli.run(command, path, stdin="y\n")
            assert result.returncode == 2
            assert "of the workspace in" in result.stderr
    assert cli.run_json("check", cli.get_path("neuron"))["status"] == "passed"


def test_misspelled_name_gets_suggestion(cli):
    result = cli.run("check", "sofmax")

    assert result.returncode == 2
    assert "Did you mean softmax" in result.stderr


def test_naming_an_exercise_keeps_current_exercise(cli):
    cli.check("softmax", get_solution("softmax"))
    cli.run("hint", "layer")

    assert cli.run_json("check")["exercise"] == "welcome"


def test_check_outside_workspace_suggests_init(cli_without_workspace):
    result = cli_without_workspace.run("check")

    assert result.returncode == 2
    assert "neuronlings init" in result.stderr


@pytest.mark.parametrize("seconds", ["0", "nan", "soon"])
def test_invalid_time_limit_is_refused(cli, seconds):
    result = cli.run("check", env={"NEURONLINGS_TIME_LIMIT": seconds})

    assert result.returncode == 2
    assert "time limit" in result.stderr


def test_shell_completes_exercise_names(cli_without_workspace):
    env = {"COMP_WORDS": "neuronlings check soft", "COMP_CWORD": "2"}
    result = cli_without_workspace.run(env={"_NEURONLINGS_COMPLETE": "complete_bash", **env})

    assert result.stdout.split() == ["softmax", "softmax_regression"]


def test_help_imports_no_course_or_renderer(cli_without_workspace):
    result = cli_without_workspace.run("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.split()[-1] for line in result.stderr.splitlines()}

    assert "typer" in modules
    assert not modules & {"checker.catalog", "msgspec", "rich.console", "numpy"}


@pytest.mark.parametrize(
    ("command", "unused_module"),
    [
        ("check softmax", "typer"),
        ("watch softmax", "typer"),
        ("check softmax --json", "pydantic"),
        ("hint softmax", "pydantic"),
        ("list", "pydantic"),
    ],
)
def test_a_frequent_command_skips_a_slow_import(cli, command, unused_module):
    result = cli.run(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.split()[-1] for line in result.stderr.splitlines()}

    assert result.stdout
    assert "checker.workspace" in modules
    assert unused_module not in modules
