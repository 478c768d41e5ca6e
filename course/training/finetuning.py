"""`train lora`: fine-tunes a chat model on conversations, with the exercises of chapter 21."""

import copy
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from checker.kit import DependencyResolver
from checker.kit.training import (
    Metric,
    ProgressCallback,
    TrainingContext,
    TrainingReport,
    TrainingTask,
    UserError,
)

from ..models.architectures import LanguageModel, load_language_model
from ..models.checkpoints import TOKENIZER_FILE_NAME
from ..models.devices import resolve_device
from ..models.downloads import fetch_model
from ..models.json_files import read_json, require_options
from ..models.pretrained import read_pretrained_models
from ..models.sources import ModelSource
from ..models.tokenizer import Tokenizer
from .adapter_files import export_adapter
from .artifacts import CONFIG_FILE_NAME, encode_json
from .chat_data import BUILTIN_EXAMPLES_PATH, Conversation, Message, read_conversations
from .finetuning_report import ReplyComparison, build_report

TARGET_NAMES = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]
RANK, ALPHA = 8, 16
DEFAULT_LR, DEFAULT_BATCH_SIZE = 0.001, 2
# The most tokens in an example, and in a micro-batch. This bounds the memory of the activations.
MAX_TOKEN_COUNT = 512
MAX_VALIDATION_COUNT = 16
REPLY_COUNT, MAX_REPLY_TOKEN_COUNT = 4, 64
_BENCHMARK_LAYER_COUNT = 3
# Far above any real text's ratio, so that a huge message is skipped without being tokenized.
_MAX_CHARACTERS_PER_TOKEN = 32
_MAX_LOCATION_COUNT = 5


class Example(NamedTuple):
    """The messages up to and including one reply of the assistant."""

    messages: list[Message]
    token_count: int
    response_token_count: int


class LoraTask(TrainingTask[LanguageModel]):
    default_metrics = frozendict(
        test_accuracy=None, initial_validation_loss=None, validation_loss=None, replies=()
    )

    def __init__(self, context: TrainingContext) -> None:
        super().__init__(context)
        options = context.options
        self._device = resolve_device(options.device)
        path = options.examples or BUILTIN_EXAMPLES_PATH
        conversations = read_conversations(path)
        self._source, self._base_model = _find_base_model(context)
        groups = _encode_conversations(context, path, conversations, self._source.directory)
        self._training_set, self._validation_set = _split_examples(groups)
        self._lr = options.lr or DEFAULT_LR
        self._batch_size = min(options.batch_size or DEFAULT_BATCH_SIZE, len(self._training_set))
        self._max_layer_count: int | None = None
        self.default_epochs = 3 if options.examples else 1
        self.steps_per_epoch = math.ceil(len(self._training_set) / self._batch_size)
        subject = f"from {path.name}" if options.examples else "that answer in JSON"
        self.description = (
            f"Fine-tuning {self._source.description} on {len(self._training_set):,} examples "
            f"{subject}, with {len(self._validation_set)} more for validation."
        )

    def create_benchmark_task(self) -> Self:
        task = copy.copy(self)
        shortest = min(self._training_set, key=lambda example: example.token_count)
        task._training_set, task._validation_set = [shortest], [shortest]
        task._max_layer_count = _BENCHMARK_LAYER_COUNT
        return task

    def build_model(self, resolver: DependencyResolver, seed: int) -> LanguageModel:
        torch.manual_seed(seed)
        model = load_language_model(self._source, resolver, torch.float32, self._device)
        if self._max_layer_count:
            llama: Any = model.module
            del llama.layers[self._max_layer_count :]
            llama.config.num_hidden_layers = len(llama.layers)
        return model

    def fit(
        self,
        resolver: DependencyResolver,
        model: LanguageModel,
        step_count: int,
        report: ProgressCallback,
    ) -> None:
        exercise, batches = resolver.load_module("lora_finetuning"), self._iter_batches()
        config = exercise.FinetuningConfig(
            TARGET_NAMES, RANK, ALPHA, self._lr, step_count // 10, step_count
        )
        exercise.finetune(
            model.module, lambda: self._collate(resolver, model, next(batches)), config, report
        )

    def validate(self, resolver: DependencyResolver, model: LanguageModel) -> Metric | None:
        if not self._validation_set:
            return None
        return Metric("validation loss", self._compute_validation_loss(resolver, model))

    def test(self, resolver: DependencyResolver, model: LanguageModel) -> TrainingReport:
        self.context.notify("Generating replies, with and without the adapter…")
        examples = (self._validation_set or self._training_set)[:REPLY_COUNT]
        resolver.load_module("lora_merge").merge_adapters(model.module)
        models = self.build_model(resolver, 0), model
        generate_reply = resolver.load_module("pretrained_llama").generate_reply
        replies = []
        for messages, _, response_token_count in examples:
            max_new_tokens = min(2 * response_token_count + 4, MAX_REPLY_TOKEN_COUNT)
            before, after = (
                generate_reply(variant.module, variant.tokenizer, messages[:-1], max_new_tokens)
                for variant in models
            )
            prompt, expected = (message["content"] for message in messages[-2:])
            replies.append(ReplyComparison(prompt, expected, before, after))
        losses = None
        if self._validation_set:
            initial_loss, loss = (
                self._compute_validation_loss(resolver, variant) for variant in models
            )
            losses = initial_loss, loss
        report = build_report(replies, losses, is_builtin_task=not self.context.options.examples)
        return report._replace(metrics={**self.default_metrics, **report.metrics})

    def export_artifacts(
        self, resolver: DependencyResolver, model: LanguageModel
    ) -> dict[str, bytes]:
        config = {
            "model": self.context.name,
            "base_model": self._base_model,
            "target_names": TARGET_NAMES,
            "rank": RANK,
            "alpha": ALPHA,
            "lr": self._lr,
            "batch_size": self._batch_size,
            "seed": self.context.options.seed,
        }
        files = export_adapter(model.module, self._base_model, TARGET_NAMES, RANK, ALPHA)
        return files | {CONFIG_FILE_NAME: encode_json(config)}

    def _iter_batches(self) -> Iterator[list[Example]]:
        while True:
            for indices in torch.randperm(len(self._training_set)).split(self._batch_size):
                yield [self._training_set[index] for index in indices]

    def _collate(
        self, resolver: DependencyResolver, model: LanguageModel, examples: list[Example]
    ) -> list[tuple[Tensor, Tensor]]:
        """Return micro-batches of at most MAX_TOKEN_COUNT tokens, with similar lengths in each."""
        examples = sorted(examples, key=lambda example: example.token_count)
        batches = resolver.load_module("lora_finetuning").make_micro_batches(
            model.tokenizer,
            [example.messages for example in examples],
            MAX_TOKEN_COUNT // examples[-1].token_count,
        )
        return [(tokens.to(self._device), labels.to(self._device)) for tokens, labels in batches]

    @torch.no_grad()
    def _compute_validation_loss(self, resolver: DependencyResolver, model: LanguageModel) -> float:
        sft_loss = resolver.load_module("sft_labels").sft_loss
        loss_sum, label_count = 0.0, 0
        for tokens, labels in self._collate(resolver, model, self._validation_set):
            count = int((labels >= 0).sum())
            loss_sum += count * float(sft_loss(model.module(tokens), labels))
            label_count += count
        return loss_sum / label_count


