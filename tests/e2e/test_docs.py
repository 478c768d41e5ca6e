"""The docs' commands run, and their statements match the product."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import cli
from checker.core import limits
from docs import export
from tests.drivers import COMMAND, COURSE

PROJECT_ROOT = Path(__file__).parents[2]
PAGES = [PROJECT_ROOT / "README.md", *sorted((PROJECT_ROOT / "docs").glob("*.md"))]
# Blocks marked `sh` are run. The README's, marked `bash`, install things: `.ci/run` runs those.
SCRIPTS = {
    page.name: "\n".join(blocks)
    for page in PAGES
    if (blocks := re.findall(r"```sh\n(.*?)```", page.read_text(), re.S))
}


def read_page(name):
    return (PROJECT_ROOT / "docs" / name).read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page_name", SCRIPTS)
def test_page_commands_run_in_empty_directory(cli_without_workspace, page_name):
    search_path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["sh", "-ec", SCRIPTS[page_name]],
        cwd=cli_without_workspace.root,
        env=cli_without_workspace.env | {"PATH": search_path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )

    assert result.returncode == 0, result.stdout[-2000:] + result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())

    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_command_and_option_is_documented():
    manual = read_page("commands.md") + read_page("training.md")
    commands = dict(typer.main.get_command(cli.app).commands)
    for group in ("dev", "server"):
        commands |= {f"{group} {name}": item for name, item in commands[group].commands.items()}

    for name, command in commands.items():
        options = [parameter.opts[0] for parameter in command.params]
        expected = [f"`{name}", *(option for option in options if option.startswith("--"))]
        assert [text for text in expected if text not in manual] == []


def test_syllabus_is_current():
    assert read_page("syllabus.md") == export.format_syllabus(COURSE)


def test_documented_limits_match_constants():
    page = read_page("limits.md")
    training_timeout = COURSE.exercises_by_name["numpy_mlp"].config.timeout_seconds
    figure_timeouts = (limits.FIGURE_TIMEOUT_SECONDS, limits.TRAINING_FIGURE_TIMEOUT_SECONDS)

    assert f"{limits.DEFAULT_TIMEOUT_SECONDS:g} s; {training_timeout:g} s" in page
    assert "{:g} s; {:g} s".format(*figure_timeouts) in page
    assert f"{limits.DEFAULT_MEMORY_LIMIT_MB // 1024} GB" in page
    assert f"{limits.MAX_OUTPUT_BYTES:,} bytes" in page
    assert f"{limits.MAX_FILE_BYTES // 1000} kB" in page
