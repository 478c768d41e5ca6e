"""File writes that a kill or a full disk cannot leave half done."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

lazy import psutil

from checker.core.errors import UserError

_TEMPORARY_PATTERN = ".neuronlings-*.tmp"
_REPLACE_TIMEOUT_SECONDS = 2.0 if sys.platform == "win32" else 0.0
_MAX_OUTPUT_BYTES = 64 << 20


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content`, creating its directory. Raise UserError on failure."""
    target = path.resolve()  # a symbolic link keeps its target
    token = f"{os.getpid()}-{os.urandom(4).hex()}"
    temporary_path = target.with_name(_TEMPORARY_PATTERN.replace("*", token))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_orphaned_files(target.parent)
        with temporary_path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            temporary_path.chmod(stat.S_IMODE(target.stat().st_mode))
        _replace_file(temporary_path, target)
    except OSError as error:
        raise make_write_error(path, error) from error
    finally:
        with suppress(OSError):
            temporary_path.unlink()


def require_replaceable(path: Path, is_ours: Callable[[bytes], bool]) -> None:
    """Raise UserError unless the output `path` is new, empty, a device, or accepted by `is_ours`.

    `is_ours` receives the file's content, and recognizes an output of the same command.
    """
    if path.is_dir():
        raise UserError(f"{path} is a directory. Name a file to write.")
    if not path.is_file():
        return
    with suppress(OSError), path.open("rb") as file:
        content = file.read(_MAX_OUTPUT_BYTES)
        if not content or is_ours(content):
            return
    raise UserError(
        f"That would write over {path}, which neuronlings did not write. Name a new file, or "
        "delete that one first."
    )


def write_output(path: Path, content: bytes) -> None:
    """Write the file that an output option names, which may be a pipe or a device."""
    if path.is_file() or not path.exists():
        write_atomically(path, content)
        return
    try:
        path.write_bytes(content)
    except OSError as error:
        raise make_write_error(path, error) from error


def make_write_error(path: Path, error: OSError) -> UserError:
    match error.errno:
        case errno.EEXIST | errno.ENOTDIR:
            advice = "Rename the file that has the name of one of its directories"
        case errno.EACCES if sys.platform == "win32":
            advice = "Check its permissions, and whether another program has it open"
        case errno.EACCES | errno.EPERM | errno.EROFS:
            advice = "Check the directory's permissions"
        case errno.ENOSPC | errno.EDQUOT | errno.EFBIG:
            advice = "Free some disk space"
        case _:
            advice = "Check the path"
    return UserError(
        f"Could not write {path} ({error.strerror}); it is unchanged. {advice}, then try again."
    )


def _replace_file(source: Path, target: Path) -> None:
    """Retry on Windows, which denies the replacement while any process is reading `target`."""
    deadline = time.monotonic() + _REPLACE_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.01)
    source.replace(target)


def _remove_orphaned_files(directory: Path) -> None:
    """Remove the temporary files of writers that were killed."""
    for path in directory.glob(_TEMPORARY_PATTERN):
        with suppress(OSError, ValueError, OverflowError):
            if not psutil.pid_exists(int(path.name.split("-")[1])):
                path.unlink()
