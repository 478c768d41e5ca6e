"""The general rules, on an exercise that lists no mistakes. These tests start no process."""

import textwrap
import warnings

import numpy as np
import pytest

from checker.diagnosis.candidates import generate_edits
from checker.diagnosis.context import DiagnosisContext
from checker.diagnosis.edit_runner import EditRunner
from checker.diagnosis.evidence import build_example_evidence
from checker.diagnosis.pipeline import find_cause, find_symptom, localize_fault
from checker.evaluation.modules import ExerciseModule
from checker.evaluation.recorder import ExampleRecorder, Expect, ReferenceCache
from checker.kit import create_rng
from tests.unit.specs import create_spec

SOLUTION = '''"""Center each row, and add an offset."""
import numpy as np

def center(table, offset):
    # gap: return ...  # TODO
    {}
    # end gap
'''
CORRECT = "table - table.mean(axis=-1, keepdims=True) + offset"
INPUTS = [
    (np.array([1.0, 2.0, 6.0]), 0.25),
    (create_rng().normal(size=4), -1.5),
    *((3 * create_rng().normal(size=shape), 0.7) for shape in [(2, 3), (3, 3), (5, 2)]),
    (np.array([900.0, 1000.0]), 0.5),
]


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    solution = SOLUTION.format(f"return {CORRECT}")
    return create_spec(tmp_path_factory.mktemp("course"), "center", solution)


@pytest.fixture(autouse=True)
def ignore_warnings():
    with warnings.catch_warnings(action="ignore"):
        yield


def run_examples(spec, body):
    """Return the recorder of a run on the function body `body`, in which CORRECT is the answer."""
    code = textwrap.indent(body.replace("CORRECT", f"({CORRECT})"), "    ").lstrip()
    module = ExerciseModule(spec.compile_submission(SOLUTION.format(code)), spec.create_resolver())
    recorder = ExampleRecorder(spec, module.execute(), ReferenceCache())
    expect = Expect(recorder, "test_center", is_slow=False)
    for table, offset in INPUTS:
        expect("center(table, offset)", {"table": table, "offset": offset})
    return recorder


def build_context(spec, body):
    recorder = run_examples(spec, body)
    return DiagnosisContext(recorder.submission, recorder.results)


def diagnose_body(spec, body):
    context = build_context(spec, body)
    return find_cause(context) or localize_fault(context, find_symptom(context))


@pytest.mark.parametrize(
    ("body", "diagnosis_id"),
    [
        ("CORRECT", "nothing_returned"),
        ("print(CORRECT)", "printed_not_returned"),
        ("return str(CORRECT)", "wrong_kind"),
        ("return CORRECT.copy", "not_called"),
        ("return CORRECT.T", "transposed"),
        ("return CORRECT[None]", "extra_axis"),
        ("return CORRECT.ravel()", "wrong_shape"),
        ("return table - table.mean(axis=0) + offset", "wrong_axis"),
        ("return -CORRECT", "negated"),
        ("return CORRECT + 1", "offset"),
        ("return CORRECT * 100", "factor"),
        ("return CORRECT / len(table)", "count_factor"),
        ("return CORRECT.round(2)", "rounded"),
        ("return CORRECT.round(4)", "rounded"),
        ("return CORRECT.astype(int)", "truncated"),
        ("return CORRECT + np.log(np.exp(table)) - table", "overflow"),
        ("return CORRECT / (table - table)", "not_finite"),
        ("return table - sum(table.flat) / table.size + offset", "batch"),
        ("table -= table.mean(axis=-1, keepdims=True)\nreturn table + offset", "argument_changed"),
        ("return table - table.mean(axis=-1, keepdims=True)", "unused_parameter"),
        ("return table - table.mean(axis=-1, keepdims=True) - offset", "input_negated"),
        ("return table - table.sum(axis=-1, keepdims=True) + offset", "one_change_away"),
        ("return table - table.mean(axis=-1, keepdims=True) > offset", "true_or_false"),
        ("return CORRECT,", "trailing_comma"),
        ("return [offset] * 3000 * table.ndim", "wrong_shape"),
        ("return tabel", "unknown_name"),
        ("return table @ np.ones(7)", "matmul_shapes"),
        ("return table ^ 2", "caret_is_not_power"),
        ("return table.shape()", "not_a_function"),
        ("for row in [table]: return row + offset", "returns_in_loop"),
        ("return CORRECT + np.empty(table.shape)", "uninitialized_memory"),
    ],
)
def test_an_unlisted_mistake_is_named(spec, body, diagnosis_id):
    assert diagnose_body(spec, body).id == diagnosis_id


