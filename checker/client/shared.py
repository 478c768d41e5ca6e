"""Decides whether a client uses the shared check server."""

import os

from checker.catalog import Course
from checker.client.checks import CheckClient
from checker.core.errors import UserError
from checker.core.limits import get_server_idle_timeout
from checker.core.processes import get_worker_start_method


def is_sharing_enabled() -> bool:
    """Return NEURONLINGS_SERVER or the default, which is off only where CI is set."""
    setting = os.environ.get("NEURONLINGS_SERVER") or ("off" if os.environ.get("CI") else "on")
    if setting.lower() not in ("on", "off"):
        raise UserError("NEURONLINGS_SERVER must be on or off, or not set.")
    return setting.lower() == "on"


def open_client(course: Course) -> CheckClient:
    """Return the client for someone who is waiting for each verdict."""
    # A server has no terminal on which to report that one of these settings is invalid.
    get_worker_start_method()
    get_server_idle_timeout()
    return CheckClient(course, is_shared=is_sharing_enabled())
