"""Tiny GPT-2 models: seeded ones for checks, and one with an induction circuit for figures."""

import torch
from torch import Tensor, nn

from checker.kit.tensors import load_weights

from ..ch19_gpt2.shared import ModelClass, Sizes

# A large eps makes a second layer normalization, or a missing one, change the logits.
TWO_BLOCKS, THREE_BLOCKS = Sizes(5, 6, 6, 3, 2, 0.25), Sizes(5, 6, 4, 2, 3, 0.25)
TOLERANCE = 1e-4

# The circuit's vocabulary. "^" starts every text.
LETTERS = "^abcdefg"
_HOOKED_LAYERS = ("query", "key", "value", "out_proj")


def count_hooks(model: nn.Module) -> int:
    return sum(
        len(module._forward_hooks) + len(module._forward_pre_hooks) for module in model.modules()
    )


def encode_letters(text: str) -> Tensor:
    return torch.tensor([[LETTERS.index(letter) for letter in text]])


def require_module_calls(model: nn.Module) -> nn.Module:
    """Return `model`, or raise if its forward pass would bypass hooks.

    A correct GPT2 may call `block.forward(x)`, or use a layer's weights directly. The exception
    makes the engine build the figure with the reference, and say so.
    """
    blocks = list(model.get_submodule("blocks").children())
    layers = [
        block.get_submodule(f"attention.{name}") for block in blocks for name in _HOOKED_LAYERS
    ]
    called_modules: list[nn.Module] = []

    def record_call(module: nn.Module, *_: object) -> None:
        called_modules.append(module)

    handles = [module.register_forward_hook(record_call) for module in blocks + layers]
    with torch.no_grad():
        model(torch.tensor([[0]]))
    for handle in handles:
        handle.remove()
    if len(called_modules) != len(handles):
        raise ValueError(f"the forward pass ran {len(called_modules)} of {len(handles)} hooks")
    return model


def build_circuit_model(model_class: ModelClass) -> nn.Module:
    """Return a GPT2 with a previous-token head in block 0 and an induction head in block 1.

    Its residual stream is three one-hot vectors: the token, the position and the previous token.
    """
    size = len(LETTERS)
    token, position, previous = torch.eye(3 * size).split(size)  # each selects one vector
    head = token.T  # writes head 0's features
    # With this eps and a gain of 100, layer normalization does little but subtract the mean.
    model = model_class(size, size, 3 * size, 3, 2, 1e4)
    weights = {
        name: torch.full_like(parameter, 100 if "norm" in name and "weight" in name else 0)
        for name, parameter in model.named_parameters()
    }
    weights |= {"embed.weight": token, "position_embed.weight": position}
    weights["norm.weight"] *= 5
    for index, (query, key, output) in enumerate(
        [(position.roll(-1, 0), position, previous), (token, previous, 2 * token)]
    ):
        matrices = (30 * head @ query, head @ key, head @ token, output.T @ head.T)
        for name, matrix in zip(_HOOKED_LAYERS, matrices, strict=True):
            weights[f"blocks.{index}.attention.{name}.weight"] = matrix
    return require_module_calls(load_weights(model, weights))
