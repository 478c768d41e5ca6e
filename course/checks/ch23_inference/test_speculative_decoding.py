from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn

from checker.kit import Column, Expect, Figure, FigureContext, Note, Table
from checker.kit.tensors import sample_half_integers

from ..ch19_gpt2.shared import ONE_BLOCK, ModelClass, build_model, build_untied_model
lazy from ...models.checkpoints import describe_missing, load_cached_checkpoint
lazy from ...models.tokenizer import Tokenizer

type Cache = list[tuple[Tensor, Tensor]]
type Round = tuple[list[int], list[int]]
type RunRound = Callable[[nn.Module, nn.Module, list[int], Cache, Cache, int], Round]
type GenerateRounds = Callable[[nn.Module, nn.Module, list[int], int, int], list[Round]]

VOCAB_SIZE = 11
PROMPT, NEW_TOKEN_COUNT, DRAFT_LENGTH = "Alan Turing was", 20, 4
MODEL_NAMES = ("gpt2", "distilgpt2")


def build_cache(ids: list[int]) -> Cache:
    """Return a cache of one block, whose keys and values are the token ids."""
    keys = torch.tensor(ids).view(1, 1, -1, 1)
    return [(keys, keys)] if ids else []


def read_cache(cache: Cache) -> list[int]:
    return cache[0][0].flatten().tolist() if cache else []


class ChecksumModel(nn.Module):
    """Has the interface of `GPT2`, and predicts a checksum of all the ids so far.

    Its prediction for each of `error_positions` is 1 too large, which causes a rejection there.
    """

    def __init__(self, error_positions: tuple[int, ...] = ()) -> None:
        super().__init__()
        self.embed = nn.Embedding(VOCAB_SIZE, 1)
        self.error_positions = error_positions
        self.pass_count = 0
        self.read_prefixes: list[tuple[int, ...]] = []

    def forward(
        self, tokens: Tensor, cache: Cache | None = None, last_only: bool = False
    ) -> Tensor:
        _, new_count = tokens.shape
        ids = read_cache(cache or []) + tokens[0].tolist()
        if cache is not None:
            cache[:] = build_cache(ids)
        prefixes = [tuple(ids[: end + 1]) for end in range(len(ids) - new_count, len(ids))]
        self.pass_count += 1
        self.read_prefixes += prefixes
        predictions = torch.tensor([list(map(self.predict_id, prefixes))])
        logits = torch.eye(VOCAB_SIZE)[predictions]
        return logits[:, -1:] if last_only else logits

    def predict_id(self, prefix: tuple[int, ...]) -> int:
        checksum = sum(index * token_id for index, token_id in enumerate(prefix, start=1))
        return (checksum + (len(prefix) in self.error_positions)) % VOCAB_SIZE


def truncate_copy(
    truncate_cache: Callable[[Cache, int], None], /, block_count: int, length: int
) -> object:
    """the list after truncate_cache(cache, {length}), for {block_count} blocks and 3 tokens"""
    cache = [(keys, values) for keys, values in sample_half_integers(block_count, 2, 1, 2, 3, 4)]
    truncate_cache(cache, length)
    return cache


def test_truncate_cache_shortens_every_block_in_place(expect: Expect) -> None:
    for block_count, length in [(1, 1), (2, 2), (1, 4), (0, 1)]:
        expect(truncate_copy, {"block_count": block_count, "length": length})


def inspect_round(
    run_round: RunRound,
    /,
    ids: list[int],
    draft_length: int,
    error_positions: tuple[int, ...],
    cached_counts: tuple[int, int] = (0, 0),
) -> dict[str, object]:
    """run_round on {ids}, draft_length {draft_length}; wrong proposals at {error_positions}"""
    target, draft = ChecksumModel(), ChecksumModel(error_positions)
    target_cache, draft_cache = (build_cache(ids[:count]) for count in cached_counts)
    proposals, new_ids = run_round(target, draft, ids, target_cache, draft_cache, draft_length)
    return {
        "proposals": str(list(map(int, proposals))),
        "new ids": str(list(map(int, new_ids))),
        "target passes": target.pass_count,
        "tokens in the target's cache": str(read_cache(target_cache)),
        # Without a rejection, the draft may have read its last proposal or not.
        "tokens in the draft's cache": str(read_cache(draft_cache)) if error_positions else "",
    }


def test_a_rejection_ends_the_round_with_the_targets_token(expect: Expect) -> None:
    for error_position in (2, 3, 4):
        inputs = {"ids": [5, 8], "draft_length": 3, "error_positions": (error_position,)}
        expect(inspect_round, inputs)


