"""The few lines of source around a finding's place."""

import textwrap
from pathlib import Path
from typing import NamedTuple

from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import parse_source
from viewer.data.analysis.sources import Search, changed_since_run, file_to_edit, find_source, is_in_saved_file
from viewer.data.run import Run
from viewer.data.saved.origin import origin
from viewer.views.content.common import SourceLine

_LINES = 3
_LONGEST_LINE = 160  # characters; generated code may have a whole program on one


class ExcerptLine(NamedTuple):
    """One numbered line of an excerpt."""

    number: int
    text: str
    is_blamed: bool


class Excerpt(NamedTuple):
    """A place in the source, with its neighbours."""

    lines: list[ExcerptLine]
    source: SourceLine  # that an editor opens
    is_shared: bool  # The file came inside a saved run, and is not one of this computer's.
    has_changed: bool  # since the run, so that these may be the wrong lines


def excerpt(run: Run, src: str | None, source_root: str | None) -> Excerpt | None:
    """Return the lines at a place, without their common indentation, or None if its file cannot be found."""
    if not (span := parse_source(src)):
        return None
    search = Search([Path(source_root)] if source_root else [], metadata(run).vocabulary.locate_source)
    listing = find_source(origin(run), span.file, search)
    if listing is None or span.first_line > len(lines := listing.lines()):
        return None
    lines_before = 1 if span.last_line == span.first_line else 0
    first = max(span.first_line - lines_before, 1)
    indented = lines[first - 1 : first - 1 + _LINES]
    texts = textwrap.dedent("\n".join(indented)).split("\n")
    path = file_to_edit(origin(run), span.file, search, listing)
    return Excerpt(
        lines=[
            ExcerptLine(number, _bounded(text), is_blamed=span.first_line <= number <= span.last_line)
            for number, text in enumerate(texts, first)
            if text.strip() or number == span.first_line
        ],
        source=SourceLine(path.absolute(), span.first_line),
        is_shared=is_in_saved_file(origin(run), span.file),
        has_changed=changed_since_run(origin(run), listing.path.stat().st_mtime),
    )


def _bounded(text: str) -> str:
    return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]}…"
