"""Exceptions and suspect constructs, on an exercise that lists no mistakes. No process starts.

In each function body, `#!` marks the line that the diagnosis must point at.
"""

import textwrap
import warnings

import pytest

from checker.diagnosis.context import DiagnosisContext
from checker.diagnosis.pipeline import find_cause, find_symptom
from checker.diagnosis.source_checks import detect_faulty_construct
from checker.evaluation.modules import ExerciseModule
from checker.evaluation.recorder import ExampleRecorder, Expect, ReferenceCache
from checker.kit import create_rng
from tests.unit.specs import create_spec

torch = pytest.importorskip("torch")
tensors = pytest.importorskip("checker.kit.tensors")

SOLUTION = '''"""Center each row of `x`, and project it."""
import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

def split(x):
    first, rest = x[:1], x[1:]
    return first, rest

def project(x, W):
    # gap: return ...  # TODO
    {}
    # end gap
'''
CORRECT = "(x - x.mean(-1)[:, None]).clip(0) @ W"
ARRAYS = {"x": create_rng().normal(size=(2, 3)), "W": create_rng(1).normal(size=(3, 4))}

# Each row: a function body, the expected id, and text that the message must contain.
NUMPY_CASES = [
    ("y = x.T\nreturn y @ W #!", "matmul_shapes", "`y` (from line 12) is an array of shape (3, 2)"),
    ("return split(x)[0].T  @  W #!", "matmul_shapes", "`split(x)[0].T  @  W`, `split(x)[0].T` is"),
    ("return (x\n  .dot(x)) #!", "matmul_shapes", "`x` is an array of shape (2, 3)"),
    ("m = x.mean(axis=1) #!\nreturn x - m", "broadcast_shapes", "`keepdims=True`"),
    ("v = x.var(-1) #!\nreturn x / np.sqrt(v + 1)", "broadcast_shapes", "`x.var(-1)` on line 12"),
    ("m = x.mean(axis=1)\nreturn W - m #!", "broadcast_shapes", "`W` is an array of shape (3, 4)"),
    ("b = np.zeros(3)\nb += x #!", "broadcast_shapes", "in-place operation"),
    ("return x[[0, 1], np.arange(3)] #!", "index_shapes", "is an array of shape (3,)"),
    ("return x[x[0] > 0] #!", "index_shapes", "boolean index"),
    ("n = len(x) / 2 #!\nreturn x[:n]", "index_not_whole", "`//`"),
    ("n = len(x) / 2 #!\nreturn x[n]", "index_not_whole", "`n` is the float 1.0"),
    ("n = x.size / 2 #!\nreturn x.reshape(n, 2)", "index_not_whole", "`x.size / 2`"),
    ("rows = np.zeros(2) #!\nreturn x[rows]", "index_not_whole", "float64 array"),
    ("i = 3\nreturn x[0, i] #!", "index_out_of_range", "`i` (from line 12) is the int 3"),
    ("rows = np.random.shuffle(x) #!\nreturn rows[:1]", "none_used", "works in place"),
    ("rows = [1, 0].sort() #!\nreturn x[rows]", "none_used", "works in place"),
    ("rows = []\nrows = rows.append(1) #!\nfor row in rows: pass", "none_used", "in place"),
    ("def f(a):\n    a = a + 1 #!\nreturn f(x) * W", "none_used", "`f`, which has no `return`"),
    ("total = x.sum #!\nreturn x / total", "not_called", "`x.sum` on line 12"),
    ("return x.transpose @ W #!", "not_called", "`x.transpose` on line 12"),
    ("y = x.sum #!\nreturn y", "not_called", "`x.sum` on line 12 is never called"),
    ("return np.exp[x] #!", "not_called", "`np.exp`"),
    ("return x.size(0) #!", "not_a_function", "`.shape[axis]`"),
    ("sum = 0 #!\nreturn sum(x)", "not_a_function", "`sum` is the int 0"),
    ("return x.sum(dim=1) #!", "wrong_arguments", "NumPy calls it `axis`"),
    ("return sum(x, axis=1) #!", "wrong_arguments", "Python's own"),
    ("return split() #!", "wrong_arguments", "missing the required argument `x`"),
    ("return np.concatenate(x, x) #!", "wrong_arguments", "in one list"),
    ("return np.concatenate([x, W]) #!", "concatenation_shapes", "`W` is an array of shape (3, 4)"),
    ("return x.unsqueeze(0) #!", "no_such_attribute", "`np.expand_dims`"),
    ("return x.exp() #!", "no_such_attribute", "`np.exp(...)`"),
    ("return x.rehsape(6) #!", "no_such_attribute", "Did you mean `reshape`?"),
    ("return x[None].transpose(1, 2) #!", "axis_order", "shape (1, 2, 3)"),
    ("return (x > 0) - (x < 0) #!", "number_types", "not defined for booleans"),
    ("a, b, c = x.shape #!", "unpacking", "`x.shape` is the tuple (2, 3)"),
    ("for i in len(x): pass #!", "number_for_list", "`len(x)` is the int 2"),
    ("ids = [1, 2] #!\nreturn ''.join(ids)", "operand_types", "an item of type int"),
    ("y = x @ W, #!\nreturn y.T", "trailing_comma", "makes `y` a tuple"),
    (f"y = {CORRECT}, #!\nreturn np.abs(y)", "trailing_comma", "makes `y` a tuple"),
    ("rest, first = split(x) #!\nreturn first", "unpacking_order", "returns `first, rest`"),
    ("x = x - x.mean(-1)[:, None]\nx.clip(0) #!\nreturn x @ W", "discarded_value", "`x.clip(0)`"),
    ("m = x.mean(-1)[:, None]\nx - m #!\nreturn x.clip(0) @ W", "discarded_value", "`x - m`"),
    ("y = x.copy()\ny[y < 0] == 0 #!\nreturn y @ W", "discarded_value", "`=` assigns"),
    ("y = x.copy()\ny.sort #!\nreturn y @ W", "not_called", "`y.sort` on line 13"),
    ("for row in x:\n    row = row - 1 #!\nreturn x @ W", "loop_variable_rebound", "items of `x`"),
    ("for v in x[0]:\n    v -= 1 #!\nreturn x @ W", "loop_variable_rebound", "variable `v`"),
    ("for i in range(3):\n    if i:\n        i += 1 #!\nreturn x", "loop_variable_rebound", "next"),
    ("y = x.copy()\ny[:, 0] = W[0] #!", "broadcast_shapes", "`y[:, 0]` is an array of shape (2,)"),
    ("n, d = x.shape\nreturn x.reshape(n, d, 2) #!", "reshape_size", "arguments are (2, 3, 2)"),
    (f"return {CORRECT}, 3 #!", "wrong_kind", "tuple of length 2. Its item at index 0"),
]  # fmt: skip
TORCH_CASES = [
    ("return torch.softmax(x) #!", "wrong_arguments", "missing the required argument `dim`"),
    ("m = torch.ones(2, 3).triu(1) #!\nreturn x.masked_fill(m, 0)", "number_types", "boolean mask"),
    ("m = torch.ones(2, 3) #!\nreturn x.cumprod(0).masked_fill(m, 0)", "number_types", "`m` is a"),
    ("return 1 - (x > 0) #!", "number_types", "`x > 0` is a bool tensor"),
    ("n = x.long() #!\nreturn n.mean()", "number_types", "needs floats"),
    ("y = torch.zeros(2) #!\nreturn F.cross_entropy(x, y)", "number_types", "`.long()`"),
    ("y = torch.zeros(2, 1).long()\nreturn F.cross_entropy(x, y) #!", "label_shape", "(2, 1)"),
    ("return x.double() @ W #!", "number_types", "`W` is a float32 tensor"),
    ("m = x.max(dim=1) #!\nreturn x - m", "values_and_indices", "`.values`"),
    ("m = x.max(1).values #!\nreturn x - m", "broadcast_shapes", "`keepdim=True`"),
    ("return x.max(dim=(0, 1)) #!", "wrong_arguments", "needs `amax`"),
    ("n = len(x) / 2 #!\nreturn torch.zeros(2, n, n)", "index_not_whole", "`//`"),
    ("@torch.no_grad() #!\ndef f(x):\n    return x * 1\nx = f(x)\nreturn " + CORRECT,
     "graph_detached", "turns autograd off"),
    ("y = torch.zeros(2).long()\nreturn F.cross_entropy(y, x) #!", "wrong_arguments", "order"),
    ("f = nn.Linear(3, 4)\nreturn torch.relu(f) #!", "not_called", "`f` on line 13 is a module"),
    ("return x.size[0] #!", "not_called", "not square brackets"),
    ("return x.astype(float) #!", "no_such_attribute", "torch has `to`"),
    ("return nn.Relu()(x) #!", "no_such_attribute", "Did you mean `ReLU`?"),
    ("return torch.sqrt(x.shape[0]) #!", "operand_types", "`x.shape[0]` is the int 2"),
    ("return x - x.grad #!", "none_used", "`backward()` sets `.grad`"),
    ("h = nn.ReLU(x) #!\nreturn h @ W", "layer_as_function", "`nn.ReLU(x)` on line 12"),
    ("return nn.CrossEntropyLoss(x, x) #!", "layer_as_function", "passes a tensor to a class"),
    ("blocks = nn.ModuleList()\nreturn blocks(x) #!", "missing_forward", "Loop over"),
    ("f = nn.Linear(3, 4), #!\nreturn f(x)", "trailing_comma", "makes `f` a tuple"),
    ("f = nn.Linear(4, 3)\nreturn f(x) #!", "matmul_shapes", "created on line 12, expects 4"),
    ("f = nn.Linear(3, 3)\nreturn f(x.double()) #!", "number_types", "has float32 parameters"),
    ("f = nn.Sequential(nn.Linear(3, 5), nn.LayerNorm(4))\nreturn f(x) #!", "unexpected_shape",
     "The `nn.LayerNorm` inside `f` expects 4"),
    ("f = nn.Embedding(2, 3)\nreturn f(torch.arange(5)) #!", "index_out_of_range", "the index 4"),
    ("f = nn.Embedding(2, 3)\nreturn f(x) #!", "index_not_whole", "`x` is a float32 tensor"),
    ("f = nn.Linear(3, 5)\nreturn f(x).relu() @ W #!", "matmul_shapes", "tensor of shape (2, 5)"),
    ("return nn.Sequential([nn.ReLU()]) #!", "layer_not_made", "`nn.Sequential(*layers)`"),
    ("return x.view(4, -1) #!", "reshape_size", "`x` is a tensor of shape (2, 3)"),
    ("return torch.cholesky_inverse(x) #!", "operation_failed", "`x` is a float32 tensor"),
    (f"x = x.detach() #!\nreturn {CORRECT}", "graph_detached", "`x.detach()` on line 12"),
    (f"W = W.data #!\nreturn {CORRECT}", "graph_detached", "`W.data`"),
    (f"y = {CORRECT}\nreturn torch.tensor(y) #!", "graph_detached", "`torch.tensor(y)`"),
    (f"with torch.no_grad(): #!\n    return {CORRECT}", "graph_detached", "turns autograd off"),
    ("m = x.mean(-1).detach() #!\nreturn (x - m[:, None]).clip(0) @ W", "graph_detached", "m"),
    ("w = W.detach().requires_grad_()\nloss = (x @ w).sum().item() #!\nloss.backward()",
     "graph_detached", "`backward()` on line 14"),
]  # fmt: skip
# Each of these fails for a reason other than its suspect construct.
ALLOWED_BODIES = [
    "x.shape\nx.sum()\nx * 2\nreturn x @ W",
    "x.clip(0)\nreturn x.clip(0) @ W",
    "y = x.copy()\nnp.clip(y, 0, 9, y)\nreturn y @ W",
    "if len(x) > 5:\n    x.clip(0)\nreturn x @ W",
    "y = x.copy()\nfor row in y:\n    row -= 1\nreturn y @ W",
    "rows = []\nfor row in x:\n    row = row - 1\n    rows.append(row)\nreturn rows @ W",
    "for row in x:\n    row = row - 1\nreturn row @ W",
    "for i in range(2):\n    i += 1\nreturn x @ W",
    "y = x.copy()\nfor row in y:\n    row = np.negative(row, row)\nreturn y @ W",
    "x.sum\nreturn x @ W",
    "shape = x.size,\nreturn x.reshape(shape)",
    "parts = x,\nreturn sum(part for part in parts) @ W",
    "a, b = split(x)\nreturn a @ W",
    "def f(a, seen=[]):\n    seen.append(a)\n    return a\nreturn f(x) @ W",
    "return torch.tensor(x).detach().numpy() @ W",
]


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    solution = SOLUTION.format(f"return {CORRECT}")
    return create_spec(tmp_path_factory.mktemp("course"), "project", solution)


