import copy
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypedDict

import numpy as np
import torch
from torch import Tensor, nn

from checker.kit import (
    Column,
    Expect,
    Figure,
    FigureContext,
    Image,
    Plot,
    Row,
    Series,
    Table,
    create_rng,
    report_progress,
)
from checker.kit.tensors import format_shapes, initialize_by_shape, to_float32

from ...datasets import fashion
from .shared import load_image_grids

type ModelClass = Callable[[int, int], nn.Module]

IMAGES = to_float32(create_rng().random((2, 1, 28, 28)))
EPOCHS, BATCH_SIZE, MAX_LR = 2, 64, 0.005
LOG_INTERVAL = 8


class TrainingResult(TypedDict):
    losses: list[float]
    accuracy: float
    kernels: Tensor


def materialize_parameters(model: nn.Module) -> nn.Module:
    """Return `model` in training mode. A lazy module has no parameters until its first call."""
    if any(nn.parameter.is_lazy(parameter) for parameter in model.parameters()):
        model.eval()(IMAGES)
    return model.train()


def list_weights(model: nn.Module) -> list[Tensor]:
    return [parameter for parameter in model.parameters() if parameter.ndim > 1]


def format_weight_shapes(CNN: ModelClass, /) -> str:
    """the shapes of the weights in CNN(4, 2)"""
    return format_shapes(list_weights(materialize_parameters(CNN(4, 2))))


@torch.no_grad()
def compute_logits(CNN: ModelClass, /) -> dict[str, Tensor]:
    """the logits of CNN(2, 3), with its parameters set by the check"""
    model = initialize_by_shape(materialize_parameters(CNN(2, 3)))
    for module in model.modules():
        # Batch normalization cancels a convolution's bias, so omitting it is also correct.
        if isinstance(module, nn.Conv2d) and module.bias is not None:
            module.bias.zero_()
    return {
        "logits in training mode": model(IMAGES),
        "logits of a second batch": model(IMAGES**2),
        "logits in evaluation mode": model.eval()(IMAGES[:1]),
    }


def count_unlearnable_layers(CNN: ModelClass, /) -> int:
    """the number of layers in CNN(1, 2) whose weights are all equal or get no gradient"""
    model = materialize_parameters(CNN(1, 2))
    model(IMAGES).square().sum().backward()
    return sum(1 for weight in list_weights(model) if weight.grad is None or weight.std() == 0)


def test_images_go_in_and_ten_logits_come_out(expect: Expect) -> None:
    expect("tuple(CNN(2, 3)(torch.ones(1, 1, 28, 28)).shape)")


def test_the_layers_have_the_stated_sizes(expect: Expect) -> None:
    expect(format_weight_shapes)


def test_the_layers_run_in_the_stated_order(expect: Expect) -> None:
    expect(compute_logits, tolerance=1e-4)


def test_every_layer_is_randomly_initialized_and_learnable(expect: Expect) -> None:
    expect(count_unlearnable_layers, expected=0)


def trace_layers(CNN: ModelClass, /) -> str:
    """Return a line with each layer's class and output shape, up to the first that raises."""
    model, lines = CNN(8, 16), []

    def record_output(module: nn.Module, _: object, output: Tensor) -> None:
        lines.append(f"{type(module).__name__} {tuple(output.shape)}")

    for module in model.modules():
        if not any(module.children()):
            module.register_forward_hook(record_output)
    try:
        model(IMAGES)
    except RuntimeError, ValueError:
        lines.append("the next layer fails")
    return "\n".join(lines)


def convert_to_channels_last(model: nn.Module) -> nn.Module:
    """Return a copy with the layout that pools fastest, or `model` if it depends on the layout."""
    with suppress(Exception):  # `view` raises on channels-last feature maps
        converted = copy.deepcopy(model).to(memory_format=torch.channels_last)
        if torch.allclose(converted.eval()(IMAGES), model.eval()(IMAGES), atol=1e-4):
            model = converted
    return model.train()


def train_cnn(
    CNN: ModelClass, training_step: Callable[..., float], evaluate: Callable[..., float], /
) -> TrainingResult:
    """Train CNN(8, 16), and return its losses, test accuracy and first-layer kernels."""
    model = convert_to_channels_last(materialize_parameters(CNN(8, 16)))
    images, labels = load_image_grids(fashion.IMAGE_COUNT)
    step_count = EPOCHS * math.ceil(len(images) / BATCH_SIZE)
    optimizer = torch.optim.AdamW(model.parameters(), MAX_LR, fused=True)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, MAX_LR, total_steps=step_count)
    losses = []
    for _ in range(EPOCHS):
        for indices in torch.randperm(len(images)).split(BATCH_SIZE):
            losses.append(training_step(model, optimizer, images[indices], labels[indices]))
            scheduler.step()
            report_progress(len(losses) / step_count, f"loss {losses[-1]:.2f}")
    test_images, test_labels = load_image_grids(fashion.IMAGE_COUNT, "test")
    test_batches = zip(test_images.split(BATCH_SIZE), test_labels.split(BATCH_SIZE), strict=True)
    kernels = next(weight for weight in list_weights(model) if weight.shape[1:] == (1, 3, 3))
    return {
        "losses": losses,
        "accuracy": evaluate(model, list(test_batches)),
        "kernels": kernels[:, 0],
    }


def build_training_figure(context: FigureContext) -> Figure:
    result = context.evaluate(train_cnn).actual_or_expected
    steps = range(0, len(result["losses"]), LOG_INTERVAL)
    mean_losses = [result["losses"][step : step + LOG_INTERVAL].mean() for step in steps]
    kernel_images = [
        Image(str(number), np.kron(kernel, np.ones((2, 2))), signed=True)
        for number, kernel in enumerate(result["kernels"], 1)
    ]
    plot = Plot(
        f"{result['accuracy']:.1%} accuracy on {fashion.IMAGE_COUNT:,} test images, "
        f"after {EPOCHS} epochs",
        [Series("training loss by step", steps, mean_losses)],
        height=8,
    )
    return Row([Row(kernel_images, "The first block's eight kernels, after training"), plot])


def build_figures(context: FigureContext) -> Iterator[Figure]:
    if context.passed:
        yield build_training_figure(context)
    traces = context.evaluate(trace_layers)
    lines_by_label = {label: text.splitlines() for label, text in traces.labeled_values}
    row_count = max(map(len, lines_by_label.values()))
    yield Table(
        "Two images through CNN(8, 16): each layer, and its output shape",
        [
            Column(label, lines + [""] * (row_count - len(lines)))
            for label, lines in lines_by_label.items()
        ],
    )