@pytest.mark.parametrize(
    "body",
    [
        "return CORRECT.tolist()",
        "return CORRECT.astype(np.float32)",
        "return tuple(CORRECT)",
        "...\nreturn CORRECT",
        "average = table.mean(axis=-1)[..., None]\nreturn table - average + offset",
    ],
)
def test_a_correct_answer_in_another_form_passes(spec, body):
    assert all(result.passed for result in run_examples(spec, body).results)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("m = table.mean(-1, keepdims=True)\nreturn table - m + 0.7 + 0 * offset", "hard-coded"),
        ("m = table.mean(-1, keepdims=True)\ntable - m\nreturn table + offset", "discards it"),
        ("m = table.mean(-1, keepdims=True)\nreturn table - (m + offset)", "on line 7"),
        ("m = np.sin(table)[..., :1]\nout = table - m\nreturn out + offset", "on line 6"),
        (
            "i = 0\nwhile i < 2: i += 1\nreturn table - table.mean(-1)[..., None] * i + offset",
            "line",
        ),
    ],
)
def test_a_bug_is_localized(spec, body, message):
    assert message in diagnose_body(spec, body).message


def test_a_result_that_claims_to_equal_everything_does_not_pass(spec):
    body = "class Yes:\n    def __eq__(self, other): return True\nreturn Yes()"
    assert not any(result.passed for result in run_examples(spec, body).results)


def test_an_unexplained_mismatch_gets_evidence_and_only_its_line(spec):
    body = "return np.sin(table * 3.3) * np.cos(offset + table) * 17"
    context = build_context(spec, body)
    assert (diagnose_body(spec, body).id, diagnose_body(spec, body).line) == ("first_divergence", 6)
    assert build_example_evidence(context.minimal_failure, context.text).highlight_span


def test_an_exception_keeps_its_line_its_shapes_and_its_message(spec):
    context = build_context(spec, "ones = np.ones(7)\nreturn table + ones")
    text = build_example_evidence(context.minimal_failure, context.text).to_text()
    assert find_symptom(context).line == 7
    assert "ones has shape (7,)" in text
    assert "could not be broadcast" in text
    assert "checker" not in text


def test_an_overflow_is_reported_with_its_threshold(spec):
    assert (
        "about 710" in diagnose_body(spec, "return CORRECT + np.log(np.exp(table)) - table").message
    )


def test_a_misspelled_name_is_matched_with_a_local_variable_first(spec):
    body = "global Offsets; Offsets = 0\nreturn table + offsets"
    assert "Did you mean `offset`?" in diagnose_body(spec, body).message


def test_only_edits_to_executed_code_can_affect_an_example(spec):
    body = "if offset > 100:\n    return table * 2\nreturn CORRECT + 1"
    context = build_context(spec, body)
    runner = EditRunner(context)
    edits = {str(edit): edit for edit in generate_edits(runner.definitions, context.edited_lines)}

    assert not runner.may_affect(edits["table * 2 -> table"], context.minimal_failure)
    assert runner.may_affect(edits["100 -> 99"], context.minimal_failure)
    assert runner.may_affect(edits["1 -> 0"], context.minimal_failure)
