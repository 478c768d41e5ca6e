"""Watch mode's transitions and view, with no process and no terminal."""

import io

import pytest
from rich.console import Console

from checker.core.figures import Note
from checker.core.results import Diagnosis, Evidence, Verdict
from checker.protocol.checks import (
    DiagnosisUpdatedEvent,
    FiguresEvent,
    FinishedEvent,
    ProgressEvent,
)
from checker.rendering.viewport import Viewport
from checker.tui.watch.state import WatchState
from checker.tui.watch.view import WatchView
from tests.drivers import COURSE

EXERCISE = COURSE.exercises_by_name["softmax"]
ALL_TODO = dict.fromkeys(COURSE.exercises_by_name, "todo")
ALL_PASSED = dict.fromkeys(COURSE.exercises_by_name, "passed")
INITIAL = WatchState(EXERCISE, ALL_TODO)
QUESTION_ID, QUESTION = next(iter(EXERCISE.chapter.questions.items()))
TALL_FIGURES = FiguresEvent(tuple(Note(f"figure {number}\n" * 15) for number in range(3)))


def build_verdict(status, **fields):
    return Verdict(EXERCISE.name, EXERCISE.path, status, **fields)


def create_view(width=80, height=24):
    console = Console(file=io.StringIO(), width=width, height=height, legacy_windows=False)
    return WatchView(Viewport(console))


def render_text(view, state):
    lines = ("".join(segment.text for segment in line) for line in view.render_frame(state))
    return " ".join(" ".join(lines).split())


def test_verdict_replaces_previous_results_without_mutating_state():
    previous = INITIAL.apply_event(TALL_FIGURES).go_to_page(2).show_hint(1)
    state = previous.apply_event(build_verdict("passed"))

    assert (state.passed, state.figures, state.page_index) == (True, (), 0)
    assert state.statuses["softmax"] == "passed"
    assert (previous.statuses["softmax"], previous.page_index) == ("todo", 2)


def test_updated_diagnosis_keeps_output():
    state = INITIAL.apply_event(build_verdict("failed", output="hello\n"))
    diagnosis = Diagnosis("id", "message")
    state = state.apply_event(DiagnosisUpdatedEvent(build_verdict("failed", diagnosis=diagnosis)))

    assert (state.verdict.diagnosis, state.verdict.output) == (diagnosis, "hello\n")


@pytest.mark.parametrize("final_event", [FiguresEvent(()), FinishedEvent()])
def test_progress_is_visible_until_figures_or_finish(final_event):
    training = INITIAL.apply_event(ProgressEvent(0.5, "epoch 1"))
    finished = training.apply_event(final_event)

    assert (training.activity.fraction, training.is_running) == (0.5, True)
    assert (finished.activity, finished.is_running) == (None, False)
    assert finished.start_check().is_running


def test_skip_confirmation_does_not_depend_on_notice_text():
    confirmation_state = INITIAL.apply_event(build_verdict("failed")).request_skip()

    assert confirmation_state.is_confirming_skip
    assert not INITIAL.show_notice(confirmation_state.notice).is_confirming_skip
    assert not confirmation_state.clear_messages().is_confirming_skip
    assert not confirmation_state.start_check().is_confirming_skip


def test_opening_notice_lasts_until_save_after_first_verdict():
    state = INITIAL.show_notice("Chapter 3").start_check().apply_event(build_verdict("todo"))

    assert state.notice == "Chapter 3"
    assert state.start_check().notice == ""


def test_hints_cycle_from_first_level():
    state, levels = INITIAL, []
    for _ in range(4):
        state = state.show_hint(2)
        levels.append(state.hint_level)

    assert levels == [2, 3, 1, 2]


def test_next_exercise_wraps_to_skipped_one():
    next_exercise = COURSE.exercises[COURSE.exercises.index(EXERCISE) + 1]
    finished = INITIAL.set_statuses(ALL_PASSED)

    assert INITIAL.find_next_exercise() is next_exercise
    assert finished.set_status("welcome", "failed").find_next_exercise().name == "welcome"
    assert finished.set_status("softmax", "failed").find_next_exercise() is None


def test_check_all_names_failures_or_completion():
    failing = INITIAL.finish_check_all(ALL_TODO | {"neuron": "timeout", "layer": "passed"})

    assert failing.notice.endswith(f"1 of {len(ALL_TODO)} exercises pass. To fix: neuron.")
    assert "You have finished" in INITIAL.finish_check_all(ALL_PASSED).notice


def test_question_hides_figures_and_takeaway_until_answered():
    state = INITIAL.apply_event(build_verdict("passed")).apply_event(TALL_FIGURES)
    state, view = state.set_question(QUESTION_ID), create_view()
    question_screen = render_text(view, state)
    answered = render_text(
        view, state.answer_question(QUESTION.choices.index(QUESTION.correct_choice))
    )

    assert QUESTION.text in question_screen
    assert "figure 0" not in question_screen
    assert EXERCISE.config.takeaway not in question_screen
    assert "figure 0" in answered
    assert f"Correct. {QUESTION.correct_choice.reason}" in answered


def test_page_index_wraps_when_page_count_shrinks():
    state = INITIAL.apply_event(build_verdict("failed")).apply_event(TALL_FIGURES).go_to_page(2)

    assert "page 3 of 3" in render_text(create_view(), state)
    assert "figure 0" in render_text(create_view(height=80), state)


def test_hint_scrolls_into_view_on_tiny_terminal():
    evidence = Evidence(("softmax(logits)",), "[0.25]", "[0.50]", (1, 5))
    verdict = build_verdict("failed", diagnosis=Diagnosis("id", "cause " * 15), evidence=evidence)
    state, view = INITIAL.apply_event(verdict).show_hint(1), create_view(40, 10)

    assert "Hint 1 of 3" in render_text(view, state)
    assert "cause" in render_text(view, state.go_to_page(0))
    assert len(view.render_frame(state)) == 10
