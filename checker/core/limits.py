"""The limits on one run. `docs/limits.md` states them for users."""

import math
import os

from checker.core.errors import UserError

DEFAULT_TIMEOUT_SECONDS = 5.0
MAX_TIMEOUT_SECONDS = 86_400
DIAGNOSIS_TIMEOUT_SECONDS = 4.0
FIGURE_TIMEOUT_SECONDS = 4.0
TRAINING_FIGURE_TIMEOUT_SECONDS = 30.0
DEFAULT_MEMORY_LIMIT_MB = 2048
MAX_FILE_BYTES = 100_000
# Of what a run prints, this many bytes are kept from the start and as many from the end.
MAX_OUTPUT_BYTES = 4_000
_SERVER_IDLE_SECONDS = 600


def get_server_idle_timeout() -> int:
    """Return the seconds for which the shared server outlives its last client."""
    setting = os.environ.get("NEURONLINGS_SERVER_IDLE_SECONDS") or str(_SERVER_IDLE_SECONDS)
    if not setting.isdecimal():
        raise UserError("NEURONLINGS_SERVER_IDLE_SECONDS must be a whole number, or not set.")
    return int(setting)


def resolve_timeout(exercise_seconds: float, requested_seconds: float | None) -> float:
    """Return a run's timeout from the exercise's own and the user's `--time-limit`, if any.

    A request that raises the default timeout never lowers a training exercise's longer one.
    """
    if requested_seconds is None and (setting := os.environ.get("NEURONLINGS_TIME_LIMIT")):
        try:
            requested_seconds = float(setting)
        except ValueError:
            requested_seconds = math.nan
    if requested_seconds is None:
        return exercise_seconds
    if not 0 < requested_seconds <= MAX_TIMEOUT_SECONDS:
        raise UserError(
            "The time limit (--time-limit or NEURONLINGS_TIME_LIMIT) must be a number of seconds "
            f"above 0 and at most {MAX_TIMEOUT_SECONDS}."
        )
    if requested_seconds < DEFAULT_TIMEOUT_SECONDS:
        return requested_seconds
    return max(requested_seconds, exercise_seconds)
