"""The models behind `generate` and `chat`: a checkpoint, a chat with one, or a `train gpt` run."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Collection, Iterator
from itertools import islice
from typing import override

import torch
from torch import Tensor

from checker.kit import DependencyResolver
from checker.kit.generation import (
    Candidate,
    FinishReason,
    GenerationContext,
    GenerationReport,
    TextGenerator,
    TokenStream,
    UserError,
)

from ..training.artifacts import WEIGHTS_FILE_NAME
from .acceleration import tune_linear_layers
from .architectures import load_language_model
from .devices import resolve_device, resolve_dtype
from .gpt_runs import load_gpt_run
from .quantization import quantize_linear_layers
from .sampler import Sampler
from .sources import ModelSource

type Message = dict[str, str]


def create_generator(context: GenerationContext, source: ModelSource) -> TextGenerator:
    device, dtype = resolve_device(context.options.device), resolve_dtype(context.options.dtype)
    if not (source.directory / WEIGHTS_FILE_NAME).exists():
        generator_class = ChatGenerator if context.options.is_chat else CheckpointGenerator
        return generator_class(context, source, dtype, device)
    if context.options.is_chat:
        raise UserError(f"{source.description} is not a chat model. `train lora` fine-tunes one.")
    return GptRunGenerator(context, source, dtype, device)


class TorchGenerator(TextGenerator):
    """Streams the tokens that a subclass's decoding loop yields."""

    _sampler: Sampler

    def __init__(
        self,
        context: GenerationContext,
        source: ModelSource,
        dtype: torch.dtype,
        device: torch.device,
    ) -> None:
        super().__init__(context)
        self.description = source.description
        self._source, self._dtype, self._device = source, dtype, device

    @abstractmethod
    def _get_bytes(self, token_id: int) -> bytes: ...

    def _validate_prompt(self, prompt_ids: list[int], context_length: int) -> None:
        if not prompt_ids:
            raise UserError("The prompt is empty: the vocabulary has none of its characters.")
        if len(prompt_ids) > context_length:
            raise UserError(
                f"The prompt has {len(prompt_ids):,} tokens, but the context length of "
                f"{self.description} is {context_length:,}. Shorten it."
            )

    def _stream_tokens(
        self, tokens: Iterator[int], stream: TokenStream, eos_token_ids: Collection[int] = ()
    ) -> FinishReason:
        """Write `tokens` to `stream`. The iterator ends when the context is full."""
        max_new_tokens = self.context.options.max_new_tokens
        for token_id in islice(tokens, max_new_tokens - len(stream.token_ids)):
            if token_id in eos_token_ids:
                return "end_of_text"
            stream.write(token_id, self._get_bytes(token_id), self._list_candidates(token_id))
            if stream.is_interrupted():
                return "interrupted"
        return "max_new_tokens" if len(stream.token_ids) == max_new_tokens else "context_length"

    def _list_candidates(self, selected_id: int) -> list[Candidate]:
        """Return the last step's top tokens, and the selected one if it is not among them."""
        logits = self._sampler.logits
        if not (count := min(self.context.options.top_tokens, len(logits))):
            return []
        probabilities = logits.softmax(dim=0)
        return [
            Candidate(
                token_id,
                self._get_bytes(token_id).decode(errors="replace"),
                float(logits[token_id]),
                float(probabilities[token_id]),
                float(self._sampler.probabilities[token_id]),
            )
            for token_id in dict.fromkeys([*logits.topk(count).indices.tolist(), selected_id])
        ]


class GptRunGenerator(TorchGenerator):
    @override
    def load(self, resolver: DependencyResolver) -> None:
        self._run = load_gpt_run(self._source.directory, resolver)
        if self._dtype == torch.int8:
            quantize_linear_layers(self._run.module.to(self._device), resolver)
        else:
            self._run.module.to(self._device, self._dtype)
        self._tokenizer = resolver.load_module("tokenizer")
        self._sampler = Sampler(self.context.options, resolver)

    @override
    @torch.inference_mode()
    def generate(self, prompt: str, stream: TokenStream) -> GenerationReport:
        if unknown_characters := set(prompt) - set(self._run.vocabulary):
            vocabulary_description = (
                "digits" if self._run.is_sorting else "the characters of its training text"
            )
            raise UserError(
                f"The prompt has the character {min(unknown_characters)!r}, but the vocabulary "
                f"of {self.description} has only {vocabulary_description}."
            )
        prompt_ids = list(self._tokenizer.encode(prompt, self._run.vocabulary))
        self._validate_prompt(prompt_ids, self._run.context_length)
        tokens = self._decode(prompt_ids + stream.token_ids)
        return GenerationReport(self._stream_tokens(tokens, stream), len(prompt_ids))

    def _decode(self, token_ids: list[int]) -> Iterator[int]:
        """A text model was trained on any window of its text, so its context can slide."""
        context_length = self._run.context_length
        while not self._run.is_sorting or len(token_ids) <= context_length:
            window = torch.tensor([token_ids[-context_length:]], device=self._device)
            token_ids.append(self._sampler.select_token(self._run.module(window)[0, -1]))
            yield token_ids[-1]

    @override
    def _get_bytes(self, token_id: int) -> bytes:
        return self._run.vocabulary[token_id].encode()


