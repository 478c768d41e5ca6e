"""A host imports a runtime once, and starts and supervises workers. It runs no learner code."""

import gc
import os
import time
from contextlib import suppress
from multiprocessing import active_children
from multiprocessing.connection import Connection, wait
from multiprocessing.util import register_after_fork
from pathlib import Path
from typing import assert_never

from checker.catalog import Course, Exercise
from checker.catalog.runtimes import import_modules
from checker.core.processes import Pipe, StartMethod
from checker.evaluation.course_package import preload_assets
from checker.host.fork_server import ForkServerConnection
from checker.host.reserve import WorkerReserve
from checker.host.supervisor import WorkerLostError, WorkerSupervisor
from checker.host.worker_process import WORKER_MODULE, WorkerProcess
from checker.protocol.channel import Channel, ChannelClosedError
from checker.protocol.checks import (
    CancelRequest,
    CheckRequest,
    ClientMessage,
    ExerciseAddress,
    FinishedEvent,
    HostFailed,
    HostMessage,
    HostReady,
    RequestEvent,
    SetStandbyRequest,
)
lazy from checker.worker.checks import share_session
lazy from checker.worker.session import CheckSession

_POLL_INTERVAL_SECONDS = 0.04
# Starting the next standby worker waits this long for a run, so as not to compete with it.
_REFILL_DELAY_SECONDS = 0.2


def run_host(pipe: Pipe, imports: tuple[str, ...], start_method: StartMethod) -> None:
    # Threads slow small arrays down, and a process that has used them cannot be forked.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    channel = Channel[ClientMessage, HostMessage](pipe, ClientMessage)
    gc.disable()
    if start_method == "fork" and (
        error := import_modules([*imports, "numpy.random", WORKER_MODULE])
    ):
        channel.send(HostFailed(error))
        return
    # A collection touches every object, which would copy every page in each worker.
    gc.freeze()
    gc.enable()
    channel.send(HostReady())
    Host(channel, reserve=WorkerReserve(imports) if start_method == "spawn" else None).serve()


def run_fork_server(pipe: Pipe, exercise: Exercise) -> None:
    """Serve a host's requests for `exercise`, as a host whose workers inherit one session."""
    channel = Channel[ClientMessage, HostMessage](pipe, ClientMessage)
    share_session(exercise, lambda session: Host(channel, session=session).serve())


