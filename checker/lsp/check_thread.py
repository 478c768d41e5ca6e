"""Runs a course's check client, which blocks, beside the server's event loop."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from queue import SimpleQueue
from threading import Thread

from checker.catalog import Course, Exercise
from checker.client.checks import CheckClient
from checker.client.shared import open_client
from checker.protocol.checks import CheckRequest, Event


class CheckThread:
    """Its methods are called, and its callbacks run, on the event loop's thread."""

    def __init__(
        self,
        course: Course,
        on_event: Callable[[CheckRequest, Event], None],
        on_error: Callable[[CheckThread, Exception], None],
    ) -> None:
        """After `on_error`, the thread has ended."""
        self.course, self._on_event, self._on_error = course, on_event, on_error
        self._loop = asyncio.get_running_loop()
        self._commands = SimpleQueue[Callable[[CheckClient], object]]()
        self._wakeup_reader, self._wakeup_writer = Pipe(duplex=False)
        Thread(target=self._run, name=f"checks of {course.id}").start()

    def submit(self, request: CheckRequest) -> None:
        self._send(lambda client: client.submit(request))

    def cancel(self, request: CheckRequest) -> None:
        self._send(lambda client: client.cancel(request))

    def set_standby(self, exercises: Sequence[Exercise]) -> None:
        self._send(lambda client: client.set_standby(exercises))

    def stop(self) -> None:
        """Close the client. The interpreter waits for that before it exits."""
        self._wakeup_writer.close()

    def _send(self, command: Callable[[CheckClient], object]) -> None:
        self._commands.put(command)
        with suppress(OSError):  # the thread has failed, and `on_error` is about to run
            self._wakeup_writer.send_bytes(b"\0")

    def _run(self) -> None:
        try:
            with self._wakeup_reader, open_client(self.course) as client:
                while self._run_commands(client):
                    for request, event in client.poll_events(None, [self._wakeup_reader]):
                        self._post(self._on_event, request, event)
        except Exception as error:
            self._post(self._on_error, self, error)

    def _run_commands(self, client: CheckClient) -> bool:
        """Return False once `stop` has been called."""
        while True:
            try:
                if not self._wakeup_reader.poll():
                    return True
                self._wakeup_reader.recv_bytes()
            except EOFError, BrokenPipeError:
                return False
            self._commands.get()(client)

    def _post[*Arguments](
        self, callback: Callable[[*Arguments], None], *arguments: *Arguments
    ) -> None:
        with suppress(RuntimeError):  # the loop is closed, since the server is exiting
            self._loop.call_soon_threadsafe(callback, *arguments)
