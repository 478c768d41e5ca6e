"""`dev new`, `dev check`, `dev show` and `dev starters`, on the template course."""

import shutil
import subprocess
import sys

import pytest

from checker.authoring.scaffold import copy_template
from checker.core.results import ExitStatus
from tests.courses import append_text, follow_page, replace_text

CHECKS = "checks/ch01_entropy"
FAULTY_CONFIG = """
[mistakes.equivalent]
message = "No."
replace = [{ old = "-np.sum(", new = "0 - np.sum(" }]

[mistakes.same_as_base_2]
message = "No."
gap = "return -probabilities @ np.log2(probabilities)"

[[alternative_solutions]]
gap = "return 0.0"

[[equivalent_mutants]]
reason = "No."
mutants = ["a -> b"]
"""
STALE_CONFIG = """
[mistakes.stale]
message = "No."
replace = [{ old = "absent", new = "" }]

[mistakes.also_stale]
message = "No."
gaps.2 = "pass"
"""
WEAK_CHECKS = """
import numpy as np

def test_weak(expect):
    expect("entropy(probabilities)", {"probabilities": np.ones(1)})
"""


@pytest.fixture
def author(cli_without_workspace):
    """A driver in the directory of a new course."""
    copy_template(cli_without_workspace.root)
    return cli_without_workspace


def test_a_new_course_passes_its_validation_and_plain_pytest(cli_without_workspace):
    cli, directory = cli_without_workspace, cli_without_workspace.root / "ML 2027"
    assert cli.run("dev", "new", directory).returncode == 0

    result = cli.run("dev", "check", "--mutants", cwd=directory / CHECKS)
    pytest_result = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=directory, env=cli.env, capture_output=True, text=True
    )

    assert result.returncode == 0, result.stdout + result.stderr
    assert "2 exercises: 2 starters, 2 solutions" in result.stdout
    assert "0 survivors" in result.stdout
    assert "5 passed" in pytest_result.stdout


def test_dev_new_overwrites_nothing(cli_without_workspace):
    path = cli_without_workspace.root / "helpers.py"
    path.write_text("original")

    result = cli_without_workspace.run("dev", "new", ".")

    assert result.returncode == ExitStatus.USAGE_ERROR
    assert "helpers.py already exists" in result.stderr
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "original"


def test_the_tutorial_works_as_written(cli_without_workspace):
    output = follow_page(cli_without_workspace, "writing-an-exercise.md")

    for text in ("2 passed", "Fair dice", "2 to the entropy", "1 exercises", "0 survivors"):
        assert text in output
    assert (cli_without_workspace.root / "learner/exercises/ch01_entropy/perplexity.py").is_file()


def test_every_fault_is_reported_in_one_run(author):
    append_text(author.root / CHECKS / "entropy.toml", FAULTY_CONFIG)
    append_text(author.root / CHECKS / "test_entropy.py", "def build_figures(_): raise KeyError")
    append_text(author.root / CHECKS / "predictive_entropy.toml", STALE_CONFIG)
    append_text(author.root / "solutions/ch01_entropy/README.md", "**Surprisal**")

    result = author.run("dev", "check", "--mutants")

    assert result.returncode == ExitStatus.NOT_PASSED
    for text in (
        "ch01_entropy: the lesson's bold term 'Surprisal'",
        "entropy: mistake 'equivalent' has status passed",
        "entropy: mistake 'same_as_base_2' has status failed",
        "`stale` does not fit the solution",
        "entropy: alternative solution 'alternative3' has status failed",
        "entropy: 'a -> b' is listed in `equivalent_mutants`, but no such mutant passes",
        "entropy: the solution: No figure",
        "`also_stale` does not fit the solution",
    ):
        assert text in result.stdout


def test_a_passing_mutant_is_a_survivor_unless_it_is_declared_equivalent(author):
    (author.root / CHECKS / "test_entropy.py").write_text(WEAK_CHECKS)

    output = author.run("dev", "check", "entropy", "--mutants").stdout

    assert output.count(" survives. ") > 0
    assert f" 1 equivalent, {output.count(' survives. ')} survivors" in output


def test_checks_that_do_not_load_are_one_problem(author):
    append_text(author.root / CHECKS / "test_entropy.py", "import nowhere")

    output = author.run("dev", "check", "entropy").stdout

    assert "nowhere" in output
    assert output.endswith("\n1 problems\n")


def test_naming_a_chapter_ignores_the_exercise_files_of_others(author):
    (other_directory := author.root / "checks/ch02_other").mkdir()
    (other_directory / "chapter.toml").write_text('title = "Other"\nexercises = ["other"]')
    (other_directory / "other.toml").write_text("[unclosed")
    (author.root / "solutions/ch02_other").mkdir()
    (author.root / "solutions/ch02_other/other.py").write_text("")
    (other_directory / "test_other.py").write_text("def (")

    assert author.run("dev", "check", "1").stdout.endswith("\n0 problems\n")
    assert "other.toml:1: " in author.run("dev", "check", "2").stdout


def test_a_fault_in_the_structure_is_a_usage_error(author, tmp_path):
    mistyped_path = tmp_path / "mistyped"
    result = author.run(
        "dev", "check", cwd=tmp_path, env={"NEURONLINGS_COURSE": str(mistyped_path)}
    )
    assert result.returncode == ExitStatus.USAGE_ERROR
    assert str(mistyped_path) in result.stderr

    shutil.copytree(author.root / CHECKS, author.root / "checks/ch02_copy")
    result = author.run("dev", "check")
    assert result.returncode == ExitStatus.USAGE_ERROR
    assert "already an exercise" in result.stderr


def test_dev_show_renders_a_file_and_refuses_an_unknown_variant(author):
    source = (author.root / "solutions/ch01_entropy/entropy.py").read_text()
    (author.root / "[bold].py").write_text(source.replace("return -", "return "))

    output = author.run("dev", "show", "entropy", "[bold].py", "solution").stdout
    result = author.run("dev", "show", "entropy", "absent")

    for text in ("[bold].py: page 1", "must be negated", "A coin's entropy", "✓ entropy"):
        assert text in " ".join(output.split())
    assert result.returncode == ExitStatus.USAGE_ERROR
    assert "'absent' is not starter" in result.stderr


def test_dev_starters_writes_only_what_differs(author):
    path = "exercises/ch01_entropy/entropy.py"
    assert author.run("dev", "starters", "--check").returncode == ExitStatus.NOT_PASSED
    assert not (author.root / "exercises").exists()
    assert len(author.run("dev", "starters").stdout.splitlines()) == 3

    replace_text(author.root / path, "TODO", "DONE")

    assert author.run("dev", "starters").stdout == f"{path}\n"
    assert author.run("dev", "starters", "--check").returncode == ExitStatus.PASSED
