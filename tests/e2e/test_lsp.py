"""`neuronlings lsp`, through a client on its standard input and output."""

import json
import re
import shutil
import signal
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from tests.drivers import (
    COMMAND,
    COURSE,
    PRIVATE_SERVER,
    CliDriver,
    fill_gaps,
    get_solution,
    get_starter,
    wait_until,
)
from tests.lsp_driver import LspDriver

ERROR, WARNING, INFORMATION, HINT = 1, 2, 3, 4
SOFTMAX = COURSE.exercises_by_name["softmax"]
SOLUTION, MISTAKE = get_solution("softmax"), fill_gaps("softmax", "return exps / exps.sum()")
# No known mistake matches this, so the search for the faulty line runs after the verdict.
UNLISTED_MISTAKE = SOLUTION.replace("np.exp(shifted)", "np.exp(shifted * 2)")
needs_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or symbolic links")


def find_line(text, part):
    return next(index for index, line in enumerate(text.split("\n")) if part in line)


def find_end(text, part):
    """Return the line and the column after the first `part` in `text`."""
    index = find_line(text, part)
    return index, text.split("\n")[index].index(part) + len(part)


def get_line(diagnostic):
    return diagnostic["range"]["start"]["line"]


def read_tree(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}


def start_server(cli, *arguments, **options):
    """The working directory is outside the workspace."""
    return LspDriver([COMMAND, "lsp", *arguments], cli.home_directory, cli.env, **options)


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    """A driver in a trusted workspace, which the tests of this module share."""
    root = tmp_path_factory.mktemp("lsp") / "mes éxercices #1 (100%)"
    root.mkdir()
    cli = CliDriver(root, tmp_path_factory.mktemp("home"))
    assert cli.run("init").returncode == 0
    yield cli
    cli.stop_servers()
    assert cli.wait_for_no_processes()


@pytest.fixture(scope="module")
def shared_editor(owner):
    with start_server(owner, "--stdio") as editor:
        editor.open(owner.get_path("welcome"))  # keeps the host between tests
        yield editor


@pytest.fixture
def editor(shared_editor):
    shared_editor.messages.clear()
    return shared_editor


@pytest.fixture
def path(owner, editor):
    """The starter of `softmax`, open in `editor`, with its first check finished."""
    owner.save("softmax", get_starter("softmax"))
    shutil.rmtree(owner.root / ".neuronlings" / "hints", ignore_errors=True)
    editor.open(path := owner.get_path("softmax"))
    editor.wait_for_verdict(path)
    editor.wait_for_refresh()
    yield path
    editor.close(path)
    assert editor.list_published(path)[-1] == []


def wait_for_shapes(editor, path):
    editor.wait_for_verdict(path)
    return wait_until(lambda: editor.get_inlay_hints(path), description="inlay hints")


def test_untouched_gap_is_information_on_its_line(editor, path):
    [diagnostic] = editor.list_published(path)[-1]

    assert diagnostic["severity"] == INFORMATION
    assert get_line(diagnostic) == find_line(get_starter("softmax"), "TODO")


def test_mistake_is_an_error_with_evidence_until_a_pass_is_recorded(owner, editor, path):
    editor.save(path, MISTAKE)
    diagnostic = editor.wait_for_verdict(path)

    assert diagnostic["severity"] == ERROR
    assert get_line(diagnostic) == find_line(MISTAKE, "return exps")
    for text in ("Each row needs its own sum.", "yours", "right"):
        assert text in diagnostic["message"]

    editor.save(path, SOLUTION)
    [diagnostic] = editor.wait_for_diagnostics(path, SOFTMAX.config.takeaway)

    assert diagnostic["severity"] == HINT
    assert owner.get_statuses()["softmax"] == "passed"


def test_later_diagnosis_moves_the_error_to_the_faulty_line(editor, path):
    editor.save(path, UNLISTED_MISTAKE)
    editor.wait_for_verdict(path, "failed")

    expected_line = find_line(UNLISTED_MISTAKE, "shifted * 2")
    assert wait_until(lambda: get_line(editor.list_published(path)[-1][0]) == expected_line)


