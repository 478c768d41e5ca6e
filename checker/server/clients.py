"""Accepts the owner's connections. Each has its own threads, so a suspended client blocks none."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import answer_challenge, deliver_challenge
from queue import SimpleQueue
from threading import Lock, Thread

from checker.core.processes import Pipe
from checker.protocol.channel import Channel, ChannelClosedError
from checker.protocol.checks import PoolMessage, RequestEvent
from checker.server.listener import create_listener, is_peer_allowed


class ClientStatus(Enum):
    CONNECTED = auto()
    DISCONNECTED = auto()


type ClientAndMessage = tuple[ClientConnection, PoolMessage | ClientStatus]


class ClientConnection:
    def __init__(self, pipe: Pipe) -> None:
        self._channel = Channel[PoolMessage, RequestEvent](pipe, PoolMessage)
        self._outbox: SimpleQueue[RequestEvent | None] = SimpleQueue()

    def send(self, message: RequestEvent) -> None:
        self._outbox.put(message)

    def iter_messages(self) -> Iterator[PoolMessage | ClientStatus]:
        """Yield each message as it arrives. Meanwhile, another thread writes what is sent."""
        writer = _start_thread(self._write_messages)
        yield ClientStatus.CONNECTED
        with suppress(ChannelClosedError):
            while True:
                yield self._channel.receive()
        yield ClientStatus.DISCONNECTED
        self._outbox.put(None)
        writer.join()

    def _write_messages(self) -> None:
        while message := self._outbox.get():
            self._channel.send(message)


class ClientAcceptor:
    def __init__(self) -> None:
        self.key = os.urandom(32)
        self._listener = create_listener()
        self.address = str(self._listener.address)
        self._inbox: SimpleQueue[ClientAndMessage] = SimpleQueue()
        # Holds one message for each item of the inbox.
        self.wakeup_pipe, self._notifier = multiprocessing.Pipe(duplex=False)
        self._lock = Lock()
        _start_thread(self._accept_clients)

    def receive_messages(self) -> Iterator[ClientAndMessage]:
        while self.wakeup_pipe.poll():
            self.wakeup_pipe.recv_bytes()
            yield self._inbox.get()

    def close(self) -> None:
        self._listener.close()

    def _accept_clients(self) -> None:
        with suppress(OSError):  # the listener has been closed
            while True:
                _start_thread(self._serve_client, self._listener.accept())

    def _serve_client(self, pipe: Pipe) -> None:
        with pipe, suppress(OSError, EOFError, multiprocessing.AuthenticationError):
            if not is_peer_allowed(pipe):
                return
            deliver_challenge(pipe, self.key)
            answer_challenge(pipe, self.key)
            client = ClientConnection(pipe)
            for message in client.iter_messages():
                with self._lock:
                    self._inbox.put((client, message))
                    self._notifier.send_bytes(b"\0")


def _start_thread(target: Callable[..., None], *arguments: object) -> Thread:
    thread = Thread(target=target, args=arguments, daemon=True)
    thread.start()
    return thread
