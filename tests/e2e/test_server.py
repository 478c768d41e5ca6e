"""The shared check server: who joins it, what replaces it, and that it never changes a verdict."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path

import psutil
import pytest

import checker
from checker.core import limits
from checker.core.confinement import can_confine
from tests.courses import append_text, replace_text
from tests.drivers import COMMAND, PRIVATE_SERVER, fill_gaps, get_solution, wait_until

SOLUTION = get_solution("softmax")
MISTAKE = fill_gaps("softmax", "return exps / exps.sum()")
FAILING_CHECK = "def test_added(expect):\n    expect('1', expected=2)"
requires_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and sockets")


def get_server_pid(cli):
    return cli.run_json("server", "status").get("pid")


def get_record_path(cli):
    return Path(cli.env["XDG_RUNTIME_DIR"], "neuronlings", "server.json")


def is_running(cli, pid):
    return pid in [process.pid for process in cli.list_processes()]


def build_blocking_source(marker):
    """Return a correct file whose first run writes its pid to `marker` and blocks."""
    return f"""{SOLUTION}
import os, pathlib, time
if not os.path.exists({str(marker)!r}):
    pathlib.Path({str(marker)!r}).write_text(str(os.getpid()))
    time.sleep(3000)
"""


def start_blocked_check(cli, marker):
    """Return a `check` process, and the pid of its blocked worker."""
    cli.save("softmax", build_blocking_source(marker))
    command = [COMMAND, "check", "softmax", "--time-limit", "3000"]
    process = subprocess.Popen(command, cwd=cli.root, env=cli.env, stdout=subprocess.DEVNULL)
    return process, int(wait_until(lambda: marker.exists() and marker.read_text()))


@pytest.fixture
def server_pid(cli):
    assert cli.check("softmax", SOLUTION)["status"] == "passed"
    return get_server_pid(cli)


def test_checks_and_watch_mode_share_one_server_until_it_is_stopped(cli, server_pid):
    assert cli.check("softmax", MISTAKE)["diagnosis"]["id"] == "whole_batch_sum"
    terminal = cli.spawn_terminal("watch", "softmax")
    terminal.wait_for_text("✗ softmax")
    assert psutil.Process(terminal.child.pid).children() == []
    assert f"pid {server_pid}" in cli.run("server", "status").stdout

    assert "stopped" in cli.run("server", "stop").stdout
    assert [process.pid for process in cli.list_processes()] == [terminal.child.pid]
    assert cli.run("server", "status").returncode == 1
    assert cli.run("server", "stop").returncode == 0
    cli.solve("softmax")
    assert terminal.wait_for_text("✓ softmax")


def test_an_editor_s_task_joins_the_server_of_the_command(cli, server_pid):
    command = [sys.executable, "-P", "-m", "checker", "check", "softmax", "--problems"]
    subprocess.run(command, cwd=cli.root, env=cli.env, capture_output=True, check=True)

    assert get_server_pid(cli) == server_pid


@pytest.mark.parametrize("env", [PRIVATE_SERVER, {"CI": "true"}])
def test_a_private_server_leaves_nothing(cli, tmp_path, env):
    (tmp_path / "tmp").mkdir()
    verdict = cli.check("softmax", SOLUTION, env=env | {"TMPDIR": str(tmp_path / "tmp")})

    assert verdict["status"] == "passed"
    assert cli.wait_for_no_processes()
    assert [*Path(cli.env["XDG_RUNTIME_DIR"]).iterdir(), *(tmp_path / "tmp").iterdir()] == []


@pytest.mark.parametrize(
    "name", ["NEURONLINGS_SERVER", "NEURONLINGS_SERVER_IDLE_SECONDS", "NEURONLINGS_START_METHOD"]
)
def test_an_invalid_setting_is_named(cli, name):
    result = cli.run("check", env={name: "maybe"})

    assert result.returncode == 2
    assert f"{name} must be" in result.stderr


def test_an_idle_server_exits_and_leaves_nothing(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("NEURONLINGS_SERVER_IDLE_SECONDS", raising=False)
    assert limits.get_server_idle_timeout() == 10 * 60
    (tmp_path / "tmp").mkdir()
    env = {"NEURONLINGS_SERVER_IDLE_SECONDS": "1", "TMPDIR": str(tmp_path / "tmp")}

    assert cli.check("softmax", SOLUTION, env=env)["status"] == "passed"
    assert cli.wait_for_no_processes()
    assert not get_record_path(cli).exists()
    assert list((tmp_path / "tmp").iterdir()) == []


def test_simultaneous_first_checks_end_up_on_one_server(cli):
    cli.save("softmax", f"{SOLUTION}\nimport psutil\nprint(psutil.Process().parent().ppid())")
    command = [COMMAND, "check", "softmax", "--json"]
    processes = [
        subprocess.Popen(command, cwd=cli.root, env=cli.env, stdout=subprocess.PIPE)
        for _ in range(5)
    ]
    verdicts = [json.loads(process.communicate()[0]) for process in processes]

    assert {verdict["status"] for verdict in verdicts} == {"passed"}
    assert {int(verdict["output"]) for verdict in verdicts} == {get_server_pid(cli)}


def test_a_worker_gets_the_environment_of_its_own_command(cli):
    source = f"{SOLUTION}\nimport os\nprint(os.getenv('FIRST'), os.getenv('SECOND'))"
    assert cli.check("softmax", source, env={"FIRST": "1"})["output"] == "1 None\n"
    pid = get_server_pid(cli)

    assert cli.check("softmax", source, env={"SECOND": "2"})["output"] == "None 2\n"
    assert get_server_pid(cli) == pid


def test_an_edited_course_replaces_the_server(cli_without_workspace, make_course):
    cli, env = cli_without_workspace, make_course("course", "neuron")
    cli.run("init", env=env)
    assert cli.check("neuron", get_solution("neuron"), env=env)["status"] == "passed"
    terminal = cli.spawn_terminal("watch", "neuron", env=env)
    terminal.wait_for_text("✓ neuron")
    pid = get_server_pid(cli)
    checks_path = Path(env["NEURONLINGS_COURSE"], "checks/ch01_neuron/test_neuron.py")
    original_checks = checks_path.read_text()

    append_text(checks_path, FAILING_CHECK)
    terminal.press("r")
    assert terminal.wait_for_text("✗ neuron")
    assert wait_until(lambda: not is_running(cli, pid))
    checks_path.write_text(original_checks)
    assert cli.run_json("check", "neuron", env=env)["status"] == "passed"


def test_another_course_replaces_the_server_and_its_clients_keep_working(cli, make_course):
    terminal = cli.spawn_terminal("watch", "softmax")
    terminal.wait_for_text("○ softmax", "checks pass")
    pid = get_server_pid(cli)

    assert cli.run_json("check", "neuron", env=make_course("course", "neuron"))["status"] == "todo"
    assert get_server_pid(cli) != pid
    cli.solve("softmax")
    terminal.wait_for_text("✓ softmax")
    terminal.press("q")
    assert wait_until(lambda: not is_running(cli, pid))


def test_a_changed_library_or_engine_replaces_the_server(cli, tmp_path):
    engine = shutil.copytree(Path(checker.__file__).parent, tmp_path / "checker")
    for name in ("course", "solutions"):
        (tmp_path / name).symlink_to(Path(checker.__file__).parent.parent / name)
    env, pids = {"PYTHONPATH": str(tmp_path)}, set()
    changes = (
        lambda: None,
        (tmp_path / "numpy-9.0.dist-info").mkdir,
        lambda: replace_text(engine / "evaluation" / "values.py", '"""', '"""Changed. '),
        lambda: env.update(OPENBLAS_CORETYPE="generic"),
    )
    for change in changes:
        change()
        assert cli.check("softmax", SOLUTION, env=env)["status"] == "passed"
        pids.add(get_server_pid(cli))

    assert len(pids) == len(changes)


def test_a_library_that_breaks_is_noticed(cli, tmp_path):
    (tmp_path / "libraries").mkdir()
    env = {"PYTHONPATH": str(tmp_path / "libraries")}
    assert cli.check("attention", get_solution("attention"), env=env)["status"] == "passed"
    (tmp_path / "libraries" / "torch.py").write_text("raise ImportError('torch is mocked out')")

    assert cli.run("check", "attention", env=env).returncode == 2


@requires_posix
@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGSTOP"])
def test_a_killed_or_hung_server_costs_no_verdict(cli, server_pid, signal_name):
    os.kill(server_pid, getattr(signal, signal_name))

    assert cli.check("softmax", MISTAKE)["diagnosis"]["id"] == "whole_batch_sum"
    assert get_server_pid(cli) not in (None, server_pid)
    if signal_name == "SIGSTOP":
        os.kill(server_pid, signal.SIGCONT)
    assert wait_until(lambda: not is_running(cli, server_pid))


@requires_posix
def test_stop_ends_a_hung_server(cli, server_pid):
    os.kill(server_pid, signal.SIGSTOP)

    assert cli.run("server", "stop").returncode == 0
    assert cli.wait_for_no_processes()


def test_a_check_survives_a_crash_of_its_server(cli, tmp_path):
    process, worker_pid = start_blocked_check(cli, tmp_path / "started")
    psutil.Process(get_server_pid(cli)).kill()

    assert process.wait(90) == 0
    assert wait_until(lambda: not is_running(cli, worker_pid))


def test_a_killed_client_leaves_no_run_behind(cli, tmp_path):
    process, worker_pid = start_blocked_check(cli, tmp_path / "started")
    pid = get_server_pid(cli)
    process.kill()
    process.wait()

    assert wait_until(lambda: not is_running(cli, worker_pid))
    assert get_server_pid(cli) == pid


@requires_posix
def test_a_stalled_connection_blocks_no_other_client(cli, server_pid):
    with Client(cli.run_json("server", "status")["address"]):
        assert cli.check("softmax", MISTAKE)["status"] == "failed"
    assert get_server_pid(cli) == server_pid


@requires_posix
@pytest.mark.parametrize("content", ["", "{", '{"pid": 1}'])
def test_a_damaged_record_is_replaced(cli, server_pid, content):
    get_record_path(cli).write_text(content)

    assert cli.check("softmax", MISTAKE)["status"] == "failed"
    assert get_server_pid(cli) not in (None, server_pid)


@requires_posix
def test_a_server_that_cannot_start_costs_no_verdict(cli):
    get_record_path(cli).parent.mkdir(0o700)
    get_record_path(cli).mkdir()

    assert cli.check("softmax", SOLUTION)["status"] == "passed"
    assert cli.wait_for_no_processes()


@requires_posix
def test_only_the_owner_can_connect(cli, server_pid):
    address = Path(cli.run_json("server", "status")["address"])
    for path in (address, address.parent, get_record_path(cli), get_record_path(cli).parent):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    assert psutil.Process(server_pid).net_connections("inet") == []
    with pytest.raises(AuthenticationError):
        Client(str(address), authkey=b"not the key")


@pytest.mark.skipif(not can_confine(), reason="needs Landlock")
def test_a_confined_submission_cannot_connect(cli, server_pid):
    source = f"""{SOLUTION}
import base64, json, pathlib
from multiprocessing.connection import Client
record = json.loads(pathlib.Path({str(get_record_path(cli))!r}).read_text())
try:
    Client(record["address"], authkey=base64.b64decode(record["authentication_key"]))
except EOFError, OSError:
    print("refused")
"""
    assert cli.check("softmax", source)["output"] == ""
    (verdict,) = cli.run_json("verify", "softmax", "--submission", ".")
    assert verdict["output"] == "refused\n"
    assert get_server_pid(cli) == server_pid
