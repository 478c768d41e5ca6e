from collections.abc import Iterator, Mapping
from copy import copy

import torch
from torch import Tensor

from checker.kit import Column, Expect, Figure, FigureContext, Table, create_rng
from checker.kit.tensors import (
    compute_model_gradients,
    count_parameters,
    load_weights,
    sample_normal,
)

from ..ch15_attention.shared import MODEL_TOLERANCE
from ..ch16_gpt.shared import get_block_shapes, sample_transformer_weights
from .shared import ONE_BLOCK, TWO_BLOCKS, ModelClass, Sizes, build_model, build_untied_model

# Tighter than MODEL_TOLERANCE, which would accept the exact form of GELU.
BLOCK_TOLERANCE = 2e-5
WEIGHT_NAMES = [f"{name}.weight" for name in ("embed", "position_embed", "blocks.0.up", "norm")]
BLOCK_WEIGHTS = sample_transformer_weights(get_block_shapes(4))
TOKENS = torch.tensor(create_rng().integers(7, size=(2, 9)))


def run_block(Block: ModelClass, /, x: Tensor, eps: float) -> object:
    """Block(4, 2, 0, {eps}) with fixed weights"""
    return load_weights(Block(4, 2, 0, eps), BLOCK_WEIGHTS)(x)


def test_a_block_has_two_residual_sublayers(expect: Expect) -> None:
    expect(run_block, {"x": sample_normal(1, 2, 4), "eps": 1e-5}, tolerance=BLOCK_TOLERANCE)
    expect(run_block, {"x": sample_normal(2, 3, 4), "eps": 0.25}, tolerance=BLOCK_TOLERANCE)


def count_model_parameters(GPT2: ModelClass, /) -> int:
    """the number of parameters in GPT2(3, 5, 4, 2, 3), counting a shared one once"""
    return count_parameters(GPT2(3, 5, 4, 2, 3))


def test_only_the_head_shares_its_parameters(expect: Expect) -> None:
    expect(count_model_parameters)


def get_head_features(GPT2: ModelClass, /) -> dict[str, object]:
    """the sizes with which GPT2(3, 5, 4, 2, 1) creates lm_head"""
    head = GPT2(3, 5, 4, 2, 1).get_submodule("lm_head")
    return {"in_features": head.in_features, "out_features": head.out_features}


def test_the_head_maps_d_model_to_vocab_size(expect: Expect) -> None:
    expect(get_head_features)


def run_forward(GPT2: ModelClass, /, sizes: Sizes, tokens: Tensor) -> object:
    return build_model(GPT2, sizes)(tokens)


def test_every_position_gets_logits(expect: Expect) -> None:
    for sizes, tokens in [(ONE_BLOCK, torch.tensor([[2, 0]])), (TWO_BLOCKS, TOKENS)]:
        expect(
            run_forward,
            {"sizes": sizes, "tokens": tokens},
            tolerance=MODEL_TOLERANCE,
            description=f"GPT2{tuple(sizes)} with fixed weights, on {tokens.tolist()}",
        )


def run_with_untied_head(GPT2: ModelClass, /) -> object:
    """a GPT2 whose lm_head.weight was replaced by another Parameter, on [[2, 0]]"""
    return build_untied_model(GPT2, ONE_BLOCK)(torch.tensor([[2, 0]]))


def test_the_logits_come_from_lm_head(expect: Expect) -> None:
    expect(run_with_untied_head, tolerance=MODEL_TOLERANCE)


def run_with_cache(GPT2: ModelClass, /, lengths: list[int]) -> dict[str, object]:
    """a GPT2 with two blocks and one cache, called on {lengths} tokens in turn"""
    model = build_model(GPT2, TWO_BLOCKS)
    cache: list[tuple[Tensor, Tensor]] = []
    result: dict[str, object] = {}
    for index, tokens in enumerate(TOKENS[:, : sum(lengths)].clone().split(lengths, dim=1), 1):
        result[f"logits of call {index}"] = model(tokens, cache)
    return result | {"cached lengths": [keys.shape[2] for keys, _ in cache]}


def test_new_tokens_follow_the_cached_ones(expect: Expect) -> None:
    expect(run_with_cache, {"lengths": [4, 1, 3]}, tolerance=MODEL_TOLERANCE)


def run_with_new_cache(GPT2: ModelClass, /) -> object:
    """one GPT2, called on [[2, 0]] with a cache, and then on [[1]] with a new, empty cache"""
    model = build_model(GPT2, ONE_BLOCK)
    model(torch.tensor([[2, 0]]), [])
    return model(torch.tensor([[1]]), [])


def run_with_truncated_cache(GPT2: ModelClass, /) -> object:
    """one GPT2, called on [[2, 0, 1]], and then on [[1]] with the cache cut to one token"""
    model = build_model(GPT2, ONE_BLOCK)
    cache: list[tuple[Tensor, Tensor]] = []
    model(torch.tensor([[2, 0, 1]]), cache)
    return model(torch.tensor([[1]]), [(k[:, :, :1], v[:, :, :1]) for k, v in cache])


def test_the_first_position_depends_only_on_the_cache(expect: Expect) -> None:
    expect(run_with_new_cache, tolerance=MODEL_TOLERANCE)
    expect(run_with_truncated_cache, tolerance=MODEL_TOLERANCE)


def run_last_only(GPT2: ModelClass, /, cache: list[object] | None) -> dict[str, object]:
    """a GPT2 with cache={cache} and last_only=True, on tokens of shape (2, 3)"""
    model = build_model(GPT2, ONE_BLOCK)
    vector_counts = []
    model.get_submodule("lm_head").register_forward_pre_hook(
        lambda _, inputs: vector_counts.append(inputs[0].shape[:-1].numel())
    )
    logits = model(torch.tensor([[2, 0, 1], [1, 1, 0]]), copy(cache), True)
    return {"logits": logits, "vectors passed to lm_head": sum(vector_counts)}


def test_last_only_computes_the_logits_of_one_position(expect: Expect) -> None:
    expect(run_last_only, {"cache": None}, tolerance=MODEL_TOLERANCE)
    expect(run_last_only, {"cache": []}, tolerance=MODEL_TOLERANCE)


def run_backward(GPT2: ModelClass, /) -> Mapping[str, object]:
    """the backward pass through a GPT2 with fixed weights"""
    tokens = torch.tensor([[2, 0, 2], [1, 1, 0]])
    return compute_model_gradients(build_model(GPT2, ONE_BLOCK), tokens, WEIGHT_NAMES)


def test_gradients_reach_every_layer(expect: Expect) -> None:
    expect(run_backward, tolerance=MODEL_TOLERANCE)


def compute_logits_of_token_0(GPT2: ModelClass, /, has_cache: bool) -> Tensor:
    model, tokens = build_model(GPT2, TWO_BLOCKS), torch.full((1, 6), 3)
    cache: list[tuple[Tensor, Tensor]] = []
    steps = [model(token, cache) for token in tokens.split(1, 1)] if has_cache else [model(tokens)]
    return torch.cat(steps, dim=1)[0, :, 0]


def build_figures(context: FigureContext) -> Iterator[Figure]:
    columns = [Column("position", range(6), "d")]
    for title, has_cache in [("one call", False), ("cached", True)]:
        logits = context.evaluate(compute_logits_of_token_0, {"has_cache": has_cache})
        columns += logits.to_columns(title)
    yield Table(
        "One logit of a tiny GPT-2 that reads the same token six times",
        columns,
        caption="Only position_embed makes the rows differ. The cache must not change them.",
    )
