"""A client's connection to the shared server, which it starts if there is none that it can use."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, answer_challenge, deliver_challenge, wait
lazy import subprocess

from msgspec.structs import replace

from checker.catalog import Course
from checker.client.discovery import ServerRecord, compute_identity, get_record_path, read_record
from checker.core.processes import Pipe
from checker.protocol.channel import Channel, ChannelClosedError
from checker.protocol.checks import CheckRequest, PoolMessage, RequestEvent

# The arguments are the course's directory, the identity, the address to replace, and `sys.path`.
SERVER_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[4:]; "
    "from checker.server.main import run_server; run_server(*sys.argv[1:4])"
)
_HANDSHAKE_TIMEOUT_SECONDS = 2.0
_STARTUP_TIMEOUT_SECONDS = 10.0
_STARTUP_POLL_SECONDS = 0.005


class ServerConnection:
    """Connects at the first message. Sending never waits for a server to start."""

    def __init__(self, course: Course) -> None:
        self._course, self._identity = course, compute_identity(course)
        self._channel: Channel[RequestEvent, PoolMessage] | None = None
        self._pending_messages: list[PoolMessage] = []
        self._unreachable_address = ""
        self._process: subprocess.Popen[bytes] | None = None
        self._startup_deadline = 0.0

    def close(self) -> None:
        if self._channel:
            self._channel.close()

    def send(self, message: PoolMessage) -> None:
        if isinstance(message, CheckRequest):
            message = replace(message, environment=dict(os.environ))
        if self._channel:
            self._channel.send(message)
            return
        self._pending_messages.append(message)
        with suppress(ChannelClosedError):  # the next `receive_events` raises it again
            self._connect()

    def receive_events(
        self, timeout: float | None, wakeup_pipes: Sequence[Pipe]
    ) -> list[RequestEvent]:
        """Raises ChannelClosedError if the server has exited, or cannot be started."""
        if self._pending_messages:
            self._connect()
        if not self._channel:
            if self._pending_messages:
                timeout = _STARTUP_POLL_SECONDS if timeout is None else timeout
                timeout = min(timeout, _STARTUP_POLL_SECONDS)
            if wakeup_pipes:
                wait(wakeup_pipes, timeout)
            else:  # Windows cannot wait for an empty list
                time.sleep(timeout or 0)
            return []
        is_readable = self._channel.pipe in wait([self._channel.pipe, *wakeup_pipes], timeout)
        return [self._channel.receive()] if is_readable else []

    def _connect(self) -> None:
        """Join the recorded server and send it the pending messages, or else start one."""
        # Polled first: a server that found another with its identity has left that one's record.
        has_exited = self._process is not None and self._process.poll() is not None
        try:
            record = read_record(get_record_path())
            if record and record.identity == self._identity and self._join_server(record):
                return
            if not self._process:
                self._process = self._start_server()
                self._startup_deadline = time.monotonic() + _STARTUP_TIMEOUT_SECONDS
        except OSError as error:
            raise ChannelClosedError from error
        if has_exited or time.monotonic() > self._startup_deadline:
            raise ChannelClosedError

    def _join_server(self, record: ServerRecord) -> bool:
        if record.address == self._unreachable_address:
            return False
        try:
            self._channel = Channel(_open_pipe(record), RequestEvent)
        except OSError, EOFError, AuthenticationError:
            self._unreachable_address = record.address
            return False
        while self._pending_messages:
            self._channel.send(self._pending_messages.pop(0))
        return True

    def _start_server(self) -> subprocess.Popen[bytes]:
        """The server outlives this process, so it keeps neither its terminal nor its directory."""
        arguments = [str(self._course.directory), self._identity, self._unreachable_address]
        creation_flags = 0
        if sys.platform == "win32":
            creation_flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(
            [sys.executable, "-P", "-c", SERVER_PROGRAM, *arguments, *sys.path],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=get_record_path().anchor,
            start_new_session=True,
            creationflags=creation_flags,
        )


def _open_pipe(record: ServerRecord) -> Pipe:
    pipe: Pipe = Client(record.address)
    try:
        if not pipe.poll(_HANDSHAKE_TIMEOUT_SECONDS):
            raise TimeoutError(f"the server with pid={record.pid} sent no challenge")
        answer_challenge(pipe, record.authentication_key)
        deliver_challenge(pipe, record.authentication_key)
    except BaseException:
        pipe.close()
        raise
    return pipe
