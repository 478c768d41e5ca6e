"""The migration renames what an identifier refers to, and nothing that only shares its spelling."""

import textwrap

import pytest

from checker.workspace.migration.renaming import rename_identifiers
from tests.drivers import COURSE
from tests.workspace_helpers import EXERCISES

GRAPH = "exercises.ch06_autograd.graph_order"
BATCHES = "from exercises.ch08_training.minibatches import minibatches"
MLP = "from exercises.ch09_pytorch.torch_module import MLP"
# `«old|new»` is text that the migration changes.
CASES = {
    "definition": (
        "graph_order",
        """
        def «order|topological_sort»(«node|root»):  # order(node)
            "order"
            return [«order|topological_sort»(«node|root»=v) for v in «node|root»._prev]
        print(f"é {«order|topological_sort»(x)}", np.array(x, order="C"), x.order)
        """,
    ),
    "import": (
        "value_backward",
        f"""
        from {GRAPH} import (
            «order|topological_sort»,
        )
        «order|topological_sort»(«node|root»=x)
        """,
    ),
    "import_alias": (
        "value_backward",
        f"from {GRAPH} import «order|topological_sort» as walk\nwalk(«node|root»=x)\n",
    ),
    "module_attribute": (
        "value_backward",
        f"""
        import {GRAPH}
        import {GRAPH} as graphs
        from exercises.ch06_autograd import graph_order
        {GRAPH}.«order|topological_sort»(x)
        graphs.«order|topological_sort»(«node|root»=x)
        graph_order.«order|topological_sort»(x)
        """,
    ),
    "star_import": ("value_backward", f"from {GRAPH} import *\n«order|topological_sort»(x)\n"),
    "library_keyword": (
        "numpy_mlp",
        f"{BATCHES}\nminibatches(x, y, «size|batch_size»=rng.integers(9, size=1))\n",
    ),
    "colliding_local": (
        "minibatches",
        """
        def minibatches(x, «size|batch_size»):
            «batch_size|batch_size_» = min(«size|batch_size», x.size)
            return «batch_size|batch_size_»
        def pad(size):
            return size
        """,
    ),
    "colliding_definition": (
        "symmetry",
        """
        def «init_parameters|init_parameters_»(): pass
        def «start|init_parameters»(): return «init_parameters|init_parameters_»()
        """,
    ),
    "attributes": (
        "gpt",
        """
        from exercises.ch15_attention.heads import split_heads
        class GPT(nn.Module):
            «codes|positional_encoding»: Tensor
            def __init__(self, «heads|num_heads»):
                self.register_buffer("«codes|positional_encoding»", x)
                self.«lm_head|lm_head_» = self.«readout|lm_head» = Linear()
                block.«attend|attention».«mix|out_proj» = «heads|num_heads»
        """,
    ),
}
# These need scopes, so they hold only in a file that parses.
SCOPE_CASES = {
    "unrelated_local": (
        "value_backward",
        f"""
        from {GRAPH} import «order|topological_sort»
        def f(order): return order
        def g(x):
            order = x
            return lambda: order
        def h(): return [order for order in «order|topological_sort»(x)]
        class A:
            order = 1
            def f(self, order=order): return self.order
            def g(self): return «order|topological_sort»(self)
        """,
    ),
    "same_name_elsewhere": ("value_backward", "from mylibrary import order\norder(node=x)\n"),
    "relative_import": (
        "value_backward",
        "from .graph_order import «order|topological_sort»\n«order|topological_sort»(x)\n",
    ),
    "taken_import_name": (
        "value_backward",
        f"from {GRAPH} import «order|topological_sort as order»\ntopological_sort = order(x)\n",
    ),
    "definition_by_import": ("graph_order", "from a import «order|order as topological_sort»\n"),
    "colliding_import": (
        "graph_order",
        """
        from a import «topological_sort|topological_sort as topological_sort_»
        «order|topological_sort» = «topological_sort|topological_sort_»
        """,
    ),
    "global_and_default": (
        "softmax_regression",
        """
        «SIZE|BATCH_SIZE» = «batch_size|batch_size_» = 1
        def train(«size|batch_size»=«SIZE|BATCH_SIZE»):
            global «SIZE|BATCH_SIZE»
            «SIZE|BATCH_SIZE» = «batch_size|batch_size_»
            def inner(«batch_size|batch_size_»):
                nonlocal «size|batch_size»
                return «size|batch_size» + «batch_size|batch_size_»
            return inner(«batch_size|batch_size_»=2)
        """,
    ),
    "indirect_calls": (
        "training_step",
        f"""
        import functools
        {MLP}
        class Wide(MLP):
            def __init__(self, hidden):
                super().__init__(1, «hidden|hidden_size»=hidden)
        class Same(MLP): pass
        build = MLP
        sizes = dict(«hidden|hidden_size»=2)
        Wide(hidden=2), Same(«hidden|hidden_size»=2), build(«hidden|hidden_size»=2)
        functools.partial(MLP, «hidden|hidden_size»=2)(«classes|num_classes»=3)
        MLP(**sizes, **{{"«classes|num_classes»": 3}})
        """,
    ),
    "learner_records": (
        "gpt",
        """
        @dataclass
        class Config:
            heads: int
        Config(heads=2).heads, {"codes": 1}["codes"]
        """,
    ),
    "attribute_of_a_later_exercise": ("tokenizer", "self.codes = frame.codes\n"),
}


