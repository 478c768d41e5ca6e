"""Finds the user's shared server through its record, and decides whether a client may use it."""

import hashlib
import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path
lazy import resource

import msgspec
import platformdirs

from checker.catalog import Course
from checker.core.confinement import is_confined

# The variables that Python and the libraries read as they load. The others reach a worker with
# each request, so that an editor and a terminal can share a server.
_STARTUP_VARIABLE_PREFIXES = (
    "PYTHON", "LD_", "DYLD_", "OMP_", "KMP_", "MKL_", "OPENBLAS_", "NPY_", "NUMPY_", "PYTORCH_",
    "CUDA_", "HF_", "HOME", "XDG_CACHE_HOME", "TMPDIR", "NEURONLINGS_START_METHOD",
    "NEURONLINGS_SERVER_IDLE_SECONDS",
)  # fmt: skip


class ServerRecord(msgspec.Struct, frozen=True):
    pid: int
    address: str
    # Each end proves that it knows this, so nobody can pose as a server that has exited.
    authentication_key: bytes
    identity: str
    course_directory: str


def get_record_path() -> Path:
    """Return a path in a directory that only this user can enter. Raise OSError without one."""
    with warnings.catch_warnings(action="ignore", category=platformdirs.RuntimeDirWarning):
        return platformdirs.user_runtime_path("neuronlings", ensure_exists=True) / "server.json"


def read_record(path: Path) -> ServerRecord | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(path.read_bytes(), type=ServerRecord)
    return None


def compute_identity(course: Course) -> str:
    """Return a digest of what a server inherits from the process that starts it.

    The files at these paths can change too, which the server itself detects.
    """
    imports = (name for runtime in course.runtimes.values() for name in runtime.imports)
    prefixes = (*_STARTUP_VARIABLE_PREFIXES, *{name.partition(".")[0].upper() for name in imports})
    variables = sorted(item for item in os.environ.items() if item[0].startswith(prefixes))
    # `neuronlings` and `python -P -m checker` differ only in the scripts directory.
    interpreter = (os.path.realpath(sys.executable), sys.prefix, sys.version)
    paths = [
        path for path in sys.path if not Path(path).is_relative_to(Path(sys.executable).parent)
    ]
    parts = (interpreter, paths, __file__, course.directory, variables)
    return hashlib.sha256(ascii((parts, _list_restrictions())).encode()).hexdigest()


def _list_restrictions() -> list[object]:
    """A command under `ulimit`, or in a container or sandbox, must not run code outside it."""
    if sys.platform == "win32":
        return []
    kinds = (resource.RLIMIT_AS, resource.RLIMIT_CPU, resource.RLIMIT_DATA, resource.RLIMIT_FSIZE)
    directory, names = Path("/proc/self/ns"), ("mnt", "net", "pid", "user")
    namespaces = [path.readlink() for name in names for path in directory.glob(name)]
    return [*map(resource.getrlimit, kinds), *namespaces, is_confined(os.getpid())]