def test_output_and_warnings_are_diagnostics_and_never_raw_output(editor, path):
    text = SOLUTION + 'import os, warnings\nos.write(1, b"a\\x1b[2Jb\\n")\nwarnings.warn("old")\n'
    editor.save(path, text)

    _, warning, output = editor.wait_for_diagnostics(path, "printed")

    assert (warning["severity"], get_line(warning)) == (WARNING, find_line(text, '"old"'))
    assert output["message"] == "Your code printed:\n  a\\x1b[2Jb"


def test_slow_check_shows_activity_and_a_later_save_replaces_it(editor, path, tmp_path):
    gate = tmp_path / "gate"
    wait = f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.01)\n"
    editor.save(path, MISTAKE + wait)
    assert len(editor.wait_for_diagnostics(path, "Checking")) == 1

    for index in range(10):
        editor.save(path, f"{MISTAKE}# {index}\n")
    editor.save(path, SOLUTION)
    editor.wait_for_verdict(path, "passed")
    gate.touch()
    wait_for_shapes(editor, path)

    codes = [items[0].get("code") for items in editor.list_published(path)]
    assert set(codes[codes.index("passed") :]) == {"passed"}


def test_unsaved_edits_are_not_run_and_move_diagnostics_and_shapes(editor, path, tmp_path):
    editor.save(path, MISTAKE)
    labels = {hint[:2]: hint[2] for hint in wait_for_shapes(editor, path)}
    names = ("(logits", "    shifted", "    exps", "    return")
    assert list(labels) == [find_end(MISTAKE, name) for name in names]
    assert labels[find_end(MISTAKE, "    exps")] == labels[find_end(MISTAKE, "(logits")] != "()"

    marker = tmp_path / "marker"
    text = f"open({str(marker)!r}, 'w')\n\n" + MISTAKE.replace("exp(shifted)", "exp(shifted.T)")
    editor.edit(path, text)

    assert get_line(editor.wait_for_verdict(path)) == find_line(text, "return exps")
    positions = [hint[:2] for hint in editor.get_inlay_hints(path)]
    assert positions == [find_end(text, name) for name in names if name != "    exps"]
    assert not marker.exists()


def test_positions_allow_for_bom_crlf_form_feed_and_utf16(editor, path):
    source = MISTAKE.replace("    exps =", "    # \f\u2028\n    _ = '😀'; exps =")
    editor.save(path, "\ufeff" + source.replace("\n", "\r\n"))

    line, column = find_end(source, "'😀'; exps")
    assert (line, column + 1) in [hint[:2] for hint in wait_for_shapes(editor, path)]
    assert editor.get_hover(path, line, column).startswith("```text\nexps (")


def test_file_is_checked_when_the_editor_reloads_it_after_reset(owner, editor, path):
    editor.save(path, MISTAKE)
    wait_for_shapes(editor, path)
    owner.run("reset", "softmax", "--yes")

    editor.edit(path, path.read_text())

    assert editor.wait_for_verdict(path)["code"] == "todo"
    assert editor.get_inlay_hints(path) == []


@pytest.mark.parametrize(
    ("line", "expected_title"),
    [
        ("# two Learning |Rates, say", "**learning rate**"),
        ("x = mean_|logits", "**logit**"),
        ("layer = nn.|Linear(2, 3)", "**Related: linear layer**"),
        ("# add it |to the total", None),
        ("x = np.|exp(x)", None),
        ("|class Model:", None),
    ],
)
def test_hover_finds_the_glossary_entry(editor, path, line, expected_title):
    editor.edit(path, line.replace("|", ""))

    hover = editor.get_hover(path, 0, line.index("|"))

    assert (hover and hover.split("\n")[0]) == expected_title


def test_value_on_hover_stays_text_in_markdown(editor, path):
    text = SOLUTION.replace("    exps =", "    note = '``` <b>[a](b)'\n    exps =")
    editor.save(path, text)
    wait_for_shapes(editor, path)

    [token] = MarkdownIt().parse(editor.get_hover(path, find_line(text, "note ="), 4))

    assert token.type == "fence"
    assert "``` <b>[a](b)" in token.content


