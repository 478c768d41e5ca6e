import math
from collections.abc import Callable, Iterator
from functools import cache

import torch
from torch import Tensor, nn

from checker.kit import (
    Column,
    Expect,
    Figure,
    FigureContext,
    Plot,
    Row,
    Series,
    Table,
    compute_std_tolerance,
    report_progress,
    slow,
)
from checker.kit.tensors import count_trainable_parameters, sample_normal

from ...datasets.fashion_tensors import load_labeled_images

type Sizes = tuple[int, int, int, int]
type Builder = Callable[[int, int, int, int], nn.Module]
type Run = tuple[list[float], float]

TINY_SIZES = [(3, 4, 2, 2), (2, 5, 3, 4)]
SAMPLING_SIZES, MIN_MATRIX_SIZE = (200, 80, 40, 4), 40 * 80
TRAINING_SIZES = (784, 64, 10, 30)
STEP_COUNT, WARMUP_STEPS, LOG_INTERVAL = 150, 20, 10
BATCH_SIZE, VALIDATION_COUNT, MAX_LR = 100, 1000, 0.001


@torch.no_grad()
def run_forward(build: Builder, sizes: Sizes) -> dict[str, object]:
    """Fill each parameter from its shape alone, so that names and order do not matter."""
    model = build(*sizes)
    for parameter in model.parameters():
        parameter.copy_(0.7 * sample_normal(*parameter.shape, seed=parameter.numel()))
    return {
        "learnable parameter count": count_trainable_parameters(model),
        "logits": model(2 * sample_normal(3, sizes[0])),
    }


def list_matrices(model: nn.Module) -> list[Tensor]:
    """Return the weight matrices of `model`, from the smallest to the largest."""
    matrices = [parameter.detach() for parameter in model.parameters() if parameter.ndim == 2]
    return sorted(matrices, key=Tensor.numel)


def measure_initialization(build: Builder) -> dict[str, object]:
    matrices = list_matrices(build(*SAMPLING_SIZES))
    # Signs reveal repeated samples at any scale.
    signs = [tuple((W.flatten()[:60] > 0).tolist()) for W in list_matrices(build(8, 8, 8, 4))]
    return {
        "each layer's std / sqrt(2 / fan_in)": [
            W.square().mean().sqrt().item() / math.sqrt(2 / W.shape[1]) for W in matrices
        ],
        "each layer has its own samples": len(set(signs)) == len(signs),
    }


def expect_initialization(expect: Expect, helper: Callable[..., object], std_ratio: float) -> None:
    expected = {
        "each layer's std / sqrt(2 / fan_in)": [std_ratio] * SAMPLING_SIZES[-1],
        "each layer has its own samples": True,
    }
    expect(helper, expected=expected, tolerance=compute_std_tolerance(std_ratio, MIN_MATRIX_SIZE))


@cache
def load_standardized_images() -> tuple[Tensor, Tensor]:
    """Return the images and labels that every run shares, so a model gets only copies."""
    images, labels = load_labeled_images()
    training_images = images[:-VALIDATION_COUNT]
    return (images - training_images.mean()) / training_images.std(), labels


def flatten_parameters(model: nn.Module) -> Tensor:
    """Return one vector of which each parameter is a view, as its gradient is of the vector's.

    Clipping and the optimizer then handle one tensor per step, instead of over a hundred.
    """
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    vector = torch.cat([parameter.detach().flatten() for parameter in parameters])
    vector.grad = torch.zeros_like(vector)
    sizes = [parameter.numel() for parameter in parameters]
    for parameter, data, grad in zip(
        parameters, vector.split(sizes), vector.grad.split(sizes), strict=True
    ):
        parameter.data, parameter.grad = data.view(parameter.shape), grad.view(parameter.shape)
    return vector


def train_model(build: Builder, title: str) -> Run:
    """Return the mean loss of every LOG_INTERVAL steps, and the validation accuracy."""
    images, labels = load_standardized_images()
    training_count = len(images) - VALIDATION_COUNT
    model = build(*TRAINING_SIZES)
    parameters = flatten_parameters(model)
    optimizer = torch.optim.Adam([parameters], fused=True)
    losses = torch.zeros(STEP_COUNT)
    for step in range(STEP_COUNT):
        warmup, decay = (step + 1) / WARMUP_STEPS, (STEP_COUNT - step) / (STEP_COUNT - WARMUP_STEPS)
        optimizer.param_groups[0]["lr"] = MAX_LR * min(warmup, decay)
        start = step * BATCH_SIZE % training_count
        batch = slice(start, start + BATCH_SIZE)
        loss = nn.functional.cross_entropy(model(images[batch].clone()), labels[batch])
        optimizer.zero_grad(set_to_none=False)
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        losses[step] = loss.item()
        report_progress((step + 1) / STEP_COUNT, f"training the {title} network")
    with torch.no_grad():
        logits = model.eval()(images[training_count:].clone())
    matches = logits.argmax(dim=1) == labels[training_count:]
    return losses.reshape(-1, LOG_INTERVAL).mean(dim=1).tolist(), matches.float().mean().item()