@pytest.fixture(autouse=True)
def ignore_warnings():
    with warnings.catch_warnings(action="ignore"):
        yield


def build_context(spec, body, *, uses_torch=False):
    text = SOLUTION.replace("    # gap: return ...  # TODO\n", "")
    text = text.format(textwrap.indent(body, "    ").lstrip())
    module = ExerciseModule(spec.compile_submission(text), spec.create_resolver())
    recorder = ExampleRecorder(spec, module.execute(), ReferenceCache())
    expect = Expect(recorder, "test_project", is_slow=False)
    if uses_torch:
        inputs = {name: tensors.to_float32(array) for name, array in ARRAYS.items()}
        expect("project(x, W)", inputs)
        tensors.expect_autograd(expect, "project(x, W)", inputs)
    else:
        expect("project(x, W)", ARRAYS)
    return DiagnosisContext(module, recorder.results)


def find_diagnosis(context):
    return find_cause(context) or find_symptom(context).to_diagnosis()


@pytest.mark.parametrize(
    ("uses_torch", "body", "diagnosis_id", "text"),
    [(False, *case) for case in NUMPY_CASES] + [(True, *case) for case in TORCH_CASES],
)
def test_the_cause_is_named_at_its_line(spec, uses_torch, body, diagnosis_id, text):
    context = build_context(spec, body, uses_torch=uses_torch)
    marked_line = context.text.partition("#!")[0].count("\n") + 1

    diagnosis = find_diagnosis(context)

    assert (diagnosis.id, diagnosis.line) == (diagnosis_id, marked_line)
    assert text in diagnosis.message


