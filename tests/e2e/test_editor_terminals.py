"""Watch mode in an editor's integrated terminal, and links in other terminals."""

import json
import re

import pytest

from tests.drivers import fill_gaps, get_starter, wait_until

LINK_START = b"\x1b]8;"


@pytest.fixture
def log_path(tmp_path):
    path = tmp_path / "editor.log"
    path.touch()
    return path


@pytest.fixture
def install_tool(tmp_path, log_path):
    """`install_tool(path)` creates an editor's tool that logs its name and arguments."""

    def create_script(relative_path, last_command=":"):
        path = tmp_path / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\necho "{relative_path} $*" >> "{log_path}"\n{last_command}\n')
        path.chmod(0o755)

    return create_script


def spawn_in_editor(cli, tmp_path, program, *arguments, **variables):
    search_path = ":".join(str(tmp_path / name) for name in ("bin", "sbin", "remote-cli"))
    env = {"TERM_PROGRAM": program, "PATH": search_path, "EDITOR": "", **variables}
    return cli.spawn_terminal(*arguments, env=env)


def wait_for_calls(log_path, call_count):
    wait_until(lambda: log_path.read_text().count("\n") >= call_count, description="the editor")
    return log_path.read_text().splitlines()


def format_gap_location(cli, name):
    line = re.split(r"(?<=[=n] )\.\.\.", get_starter(name))[0].count("\n") + 1
    return f"{cli.get_path(name)}:{line}"


@pytest.mark.parametrize(
    ("program", "tools", "expected"),
    [
        ("vscode", ["bin/code"], "bin/code --goto"),
        ("vscode", ["bin/code", "remote-cli/code-server"], "remote-cli/code-server --goto"),
        ("zed", ["bin/zed", "bin/code"], "bin/zed"),
    ],
)
def test_each_new_exercise_opens_at_its_gap(
    cli, tmp_path, install_tool, log_path, program, tools, expected
):
    for tool in tools:
        install_tool(tool)
    terminal = spawn_in_editor(cli, tmp_path, program, "watch", "weighted_sum")
    wait_for_calls(log_path, 1)
    cli.solve("weighted_sum")
    terminal.wait_for_text("✓ weighted_sum")
    terminal.press("n")

    assert wait_for_calls(log_path, 2) == [
        f"{expected} {format_gap_location(cli, name)}"
        for name in ("weighted_sum", "choose_weights")
    ]
    assert LINK_START not in terminal.raw_output


@pytest.mark.parametrize("tool", ["bin/cursor", "app/bin/cursor"])
def test_fork_of_vs_code_opens_its_own_window(cli, tmp_path, install_tool, log_path, tool):
    install_tool("bin/code")
    install_tool(tool)
    (tmp_path / "app").mkdir(exist_ok=True)
    (tmp_path / "app/product.json").write_text(json.dumps({"applicationName": "cursor"}))
    askpass_path = str(tmp_path / "app/extensions/git/dist/askpass-main.js")

    spawn_in_editor(cli, tmp_path, "vscode", VSCODE_GIT_ASKPASS_MAIN=askpass_path)

    assert wait_for_calls(log_path, 1)[0].startswith(f"{tool} --goto ")


@pytest.mark.parametrize("arguments", ["--no-editor", "watch --no-editor", "--no-editor watch"])
def test_no_editor_leaves_only_key_e(cli, tmp_path, install_tool, log_path, arguments):
    install_tool("bin/code")
    terminal = spawn_in_editor(cli, tmp_path, "vscode", *arguments.split())
    terminal.wait_for_text("checks pass")
    terminal.press("n", "n")
    terminal.wait_for_text("○ weighted_sum", "checks pass")
    assert log_path.read_text() == ""

    terminal.press("e")

    location = format_gap_location(cli, "weighted_sum")
    assert wait_for_calls(log_path, 1) == [f"bin/code --goto {location}"]


def test_tool_that_does_not_exit_blocks_neither_keys_nor_quit(
    cli, tmp_path, install_tool, log_path
):
    install_tool("bin/code", f'while [ -e "{log_path}" ]; do /bin/sleep 0.1; done')
    terminal = spawn_in_editor(cli, tmp_path, "vscode")
    wait_for_calls(log_path, 1)
    terminal.press("n", "n")
    terminal.wait_for_text("○ weighted_sum")
    terminal.press("q")

    assert terminal.wait_for_exit() == 0
    log_path.unlink()


def test_missing_tool_is_silent_and_zfs_daemon_is_not_zed(cli, tmp_path, install_tool, log_path):
    install_tool("sbin/zed")
    terminal = spawn_in_editor(cli, tmp_path, "zed")
    terminal.wait_for_text("checks pass", "its lesson")
    terminal.press("n", "n")
    terminal.wait_for_text("○ weighted_sum", "checks pass")

    assert b"No editor" not in terminal.raw_output
    assert log_path.read_text() == ""


@pytest.mark.parametrize("command", ["watch", "check", "verify"])
def test_path_links_to_percent_encoded_file(cli, command):
    cli.save("softmax", fill_gaps("softmax", "return exps"))
    terminal = cli.spawn_terminal(command, "softmax")
    terminal.wait_for_text("✗ softmax", "exercises/ch03_softmax/softmax.py:")

    links = re.findall(rb"\x1b]8;id=\d*[^;]*;(.*?)\x1b\\(.*?)\x1b]8;;", terminal.raw_output)

    assert {url.decode() for url, _ in links} == {cli.get_path("softmax").as_uri()}
    assert b"mes%20%C3%A9xercices" in links[-1][0]
    assert re.fullmatch(rb"exercises/ch03_softmax/softmax.py:\d+", links[-1][1])


def test_unchanged_link_is_not_repainted(cli):
    terminal = cli.spawn_terminal("watch", "softmax")
    terminal.wait_for_text("checks pass")
    terminal.raw_output = b""

    terminal.press("b", "b", "q")  # repaints a screen that has one page

    assert terminal.wait_for_exit() == 0
    assert b"\x1b[H" in terminal.raw_output
    assert LINK_START not in terminal.raw_output


def test_pipe_and_dumb_terminal_get_no_link(cli):
    terminal = cli.spawn_terminal("check", env={"TERM": "dumb"})
    terminal.wait_for_exit()
    log = cli.run("check", env={"FORCE_COLOR": "1"}).stdout.encode()

    for output in (terminal.raw_output, log):
        assert b"welcome.py" in output
        assert LINK_START not in output
