"""Progress, backups and templates, and how they merge in git."""

import ast
import errno
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from checker.catalog.reachability import collect_public_names, list_reachable_nodes
from checker.catalog.source import extract_task, find_gaps
from checker.core import files
from checker.core.errors import UserError
from checker.workspace import backups, courses, initialize_workspace, progress, sync, templates
from checker.workspace.blank import render_blank
from checker.workspace.sync import SyncAction, sync_workspace
from tests.drivers import COURSE, get_solution, get_starter
from tests.workspace_helpers import (
    EXERCISES,
    PROJECT_DIRECTORY,
    commit_all,
    copy_stored_workspace,
    open_workspace,
    read_tree,
    record_status,
    run_git,
)

NEURON, SIGMOID = EXERCISES["neuron"], EXERCISES["sigmoid"]


@pytest.fixture(scope="module")
def template_root(tmp_path_factory):
    root = tmp_path_factory.mktemp("template")
    initialize_workspace(root, COURSE, pytest.fail)
    return root


@pytest.fixture
def workspace(template_root, tmp_path):
    return open_workspace(shutil.copytree(template_root, tmp_path / "workspace"))


def save_exercise(workspace, exercise, content):
    path = workspace.root / exercise.path
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def create_clone(root, *options):
    commit_all(root)
    run_git(root, "clone", *options, ".", root.with_name("clone"))
    return open_workspace(root.with_name("clone"))


def merge_clone(workspace, clone, *options):
    commit_all(workspace.root), commit_all(clone.root)
    run_git(workspace.root, "pull", "--no-rebase", "--no-edit", *options, clone.root)


def test_a_pass_holds_only_for_the_version_that_passed(workspace):
    record_status(workspace, "neuron", "passed", "first")
    assert workspace.get_status(NEURON) == "passed"
    save_exercise(workspace, NEURON, "second")
    assert workspace.get_status(NEURON) == "todo"


@pytest.mark.parametrize("status", ["todo", "failed", "timeout"])
def test_a_later_verdict_replaces_a_pass(workspace, status):
    record_status(workspace, "neuron", "passed", "first")
    record_status(workspace, "neuron", status)
    assert workspace.get_status(NEURON) == status
    assert workspace.get_passed_files().digests == {}


def test_many_saves_leave_one_file_for_each_exercise(workspace):
    for index, status in enumerate(["passed", "failed", "error", "passed"] * 2):
        record_status(workspace, "neuron", status, f"version = {index}")
    assert len(list(workspace.progress.directory.rglob("neuron.*"))) == 1


def test_clones_merge_with_every_pass_hint_and_backup(workspace):
    record_status(workspace, "welcome", "passed", "first")
    record_status(workspace, "layer", "passed", "first")
    clone = create_clone(workspace.root)
    for level, (replica, name) in enumerate([(workspace, "welcome"), (clone, "layer")], 1):
        record_status(replica, name, "passed", "second")
        replica.record_hint(NEURON, level)
        replica.set_current_exercise(EXERCISES[name])
        replica.record_question_seen(name)
        save_exercise(replica, SIGMOID, name)
        backups.reset_exercise(replica, SIGMOID)
        sync_workspace(replica)
    merge_clone(workspace, clone)
    statuses = workspace.get_statuses()
    assert (statuses["welcome"], statuses["layer"]) == ("passed", "passed")
    assert workspace.get_next_hint_level(NEURON) == 3
    contents = {backup.content for backup in backups.list_backups(workspace, SIGMOID)}
    assert contents == {b"welcome", b"layer"}


def test_clones_with_different_assignments_merge(workspace):
    sync.initialize_workspace(workspace.root, COURSE, pytest.fail, assignment=[NEURON])
    clone = create_clone(workspace.root)
    for replica, name in ((workspace, "sigmoid"), (clone, "layer")):
        sync.initialize_workspace(replica.root, COURSE, pytest.fail, assignment=[EXERCISES[name]])
    merge_clone(workspace, clone)
    assert open_workspace(workspace.root).assignment == [SIGMOID, EXERCISES["layer"]]


def test_clones_that_both_migrated_and_updated_merge(tmp_path):
    workspace = open_workspace(copy_stored_workspace("format_1", tmp_path / "workspace"))
    clone = create_clone(workspace.root)
    for replica, name in ((workspace, "softmax"), (clone, "train_neuron")):
        sync_workspace(replica)
        replica.record_hint(EXERCISES[name], 2)
    record_status(clone, "neuron", "passed", get_solution("neuron") + "# shorter\n")
    expected = clone.get_passed_files().digests
    merge_clone(workspace, clone)
    assert workspace.get_passed_files().digests == expected
    assert workspace.get_next_hint_level(EXERCISES["train_neuron"]) == 3


