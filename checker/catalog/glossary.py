"""Looks a term up in the chapters' glossaries, in any letter case, number or spelling."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple
lazy import difflib

from checker.catalog.course import Chapter, Course

# Applied in order to both the query and the entries, so the results need only be consistent.
_WORD_RULES = (
    (r"\bmatrices\b", "matrix"),
    (r"\b(ind|vert)ices\b", r"\1ex"),
    (r"\baxes\b", "axis"),
    (r"\bcorpora\b", "corpus"),
    (r"\bcriteria\b", "criterion"),
    (r"\bleaves\b", "leaf"),
    (r"(minim|maxim|optim|moment)a\b", r"\1um"),
    (r"(thes|alys)es\b", r"\1is"),
    (r"(ss|ias|us)es\b", r"\1"),  # losses, biases
    (r"(?<=\w\w)ies\b", "y"),
    (r"(?<=\w[^\Ws])s\b", ""),
    (r"(sh|ch|x|o|us)e\b", r"\1"),  # batches, and so also cache
    (r"(?<=\w\w[iy])s(?=(e|ed|er|ing|ation)\b)", "z"),
    (r"(?<=\w\w\w)our", "or"),
    (r"(?<=el)l(?=(ed|ing|er)\b)", ""),
    (r"\bgrey", "gray"),
    (r"\bcentre?(?=(ed|ing)?\b)", "center"),
)
_MIN_PARTIAL_LENGTH = 3
_CODE_SPAN = re.compile(r"`[^`]+`|^[\w.]+$")


class Term(NamedTuple):
    """A glossary entry, with its name and the chapter that teaches it."""

    name: str
    chapter: Chapter
    definition: str
    exercise: str
    pytorch: str
    aliases: tuple[str, ...]


def normalize_term(text: str) -> str:
    """Return a key that ignores letter case, separators, plurals and British spelling."""
    key = re.sub(r"['’]s\b|[\W_]+", " ", text.casefold())
    for pattern, replacement in _WORD_RULES:
        key = re.sub(pattern, replacement, key)
    return key.replace(" ", "")


class Glossary:
    def __init__(self, course: Course) -> None:
        # In course order.
        self.terms = [
            Term(name, chapter, entry.definition, entry.exercise, entry.pytorch, entry.aliases)
            for chapter in course.chapters
            for name, entry in chapter.glossary.items()
        ]

    def find_entry(self, term: str) -> Term | None:
        """Return the entry that has `term` as its name, as an alias or as its PyTorch name."""
        if entries := self._terms_by_key.get(normalize_term(term)):
            return entries[0]
        qualified_key, key = _list_pytorch_keys(term)
        entries = (
            self._terms_by_key.get(key)
            or self._terms_by_pytorch_key.get(qualified_key)
            or self._terms_by_pytorch_key.get(key)
        )
        return entries[0] if key and entries else None

    def search_entries(self, prefix: str) -> list[Term]:
        """Return the entry for `prefix` or, while it is incomplete, those that start with it."""
        if entry := self.find_entry(prefix):
            return [entry]
        key = normalize_term(prefix)
        if len(key) < _MIN_PARTIAL_LENGTH:
            return []
        return [entries[0] for name, entries in self._terms_by_key.items() if name.startswith(key)]

    def suggest_names(self, term: str) -> list[str]:
        """Return up to three entries' names that resemble or contain `term`."""
        key, index = normalize_term(term), self._terms_by_pytorch_key | self._terms_by_key
        keys = difflib.get_close_matches(key, index, n=6, cutoff=0.75)
        if len(key) >= _MIN_PARTIAL_LENGTH:
            keys += [other for other in self._terms_by_key if key in other]
        return list(dict.fromkeys(index[other][0].name for other in keys))[:3]

    def list_duplicates(self) -> list[tuple[Term, Term]]:
        """Return each (first, later) pair of entries that one name or alias would both match."""
        groups = self._terms_by_key.values()
        return list(dict.fromkeys((first, later) for first, *rest in groups for later in rest))

    @cached_property
    def _terms_by_key(self) -> dict[str, list[Term]]:
        names = [(term.name, term) for term in self.terms]
        names += [(alias, term) for term in self.terms for alias in term.aliases]
        index: dict[str, list[Term]] = defaultdict(list)
        for name, term in names:
            if term not in (entries := index[normalize_term(name)]):
                entries.append(term)
        return index

    @cached_property
    def _terms_by_pytorch_key(self) -> dict[str, list[Term]]:
        """An entry that names a call precedes one that mentions it, as in "the `bias` of ..."."""
        mentions = []
        for term in self.terms:
            for code in _CODE_SPAN.finditer(term.pytorch):
                preceding_prose = _CODE_SPAN.sub("", term.pytorch[: code.start()]).strip(" ,")
                keys = _list_pytorch_keys(code[0])
                matches_name = keys[-1] in normalize_term(term.name)
                rank = (bool(preceding_prose), not matches_name, code.start(), len(term.pytorch))
                mentions += [(rank, key, term) for key in keys]
        index: dict[str, list[Term]] = defaultdict(list)
        for _, key, term in sorted(mentions, key=lambda mention: mention[0]):
            index[key].append(term)
        return index


def _list_pytorch_keys(code: str) -> list[str]:
    """Return the keys for the last two components of a dotted name, and for the last one."""
    components = code.partition("(")[0].split(".")
    return [normalize_term(" ".join(components[-count:])) for count in (2, 1)]
