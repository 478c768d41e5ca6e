import inspect

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

pytestmark = pytest.mark.usefixtures("one_thread")

BLOCK_COUNT, HEAD_COUNT, HEAD_DIM = 3, 4, 3
TOKENS = torch.tensor([[3, 1, 4, 9], [2, 7, 10, 8]]).repeat(1, 2)


@pytest.fixture
def prose(lesson):
    return " ".join(lesson.split())


@pytest.fixture
def oracle():
    torch.manual_seed(0)
    config = transformers.GPT2Config(
        vocab_size=11,
        n_positions=8,
        n_embd=HEAD_COUNT * HEAD_DIM,
        n_head=HEAD_COUNT,
        n_layer=BLOCK_COUNT,
        bos_token_id=0,
        eos_token_id=0,
        attn_implementation="eager",
    )
    model = transformers.GPT2LMHeadModel(config).eval().requires_grad_(False)
    for parameter in model.parameters():
        parameter.normal_(std=0.5)
    return model.double()


@pytest.fixture
def model(oracle, solution):
    return solution("pretrained_gpt2").load_gpt2(oracle.config.to_dict(), oracle.state_dict())


def test_captured_activations_are_the_hidden_states(model, oracle, solution):
    names = ["blocks.0", "blocks.1", "norm"]
    activations = solution("forward_hooks").capture_activations(model, TOKENS, names)
    expected = oracle(TOKENS, output_hidden_states=True).hidden_states[1:]
    torch.testing.assert_close([activations[name] for name in names], list(expected))


def test_the_logit_lens_matches_transformers(model, oracle, solution):
    module, output = solution("logit_lens"), oracle(TOKENS, output_hidden_states=True)
    early_logits = [oracle.lm_head(oracle.transformer.ln_f(h)) for h in output.hidden_states[1:-1]]
    expected = torch.stack([*early_logits, output.logits])

    torch.testing.assert_close(module.compute_lens_logits(model, TOKENS), expected)
    expected_ranks = (expected.argsort(descending=True) == TOKENS[..., None]).int().argmax(-1)
    assert torch.equal(module.compute_token_ranks(expected, TOKENS), expected_ranks)


def test_the_lens_table_is_what_layer_normalization_gives(prose):
    streams = torch.tensor([[2.0, 1, 0], [20, 30, 10]])
    for row in torch.nn.functional.layer_norm(streams, (3,)):
        cells = ["[{:z.2f}, {:z.2f}, {:z.2f}]".format(*x.tolist()) for x in (row, row.softmax(0))]
        assert " | ".join(cells) in prose
    assert f"a probability of {streams[1].softmax(0)[1]:.2f}" in prose


def test_recovery_matches_a_hook_on_transformers(model, oracle, solution):
    clean, corrupted = TOKENS[:, :4], TOKENS[:, 1:5]
    expected = torch.zeros(BLOCK_COUNT, 4, dtype=torch.float64)

    def compute_oracle_difference(tokens):
        logits = oracle(tokens).logits[:, -1].mean(0)
        return logits[5] - logits[2]

    def swap_position(module, args, output):
        if len(outputs) == 0:
            outputs.append(output.clone())
        else:
            output[:, position] = outputs[0][:, position]

    baseline = compute_oracle_difference(corrupted)
    for index, block in enumerate(oracle.transformer.h):
        outputs = []
        with block.register_forward_hook(swap_position):
            gap = compute_oracle_difference(clean) - baseline
            for position in range(4):
                expected[index, position] = (compute_oracle_difference(corrupted) - baseline) / gap

    actual = solution("activation_patching").compute_recovery(model, clean, corrupted, 5, 2)
    torch.testing.assert_close(actual, expected)


def test_attention_weights_and_scores_match_transformers(model, oracle, solution):
    module = solution("induction_heads")
    expected = torch.stack(oracle(TOKENS, output_attentions=True).attentions)
    torch.testing.assert_close(module.compute_attention_weights(model, TOKENS), expected)
    first_copy = TOKENS[0, :4].tolist()
    on_keys = [expected[..., 4 + i, first_copy.index(x) + 1] for i, x in enumerate(first_copy)]
    expected_scores = torch.stack(on_keys).mean((0, 2))
    torch.testing.assert_close(module.compute_induction_scores(expected), expected_scores)


def test_ablation_equals_zeroing_rows_of_the_output_projection(model, oracle, solution):
    heads = [(0, 3), (2, 1), (0, 0)]
    actual = solution("induction_heads").compute_repeat_loss(model, TOKENS, heads)
    for block, head in heads:
        oracle.transformer.h[block].attn.c_proj.weight.split(HEAD_DIM)[head].zero_()
    labels = TOKENS.masked_fill(torch.arange(8) <= 4, -100)
    assert actual.item() == pytest.approx(oracle(TOKENS, labels=labels).loss.item(), rel=1e-5)


def test_the_circuit_model_predicts_a_repeat_with_its_induction_head(solution):
    from course.checks.ch25_interpretability.shared import build_circuit_model, encode_letters

    module, model = solution("induction_heads"), build_circuit_model(solution("gpt2_model").GPT2)
    tokens = encode_letters("^abc^abc")
    scores = module.compute_induction_scores(module.compute_attention_weights(model, tokens))

    assert module.find_top_heads(scores, 1) == [(1, 0)]
    assert module.compute_repeat_loss(model, tokens, [(1, 0)]) > 2
    assert torch.equal(model(tokens)[:, 5:-1].argmax(-1), tokens[:, 6:])


def test_a_model_that_bypasses_hooks_is_detected(model, monkeypatch):
    from course.checks.ch25_interpretability.shared import count_hooks, require_module_calls

    assert require_module_calls(model) is model
    monkeypatch.setattr(type(model.blocks[0]), "__call__", type(model.blocks[0]).forward)
    with pytest.raises(ValueError, match="ran 12 of 15 hooks"):
        require_module_calls(model)
    assert count_hooks(model) == 0


def test_the_real_gpt2_has_the_quoted_heads_and_patching_map(solution, prose):
    from course.checks.ch25_interpretability.test_induction_heads import analyze_pretrained_model

    exercises = ["induction_heads", "logit_lens", "activation_patching"]
    modules = map(solution, [*exercises, "pretrained_gpt2", "byte_level_bpe"])
    definitions = {name: value for module in modules for name, value in vars(module).items()}
    names = inspect.signature(analyze_pretrained_model).parameters
    result = analyze_pretrained_model(*(definitions[name] for name in names))
    if "missing" in result:
        pytest.skip(result["missing"])

    *others, last = (f"{block}.{head}" for block, head in sorted(result["top heads"].tolist()))
    assert f"five highest are {', '.join(others)} and {last}" in prose
    loss, ablated_loss, control_loss = result["losses"]
    assert max(loss, control_loss) < 1 < ablated_loss
    assert result["recovery"][[0, -1]].argmax(-1).tolist() == [1, 2]
