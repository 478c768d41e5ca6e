"""Relates the lines of a saved file to those of the editor's buffer. Indices start at 0."""

import re
from difflib import SequenceMatcher
from importlib.util import decode_source

from checker.protocol.checks import Source


def split_lines(text: str) -> list[str]:
    """Split where Python and the protocol do. `str.splitlines` also splits at a form feed."""
    return re.split(r"\r\n?|\n", text)


def decode_lines(source: Source) -> list[str]:
    if not isinstance(source, bytes):
        return [""]
    try:
        return split_lines(decode_source(source))
    except ValueError, SyntaxError, LookupError:
        return split_lines(source.decode("utf-8-sig", "replace"))


def normalize_lines(lines: list[str]) -> list[str]:
    """Remove a byte order mark and final empty lines, on which editors and files can disagree."""
    return "\n".join(lines).removeprefix("\ufeff").rstrip("\n").split("\n")


class LineMap:
    def __init__(self, saved_lines: list[str], buffer_lines: list[str]) -> None:
        self._saved_lines = normalize_lines(saved_lines)
        self._buffer_lines = normalize_lines(buffer_lines)
        self._blocks = SequenceMatcher(None, self._saved_lines, self._buffer_lines).get_opcodes()

    def find_nearest_line(self, saved_index: int) -> int:
        """Return the buffer's line that is, replaces or follows the saved line `saved_index`."""
        last_index = len(self._buffer_lines) - 1
        for _, saved_start, saved_end, start, end in self._blocks:
            if saved_start <= saved_index < saved_end:
                index = min(start + saved_index - saved_start, max(start, end - 1))
                return min(index, last_index)
        return last_index

    def is_deleted(self, saved_index: int) -> bool:
        """Return whether no line of the buffer is, or replaces, the saved line `saved_index`."""
        return any(
            saved_start + (end - start) <= saved_index < saved_end
            for _, saved_start, saved_end, start, end in self._blocks
        )

    def find_unchanged_line(self, saved_index: int) -> int | None:
        """Return the buffer's line that is `saved_index`, or None if that was edited or deleted."""
        for tag, saved_start, saved_end, start, _ in self._blocks:
            if tag == "equal" and saved_start <= saved_index < saved_end:
                return start + saved_index - saved_start
        return None