def test_a_fully_accepted_draft_gains_one_more_token(expect: Expect) -> None:
    expect(inspect_round, {"ids": [5, 8], "draft_length": 2, "error_positions": ()})
    expect(inspect_round, {"ids": [5, 8], "draft_length": 0, "error_positions": ()})


def test_the_caches_may_hold_different_prefixes(expect: Expect) -> None:
    inputs = {"ids": [5, 8, 1, 3, 2], "draft_length": 2, "error_positions": (6,)}
    expect(inspect_round, inputs | {"cached_counts": (3, 1)})


def inspect_generation(
    generate_rounds: GenerateRounds, /, error_positions: tuple[int, ...]
) -> dict[str, object]:
    """13 tokens after [4, 2], with draft_length 3; wrong proposals at {error_positions}"""
    target, draft = ChecksumModel(), ChecksumModel(error_positions)
    rounds = generate_rounds(target, draft, [4, 2], 13, 3)
    return {
        "new ids": str([int(token_id) for _, new_ids in rounds for token_id in new_ids]),
        "target passes": target.pass_count,
        **{
            f"tokens that the {name} read again": len(prefixes) - len(set(prefixes))
            for name, prefixes in [("target", target.read_prefixes), ("draft", draft.read_prefixes)]
        },
    }


def test_later_rounds_reuse_the_caches(expect: Expect) -> None:
    expect(inspect_generation, {"error_positions": (7, 8)})


def generate_with_gpt2(generate_rounds: GenerateRounds, GPT2: ModelClass, /) -> str:
    """the rounds for 4 tokens after [1], with draft_length 2 and two tiny GPT2 models"""
    target, draft = build_untied_model(GPT2, ONE_BLOCK), build_model(GPT2, ONE_BLOCK)
    rounds = generate_rounds(target, draft, [1], 4, 2)
    return str([[list(map(int, ids)) for ids in result] for result in rounds])


def test_the_models_may_be_gpt2(expect: Expect) -> None:
    expect(generate_with_gpt2)


def run_pretrained_models(
    generate_rounds: GenerateRounds,
    load_gpt2: Callable[..., nn.Module],
    encode: Callable[..., list[int]],
    decode: Callable[..., str],
    BYTE_TO_CHAR: dict[int, str],
    /,
) -> dict[str, object]:
    checkpoints = {name: load_cached_checkpoint(name) for name in MODEL_NAMES}
    first, second = checkpoints.values()
    if first is None or second is None:
        missing_names = [name for name, checkpoint in checkpoints.items() if checkpoint is None]
        return {"missing": " ".join(map(describe_missing, missing_names))}
    target, draft = (
        load_gpt2(checkpoint.config, checkpoint.state_dict) for checkpoint in (first, second)
    )
    bpe_module: Any = SimpleNamespace(encode=encode, decode=decode, BYTE_TO_CHAR=BYTE_TO_CHAR)
    tokenizer = Tokenizer(first.tokenizer_path, bpe_module)
    rounds = generate_rounds(target, draft, tokenizer.encode(PROMPT), NEW_TOKEN_COUNT, DRAFT_LENGTH)

    def format_tokens(ids: list[int]) -> str:
        return repr(tokenizer.decode(list(map(int, ids)))) if ids else ""

    proposal_count = sum(len(proposals) for proposals, _ in rounds)
    accepted_count = sum(len(new_ids) - 1 for _, new_ids in rounds)
    return {
        "accepted": [format_tokens(new_ids[:-1]) for _, new_ids in rounds],
        "rejected": [format_tokens(proposals[len(new_ids) - 1 :]) for proposals, new_ids in rounds],
        "GPT-2 adds": [format_tokens(new_ids[-1:]) for _, new_ids in rounds],
        "caption": f"{NEW_TOKEN_COUNT} tokens in {len(rounds)} passes of GPT-2, one for each row. "
        f"It accepted {accepted_count} of {proposal_count} proposals. "
        "The draft's passes take time too, so this need not be faster.",
    }


def build_figures(context: FigureContext) -> Iterator[Figure]:
    if not context.passed:
        yield Note("Once this passes, DistilGPT2 drafts for the real GPT-2 through your code.")
    elif (result := context.evaluate(run_pretrained_models).actual) is None:
        yield Note("Your code raised an exception on the real GPT-2 and DistilGPT2.")
    elif "missing" in result:
        yield Note(
            "With the real weights, this would show which of DistilGPT2's tokens GPT-2 accepts and "
            f"rejects. {result['missing']}"
        )
    else:
        yield Table(
            f"DistilGPT2 drafts and GPT-2 verifies, after {PROMPT!r}",
            [Column(title, result[title]) for title in ("accepted", "rejected", "GPT-2 adds")],
            caption=result["caption"],
        )
