"""Passes every client's messages to one pool of hosts, and each event to its request's client."""

import os
from collections.abc import Mapping

from msgspec.structs import replace

from checker.client.pool import HostPool
from checker.protocol.checks import (
    CancelRequest,
    CheckRequest,
    ExerciseAddress,
    FinishedEvent,
    PoolMessage,
    SetStandbyRequest,
)
from checker.server.clients import ClientAcceptor, ClientConnection, ClientStatus
from checker.server.staleness import FileSnapshot


class Scheduler:
    def __init__(self, pool: HostPool, acceptor: ClientAcceptor, snapshot: FileSnapshot) -> None:
        self._pool, self._acceptor, self._snapshot = pool, acceptor, snapshot
        self._standby_requests: dict[ClientConnection, SetStandbyRequest] = {}
        self._clients_by_request_id: dict[str, ClientConnection] = {}
        self._last_exercises: dict[ClientConnection, ExerciseAddress] = {}
        # The last exercise of the last client that left. It is the likeliest next `check`.
        self._recent_exercises: tuple[ExerciseAddress, ...] = ()
        # Whether a file has changed that the hosts may have loaded. No verdict is sent after that.
        self.is_stale = False

    @property
    def has_clients(self) -> bool:
        return bool(self._standby_requests)

    def poll_once(self, timeout: float) -> None:
        for message in self._pool.receive_events(timeout, [self._acceptor.wakeup_pipe]):
            if client := self._clients_by_request_id.get(message.request_id):
                client.send(message)
                if isinstance(message.event, FinishedEvent):
                    del self._clients_by_request_id[message.request_id]
        for client, item in self._acceptor.receive_messages():
            self._handle_message(client, item)

    def _handle_message(
        self, client: ClientConnection, message: PoolMessage | ClientStatus
    ) -> None:
        match message:
            case ClientStatus.CONNECTED:
                self._standby_requests[client] = SetStandbyRequest(())
            case ClientStatus.DISCONNECTED:
                self._remove_client(client)
            case CheckRequest():
                self._clients_by_request_id[message.id] = client
                self._last_exercises[client] = message.exercise
                self._pool.send(replace(message, environment=_list_changes(message.environment)))
                # Second, so that the files are compared while the worker runs on another core.
                self.is_stale = self.is_stale or self._snapshot.has_changed()
            case SetStandbyRequest():
                self._standby_requests[client] = message
                self._update_standby()
            case CancelRequest(request_id=request_id):
                if self._clients_by_request_id.pop(request_id, None):
                    self._pool.send(message)
            case _:
                self._pool.send(message)

    def _remove_client(self, client: ClientConnection) -> None:
        for request_id, owner in list(self._clients_by_request_id.items()):
            if owner is client:
                self._handle_message(client, CancelRequest(request_id))
        del self._standby_requests[client]
        if exercise := self._last_exercises.pop(client, None):
            self._recent_exercises = (exercise,)
        self._update_standby()

    def _update_standby(self) -> None:
        """Two clients on one exercise get a worker each, since one save starts both checks."""
        requests = self._standby_requests.values()
        exercises = [address for request in requests for address in request.exercises]
        exercises += [address for address in self._recent_exercises if address not in exercises]
        upcoming = [address for request in requests for address in request.upcoming]
        self._pool.send(SetStandbyRequest(tuple(exercises), tuple(upcoming)))


def _list_changes(environment: Mapping[str, str | None]) -> dict[str, str | None]:
    """Return what turns the hosts' environment, which is this process's, into `environment`."""
    names = environment.keys() | os.environ.keys()
    return {
        name: environment.get(name)
        for name in names
        if environment.get(name) != os.environ.get(name)
    }