def _find_base_model(context: TrainingContext) -> tuple[ModelSource, str]:
    """Return the base model, and the name under which an adapter refers to it."""
    if directory := context.options.base:
        path = directory / CONFIG_FILE_NAME
        config = {"model_type": None} | read_json(path, dict[str, Any])
        require_options(path, config, {"model_type": ["llama"]})
        return ModelSource(directory, directory.resolve().name), str(directory.resolve())
    model = read_pretrained_models()["smollm2"]
    return ModelSource(fetch_model("smollm2", context.download), model.title), model.repository


def _encode_conversations(
    context: TrainingContext, path: Path, conversations: list[Conversation], base_directory: Path
) -> list[list[Example]]:
    """Return the examples of each conversation that has any within MAX_TOKEN_COUNT."""
    resolver, tokenizer_path = context.reference, base_directory / TOKENIZER_FILE_NAME
    tokenizer = Tokenizer(tokenizer_path, resolver.load_module("byte_level_bpe"))
    template = resolver.load_module("chat_template")
    if missing_tokens := {template.START, template.END} - tokenizer.special_ids.keys():
        raise UserError(
            f"{tokenizer_path} has no special token {min(missing_tokens)}. "
            "--base needs a chat model that uses ChatML."
        )
    groups, truncated_locations = [], []
    for conversation in conversations:
        examples = list(_iter_short_examples(resolver, tokenizer, conversation))
        if examples:
            groups.append(examples)
        if len(examples) < len(conversation.list_examples()):
            truncated_locations.append(conversation.location)
    problem = f"over the limit of {MAX_TOKEN_COUNT} tokens, counting the messages before it"
    if not groups:
        raise UserError(f"Every reply in {path} is {problem}. Shorten the conversations.")
    if truncated_locations:
        locations = ", ".join(truncated_locations[:_MAX_LOCATION_COUNT])
        if (other_count := len(truncated_locations) - _MAX_LOCATION_COUNT) > 0:
            locations += f" and {other_count:,} more"
        context.notify(f"Skipping each reply that is {problem}: {locations}.")
    return groups


def _iter_short_examples(
    resolver: DependencyResolver, tokenizer: Tokenizer, conversation: Conversation
) -> Iterator[Example]:
    encode_example = resolver.load_module("lora_finetuning").encode_example
    for messages in conversation.list_examples():
        character_count = sum(len(message["content"]) for message in messages)
        if character_count > _MAX_CHARACTERS_PER_TOKEN * MAX_TOKEN_COUNT:
            return
        prompt_ids, response_ids = encode_example(tokenizer, messages)
        if (token_count := len(prompt_ids) + len(response_ids)) > MAX_TOKEN_COUNT:
            return
        yield Example(messages, token_count, len(response_ids))


def _split_examples(groups: list[list[Example]]) -> tuple[list[Example], list[Example]]:
    """Hold out whole conversations, since a later example contains the earlier ones' replies."""
    groups = random.Random(0).sample(groups, len(groups))
    holdout_count = min(len(groups) // 10, MAX_VALIDATION_COUNT)
    training_set, validation_set = (
        [example for group in part for example in group]
        for part in (groups[holdout_count:], groups[:holdout_count])
    )
    return training_set, validation_set
