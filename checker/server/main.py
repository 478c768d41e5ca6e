"""The server's life: it publishes its record, serves until it is idle or stale, and exits."""

import os
import signal
import sys
import time
from pathlib import Path

import filelock
import msgspec

from checker.catalog import Course
from checker.client.discovery import ServerRecord, get_record_path, read_record
from checker.client.pool import HostPool
from checker.core import limits
from checker.core.files import write_atomically
from checker.server.clients import ClientAcceptor
from checker.server.scheduler import Scheduler
from checker.server.staleness import FileSnapshot

_POLL_INTERVAL_SECONDS = 1.0
_LOCK_TIMEOUT_SECONDS = 2.0


def run_server(course_directory: str, identity: str, unreachable_address: str) -> None:
    """Replace the recorded server, unless it has `identity` and is not at `unreachable_address`."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    os.umask(0o077)
    course, record_path = Course(Path(course_directory)), get_record_path()
    snapshot = FileSnapshot(course)
    lock = filelock.FileLock(record_path.with_suffix(".lock"), timeout=_LOCK_TIMEOUT_SECONDS)
    with lock:
        other = read_record(record_path)
        if other and other.identity == identity and other.address != unreachable_address:
            return  # another client has just started it
        acceptor = ClientAcceptor()
        name = os.fsencode(course_directory).decode(errors="replace")
        record = ServerRecord(os.getpid(), acceptor.address, acceptor.key, identity, name)
        write_atomically(record_path, msgspec.json.encode(record))
    pool = HostPool(course)
    try:
        _serve(Scheduler(pool, acceptor, snapshot), record_path, record)
    finally:
        try:
            with lock:
                if read_record(record_path) == record:
                    record_path.unlink()
        finally:
            acceptor.close()
            pool.close()


def _serve(scheduler: Scheduler, record_path: Path, record: ServerRecord) -> None:
    """A server that has been replaced still serves its clients, and exits after the last."""
    idle_timeout, last_active_time = limits.get_server_idle_timeout(), time.monotonic()
    while not scheduler.is_stale:
        scheduler.poll_once(_POLL_INTERVAL_SECONDS)
        if scheduler.has_clients:
            last_active_time = time.monotonic()
        elif (
            time.monotonic() - last_active_time > idle_timeout or read_record(record_path) != record
        ):
            return