def run_kaiming_mlp(kaiming_mlp: Builder, /, sizes: Sizes) -> dict[str, object]:
    """kaiming_mlp{sizes}, with its parameters set by the check"""
    return run_forward(kaiming_mlp, sizes)


def run_residual_mlp(residual_mlp: Builder, /, sizes: Sizes) -> dict[str, object]:
    """residual_mlp{sizes}, with its parameters set by the check"""
    return run_forward(residual_mlp, sizes)


def measure_kaiming_weights(kaiming_mlp: Builder, /) -> dict[str, object]:
    """the initial weights of kaiming_mlp, with a depth of 4"""
    return measure_initialization(kaiming_mlp)


def measure_residual_weights(residual_mlp: Builder, /) -> dict[str, object]:
    """the initial weights of residual_mlp, with a depth of 4"""
    return measure_initialization(residual_mlp)


def measure_kaiming_accuracy(kaiming_mlp: Builder, /) -> float:
    """the validation accuracy of kaiming_mlp(784, 64, 10, 30) after training"""
    return train_model(kaiming_mlp, "Kaiming")[1]


def measure_residual_accuracy(residual_mlp: Builder, /) -> float:
    """the validation accuracy of residual_mlp(784, 64, 10, 30) after training"""
    return train_model(residual_mlp, "residual")[1]


def test_kaiming_mlp_has_the_layers_of_plain_mlp(expect: Expect) -> None:
    for sizes in TINY_SIZES:
        expect(run_kaiming_mlp, {"sizes": sizes}, tolerance=2e-4)


def test_kaiming_mlp_has_kaiming_initialization(expect: Expect) -> None:
    expect_initialization(expect, measure_kaiming_weights, 1.0)
    expect(
        "not any(p.any() for p in kaiming_mlp(3, 4, 2, 4).parameters() if p.ndim == 1)",
        expected=True,
        description="is every bias of kaiming_mlp(3, 4, 2, 4) initialized to 0?",
    )


def test_residual_mlp_has_blocks_in_the_middle(expect: Expect) -> None:
    for sizes in TINY_SIZES:
        expect(run_residual_mlp, {"sizes": sizes}, tolerance=2e-4)


def test_residual_mlp_keeps_the_default_initialization(expect: Expect) -> None:
    # PyTorch's default variance is 1 / (3 * fan_in), a sixth of Kaiming's.
    expect_initialization(expect, measure_residual_weights, math.sqrt(1 / 6))
    expect(
        "sum(1 for p in residual_mlp(3, 4, 2, 4).parameters() if p.ndim == 1 and p.std() > 0)",
        expected=4,
        description="the number of randomly initialized biases in residual_mlp(3, 4, 2, 4)",
    )


@slow
def test_thirty_layers_learn(expect: Expect) -> None:
    linear_parameter_count = 785 * 64 + 28 * 65 * 64 + 65 * 10
    expect(
        "sum(p.numel() for p in kaiming_mlp(784, 64, 10, 30).parameters() if p.requires_grad)",
        expected=linear_parameter_count,
        description="the number of learnable parameters in kaiming_mlp(784, 64, 10, 30)",
    )
    expect(measure_kaiming_accuracy, minimum=0.5)
    expect(
        "sum(p.numel() for p in residual_mlp(784, 64, 10, 30).parameters() if p.requires_grad)",
        expected=linear_parameter_count + 28 * 2 * 64,
        description="the number of learnable parameters in residual_mlp(784, 64, 10, 30)",
    )
    expect(measure_residual_accuracy, minimum=0.75)


def train_plain_mlp(plain_mlp: Builder, /) -> Run:
    return train_model(plain_mlp, "default")


def train_kaiming_mlp(kaiming_mlp: Builder, /) -> Run:
    return train_model(kaiming_mlp, "Kaiming")


def train_residual_mlp(residual_mlp: Builder, /) -> Run:
    return train_model(residual_mlp, "residual")


def build_figures(context: FigureContext) -> Iterator[Figure]:
    steps = range(LOG_INTERVAL, STEP_COUNT + 1, LOG_INTERVAL)
    losses, accuracy = context.evaluate_reference(train_plain_mlp)
    series, rows = [Series("default", steps, losses)], {"default": accuracy}
    for title, helper in [("Kaiming", train_kaiming_mlp), ("residual", train_residual_mlp)]:
        run = context.evaluate(helper)
        series.append(Series(title, steps, run.actual_or_expected[0]))
        rows |= {f"{title} ({label})": accuracy for label, (_, accuracy) in run.labeled_values}
    plot = Plot("Thirty layers: the loss by step", series, 42, y_range=(0, 2.6))
    columns = [Column("network", rows), Column("accuracy", rows.values(), ".0%")]
    yield Row([plot, Table("On the validation set", columns)])
