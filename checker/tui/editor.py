"""Opens a file at a line in the user's editor."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from subprocess import DEVNULL, Popen, TimeoutExpired, run
from threading import Thread

from checker.core.errors import UserError
from checker.tui.integrated_terminal import VS_CODE_NAMES, ZED_NAMES, find_terminal_editor
from checker.tui.terminal import Terminal

_OPEN_TIMEOUT_SECONDS = 5
_JETBRAINS = ("pycharm", "pycharm64", "charm", "idea")
_DEFAULT_ARGUMENTS = ("+{line}", "{path}")
_ARGUMENTS_BY_EDITOR = {
    **dict.fromkeys(VS_CODE_NAMES, ("--goto", "{path}:{line}")),
    **dict.fromkeys((*_JETBRAINS, "kate"), ("--line", "{line}", "{path}")),
    **dict.fromkeys((*ZED_NAMES, "subl", "hx", "helix"), ("{path}:{line}",)),
    **dict.fromkeys(("notepad", "open", "xdg-open", "mousepad"), ("{path}",)),
    "notepad++": ("-n{line}", "{path}"),
}
_GUI_EDITORS = {*_ARGUMENTS_BY_EDITOR, "gedit", "gnome-text-editor", "gvim"} - {"hx", "helix"}


class BackgroundOpener:
    """Opens files in the editor that this terminal is part of, without waiting or reporting."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._locations: SimpleQueue[tuple[str, int]] = SimpleQueue()
        Thread(target=self._open_queued_files, daemon=True).start()

    def open_file(self, path: str, line: int) -> None:
        self._locations.put((path, line))

    def _open_queued_files(self) -> None:
        """Run one command at a time, so that the editor ends on the latest file."""
        editor = find_terminal_editor()
        while editor:
            path, line = self._locations.get()
            if self._locations.empty():
                command = _build_command(editor.family, [editor.executable], self._root, path, line)
                with suppress(OSError, TimeoutExpired):
                    _start_detached(command, self._root).wait(_OPEN_TIMEOUT_SECONDS)


def open_in_editor(terminal: Terminal, root: Path, path: str, line: int) -> None:
    """Start a GUI editor in the background, or suspend `terminal` until any other one exits."""
    try:
        name, prefix = _select_editor()
        command = _build_command(name, prefix, root, path, line)
        if name in _GUI_EDITORS:
            _start_detached(command, root)
            return
        with terminal.suspend():
            exit_status = run(command, cwd=root, check=False).returncode
    except (OSError, ValueError) as error:
        raise UserError(
            f"No editor could be started ({error}). Set EDITOR, or open {root / path} yourself."
        ) from error
    if exit_status:
        message = f"{prefix[0]} exited with status {exit_status}. If it never opened, check EDITOR."
        raise UserError(message)


def _build_command(name: str, prefix: list[str], root: Path, path: str, line: int) -> list[str]:
    """Return the command, to be run in `root`, that opens `path` in the editor `name`."""
    program, *options = prefix
    if executable := shutil.which(program):
        program = str(Path(executable).absolute())
    # cmd.exe parses the arguments of a batch file such as code.cmd, and `root` may contain "&".
    is_batch_file = program.lower().endswith((".cmd", ".bat"))
    file = path if is_batch_file else root / path
    templates = _ARGUMENTS_BY_EDITOR.get(name, _DEFAULT_ARGUMENTS)
    return [program, *options, *(template.format(path=file, line=line) for template in templates)]


def _start_detached(command: list[str], directory: Path) -> Popen[bytes]:
    return Popen(
        command,
        cwd=directory,
        stdin=DEVNULL,
        stdout=DEVNULL,
        stderr=DEVNULL,
        start_new_session=True,
        # cmd.exe would reset the modes of a console that it shared.
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _select_editor() -> tuple[str, list[str]]:
    """Return the editor's name, and its program with any options."""
    if setting := (os.environ.get("VISUAL") or os.environ.get("EDITOR") or "").strip():
        prefix = _split_command(setting)
    elif editor := find_terminal_editor():
        return editor.family, [editor.executable]
    else:
        prefix = _get_default_editor_command()
    return Path(prefix[0]).stem.lower(), prefix


def _split_command(setting: str) -> list[str]:
    if shutil.which(setting):  # an unquoted path may contain spaces
        return [setting]
    return [token.strip('"') for token in shlex.split(setting, posix=os.name == "posix")]


def _get_default_editor_command() -> list[str]:
    if sys.platform == "win32":
        return ["notepad"]
    if sys.platform == "darwin":
        return ["open", "-t"]
    desktop = ["xdg-open"] if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY") else []
    return [next(filter(shutil.which, [*desktop, "nano", "editor", "vi"]), "nano")]
