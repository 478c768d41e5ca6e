"""Places the trace's variables in the buffer, and shows their shapes as inlay hints."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from checker.core.results import TraceEntry
from checker.core.text import escape_control_characters
from checker.lsp.documents import Document

_SCALAR_TYPES = ("int", "float", "bool")
_SEQUENCE_TYPES = ("list", "tuple")


class TracedVariable(NamedTuple):
    line_index: int
    # The columns of its name, in code points.
    span: tuple[int, int]
    # From the first time that its line ran and, in a loop, from the last.
    entries: list[TraceEntry]


def list_variables(document: Document) -> list[TracedVariable]:
    """Return the traced variables on the buffer's lines that have no unsaved edit."""
    line_map, variables = document.build_line_map(), []
    for saved_index, entries in _iter_saved_variables(document):
        index = line_map.find_unchanged_line(saved_index)
        if index is not None and (match := _find_name(entries[0].name, document.lines[index])):
            variables.append(TracedVariable(index, match.span(), entries))
    return variables


def has_lost_variable(document: Document) -> bool:
    """Return whether an unsaved edit has removed the name that an inlay hint was attached to."""
    line_map = document.build_line_map()
    return any(
        line_map.is_deleted(saved_index)
        or not _find_name(entries[0].name, document.lines[line_map.find_nearest_line(saved_index)])
        for saved_index, entries in _iter_saved_variables(document)
        if any(map(_format_shape, entries))
    )


def build_inlay_hints(document: Document, visible_range: types.Range) -> list[types.InlayHint]:
    hints = []
    for variable in list_variables(document):
        shapes = dict.fromkeys(filter(None, map(_format_shape, variable.entries)))
        if shapes and visible_range.start.line <= variable.line_index <= visible_range.end.line:
            hints.append(
                types.InlayHint(
                    document.encode_position(variable.line_index, variable.span[1]),
                    " … ".join(shapes),
                    types.InlayHintKind.Type,
                    tooltip=describe_variable(document, variable),
                    padding_left=True,
                )
            )
    return hints


def describe_variable(document: Document, variable: TracedVariable) -> str:
    """Return plain text with the variable's shapes, dtypes and values, and the example."""
    lines = []
    for entry in variable.entries:
        label = "first: " if entry.run_count == 1 else f"last of {entry.run_count}: "
        shape = f"{entry.shape} " if entry.shape else ""
        text = f"{entry.name} {shape}{entry.dtype} {entry.value}"
        lines.append(label + text if variable.entries[-1].run_count > 1 else text)
    lines.append(f"for {'; '.join(document.trace.example)}")
    return escape_control_characters("\n".join(lines))


def _iter_saved_variables(document: Document) -> Iterator[tuple[int, list[TraceEntry]]]:
    """Yield each variable's entries, with the index of the saved line that has its name."""
    groups: dict[tuple[int, str], list[TraceEntry]] = defaultdict(list)
    for entry in document.trace.entries:
        groups[entry.line, entry.name].append(entry)
    lines = document.checked_lines
    for (line, name), entries in groups.items():
        # An entry has its statement's first line, and a signature can span several.
        indices = (index for index in range(line - 1, len(lines)) if _find_name(name, lines[index]))
        if (index := next(indices, None)) is not None:
            yield index, entries


def _find_name(name: str, line: str) -> re.Match[str] | None:
    return re.search(rf"(?<![\w.])(?<!def ){re.escape(name)}(?!\w)", line.partition("#")[0])


def _format_shape(entry: TraceEntry) -> str:
    if entry.shape is None or (not entry.shape and entry.dtype in _SCALAR_TYPES):
        return ""
    is_sequence = entry.shape and entry.dtype in _SEQUENCE_TYPES
    return f"({entry.dtype} of {entry.shape[0]})" if is_sequence else str(entry.shape)
