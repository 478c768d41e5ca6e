import itertools
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn

from checker.kit import (
    Column,
    Expect,
    Figure,
    FigureContext,
    Plot,
    Row,
    Table,
    create_rng,
    report_progress,
    slow,
)
from checker.kit.tensors import sample_normal, to_float32

from ..ch15_attention.shared import MODEL_TOLERANCE

type Generate = Callable[[nn.Module, Tensor, int, int, float, int], Tensor]
type LearnToSort = Callable[[int, Callable[[int, float], None]], nn.Module]

STEP_COUNT, DIGIT_COUNT, CONTEXT_LENGTH, TEST_SIZE = 400, 6, 11, 500
# The figure trains again, on the learner's own GPT. It has no threshold that needs a margin.
FIGURE_STEP_COUNT = 250
STUB_VOCAB_SIZE = 5


class AdditiveModel(nn.Module):
    """A causal stub for a GPT: every token so far adds a vector, by position, to the logits."""

    def __init__(self, context_length: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(sample_normal(context_length, STUB_VOCAB_SIZE, STUB_VOCAB_SIZE))

    def forward(self, tokens: Tensor) -> Tensor:
        seq_len, context_length = tokens.shape[1], len(self.weight)
        if seq_len > context_length:
            raise ValueError(
                f"the model got {seq_len} tokens, but its context length is {context_length}"
            )
        return self.weight[torch.arange(seq_len), tokens].cumsum(dim=1)


class ConstantModel(nn.Module):
    """A stub for a GPT that gives the same `logits` at every position."""

    def __init__(self, logits: list[float]) -> None:
        super().__init__()
        self.logits = nn.Parameter(to_float32(logits))

    def forward(self, tokens: Tensor) -> Tensor:
        return self.logits.repeat(*tokens.shape, 1)


def train_stub(
    train: Callable[..., None], /, num_targets: int, num_steps: int
) -> dict[str, object]:
    """train a tiny model on (3, 5) batches: num_targets {num_targets}, num_steps {num_steps}"""
    model, losses, seeds = AdditiveModel(4), [], itertools.count()

    def sample_batch() -> Tensor:
        return torch.from_numpy(create_rng(next(seeds)).integers(STUB_VOCAB_SIZE, size=(3, 5)))

    train(model, sample_batch, num_targets, num_steps, 0.1, lambda _, loss: losses.append(loss))
    return {"losses": losses, "weights": model.weight}


def test_each_step_trains_on_one_new_batch(expect: Expect) -> None:
    expect(train_stub, {"num_targets": 4, "num_steps": 3}, tolerance=MODEL_TOLERANCE)


def test_only_the_last_positions_count_in_the_loss(expect: Expect) -> None:
    expect(train_stub, {"num_targets": 1, "num_steps": 3}, tolerance=MODEL_TOLERANCE)
    expect(train_stub, {"num_targets": 3, "num_steps": 10}, tolerance=MODEL_TOLERANCE)


def expect_greedy_output(
    expect: Expect,
    prompts: list[list[int]],
    max_new_tokens: int,
    context_length: int,
    temperature: float = 1.0,
) -> None:
    expect(
        "generate(model, tokens, max_new_tokens, context_length, temperature, 1)",
        {
            "model": AdditiveModel(context_length),
            "tokens": torch.tensor(prompts),
            "max_new_tokens": max_new_tokens,
            "context_length": context_length,
            "temperature": temperature,
        },
    )


def test_generate_appends_one_token_at_a_time(expect: Expect) -> None:
    expect_greedy_output(expect, [[0, 3]], max_new_tokens=3, context_length=5)
    prompts = [[1, 2], [4, 0], [3, 3]]
    expect_greedy_output(expect, prompts, max_new_tokens=2, context_length=4, temperature=50.0)
    expect_greedy_output(expect, [[2]], max_new_tokens=0, context_length=4)


def test_generate_gives_the_model_only_its_context_window(expect: Expect) -> None:
    expect_greedy_output(expect, [[1, 4], [2, 0]], max_new_tokens=6, context_length=3)
    prompts = [[0, 1, 2, 3, 4], [4, 2, 0, 3, 1]]
    expect_greedy_output(expect, prompts, max_new_tokens=2, context_length=2)


def find_sampled_tokens(
    generate: Generate, /, logits: list[float], temperature: float, top_k: int
) -> list[bool]:
    """Is each token ever sampled? Logits {logits}, temperature {temperature:g}, top_k {top_k}"""
    prompts = torch.ones(30, 1, dtype=torch.long)
    # The second step is read, so that settings that apply only to the first step fail too.
    next_ids = generate(ConstantModel(logits), prompts, 2, 2, temperature, top_k)[:, -1]
    return [token_id in next_ids for token_id in range(len(logits))]


def test_generate_samples_each_row_with_temperature_and_top_k(expect: Expect) -> None:
    # In each example, any other outcome has a probability below 1e-8.
    for logits, temperature, top_k in [
        ([1, 0, 2], 1000.0, 2),
        ([0.1, 0.3, 0.2], 0.001, 3),
        ([0, 0.0001], 0.001, 2),
        ([0, 50, 25], 1.0, 3),
    ]:
        expect(find_sampled_tokens, {"logits": logits, "temperature": temperature, "top_k": top_k})


def sample_test_strings() -> Tensor:
    numbers = 7 * create_rng().choice(10**DIGIT_COUNT // 7, TEST_SIZE, replace=False)
    return torch.tensor([[int(digit) for digit in f"{number:06}"] for number in numbers])


def train_and_sort(
    learn_to_sort: LearnToSort, generate: Generate, /, strings: Tensor, step_count: int
) -> tuple[list[float], Tensor]:
    """Return the loss at each step, and the digits that the model generates after each string."""
    losses = []

    def report_loss(step: int, loss: float) -> None:
        losses.append(loss)
        progress = f"step {step + 1} of {step_count}, loss {loss:.3f}"
        report_progress((step + 1) / step_count, progress)

    model = learn_to_sort(step_count, report_loss)
    return losses, generate(model, strings, DIGIT_COUNT, CONTEXT_LENGTH, 1.0, 1)[:, DIGIT_COUNT:]


def compute_exact_match(outputs: Tensor | np.ndarray, strings: Tensor) -> float:
    return float((np.asarray(outputs) == np.sort(strings.numpy())).all(axis=1).mean())


def measure_test_accuracy(learn_to_sort: LearnToSort, generate: Generate, /) -> float:
    """the fraction of 500 test strings that the model sorts exactly, after 400 steps"""
    strings = sample_test_strings()
    _, outputs = train_and_sort(learn_to_sort, generate, strings, STEP_COUNT)
    return compute_exact_match(outputs, strings)


@slow
def test_the_model_sorts_the_strings_of_a_test_set(expect: Expect) -> None:
    expect(measure_test_accuracy, minimum=0.9)


def format_digits(rows: Tensor | np.ndarray) -> list[str]:
    return ["".join(f"{digit:g}" for digit in row) for row in rows.tolist()]


def build_figures(context: FigureContext) -> Iterator[Figure]:
    strings = sample_test_strings()
    result = context.evaluate(train_and_sort, {"strings": strings, "step_count": FIGURE_STEP_COUNT})
    losses = result[0].map(lambda values: values.reshape(-1, 10).mean(axis=1))
    label, outputs = result[1].labeled_values[0]
    actual, expected = format_digits(outputs[:10]), format_digits(strings[:10].sort().values)
    incorrect_rows = [row for row in range(10) if actual[row] != expected[row]]
    accuracy = result[1].map(lambda rows: compute_exact_match(rows, strings))
    columns = [
        Column("prompt", format_digits(strings[:10])),
        Column(label, actual, incorrect_rows=incorrect_rows),
    ]
    steps = range(10, FIGURE_STEP_COUNT + 1, 10)
    yield Row(
        [
            Plot(f"Loss, in a run of {FIGURE_STEP_COUNT} steps", losses.to_series(steps), width=40),
            Table("From the test set", columns),
        ],
        caption=f"Of {TEST_SIZE} test strings, sorted exactly: {accuracy.format_value('.1%')}",
    )
