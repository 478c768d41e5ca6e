"""Records the workspaces whose files the language server may run without being asked.

A workspace holds a random token, in a file that git ignores. The user's configuration maps that
token to the workspace's path. So trust passes neither to a copy of the workspace nor to someone
else's files at the same path.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

lazy import platformdirs

from checker.core.errors import UserError
from checker.core.files import write_atomically
from checker.core.paths import STATE_DIRECTORY

_TOKEN_PATH = f"{STATE_DIRECTORY}/local/trust"
_TOKEN_LENGTH = 32


def is_trusted(root: Path) -> bool:
    """Compare directories, not paths: an editor may spell `root` in another letter case."""
    try:
        if not (token := _read_token(root)):
            return False
        return root.samefile(os.fsdecode(_get_record_path(token).read_bytes()))
    except OSError, ValueError:
        return False


def trust_workspace(root: Path) -> None:
    """Trust the workspace in `root`. If that cannot be recorded, it stays untrusted."""
    if not is_trusted(root):
        token = os.urandom(_TOKEN_LENGTH // 2).hex()
        with suppress(UserError):
            write_atomically(_get_record_path(token), os.fsencode(root.resolve()))
            write_atomically(root / _TOKEN_PATH, token.encode())


def _read_token(root: Path) -> str | None:
    path = root / _TOKEN_PATH
    if not path.is_file() or path.stat().st_size != _TOKEN_LENGTH:
        return None
    token = path.read_text("ascii")
    return token if re.fullmatch("[0-9a-f]+", token) else None


def _get_record_path(token: str) -> Path:
    return platformdirs.user_config_path("neuronlings") / "trusted-workspaces" / token
