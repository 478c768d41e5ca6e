import os
import shutil

import pytest
from hypothesis import settings

from tests.drivers import COURSE, CliDriver

# pytest-xdist already runs one test process per core.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def workspace_template(tmp_path_factory):
    """The output of one `neuronlings init`, which `cli` copies."""
    root = tmp_path_factory.mktemp("template")
    result = CliDriver(root, tmp_path_factory.mktemp("home")).run("init")
    assert result.returncode == 0, result.stderr
    return root


@pytest.fixture
def cli_without_workspace(tmp_path, tmp_path_factory):
    """A driver in an empty directory, whose name has a space and an accent."""
    root = tmp_path / "mes éxercices"
    root.mkdir()
    driver = CliDriver(root, tmp_path_factory.mktemp("home"))
    yield driver
    for terminal in driver.terminals:
        terminal.close()
    driver.stop_servers()
    assert driver.wait_for_no_processes()


@pytest.fixture
def cli(cli_without_workspace, workspace_template):
    """A driver in a new workspace of the built-in course."""
    shutil.copytree(workspace_template, cli_without_workspace.root, dirs_exist_ok=True)
    return cli_without_workspace


@pytest.fixture
def make_course(tmp_path):
    """Builds a course from some of chapter 1's exercises; returns the environment that names it."""

    def build_course(name, *exercise_names):
        chapter, directory = COURSE.chapters[0], tmp_path / name
        checks_directory = directory / "checks" / chapter.name
        shutil.copytree(chapter.checks_directory, checks_directory)
        shutil.copytree(chapter.solutions_directory, directory / "solutions" / chapter.name)
        shutil.copytree(COURSE.directory / "datasets", directory / "datasets")
        assets = (f'"{key}" = "{value}"\n' for key, value in COURSE.manifest.assets.items())
        (directory / "course.toml").write_text("".join(["[assets]\n", *assets]))
        config = f'title = "A neuron"\nexercises = {list(exercise_names)}\n'
        (checks_directory / "chapter.toml").write_text(config)
        return {"NEURONLINGS_COURSE": str(directory)}

    return build_course
