"""Renders an exercise's path as a terminal hyperlink (OSC 8)."""

import os
from pathlib import Path

from rich.console import Console
from rich.style import Style
from rich.text import Text


def is_editor_terminal() -> bool:
    """Return whether this is the integrated terminal of VS Code, a fork of it, or Zed."""
    return os.environ.get("TERM_PROGRAM") in ("vscode", "zed")


def render_path(console: Console, root: Path | None, path: str, line: int | None = None) -> Text:
    """Return `path` and `line`, linked to the file under `root` where `console` is a terminal."""
    label = f"{path}:{line}" if line else path
    # FORCE_COLOR makes `console.is_terminal` true for a log too.
    if not (root and console.file.isatty()):
        return Text(label)
    # An editor links PATH:LINE itself. A `file:` URL would override that link and lose its line,
    # and VS Code cannot open one in a remote window.
    if is_editor_terminal():
        return Text(label)
    return Text.assemble((label, Style(link=(root / path).as_uri())))
