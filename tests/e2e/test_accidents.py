"""What can go wrong in an exercise's own code."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from tests.drivers import COMMAND, COURSE, fill_gaps, get_solution, get_starter, wait_until

SOLUTION = get_solution("softmax")
LINE_COUNT = SOLUTION.count("\n")
ANSWER = "return exps / exps.sum(axis=-1, keepdims=True)"
EXERCISE = COURSE.exercises_by_name["softmax"]


def get_cause(verdict):
    return verdict.status, verdict.diagnosis and verdict.diagnosis.id


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "import itertools; sum(itertools.repeat(0))",
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "import time; time.sleep(600)",
        "import time\nwhile True: time.sleep(0.001)",
        "import threading; lock = threading.Lock(); lock.acquire(); lock.acquire()",
    ],
)
def test_an_endless_loop_sleep_or_deadlock_times_out_at_its_line(check_source, code):
    verdict = check_source("softmax", f"{SOLUTION}{code}\n", timeout=0.3)
    assert get_cause(verdict) == ("timeout", "timeout")
    assert LINE_COUNT < verdict.line <= LINE_COUNT + 4


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
@pytest.mark.parametrize("work", ["time.sleep(0.01)", "pass"])
@pytest.mark.parametrize("pauses_host", [True, False])
def test_a_suspended_run_is_not_charged(cli, tmp_path, work, pauses_host):
    started, resumed = tmp_path / "started", tmp_path / "resumed"
    code = f"""
import os, pathlib, time
pathlib.Path({str(started)!r}).write_text(str(os.getpid()))
while not os.path.exists({str(resumed)!r}): {work}
"""
    cli.save("softmax", SOLUTION + code)
    command = [COMMAND, "check", "softmax", "--time-limit", "1"]
    with subprocess.Popen(command, cwd=cli.root, env=cli.env, stdout=subprocess.DEVNULL) as process:
        worker_pid = int(wait_until(lambda: started.exists() and started.read_text()))
        pids = [worker_pid, *([psutil.Process(worker_pid).ppid()] if pauses_host else [])]
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2)
        resumed.touch()
        for pid in pids:
            os.kill(pid, signal.SIGCONT)
    assert process.returncode == 0


@pytest.mark.parametrize("killed_pid", ["os.getpid()", "os.getppid()"])
def test_a_run_whose_worker_or_host_is_killed_is_retried(cli, tmp_path, killed_pid):
    marker = str(tmp_path / "killed")
    code = f"""
import os, psutil, time
if not os.path.exists({marker!r}):
    open({marker!r}, "w").close()
    psutil.Process({killed_pid}).kill()
    time.sleep(2)
"""
    assert cli.check("softmax", SOLUTION + code)["status"] == "passed"


def test_endless_printing_is_cut_to_its_start_and_end(check_source):
    code = "print('first')\nwhile True: print('again ' * 50)"
    verdict = check_source("softmax", SOLUTION + code, timeout=0.5)
    assert verdict.status == "timeout"
    assert verdict.output.startswith("first\n")
    assert "left out" in verdict.output
    assert len(verdict.output) < 9000


def test_growing_memory_is_stopped(check_source):
    code = "blocks = []\nwhile True: blocks.append(b'x' * 10_000_000)"
    verdict = check_source("softmax", SOLUTION + code, timeout=60)
    assert get_cause(verdict) == ("error", "memory_limit")


@pytest.mark.parametrize(
    ("code", "diagnosis_id"),
    [
        ("input('n? ')", "asks_for_input"),
        ("import sys; sys.exit(0)", "exits"),
        ("import os; os._exit(0)", "exits"),
        ("import pytest; pytest.skip('no', allow_module_level=True)", "skips_checks"),
        ("import pytest; pytest.xfail()", "skips_checks"),
        ("import pytest; pytest.exit('done', 0)", "exits"),
        ("import ctypes; ctypes.memmove(0, b'x' * 8, 8)", "segmentation_fault"),
        ("def recurse(): recurse()\nrecurse()", "endless_recursion"),
        ("import solutions.ch03_softmax.softmax", "imports_solution"),
        ("import checker.datasets", "imports_solution"),
        (f"open({str(EXERCISE.solution_path)!r})", "imports_solution"),
        (f"open({str(EXERCISE.config_path)!r})", "imports_solution"),
        (f"exec({SOLUTION!r})", "imports_solution"),
        ("from exercises.ch03_softmax.softmax import softmax", "later_import"),
        ("from exercises.ch04_loss.mse import mse", "later_import"),
        ("from exercises.ch02_layers.layer import my_helper", "unknown_import"),
    ],
    ids=lambda value: value[:30],
)
@pytest.mark.parametrize("at_top_level", [True, False])
def test_an_accident_in_a_correct_answer_is_named(check_source, code, diagnosis_id, at_top_level):
    if diagnosis_id == "segmentation_fault" and sys.platform == "win32":
        pytest.skip("ctypes turns the fault into an OSError on Windows")
    source = SOLUTION + code if at_top_level else fill_gaps("softmax", f"{code}\n{ANSWER}")
    kills_process = "_exit" in code or "ctypes" in code
    status = "error" if at_top_level or kills_process else "failed"
    assert get_cause(check_source("softmax", source)) == (status, diagnosis_id)


def test_a_breakpoint_does_not_hang_and_points_to_pdb(check_source):
    verdict = check_source("softmax", fill_gaps("softmax", f"breakpoint()\n{ANSWER}"))
    assert verdict.passed
    assert "check --pdb" in verdict.warnings[0]


@pytest.mark.parametrize(
    ("code", "diagnosis_id", "line"),
    [
        ("def f(:\n    pass", "syntax_error", 1),
        ("if True:\n    a = 1\n\tb = 2", "tabs_and_spaces", 3),
        ("print(“hello”)", "curly_quotes", 1),
        ("a =\u00a01", "stray_character", 1),
        ("return 3", "indentation", 1),
    ],
)
def test_a_syntax_error_has_its_line_marked(check_source, code, diagnosis_id, line):
    verdict = check_source("softmax", SOLUTION + code)
    assert get_cause(verdict) == ("error", diagnosis_id)
    assert verdict.line == LINE_COUNT + line
    assert verdict.evidence.highlight_span


@pytest.mark.parametrize("source", ["", SOLUTION.replace("def softmax", "def soft_max")])
def test_a_missing_function_is_named_with_the_command_that_restores_it(check_source, source):
    verdict = check_source("softmax", source)
    assert verdict.status == "failed"
    assert "`softmax`" in verdict.diagnosis.message
    assert "neuronlings reset" in verdict.diagnosis.message


def test_a_deleted_file_is_named_with_the_command_that_restores_it(cli):
    cli.get_path("softmax").unlink()
    result = cli.run_json("check", "softmax")
    assert (result["status"], result["diagnosis"]["id"]) == ("error", "missing_file")
    assert "neuronlings reset softmax" in result["diagnosis"]["message"]
    cli.run("reset", "softmax")
    assert cli.read("softmax") == get_starter("softmax")


def test_a_file_past_the_size_limit_is_refused(cli):
    assert cli.check("softmax", SOLUTION + "#" * 200_000)["diagnosis"]["id"] == "file_too_large"


@pytest.mark.parametrize("detached", [False, True])
def test_threads_and_children_end_with_the_run(cli, detached):
    code = f"""
