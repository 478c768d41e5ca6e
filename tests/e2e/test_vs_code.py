"""The tasks and the debug configurations that `init` writes, run as VS Code runs them."""

import importlib.util
import json
import shutil
import subprocess
import sys

import pytest

from tests.debug_adapter import DebugAdapterClient
from tests.drivers import fill_gaps, get_solution, get_starter

WRONG_ANSWER = "total = exps.sum()\nreturn exps / total"
FAKE_PROBLEM = "exercises/ch01_neuron/neuron.py:1: error: fake"
MATCH_SCRIPT = r"""
const [pattern, output] = process.argv.slice(1).map(JSON.parse);
const matches = output.split(/\r?\n/).map((line) => new RegExp(pattern.regexp).exec(line));
const keys = ["file", "line", "severity", "message"];
console.log(JSON.stringify(matches.filter(Boolean).map((m) => keys.map((k) => m[pattern[k]]))));
"""


def load_entry(cli, filename, key, index):
    """Return a task or a configuration, with `softmax` as the open file."""
    text = (cli.root / ".vscode" / filename).read_text()
    text = text.replace("${fileBasename}", "softmax.py")
    text = text.replace("${relativeFile}", "exercises/ch03_softmax/softmax.py")
    return json.loads(text.replace("${workspaceFolder}", cli.root.as_posix()))[key][index]


def run_python(cli, *arguments):
    environment = cli.env | {"COLUMNS": "30", "PYTHONUTF8": "1"}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=cli.root, env=environment, capture_output=True, encoding="utf-8"
    )


def run_task(cli, index=1):
    """Return the problems that the task's matcher finds, with JavaScript's regular expressions."""
    if not shutil.which("node"):
        pytest.skip("needs Node.js")
    task = load_entry(cli, "tasks.json", "tasks", index)
    result = run_python(cli, *task["args"])
    assert result.stdout, result.stderr
    arguments = map(json.dumps, (task["problemMatcher"]["pattern"], result.stdout + result.stderr))
    return json.loads(subprocess.check_output(["node", "-e", MATCH_SCRIPT, *arguments]))


def find_line(source, text):
    return source[: source.index(text)].count("\n") + 1


@pytest.fixture
def start_debugger(cli):
    """`start_debugger(source, *texts)` debugs `softmax`, with a breakpoint at each text."""
    if not importlib.util.find_spec("debugpy"):
        pytest.skip("needs debugpy")
    client = DebugAdapterClient(cli.env)

    def launch(source, *texts):
        cli.save("softmax", source)
        configuration = load_entry(cli, "launch.json", "configurations", 1)
        lines = [find_line(source, text) for text in texts]
        client.launch(configuration, cli.get_path("softmax"), lines)
        return client

    yield launch
    client.close()


def test_task_reports_whole_diagnosis_on_its_line(cli):
    (cli.root / "random.py").write_text("raise SystemExit(7)")
    source = fill_gaps("softmax", f"print({FAKE_PROBLEM!r})\n{WRONG_ANSWER}")
    verdict = cli.check("softmax", source)

    [(path, line, severity, message)] = run_task(cli)

    assert (path, int(line), severity) == (verdict["path"], verdict["line"], "error")
    assert message.startswith(verdict["diagnosis"]["message"])
    assert message.endswith(" ".join(verdict["evidence"].splitlines()[-1].split()))


def test_exception_or_warning_text_cannot_add_problem(cli):
    text = f"\n{FAKE_PROBLEM}\r{FAKE_PROBLEM}\u2028{FAKE_PROBLEM}\x1bE{FAKE_PROBLEM}"
    code = f"import warnings\nwarnings.warn({text!r})\nraise ValueError({text!r})"
    cli.save("softmax", source := fill_gaps("softmax", code))

    problems = run_task(cli)

    assert [(path.split("/")[-1], int(line), severity) for path, line, severity, _ in problems] == [
        ("softmax.py", find_line(source, "raise"), "error"),
        ("softmax.py", find_line(source, "warnings.warn"), "warning"),
    ]
    assert all(message.isprintable() for *_, message in problems)


def test_default_task_marks_gap_of_current_exercise_and_pass_has_no_problem(cli):
    cli.solve("softmax")

    [(path, _, severity, _)] = run_task(cli, 0)

    assert (path, severity) == ("exercises/ch01_neuron/welcome.py", "info")
    assert run_task(cli) == []
    assert cli.get_statuses()["softmax"] == "passed"


def test_problems_option_excludes_other_outputs(cli):
    result = cli.run("check", "--problems", "--json")

    assert (result.returncode, result.stdout) == (2, "")
    assert "Remove one" in result.stderr


def test_init_keeps_own_tasks_and_says_how_to_merge(cli_without_workspace):
    path = cli_without_workspace.root / ".vscode/tasks.json"
    path.parent.mkdir()
    path.write_text("{}")

    output = cli_without_workspace.run("init").stdout

    assert path.read_text() == "{}"
    assert ".vscode/tasks.json is yours" in output


@pytest.mark.parametrize(
    ("source", "exit_status", "expected"),
    [
        (fill_gaps("softmax", WRONG_ANSWER), 0, "The failing example:\n    softmax("),
        (fill_gaps("softmax", "1 / 0"), 1, 'File "{path}", line'),
        ("1 / 0\n" + get_starter("softmax"), 1, 'File "{path}", line 1,'),
        ("from ..ch02_layers.relu import relu\n" + get_solution("softmax"), 0, "No example fails"),
        ("def softmax(:", 2, "does not compile"),
    ],
    ids=["wrong", "raises", "raises at top level", "passes", "syntax error"],
)
def test_debug_configuration_runs_real_file_without_debugger(cli, source, exit_status, expected):
    cli.save("softmax", source)
    entry = load_entry(cli, "launch.json", "configurations", 1)

    result = run_python(cli, *entry["pythonArgs"], "-m", entry["module"], *entry["args"])

    assert result.returncode == exit_status, result.stderr
    assert expected.format(path=cli.get_path("softmax")) in result.stdout + result.stderr


def test_breakpoint_stops_once_in_failing_example(cli, start_debugger):
    source = fill_gaps("softmax", WRONG_ANSWER)
    client = start_debugger(source, "total =")

    reason, frame = client.wait_for_stop()

    assert (reason, frame["line"]) == ("breakpoint", find_line(source, "total ="))
    assert cli.get_path("softmax").samefile(frame["source"]["path"])
    # The checks start with vectors, on which this answer is correct.
    assert client.evaluate(frame, "exps.ndim") == "2"
    client.resume()
    assert client.wait_for_stop() is None


@pytest.mark.parametrize(
    ("source", "breakpoints", "expected_reason", "expected_text"),
    [
        (get_solution("softmax"), ["return exps"], "breakpoint", "return exps"),
        (fill_gaps("softmax", "1 / 0"), [], "exception", "1 / 0"),
        (fill_gaps("softmax", f"breakpoint()\n{WRONG_ANSWER}"), [], None, "total ="),
        (fill_gaps("softmax", "while True: exps = +exps"), [], None, "while True"),
    ],
    ids=["same code as the reference", "exception", "breakpoint call", "infinite loop"],
)
def test_debugger_stops_in_learner_frame(
    start_debugger, source, breakpoints, expected_reason, expected_text
):
    client = start_debugger(source, *breakpoints)

    reason, frame = client.wait_for_stop()

    assert (frame["name"], frame["line"]) == ("softmax", find_line(source, expected_text))
    assert expected_reason in (reason, None)
    assert client.evaluate(frame, "exps.size > 0") == "True"
