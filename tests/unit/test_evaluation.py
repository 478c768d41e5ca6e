"""Comparison, gaps, timeouts and the kit's numerical helpers."""

import ast

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from checker.catalog.reachability import list_reachable_nodes
from checker.catalog.source import find_gaps
from checker.core.limits import resolve_timeout
from checker.evaluation.compilation import compile_source
from checker.evaluation.fingerprints import compute_fingerprint
from checker.kit import (
    compute_numerical_gradients,
    compute_proportion_tolerance,
    is_close,
    normalize_value,
)
from course.datasets import fashion


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=8))
def test_float32_is_close_enough_but_a_shape_must_match(numbers):
    expected = np.array(numbers)
    assert is_close(normalize_value(expected.astype(np.float32)), expected)
    assert not is_close(expected[None], expected)
    assert not is_close(expected * 1.001 + np.copysign(0.001, expected), expected)


def test_a_frozendict_and_a_bfloat16_tensor_can_be_compared():
    torch = pytest.importorskip("torch")
    actual = frozendict(weight=torch.tensor([0.5, 2.0], dtype=torch.bfloat16))
    assert is_close(normalize_value(actual), normalize_value({"weight": [0.5, 2]}))
    assert not is_close(normalize_value(actual), normalize_value({"weight": [0.5, 3]}))


@pytest.mark.parametrize(
    ("code", "gap_count"),
    [
        ("def answer(): ...", 1),
        ("answer = ...", 1),
        ("answer = f(..., y=...)", 2),
        ("answer = 1 + ...", 1),
        ("def helper(): ...\ndef answer(): return helper()", 1),
        ("def unused(): ...\ndef answer(): return 1", 0),
        ("class Oops(Exception): ...\ndef answer(): raise Oops", 0),
        ("def answer():\n    try: f()\n    except KeyError: ...", 0),
        ("answer = x[..., 0]", 0),
        ("def answer(a: tuple[int, ...]) -> tuple[int, ...]: return a", 0),
        ("answer = '...'  # ...", 0),
    ],
)
def test_what_counts_as_a_gap(code, gap_count):
    nodes = list_reachable_nodes(ast.parse(code), frozenset({"answer"}))
    assert len(find_gaps(nodes)) == gap_count


@pytest.mark.parametrize(
    ("exercise_seconds", "requested_seconds", "expected"),
    [(5, None, 5), (5, 10, 10), (60, 10, 60), (60, 100, 100), (60, 1, 1)],
)
def test_raising_the_short_timeout_does_not_lower_the_long_one(
    exercise_seconds, requested_seconds, expected
):
    assert resolve_timeout(exercise_seconds, requested_seconds) == expected


def test_finite_differences_match_calculus():
    x = np.array([[0.3, -1.2], [2.0, 0.0]])
    gradients = compute_numerical_gradients(lambda x: np.sum(x**3), x=x)
    assert gradients["x"] == pytest.approx(3 * x**2, abs=1e-6)


@pytest.mark.parametrize(("probability", "count"), [(0.5, 200), (0.1, 1000), (0.01, 10_000)])
def test_a_correct_random_answer_fails_less_than_once_in_a_hundred_million(probability, count):
    success_counts = np.arange(count + 1)
    log_factorial = np.concatenate([[0], np.cumsum(np.log(success_counts[1:]))])
    log_binomial = log_factorial[-1] - log_factorial - log_factorial[::-1]
    log_mass = (
        log_binomial
        + success_counts * np.log(probability)
        + (count - success_counts) * np.log(1 - probability)
    )
    tolerance = compute_proportion_tolerance(probability, count)
    exceeds_tolerance = np.abs(success_counts / count - probability) > tolerance
    assert np.exp(log_mass)[exceeds_tolerance].sum() < 1e-8


def test_the_bundled_weights_are_what_torch_samples():
    torch = pytest.importorskip("torch")
    torch.manual_seed(42)
    samples = (torch.randn(784, 10) * 0.01).numpy()
    assert np.abs(fashion.load_untrained_weights() - samples).max() < 1e-6


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("Cache = list[tuple[Tensor, Tensor]]", False),
        ("def f(x: Tensor) -> Tensor: return x", False),
        ("x = Tensor(3)", True),
        ("allocators = [Tensor]", True),
        ("x = list[np.empty(3, int)]", True),
    ],
)
def test_an_allocator_counts_only_outside_types(code, expected):
    assert compile_source(code, "<test>").may_allocate is expected


def test_dtypes_and_decorated_helpers_have_stable_fingerprints():
    torch = pytest.importorskip("torch")
    from course.checks.ch13_convolution.test_cnn import compute_logits

    assert compute_fingerprint(compute_logits) == compute_fingerprint(compute_logits)
    assert compute_fingerprint(torch.float32) == compute_fingerprint(torch.float32)
    assert compute_fingerprint(torch.float32) != compute_fingerprint(torch.bfloat16)
