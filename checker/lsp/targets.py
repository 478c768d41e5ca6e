"""Decides whether a document may be run, and as which exercise of which workspace."""

from collections.abc import Callable
from pathlib import Path

from pygls.uris import to_fs_path

from checker.catalog import Course
from checker.core.errors import UserError
from checker.core.paths import EXERCISES_DIRECTORY, STATE_DIRECTORY
from checker.lsp.documents import Target
from checker.workspace import Workspace
from checker.workspace.courses import load_workspace_course
from checker.workspace.trust import is_trusted


def find_target(
    uri: str, reuse_course: Callable[[Course], Course], notify: Callable[[str], None]
) -> Target | None:
    """Return None if `uri` is no exercise file. Raise UserError for one that may not be run.

    `reuse_course` returns an instance of the same course whose files are already parsed, if any.
    """
    if not (name := to_fs_path(uri)) or "\0" in name:
        return None
    path = Path(name).resolve()
    if not (root := _find_root(path)):
        if _find_root(Path(name)):
            raise UserError(f"It is a link to {path}, which is outside the workspace.")
        return None
    if not is_trusted(root):
        raise UserError(
            f"This workspace is not trusted, so nothing in it is run. If it is yours, run "
            f"`neuronlings init` in {root} and save again."
        )
    course = reuse_course(load_workspace_course(root, confirm=None, may_clone=False))
    exercise = course.exercises_by_name.get(path.stem.lower())
    if not (exercise and _is_same_file(root / exercise.path, path)):
        return None
    return Target(Workspace(root, course, notify), exercise)


def _find_root(path: Path) -> Path | None:
    """No ancestor is searched, so a submission below a workspace does not inherit its trust."""
    if not path.match(f"{EXERCISES_DIRECTORY}/*/*.py", case_sensitive=False):
        return None
    root = path.parents[2]
    return root if (root / STATE_DIRECTORY).is_dir() else None


def _is_same_file(exercise_path: Path, path: Path) -> bool:
    """Compare files where both exist, since a file system may ignore letter case."""
    if exercise_path.exists() and path.exists():
        return exercise_path.samefile(path)
    return exercise_path == path
