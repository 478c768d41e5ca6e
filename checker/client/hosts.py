"""A pool's connection to one host."""

from contextlib import nullcontext

from checker.catalog.course import Runtime
from checker.client.environment import restrict_environment
from checker.core.processes import get_worker_start_method, start_process
from checker.protocol.channel import Channel
from checker.protocol.checks import CancelRequest, CheckRequest, ClientMessage, HostMessage


class HostConnection:
    def __init__(self, runtime: Runtime, *, is_isolated: bool) -> None:
        """Start the host. With `is_isolated`, it gets only the variables that it needs."""
        start_method = get_worker_start_method()
        with restrict_environment() if is_isolated else nullcontext():
            child = start_process("checker.host.main:run_host", runtime.imports, start_method)
        self.runtime, self.process = runtime, child.process
        self.channel = Channel[HostMessage, ClientMessage](child.pipe, HostMessage)
        self.is_ready = False
        self.requests: dict[str, CheckRequest] = {}
        # A host reads nothing while it loads, so writing to it could block on a full pipe.
        self._pending_messages: list[ClientMessage] = []

    def send(self, message: ClientMessage) -> None:
        if isinstance(message, CheckRequest):
            self.requests[message.id] = message
        if self.is_ready:
            self.channel.send(message)
        else:
            self._pending_messages.append(message)

    def mark_ready(self) -> None:
        self.is_ready = True
        while self._pending_messages:
            self.channel.send(self._pending_messages.pop(0))

    def cancel_request(self, request_id: str) -> None:
        if not (request := self.requests.pop(request_id, None)):
            return
        if request in self._pending_messages:
            self._pending_messages.remove(request)
        else:
            self.send(CancelRequest(request.id))

    def stop(self) -> None:
        """Close the pipe, on which a ready host stops its workers and exits."""
        self.channel.close()
        if not self.is_ready:
            self.process.kill()
