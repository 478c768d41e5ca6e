"""A host's connection to a fork server, which checks many files for one exercise.

A fork server collects the checks and warms them up once. It runs no learner code, so each worker
that it forks starts from the same state.
"""

from checker.catalog import Exercise
from checker.core.processes import start_process
from checker.protocol.channel import Channel
from checker.protocol.checks import (
    CancelRequest,
    CheckRequest,
    ClientMessage,
    FinishedEvent,
    RequestEvent,
)


class ForkServerConnection:
    def __init__(self, exercise: Exercise) -> None:
        child = start_process("checker.host.main:run_fork_server", exercise, method="fork")
        self.channel = Channel[RequestEvent, ClientMessage](child.pipe, RequestEvent)
        self.requests: dict[str, CheckRequest] = {}

    def start_request(self, request: CheckRequest) -> None:
        self.requests[request.id] = request
        self.channel.send(request)

    def cancel_request(self, request_id: str) -> None:
        if self.requests.pop(request_id, None):
            self.channel.send(CancelRequest(request_id))

    def receive_event(self) -> RequestEvent:
        """Raises ChannelClosedError if the server has exited."""
        message = self.channel.receive()
        if isinstance(message.event, FinishedEvent):
            self.requests.pop(message.request_id, None)
        return message
