"""The one way to start a process: a function, called with a connection to its parent."""

import multiprocessing
import os
import pkgutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.util import register_after_fork
from types import ModuleType
from typing import Any, Literal, NamedTuple

from checker.core.errors import UserError

type StartMethod = Literal["fork", "spawn"]
if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection

    type Pipe = Connection[Any, Any] | PipeConnection[Any, Any]
else:
    type Pipe = Connection[Any, Any]

# Reentrant, since a forked child inherits it from the thread that holds it.
_STARTUP_LOCK = threading.RLock()


class ChildProcess(NamedTuple):
    process: BaseProcess
    pipe: Pipe


def start_process(
    entry_point: str, *arguments: object, method: StartMethod = "spawn", detach: bool = True
) -> ChildProcess:
    """Call `entry_point` ("module:function") in a new process, with a pipe and `arguments`.

    Only the child imports that module. With `detach`, the child leaves the terminal's process
    group and standard streams, so Ctrl-C does not reach it: it must exit when its pipe closes.
    """
    context: Any = multiprocessing.get_context(method)
    parent_pipe, child_pipe = context.Pipe()
    register_after_fork(parent_pipe, Connection.close)
    process = context.Process(target=_run_child, args=(entry_point, child_pipe, arguments, detach))
    with _STARTUP_LOCK, _isolate_startup():
        process.start()
    child_pipe.close()
    return ChildProcess(process, parent_pipe)


def get_worker_start_method() -> StartMethod:
    """Return NEURONLINGS_START_METHOD or the default. Only Linux forks safely with torch loaded."""
    methods: tuple[StartMethod, ...] = ("fork", "spawn") if sys.platform == "linux" else ("spawn",)
    requested = os.environ.get("NEURONLINGS_START_METHOD") or methods[0]
    for method in methods:
        if method == requested:
            return method
    raise UserError(f"NEURONLINGS_START_METHOD must be {' or '.join(methods)}, or not set.")


def redirect_streams(path: str | os.PathLike[str]) -> None:
    """Send output to `path` by file descriptor, which also covers C code and child processes."""
    sink = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0))
    empty_input = os.open(os.devnull, os.O_RDONLY)
    for descriptor, stream_number in ((empty_input, 0), (sink, 1), (sink, 2)):
        os.dup2(descriptor, stream_number)
    os.close(sink)
    os.close(empty_input)


@contextmanager
def _isolate_startup() -> Iterator[None]:
    """Keep the working directory off the child's path, and the main script out of its imports."""
    main_module, had_safe_path = sys.modules["__main__"], "PYTHONSAFEPATH" in os.environ
    sys.modules["__main__"] = ModuleType("__main__")
    os.environ["PYTHONSAFEPATH"] = "1"
    # The child inherits the handler, so that Ctrl-C during its startup prints no traceback.
    is_main_thread = threading.current_thread() is threading.main_thread()
    interrupt_handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if is_main_thread else None
    try:
        yield
    finally:
        if is_main_thread:
            signal.signal(signal.SIGINT, interrupt_handler)
        sys.modules["__main__"] = main_module
        if not had_safe_path:
            del os.environ["PYTHONSAFEPATH"]


def _run_child(entry_point: str, pipe: Pipe, arguments: tuple[object, ...], detach: bool) -> None:
    if detach:
        if sys.platform == "win32":
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        else:
            os.setsid()
        redirect_streams(os.devnull)
    try:
        pkgutil.resolve_name(entry_point)(pipe, *arguments)
    finally:
        # A normal interpreter shutdown takes a third of a second once torch is loaded.
        os._exit(0)
