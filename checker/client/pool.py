"""Routes requests to hosts, one for each runtime in use, and replaces a host that exits."""

from collections.abc import Iterator, Sequence
from multiprocessing.connection import wait
from typing import assert_never

from checker.catalog import Course, Exercise
from checker.catalog.course import Runtime
from checker.catalog.runtimes import format_install_advice
from checker.client.hosts import HostConnection
from checker.core.processes import Pipe
from checker.core.results import CRASHED, ENVIRONMENT_ERROR, Diagnosis, Verdict
from checker.protocol.channel import ChannelClosedError
from checker.protocol.checks import (
    CancelRequest,
    CheckRequest,
    ExerciseAddress,
    FinishedEvent,
    HostFailed,
    HostReady,
    PoolMessage,
    PreloadRequest,
    RequestEvent,
    SetStandbyRequest,
)

_HOST_CRASHED = Diagnosis(
    CRASHED,
    "The process that runs the checks was killed twice. Free some memory and try again.",
)


class HostPool:
    """The hosts of one client, or of the shared server."""

    def __init__(self, course: Course, *, is_isolated: bool = False) -> None:
        self._course, self._is_isolated = course, is_isolated
        self._hosts: list[HostConnection] = []
        self._stopped_hosts: list[HostConnection] = []
        self._retried_request_ids: set[str] = set()

    def close(self) -> None:
        for host in self._hosts[:]:
            self._stop_host(host)
        for host in self._stopped_hosts:
            host.process.join()

    def send(self, message: PoolMessage) -> None:
        match message:
            case CheckRequest():
                self._acquire_host(self._get_exercise(message.exercise).runtime).send(message)
            case CancelRequest(request_id=request_id):
                for host in self._hosts:
                    host.cancel_request(request_id)
            case PreloadRequest(runtime_names=names):
                runtimes = [self._course.runtimes[name] for name in names]
                for runtime in sorted(runtimes, key=lambda runtime: -len(runtime.lineage)):
                    self._acquire_host(runtime)
            case SetStandbyRequest():
                self._set_standby(message)
            case _:
                assert_never(message)

    def receive_events(
        self, timeout: float | None, wakeup_pipes: Sequence[Pipe]
    ) -> list[RequestEvent]:
        ready_pipes = wait([*wakeup_pipes, *(host.channel.pipe for host in self._hosts)], timeout)
        hosts = [host for host in self._hosts if host.channel.pipe in ready_pipes]
        return [item for host in hosts if host in self._hosts for item in self._receive(host)]

    def _get_exercise(self, address: ExerciseAddress) -> Exercise:
        return self._course.exercises_by_name[address.name]

    def _set_standby(self, request: SetStandbyRequest) -> None:
        """Give each host its share of `request`, and stop an idle one that another includes."""
        # Nobody waits for an upcoming exercise's host yet, so it also imports what follows that.
        assignments = [
            (address, self._acquire_host(self._get_exercise(address).runtime, widest=is_upcoming))
            for addresses, is_upcoming in ((request.exercises, False), (request.upcoming, True))
            for address in addresses
        ]
        for host in self._hosts[:]:
            addresses = tuple(address for address, owner in assignments if owner is host)
            others = (other for other in self._hosts if other is not host)
            is_redundant = any(other.runtime.includes(host.runtime) for other in others)
            if addresses or host.requests or not is_redundant:
                host.send(SetStandbyRequest(addresses))
            else:
                self._stop_host(host)

    def _acquire_host(self, runtime: Runtime, *, widest: bool = False) -> HostConnection:
        for host in self._hosts[:]:
            if host.is_ready and not host.requests and not host.process.is_alive():
                self._stop_host(host)
        if candidates := [host for host in self._hosts if host.runtime.includes(runtime)]:
            return max(candidates, key=lambda host: (host.is_ready, len(host.runtime.lineage)))
        if widest:
            runtime = self._find_widest_runtime(runtime)
        self._hosts.append(HostConnection(runtime, is_isolated=self._is_isolated))
        return self._hosts[-1]

    def _find_widest_runtime(self, runtime: Runtime) -> Runtime:
        extensions = (other for other in self._course.runtimes.values() if other.includes(runtime))
        return max(extensions, key=lambda other: len(other.lineage), default=runtime)

    def _stop_host(self, host: HostConnection) -> None:
        host.stop()
        self._hosts.remove(host)
        self._stopped_hosts.append(host)

    def _receive(self, host: HostConnection) -> Iterator[RequestEvent]:
        try:
            message = host.channel.receive()
        except ChannelClosedError:
            yield from self._handle_host_exit(host)
            return
        match message:
            case HostReady():
                host.mark_ready()
            case HostFailed(import_error=import_error):
                yield from self._handle_import_error(host, import_error)
            case RequestEvent(request_id=request_id, event=event):
                if request_id in host.requests:
                    if isinstance(event, FinishedEvent):
                        del host.requests[request_id]
                    yield message
            case _:
                assert_never(message)

    def _handle_host_exit(self, host: HostConnection) -> Iterator[RequestEvent]:
        """Retry each request once: a host runs no learner code, so its exit is not a verdict."""
        self._stop_host(host)
        for request in host.requests.values():
            if request.id not in self._retried_request_ids:
                self._retried_request_ids.add(request.id)
                self.send(request)
            elif host.is_ready:
                yield from self._fail_request(request, _HOST_CRASHED)
            else:
                advice = format_install_advice(host.runtime, "the import crashed")
                yield from self._fail_request(request, Diagnosis(ENVIRONMENT_ERROR, advice))

    def _handle_import_error(self, host: HostConnection, error: str) -> Iterator[RequestEvent]:
        self._stop_host(host)
        for request in host.requests.values():
            if self._get_exercise(request.exercise).runtime is host.runtime:
                advice = format_install_advice(host.runtime, error)
                yield from self._fail_request(request, Diagnosis(ENVIRONMENT_ERROR, advice))
            else:  # it may not need the library that failed
                self.send(request)

    def _fail_request(self, request: CheckRequest, cause: Diagnosis) -> Iterator[RequestEvent]:
        exercise = self._get_exercise(request.exercise)
        verdict = Verdict(exercise.name, exercise.path, "error", diagnosis=cause)
        yield RequestEvent(request.id, verdict)
        yield RequestEvent(request.id, FinishedEvent())
