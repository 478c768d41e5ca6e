"""Decides which course a workspace uses, and fetches it.

A course is code. A location, which is an absolute path or a git URL, is used only if the user has
named it or agreed to it. That consent is stored outside the workspace, so a clone cannot carry it.
"""

import hashlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
lazy import shlex
lazy import subprocess
lazy import tempfile

import msgspec
lazy import platformdirs

from checker.catalog import Course, get_builtin_course_directory
from checker.core.errors import UserError
from checker.core.files import make_write_error, write_atomically
from checker.core.paths import STATE_DIRECTORY
lazy from checker.workspace.issued import IssuedFiles

_RECORD_PATH = f"{STATE_DIRECTORY}/course.json"
_PROTOCOLS = ("https", "http", "ssh", "git", "file")
_URL_PATTERN = rf"({'|'.join(_PROTOCOLS)})://(?!-)|\w[\w.-]*@\w[\w.-]*:"


class _CourseRecord(msgspec.Struct):
    # A URL without credentials, an absolute path, or a path relative to the workspace.
    location: str


def find_default_course() -> Course:
    """Return the course that NEURONLINGS_COURSE names, else the built-in one."""
    return load_course(get_override_location() or str(get_builtin_course_directory()))


def get_override_location() -> str | None:
    setting = os.environ.get("NEURONLINGS_COURSE")
    return parse_location(setting, Path()) if setting else None


def load_workspace_course(
    root: Path,
    confirm: Callable[[str], bool] | None,
    on_refresh_error: Callable[[str], None] | None = None,
    *,
    may_clone: bool = True,
) -> Course:
    """Return the course that NEURONLINGS_COURSE names, else the recorded one, else the built-in."""
    location = get_override_location()
    if not location and (recorded_location := read_recorded_location(root)):
        location = parse_location(recorded_location, root)
        _require_consent(location, root, confirm)
    if location:
        if is_url(location) and not (may_clone or _get_clone_directory(location).is_dir()):
            raise UserError(
                f"The course {remove_credentials(location)} has not been fetched. "
                f"Run `neuronlings init` in {root}."
            )
        return load_course(location, on_refresh_error)
    course = Course(get_builtin_course_directory())
    has_format_1_record = (root / STATE_DIRECTORY / "issued.json").exists()
    if has_format_1_record and IssuedFiles(root, course).is_for_other_course():
        raise UserError(
            f"The workspace in {root} was made for another course, and does not record which. "
            "Run `neuronlings init --course PATH_OR_GIT_URL` in it once."
        )
    return course


def parse_location(text: str, base_directory: Path) -> str:
    """Return `text` as a git URL, or as an absolute path resolved from `base_directory`."""
    is_remote_helper = re.match(r"[\w+.-]+::", text)
    if is_url(url := text.removeprefix("git+")) and text.isprintable():
        return url
    if text.startswith("-") or is_remote_helper or "://" in text or not text.isprintable():
        raise UserError(
            f"{remove_credentials(text)!r} is not a course's location. Give a directory, or a git "
            f"URL whose protocol is one of {', '.join(_PROTOCOLS)}."
        )
    path = (base_directory / os.path.expanduser(text)).resolve()  # noqa: PTH111 (never raises)
    is_bare_repository = (path / "HEAD").is_file() and (path / "objects").is_dir()
    return path.as_uri() if is_bare_repository else str(path)


def is_url(location: str) -> bool:
    return re.match(_URL_PATTERN, location) is not None


def remove_credentials(text: str) -> str:
    """Remove the password, token and query from each URL in `text`. An SSH user name stays."""
    text = re.sub(r"(?<!ssh)://[^/\s]*@", "://", text)
    text = re.sub(r"(ssh://[^/\s:@]*):[^/\s]*@", r"\1@", text)
    return re.sub(r"(://[^\s?]*)\?[^\s#']*", r"\1", text)


def load_course(location: str, on_refresh_error: Callable[[str], None] | None = None) -> Course:
    """Return the course at `location`, which is cloned on first use if it is a URL.

    With `on_refresh_error`, an existing clone is refreshed, and a failure is passed to it.
    """
    if not is_url(location):
        return Course(Path(location))
    public_url, directory = remove_credentials(location), _get_clone_directory(location)
    if not directory.is_dir():
        _clone_repository(location, directory)
    elif on_refresh_error:
        try:
            remote = "origin" if location == public_url else location
            _run_git(directory, location, "fetch", "--depth=1", "--", remote, "HEAD")
            _run_git(directory, location, "reset", "--hard", "FETCH_HEAD")
        except UserError as error:
            on_refresh_error(f"{error} The copy that was fetched before is used.")
    is_nested = not (directory / "checks").is_dir() and (directory / "course").is_dir()
    return Course(directory / "course" if is_nested else directory)


