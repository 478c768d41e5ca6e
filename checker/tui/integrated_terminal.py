"""Finds the command-line tool of the editor in whose integrated terminal this process runs."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

VS_CODE_NAMES = ("code", "code-insiders", "codium", "code-oss", "cursor", "windsurf")
# Distributions rename Zed's tool, since the ZFS event daemon is also called `zed`.
ZED_NAMES = ("zeditor", "zedit", "zed-editor", "zed")
_ZED_BUNDLE_TOOL = "/Applications/Zed.app/Contents/MacOS/cli"


class EditorTool(NamedTuple):
    # The editor whose arguments it takes: "code" or "zed".
    family: str
    executable: str


def find_terminal_editor() -> EditorTool | None:
    """Return None outside VS Code, its forks and Zed, or if the tool is not installed."""
    match os.environ.get("TERM_PROGRAM"):
        case "vscode":
            family, candidates = "code", _list_vs_code_candidates()
        case "zed":
            family, candidates = "zed", [*ZED_NAMES, _ZED_BUNDLE_TOOL]
        case _:
            return None
    for executable in filter(None, map(shutil.which, candidates)):
        if Path(executable).parent.name != "sbin":
            return EditorTool(family, executable)
    return None


def _list_vs_code_candidates() -> list[str]:
    """Every fork sets TERM_PROGRAM=vscode, and several can be installed side by side."""
    # A remote window, as in WSL or a codespace, adds the directory of its one tool to PATH.
    for directory in map(Path, os.get_exec_path()):
        if directory.name == "remote-cli" and (paths := sorted(directory.glob("*"))):
            return list(map(str, paths))
    # The built-in git extension exports APP/extensions/git/dist/askpass-main.js.
    with suppress(LookupError, OSError, TypeError, ValueError):
        app_directory = Path(os.environ["VSCODE_GIT_ASKPASS_MAIN"]).parents[3]
        name = json.loads((app_directory / "product.json").read_bytes())["applicationName"]
        # On macOS the tool is in the bundle, and on PATH only if the user has installed it.
        return [name, *(str(app_directory / "bin" / tool) for tool in (name, "code"))]
    return list(VS_CODE_NAMES)
