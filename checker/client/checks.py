"""Submits check requests, to private hosts or to the shared server, and streams their events."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

lazy import loky

from checker.catalog import Course, Exercise
from checker.core.processes import Pipe
from checker.protocol.channel import ChannelClosedError
from checker.protocol.checks import (
    CancelRequest,
    CheckRequest,
    Event,
    ExerciseAddress,
    FinishedEvent,
    PreloadRequest,
    SetStandbyRequest,
    StartedEvent,
)
lazy from checker.client.connection import ServerConnection
lazy from checker.client.pool import HostPool

type RequestAndEvent = tuple[CheckRequest, Event]

# After losing the shared server this many times in a row, a client starts private hosts.
_MAX_DISCONNECT_COUNT = 3


class CheckClient:
    """A request yields progress events, a verdict, what else it asked for, and `FinishedEvent`."""

    def __init__(
        self, course: Course, *, is_shared: bool = False, is_isolated: bool = False
    ) -> None:
        """`is_shared` uses the shared server instead of private hosts.

        `is_isolated` keeps the user's environment variables out of private hosts.
        """
        self.course, self.is_isolated, self._is_shared = course, is_isolated, is_shared
        self._backend = self._create_backend()
        self._requests: dict[str, CheckRequest] = {}
        self._started_request_ids: set[str] = set()
        self._disconnect_count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._backend.close()

    @property
    def is_busy(self) -> bool:
        return bool(self._requests)

    def is_loading(self, request: CheckRequest) -> bool:
        """Return whether `request` is waiting for a worker that has imported its runtime."""
        return request.id in self._requests and request.id not in self._started_request_ids

    def get_exercise(self, request: CheckRequest) -> Exercise:
        return self.course.exercises_by_name[request.exercise.name]

    def submit(self, request: CheckRequest) -> CheckRequest:
        self._requests[request.id] = request
        self._backend.send(request)
        return request

    def cancel(self, request: CheckRequest) -> None:
        if request.id in self._requests:
            self._forget_request(request.id)
            self._backend.send(CancelRequest(request.id))

    def preload_runtimes(self, exercises: Iterable[Exercise]) -> None:
        """Start as few hosts as can serve all of `exercises`."""
        self._backend.send(PreloadRequest(frozenset(item.runtime.name for item in exercises)))

    def set_standby(self, exercises: Sequence[Exercise]) -> None:
        """Keep a warm worker for each of `exercises`, the current one first."""
        addresses = tuple(map(ExerciseAddress.from_exercise, exercises))
        self._backend.send(SetStandbyRequest(addresses[:1], addresses[1:]))

    def poll_events(
        self, timeout: float | None, wakeup_pipes: Sequence[Pipe] = ()
    ) -> list[RequestAndEvent]:
        """Return the events that arrive within `timeout` seconds; with None, wait for a message.

        The wait also ends when one of `wakeup_pipes` is readable.
        """
        try:
            messages = self._backend.receive_events(timeout, wakeup_pipes)
        except ChannelClosedError:
            self._reconnect()
            return []
        events: list[RequestAndEvent] = []
        for message in messages:
            if not (request := self._requests.get(message.request_id)):
                continue
            if isinstance(message.event, StartedEvent):
                self._started_request_ids.add(request.id)
                continue
            if isinstance(message.event, FinishedEvent):
                self._forget_request(request.id)
                self._disconnect_count = 0
            events.append((request, message.event))
        return events

    def stream_events(self, request: CheckRequest) -> Iterator[Event]:
        """Yield the events of `request`, which has been submitted and is the only one running."""
        while self.is_busy:
            yield from (event for owner, event in self.poll_events(None) if owner is request)

    def run_requests(
        self, requests: Iterable[CheckRequest], job_count: int | None = None
    ) -> Iterator[RequestAndEvent]:
        """Submit `requests` as a `RequestQueue` does, and yield their events."""
        queue = RequestQueue(self, requests, job_count)
        while not queue.is_done:
            for request, event in self.poll_events(None):
                queue.handle_event(request, event)
                yield request, event

    def _create_backend(self) -> ServerConnection | HostPool:
        if self._is_shared:
            return ServerConnection(self.course)
        return HostPool(self.course, is_isolated=self.is_isolated)

    def _reconnect(self) -> None:
        """The server has crashed, been stopped, or found itself stale. None is a verdict."""
        self._backend.close()
        self._disconnect_count += 1 if self._requests else 0
        self._is_shared = self._disconnect_count < _MAX_DISCONNECT_COUNT
        self._backend = self._create_backend()
        self._started_request_ids.clear()
        for request in self._requests.values():
            self._backend.send(request)

    def _forget_request(self, request_id: str) -> None:
        del self._requests[request_id]
        self._started_request_ids.discard(request_id)


class RequestQueue:
    """Runs many requests, one per CPU. Whoever polls the client passes events to `handle_event`."""

    def __init__(
        self, client: CheckClient, requests: Iterable[CheckRequest], job_count: int | None = None
    ) -> None:
        """`job_count` lowers the number that run at a time.

        An iterator of `requests` is advanced only as each is submitted. Its caller preloads the
        runtimes, and its `total_count` is unknown.
        """
        self._client, self._waiting = client, iter(requests)
        self._running: dict[str, CheckRequest] = {}
        self.total_count = self.finished_count = 0
        if isinstance(requests, Sequence):
            self.total_count = len(requests)
            client.preload_runtimes(map(client.get_exercise, requests))
        cpu_count = loky.cpu_count()  # unlike os.process_cpu_count, it reads a container's quota
        for _ in range(min(job_count or cpu_count, cpu_count)):
            self._submit_next()

    @property
    def is_done(self) -> bool:
        return not self._running

    def handle_event(self, request: CheckRequest, event: Event) -> None:
        if isinstance(event, FinishedEvent) and request.id in self._running:
            del self._running[request.id]
            self.finished_count += 1
            self._submit_next()

    def cancel(self) -> None:
        for request in self._running.values():
            self._client.cancel(request)

    def _submit_next(self) -> None:
        if request := next(self._waiting, None):
            self._running[request.id] = self._client.submit(request)
