"""Listens on a Unix socket or a named pipe that only its owner can open."""

import os
import socket
import struct
import sys
from multiprocessing.connection import Listener

from checker.core.confinement import is_confined
from checker.core.processes import Pipe

_BACKLOG = 64

if sys.platform == "win32":
    import _winapi
    import ctypes
    from ctypes import wintypes
    from multiprocessing.connection import BUFSIZE, PipeListener  # type: ignore[attr-defined]

    # Full access for the pipe's owner, and none for anyone else. The default lets everyone read.
    _OWNER_ONLY_DESCRIPTOR = "D:P(A;;GA;;;OW)"
    _PIPE_REJECT_REMOTE_CLIENTS = 8

    class _SecurityAttributes(ctypes.Structure):
        _fields_ = (
            ("length", wintypes.DWORD),
            ("descriptor", wintypes.LPVOID),
            ("is_inheritable", wintypes.BOOL),
        )

    class _OwnerPipeListener(PipeListener):  # type: ignore[misc]
        """`PipeListener` takes no security attributes."""

        def __init__(self) -> None:
            descriptor = wintypes.LPVOID()
            convert = ctypes.windll.advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW
            if not convert(_OWNER_ONLY_DESCRIPTOR, 1, ctypes.byref(descriptor), None):
                raise ctypes.WinError()
            self._attributes = _SecurityAttributes(ctypes.sizeof(_SecurityAttributes), descriptor)
            self.address = rf"\\.\pipe\neuronlings-{os.urandom(16).hex()}"
            super().__init__(self.address)

        def _new_handle(self, first: bool = False) -> int:
            open_mode = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED
            pipe_mode = _winapi.PIPE_TYPE_MESSAGE | _winapi.PIPE_READMODE_MESSAGE
            return _winapi.CreateNamedPipe(
                self.address,
                open_mode | (_winapi.FILE_FLAG_FIRST_PIPE_INSTANCE if first else 0),
                pipe_mode | _PIPE_REJECT_REMOTE_CLIENTS,
                _winapi.PIPE_UNLIMITED_INSTANCES,
                BUFSIZE,
                BUFSIZE,
                _winapi.NMPWAIT_WAIT_FOREVER,
                ctypes.addressof(self._attributes),
            )


def create_listener() -> Listener:
    if sys.platform == "win32":
        return _OwnerPipeListener()
    # The socket is in a new temporary directory with mode 0700.
    return Listener(family="AF_UNIX", backlog=_BACKLOG)


def is_peer_allowed(pipe: Pipe) -> bool:
    """Refuse a file that `grade` has confined: it can read the key, and would escape."""
    if sys.platform != "linux":
        return True
    with socket.fromfd(pipe.fileno(), socket.AF_UNIX, socket.SOCK_STREAM) as connection:
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    pid, user_id, _ = struct.unpack("iII", credentials)
    return bool(user_id == os.geteuid() and is_confined(pid) == is_confined(os.getpid()))
