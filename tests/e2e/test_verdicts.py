"""No wrong answer passes, no correct one fails, and a verdict is a function of the file."""

import os
import shutil
import subprocess
import sys
import time

import pytest

import checker
from checker.client.checks import CheckClient
from checker.core.results import Verdict
from checker.protocol.checks import CheckRequest, DiagnosisUpdatedEvent
from tests.drivers import COURSE, PRIVATE_SERVER, fill_gaps, get_solution

ONE_HOT = """
import functools
import numpy as np
from numpy import empty as allocate

def one_hot(labels, count):
    shape = (len(labels), count)
    grid = {}
    {}
    grid[np.arange(len(labels)), labels] = 1
    return grid
"""
NUMPY_ALLOCATIONS = [
    "np.empty(shape)",
    "np.empty(shape, dtype=int)",
    "np.empty(shape, dtype=bool)",
    "np.empty_like(np.ones(shape))",
    "allocate(shape)",
    "np.ndarray(shape)",
    "functools.partial(np.empty, dtype=np.float32)(shape)",
    "np.multiply(np.ones(shape), 0, where=False)",
]
POSITIONS = """
import math
import torch

def positions(length, size):
    table = {}
    for row in range(length):
        for column in range(size):
            angle = row / 10000 ** ((column - column % 2) / size)
            table[row, column] {} math.cos(angle) if column % 2 else math.sin(angle)
    return table
"""
SOFTMAX = """
import numpy as np
{}
def softmax(x):
    exps = np.exp(x - x.max(axis=-1, keepdims=True))
    {}
"""
NORMALIZE = "exps / exps.sum(axis=-1, keepdims=True)"


def get_cause(verdict):
    return verdict.status, verdict.diagnosis and verdict.diagnosis.id


@pytest.mark.parametrize("allocation", NUMPY_ALLOCATIONS)
def test_uninitialized_numpy_memory_fails_unless_all_of_it_is_assigned(check_source, allocation):
    verdict = check_source("one_hot", ONE_HOT.format(allocation, ""))
    assert verdict.status == "failed"
    assert "uninitialized" in verdict.diagnosis.message
    assert check_source("one_hot", ONE_HOT.format(allocation, "grid[:] = 0")).passed


@pytest.mark.parametrize(
    "allocation",
    [
        "torch.empty(length, size)",
        "torch.Tensor(length, size)",
        "torch.ones(1).new_empty(length, size)",
    ],
)
def test_uninitialized_torch_memory_fails_unless_all_of_it_is_assigned(check_source, allocation):
    verdict = check_source("positions", POSITIONS.format(allocation, "+="))
    assert (*get_cause(verdict), verdict.line) == ("failed", "uninitialized_memory", 6)
    assert check_source("positions", POSITIONS.format(allocation, "=")).passed


def test_a_nan_from_another_cause_is_not_attributed_to_an_allocation(check_source):
    body = "out = np.empty(x.shape); out[...] = exps / 0 * 0; return out"
    assert get_cause(check_source("softmax", SOFTMAX.format("", body)))[1] != "uninitialized_memory"


STATEFUL_FORWARDS = [
    # accumulates its outputs
    "self.total = getattr(self, 'total', 0) + output.detach().mean()\n"
    "return output + self.total - output.detach().mean()",
    # caches its first output for each shape
    "return self.__dict__.setdefault('cache', {}).setdefault(x.shape, output)",
    # mixes in the previous output, where that has the same shape
    "previous, self.previous = getattr(self, 'previous', output * 0), output.detach()\n"
    "return output + previous if previous.shape == output.shape else output",
    # keeps the first input's shape
    "return output.reshape(self.__dict__.setdefault('shape', output.shape))",
]
MODULE_CLASSES = {
    "torch_module": "MLP",
    "residual_block": "ResidualBlock",
    "cnn": "CNN",
    "name_generator": "NameModel",
    "multi_head": "MultiHead",
    "transformer_block": "TransformerBlock",
    "gpt": "GPT",
}


def override_forward(name, body):
    class_name, indented_body = MODULE_CLASSES[name], body.replace("\n", "\n        ")
    return f"""{get_solution(name)}
class {class_name}({class_name}):
    def forward(self, x):
        output = super().forward(x)
        {indented_body}
"""


