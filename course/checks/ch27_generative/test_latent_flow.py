from collections.abc import Callable, Iterator
from typing import TypedDict

import torch
from torch import Tensor, nn

from checker.kit import (
    Column,
    Expect,
    Figure,
    FigureContext,
    Image,
    Row,
    Table,
    compute_proportion_tolerance,
    report_progress,
)
from checker.kit.tensors import sample_normal, to_float32

from ...datasets import fashion
from ...datasets.fashion_tensors import load_labeled_images
from .shared import (
    NULL_LABEL,
    LinearVAE,
    ScaledVelocity,
    downsample_images,
    format_tile_titles,
    sample_images,
    tile_images,
)

type Function = Callable[..., Tensor]
type Step = Callable[..., float]

LABEL_COUNT = 4000
LATENT_SIZE, HIDDEN_SIZE, BATCH_SIZE = 16, 128, 128
VAE_STEPS, FLOW_STEPS, CLASSIFIER_STEPS = 600, 800, 200
NUM_STEPS, GUIDANCE_SCALES, SAMPLES_PER_CLASS = 20, (0.0, 1.0, 3.0), 20
DISPLAYED_STEPS, DISPLAYED_CLASSES = [0, 3, 8, 20], [0, 9]


class GenerationResult(TypedDict):
    noise: Tensor  # (10, LATENT_SIZE)
    trajectories: Tensor  # (len(DISPLAYED_STEPS), 10, 784)
    agreements: list[float]


def measure_dropout(drop_labels: Function, /, drop_probability: float) -> dict[str, Tensor]:
    """two calls of drop_labels on 4,000 labels, with drop_probability {drop_probability}"""
    labels = torch.arange(LABEL_COUNT) % 10
    first, second = (drop_labels(labels.clone(), drop_probability) for _ in range(2))
    return {
        "fraction dropped": (first == NULL_LABEL).float().mean(),
        "fraction unchanged": (first == labels).float().mean(),
        "fraction dropped in both": ((first == NULL_LABEL) & (first == second)).float().mean(),
    }


def run_steps(
    train_flow_step: Step, /, labels: Tensor, drop_probability: float, step_count: int
) -> dict[str, object]:
    """SGD step {step_count}, for a model that predicts weight * (x + 2 t + labels / 2)"""
    model, vae = ScaledVelocity(), LinearVAE()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    batch, noise, t = (sample_images(3), labels), sample_normal(3, 2), to_float32([0.25, 0.9, 0.5])
    arguments = model, vae, optimizer, batch, noise, t, drop_probability
    losses = [train_flow_step(*arguments) for _ in range(step_count)]
    return {
        "type of the loss": type(losses[-1]).__name__,
        "loss": losses[-1],
        "weight": model.weight,
        "VAE parameters with a gradient": sum(p.grad is not None for p in vae.parameters()),
    }


def measure_training_dropout(train_flow_step: Step, /) -> Tensor:
    """the fraction of null labels that the model receives, with drop_probability 0.3"""
    model, zeros = ScaledVelocity(), torch.zeros(LABEL_COUNT, 3)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    batch = zeros, torch.arange(LABEL_COUNT) % 10
    train_flow_step(model, LinearVAE(), optimizer, batch, zeros[:, :2], zeros[:, 0], 0.3)
    return (torch.cat(model.received_labels) == NULL_LABEL).float().mean()


def generate_pixels(
    generate_images: Function,
    /,
    noise: Tensor,
    labels: Tensor,
    num_steps: int,
    guidance_scale: float,
) -> dict[str, object]:
    """generate_images with the check's model and a linear VAE of 3 pixels"""
    model, vae = ScaledVelocity(), LinearVAE(logit_scale=0.2)
    pixels = generate_images(model, vae, noise, labels, num_steps, guidance_scale)
    return {"pixels": pixels, "requires_grad": pixels.requires_grad}


def test_probabilities_0_and_1_keep_and_drop_every_label(expect: Expect) -> None:
    for probability in (0.0, 1.0):
        inputs = {"labels": torch.tensor([3, 0, 9]), "drop_probability": probability}
        expect("drop_labels(labels, drop_probability)", inputs)
    expect("str(drop_labels(torch.tensor([3]), 0.5).dtype)")


def test_each_label_is_dropped_independently(expect: Expect) -> None:
    for probability in (0.2, 0.7):
        expected = {
            "fraction dropped": probability,
            "fraction unchanged": 1 - probability,
            "fraction dropped in both": probability**2,
        }
        tolerance = compute_proportion_tolerance(0.5, LABEL_COUNT)
        inputs = {"drop_probability": probability}
        expect(measure_dropout, inputs, expected=expected, tolerance=tolerance)


def test_each_step_trains_only_the_flow(expect: Expect) -> None:
    for probability, step_count in [(0.0, 1), (0.0, 2), (1.0, 1)]:
        inputs = {"drop_probability": probability, "step_count": step_count}
        expect(run_steps, inputs | {"labels": torch.tensor([3, 0, 9])}, tolerance=1e-5)


def test_training_drops_the_stated_fraction_of_labels(expect: Expect) -> None:
    tolerance = compute_proportion_tolerance(0.3, LABEL_COUNT)
    expect(measure_training_dropout, expected=0.3, tolerance=tolerance)


