"""Selections, learners' names, denominators, rosters and submissions."""

import io
import json
import os
import zipfile
from pathlib import Path, PurePosixPath
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from checker.catalog.names import format_selection, select_exercises
from checker.client import checks
from checker.client.batch import FileBatch
from checker.core.errors import UserError
from checker.protocol.checks import UnreadableSource
from checker.reports.gradebook import format_gradebook, is_generated_gradebook
from checker.reports.identities import ResultFile, format_result_filename, identify_learners
from checker.reports.learners import (
    ExerciseResult,
    LearnerResults,
    Provenance,
    infer_assignment,
    parse_results,
)
from checker.reports.roster import RosterEntry, join_roster, parse_roster
from checker.workspace import file_tree
from checker.workspace.submissions import SubmissionReader
from tests.drivers import COURSE

NEURON = COURSE.exercises_by_name["neuron"]
PASS = ExerciseResult(True, True, None)
ROSTER = [
    RosterEntry("Ada Lovelace", "001815", ("ada@example.com",)),
    RosterEntry("José Núñez", "2002"),
    RosterEntry("Wei Li", "3003"),
    RosterEntry("Li Wei", "4004"),
]


def select_assignment(selection):
    return select_exercises(COURSE, [selection])


def build_learner(selection, **provenance):
    results = {
        exercise.name: PASS for exercise in (select_assignment(selection) if selection else ())
    }
    return LearnerResults("", results, Provenance(**provenance))


def identify_result_files(learners_by_path):
    items = learners_by_path.items()
    return identify_learners(ResultFile(PurePosixPath("/r", key), key, item) for key, item in items)


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_tree(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def read_submissions(root):
    problems = []
    reader = SubmissionReader(COURSE, problems.append)
    learners = reader.iter_learners(root)
    return {name: reader.read_source(item, NEURON) for name, item in learners}, "\n".join(problems)


@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        ("1-4", "1-4"),
        ("ch01 – ch02", "1-2"),
        ("attention, 3,", "3,attention"),
        ("4,1-2,neuron", "1-2,4"),
        ("weighted-sum", "weighted_sum"),
    ],
)
def test_selection(selection, expected):
    assert format_selection(select_assignment(selection)) == expected


@pytest.mark.parametrize("selection", ["", ",", "4-1", "1-999", "1-", "1,nothing"])
def test_invalid_selection_never_means_the_whole_course(selection):
    with pytest.raises(UserError):
        select_assignment(selection)


@given(st.sets(st.sampled_from([*COURSE.exercises[:20], *COURSE.chapters]), min_size=1))
def test_formatted_selection_selects_the_same_exercises(items):
    exercises = select_exercises(COURSE, [item.name for item in items])

    assert select_assignment(format_selection(exercises)) == exercises


@pytest.mark.parametrize(
    ("selections", "expected"),
    [
        (["1-2", "1-6"], "1-2"),
        (["1-2", "1-6", "1-6"], "1-2"),
        (["1-2", "1-2", "1-2", "1-6", "welcome", ""], "1-2"),
    ],
)
def test_working_ahead_or_doing_little_does_not_change_the_denominator(selections, expected):
    learners = list(map(build_learner, selections))

    assert format_selection(infer_assignment(learners, COURSE)) == expected


def test_recorded_selection_is_the_denominator_of_a_partial_result():
    learner = build_learner("predict", assignment="3,attention")

    assert infer_assignment([learner], COURSE) == select_assignment("3,attention")


def test_released_result_is_read_and_only_its_invalid_entry_is_left_out():
    entries = [
        {"exercise": "neuron", "status": "passed", "checks": [], "untouched": False},
        {"exercise": "softmax", "status": "skipped", "checks": []},
    ]
    learner, problems = parse_results(json.dumps(entries).encode(), COURSE)

    assert learner.results == {"neuron": PASS}
    assert problems == ["softmax has the unknown status 'skipped'"]
    with pytest.raises(ValueError, match="for the course 'other'"):
        parse_results(json.dumps([entries[0] | {"course": "other"}]).encode(), COURSE)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["monday/ada.json", "tuesday/bo.json"], ["ada", "bo"]),
        (["ada/hw_2.json", "bo/result.zip/result.json", "cy.zip/cy.json"], ["ada", "bo", "cy"]),
        (["ada/mine.json", "bo/mine.json"], ["ada", "bo"]),
        (["a/li.json", "a/x.json", "b/li.json", "b/y.json"], ["a/li", "x", "b/li", "y"]),
        (["1001.json", "1002.json"], ["1001", "1002"]),
    ],
)
def test_learner_is_named_from_the_path(paths, expected):
    learners, problems = identify_result_files(dict.fromkeys(paths, build_learner("1")))

    assert ([learner.name for learner in learners], problems) == (expected, [])


