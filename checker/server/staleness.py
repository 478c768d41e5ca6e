"""Detects a change to the interpreter, the engine, the installed libraries or the course."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import checker
from checker.catalog import Course
from checker.core.paths import EXERCISES_DIRECTORY, RUNS_DIRECTORY

# A course's directory can also hold a workspace, whose files no host loads.
_IGNORED_DIRECTORY_NAMES = ("__pycache__", EXERCISES_DIRECTORY, RUNS_DIRECTORY)
# An installer replaces a distribution's metadata whenever it changes its files.
_LIBRARY_SUFFIXES = (".dist-info", ".egg-info", ".pth", ".py", ".so", ".pyd")

type FileStamp = tuple[str, int, int, int]


class FileSnapshot:
    def __init__(self, course: Course) -> None:
        directories = {Path(checker.__file__).resolve().parent}
        for item in filter(None, (course, course.base)):
            directories |= {item.directory, item.solutions_directory}
        self._directories = [
            str(path) for path in directories if directories.isdisjoint(path.parents)
        ]
        self._stamps = self._read_stamps()

    def has_changed(self) -> bool:
        return self._read_stamps() != self._stamps

    def _read_stamps(self) -> set[FileStamp]:
        paths = [sys.executable]
        for directory in self._directories:
            paths += _iter_tree(directory)
        for directory in sys.path:
            paths += _iter_libraries(directory)
        stamps = set()
        for path in paths:
            try:
                status = os.stat(path)  # noqa: PTH116 (pathlib would double the cost)
            except OSError:
                continue
            # The change time also moves when an archive restores the modification time.
            stamps.add((path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        return stamps


def _iter_tree(directory: str) -> Iterator[str]:
    entries = _list_entries(directory)
    if any(entry.name == "pyvenv.cfg" for entry in entries):
        return
    for entry in entries:
        if not entry.is_dir():
            yield entry.path
        elif entry.name not in _IGNORED_DIRECTORY_NAMES and not entry.is_symlink():
            yield from _iter_tree(entry.path)


def _iter_libraries(directory: str) -> Iterator[str]:
    for entry in _list_entries(directory):
        if entry.name.endswith(_LIBRARY_SUFFIXES):
            yield entry.path
        elif entry.is_dir():
            yield f"{entry.path}/__init__.py"


def _list_entries(directory: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(directory) as entries:
        return [entry for entry in entries if not entry.name.startswith(".")]
    return []