@pytest.mark.parametrize("body", ALLOWED_BODIES)
def test_an_allowed_construct_is_not_reported(spec, body):
    assert detect_faulty_construct(build_context(spec, body)) is None


def test_a_detached_value_is_not_reported_for_wrong_values(spec):
    context = build_context(spec, "return (x - x.max().detach()) @ W", uses_torch=True)
    assert detect_faulty_construct(context) is None


def test_a_missing_gradient_is_not_described_as_a_string(spec):
    body = f"W = torch.ones(3, 4).copy_(getattr(W, 'data'))\nreturn {CORRECT}"
    diagnosis = find_diagnosis(build_context(spec, body, uses_torch=True))
    assert diagnosis.id == "no_gradient"
    assert "gradient of W is missing" in diagnosis.message


def test_an_operand_with_a_side_effect_is_not_evaluated_again(spec):
    context = build_context(spec, "global rows\nrows = [x, x, x]\nreturn rows.pop() @ x")
    assert "rows.pop()` is" not in find_diagnosis(context).message
    assert len(context.submission.namespace["rows"]) == 2


def test_a_comprehension_variable_is_not_confused_with_an_outer_one(spec):
    message = find_diagnosis(build_context(spec, "return [x @ W for x in [np.ones(5)]]")).message
    assert "`W` is an array of shape (3, 4)" in message
    assert "`x` is" not in message


def test_an_ambiguous_assignment_is_not_named(spec):
    body = "y = x\nif len(x):\n    y = x.T\nreturn y @ W"
    assert "from line" not in find_diagnosis(build_context(spec, body)).message


def test_a_mutable_default_is_named(spec):
    body = "return collect(x) @ W\n"
    text = "def collect(x, rows=[]):\n    rows.extend(x)\n    return np.array(rows)\n"
    module = ExerciseModule(
        spec.compile_submission(text + SOLUTION.format(body)), spec.create_resolver()
    )
    recorder = ExampleRecorder(spec, module.execute(), ReferenceCache())
    Expect(recorder, "test_project", is_slow=False)("project(x, W)", ARRAYS)

    diagnosis = find_diagnosis(DiagnosisContext(module, recorder.results))

    assert (diagnosis.id, diagnosis.line) == ("remembers", 1)
    assert "default `[]` of `rows`" in diagnosis.message
