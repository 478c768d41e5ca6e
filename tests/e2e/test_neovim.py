"""Real Neovim in a terminal of 80 by 24, with the manual's configuration."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.courses import DOCS_DIRECTORY
from tests.drivers import COMMAND

NEOVIM = shutil.which("nvim")


@pytest.mark.skipif(not NEOVIM, reason="nvim is not on PATH")
def test_documented_configuration_shows_verdicts_shapes_hints_and_glossary(cli, tmp_path):
    page = (DOCS_DIRECTORY / "language-server.md").read_text()
    (config_path := tmp_path / "init.lua").write_text(re.search(r"```lua\n(.*?)```", page, re.S)[1])
    cli.run("init")
    env = {"PATH": f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"}
    arguments = ("-n", "-u", config_path, cli.get_path("softmax"))
    terminal = cli.spawn_terminal(*arguments, command=NEOVIM, env=env)
    terminal.wait_for_text("I:1")
    terminal.press("]dzz")
    terminal.wait_for_text("Not started yet.")

    terminal.press("Sreturn exps / exps.sum()\x1b", ":w\r")
    terminal.wait_for_text("`exps` is divided by the sum of the whole batch.", "yours", "exps (2,")

    terminal.press("gra")
    terminal.wait_for_text("1: Show hint 1 of 3")
    terminal.press("1\r")
    terminal.wait_for_text("Hint 1 of 3: `exps` is ready.")

    terminal.press("$iaxis=-1, keepdims=True\x1b", ":w\r")
    terminal.wait_for_text("passed:", without="Hint 1")

    terminal.press("?def soft\r", "wK")
    terminal.wait_for_text("The function that turns logits into a distribution")

    terminal.press(":q\r")
    assert terminal.wait_for_exit() == 0
    assert cli.get_statuses()["softmax"] == "passed"
