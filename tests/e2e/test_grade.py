"""Assignments, `grade`, the job matrix and Gradescope."""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from checker.workspace import templates
from tests.drivers import COURSE, fill_gaps, get_solution
from tests.workspace_helpers import copy_stored_workspace, read_tree

MISTAKE = fill_gaps("softmax", "return exps / exps.sum()")


@pytest.fixture
def teacher(cli_without_workspace):
    return cli_without_workspace


def submit(root, **sources):
    for name, source in sources.items():
        path = root / COURSE.exercises_by_name[name].path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)


def read_gradebook(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def read_verdicts(path):
    return {verdict["exercise"]: verdict for verdict in json.loads(path.read_bytes())}


def test_assignment_drives_list_watch_and_the_workflow(cli):
    assert cli.run("init", "--assignment", "softmax,accuracy").returncode == 0
    workflow = (cli.root / templates.WORKFLOW_PATH).read_text()
    [command] = re.findall(r"neuronlings (verify.*) > result.json", workflow)

    assert "torch" not in workflow
    assert "cache: pip" in workflow
    assert cli.run(*command.split()).returncode == 1
    cli.solve("softmax")
    cli.save("welcome", "not assigned(")
    assert cli.run("verify", "--started").returncode == 1
    assert "Assignment softmax,accuracy: 1 of 2 " in cli.run("list").stdout
    cli.spawn_terminal().wait_for_text("accuracy", "1/2 assigned", "q quit")
    cli.solve("accuracy")
    assert cli.run(*command.split()).returncode == 0


def test_assignment_is_replaced_by_init_and_kept_by_update(cli):
    for selection in ("1-2", "2,attention"):
        cli.run("init", "--assignment", selection)
    cli.run("update")
    record = {path.name: path.read_bytes() for path in cli.root.glob(".neuronlings/assignment/*")}

    assert record == {"2": b"", "attention": b""}
    assert "neuronlings[torch]" in (cli.root / templates.WORKFLOW_PATH).read_text()


def test_lesson_takes_a_selection(teacher):
    lessons = [teacher.run("lesson", selection).stdout.strip() for selection in ("1", "2", "1-2")]

    assert lessons[2].split() == [*lessons[0].split(), *lessons[1].split()]


def test_grade_checks_every_kind_of_submission_and_writes_nothing_into_them(teacher):
    root = teacher.root / "class"
    solved = {name: get_solution(name) for name in ("softmax", "graph_order")}
    submit(root / "ada", **solved)
    (root / "ada/.neuronlings").mkdir()
    (root / "ada/.neuronlings/course.json").write_text('{"location": "./missing"}')
    (root / "ada/.neuronlings/progress.json").write_text('{"format": 3}')
    copy_stored_workspace("format_1", root / "bo")
    shutil.make_archive(root / "cy", "zip", root, "bo")
    submit(root / "di", softmax=MISTAKE)
    submit(root / "ed", **solved | {"softmax": "while True: pass"})
    submit(root / "fay", **solved | {"graph_order": "import os; os.abort()"})
    tree = read_tree(root)
    options = ("--assignment", "softmax,graph_order", "--time-limit", "1")
    result = teacher.run("grade", "class", *options, "--csv", "grades.csv")

    assert result.returncode == 0, result.stderr
    assert read_gradebook(teacher.root / "grades.csv") == [
        ["learner", "passed", "of", "ch03_softmax", "ch06_autograd"],
        ["ada", "2", "2", "1", "1"],
        *([name, "1", "2", "0", "1"] for name in ("bo", "cy")),
        ["di", "0", "2", "0", "0"],
        ["ed", "1", "2", "0", "1"],
        ["fay", "1", "2", "1", "0"],
    ]
    assert re.search(r"3 +softmax +whole_batch_sum", result.stdout)
    assert read_tree(root) == tree


@pytest.mark.parametrize("start_method", ["fork", "spawn"] if sys.platform == "linux" else [])
def test_learners_share_no_state_and_get_no_environment_variables(teacher, start_method):
    root, shared_path = teacher.root / "class", teacher.root / "shared"
    shared_path.write_text("unchanged")
    side_effects = f"""
import contextlib, os, numpy
for pid in ("self", os.getppid()):
    with contextlib.suppress(OSError), open(f"/proc/{{pid}}/environ") as file:
        print("leaked" if "TEACHER_TOKEN" in file.read() else "", end="")
print(os.environ.get("TEACHER_TOKEN"))
for path in {(str(shared_path), str(root / "bo/exercises/ch03_softmax/softmax.py"))!r}:
    with contextlib.suppress(OSError), open(path, "w"):
        pass
numpy.exp = numpy.sum = None
"""
    submit(root / "ada", softmax=side_effects)
    submit(root / "al", softmax="import os; os.kill(os.getppid(), 9)")
    submit(root / "bo", softmax=get_solution("softmax"))
    env = {"TEACHER_TOKEN": "dummy", "NEURONLINGS_START_METHOD": start_method}
    options = ("--assignment", "softmax", "--results", "results")
    result = teacher.run("grade", "class", *options, env=env)

    assert read_verdicts(teacher.root / "results/ada.json")["softmax"]["output"] == "None\n"
    assert read_verdicts(teacher.root / "results/bo.json")["softmax"]["status"] == "passed"
    assert shared_path.read_text() == "unchanged" or "cannot confine" in result.stderr


def test_each_learner_gets_an_empty_pytest_directory(teacher, make_course):
    env = make_course("course", "neuron")
    Path(env["NEURONLINGS_COURSE"], "checks/ch01_neuron/test_neuron.py").write_text(
        "def test_directory_is_empty(submission, tmp_path):\n"
        "    (tmp_path.parent / 'marker').touch(exist_ok=False)\n"
    )
    for name in ("ada", "bo"):
        submit(teacher.root / "class" / name, neuron=f"{get_solution('neuron')}# {name}\n")
    teacher.run("grade", "class", "--assignment", "1", "--csv", "grades.csv", env=env)

    assert [row[1] for row in read_gradebook(teacher.root / "grades.csv")[1:]] == ["1", "1"]


def test_report_merges_the_shards_of_a_job_matrix(teacher):
    for number, name in enumerate(("ada", "bo", "cy", "di", "lab 1")):
        source = get_solution("softmax") if number % 2 else MISTAKE
        submit(teacher.root / "class" / name, softmax=f"{source}# {name}\n")
    options = ("grade", "class", "--assignment", "softmax")
    terminal = teacher.spawn_terminal(*options, "--csv", "whole.csv")
    for index in (1, 2):
        teacher.run(*options, "--shard", f"{index}/2", "--results", f"results/shard-{index}")
    result = teacher.run("report", "results", "--csv", "merged.csv")

    assert (terminal.wait_for_exit(), result.returncode) == (0, 0)
    assert b"5 of 5 distinct files" in terminal.raw_output
    assert len({path.parent for path in teacher.root.glob("results/*/*.json")}) == 2
    assert read_gradebook(teacher.root / "merged.csv") == read_gradebook(teacher.root / "whole.csv")
    assert [row[1] for row in read_gradebook(teacher.root / "merged.csv")[1:]] == list("01010")


def test_missing_library_is_an_error_and_not_a_grade(teacher, tmp_path):
    (tmp_path / "torch.py").write_text("raise ImportError('not installed')")
    submit(teacher.root / "class/ada", attention=get_solution("attention"))
    options = ("--assignment", "attention", "--csv", "grades.csv")
    result = teacher.run("grade", "class", *options, env={"PYTHONPATH": str(tmp_path)})

    assert result.returncode == 2
    assert "Nothing was graded" in result.stderr
    assert not (teacher.root / "grades.csv").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the autograder is for Linux")
def test_autograder_zip_runs_on_its_own_code(teacher, tmp_path):
    root = tmp_path / "autograder"
    teacher.run("autograder", "autograder.zip", "--assignment", "neuron,softmax,accuracy")
    with zipfile.ZipFile(teacher.root / "autograder.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    setup_script = (root / "source/setup.sh").read_text()
    assert "--python 3.15" in setup_script
    assert "torch" not in setup_script + (root / "source/requirements.txt").read_text()
    script = (root / "source/run_autograder").read_text()
    script = script.replace("/autograder/venv/bin/python", shlex.quote(sys.executable))
    script = script.replace(" /autograder/", f" {shlex.quote(str(root))}/")
    (root / "source/checker/builtin/course/course.toml").write_text(
        COURSE.manifest_path.read_text().replace('id = "neuronlings"', 'id = "bundled"')
    )
    submit(root / "submission/work", neuron=get_solution("neuron"), softmax=MISTAKE)
    subprocess.run(["bash", "-c", script], cwd=root, env=teacher.env, check=True)
    results = json.loads((root / "results/results.json").read_bytes())

    assert (results["score"], results["extra_data"]["neuronlings"]["course"]) == (1, "bundled")
    scores = [(test["name"], test["score"], test["max_score"]) for test in results["tests"]]
    assert scores == [("neuron", 1, 1), ("softmax", 0, 1), ("accuracy", 0, 1)]
    message = COURSE.exercises_by_name["softmax"].config.mistakes["whole_batch_sum"].message
    assert message in results["tests"][1]["output"]


@pytest.mark.parametrize(
    "command",
    [
        "verify --solutions neuron --gradescope",
        "autograder --assignment 1",
        "grade . --assignment 1 --csv",
    ],
)
def test_no_other_file_is_overwritten(teacher, command):
    (teacher.root / "mine").write_text('{"score": 1}')

    assert teacher.run(*command.split(), "mine").returncode == 2
    assert (teacher.root / "mine").read_text() == '{"score": 1}'
