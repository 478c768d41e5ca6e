import re
import socket
import subprocess
import sys

import numpy as np
import pytest

from tests.drivers import get_solution

torch = pytest.importorskip("torch")

SMOLLM2 = {
    "hidden_size": 576,
    "intermediate_size": 1536,
    "vocab_size": 49152,
    "num_hidden_layers": 30,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "tie_word_embeddings": True,
}
# Appended to the solution: one step beside DistributedDataParallel, and beside one process.
ORACLE = """
def compare_with_oracles():
    import copy
    dist.init_process_group("gloo")
    rank = dist.get_rank()
    x = torch.randn(8, 3, generator=torch.Generator().manual_seed(0))
    labels = x.argmax(dim=1)
    torch.manual_seed(rank)
    model = nn.Linear(3, 3)
    wrapped = nn.parallel.DistributedDataParallel(copy.deepcopy(model))
    single = copy.deepcopy(wrapped.module)
    F.cross_entropy(wrapped(x.chunk(2)[rank]), labels.chunk(2)[rank]).backward()
    F.cross_entropy(single(x), labels).backward()
    list(train(model, [(x, labels)], 0.5))
    for oracle in (wrapped.module, single):
        torch.testing.assert_close(model.weight, oracle.weight - 0.5 * oracle.weight.grad)
    dist.barrier()
    print("matches the oracles")

"""


@pytest.mark.parametrize("is_tied", [True, False])
def test_model_cost_matches_a_real_model(solution, is_tied):
    transformers = pytest.importorskip("transformers")
    from torch.utils.flop_counter import FlopCounterMode

    sizes = {"hidden_size": 24, "intermediate_size": 10, "vocab_size": 7, "num_hidden_layers": 2}
    config = sizes | {
        "num_attention_heads": 6,
        "num_key_value_heads": 2,
        "tie_word_embeddings": is_tied,
    }
    model = transformers.LlamaForCausalLM(
        transformers.LlamaConfig(**config, attn_implementation="eager")
    )
    with FlopCounterMode(display=False) as counter:
        cache = model(torch.arange(5)[None], use_cache=True).past_key_values
    counts = {name: sum(flops.values()) for name, flops in counter.get_flop_counts().items()}
    # transformers computes the RoPE angles with a matrix multiplication.
    flop_count = counts["Global"] - counts.get("LlamaForCausalLM.model.rotary_emb", 0)
    cost = solution("model_cost")
    assert cost.count_parameters(config) == model.num_parameters()
    assert 5 * cost.count_flops(config, 5) == flop_count
    assert cost.count_cache_bytes(config, 5, 4) == sum(
        layer.keys.nbytes + layer.values.nbytes for layer in cache.layers
    )


def test_the_lessons_costs_are_smollm2s(solution, lesson):
    cost = solution("model_cost")
    assert cost.count_parameters(SMOLLM2) == 134_515_008
    assert "| 134,515,008 |" in lesson
    sizes = (
        4 * 134_515_008,
        cost.count_training_bytes(SMOLLM2, 4),
        cost.count_cache_bytes(SMOLLM2, 8192, 2),
    )
    for byte_count in sizes:
        assert f"| {byte_count / 1e6:,.0f} MB |" in lesson


def test_the_scaling_law_recovers_its_exponent_and_finds_the_minimum(solution):
    scaling_law = solution("scaling_law")
    fit = scaling_law.fit_power_law(np.array([1, 100, 10_000]), np.array([5, 1.4, 1.04]), 1)
    assert fit == pytest.approx((4, 0.5))
    sizes = np.geomspace(1e8, 1e11, 100_000)
    losses = 406.4 / sizes**0.34 + 410.7 / (1e21 / 6 / sizes) ** 0.28
    N, D = scaling_law.split_compute(1e21, 406.4, 0.34, 410.7, 0.28)
    assert pytest.approx((sizes[losses.argmin()], 1e21), rel=1e-3) == (N, 6 * N * D)


def test_tensor_parallel_matches_the_unsplit_mlp(solution):
    parallel = solution("tensor_parallel")
    mlp = torch.nn.Sequential(torch.nn.Linear(4, 6), torch.nn.ReLU(), torch.nn.Linear(6, 4))
    x, (up, _, down) = torch.randn(5, 4), mlp
    shards = parallel.shard_mlp(up.weight.T, up.bias, down.weight.T, 3)
    torch.testing.assert_close(parallel.run_parallel_mlp(x, shards, down.bias), mlp(x))


@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface")
def test_torchrun_keeps_two_processes_in_step_and_matches_the_oracles(tmp_path, monkeypatch):
    source = get_solution("data_parallel").replace(
        'if __name__ == "__main__":', ORACLE + "if True:"
    )
    source = source.replace(
        '    dist.init_process_group("gloo")\n    x =', "    compare_with_oracles()\n    x ="
    )
    (tmp_path / "data_parallel.py").write_text(source)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)  # so that the ranks' lines do not mix
    options = ["--nproc-per-node", "2", "--master-addr", "127.0.0.1", "--master-port", str(port)]
    command = [sys.executable, "-m", "torch.distributed.run", *options, "-m", "data_parallel"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.stdout.count("matches the oracles") == 2, result.stderr
    norms = re.findall(r"weight norm ([\d.]+)", result.stdout)
    assert len(norms) == 2
    assert norms[0] == norms[1]
