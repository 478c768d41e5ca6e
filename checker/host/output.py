"""Keeps the start and the end of what a run prints, however much that is."""

from pathlib import Path

from checker.core.limits import MAX_OUTPUT_BYTES


class BoundedOutput:
    """The worker appends to the file `path`, which survives a crash. The host keeps it short."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._head, self._tail, self._total_size = b"", b"", 0
        path.touch()

    def drain(self, min_size: int = 1) -> None:
        """Move the file's content into memory, if there are at least `min_size` bytes."""
        size = self._path.stat().st_size
        if size < min_size:
            return
        with self._path.open("r+b") as file:
            head = file.read(min(size, MAX_OUTPUT_BYTES - len(self._head)))
            self._head += head
            offset = file.seek(max(len(head), size - MAX_OUTPUT_BYTES))
            self._tail = (self._tail + file.read(size - offset))[-MAX_OUTPUT_BYTES:]
            file.truncate(0)
        self._total_size += size

    def read_text(self) -> str:
        self.drain()
        omitted_size = self._total_size - len(self._head) - len(self._tail)
        marker = f"\n[... {omitted_size:,} bytes left out ...]\n".encode() if omitted_size else b""
        return (self._head + marker + self._tail).decode(errors="backslashreplace")
