import itertools
import math

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

pytestmark = pytest.mark.usefixtures("one_thread")

P, Q = [0.5, 0.3, 0.2], [0.2, 0.2, 0.6]


@pytest.fixture(autouse=True)
def seed_torch():
    torch.manual_seed(0)


@pytest.fixture
def prose(lesson):
    return " ".join(lesson.split())


@pytest.mark.parametrize("block_size", [1, 7, 64])
def test_online_softmax_matches_torch(block_size, solution):
    module, logits = solution("online_softmax"), 300 * torch.randn(2, 3, 50, dtype=torch.float64)
    maximum, total = module.compute_statistics(logits.split(block_size, -1))
    torch.testing.assert_close(maximum + total.log(), logits.logsumexp(-1, keepdim=True))
    torch.testing.assert_close(module.online_softmax(logits, block_size), logits.softmax(-1))


def test_the_worked_example_of_online_softmax_and_attention(solution, prose):
    module, scores = solution("online_softmax"), torch.tensor([1.0, 2, 4, 3])
    values = torch.tensor([10.0, 20, 30, 40])
    for length in (2, 4):
        maximum, total = module.compute_statistics(scores[:length].split(2))
        assert f"| {total.item():.4f} |" in prose
        assert f"= {total.item():.4f}" in module.__doc__
        assert f"= {(scores[:length] - maximum).exp() @ values[:length]:.3f}" in prose
    output = solution("flash_attention").flash_attention(
        torch.ones(4, 1), scores[:, None], values[:, None], 2
    )
    assert f"= {output[-1, 0]:.2f}" in prose
    assert f"= {scores.softmax(0)[2]:.4f}" in prose
    assert f"{math.exp(-2):.4f} is" in prose
    assert f"take {8192**2 * 4 / 1e6:.0f} MB" in prose


@pytest.mark.parametrize("tile_size", [3, 16, 100])
@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
def test_flash_attention_matches_torch(tile_size, dtype, solution):
    q, k, v = torch.randn(3, 2, 3, 37, 8, dtype=dtype)
    expected = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    actual = solution("flash_attention").flash_attention(q, k, v, tile_size)
    torch.testing.assert_close(actual, expected)


def test_flash_attention_allocates_no_more_than_a_tile(solution):
    from course.checks.ch23_inference.test_flash_attention import measure_largest_tensor

    def attend_without_tiling(q, k, v, tile_size):
        return solution("causal_attention").causal_attention(q, k, v)

    assert measure_largest_tensor(solution("flash_attention").flash_attention, 128, 32) == 32**2
    assert measure_largest_tensor(attend_without_tiling, 128, 32) == 128**2


@pytest.mark.parametrize(("bits", "group_size"), [(8, None), (4, None), (4, 32)])
def test_quantization_matches_torch(bits, group_size, solution):
    module, weight = solution("weight_quantization"), torch.randn(6, 64)
    groups, limit = weight.view(-1, group_size or 64), 2 ** (bits - 1) - 1
    scales = torch.linalg.vector_norm(groups, math.inf, dim=1) / limit
    zero_points = torch.zeros(len(groups), dtype=torch.int32)
    expected = torch.fake_quantize_per_channel_affine(groups, scales, zero_points, 0, -limit, limit)
    actual = module.dequantize(*module.quantize(weight, bits, group_size))
    torch.testing.assert_close(actual, expected.view_as(weight))


def test_the_quantization_table_is_what_quantize_gives(solution, lesson):
    module, weight = solution("weight_quantization"), torch.tensor([[0.8, -3.5, 0.1, 1.4]])
    integers, scales = module.quantize(weight, 4)
    rows = [(weight / scales, "g"), (integers, "d"), (module.dequantize(integers, scales), ".1f")]
    for row, number_format in rows:
        assert " | ".join(format(value, number_format) for value in row[0].tolist()) in lesson


def test_mixture_of_experts_matches_transformers(solution, prose):
    from transformers.models.mixtral.modeling_mixtral import MixtralSparseMoeBlock

    config = transformers.MixtralConfig(
        hidden_size=8,
        intermediate_size=5,
        num_attention_heads=2,
        num_local_experts=6,
        num_experts_per_tok=2,
        experts_implementation="eager",
    )
    oracle, module = (
        MixtralSparseMoeBlock(config).requires_grad_(False),
        solution("mixture_of_experts"),
    )
    for parameter in oracle.parameters():
        parameter.normal_(std=0.5)
    weights = {"router.weight": oracle.gate.weight}
    for index in range(6):
        gate, up = oracle.experts.gate_up_proj[index].chunk(2)
        matrices = {"gate": gate, "up": up, "down": oracle.experts.down_proj[index]}
        weights |= {f"experts.{index}.{name}_proj.weight": w for name, w in matrices.items()}
    layer, x = module.MixtureOfExperts(8, 5, 6, 2), torch.randn(3, 7, 8)
    layer.load_state_dict(weights)

    torch.testing.assert_close(layer(x), oracle(x))
    (first, second), *_ = module.route_tokens(torch.tensor([[1.0, 3, 0, 2]]), 2)[0]
    assert f"{first:.4f} and {second:.4f}" in prose