def test_a_starter_that_was_solved_after_both_migrated_keeps_its_pass(tmp_path):
    workspace = open_workspace(copy_stored_workspace("format_1", tmp_path / "workspace"))
    clone = create_clone(workspace.root)
    workspace.record_hint(NEURON, 1), clone.record_hint(NEURON, 2)
    record_status(clone, "layer", "passed", get_solution("layer"))
    merge_clone(workspace, clone, "--strategy-option=theirs")
    assert workspace.get_status(EXERCISES["layer"]) == "passed"


def test_progress_travels_to_a_clone_with_other_line_endings(workspace):
    record_status(workspace, "neuron", "passed", get_solution("neuron"))
    clone = create_clone(workspace.root, "--config", "core.autocrlf=true")
    assert b"\r\n" in clone.read_source(NEURON)
    assert clone.get_status(NEURON) == "passed"
    assert not sync_workspace(clone).paths
    assert run_git(clone.root, "status", "--porcelain") == ""


def test_browsing_changes_nothing_that_git_sees(workspace):
    (workspace.root / ".gitignore").unlink()
    record_status(workspace, "neuron", "passed", "solved")
    save_exercise(workspace, SIGMOID, "incorrect")
    commit_all(workspace.root)
    for name, status in {"neuron": "passed", "sigmoid": "failed", "layer": "todo"}.items():
        workspace.set_current_exercise(EXERCISES[name])
        record_status(workspace, name, status)
    workspace.record_question_seen("ch01_neuron.a/b")
    with workspace.lock():
        assert run_git(workspace.root, "status", "--porcelain") == ""
    assert workspace.has_seen_question("ch01_neuron.a/b")
    assert workspace.resolve_exercise().name == "layer"


def test_a_renamed_workspace_is_named_as_the_cause_and_not_recreated(workspace):
    messages = []
    workspace.notify = messages.append
    workspace.root.rename(workspace.root.with_name("renamed"))
    record_status(workspace, "neuron", "error")
    workspace.set_current_exercise(NEURON)
    with pytest.raises(UserError, match="renamed, moved or deleted"):
        backups.reset_exercise(workspace, NEURON)
    assert ["renamed, moved or deleted" in message for message in messages] == [True, True]
    assert not workspace.root.exists()


@pytest.mark.parametrize("damage", [b"", b"\0\xff", b"[]", b'{"format": 1}', b"<<<<<<< HEAD\n"])
def test_a_damaged_marker_is_kept_and_costs_no_pass(workspace, damage):
    record_status(workspace, "neuron", "passed", "solved")
    workspace.progress.marker_path.write_bytes(damage)
    messages = []
    reopened = open_workspace(workspace.root, messages=messages)
    assert "neuronlings verify" in messages[0]
    record_status(reopened, "sigmoid", "passed", "solved")
    assert (workspace.progress.directory / "progress.damaged-1.json").read_bytes() == damage
    assert reopened.get_passed_files().digests.keys() == {"neuron", "sigmoid"}
    assert reopened.progress.read_pending() is None


@given(st.binary(max_size=60), st.sampled_from([b"", b'{"format": 1, "current": ']))
def test_arbitrary_bytes_are_never_taken_for_progress(content, prefix):
    pending = progress.decode_marker(prefix + content)
    assert pending.is_damaged
    assert not pending.checked


def test_restore_brings_back_the_version_that_reset_named(workspace):
    for content in ("first = 1", get_starter("neuron") + "# only a comment\n"):
        save_exercise(workspace, NEURON, content)
        message = backups.reset_exercise(workspace, NEURON)
    backups.restore_exercise(workspace, NEURON)
    assert workspace.read_source(NEURON) == content.encode()
    assert backups.list_backups(workspace, NEURON)[-1].path in message
    assert "already" in backups.restore_exercise(workspace, NEURON)


def test_restore_finds_the_work_behind_many_resets_and_keeps_what_it_replaces(workspace):
    utf16_source = "first = 'é'\r\n".encode("utf-16")
    for content in (utf16_source, "", get_starter("neuron") + "\n\n", render_blank(NEURON)):
        save_exercise(workspace, NEURON, content)
        backups.reset_exercise(workspace, NEURON)
    save_exercise(workspace, NEURON, "second = 2")
    backups.restore_exercise(workspace, NEURON)
    assert workspace.read_source(NEURON) == utf16_source
    backups.restore_exercise(workspace, NEURON)
    assert workspace.read_source(NEURON) == b"second = 2"


@pytest.mark.parametrize("name", EXERCISES)
def test_a_blank_starter_has_the_task_the_imports_and_a_reachable_gap(name):
    exercise = EXERCISES[name]
    blank = render_blank(exercise)
    tree, starter_tree = ast.parse(blank), ast.parse(exercise.starter)
    assert extract_task(blank) == extract_task(exercise.starter)
    assert find_gaps(list_reachable_nodes(tree, collect_public_names(starter_tree)))
    assert re.findall(r"(?m)^(?:from|import) \S+", blank.split('"""', 2)[2]) == re.findall(
        r"(?m)^(?:from|import) \S+", exercise.starter.split('"""', 2)[2]
    )