def split_versions(marked_source: str) -> tuple[str, str]:
    parts = textwrap.dedent(marked_source).replace("»", "«").split("«")
    old, new = (
        "".join(
            part.split("|")[version_index] if index % 2 else part
            for index, part in enumerate(parts)
        )
        for version_index in (0, 1)
    )
    return old, new


def rename_source(name: str, content: bytes, *, is_format_1: bool = True) -> bytes:
    return rename_identifiers(content, EXERCISES[name].path, COURSE, is_format_1)


@pytest.mark.parametrize("case", CASES | SCOPE_CASES)
def test_identifiers_are_renamed_once(case):
    name, marked_source = (CASES | SCOPE_CASES)[case]
    old, new = split_versions(marked_source)
    assert rename_source(name, old.encode()).decode() == new
    assert rename_source(name, new.encode()).decode() == new


@pytest.mark.parametrize("case", CASES)
def test_a_syntax_error_does_not_prevent_renaming(case):
    name, marked_source = CASES[case]
    old, new = split_versions(textwrap.dedent(marked_source) + "print('unclosed\n")
    assert rename_source(name, old.encode()).decode() == new


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("", "utf-8-sig"),
        ("", "utf-16"),
        ("\ufeff", "utf-16-be"),
        ("", "cp1252"),
        ("# coding: latin-1\n", "latin-1"),
    ],
)
def test_encoding_and_line_endings_are_preserved(header, encoding, newline):
    sources = split_versions(CASES["definition"][1])
    old, new = ((header + text).replace("\n", newline).encode(encoding) for text in sources)
    assert rename_source("graph_order", old) == new


@pytest.mark.parametrize("content", [b"", b"\0\xff\xfe", b"(" * 500, b"a = b\nb = a\na(**a)"])
def test_a_file_with_nothing_to_rename_is_unchanged(content):
    assert rename_source("gpt", content) == content


def test_no_current_solution_is_changed():
    solutions = {name: exercise.solution.encode() for name, exercise in EXERCISES.items()}
    assert {
        name: rename_source(name, solution) for name, solution in solutions.items()
    } == solutions


def test_a_current_file_may_use_an_old_name_for_a_helper():
    content = EXERCISES["graph_order"].solution.encode() + b"def order(): pass\n"
    assert rename_source("graph_order", content, is_format_1=False) == content
    content = b"def order(): pass\ndef topological_sort(root): order()\n"
    assert rename_source("graph_order", content, is_format_1=False) == content
