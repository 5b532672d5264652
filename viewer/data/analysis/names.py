"""The names in a profile: searching them, telling namesakes apart, and the places in the source that they give."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Mask
from viewer.data.model.file_names import short_file

_SPAN = re.compile(r"(.+?):\(?([0-9]{1,9})(?:,\d+\)-\(([0-9]{1,9}),\d+\)|[-:\d]*)")


class SourceSpan(NamedTuple):
    """Some lines of a source file."""

    file: str
    first_line: int
    last_line: int


class SearchIndex:
    """Texts that are searched again and again."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._lowered = [text.lower() for text in texts]

    def matches(self, search: str) -> Mask:
        """Return which texts hold the search, in any case."""
        wanted = search.lower()
        return np.array([wanted in text for text in self._lowered], bool)


def matches(texts: Iterable[str], search: str) -> Mask:
    """Return which texts hold the search, in any case."""
    return SearchIndex(texts).matches(search)


def tell_apart(names: Sequence[str], details: Iterable[str | None], join: Callable[[str, str], str]) -> list[str]:
    """Return the names, each joined to its detail where the same name also goes with another detail."""
    pairs = list(zip(names, details, strict=True))
    namesakes = Counter(name for name, _ in set(pairs) if name)
    return [join(name, detail) if namesakes[name] > 1 and detail else name for name, detail in pairs]


def with_module(name: str, module: str) -> str:
    return f"{module}.{name}"


def parse_source(src: str | None) -> SourceSpan | None:
    """Return the span of `Tally.hs:28:1-9` or of `Tally.hs:(28,1)-(30,5)`."""
    span = _SPAN.fullmatch(src or "")
    if not span:
        return None
    file, first_line, last_line = span.group(1, 2, 3)
    return SourceSpan(file, int(first_line), int(last_line or first_line)) if int(first_line) else None


def short_source(src: str | None) -> str | None:
    """Return `Tally.hs:28-30` for `src/Tally.hs:(28,1)-(30,5)`."""
    if not (span := parse_source(src)):
        return None
    return f"{short_file(span.file)}:{span.first_line}" + f"-{span.last_line}" * (span.last_line > span.first_line)
