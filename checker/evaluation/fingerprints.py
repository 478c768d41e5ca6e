"""Cache keys for examples, so that a cached outcome is only ever used for the same inputs."""

import sys
from functools import partial
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from checker.evaluation.values import is_array, is_tensor, normalize_value

_MAX_DEPTH = 8


def compute_fingerprint(value: Any, depth: int = 0) -> object:
    """Return a hashable key that two values share only if they are interchangeable as inputs."""
    if value is None or isinstance(value, int | float | str | range | np.generic):
        return type(value), repr(value)
    if isinstance(value, type | BuiltinFunctionType | np.ufunc) or _is_singleton(value):
        return value
    if is_array(value) or is_tensor(value):
        array = normalize_value(value)
        if is_array(array) and getattr(value, "grad", None) is None:
            requires_grad = getattr(value, "requires_grad", None)
            return type(value), str(value.dtype), array.shape, array.tobytes(), requires_grad
    elif depth < _MAX_DEPTH and (children := _list_children(value)) is not None:
        identity = getattr(value, "__code__", type(value))
        return identity, *(compute_fingerprint(child, depth + 1) for child in children)
    return object()  # equal to nothing else


def _is_singleton(value: object) -> bool:
    """Recognize a torch dtype, and a top-level function, whose decorator may hold any object."""
    if isinstance(value, FunctionType):
        return getattr(sys.modules.get(value.__module__), value.__name__, None) is value
    return isinstance(value, getattr(sys.modules.get("torch"), "dtype", ()))


def _list_children(value: object) -> list[object] | None:
    match value:
        case list() | tuple():
            return list(value)
        case dict() | frozendict():
            return list(value.items())
        case FunctionType():
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            return [value.__defaults__, value.__kwdefaults__, *closure]
        case partial():
            return [value.func, value.args, value.keywords]
        case np.random.Generator():
            return [value.bit_generator.state]
    return None