class CheckpointGenerator(TorchGenerator):
    @override
    def load(self, resolver: DependencyResolver) -> None:
        # `_cache` holds the keys and values of `_cached_ids`.
        self._cache: list[tuple[Tensor, Tensor]] = []
        self._cached_ids: list[int] = []
        self._model = load_language_model(self._source, resolver, self._dtype, self._device)
        tune_linear_layers(self._model.module)
        self._decoding = resolver.load_module("incremental_decoding")
        self._sampler = Sampler(self.context.options, resolver)

    @override
    def generate(self, prompt: str, stream: TokenStream) -> GenerationReport:
        prompt_ids = self._model.tokenizer.encode(prompt)
        return self._continue_prompt(prompt_ids, stream, self._model.eos_token_ids)

    @torch.inference_mode()
    def _continue_prompt(
        self, prompt_ids: list[int], stream: TokenStream, eos_token_ids: Collection[int]
    ) -> GenerationReport:
        model, token_ids = self._model, prompt_ids + stream.token_ids
        self._validate_prompt(prompt_ids, model.context_length)
        cached_count = self._truncate_cache(token_ids)
        *chunks, last_chunk = torch.tensor([token_ids[cached_count:]], device=self._device).split(
            model.prefill_length, dim=1
        )
        finish_reason: FinishReason = "interrupted"
        for chunk in chunks:
            model.module(chunk, self._cache, last_only=True)
            if stream.is_interrupted():
                break
        else:
            # The last token is generated, but never read, so it needs no position.
            max_count = model.context_length + 1 - len(token_ids)
            tokens = self._decoding.generate_tokens(
                model.module, last_chunk, self._cache, max_count, self._sampler.select_token
            )
            finish_reason = self._stream_tokens(tokens, stream, eos_token_ids)
        self._cached_ids = (prompt_ids + stream.token_ids)[: self._cache[0][0].shape[2]]
        return GenerationReport(finish_reason, len(prompt_ids), cached_count)

    def _truncate_cache(self, token_ids: list[int]) -> int:
        """Keep the common prefix with `token_ids`, except its last token. Return its length."""
        length = 0
        for cached_id, token_id in zip(self._cached_ids, token_ids[:-1], strict=False):
            if cached_id != token_id:
                break
            length += 1
        self._cache = [(k[:, :, :length], v[:, :, :length]) for k, v in self._cache if length]
        return length

    @override
    def _get_bytes(self, token_id: int) -> bytes:
        return self._model.tokenizer.get_bytes(token_id)


class ChatGenerator(CheckpointGenerator):
    _history: tuple[Message, ...] = ()

    @override
    def load(self, resolver: DependencyResolver) -> None:
        super().load(resolver)
        self._template = resolver.load_module("chat_template")
        special_ids = self._model.tokenizer.special_ids
        if not {self._template.START, self._template.END} <= special_ids.keys():
            raise UserError(
                f"{self.description} is not a chat model: its tokenizer has no ChatML tokens. "
                "Use `neuronlings generate`."
            )
        self._end_ids = self._model.eos_token_ids | {special_ids[self._template.END]}

    @override
    def generate(self, prompt: str, stream: TokenStream) -> GenerationReport:
        message = {"role": "user", "content": prompt}
        self._validate_prompt(self._encode_chat([message]), self._model.context_length)
        self._drop_oldest_turns(message)
        prompt_ids = self._encode_chat([*self._history, message])
        report = self._continue_prompt(prompt_ids, stream, self._end_ids)
        if content := b"".join(map(self._get_bytes, stream.token_ids)).decode(errors="replace"):
            self._history += (message, {"role": "assistant", "content": content})
        return report

    def _drop_oldest_turns(self, message: Message) -> None:
        """If a reply may not fit, free half of the context, since the rest must be read again."""
        context_length = self._model.context_length
        reply_length = min(self.context.options.max_new_tokens, context_length // 4)
        history = self._history
        if len(self._encode_chat([*history, message])) + reply_length <= context_length:
            return
        start = 2 * bisect_left(
            range(0, len(history), 2),
            True,
            key=lambda i: len(self._encode_chat([*history[i:], message])) <= context_length // 2,
        )
        if start:
            self._history = history[start:]
            turns = "turn was" if start == 2 else f"{start // 2} turns were"
            self.context.notify(
                f"The context of {context_length:,} tokens is full, so the oldest {turns} dropped."
            )

    def _encode_chat(self, messages: list[Message]) -> list[int]:
        return list(self._template.encode_chat(self._model.tokenizer, messages, True))
