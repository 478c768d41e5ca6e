"""Explains why a worker stopped before it sent a verdict."""

import errno
import re
import signal

from checker.core.results import CRASHED, Diagnosis


def make_timeout_diagnosis(timeout_seconds: float) -> Diagnosis:
    return Diagnosis(
        "timeout",
        f"Your code was still running after {timeout_seconds:g} s, so it was stopped. Look for a "
        "loop that never ends. If it is only slow, allow more with `--time-limit SECONDS`.",
    )


def make_memory_diagnosis(limit_mb: int | None) -> Diagnosis:
    """`limit_mb` is None where the system, not the host, refused more memory."""
    amount = f"{limit_mb / 1024:g} GB of" if limit_mb else "all the"
    return Diagnosis(
        "memory_limit",
        f"Your code was stopped after using {amount} memory. "
        "Look for a list that grows without end, or an array far larger than you meant.",
    )


def explain_exit(crash_report: str, exit_code: int | None) -> Diagnosis:
    if exit_code == errno.ENOMEM:
        return make_memory_diagnosis(None)
    if re.search(r"Segmentation fault|access violation|stack overflow|Bus error", crash_report):
        return Diagnosis(
            "segmentation_fault",
            "Python crashed with a segmentation fault: the code accessed memory that is not its "
            "own. Remove any use of `ctypes` or `sys.setrecursionlimit`.",
        )
    if exit_code is not None and exit_code < 0:
        name = signal.strsignal(-exit_code)
        message = f"Python was killed ({name}) before the checks finished. Remove what does that."
        return Diagnosis(CRASHED, message)
    return Diagnosis("exits", "Your code exits before the checks finish. Remove the exit.")


def find_crash_line(crash_report: str, filename: str) -> int | None:
    """Return the innermost line of `filename` in a faulthandler report's last, main, thread."""
    main_thread = re.split(r"(?m)^(?:Current t|T)hread ", crash_report)[-1]
    match = re.search(rf'File "{re.escape(filename)}", line (\d+)', main_thread)
    return int(match[1]) if match else None