import os, subprocess, sys, threading, time
threading.Thread(target=time.sleep, args=(600,)).start()
command = [sys.executable, "-c", "import time; time.sleep(600)"]
print(subprocess.Popen(command, start_new_session={detached}).pid)
os.chdir("/")
"""
    result = cli.check("softmax", SOLUTION + code)
    assert result["status"] == "passed"
    child_pid = int(result["output"])
    assert wait_until(lambda: child_pid not in [process.pid for process in cli.list_processes()])


def test_a_changed_default_dtype_does_not_change_the_verdict(check_source):
    source = get_solution("training_step") + "\ntorch.set_default_dtype(torch.float64)\n"
    assert check_source("training_step", source).passed


def test_a_correct_function_is_not_reported_for_a_line_below_it(check_source):
    verdict = check_source("neuron", get_solution("neuron") + "neuron = neuron([1], [1], 1)")
    assert get_cause(verdict) == ("failed", "not_a_function")
    assert "on line" not in verdict.diagnosis.message


def test_prints_stay_text(cli):
    code = r"import os; print('[bold]x[/nope] \x1b[2J :smile:'); os.write(1, b'\xff\x00')"
    result = cli.check("softmax", SOLUTION + code)
    assert result["output"] == "[bold]x[/nope] \x1b[2J :smile:\n\\xff\x00"
    output = cli.run("check", "softmax").stdout
    assert r"[bold]x[/nope] \x1b[2J :smile:" in output
    assert "\x1b" not in output


def test_an_exception_message_that_is_not_unicode_still_arrives(check_source):
    verdict = check_source("softmax", fill_gaps("softmax", r"raise ValueError('\ud800')"))
    assert r"ValueError: \ud800" in verdict.evidence.to_text()


def test_loading_torch_does_not_count_against_the_timeout(check_source):
    assert check_source("softmax", SOLUTION + "import torch", timeout=0.5).passed


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_AS"), reason="needs Linux's resource limits")
@pytest.mark.parametrize("item", ["b'x' * 10_000_000", "[0] * 50"])
def test_checks_run_under_limits_on_memory_and_cpu_time(cli, item):
    def set_limits():
        psutil.Process().rlimit(psutil.RLIMIT_AS, (1 << 30, 1 << 30))
        psutil.Process().rlimit(psutil.RLIMIT_CPU, (20, 20))

    assert cli.check("softmax", SOLUTION, preexec_fn=set_limits)["status"] == "passed"
    code = f"import gc\ngc.disable()\nblocks = []\nwhile True: blocks.append({item})"
    result = cli.check("softmax", SOLUTION + code, preexec_fn=set_limits)
    assert result["diagnosis"]["id"] == "memory_limit"


@pytest.mark.parametrize(
    ("code", "command"),
    [("breakpoint()", ""), ("1 / 0", ""), ("pass", "n\nn\nn\nn\n")],
)
def test_pdb_stops_in_the_failing_example_and_one_q_quits(cli, code, command):
    cli.save("softmax", fill_gaps("softmax", f"secret = 6 * 7\n{code}\nreturn exps / exps.sum()"))
    stdin = f"{command}p secret * 1000\np exps.ndim * 1111\nq\n"
    result = cli.run("check", "softmax", "--pdb", stdin=stdin)
    assert "The failing example:\n    softmax(" in result.stdout
    assert "42000" in result.stdout
    # The checks start with vectors, on which this answer is correct.
    assert code == "1 / 0" or "2222" in result.stdout
    assert result.stdout.count("(Pdb)") == stdin.count("\n")
    assert "SystemExit" not in result.stdout
    assert (result.returncode, result.stderr) == (1, "")