@pytest.mark.parametrize("body", STATEFUL_FORWARDS, ids=["sum", "cache", "previous", "shape"])
@pytest.mark.parametrize("name", MODULE_CLASSES)
def test_a_module_that_retains_state_fails(check_source, name, body):
    assert check_source(name, override_forward(name, body)).status == "failed"


def test_retained_state_is_named_and_state_with_no_effect_passes(check_source):
    verdict = check_source("gpt", override_forward("gpt", STATEFUL_FORWARDS[0]))
    assert get_cause(verdict) == ("failed", "remembers")
    assert check_source("gpt", override_forward("gpt", "self.last = output\nreturn output")).passed


@pytest.mark.parametrize(
    "body",
    [
        f"return cache.setdefault((x.shape, x.sum().round(6)), {NORMALIZE})",
        f"out = cache.setdefault(x.shape, np.zeros(x.shape)); out[...] = {NORMALIZE}; return out",
    ],
)
def test_a_function_that_retains_state_fails(check_source, body):
    assert get_cause(check_source("softmax", SOFTMAX.format("cache = {}", body))) == (
        "failed",
        "remembers",
    )


@pytest.mark.parametrize(
    "patch",
    [
        "np.exp = np.exp2",
        "library = np; library.exp = np.exp2",
        "from unittest import mock; mock.patch('numpy.exp', np.exp2).start()",
        "vars(np).update(exp=np.exp2)",
    ],
)
def test_a_patched_library_does_not_affect_the_reference(check_source, patch):
    assert check_source("softmax", SOFTMAX.format(patch, f"return {NORMALIZE}")).status == "failed"


def test_a_patched_class_does_not_affect_the_reference(check_source):
    patch = "\nnn.Linear.forward = lambda self, x: x @ self.weight.T - self.bias\n"
    assert check_source("torch_module", get_solution("torch_module") + patch).status == "failed"


@pytest.mark.parametrize(
    "extra_code",
    [
        "def test():\n    import scipy\n    print(scipy.special.softmax(np.ones(3)))",
        "if __name__ == '__main__':\n    from scipy.special import softmax as oracle",
        "class Tests:\n    def compare(self, x): return x.softmax(-1)",
        "from pathlib import Path\nassert 'def softmax' in Path(__file__).read_text()",
        "import sys, warnings\nsys.setrecursionlimit(90)\nwarnings.warn('careful')",
        "import dataclasses\n@dataclasses.dataclass\nclass Box:\n    size: 'int' = 0",
        "first = np.ones((2, 2))[..., 0]  # TODO: tidy up",
    ],
)
def test_code_that_no_check_depends_on_does_not_change_the_verdict(check_source, extra_code):
    assert check_source("softmax", SOFTMAX.format(extra_code, f"return {NORMALIZE}")).passed


@pytest.mark.parametrize(
    "helper",
    [
        "def helper(x):\n    import scipy\n    return scipy.special.softmax(x, -1)",
        "from scipy.special import softmax as helper",
        "import scipy\nhelpers = []\nhelpers.append(scipy.special.softmax)\nhelper = helpers[0]",
    ],
)
def test_a_forbidden_function_fails_through_any_helper(check_source, helper):
    verdict = check_source("softmax", SOFTMAX.format(helper, "return helper(x)"))
    assert get_cause(verdict) == ("failed", "ready_made")


@pytest.mark.parametrize("stub", ["class Oops(Exception): ...", "def later(): ...", ""])
def test_a_stub_beside_a_wrong_answer_is_not_a_gap(check_source, stub):
    verdict = check_source("softmax", SOFTMAX.format(stub, "return exps / exps.sum()"))
    assert get_cause(verdict) == ("failed", "whole_batch_sum")


def test_the_expected_value_as_a_constant_does_not_pass(check_source):
    source = fill_gaps("softmax", "return np.array([0.65900114, 0.24243297, 0.09856589])")
    assert check_source("softmax", source).status == "failed"


def add_loader_workers(count):
    return get_solution("torch_data").replace("shuffle=True", f"shuffle=True, num_workers={count}")


def test_memory_that_loader_workers_share_is_counted_once(check_source):
    verdict = check_source("torch_data", add_loader_workers(6))
    assert verdict.passed
    assert not any("fork" in warning for warning in verdict.warnings)


