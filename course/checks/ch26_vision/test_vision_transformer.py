from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from checker.kit import (
    Expect,
    Figure,
    FigureContext,
    Image,
    Note,
    Plot,
    Row,
    Series,
    report_progress,
)
from checker.kit.tensors import (
    Weights,
    compute_named_gradients,
    count_parameters,
    load_weights,
    sample_normal,
)

from ...datasets import fashion
from ..ch13_convolution.shared import load_image_grids
from ..ch15_attention.shared import (
    MODEL_TOLERANCE,
    PROJECTION_NAMES,
    ModuleClass,
    Shape,
    sample_multi_head_weights,
    sample_weights,
)

type ModelClass = Callable[..., nn.Module]


class Sizes(NamedTuple):
    in_channels: int
    image_size: int
    patch_size: int
    d_model: int
    num_heads: int
    num_blocks: int
    num_classes: int

    def __str__(self) -> str:
        return str(tuple(self))


ONE_BLOCK, TWO_BLOCKS = Sizes(1, 2, 1, 4, 1, 1, 2), Sizes(3, 4, 2, 6, 3, 2, 5)
FASHION_SIZES = Sizes(1, 28, 7, 32, 4, 2, 10)
STEP_COUNT, BATCH_SIZE, MAX_LR, LOG_INTERVAL, TEST_IMAGE_COUNT = 400, 48, 0.008, 10, 2_000


@cache
def sample_vit_weights(sizes: Sizes) -> Weights:
    d_model = sizes.d_model
    shapes: dict[str, Shape] = {
        "patch_embed.proj": (d_model, sizes.in_channels * sizes.patch_size**2),
        "norm": (d_model,),
        "head": (sizes.num_classes, d_model),
    }
    block_shapes = {f"attention.{name}": (d_model, d_model) for name in PROJECTION_NAMES} | {
        "norm1": (d_model,),
        "norm2": (d_model,),
        "up": (4 * d_model, d_model),
        "down": (d_model, 4 * d_model),
    }
    for index in range(sizes.num_blocks):
        shapes |= {f"blocks.{index}.{name}": shape for name, shape in block_shapes.items()}
    token_count = 1 + (sizes.image_size // sizes.patch_size) ** 2
    return sample_weights(shapes) | {
        "cls_token": sample_normal(1, 1, d_model, seed=1),
        "pos_embed": sample_normal(1, token_count, d_model, seed=2),
    }


def run_attention(BidirectionalAttention: ModuleClass, /, x: Tensor, num_heads: int) -> object:
    """BidirectionalAttention with {num_heads} heads and fixed weights"""
    d_model = x.shape[-1]
    module = BidirectionalAttention(d_model, num_heads)
    return load_weights(module, sample_multi_head_weights(d_model))(x)


def test_every_token_attends_to_every_token(expect: Expect) -> None:
    for shape, num_heads in [((1, 2, 4), 2), ((2, 5, 6), 3)]:
        inputs = {"x": sample_normal(*shape), "num_heads": num_heads}
        expect(run_attention, inputs, tolerance=MODEL_TOLERANCE)


def run_model(ViT: ModelClass, /, sizes: Sizes, images: Tensor) -> Mapping[str, object]:
    """ViT{sizes} with fixed weights"""
    model = load_weights(ViT(*sizes), sample_vit_weights(sizes))
    logits = model(images)
    names = ["cls_token", "pos_embed", "patch_embed.proj.bias", "blocks.0.attention.query.bias"]
    return {
        "number of parameters": count_parameters(model),
        "logits": logits,
        **compute_named_gradients(logits, {name: model.get_parameter(name) for name in names}),
    }


def test_the_model_follows_the_diagram(expect: Expect) -> None:
    for sizes, batch_size in [(ONE_BLOCK, 1), (TWO_BLOCKS, 2)]:
        images = sample_normal(batch_size, sizes.in_channels, sizes.image_size, sizes.image_size)
        expect(run_model, {"sizes": sizes, "images": images}, tolerance=MODEL_TOLERANCE)


def shuffle_patches(images: Tensor) -> Tensor:
    """Return `images` with each one's patches in a random order."""
    size = FASHION_SIZES.patch_size
    patches = F.unfold(images, size, stride=size)
    order = torch.rand(len(images), 1, patches.shape[2]).argsort(dim=2)
    return F.fold(patches.take_along_dim(order, dim=2), images.shape[2:], size, stride=size)


def train_vit(ViT: ModelClass, /) -> dict[str, object]:
    model = ViT(*FASHION_SIZES)
    images, labels = load_image_grids(fashion.IMAGE_COUNT)
    optimizer = torch.optim.AdamW(model.parameters(), MAX_LR, fused=True)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, MAX_LR, total_steps=STEP_COUNT)
    losses = []
    for indices in torch.randint(len(images), (STEP_COUNT, BATCH_SIZE)):
        loss = F.cross_entropy(model(2 * images[indices] - 1), labels[indices])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        scheduler.step()
        losses.append(loss.item())
        report_progress(len(losses) / STEP_COUNT, f"loss {losses[-1]:.2f}")
    images, labels = load_image_grids(TEST_IMAGE_COUNT, "test")
    shuffled = shuffle_patches(images)
    with torch.no_grad():
        accuracies = [
            (model.eval()(2 * x - 1).argmax(1) == labels).float().mean() for x in (images, shuffled)
        ]
    return {
        "losses": torch.tensor(losses).view(-1, LOG_INTERVAL).mean(1),
        "accuracies": accuracies,
        "shuffled image": shuffled[0, 0],
    }


def build_figures(context: FigureContext) -> Iterator[Figure]:
    if not context.passed:
        yield Note("Once this passes, your ViT is trained here on Fashion-MNIST.")
        return
    result = context.evaluate(train_vit).actual_or_expected
    accuracy, shuffled_accuracy = result["accuracies"]
    series = Series("training loss by step", range(0, STEP_COUNT, LOG_INTERVAL), result["losses"])
    title = f"{accuracy:.1%} accuracy on {TEST_IMAGE_COUNT:,} test images"
    yield Row(
        [
            Plot(title, [series], width=38, height=12),
            Image(f"Patches shuffled: {shuffled_accuracy:.1%}", result["shuffled image"]),
        ],
        caption="Only pos_embed tells the model where a patch is.",
    )
