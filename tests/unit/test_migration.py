"""A format 1 workspace opens with all its exercises, passes, hints and backups."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from checker.catalog import Course
from checker.core.errors import UserError
from checker.workspace import backups, templates
from checker.workspace.courses import load_workspace_course
from checker.workspace.sync import SyncAction, sync_workspace
from tests.drivers import COURSE, get_starter
from tests.workspace_helpers import (
    EXERCISES,
    PROJECT_DIRECTORY,
    copy_stored_workspace,
    open_workspace,
    read_tree,
)

# Kills a forked migration before its first file operation, the next one before its second, ...
KILL_SCRIPT = """
import itertools, os, shutil, sys
from pathlib import Path
from checker.workspace import Workspace, find_default_course

template, course = Path(sys.argv[1]), find_default_course()

def prepare_migration(name):
    root = shutil.copytree(template, template.with_name(name))
    return Workspace(root, course, print).get_passed_files

prepare_migration("complete")()
for limit in itertools.count():
    run, counter = prepare_migration(f"killed-{limit}"), itertools.count()

    def kill_at_limit(event, arguments):
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (is_write or event in ("os.rename", "os.remove")) and next(counter) == limit:
            os._exit(9)

    if os.fork() == 0:
        sys.addaudithook(kill_at_limit)
        run()
        os._exit(0)
    if os.wait()[1] == 0:
        break
