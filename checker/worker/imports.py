"""Prepares, before the timeout starts, what a learner's file and its children will import."""

import ast
import multiprocessing
import re
import sys
from pathlib import Path

from checker.catalog import Exercise
from checker.catalog.runtimes import import_modules
from checker.catalog.source import try_parse
from checker.core.paths import EXERCISES_DIRECTORY
from checker.evaluation.dependencies import get_dependency_module_name
from checker.evaluation.modules import SUBMISSION_MODULE_NAME

_MAY_START_PROCESSES = re.compile(rb"multiprocessing|concurrent|distributed|num_workers|joblib")


def prepare_imports(exercise: Exercise, source: bytes, scratch_directory: Path) -> None:
    Path(exercise.path).write_bytes(source)  # what `__file__` refers to
    _preload_runtimes(exercise, source)
    if may_start_processes(source):
        _export_modules(exercise, source, scratch_directory / "modules")
        _start_fork_server(exercise)


def may_start_processes(source: bytes) -> bool:
    return _MAY_START_PROCESSES.search(source) is not None


def _preload_runtimes(exercise: Exercise, source: bytes) -> None:
    """A learner may use another runtime's library, whose import is not their code's time."""
    seen_names: set[str] = set()
    for runtime in exercise.chapter.course.runtimes.values():
        # A module that several runtimes import belongs to the first of them.
        names = tuple(name for name in runtime.config.imports if name not in seen_names)
        seen_names.update(names)
        if all(name in sys.modules for name in names):
            continue
        # Most files do not even mention them, and need no parsing.
        if any(name.encode() in source for name in names) and _uses_module(source, names):
            import_modules(runtime.imports)  # the learner's own import will report any error


def _uses_module(source: bytes, module_names: tuple[str, ...]) -> bool:
    nodes = ast.walk(try_parse(source) or ast.Module())
    references = (
        node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom | ast.Attribute)
    )
    words = " ".join(map(ast.unparse, references)).split()
    return any(word.startswith(module_names) for word in words)


def _export_modules(exercise: Exercise, source: bytes, directory: Path) -> None:
    """Write the modules as files, since a child that is not forked imports them by name."""
    course = exercise.chapter.course
    files = {f"{SUBMISSION_MODULE_NAME}.py": source}
    if EXERCISES_DIRECTORY.encode() in source:
        dependencies = course.exercises[: course.exercises.index(exercise)]
        for dependency in (*(course.base.exercises if course.base else ()), *dependencies):
            content = dependency.solution.encode()
            files[dependency.path] = files[f"{get_dependency_module_name(dependency)}.py"] = content
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content)
    sys.path.insert(0, str(directory))


def _start_fork_server(exercise: Exercise) -> None:
    """Where children are spawned, import the runtime once instead of once for each child."""
    has_fork_server = "forkserver" in multiprocessing.get_all_start_methods()
    if has_fork_server and multiprocessing.get_start_method() != "fork":
        multiprocessing.set_start_method("forkserver", force=True)
        multiprocessing.set_forkserver_preload(["numpy", *exercise.runtime.imports])
        child = multiprocessing.Process()
        child.start()
        child.join()
