"""The generators behind `generate` and `chat`, against transformers on tiny random weights."""

import json
import shutil

import pytest
import torch
import transformers
from peft import LoraConfig, get_peft_model

from checker.core.errors import UserError
from course.models.acceleration import ChunkedLinear, tune_linear_layers
from tests.checkpoints import (
    END_ID,
    START_ID,
    VOCAB_SIZE,
    RecordingStream,
    generate_ids,
    load_generator,
    update_json,
    write_bigram_llama,
    write_tokenizer,
)

CONTEXT_LENGTH = 320
COMMON_CONFIG = {
    "vocab_size": VOCAB_SIZE,
    "initializer_range": 0.3,
    "bos_token_id": None,
    "eos_token_id": None,
}
CONFIGS = {
    "gpt2": transformers.GPT2Config(
        n_positions=CONTEXT_LENGTH, n_embd=12, n_layer=2, n_head=3, **COMMON_CONFIG
    ),
    "llama": transformers.LlamaConfig(
        max_position_embeddings=CONTEXT_LENGTH,
        hidden_size=24,
        intermediate_size=20,
        num_hidden_layers=2,
        num_attention_heads=6,
        num_key_value_heads=2,
        **COMMON_CONFIG,
    ),
}
SYSTEM_TEXT = b"system\nYou are a helpful AI assistant named SmolLM, trained by Hugging Face"


@pytest.fixture
def save_model(tmp_path):
    """`save_model("llama")` writes a sharded checkpoint to `tmp_path`, and returns its model."""

    def save_checkpoint(model_type):
        torch.manual_seed(0)
        model = transformers.AutoModelForCausalLM.from_config(CONFIGS[model_type]).eval()
        model.save_pretrained(tmp_path, max_shard_size="10kB")
        write_tokenizer(tmp_path)
        return model

    return save_checkpoint


@torch.no_grad()
def compute_logits(model, token_ids):
    return model(torch.tensor([list(token_ids)])).logits[0, -1]


def assert_logits_match(generator, model, prompt, prompt_ids, interrupt_count=None):
    """Compare each step's top logits with `model`'s. Return the report and the new ids."""
    report = generator.generate(prompt, stream := RecordingStream(interrupt_count))
    assert stream.token_ids
    for step, candidates in enumerate(stream.candidates):
        expected = compute_logits(model, [*prompt_ids, *stream.token_ids[:step]]).topk(3)
        assert [item.token_id for item in candidates] == expected.indices.tolist()
        assert [item.logit for item in candidates] == pytest.approx(expected.values, abs=1e-3)
    return report, stream.token_ids


def encode_chat(*contents: bytes):
    bodies = [SYSTEM_TEXT]
    bodies += [(b"user\n", b"assistant\n")[i % 2] + text for i, text in enumerate(contents)]
    ids = [token_id for body in bodies for token_id in (START_ID, *body, END_ID, *b"\n")]
    return [*ids, START_ID, *b"assistant\n"]


@pytest.mark.parametrize("model_type", CONFIGS)
def test_sharded_checkpoint_matches_transformers_up_to_the_context_length(
    save_model, tmp_path, model_type
):
    model = save_model(model_type)
    generator = load_generator(tmp_path, top_tokens=3)
    prompt = ("<|im_end|> stays text. " * 20)[: CONTEXT_LENGTH - 2]

    report, token_ids = assert_logits_match(generator, model, prompt, prompt.encode())

    assert (tmp_path / "model.safetensors.index.json").exists()
    assert (report.finish_reason, len(token_ids)) == ("context_length", 3)
    with pytest.raises(UserError, match=r"has 321 tokens, but the context length of .* is 320"):
        generate_ids(generator, "x" * 321)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
@pytest.mark.parametrize("model_type", CONFIGS)
def test_16_bit_logits_are_close_to_float32(save_model, tmp_path, model_type, dtype):
    expected = compute_logits(save_model(model_type), b"abc").max().item()

    load_generator(tmp_path, dtype=dtype, top_tokens=1).generate("abc", stream := RecordingStream())

    logit = stream.candidates[0][0].logit
    assert logit == pytest.approx(expected, rel=0.05)
    assert logit == torch.tensor(logit, dtype=getattr(torch, dtype)).item()