def read_recorded_location(root: Path) -> str | None:
    try:
        return msgspec.json.decode((root / _RECORD_PATH).read_bytes(), type=_CourseRecord).location
    except FileNotFoundError, NotADirectoryError:
        return None
    except (OSError, ValueError) as error:
        raise UserError(
            f"Could not read {root / _RECORD_PATH} ({error}). Name the workspace's course again "
            "with `neuronlings init --course PATH_OR_GIT_URL`."
        ) from error


def record_location(root: Path, location: str) -> None:
    """Make `location`, which the user has named, the course of the workspace in `root`."""
    if location == str(get_builtin_course_directory()):
        (root / _RECORD_PATH).unlink(missing_ok=True)
        return
    _record_consent(location)
    if is_url(location):
        location = remove_credentials(location)
    elif Path(location).is_relative_to(root):
        location = "./" + Path(location).relative_to(root).as_posix()
    content = msgspec.json.format(msgspec.json.encode(_CourseRecord(location)))
    write_atomically(root / _RECORD_PATH, content + b"\n")


def record_default_location(root: Path, course: Course) -> None:
    """Record where `course` is from, unless it is built in or the workspace has a record."""
    if course.base and not read_recorded_location(root):
        record_location(root, get_override_location() or str(course.directory))


def quote_argument(text: str, platform: str = sys.platform) -> str:
    """Quote `text` for the shell of `platform`: cmd and PowerShell on Windows, else POSIX."""
    if platform != "win32":
        return shlex.quote(text)
    return text if re.fullmatch(r"[\w.:/\\-]+", text) else f'"{text}"'


def _get_clone_directory(url: str) -> Path:
    public_url = remove_credentials(url)
    name: str = re.findall(r"\w[\w.-]*", public_url.removesuffix("/").removesuffix(".git"))[-1]
    directory = platformdirs.user_data_path("neuronlings") / "courses"
    return directory / _compute_key(url) / name


def _require_consent(location: str, root: Path, confirm: Callable[[str], bool] | None) -> None:
    if _get_consent_path(location).exists():
        return
    public_location = remove_credentials(location)
    warning = f"This workspace uses the course {public_location}. A course runs code as you."
    if not (confirm and confirm(f"{warning} Do you trust it?")):
        raise UserError(
            f"{warning} Nothing was fetched or run. If you trust it, run "
            f"`neuronlings init --course {quote_argument(public_location)}` in {root}."
        )
    _record_consent(location)


def _record_consent(location: str) -> None:
    write_atomically(_get_consent_path(location), f"{remove_credentials(location)}\n".encode())


def _get_consent_path(location: str) -> Path:
    directory = platformdirs.user_config_path("neuronlings") / "trusted-courses"
    return directory / _compute_key(location)


def _compute_key(location: str) -> str:
    return hashlib.sha256(os.fsencode(remove_credentials(location))).hexdigest()[:32]


def _clone_repository(url: str, directory: Path) -> None:
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory.parent) as temporary_directory:
            _run_git(Path(temporary_directory), url, "clone", "--depth=1", "--", url, "clone")
            Path(temporary_directory, "clone").rename(directory)
    except OSError as error:
        if not directory.is_dir():  # else another process has just cloned it
            raise make_write_error(directory, error) from error


def _run_git(directory: Path, url: str, *arguments: str) -> None:
    # Inside a git hook, these variables would point the command at the learner's repository.
    local_names = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
    environment = {name: value for name, value in os.environ.items() if name not in local_names}
    environment["GIT_ALLOW_PROTOCOL"] = ":".join(_PROTOCOLS)
    environment["GIT_CEILING_DIRECTORIES"] = str(directory.parent)
    failure = f"Could not fetch the course {remove_credentials(url)}"
    try:
        command = ["git", *arguments]
        subprocess.run(command, cwd=directory, env=environment, capture_output=True, check=True)
    except FileNotFoundError as error:
        raise UserError(f"{failure}: git is not installed. Install it and try again.") from error
    except subprocess.CalledProcessError as error:
        lines = remove_credentials(error.stderr.decode(errors="replace")).splitlines()
        reason = next((line for line in lines if line.startswith("fatal:")), "git failed")
        raise UserError(f"{failure} ({reason}). Check the URL and your access to it.") from None