def enumerate_rounds(verify_draft, p, q, draft_length):
    """Yield the probability, the accepted count and the output ids of every outcome of a round.

    Row i of `p` and `q` is the distribution at index i. Each ratio p / q is a multiple of 1 / 3.
    """
    grid = [1 / 6, 3 / 6, 5 / 6]
    for draft_ids in itertools.product(range(3), repeat=draft_length):
        probability = math.prod(q[i, token_id].item() / 3 for i, token_id in enumerate(draft_ids))
        for uniforms in itertools.product(grid, repeat=draft_length):
            count, distribution = verify_draft(list(draft_ids), q, p, torch.tensor(uniforms))
            for token_id, weight in enumerate(distribution.tolist()):
                yield probability * weight, count, (*draft_ids[:count], token_id)


def test_speculative_sampling_gives_the_target_distribution_at_every_index(solution):
    p = torch.tensor([P, [0.2, 0.6, 0.2], [0.1, 0.1, 0.8]])
    q = torch.tensor([Q, [0.3, 0.1, 0.6]])
    totals = torch.zeros(3, 3)
    for probability, _, ids in enumerate_rounds(
        solution("speculative_sampling").verify_draft, p, q, 2
    ):
        totals[range(len(ids)), ids] += probability
    torch.testing.assert_close(totals / totals.sum(1, keepdim=True), p)


def test_the_quoted_residual_and_round_length(solution, prose):
    module, p, q = solution("speculative_sampling"), torch.tensor([P] * 5), torch.tensor([Q] * 4)
    outcomes = enumerate_rounds(module.verify_draft, p, q, 4)
    mean_length = sum(probability * (count + 1) for probability, count, _ in outcomes)
    assert f"{mean_length:.2f} for the table's `α` of {p[0].minimum(q[0]).sum():.1f}" in prose
    assert "[{:g}, {:g}, {:g}]".format(*module.compute_residual(p[0], q[0])) in prose


def build_oracle():
    config = transformers.GPT2Config(
        vocab_size=17,
        n_positions=40,
        n_embd=12,
        n_head=3,
        n_layer=2,
        tie_word_embeddings=False,
        bos_token_id=None,
        eos_token_id=None,
    )
    oracle = transformers.GPT2LMHeadModel(config).eval().requires_grad_(False)
    for name, parameter in oracle.named_parameters():
        if "ln_" not in name:
            parameter.normal_(std=0.5)
    return oracle


@pytest.mark.parametrize("noise_std", [0, 0.1])
def test_speculative_decoding_matches_greedy_generation(noise_std, solution):
    oracle, load_gpt2 = build_oracle(), solution("pretrained_gpt2").load_gpt2
    config, weights = oracle.config.to_dict(), oracle.state_dict()
    noisy_weights = {key: w + noise_std * torch.randn_like(w) for key, w in weights.items()}
    target, draft, passes = load_gpt2(config, weights), load_gpt2(config, noisy_weights), []
    target.register_forward_hook(lambda *call: passes.append(call))

    rounds = solution("speculative_decoding").generate_rounds(target, draft, [3, 1, 4], 30, 4)

    expected = oracle.generate(torch.tensor([[3, 1, 4]]), max_new_tokens=30, do_sample=False)
    assert [token_id for _, ids in rounds for token_id in ids] == expected[0, 3:].tolist()
    assert len(passes) == len(rounds)
    assert 6 < len(passes) < 30 if noise_std else len(passes) == 6


def test_distilgpt2_drafts_gpt2s_own_continuation(solution, prose):
    from course.models.checkpoints import describe_missing, load_cached_checkpoint
    from course.models.tokenizer import Tokenizer

    models = []
    for name in ("gpt2", "distilgpt2"):
        if (checkpoint := load_cached_checkpoint(name)) is None:
            pytest.skip(describe_missing(name))
        models.append(
            solution("pretrained_gpt2").load_gpt2(checkpoint.config, checkpoint.state_dict)
        )
    tokenizer = Tokenizer(checkpoint.tokenizer_path, solution("byte_level_bpe"))
    prompt_ids = tokenizer.encode("A neural network is")

    rounds = solution("speculative_decoding").generate_rounds(*models, prompt_ids, 12, 4)

    text = tokenizer.decode([token_id for _, ids in rounds for token_id in ids])
    assert text == " a network of neurons that are connected to one another. The"
    assert len(rounds) < 12
    assert f"{len(models[1].blocks)} blocks to GPT-2's {len(models[0].blocks)}" in prose