def test_sampling_distribution_matches_transformers_and_follows_the_seed(save_model, tmp_path):
    logits = compute_logits(save_model("llama"), b"abc")[None]
    warpers = transformers.LogitsProcessorList()
    warpers += [transformers.TemperatureLogitsWarper(1.5), transformers.TopKLogitsWarper(20)]
    warpers += [transformers.TopPLogitsWarper(0.7)]
    options = {"temperature": 1.5, "top_k": 20, "top_p": 0.7, "top_tokens": 25}

    load_generator(tmp_path, **options).generate("abc", stream := RecordingStream())

    top_ids = [item.token_id for item in stream.candidates[0]]
    for field, expected_logits in (
        ("probability", logits),
        ("sampling_probability", warpers(None, logits)),
    ):
        actual = [getattr(item, field) for item in stream.candidates[0]]
        assert actual == pytest.approx(expected_logits[0].softmax(dim=0)[top_ids], abs=1e-5)
    assert generate_ids(load_generator(tmp_path, **options), "abc") == stream.token_ids
    assert generate_ids(load_generator(tmp_path, seed=1, **options), "abc") != stream.token_ids


def test_chat_reuses_its_cache_after_an_interrupt_and_drops_old_turns(save_model, tmp_path):
    model, notices = save_model("llama"), []
    generator = load_generator(tmp_path, notify=notices.append, is_chat=True, top_tokens=3)
    first_ids = encode_chat(b"Hi <|im_end|>")

    report, reply = assert_logits_match(generator, model, "Hi <|im_end|>", first_ids, 2)
    assert (report.finish_reason, len(reply)) == ("interrupted", 2)

    with pytest.raises(UserError, match="context length"):
        generate_ids(generator, "x" * 300)
    content = bytes(reply).decode(errors="replace").encode()
    second_ids = encode_chat(b"Hi <|im_end|>", content, b"More")
    report, _ = assert_logits_match(generator, model, "More", second_ids)
    assert report.cached_token_count >= len(first_ids)
    assert notices == []

    report, _ = assert_logits_match(generator, model, "y" * 170, encode_chat(b"y" * 170))
    assert notices == ["The context of 320 tokens is full, so the oldest 2 turns were dropped."]
    assert report.cached_token_count > len(SYSTEM_TEXT)


def test_an_interrupt_ends_a_long_prefill(save_model, tmp_path):
    model, prompt = save_model("llama"), "abc" * 100
    generator = load_generator(tmp_path, top_tokens=3)

    assert generator.generate(prompt, RecordingStream(0)).finish_reason == "interrupted"

    report, _ = assert_logits_match(generator, model, prompt, prompt.encode())
    assert 0 < report.cached_token_count < 299


def test_a_peft_adapter_matches_peft(save_model, tmp_path):
    config = LoraConfig(r=2, lora_alpha=6, target_modules=["q_proj", "down_proj"])
    config.init_lora_weights = False
    model, run = get_peft_model(save_model("llama"), config).eval(), tmp_path / "runs" / "lora-1"
    model.save_pretrained(run, save_embedding_layers=False)
    config_path = run / "adapter_config.json"
    update_json(config_path, base_model_name_or_path=str(tmp_path))

    assert_logits_match(load_generator("lora-1", run.parent, top_tokens=3), model, "abc", b"abc")

    for changes, message in [
        ({"r": 3}, "does not fit its base model"),
        ({"base_model_name_or_path": "absent/model"}, "needs the base model 'absent/model'"),
        ({"use_rslora": True}, "sets use_rslora to true"),
    ]:
        update_json(config_path, **changes)
        with pytest.raises(UserError, match=message):
            load_generator(run)


