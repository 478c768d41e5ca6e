"""Compiles an exercise file, instrumented to report its gaps and its uninitialized memory."""

import ast
import linecache
from collections.abc import Callable
from dataclasses import dataclass
from types import CodeType

from checker.catalog.reachability import list_reachable_nodes
from checker.catalog.source import find_gaps
from checker.evaluation import patches, uninitialized

GAP_HOOK = "__reach_gap__"
# Fields that hold a type, or only an operator or a context.
_SKIPPED_FIELDS = frozenset({"annotation", "returns", "ctx", "op", "ops"})
_GENERIC_TYPE_NAMES = frozenset({"Callable", "Mapping", "Sequence", "dict", "list", "tuple"})


@dataclass(frozen=True)
class CompiledSource:
    text: str
    filename: str
    code: CodeType
    gap_lines: tuple[int, ...]
    may_patch_library: bool
    may_allocate: bool


def compile_source(
    text: str,
    filename: str,
    public_names: frozenset[str] = frozenset(),
    transform: Callable[[ast.Module], ast.Module] | None = None,
) -> CompiledSource:
    """Compile `text`, or raise as `compile` does. Only gaps reachable from `public_names` count."""
    linecache.cache[filename] = (
        len(text),
        None,
        [f"{line}\n" for line in text.split("\n")],
        filename,
    )
    tree = ast.parse(text, filename)
    nodes = _list_runtime_nodes(tree)
    may_patch, may_allocate = patches.may_patch_library(nodes), uninitialized.may_allocate(nodes)
    gaps = find_gaps(list_reachable_nodes(tree, public_names)) if "..." in text else []
    if gaps:
        tree = _GapInstrumenter(gaps).visit(tree)
    if transform:
        tree = ast.fix_missing_locations(transform(tree))
    if may_allocate:
        uninitialized.instrument_calls(tree)
    code = compile(tree, filename, "exec", dont_inherit=True, optimize=0)
    gap_lines = tuple(gap.lineno for gap in gaps)
    return CompiledSource(text, filename, code, gap_lines, may_patch, may_allocate)


def _list_runtime_nodes(tree: ast.AST) -> list[ast.AST]:
    """Return the nodes outside annotations and type aliases. `ast.walk` is several times slower."""
    nodes = [tree]
    for node in nodes:
        if isinstance(node, ast.Subscript) and _is_generic_type(node):
            continue
        for field in node._fields:
            value = None if field in _SKIPPED_FIELDS else getattr(node, field)
            if isinstance(value, list):
                nodes += [item for item in value if isinstance(item, ast.AST)]
            elif isinstance(value, ast.AST):
                nodes.append(value)
    return nodes


def _is_generic_type(node: ast.Subscript) -> bool:
    """Recognize a type such as `list[Tensor]`, which names an allocator and cannot call it."""
    is_generic = isinstance(node.value, ast.Name) and node.value.id in _GENERIC_TYPE_NAMES
    return is_generic and not any(isinstance(child, ast.Call) for child in ast.walk(node))


class _GapInstrumenter(ast.NodeTransformer):
    """Replaces each gap with a call that records that it was reached, and returns `...`."""

    def __init__(self, gaps: list[ast.Constant]) -> None:
        self._gaps = set(gaps)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if node not in self._gaps:
            return node
        return ast.fix_missing_locations(ast.copy_location(ast.Call(ast.Name(GAP_HOOK)), node))