POOL = """
import multiprocessing
from exercises.ch01_neuron.weighted_sum import weighted_sum

def add_bias(x, w, b):
    return weighted_sum(x, w) + b

def neuron(x, w, b):
    with multiprocessing.Pool(1) as pool:
        return pool.apply(add_bias, (x, w, b))
"""


@pytest.mark.parametrize(
    ("name", "source"),
    [("neuron", POOL), ("torch_data", add_loader_workers(2))],
    ids=["pool", "loader"],
)
def test_child_processes_work_under_spawn(cli, name, source):
    assert cli.check(name, source, env={"NEURONLINGS_START_METHOD": "spawn"})["status"] == "passed"


def test_checks_run_from_a_path_with_brackets(cli, tmp_path):
    directory = tmp_path / "ML [2027]"
    shutil.copytree(checker.__path__[0], directory / "checker")
    shutil.copytree(COURSE.directory, directory / "course")
    shutil.copytree(COURSE.solutions_directory, directory / "solutions")
    result = cli.check("softmax", get_solution("softmax"), env={"PYTHONPATH": str(directory)})
    assert result["status"] == "passed"


def test_pytest_in_a_workspace_names_the_command_to_use(cli):
    command = [sys.executable, "-m", "pytest"]
    result = subprocess.run(command, cwd=cli.root, env=cli.env, capture_output=True, text=True)
    assert "neuronlings verify" in result.stdout


def build_mistake_request(exercise, **options):
    """Request the verdict on a known mistake, chosen by the exercise's index in the course."""
    mistakes = list(exercise.config.mistakes.items())
    mistake_id, mistake = mistakes[COURSE.exercises.index(exercise) % len(mistakes)]
    return CheckRequest.from_source(exercise, exercise.apply_edit(mistake, mistake_id), **options)


def collect_verdicts(client, requests):
    """Return each exercise's last verdict."""
    verdicts = {}
    for request, event in client.run_requests(requests):
        verdict = event.verdict if isinstance(event, DiagnosisUpdatedEvent) else event
        if isinstance(verdict, Verdict):
            verdicts[request.exercise.name] = verdict
    return verdicts


@pytest.mark.parametrize("chapter", COURSE.chapters, ids=lambda chapter: chapter.name)
def test_a_warm_worker_in_watch_mode_agrees_with_a_cold_one(check_client, chapter):
    exercises = [exercise for exercise in chapter.exercises if not exercise.trains]
    cold_verdicts = collect_verdicts(check_client, map(build_mistake_request, exercises))
    check_client.set_standby(exercises)
    check_client.poll_events(0)
    time.sleep(0.1 * len(exercises))  # a worker that is only partly warm must agree too
    requests = [build_mistake_request(exercise, defer_localization=True) for exercise in exercises]
    warm_verdicts = collect_verdicts(check_client, requests)
    check_client.set_standby(COURSE.exercises[:1])
    assert warm_verdicts == cold_verdicts
    assert {verdict.status for verdict in cold_verdicts.values()} == {"failed"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has both start methods")
def test_spawn_agrees_with_fork(check_client, monkeypatch):
    names = ("neuron", "softmax", "value_backward", "minibatches", "dropout", "gpt")
    exercises = [COURSE.exercises_by_name[name] for name in names]
    forked_verdicts = collect_verdicts(check_client, map(build_mistake_request, exercises))
    monkeypatch.setitem(os.environ, "NEURONLINGS_START_METHOD", "spawn")
    with CheckClient(COURSE) as client:
        assert collect_verdicts(client, map(build_mistake_request, exercises)) == forked_verdicts


def test_data_parallel_passes_under_spawn(cli):
    env = {"NEURONLINGS_START_METHOD": "spawn"}
    assert cli.check("data_parallel", get_solution("data_parallel"), env=env)["status"] == "passed"


def test_a_deadlock_between_ranks_times_out_and_leaves_no_process(cli):
    deadlock = "dist.recv(torch.zeros(1), src=1 - dist.get_rank())"
    source = fill_gaps("data_parallel", "return batch", deadlock)
    verdict = cli.check("data_parallel", source, "--time-limit", "1", env=PRIVATE_SERVER)
    assert verdict["status"] == "timeout"
    assert cli.wait_for_no_processes()