@pytest.mark.parametrize(
    ("model_type", "file_name", "changes", "message"),
    [
        ("llama", "config", {"model_type": "qwen2"}, 'to "qwen2", but only "gpt2" or "llama"'),
        ("llama", "config", {"rope_scaling": {"type": "linear"}}, 'type to "linear"'),
        ("llama", "config", {"rope_parameters": {"rope_type": "llama3"}}, 'rope_type to "llama3"'),
        ("llama", "config", {"attention_bias": True}, "attention_bias to true"),
        ("llama", "config", {"quantization_config": {"bits": 4}}, "quantization_config"),
        ("llama", "config", {"num_hidden_layers": 1}, "do not fit its config.json"),
        ("gpt2", "config", {"activation_function": "gelu"}, 'activation_function to "gelu"'),
        ("gpt2", "config", {"scale_attn_weights": False}, "scale_attn_weights to false"),
        ("gpt2", "config", {"tie_word_embeddings": False}, "no lm_head.weight"),
        ("gpt2", "tokenizer", {"pre_tokenizer": {"type": "Metaspace"}}, "another pre_tokenizer"),
        ("gpt2", "tokenizer", {"normalizer": {"type": "NFC"}}, "a normalizer"),
        ("gpt2", "tokenizer", {"model": []}, "tokenizer.json is not valid"),
    ],
)
def test_an_unsupported_option_is_refused(
    save_model, tmp_path, model_type, file_name, changes, message
):
    save_model(model_type)
    update_json(tmp_path / f"{file_name}.json", **changes)

    with pytest.raises(UserError, match=message):
        load_generator(tmp_path)


def test_unusable_files_and_options_are_named(tmp_path):
    directory = write_bigram_llama(tmp_path / "model", b"ab")
    weights_path = directory / "model.safetensors"

    for options, message in [({"dtype": "int4"}, "Choose from"), ({"device": "gpu"}, "'gpu'")]:
        with pytest.raises(UserError, match=message):
            load_generator(directory, **options)
    update_json(directory / "tokenizer.json", added_tokens=[])
    with pytest.raises(UserError, match="not a chat model"):
        load_generator(directory, is_chat=True)
    weights_path.write_bytes(weights_path.read_bytes()[:-1])
    with pytest.raises(UserError, match=r"model\.safetensors is missing or corrupt"):
        load_generator(directory)
    shutil.move(weights_path, directory / "pytorch_model.bin")
    with pytest.raises(UserError, match="Only safetensors files"):
        load_generator(directory)


def test_a_run_with_no_config_and_format_1_keys_loads(solution, tmp_path):
    torch.manual_seed(0)
    model = solution("gpt").GPT(3, 5, 8, 4, 2).eval()
    state_dict = {}
    for key, tensor in model.state_dict().items():
        key = key.replace("positional_encoding", "codes").replace("lm_head", "readout")
        state_dict[key.replace("attention", "attend").replace("out_proj", "mix")] = tensor
    torch.save(state_dict, tmp_path / "weights.pt")
    (tmp_path / "vocabulary.json").write_text(json.dumps(list("ab€")))
    expected = solution("train_gpt").generate(model, torch.tensor([[2, 0]]), 9, 5, 1.0, 1)

    generator = load_generator(tmp_path / "weights.pt", max_new_tokens=9, top_tokens=1)
    generator.generate("€a", stream := RecordingStream())

    assert stream.token_ids == expected[0, 2:].tolist()
    last_logit = model(expected[:, -6:-1])[0, -1].max().item()
    assert stream.candidates[-1][0].logit == pytest.approx(last_logit)
    with pytest.raises(UserError, match="has the character 'c'"):
        generate_ids(generator, "abc")
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / "weights.pt")
    with pytest.raises(UserError, match="is not a language model"):
        load_generator(tmp_path)


@pytest.mark.skipif(not torch.backends.mkl.is_available(), reason="torch is built without MKL")
def test_chunked_layers_compute_the_same_function(monkeypatch):
    model = torch.nn.Sequential(torch.nn.Linear(4, 9), torch.nn.Linear(9, 67, bias=False))
    model[0].weight.data = model[0].weight.data.T.contiguous().T
    inputs = [torch.randn(1, 1, 4), torch.randn(1, 3, 4)]
    expected = [model(x) for x in inputs]
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)

    tune_linear_layers(model)

    assert [type(layer) for layer in model] == [ChunkedLinear, torch.nn.Linear]
    torch.testing.assert_close([model(x) for x in inputs], expected)
