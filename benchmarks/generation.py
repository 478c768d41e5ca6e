"""`generate` and `chat` beside transformers, on the same weights, threads and dtype."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
lazy import torch
lazy from transformers import AutoModelForCausalLM, DynamicCache

from benchmarks import harness
from benchmarks.harness import COURSE, NEURONLINGS, print_result
from checker.evaluation.dependencies import DependencyResolver
lazy from course.models.acceleration import tune_linear_layers
lazy from course.models.architectures import LanguageModel, load_language_model
lazy from course.models.pretrained import read_pretrained_models
lazy from course.models.sources import ModelSource

PROMPT = "A neural network is"
COMMAND_OPTIONS = ("--temperature", "0", "--yes")
DECODED_TOKEN_COUNT = 32
REPEAT_COUNT = 3
LESSON_PATH = Path(__file__).parents[1] / "solutions/ch01_neuron/README.md"
PERPLEXITY_TOKEN_COUNT = 192
TRANSFORMERS_SCRIPT = """
import sys
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

directory, prompt = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(directory)
model = AutoModelForCausalLM.from_pretrained(directory, dtype=torch.float32)
ids = model.generate(**tokenizer(prompt, return_tensors="pt"), max_new_tokens=12, do_sample=False)
print(tokenizer.decode(ids[0]))
"""


def benchmark_generation() -> None:
    with harness.create_directory() as root:
        for name in COURSE.generation_config.models:
            _benchmark_command(name, root)
        _benchmark_chat_memory(root)
    for name in COURSE.generation_config.models:
        for dtype in (torch.float32, torch.bfloat16, torch.int8):
            _benchmark_decoding(name, dtype)


def _benchmark_command(name: str, root: Path) -> None:
    command = [NEURONLINGS, "generate", name, "--prompt", PROMPT, "--max-new-tokens", "12"]
    command += COMMAND_OPTIONS
    directory = str(read_pretrained_models()[name].directory)
    peer_command = [sys.executable, "-c", TRANSFORMERS_SCRIPT, directory, PROMPT]
    # These runs also download the weights, and fill the disk's and Python's caches.
    print_result(f"{name}: peak memory of generate", _measure_peak_megabytes(command, root), "MB")
    megabytes = _measure_peak_megabytes([*command, "--dtype", "int8"], root)
    print_result(f"{name}: peak memory of generate --dtype int8", megabytes, "MB")
    megabytes = _measure_peak_megabytes(peer_command, root)
    print_result(f"{name}: peak memory of the transformers script", megabytes, "MB")
    elapsed, baseline = _time_alternately(
        *(partial(harness.time_command, c, root) for c in (command, peer_command))
    )
    print_result(f"{name}: generate, 12 tokens", elapsed, baseline=baseline)


def _benchmark_chat_memory(root: Path) -> None:
    turns = f"Summarize this. {'A neuron weighs its inputs. ' * 80}\nAnd in one word?\n"
    command = [NEURONLINGS, "chat", "--max-new-tokens", "8", "--json", *COMMAND_OPTIONS]
    megabytes = _measure_peak_megabytes(command, root, turns)
    last_turn = json.loads((root / "output").read_text())["turns"][-1]
    print_result(f"peak memory of chat, {last_turn['prompt_token_count']} tokens", megabytes, "MB")


def _benchmark_decoding(name: str, dtype: torch.dtype) -> None:
    directory, resolver = read_pretrained_models()[name].directory, DependencyResolver(COURSE)
    model = load_language_model(ModelSource(directory, name), resolver, dtype, torch.device("cpu"))
    tune_linear_layers(model.module)
    peer_dtype = dtype if dtype.is_floating_point else torch.float32
    peer_model: Any = AutoModelForCausalLM.from_pretrained(directory, dtype=peer_dtype)
    prompt = torch.tensor([model.tokenizer.encode(PROMPT)])
    generate_tokens = resolver.load_module("incremental_decoding").generate_tokens

    def run_course(count: int) -> None:
        list(generate_tokens(model.module, prompt, [], count, lambda logits: int(logits.argmax())))

    def run_transformers(count: int) -> None:
        counts = {"min_new_tokens": count, "max_new_tokens": count}
        mask = torch.ones_like(prompt)
        peer_model.generate(prompt, attention_mask=mask, do_sample=False, pad_token_id=0, **counts)

    run_course(2)
    run_transformers(2)
    elapsed, baseline = _time_alternately(
        *(partial(_time_call, run, DECODED_TOKEN_COUNT) for run in (run_course, run_transformers))
    )
    label = f"{name}, {str(dtype).removeprefix('torch.')}, {torch.get_num_threads()} threads"
    speed, baseline_speed = (1000 * DECODED_TOKEN_COUNT / value for value in (elapsed, baseline))
    unit = f"tokens/s  ({speed / baseline_speed:.2f} times transformers' {baseline_speed:.1f})"
    print_result(f"{label}: decoding", speed, unit)
    print_result(f"{label}: perplexity", _compute_perplexity(model), "")
    if dtype == torch.float32:
        for length in (16, model.context_length // 4, model.context_length - 2 * REPEAT_COUNT):
            elapsed, baseline = _time_step(model, peer_model, length)
            print_result(f"{name}: one token after {length:,}", elapsed, baseline=baseline)


def _compute_perplexity(model: LanguageModel) -> float:
    """Use the start of the first lesson, in chunks short enough for the int8 kernel."""
    tokens = torch.tensor(
        [model.tokenizer.encode(LESSON_PATH.read_text())[:PERPLEXITY_TOKEN_COUNT]]
    )
    cache: list[tuple[torch.Tensor, torch.Tensor]] = []
    with torch.inference_mode():
        logits = torch.cat([model.module(chunk, cache) for chunk in tokens.split(16, dim=1)], dim=1)
    return float(torch.nn.functional.cross_entropy(logits[0, :-1].float(), tokens[0, 1:]).exp())


def _time_step(model: LanguageModel, peer_model: Any, length: int) -> tuple[float, float]:
    """Time a decoding step after `length` tokens. One token's keys and values fill the cache."""
    token = torch.tensor([[1]])
    cache: list[tuple[torch.Tensor, torch.Tensor]] = []
    peer_cache = DynamicCache()
    with torch.inference_mode():
        model.module(token, cache)
        cache = [(k.repeat(1, 1, length, 1), v.repeat(1, 1, length, 1)) for k, v in cache]
        for index, (keys, values) in enumerate(cache):
            peer_cache.update(keys, values, index)
        return _time_alternately(
            partial(_time_call, model.module, token, cache),
            partial(_time_call, partial(peer_model, token, cache=peer_cache)),
        )


def _time_alternately(
    first: Callable[[], float], second: Callable[[], float]
) -> tuple[float, float]:
    """Return the median of each measurement. They alternate, so that any drift affects both."""
    first_values, second_values = zip(
        *((first(), second()) for _ in range(REPEAT_COUNT)), strict=True
    )
    return statistics.median(first_values), statistics.median(second_values)


def _time_call(function: Callable[..., object], *arguments: object) -> float:
    start_time = time.perf_counter()
    function(*arguments)
    return (time.perf_counter() - start_time) * 1000


def _measure_peak_megabytes(command: Sequence[str], root: Path, stdin: str = "") -> float:
    """Return the largest total RSS of the command's processes. Its output goes to root/output."""
    (root / "input").write_text(stdin)
    peak_bytes = 0
    with (root / "input").open() as input_file, (root / "output").open("w") as output_file:
        process = psutil.Popen(
            command,
            cwd=root,
            env=harness.ENV,
            stdin=input_file,
            stdout=output_file,
            stderr=subprocess.DEVNULL,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                tree = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in tree))
            time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"{command} exited with status {process.returncode}")
    return peak_bytes / 1e6
