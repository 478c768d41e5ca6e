"""The messages of `generate` and `chat`: each `PromptRequest` gets tokens, then a `Completion`."""

from typing import Literal

from msgspec import Struct

from checker.protocol.checks import Message
from checker.protocol.downloads import DownloadRequest

type FinishReason = Literal["end_of_text", "max_new_tokens", "context_length", "interrupted"]


class GenerationOptions(Struct, frozen=True, kw_only=True):
    """The options of both commands, under their names on the command line."""

    is_chat: bool
    max_new_tokens: int
    temperature: float
    top_k: int
    top_p: float
    seed: int
    dtype: str
    device: str
    top_tokens: int = 0


class Candidate(Struct, frozen=True):
    """One of the most probable tokens of a step."""

    token_id: int
    text: str
    logit: float
    # The softmax of the logits, and the distribution after temperature, top-k and top-p.
    probability: float
    sampling_probability: float


class Provenance(Struct, frozen=True):
    learner_modules: tuple[str, ...]
    reference_modules: tuple[str, ...]
    message: str


class PromptRequest(Message, frozen=True):
    """The prompt of `generate`, or the user's next message in `chat`."""

    text: str


class InterruptRequest(Message, frozen=True):
    """Ends the completion in progress. It is ignored if there is none."""


class ModelReady(Message, frozen=True):
    description: str
    provenance: Provenance


class GenerationNotice(Message, frozen=True):
    text: str


class GeneratedToken(Message, frozen=True):
    """`text` has the characters that this token completes, so it may be empty."""

    token_id: int
    text: str
    candidates: tuple[Candidate, ...]


class Completion(Message, frozen=True, kw_only=True):
    text: str
    token_ids: tuple[int, ...]
    finish_reason: FinishReason
    prompt_token_count: int
    cached_token_count: int
    seconds: float
    provenance: Provenance

    @property
    def tokens_per_second(self) -> float:
        return len(self.token_ids) / self.seconds if self.seconds else 0.0


class PromptRejected(Message, frozen=True):
    """Replaces a `Completion`. The model can still take another prompt."""

    message: str


type GenerationRequest = PromptRequest | InterruptRequest
type GenerationEvent = (
    DownloadRequest | ModelReady | GenerationNotice | GeneratedToken | Completion | PromptRejected
)
