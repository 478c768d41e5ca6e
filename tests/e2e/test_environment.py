"""Signals, unusual terminals, closed pipes and a missing torch."""

import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.drivers import COMMAND, COURSE, PRIVATE_SERVER, fill_gaps, get_solution, wait_until

EXIT_ALTERNATE_SCREEN, SHOW_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"
BATCH_SUM_MISTAKE = fill_gaps("softmax", "return exps / exps.sum()")


@pytest.fixture
def busy_terminal(cli):
    """Watch mode, with a check that does not end."""
    cli.save("softmax", "while True: pass")
    terminal = cli.spawn_terminal("watch", "softmax", "--time-limit", "3000", env=PRIVATE_SERVER)
    terminal.wait_for_text("Running")
    return terminal


@pytest.fixture
def env_without_torch(tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('torch is mocked out')")
    return {"PYTHONPATH": str(tmp_path)}


def kill_hosts(cli):
    """Kill the hosts of the shared server, and return how many there were."""
    children = psutil.Process(cli.run_json("server", "status")["pid"]).children()
    hosts = []
    for child in children:
        with suppress(psutil.Error):
            if "spawn_main" in " ".join(child.cmdline()):
                child.kill()
                hosts.append(child)
    return len(hosts)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_signal_during_check_restores_terminal(busy_terminal, name):
    busy_terminal.child.kill(getattr(signal, name))

    assert busy_terminal.wait_for_exit() == 128 + getattr(signal, name)
    assert EXIT_ALTERNATE_SCREEN in busy_terminal.raw_output
    assert SHOW_CURSOR in busy_terminal.raw_output
    assert busy_terminal.child.getecho()
    assert b"Traceback" not in busy_terminal.raw_output


def test_closed_terminal_leaves_no_process(cli, busy_terminal):
    busy_terminal.child.ptyproc.fileobj.close()

    assert cli.wait_for_no_processes()


def test_killed_watcher_leaves_no_process(cli, busy_terminal):
    busy_terminal.child.kill(signal.SIGKILL)

    assert cli.wait_for_no_processes()


def test_ctrl_c_while_torch_loads_exits_cleanly(cli):
    terminal = cli.spawn_terminal("watch", "torch_untrained")
    terminal.wait_for_text("q quit")
    terminal.child.sendintr()

    assert terminal.wait_for_exit() == 130
    assert b"Traceback" not in terminal.raw_output


def test_killed_host_is_replaced_between_and_during_checks(cli, tmp_path):
    terminal = cli.spawn_terminal("watch", "softmax", "--time-limit", "3000")
    terminal.wait_for_text("○ softmax", "checks pass")
    assert kill_hosts(cli)
    terminal.press("r")
    cli.save("softmax", BATCH_SUM_MISTAKE)
    terminal.wait_for_text("✗ softmax", "^^^^")

    marker = tmp_path / "started"  # the first run of this file blocks, and a retry does not
    cli.save(
        "softmax",
        f"{get_solution('softmax')}\nimport os, time\nif not os.path.exists({str(marker)!r}):\n"
        f"    os.mkdir({str(marker)!r})\n    time.sleep(3000)\n",
    )
    wait_until(lambda: terminal.text and marker.exists())
    assert kill_hosts(cli)
    assert terminal.wait_for_text("✓ softmax")
    assert b"was killed" not in terminal.raw_output


def test_watch_mode_without_terminal_checks_once(cli):
    result = cli.run()

    assert result.returncode == 1
    assert "checks pass" in result.stdout
    assert "needs a terminal" in result.stderr
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize("command", ["list", "check", "verify 1", "list --json"])
def test_closed_pipe_prints_no_error(cli, command):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([COMMAND, *command.split()], cwd=cli.root, env=cli.env, **pipes) as child:
        child.stdout.close()
        assert child.stderr.read() == b""


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("ascii", "untrained_model"), ("cp1252", "sigmoid"), ("cp437", "value_tanh")],
)
def test_legacy_encoding_gets_ascii_symbols(cli, encoding, name):
    cli.solve(name)
    env = cli.env | {"PYTHONIOENCODING": encoding}
    result = subprocess.run([COMMAND, "check", name], cwd=cli.root, env=env, capture_output=True)

    assert result.returncode == 0
    assert f"+ {name}" in result.stdout.decode(encoding)
    assert b"??" not in result.stdout


def test_no_color_keeps_meaning_in_text(cli):
    cli.save("softmax", BATCH_SUM_MISTAKE)
    terminal = cli.spawn_terminal("watch", "softmax", env={"NO_COLOR": "1"})
    terminal.wait_for_text("✗ softmax", "^^^^")

    colors = {cell.fg for row in terminal.screen.buffer.values() for cell in row.values()}
    assert colors == {"default"}


def test_dumb_terminal_gets_no_escape_codes(cli):
    terminal = cli.spawn_terminal("watch", "softmax", env={"TERM": "dumb"})
    terminal.wait_for_text("○ softmax", "checks pass")
    cli.solve("softmax")
    terminal.wait_for_text("✓ softmax")
    terminal.press("q")

    assert terminal.wait_for_exit() == 0
    assert b"\x1b" not in terminal.raw_output


def test_diagnosis_stays_visible_at_40_columns_and_after_resize(cli):
    message = COURSE.exercises_by_name["softmax"].config.mistakes["whole_batch_sum"].message
    cli.save("softmax", BATCH_SUM_MISTAKE)
    terminal = cli.spawn_terminal("watch", "softmax", size=(40, 24))
    terminal.wait_for_text(message, "q quit", "Guess first")
    terminal.press(" ")
    terminal.resize(160, 50)

    assert wait_until(lambda: "q quit" in terminal.text.split("\n")[49])
    assert terminal.wait_for_text(message, "Ankle boot")


@pytest.mark.parametrize("start_method", ["", "spawn"])
def test_missing_torch_gets_install_advice(cli, env_without_torch, start_method):
    env = env_without_torch | {"NEURONLINGS_START_METHOD": start_method}
    assert cli.check("softmax", get_solution("softmax"), env=env)["status"] == "passed"
    result = cli.run("check", "torch_untrained", env=env)

    assert result.returncode == 2
    assert "--upgrade torch torchvision" in " ".join(result.stdout.split())
    assert "pip install" in cli.run("train", "mlp", env=env).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="spawning a worker per exercise takes minutes")
def test_chapters_1_to_8_pass_without_torch(cli_without_workspace, env_without_torch):
    count = sum(len(chapter.exercises) for chapter in COURSE.chapters[:8])
    result = cli_without_workspace.run("verify", "--solutions", *range(1, 9), env=env_without_torch)

    assert f"{count} of {count} exercises pass" in result.stdout