def test_hint_is_revealed_and_recorded_only_when_it_is_chosen(owner, editor, path):
    first_hint, second_hint, _ = SOFTMAX.config.hints
    actions = editor.get_actions(path)
    assert list(actions) == list(editor.get_actions(path)) == ["Show hint 1 of 3"]
    assert first_hint not in json.dumps(editor.messages)
    assert editor.get_actions(path, only=["source.fixAll"]) == {}
    with pytest.raises(ValueError, match="level=3 must be from 0 to 1"):
        editor.run_command(actions["Show hint 1 of 3"] | {"arguments": [path.as_uri(), 3]})

    editor.run_command(actions["Show hint 1 of 3"])
    assert editor.list_published(path)[-1][-1]["message"] == f"Hint 1 of 3: {first_hint}"
    assert second_hint[:30] in owner.run("hint", "softmax").stdout

    actions = editor.get_actions(path)
    assert list(actions) == ["Show hint 3 of 3", "Show hint 2 of 3 again", "Hide the hint"]
    editor.run_command(actions["Hide the hint"])
    assert len(editor.list_published(path)[-1]) == 1


def test_last_hint_reveals_the_fix(editor, path):
    editor.save(path, SOLUTION.replace("logits - logits.max", "logits + logits.max"))
    editor.wait_for_verdict(path, "failed")
    for level in (1, 2, 3):
        assert "logits - logits.max" not in json.dumps(editor.messages)
        editor.run_command(editor.get_actions(path)[f"Show hint {level} of 3"])

    assert editor.wait_for_diagnostics(path, "logits - logits.max")


def test_many_files_opened_at_once_all_get_a_verdict(owner, editor):
    paths = [owner.root / exercise.path for exercise in COURSE.chapters[1].exercises[:5]]
    for path in paths:
        editor.open(path)

    for path in paths:
        assert wait_until(lambda path=path: '"todo"' in json.dumps(editor.list_published(path)))
        editor.close(path)


def test_other_files_get_no_diagnostic_or_action(owner, editor, tmp_path):
    paths = [
        owner.get_path("softmax").with_name("notes.py"),
        owner.get_path("welcome").with_name("softmax.py"),
        tmp_path / SOFTMAX.path,
    ]
    for path in paths:
        editor.open(path, SOLUTION)

        assert (editor.list_published(path), editor.get_actions(path)) == ([], {})


@pytest.mark.parametrize("location", ["copy", "nested", pytest.param("link", marks=needs_posix)])
def test_untrusted_workspace_runs_and_writes_nothing(owner, editor, tmp_path, location):
    root = owner.root / "submissions" / "ada" if location == "nested" else tmp_path / "ada"
    shutil.copytree(owner.root / ".neuronlings", root / ".neuronlings")
    (path := root / SOFTMAX.path).parent.mkdir(parents=True)
    path.write_text(f"open({str(root / 'marker')!r}, 'w')\n")
    if location == "link":
        (link := owner.get_path("predict")).unlink()
        link.symlink_to(path)
        path = link
    tree = read_tree(root)

    editor.open(path)
    editor.save(path, path.read_text())

    published = editor.list_published(path)
    assert all("is not trusted" in diagnostic["message"] for [diagnostic] in published)
    assert (len(published), editor.get_actions(path)) == (2, {})
    with pytest.raises(ValueError, match="not an open exercise in a trusted workspace"):
        editor.run_command({"command": "neuronlings.showHint", "arguments": [path.as_uri(), 1]})
    assert read_tree(root) == tree


def test_trust_is_decided_at_each_save_for_each_workspace(owner, editor, path, tmp_path):
    shutil.copytree(owner.root / ".neuronlings", tmp_path / ".neuronlings")
    other_path = tmp_path / SOFTMAX.path
    editor.open(other_path, "")
    editor.wait_for_diagnostics(other_path, "not trusted")

    owner.run("init", tmp_path)
    editor.save(other_path, SOLUTION)
    assert editor.wait_for_verdict(other_path)["code"] == "passed"
    assert editor.list_published(path)[-1][0]["code"] == "todo"

    (tmp_path / ".neuronlings" / "local" / "trust").unlink()
    editor.save(other_path, MISTAKE)
    assert len(editor.wait_for_diagnostics(other_path, "not trusted")) == 1