def test_latest_duplicate_is_counted_and_a_forged_name_is_not():
    files = {
        "ada.json": build_learner("welcome", checked_at="2027-01-01T00:00:00Z"),
        "ada (1).json": build_learner("1", checked_at="2027-01-02T00:00:00Z"),
        "bo.json": build_learner("neuron", checked_at="2027-01-03T00:00:00Z", learner="ada"),
    }
    learners, problems = identify_result_files(files)

    assert {learner.name: len(learner.results) for learner in learners} == {"ada": 7, "bo": 1}
    assert problems == ["ada.json is a duplicate of ada (1).json, which is counted."]


def test_shards_by_chapter_are_merged():
    filename = format_result_filename("monday/ada")
    files = {
        f"shard-{number}/{filename}": build_learner(number, assignment=number, learner="monday/ada")
        for number in "12"
    }
    [learner], problems = identify_result_files(files)

    assert (learner.name, len(learner.results), problems) == ("monday/ada", 15, [])
    assert infer_assignment([learner], COURSE) == select_assignment("1-2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "name,id\nJosé Núñez,007\n",
        "sep=;\r\nClass, spring\r\n;\r\nSurname;First name;Student No.\r\nNúñez;José;007\r\n;;\r\n",
        'Students\n\tStudent ID\tNote\t Full Name \n\t"=""007"""\t"a,\nb"\tJosé  Núñez\n',
        "Vorname;Name;Matrikelnummer\nJosé;Núñez;007",
    ],
)
def test_roster_is_read_as_spreadsheets_save_it(text, encoding):
    assert parse_roster(text.encode(encoding)) == [RosterEntry("José Núñez", "007")]


@pytest.mark.parametrize("content", [b"", b"Ada,1\nBo,2\n", b"name,id\n", build_zip({"a": ""})])
def test_file_that_is_not_a_roster_is_refused(content):
    with pytest.raises(ValueError, match=r"^it "):
        parse_roster(content)


@pytest.mark.parametrize(
    ("name", "expected_id"),
    [
        ("lovelace_ada", "001815"),
        ("1815", "001815"),
        ("ada", "001815"),
        ("jose-nunez", "2002"),
        ("José Núñez_77_assignsubmission_file", "2002"),
        ("liwei_4004_55555_work", None),
        ("wei li", None),
        ("jose", None),
    ],
)
def test_learner_is_joined_only_to_a_unique_entry(name, expected_id):
    [row, *_], _ = join_roster(ROSTER, [name])

    assert (row.entry and row.entry.id) == expected_id


def test_ambiguous_joins_are_named():
    rows, problems = join_roster(ROSTER, ["ada", "1815", "weili"])

    assert [row.status for row in rows if row.status != "ambiguous"] == ["missing"]
    assert problems == [
        "weili could be Li Wei (4004) or Wei Li (3003).",
        "Ada Lovelace (001815) could be ada or 1815.",
    ]


@pytest.mark.parametrize(
    ("old", "new"), [(b",,,unlisted", b",Cy,9,unlisted"), (b"\n,,", b"\n,3,"), (b",1\r", b",0\r")]
)
def test_edited_roster_or_exercise_column_protects_the_gradebook(old, new):
    learners = [build_learner("1")._replace(name=name) for name in ("ada", "cy")]
    rows, _ = join_roster(ROSTER, ["ada", "cy"])
    content = format_gradebook(learners, select_assignment("1"), rows, by_exercise=True)

    assert is_generated_gradebook(content, COURSE)
    assert not is_generated_gradebook(content.replace(old, new, 1), COURSE)


