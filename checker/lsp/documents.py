"""What the server knows about one file that is open in the editor."""

import asyncio
from dataclasses import dataclass, field
from typing import NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from checker.catalog import Exercise
from checker.core.results import Trace, Verdict
from checker.lsp.lines import LineMap, decode_lines, normalize_lines
from checker.protocol.checks import CheckRequest, Source
from checker.workspace import Workspace


class Target(NamedTuple):
    """An exercise in a trusted workspace."""

    workspace: Workspace
    exercise: Exercise

    def read_source(self) -> Source:
        return self.workspace.read_source(self.exercise)


@dataclass(eq=False)
class Document:
    # As the editor spells it.
    uri: str
    version: int
    # The buffer, with any unsaved edits. It is never run.
    lines: list[str]
    codec: PositionCodec
    target: Target | None = None
    # Why a file that looks like an exercise is not checked.
    notice: str = ""
    # The check that is running.
    request: CheckRequest | None = None
    # Describes a slow check, and is shown in place of the verdict.
    activity: str = ""
    # The request, and the saved file, that `verdict` and `trace` are for.
    verdict_request: CheckRequest | None = None
    checked_lines: list[str] = field(default_factory=list)
    verdict: Verdict | None = None
    trace: Trace = field(default_factory=Trace)
    # The trace behind the latest answer to a request for inlay hints.
    sent_trace: Trace = field(default_factory=Trace)
    # The hint that is shown, or 0.
    hint_level: int = 0
    # Set while the buffer is the file that was checked, and no trace is still to come.
    trace_ready: asyncio.Event = field(default_factory=asyncio.Event)

    def reset(self, notice: str) -> None:
        """Forget the target and its results."""
        self.target = self.request = self.verdict_request = self.verdict = None
        self.notice, self.activity, self.hint_level = notice, "", 0
        self.checked_lines, self.trace = [], Trace()
        self.trace_ready.set()

    def has_source(self, source: Source) -> bool:
        """Return whether the buffer holds `source`."""
        return isinstance(source, bytes) and self.has_lines(decode_lines(source))

    def has_lines(self, lines: list[str]) -> bool:
        return normalize_lines(lines) == normalize_lines(self.lines)

    def build_line_map(self) -> LineMap:
        return LineMap(self.checked_lines, self.lines)

    def encode_position(self, line_index: int, column: int) -> types.Position:
        """Convert `column` from code points to the editor's units."""
        return self.codec.position_to_client_units(self.lines, types.Position(line_index, column))

    def encode_range(self, line_index: int, start: int, end: int) -> types.Range:
        return types.Range(*(self.encode_position(line_index, column) for column in (start, end)))
