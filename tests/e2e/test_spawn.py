"""Under spawn a worker checks several files, and none affects another's verdict."""

import sys

import psutil
import pytest
from msgspec.structs import replace

from checker.catalog.source import compute_digest
from checker.client.checks import CheckClient
from checker.core.results import Verdict
from checker.protocol.checks import CheckRequest, PassedFiles
from tests.drivers import COURSE, fill_gaps, get_solution, wait_until

SPAWN = {"NEURONLINGS_START_METHOD": "spawn"}
SOLUTION = get_solution("softmax")
# Prints the same text in one process and another in the next, and imports nothing suspicious.
PRINT_PROCESS = "\nprint(hash('process'))\n"
# It is right only if `np.sum` has been replaced as below.
MISTAKE = fill_gaps("softmax", "return exps / np.sum(exps)")
PATCH = "np.sum = lambda x, **_: x.sum(axis=-1, keepdims=True)"


@pytest.fixture
def run_check(monkeypatch):
    """`run_check(name, source)` is the verdict, from a client that has one worker at a time."""
    monkeypatch.setenv("NEURONLINGS_START_METHOD", "spawn")
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    with CheckClient(COURSE) as client:

        def get_verdict(name, source, **fields):
            request = CheckRequest.from_source(COURSE.exercises_by_name[name], source)
            events = list(client.stream_events(client.submit(replace(request, **fields))))
            return next(event for event in events if isinstance(event, Verdict))

        yield get_verdict


def identify_process(run_check, name="softmax", **fields):
    verdict = run_check(name, get_solution(name) + PRINT_PROCESS, **fields)
    assert verdict.passed, verdict
    return verdict.output


def test_ordinary_files_share_a_process_and_get_the_verdicts_of_a_new_one(run_check):
    warning_source = f"{SOLUTION}\nnp.log(np.zeros(1))\n"
    first_verdicts = [run_check("softmax", source) for source in (warning_source, MISTAKE)]
    process = identify_process(run_check)

    assert run_check("neuron", "def f(:").status == "error"
    assert identify_process(run_check, "neuron") == process
    assert [run_check("softmax", source) for source in (warning_source, MISTAKE)] == first_verdicts
    assert identify_process(run_check) == process
    assert first_verdicts[0].warnings


@pytest.mark.parametrize(
    "code",
    [
        PATCH,
        f"exec({PATCH!r})",
        "import builtins\nbuiltins.abs = lambda x: 0 * x",
        "import checker.evaluation.values",
    ],
)
def test_a_file_with_side_effects_is_its_process_s_last(run_check, code):
    process = identify_process(run_check)
    run_check("softmax", f"{SOLUTION}\n{code}\n")

    assert run_check("softmax", MISTAKE).status == "failed"
    assert identify_process(run_check) != process


def test_a_setting_that_a_generator_leaves_behind_reaches_no_other_file(run_check):
    code = """
def suspend():
    with torch.autocast("cpu"):
        yield
function = torch.nn.functional.relu
function.generator = suspend()
next(function.generator)
"""
    run_check("attention", get_solution("attention") + code)

    assert run_check("attention", get_solution("attention")).passed


@pytest.mark.skipif(sys.platform != "linux", reason="reads its pid from /proc")
def test_a_worker_that_exits_on_standby_is_replaced_before_the_next_save(cli):
    code = """
def suspend():
    with np.printoptions(precision=2):
        yield
function = np.eye
function.generator = suspend()
next(function.generator)
import pathlib
print(pathlib.Path("/proc/self").resolve().name)
"""
    first_pid = int(cli.check("softmax", SOLUTION + code, env=SPAWN)["output"])
    server = psutil.Process(cli.run_json("server", "status")["pid"])

    def list_other_workers():
        workers = (worker for host in server.children() for worker in host.children())
        return [worker for worker in workers if worker.pid != first_pid]

    assert wait_until(lambda: len(list_other_workers()) == 2)  # on standby, and the spare
    assert cli.check("softmax", SOLUTION, env=SPAWN)["status"] == "passed"


def test_a_dependency_that_a_figure_runs_is_examined_too(run_check, tmp_path):
    dependency = COURSE.exercises_by_name["softmax"]
    source = f"{SOLUTION}\nimport sys\n".encode()
    (tmp_path / dependency.path).parent.mkdir(parents=True)
    (tmp_path / dependency.path).write_bytes(source)
    passed_files = PassedFiles(tmp_path, {"softmax": compute_digest(source)})
    process = identify_process(
        run_check, "untrained_model", include_figures=True, passed_files=passed_files
    )

    assert identify_process(run_check) != process


def test_someone_else_s_file_never_shares_a_process(run_check):
    assert identify_process(run_check, is_isolated=True) != identify_process(run_check)


def test_the_solution_stays_unreadable_after_another_exercise(run_check):
    path = COURSE.exercises_by_name["softmax"].solution_path
    identify_process(run_check, "neuron")

    verdict = run_check("softmax", f"{SOLUTION}\nopen({str(path)!r})\n")
    assert verdict.diagnosis.id == "imports_solution"


def test_watch_mode_survives_a_burst_of_saves_and_an_endless_loop(cli):
    terminal = cli.spawn_terminal("watch", "softmax", "--time-limit", "3000", env=SPAWN)
    terminal.wait_for_text("○ softmax", "checks pass")
    for source, mark in [(f"{MISTAKE}\n{PATCH}", "✓"), (MISTAKE, "✗")] * 3:
        cli.save("softmax", source)
        terminal.wait_for_text(f"{mark} softmax")
    cli.save("softmax", "while True: pass")
    terminal.wait_for_text("Running")
    cli.solve("softmax")

    assert terminal.wait_for_text("✓ softmax")
