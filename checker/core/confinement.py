"""Confines a process with Linux's Landlock, which needs no privileges and binds root too."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path

# From linux/landlock.h and linux/prctl.h. The system call numbers are the same on x86-64 and Arm.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_CREATE_RULESET_VERSION = _RULE_PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38
# WRITE_FILE, the two REMOVE and seven MAKE rights, REFER and TRUNCATE.
_WRITE_FILE, _TRUNCATE = 1 << 1, 1 << 14
_WRITE_ACCESS = _WRITE_FILE | 0b11_1111_1111 << 4 | _TRUNCATE
_SCOPE_SOCKETS_AND_SIGNALS = 0b11
# Linux 6.2 can deny truncation, and 6.12 signals.
_MIN_VERSION, _MIN_SCOPE_VERSION = 3, 6


def can_confine() -> bool:
    return _query_version() >= _MIN_VERSION


def is_confined(pid: int) -> bool:
    """Return whether process `pid` has no_new_privs, which `confine_process` sets for good."""
    return sys.platform == "linux" and b"NoNewPrivs:\t1" in Path(f"/proc/{pid}/status").read_bytes()


def confine_process(writable_paths: Iterable[Path]) -> None:
    """Deny this thread and its children any write outside `writable_paths`, if `can_confine()`.

    They can no longer read the memory or environment of another process, or signal it.
    """
    if (version := _query_version()) < _MIN_VERSION:
        return
    scope = _SCOPE_SOCKETS_AND_SIGNALS if version >= _MIN_SCOPE_VERSION else 0
    attributes = struct.pack("=QQQ", _WRITE_ACCESS, 0, scope)
    ruleset = _call_kernel(_CREATE_RULESET, attributes, len(attributes), 0)
    for path in filter(Path.exists, writable_paths):
        access = _WRITE_ACCESS if path.is_dir() else _WRITE_FILE | _TRUNCATE
        descriptor = os.open(path, os.O_RDONLY)
        rule = struct.pack("=Qi", access, descriptor)
        _call_kernel(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0)
        os.close(descriptor)
    ctypes.CDLL(None).prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    _call_kernel(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _query_version() -> int:
    try:
        is_linux = sys.platform == "linux"
        return _call_kernel(_CREATE_RULESET, 0, 0, _CREATE_RULESET_VERSION) if is_linux else 0
    except OSError:
        return 0


def _call_kernel(*arguments: int | bytes) -> int:
    values = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*values)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"system call {arguments[0]!r} failed")
    return result
