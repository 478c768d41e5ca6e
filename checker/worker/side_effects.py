"""Decides, by reading a file, that running it cannot change the libraries of its process.

The rules list what is allowed. A file that they refuse is checked like any other, but its worker
is then not reused, so an unnecessary refusal costs only time.
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from types import ModuleType

from checker.catalog import Course
from checker.catalog.source import try_parse
from checker.core.paths import EXERCISES_DIRECTORY

_ALLOWED_MODULES = frozenset({
    "__future__", "abc", "bisect", "collections", "collections.abc", "contextlib", "copy",
    "dataclasses", "enum", "fractions", "functools", "heapq", "itertools", "json", "math",
    "numbers", "pathlib", "random", "re", "regex", "statistics", "struct", "time", "typing",
    "unicodedata", "numpy", "numpy.fft", "numpy.lib", "numpy.lib.stride_tricks", "numpy.linalg",
    "numpy.random", "numpy.typing", "torch", "torch.amp", "torch.autograd", "torch.distributions",
    "torch.linalg", "torch.nn", "torch.nn.functional", "torch.nn.init", "torch.nn.utils",
    "torch.nn.utils.rnn", "torch.optim", "torch.optim.lr_scheduler", "torch.special", "torch.utils",
    "torch.utils.checkpoint", "torch.utils.data", "torchvision", "torchvision.transforms",
    "torchvision.transforms.v2", "torchvision.transforms.v2.functional",
})  # fmt: skip
# A module's members that change a setting, or that reach other objects by name.
_REFUSED_MEMBER = re.compile(
    r"_|set|use_|register|enable_(?!grad)|disable|clear_|init_|add_|compile|chdir|redirect_"
    r"|get_type_hints|get_args|get_origin|evaluate_|ForwardRef|test$"
)
_SPECIAL_NAME = r"__(?!(init|name|len|getitem|call|neg|r?(add|sub|mul|matmul|truediv|pow))__)\w+__$"
# Attributes that lead from a value to its class, its frame or its module.
_REFUSED_ATTRIBUTE = re.compile(
    rf"{_SPECIAL_NAME}|(f|gi|cr|ag|tb)_(frame|back|globals|locals|builtins)$"
    r"|(mro|register|enter_context)$"
)
_REFUSED_BUILTIN = re.compile(
    rf"{_SPECIAL_NAME}|(compile|eval|exec|globals|locals|vars|help|(get|set|del)attr)$"
)
_CLASS_CONSUMERS = ("isinstance", "issubclass", "print")
_IMMUTABLE_TYPE_FLAG = 1 << 8


def is_free_of_side_effects(source: bytes, course: Course) -> bool:
    """Call this after the file has run: only the modules that are imported can be examined."""
    tree = try_parse(source)  # a file with a syntax error has run nothing
    return tree is None or _SideEffectScanner(tree, course).is_clean()


class _SideEffectScanner:
    def __init__(self, tree: ast.Module, course: Course) -> None:
        self._course, self._nodes = course, list(ast.walk(tree))
        self._parents = {
            child: node for node in self._nodes for child in ast.iter_child_nodes(node)
        }
        # The dotted names that each name is bound to by an import, in any scope.
        self._imports: dict[str, set[str]] = defaultdict(set)
        for name, dotted_name in _iter_bindings(tree):
            self._imports[name].add(dotted_name)

    def is_clean(self) -> bool:
        return all(map(self._is_node_allowed, self._nodes))

    def _is_node_allowed(self, node: ast.AST) -> bool:
        match node:
            case ast.Import(names=aliases):
                return all(alias.name in _ALLOWED_MODULES for alias in aliases)
            case ast.ImportFrom():
                return self._is_import_allowed(node)
            case ast.Attribute(attr=name):
                return not _REFUSED_ATTRIBUTE.match(name)
            case ast.MatchClass(kwd_attrs=names):
                return not any(map(_REFUSED_ATTRIBUTE.match, names))
            case ast.Name(id=name) if _REFUSED_BUILTIN.match(name):
                return False
            case ast.Name(id="type"):
                call = self._parents[node]
                return self._is_consumed(call if isinstance(call, ast.Call) else node)
            case ast.Name(id=name):
                return all(self._is_use_allowed(node, item) for item in self._imports.get(name, ()))
        return True

    def _is_import_allowed(self, node: ast.ImportFrom) -> bool:
        module_name, names = node.module or "", {alias.name for alias in node.names}
        if node.level or "*" in names or any(map(_REFUSED_ATTRIBUTE.match, names)):
            return False
        if module_name.startswith(f"{EXERCISES_DIRECTORY}."):
            # An earlier exercise is loaded afresh for each file, but its imports are not.
            exercise = self._course.find_dependency(module_name.rpartition(".")[2])
            tree = try_parse(exercise.solution.encode()) if exercise else None
            return tree is not None and names.isdisjoint(name for name, _ in _iter_bindings(tree))
        return module_name in _ALLOWED_MODULES

    def _is_use_allowed(self, node: ast.expr, dotted_name: str) -> bool:
        """Follow the attributes of an imported name to a module's member, and examine that."""
        root_name, *pending_names = dotted_name.split(".")
        if root_name == EXERCISES_DIRECTORY:
            return True
        path, value = root_name, sys.modules.get(root_name)
        while isinstance(value, ModuleType):
            if not pending_names:
                if not isinstance(parent := self._parents[node], ast.Attribute):
                    return False  # the module could get another name
                node, pending_names = parent, [parent.attr]
            name = pending_names.pop(0)
            if path not in _ALLOWED_MODULES or _REFUSED_MEMBER.match(name):
                return False
            path, value = f"{path}.{name}", getattr(value, name, None)
        if root_name not in sys.modules or self._is_assigned(node):
            return False
        if path == "collections.abc.Callable" and isinstance(self._parents[node], ast.Subscript):
            return True  # in a type alias
        if isinstance(value, type):
            return bool(value.__flags__ & _IMMUTABLE_TYPE_FLAG) or self._is_consumed(node)
        is_container = isinstance(value, dict | list | set) or hasattr(value, "__dict__")
        return callable(value) or not is_container

    def _is_assigned(self, node: ast.expr) -> bool:
        """Return whether `node`, or an attribute or item of it, is assigned or deleted."""
        while isinstance(parent := self._parents[node], ast.Attribute | ast.Subscript):
            if parent.value is not node:
                break
            node = parent
        return not isinstance(getattr(node, "ctx", ast.Load()), ast.Load)

    def _is_consumed(self, node: ast.AST) -> bool:
        """Return whether the class that `node` gives is used on the spot, and not passed on."""
        match parent := self._parents[node]:
            case ast.Call(func=ast.Name(id=name)) if name in _CLASS_CONSUMERS:
                return True
            case ast.Call(func=function):
                return function is node
            case ast.Attribute():
                return not self._is_assigned(parent)
            case ast.AnnAssign(annotation=annotation) | ast.FunctionDef(returns=annotation) if (
                annotation is node
            ):
                return True
            case ast.Subscript(slice=index, ctx=ast.Load()) if index is node:  # a generic type
                return True
            case ast.Subscript() | ast.Tuple() | ast.List() | ast.BinOp():
                return self._is_consumed(parent)
        consumers = (ast.arg, ast.ClassDef, ast.Compare, ast.FormattedValue, ast.MatchClass)
        return isinstance(parent, (*consumers, ast.ExceptHandler, ast.TypeAlias)) or (
            isinstance(parent, ast.FunctionDef) and node in parent.decorator_list
        )


def _iter_bindings(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """Yield each name that an import binds, with the dotted name of its value."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                root_name = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (root_name, root_name)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name, f"{node.module}.{alias.name}"
