"""The glossary entry and the traced value under the cursor."""

import keyword
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lsprotocol import types

from checker.catalog import Course
from checker.catalog.glossary import Glossary, Term, normalize_term
from checker.core.text import escape_control_characters
from checker.lsp.documents import Document
from checker.lsp.shapes import describe_variable, list_variables

_MAX_PHRASE_WORD_COUNT = 5
_WORD = re.compile(r"[^\W_]+")
_PHRASE = re.compile(r"[\w -]+")
# The attribute, and the name before it if there is one: `nn.Linear`, or `.detach` after a call.
_ATTRIBUTE = re.compile(r"(?=(?<!\w)(\w*)\.([^\W\d]\w*))")
_OTHER_LIBRARIES = ("np", "numpy", "math", "random", "self")
_CODE_SPAN_OR_MARKUP = re.compile(r"(`[^`\n]+`)|([\\`*\[\]<>&~|#$]|\b_|_\b)")


class _Match(NamedTuple):
    term: Term
    span: tuple[int, int]
    # The text is a PyTorch name that the entry mentions, instead of the term itself.
    is_mention: bool = False


def build_hover(
    document: Document, position: types.Position, *, use_markdown: bool
) -> types.Hover | None:
    if not document.target or position.line >= len(document.lines):
        return None
    cursor = document.codec.position_from_client_units(document.lines, position)
    index, column = cursor.line, cursor.character
    blocks, span = [], (column, column)
    for variable in list_variables(document):
        if variable.line_index == index and variable.span[0] <= column < variable.span[1]:
            text, span = describe_variable(document, variable), variable.span
            blocks.append(_format_code_block(text) if use_markdown else text)
    glossary = _load_glossary(document.target.workspace.course)
    if match := _find_term(glossary, document.lines[index], column):
        blocks += _format_entry(match, use_markdown=use_markdown)
        span = match.span
    if not blocks:
        return None
    kind = types.MarkupKind.Markdown if use_markdown else types.MarkupKind.PlainText
    content = types.MarkupContent(kind, "\n\n".join(blocks))
    return types.Hover(content, document.encode_range(index, *span))


@lru_cache(maxsize=4)
def _load_glossary(course: Course) -> Glossary:
    return Glossary(course)


def _find_term(glossary: Glossary, line: str, column: int) -> _Match | None:
    """Match a PyTorch name only as an attribute, or else the word "to" would define "device"."""
    for start, end in _iter_phrases(line, column):
        phrase = line[start:end]
        if keyword.iskeyword(phrase) and not line[:start].strip():
            continue
        term = glossary.find_entry(phrase)
        if term and normalize_term(phrase) in map(normalize_term, (term.name, *term.aliases)):
            return _Match(term, (start, end))
    for match in _ATTRIBUTE.finditer(line):
        if match.start(2) <= column < match.end(2) and match[1] not in _OTHER_LIBRARIES:
            term = glossary.find_entry(f"{match[1]}.{match[2]}")
            return _Match(term, match.span(2), is_mention=True) if term else None
    return None


def _iter_phrases(line: str, column: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each sequence of words that covers `column`, the longest first."""
    spans = [word.span() for word in _WORD.finditer(line)]
    for word_count in range(_MAX_PHRASE_WORD_COUNT, 0, -1):
        for (start, _), (_, end) in zip(spans, spans[word_count - 1 :], strict=False):
            if start <= column < end and _PHRASE.fullmatch(line, start, end):
                yield start, end


def _format_entry(match: _Match, *, use_markdown: bool) -> list[str]:
    term, chapter = match.term, match.term.chapter
    paragraphs = [
        f"Related: {term.name}" if match.is_mention else term.name,
        term.definition,
        *([f"PyTorch: {term.pytorch}"] if term.pytorch else []),
        f"Lesson: {chapter.title} (`neuronlings lesson {chapter.number}`)",
    ]
    paragraphs = list(map(escape_control_characters, paragraphs))
    if not use_markdown:
        return paragraphs
    title, *body = map(_escape_markdown, paragraphs)
    return [f"**{title}**", *body]


def _escape_markdown(text: str) -> str:
    """Keep the spans in backticks as code, and escape all other markup."""
    return _CODE_SPAN_OR_MARKUP.sub(lambda match: match[1] or f"\\{match[2]}", text)


def _format_code_block(text: str) -> str:
    """The fence is longer than any run of backticks in `text`, so `text` cannot close it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