def test_every_point_of_the_trajectory_is_decoded(expect: Expect) -> None:
    inputs = {"noise": sample_normal(2, 2), "labels": torch.tensor([8, 3])}
    for num_steps, guidance_scale in [(1, 1.0), (3, 2.0)]:
        options = {"num_steps": num_steps, "guidance_scale": guidance_scale}
        expect(generate_pixels, inputs | options, tolerance=1e-5)


def iterate_training(
    name: str, model: nn.Module, step_count: int, max_lr: float
) -> Iterator[tuple[torch.optim.Optimizer, Tensor, Tensor]]:
    """Yield an optimizer and a batch for each step, with a linearly decaying learning rate."""
    images, labels = load_labeled_images()
    optimizer = torch.optim.Adam(model.parameters(), max_lr, fused=True)
    for step in range(step_count):
        optimizer.param_groups[0]["lr"] = max_lr * (1 - step / step_count)
        indices = torch.randint(len(images), (BATCH_SIZE,))
        yield optimizer, images[indices], labels[indices]
        report_progress((step + 1) / step_count, f"training the {name}")


def train_and_generate(
    VAE: Callable[[int, int, int], nn.Module],
    compute_vae_loss: Function,
    VelocityMLP: Callable[[int, int], nn.Module],
    sample_noise_and_times: Callable[[Tensor], tuple[Tensor, Tensor]],
    train_flow_step: Step,
    generate_images: Function,
    training_step: Step,
    /,
) -> GenerationResult:
    """Train a VAE, a flow and a linear classifier, and generate each class."""
    vae, model = VAE(784, HIDDEN_SIZE, LATENT_SIZE), VelocityMLP(LATENT_SIZE, HIDDEN_SIZE)
    for optimizer, images, _ in iterate_training("VAE", vae, VAE_STEPS, 0.005):
        optimizer.zero_grad()
        torch.autograd.backward(compute_vae_loss(vae, images, torch.randn(BATCH_SIZE, LATENT_SIZE)))
        optimizer.step()
    for optimizer, images, labels in iterate_training("flow", model, FLOW_STEPS, 0.01):
        noise, t = sample_noise_and_times(torch.zeros(BATCH_SIZE, LATENT_SIZE))
        train_flow_step(model, vae, optimizer, (images, labels), noise, t, 0.15)
    classifier = nn.Linear(784, 10)
    for arguments in iterate_training("classifier", classifier, CLASSIFIER_STEPS, 0.02):
        training_step(classifier, *arguments)

    labels = torch.arange(10).repeat(SAMPLES_PER_CLASS)
    noise, agreements = sample_normal(len(labels), LATENT_SIZE), []
    for scale in GUIDANCE_SCALES:
        images = generate_images(model, vae, noise, labels, NUM_STEPS, scale)
        agreements.append((classifier(images[-1]).argmax(dim=1) == labels).float().mean().item())
    return {
        "noise": noise[:10],
        "trajectories": images[DISPLAYED_STEPS, :10],
        "agreements": agreements,
    }


def build_generation_figures(result: GenerationResult) -> Iterator[Figure]:
    images = downsample_images(to_float32(result["trajectories"])).transpose(0, 1)
    noise = to_float32(result["noise"]).sigmoid().view(10, 1, 4, 4)
    noise_tiles = nn.functional.pad(nn.functional.interpolate(noise, size=12), (1, 1, 1, 1))
    frames = torch.cat([noise_tiles, images], dim=1)[DISPLAYED_CLASSES]
    titles = ["latent noise", *(f"t = {step / NUM_STEPS:g}" for step in DISPLAYED_STEPS)]
    yield Row(
        [Image(format_tile_titles(titles), tile_images(frames))],
        "From noise to a T-shirt and an ankle boot, decoded along the way",
        f"A classifier sees the requested class in {result['agreements'][-1]:.0%} of "
        f"{10 * SAMPLES_PER_CLASS} generated images.",
    )
    class_images = [
        Image(format_tile_titles(list(fashion.CLASSES[row])), tile_images(images[None, row, -1]))
        for row in (slice(0, 5), slice(5, 10))
    ]
    yield Row(class_images, "One generated image of each class")
    yield Table(
        "How often a linear classifier sees the requested class",
        [
            Column("guidance scale", GUIDANCE_SCALES, "g"),
            Column("agreement", result["agreements"], ".0%", bars=True),
        ],
    )


def compute_step_losses(train_flow_step: Step, /) -> list[object]:
    labels = torch.tensor([3, 0, 9])
    return [run_steps(train_flow_step, labels, 0.0, count)["loss"] for count in range(1, 6)]


def build_figures(context: FigureContext) -> Iterator[Figure]:
    if context.passed:
        yield from build_generation_figures(context.evaluate(train_and_generate).actual_or_expected)
        return
    yield Table(
        "Five steps on a tiny problem",
        [
            Column("step", range(1, 6), "g"),
            *context.evaluate(compute_step_losses).to_columns("loss"),
        ],
        "Once this passes, your models are trained and generate garments here.",
    )