def test_submissions_are_found_in_every_layout(tmp_path):
    files = {
        f"ada/{NEURON.path}": b"ada",
        "ada/solutions/ch01_neuron/neuron.py": b"solution",
        "bo.zip": build_zip({f"work/{NEURON.path}": "bo", f"__MACOSX/{NEURON.path}": "x"}),
        "cy/neuron.py": b"cy",
        "di/upload.ZIP": build_zip({"ch01_neuron\\neuron.py": "di"}),
        "ed/neuron.py": b"stray",
        f"ed/course/{NEURON.path}": b"ed",
        f"monday/fay/{NEURON.path}": b"fay",
        "monday/gus.zip": build_zip({f"../../{NEURON.path}": "gus"}),
        "hal.zip": b"truncated",
        "ivy/essay.pdf": b"",
        "jo.py": b"",
    }
    write_tree(tmp_path, files)
    sources, problems = read_submissions(tmp_path)

    names = ("ada", "bo", "cy", "di", "ed", "monday/fay", "monday/gus")
    assert sources == {name: name.removeprefix("monday/").encode() for name in names}
    assert all(name in problems for name in ("hal.zip", "ivy", "jo.py"))


def test_links_out_of_a_submission_and_pipes_are_not_read(tmp_path):
    root = tmp_path / "class"
    write_tree(root, {f"ada/{NEURON.path}": b"ada", "bo/mine.py": b"bo"})
    for name in ("cy", "di", "ed"):
        (root / name).mkdir()
    (root / "bo/neuron.py").symlink_to("mine.py")
    (root / "cy/neuron.py").symlink_to(root / "ada" / NEURON.path)
    (root / "di/exercises").symlink_to(root / "ada/exercises")
    os.mkfifo(root / "ed/neuron.py")
    sources, problems = read_submissions(root)

    assert (sources["ada"], sources["bo"]) == (b"ada", b"bo")
    assert [type(sources[name]) for name in ("cy", "ed")] == [UnreadableSource] * 2
    assert "di" not in sources
    assert f"{root / 'di'} has no" in problems


def test_zips_are_limited_in_nesting_and_size(tmp_path, monkeypatch):
    monkeypatch.setattr(file_tree, "MAX_NESTED_ZIP_BYTES", 10_000)
    nested = build_zip({"neuron.py": ""})
    for _ in range(file_tree.MAX_ZIP_DEPTH):
        nested = build_zip({"inner.zip": nested})
    files = {
        "deep.zip": nested,
        "large.zip": build_zip({"inner.zip": bytes(10_001)}),
        "long.zip": build_zip({"a/" * 2000 + "neuron.py": ""}),
        "ada.zip": build_zip({"neuron.py": bytes(10**7)}),
    }
    write_tree(tmp_path, files)
    sources, problems = read_submissions(tmp_path)

    assert {name: len(source) for name, source in sources.items()} == {"ada": 100_001}
    assert all(text in problems for text in ("zips are nested", "over the limit", "levels deep"))


def test_identical_files_for_one_exercise_are_stored_once():
    with FileBatch() as batch:
        files = [(NEURON, b"a"), (NEURON, b"b"), (NEURON, b"a"), (COURSE.exercises[0], b"a")]

        assert [batch.add_file(*file) for file in files] == [1, 2, 1, 3]
        assert batch.get_verdict(1).status == "error"


@pytest.mark.parametrize(("job_count", "expected_count"), [(None, 3), (2, 2), (64, 3)])
def test_queue_streams_requests_within_the_cpu_quota(monkeypatch, job_count, expected_count):
    quota = {"/sys/fs/cgroup/cpu.max": "250000 100000"}
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    requests = iter([Mock(id=str(number)) for number in range(100)])
    checks.loky.cpu_count()  # resolves the lazy import, before `open` is replaced
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "exists", quota.__contains__)
        patch.setattr("builtins.open", lambda path: io.StringIO(quota[path]))
        checks.RequestQueue(Mock(), requests, job_count)

    assert 100 - len(list(requests)) == expected_count


def test_result_filename_stays_in_its_directory():
    assert Path(format_result_filename("../a\\b:c")).parts == ("%2E.%2Fa%5Cb%3Ac.json",)