def test_a_blank_starter_has_no_scaffolding_and_counts_as_untouched(workspace):
    for name in ("graph_order", "learning_rate"):
        backups.reset_exercise(workspace, EXERCISES[name], blank=True)
        assert workspace.is_untouched(EXERCISES[name])
    nodes = ast.walk(ast.parse(workspace.read_source(EXERCISES["graph_order"])))
    [function] = [node for node in nodes if isinstance(node, ast.FunctionDef)]
    assert (function.name, ast.unparse(function.body[-1])) == ("topological_sort", "...")
    assert b"\nLEARNING_RATE = ..." in workspace.read_source(EXERCISES["learning_rate"])


def test_update_refreshes_only_unedited_templates(workspace, monkeypatch):
    monkeypatch.setattr(templates, "_GITIGNORE", "newer\n")
    monkeypatch.setattr(templates, "_WORKFLOW", templates.Template("newer\n"))
    (workspace.root / "README.md").unlink()
    with (workspace.root / templates.WORKFLOW_PATH).open("a") as file:
        file.write("# edited\n")
    result = sync_workspace(workspace)
    assert result.paths == {SyncAction.REFRESHED: [".gitignore"]}
    assert "has your edits" in result.notes[0]
    assert (workspace.root / templates.WORKFLOW_PATH).read_text().endswith("# edited\n")


@pytest.mark.parametrize(
    ("recorded", "expected"), [("example.com", "b" * 40), ("fork.example.com", "a" * 40)]
)
def test_update_follows_the_installed_commit_of_the_same_repository(
    workspace, monkeypatch, recorded, expected
):
    for requirement in (f"{recorded}/n.git@{'a' * 40}", f"example.com/n.git@{'b' * 40}"):
        url = f"git+https://{requirement}"
        monkeypatch.setattr(templates, "get_install_requirement", lambda url=url: url)
        sync_workspace(workspace)
    assert f"{recorded}/n.git@{expected}" in (workspace.root / templates.WORKFLOW_PATH).read_text()


def test_the_project_has_the_same_editor_settings_and_actions_as_a_workspace(workspace):
    for path in templates.EDITOR_PATHS:
        assert (PROJECT_DIRECTORY / path).read_text() == (workspace.root / path).read_text()
    pattern = re.compile(r"uses: \S+|python-version: \S+")
    project_workflow = (PROJECT_DIRECTORY / ".github/workflows/ci.yml").read_text()
    workflow = (workspace.root / templates.WORKFLOW_PATH).read_text()
    assert set(pattern.findall(project_workflow)) <= set(pattern.findall(workflow))


@pytest.mark.parametrize(
    "text", ["--upload-pack=x", "ext::x", "git+ext::x", "ssh://-x/a", "ftp://a/b", "a\nb"]
)
def test_a_location_that_git_could_take_for_a_command_is_refused(text):
    with pytest.raises(UserError, match="not a course's location"):
        courses.parse_location(text, Path())


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://me:p@ss@example.com/a.git?token=1", "https://example.com/a.git"),
        ("https://token@example.com/a.git", "https://example.com/a.git"),
        ("ssh://git:secret@example.com/a.git", "ssh://git@example.com/a.git"),
        ("git@example.com:a/b.git", "git@example.com:a/b.git"),
    ],
)
def test_credentials_are_not_recorded(workspace, monkeypatch, tmp_path, url, expected):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    courses.record_location(workspace.root, courses.parse_location(url, Path()))
    sync_workspace(workspace)
    assert courses.read_recorded_location(workspace.root) == expected
    workflow = (workspace.root / templates.WORKFLOW_PATH).read_text()
    assert f'NEURONLINGS_COURSE: "{expected}"' in workflow


@pytest.mark.parametrize(("platform", "expected"), [("win32", '"a b"'), ("linux", "'a b'")])
def test_an_argument_is_quoted_for_the_platform(platform, expected):
    assert courses.quote_argument("a b", platform) == expected
    assert courses.quote_argument("a/b", platform) == "a/b"


def test_an_output_replaces_only_a_generated_file(tmp_path):
    path = tmp_path / "grades.csv"
    for content in (b"generated", b"", b"a teacher's grades"):
        files.require_replaceable(path, b"generated".__eq__)
        files.write_output(path, content)
    for refused_path in (path, tmp_path):
        with pytest.raises(UserError, match=re.escape(str(refused_path))):
            files.require_replaceable(refused_path, b"generated".__eq__)
    assert read_tree(tmp_path) == {"grades.csv": b"a teacher's grades"}


def test_a_replacement_is_retried_while_windows_denies_it(tmp_path, monkeypatch):
    errors, replace = [PermissionError(errno.EACCES, "Access denied")] * 2, Path.replace

    def replace_after_errors(source, target):
        if errors:
            raise errors.pop()
        return replace(source, target)

    monkeypatch.setattr(files, "_REPLACE_TIMEOUT_SECONDS", 60)
    monkeypatch.setattr(Path, "replace", replace_after_errors)
    files.write_atomically(tmp_path / "a", b"new")
    assert read_tree(tmp_path) == {"a": b"new"}
