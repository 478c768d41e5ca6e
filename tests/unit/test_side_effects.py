"""Which files let a spawned worker check another afterwards."""

import importlib

import pytest

from checker.worker.imports import may_start_processes
from checker.worker.side_effects import is_free_of_side_effects
from tests.drivers import COURSE

HEADER = "import math, numpy as np, torch\nfrom torch import nn\n"


@pytest.fixture(autouse=True, scope="module")
def _import_libraries():
    for runtime in COURSE.runtimes.values():
        for name in runtime.imports:
            importlib.import_module(name)


@pytest.mark.parametrize(
    "code",
    [
        "np.exp = abs",
        "del math.exp",
        "library = np\nlibrary.exp = abs",
        "for library in [np]: pass",
        "def f(library=np.linalg): pass",
        "nn.Linear.forward = None",
        "torch.Tensor.softmax, x = None, 1",
        "layer_type = nn.Linear",
        "[nn.Linear][0].forward = None",
        "type(nn.Linear(1, 1)).forward = None",
        "make = type",
        "nn.Linear(1, 1).__class__.forward = None",
        "class Mine(nn.Linear): pass\nMine.mro()[1].forward = None",
        "match nn.Linear(1, 1):\n    case object(__class__=layer_type): pass",
        "torch.set_default_device('meta')",
        "from torch import set_default_dtype as configure\nconfigure(torch.float64)",
        "np.seterr(all='raise')",
        "torch.use_deterministic_algorithms(True)",
        "torch.backends.mkldnn.enabled = False",
        "nn.modules.module.register_module_forward_hook(print)",
        "torch._C._set_grad_enabled(False)",
        "torch.no_grad().__enter__()",
        "torch.sys.modules.clear()",
        "np.sctypeDict.clear()",
        "import os",
        "import builtins",
        "from unittest import mock",
        "from numpy import *",
        "from . import softmax",
        "from exercises.ch03_softmax.softmax import np as library",
        "from exercises.ch03_softmax.softmax import __builtins__ as names",
        "from exercises.ch03_softmax import softmax",
        "__import__('os')",
        "exec('import os')",
        "getattr(print, '__self__')",
        "globals()['np'].exp = abs",
        "(x for x in ()).gi_frame.f_globals",
    ],
)
def test_a_file_that_can_change_a_library_is_refused(code):
    assert not is_free_of_side_effects((HEADER + code).encode(), COURSE)


@pytest.mark.parametrize(
    "code",
    [
        "x = np.zeros(3, dtype=np.float32)\nx[0] = math.pi\nprint(type(x), x.shape)",
        "layer = nn.Linear(1, 1)\nlayer.weight.grad = None\nlayer.eval()",
        "torch.manual_seed(0)\nwith torch.no_grad(): pass",
        "if isinstance(1, (nn.Linear, torch.Tensor)): pass",
        "def f(:",
        "if __name__ == '__main__': pass",
    ],
)
def test_ordinary_code_is_accepted(code):
    assert is_free_of_side_effects((HEADER + code).encode(), COURSE)


def test_every_starter_and_solution_is_accepted_unless_it_starts_processes():
    refused_names = {
        exercise.name
        for exercise in COURSE.exercises
        for source in (exercise.starter.encode(), exercise.solution.encode())
        if not (may_start_processes(source) or is_free_of_side_effects(source, COURSE))
    }
    assert refused_names == set()