@needs_posix
def test_workspace_is_trusted_through_a_link_to_it(owner, editor, tmp_path):
    (tmp_path / "link").symlink_to(owner.root)
    editor.open(path := tmp_path / "link" / COURSE.exercises_by_name["sigmoid"].path)

    assert editor.wait_for_verdict(path)["code"] == "todo"
    editor.close(path)


def test_recorded_course_is_used_but_never_fetched_or_trusted(owner, editor, make_course, tmp_path):
    course = make_course("course", "welcome")["NEURONLINGS_COURSE"]
    identity = ("-c", "user.name=a", "-c", "user.email=a@example.com")
    for arguments in (("init",), ("add", "."), (*identity, "commit", "-m", "Start")):
        subprocess.run(["git", *arguments], cwd=course, capture_output=True, check=True)
    root = tmp_path / "workspace"
    assert owner.run("init", root, "--course", (tmp_path / "course").as_uri()).returncode == 0
    editor.open(path := root / COURSE.exercises_by_name["welcome"].path)
    assert editor.wait_for_verdict(path)["code"] == "todo"
    editor.close(path)

    [clone] = owner.home_directory.rglob("course/.git")
    clone.parent.rename(tmp_path / "moved")
    editor.open(path)
    assert editor.wait_for_diagnostics(path, "has not been fetched")
    assert not clone.exists()

    (root / ".neuronlings" / "course.json").write_text(json.dumps({"location": course}))
    editor.save(path, get_solution("welcome"))
    assert editor.wait_for_diagnostics(path, "Nothing was fetched or run")


def test_editor_without_refresh_gets_the_shapes_of_its_next_save(owner):
    path = owner.get_path("softmax")
    owner.save("softmax", get_starter("softmax"))
    with start_server(owner, capabilities={}) as editor:
        editor.open(path)
        editor.edit(path, MISTAKE)
        request_id = editor.start_inlay_request(path)
        editor.save(path, MISTAKE)

        assert len(editor.get_inlay_hints(path, request_id)) == 4
        assert editor.get_hover(path, 0, 4).startswith("softmax\n")

        editor.edit(path, re.sub(r"    shifted = .*\n", "", MISTAKE))
        request_id = editor.start_inlay_request(path)
        editor.get_actions(path)  # a deleted line's hint is withdrawn with no wait for a save
        editor.save(path, get_starter("softmax"))

        assert len(editor.get_inlay_hints(path, request_id)) == 3


def test_save_is_checked_after_the_shared_server_is_stopped(owner, editor, path):
    assert owner.run("server", "stop").returncode == 0

    editor.save(path, MISTAKE)

    assert editor.wait_for_verdict(path)["code"] == "failed"


def test_client_that_cannot_start_is_reported_at_each_save(owner):
    env, path = owner.env | {"NEURONLINGS_START_METHOD": "none"}, owner.get_path("softmax")
    with LspDriver([COMMAND, "lsp"], owner.root, env) as editor:
        editor.open(path)
        editor.wait_for_diagnostics(path, "NEURONLINGS_START_METHOD must be")
        editor.save(path, SOLUTION)

        assert len(editor.wait_for_diagnostics(path, "Save to try again.")) == 1


@pytest.mark.parametrize(
    ("ending", "expected_status"),
    [
        ("shutdown", 0),
        ("end of input", 1),
        pytest.param("SIGINT", -2, marks=needs_posix),
        pytest.param("SIGKILL", -9, marks=needs_posix),
    ],
)
def test_exit_during_a_check_leaves_no_process(owner, tmp_path, ending, expected_status):
    cli, marker = CliDriver(owner.root, owner.home_directory), tmp_path / "marker"
    cli.env |= PRIVATE_SERVER
    cli.save("softmax", f"open({str(marker)!r}, 'w')\nwhile True: pass\n")
    with start_server(cli) as editor:
        editor.open(cli.get_path("softmax"))
        wait_until(marker.exists)
        if ending == "shutdown":
            editor.request("shutdown")
            editor.notify("exit")
        elif ending == "end of input":
            editor.close_input()
        else:
            editor.process.send_signal(signal.Signals[ending])

        assert editor.process.wait(90) == expected_status
    assert cli.wait_for_no_processes()