"""


@pytest.fixture(autouse=True)
def isolate_user_directories(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("NEURONLINGS_COURSE", raising=False)


@pytest.fixture
def root(tmp_path):
    return copy_stored_workspace("format_1", tmp_path / "workspace")


def migrate_workspace(root, course=COURSE):
    with open_workspace(root, course).lock():
        return open_workspace(root, course)


def describe_workspace(workspace, names=tuple(EXERCISES)):
    """Return everything that a command can read from `workspace`."""
    exercises = [EXERCISES[name] for name in names]
    return {
        "statuses": workspace.get_statuses(),
        "current": workspace.resolve_exercise().name,
        "sources": [workspace.read_source(exercise) for exercise in exercises],
        "untouched": [exercise.name for exercise in exercises if workspace.is_untouched(exercise)],
        "hints": [workspace.get_next_hint_level(exercise) for exercise in exercises],
    }


def test_reading_writes_nothing_and_agrees_with_the_migrated_workspace(root):
    tree = read_tree(root)
    description = describe_workspace(open_workspace(root))
    assert read_tree(root) == tree
    assert describe_workspace(migrate_workspace(root)) == description


def test_passes_hints_and_the_current_exercise_are_kept(root):
    checked = json.loads((root / ".neuronlings/progress.json").read_bytes())["checked"]
    workspace = migrate_workspace(root)
    statuses = {name: value for name, value in workspace.get_statuses().items() if value != "todo"}
    assert statuses == {name: entry.split()[0] for name, entry in checked.items()}
    assert workspace.get_next_hint_level(EXERCISES["graph_order"]) == 3
    assert workspace.resolve_exercise().name == "softmax"
    assert json.loads(workspace.progress.marker_path.read_bytes()) == {"format": 2}


def test_everything_that_is_replaced_is_kept(root):
    tree = read_tree(root)
    issued_texts = json.loads(tree[".neuronlings/issued.json"]).values()
    migrate_workspace(root)
    remaining_contents = {*read_tree(root).values(), *map(str.encode, issued_texts)}
    assert [path for path, content in tree.items() if content not in remaining_contents] == []


@pytest.mark.parametrize("removed", [[], ["issued.json"], ["issued.json", "progress.json"]])
def test_an_untouched_starter_becomes_the_current_one(root, removed):
    for name in removed:
        (root / ".neuronlings" / name).unlink()
    workspace = migrate_workspace(root)
    assert (root / EXERCISES["deep_mlp"].path).read_text() == get_starter("deep_mlp")
    assert (root / COURSE.chapters[2].lesson_path).read_text() == COURSE.chapters[2].lesson
    assert b"def normalize_rows" in workspace.read_source(EXERCISES["rows_and_columns"])
    assert b"# a note, and no code yet" in workspace.read_source(EXERCISES["train_neuron"])
    assert workspace.is_untouched(EXERCISES["train_neuron"])


def test_a_project_clone_without_a_state_directory_is_renamed_the_same(root, tmp_path):
    clone = shutil.copytree(root, tmp_path / "clone", ignore=shutil.ignore_patterns(".*"))
    migrate_workspace(root), migrate_workspace(clone)
    assert read_tree(clone / "exercises") == read_tree(root / "exercises")


def test_a_script_of_the_learner_is_renamed(root):
    (root / "demo.py").write_text("from exercises.ch08_training.symmetry import start as f\n")
    migrate_workspace(root)
    assert "import init_parameters as f" in (root / "demo.py").read_text()


def test_a_format_1_backup_is_renamed_and_a_format_2_backup_is_not(root):
    workspace, exercise = migrate_workspace(root), EXERCISES["graph_order"]
    backups.restore_exercise(workspace, exercise)
    assert b"def topological_sort(root" in workspace.read_source(exercise)
    assert b"# my first version" in workspace.read_source(exercise)

    (root / exercise.path).write_bytes(b"def order(node): pass")
    backups.reset_exercise(workspace, exercise)
    backups.restore_exercise(workspace, exercise)
    assert open_workspace(root).read_source(exercise) == b"def order(node): pass"


def test_an_empty_format_1_backup_does_not_hide_work(root):
    backups.restore_exercise(open_workspace(root), EXERCISES["sigmoid"])
    assert (root / EXERCISES["sigmoid"].path).read_text() == "# my first try\n"


def test_passes_survive_a_merge_conflict_in_format_1_progress(root):
    path = root / ".neuronlings/progress.json"
    expected = open_workspace(root).get_statuses()
    path.write_text(f'<<<<<<< HEAD\n{{"format": 2}}\n=======\n{path.read_text()}>>>>>>> other\n')
    workspace = migrate_workspace(root)
    assert workspace.get_statuses() == expected
    assert workspace.get_next_hint_level(EXERCISES["graph_order"]) == 3


def test_update_refreshes_the_released_templates(root):
    workflow_path, requirement = root / templates.WORKFLOW_PATH, "git+https://example.com/n.git@v1"
    workflow = workflow_path.read_text().replace("git+https://FILL-IN/neuronlings.git", requirement)
    workflow_path.write_text(workflow)
    paths = sync_workspace(open_workspace(root)).paths
    assert paths[SyncAction.REFRESHED] == ["README.md", ".gitignore", templates.WORKFLOW_PATH]
    assert set(templates.EDITOR_PATHS) <= set(paths[SyncAction.ADDED])
    assert '"3.15"' in workflow_path.read_text()
    assert requirement in workflow_path.read_text()


def test_a_workspace_of_another_course_gets_no_builtin_renames(tmp_path, make_course):
    course = Course(tmp_path / make_course("other", "neuron")["NEURONLINGS_COURSE"])
    root = copy_stored_workspace("format_1", tmp_path / "workspace")
    shutil.rmtree(root / "exercises")
    (path := root / EXERCISES["neuron"].path).parent.mkdir(parents=True)
    path.write_text(source := "from exercises.ch06_autograd.graph_order import order\n")
    (root / ".neuronlings/issued.json").write_text('{"exercises/ch01_other/lesson.py": "x"}')
    with pytest.raises(UserError, match="init --course"):
        load_workspace_course(root, None)
    migrate_workspace(root, course)
    assert path.read_text() == source
    assert load_workspace_course(root, None).directory == course.directory


def test_a_builtin_workspace_is_renamed_while_another_course_overrides_it(root, make_course):
    migrate_workspace(root, Course(root / make_course("other", "neuron")["NEURONLINGS_COURSE"]))
    assert "def normalize_rows" in (root / EXERCISES["rows_and_columns"].path).read_text()
    assert load_workspace_course(root, None).directory == COURSE.directory


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks one process for each write")
def test_a_kill_at_any_write_loses_nothing(root):
    names = ("graph_order", "value_backward", "softmax", "train_neuron", "deep_mlp")
    paths = {EXERCISES[name].path for name in names}
    for path in read_tree(root).keys() - paths:
        if path.startswith("exercises/"):
            (root / path).unlink()
    issued_path, marker_path = (root / f".neuronlings/{n}.json" for n in ("issued", "progress"))
    texts, progress = json.loads(issued_path.read_bytes()), json.loads(marker_path.read_bytes())
    issued_path.write_text(json.dumps({path: texts[path] for path in sorted(paths)}))
    checked = {name: entry for name, entry in progress["checked"].items() if name in names}
    marker_path.write_text(json.dumps(progress | {"checked": checked}))
    subprocess.run([sys.executable, "-c", KILL_SCRIPT, root], cwd=PROJECT_DIRECTORY, check=True)

    expected_description = describe_workspace(open_workspace(root), names)
    expected_tree = read_tree(root.with_name("complete"))
    killed_roots = list(root.parent.glob("killed-*"))
    assert len(killed_roots) > 40
    for killed_root in killed_roots:
        if read_tree(killed_root / "exercises") != read_tree(root / "exercises"):
            marker = json.loads((killed_root / ".neuronlings/progress.json").read_bytes())
            assert marker["format"] == 2
        assert describe_workspace(open_workspace(killed_root), names) == expected_description
        migrate_workspace(killed_root)
        assert read_tree(killed_root) == expected_tree


def test_a_workspace_of_format_2_opens_whole(tmp_path):
    workspace = open_workspace(copy_stored_workspace("format_2", tmp_path))
    assert workspace.get_status(EXERCISES["neuron"]) == "passed"
    assert workspace.get_next_hint_level(EXERCISES["softmax"]) == 2
    backups.restore_exercise(workspace, EXERCISES["sigmoid"])
    assert workspace.read_source(EXERCISES["sigmoid"]) == b"# my first try\n"
    sync_workspace(workspace)
    assert (tmp_path / EXERCISES["softmax"].path).read_text() == get_starter("softmax")