class Host:
    def __init__(
        self,
        channel: Channel[ClientMessage, HostMessage],
        *,
        reserve: WorkerReserve | None = None,
        session: CheckSession | None = None,
    ) -> None:
        """Workers come from `reserve`, or else are forked. `session` makes this a fork server."""
        self._channel, self._reserve, self._session = channel, reserve, session
        # With this pipe, a worker could send a verdict on another worker's file.
        register_after_fork(channel.pipe, Connection.close)
        self._fork_servers: dict[Exercise, ForkServerConnection] = {}
        # Those whose fork server has exited. Their workers collect the checks themselves.
        self._unbatched_exercises: set[Exercise] = set()
        self._courses: dict[Path, Course] = {}
        self._standby_exercises: list[Exercise] = []
        self._standby_workers: list[WorkerSupervisor] = []
        self._running: dict[str, tuple[CheckRequest, WorkerSupervisor]] = {}
        self._last_start_time = 0.0

    def serve(self) -> None:
        """Handle messages until the client closes its channel."""
        try:
            with suppress(ChannelClosedError):
                while True:
                    self._poll_once()
        finally:
            for worker in (
                *(worker for _, worker in self._running.values()),
                *self._standby_workers,
            ):
                worker.child.stop()
            if self._reserve:
                self._reserve.close()
            for server in self._fork_servers.values():
                server.channel.close()
            for process in active_children():
                process.join()

    def _poll_once(self) -> None:
        pipes = [self._channel.pipe, *(worker.pipe for _, worker in self._running.values())]
        pipes += (server.channel.pipe for server in self._fork_servers.values())
        pipes += self._reserve.pipes if self._reserve else ()
        # A reused worker exits if it finds that its last file has changed a setting.
        reused_workers = [item for item in self._standby_workers if item.child.assignment_count > 1]
        sentinels = [worker.child.process.sentinel for worker in reused_workers]
        ready_pipes = wait([*pipes, *sentinels], _POLL_INTERVAL_SECONDS if self._running else None)
        for worker in reused_workers:
            if worker.child.process.sentinel in ready_pipes:
                self._standby_workers.remove(worker)
                worker.child.stop()
        if self._reserve and any(pipe in ready_pipes for pipe in self._reserve.pipes):
            self._reserve.finish_loading()
        if self._channel.pipe in ready_pipes:
            self._handle_message(self._channel.receive())
        for request, worker in list(self._running.values()):
            self._forward_events(request, worker, has_message=worker.pipe in ready_pipes)
        for exercise, server in list(self._fork_servers.items()):
            if server.channel.pipe in ready_pipes:
                self._forward_server_event(exercise, server)
        is_quiet = time.monotonic() - self._last_start_time > _REFILL_DELAY_SECONDS
        if (is_quiet or not self._running) and not self._channel.poll():
            self._refill_standby()

    def _handle_message(self, message: ClientMessage) -> None:
        match message:
            case CheckRequest() if self._can_batch(message):
                self._acquire_fork_server(self._get_exercise(message.exercise)).start_request(
                    message
                )
            case CheckRequest():
                self._start_request(
                    message, self._acquire_worker(self._get_exercise(message.exercise))
                )
            case SetStandbyRequest(exercises=addresses):
                self._standby_exercises = list(map(self._get_exercise, addresses))
            case CancelRequest(request_id=request_id):
                if not self._should_finish(request_id):
                    self._stop_request(request_id)
                for server in self._fork_servers.values():
                    server.cancel_request(request_id)
            case _:
                assert_never(message)

    def _forward_events(
        self, request: CheckRequest, worker: WorkerSupervisor, *, has_message: bool
    ) -> None:
        try:
            events = worker.read_events() if has_message else worker.enforce_limits()
        except WorkerLostError:
            self._stop_request(request.id)
            self._start_request(request, self._start_worker(worker.exercise, is_retry=True))
            return
        for event in events:
            self._channel.send(RequestEvent(request.id, event))
            if isinstance(event, FinishedEvent):
                self._stop_request(request.id)

    def _can_batch(self, request: CheckRequest) -> bool:
        can_fork = request.is_batched and not (self._reserve or self._session)
        return can_fork and self._get_exercise(request.exercise) not in self._unbatched_exercises

    def _acquire_fork_server(self, exercise: Exercise) -> ForkServerConnection:
        """Starting a server stops the idle ones, since a batch is ordered by exercise."""
        if exercise not in self._fork_servers:
            for other, server in list(self._fork_servers.items()):
                if not server.requests:
                    self._fork_servers.pop(other).channel.close()
            self._preload_assets(exercise)
            self._fork_servers[exercise] = ForkServerConnection(exercise)
        return self._fork_servers[exercise]

    def _forward_server_event(self, exercise: Exercise, server: ForkServerConnection) -> None:
        try:
            self._channel.send(server.receive_event())
        except ChannelClosedError:
            self._fork_servers.pop(exercise).channel.close()
            self._unbatched_exercises.add(exercise)
            for request in server.requests.values():
                self._handle_message(request)

    def _start_request(self, request: CheckRequest, worker: WorkerSupervisor) -> None:
        self._running[request.id] = request, worker
        worker.start_request(request)
        self._last_start_time = time.monotonic()

    def _stop_request(self, request_id: str) -> None:
        if request_id in self._running:
            self._release_worker(self._running.pop(request_id)[1])

    def _should_finish(self, request_id: str) -> bool:
        """After its verdict, a spawned worker ends its run sooner than another could start."""
        if not (self._reserve and request_id in self._running):
            return False
        worker = self._running[request_id][1]
        return worker.has_verdict and not worker.exercise.trains

    def _release_worker(self, worker: WorkerSupervisor) -> None:
        if self._reserve:
            self._reserve.release_process(worker.child, is_reusable=worker.is_reusable)
        else:
            worker.child.stop()

    def _get_exercise(self, address: ExerciseAddress) -> Exercise:
        if self._session:
            return self._session.spec.exercise
        if address.course_directory not in self._courses:
            self._courses[address.course_directory] = Course(address.course_directory)
        return self._courses[address.course_directory].exercises_by_name[address.name]

    def _acquire_worker(self, exercise: Exercise) -> WorkerSupervisor:
        for worker in self._standby_workers:
            if worker.exercise is exercise:
                self._standby_workers.remove(worker)
                return worker
        return self._start_worker(exercise)

    def _start_worker(self, exercise: Exercise, *, is_retry: bool = False) -> WorkerSupervisor:
        if self._reserve:
            process = self._reserve.acquire_process(is_fresh=is_retry)
            process.assign_exercise(exercise)
        else:
            self._preload_assets(exercise)
            process = WorkerProcess.fork(exercise, self._session)
        return WorkerSupervisor(exercise, process, is_retry=is_retry)

    def _preload_assets(self, exercise: Exercise) -> None:
        # Forked workers share what is loaded here. They report any error, on their own attempt.
        with suppress(Exception):
            preload_assets(exercise)

    def _refill_standby(self) -> None:
        missing_exercises = list(self._standby_exercises)
        for worker in self._standby_workers[:]:
            if worker.exercise in missing_exercises:
                missing_exercises.remove(worker.exercise)
            else:
                self._standby_workers.remove(worker)
                self._release_worker(worker)
        self._standby_workers += map(self._start_worker, missing_exercises)
        if self._reserve and self._standby_exercises:
            self._reserve.resize(len(self._running))
