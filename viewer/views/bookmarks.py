"""Bookmarks in words, and their pins on the time axis."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from viewer.data.analysis.database import cached
from viewer.data.analysis.selection import Change, Range, Selection
from viewer.data.model.manifest import Bookmark, StoredSelection
from viewer.data.run import Run
from viewer.data.saved.comparisons import Pair, read_comparison, restore_comparison
from viewer.data.saved.origin import origin, saved_bookmarks
from viewer.data.saved.selections import restore_selection
from viewer.views.chips import chips
from viewer.views.content import Content
from viewer.views.content.charts import Pin
from viewer.views.content.common import Target
from viewer.views.content.tables import SCOPE_LABELS
from viewer.views.registry import VIEWS


class Mark(NamedTuple):
    """A bookmark, with its selection as the open runs have it."""

    note: str
    selection: Selection
    description: str

    @property
    def go_back(self) -> Change:
        """Where the sources are is the user's setting, and no part of a bookmark."""
        return lambda current: self.selection.showing(source_root=current.display.source_root)

    @property
    def in_one_line(self) -> str:
        return f"{' '.join(self.note.split()) or 'No note'} ({self.description})"


def mark_of_run(run: Run, bookmark: Bookmark) -> Mark:
    return _unnamed_mark(run, msgspec.json.encode(bookmark.selection))._replace(note=bookmark.note)


@cached
def _unnamed_mark(run: Run, stored: bytes) -> Mark:
    selection, lost = restore_selection(run, msgspec.json.decode(stored))
    parts = [chip.text for chip in chips(run, selection)] or ["whole run"]
    parts += [selection.measure] if selection.measure else []
    parts += [f"search: {selection.search}"] if selection.search else []
    parts += [VIEWS[view].label.lower() for view in (selection.display.code, selection.display.data) if view in VIEWS]
    parts += [f"not in these files: {', '.join(lost[:5]).replace('_', ' ')[:200]}"] if lost else []
    return Mark("", selection, " · ".join(parts))


def mark_of_comparison(bookmark: Bookmark, pair: Pair | None) -> Mark:
    """`pair` is the runs of a difference, and None for a table."""
    return Mark(bookmark.note, restore_comparison(bookmark.selection, pair), _comparison_text(bookmark.selection))


def _comparison_text(stored: StoredSelection) -> str:
    own = read_comparison(stored)
    parts = [row.path[-1] for row in own.rows if row.path] or ["no row selected"]
    parts += [f"against {own.baseline}"] if own.baseline else []
    parts += [f"search: {own.search}"] if own.search else []
    parts += filter(None, [SCOPE_LABELS.get(own.measure or "", "").lower(), own.code_view, own.data_view])
    return " · ".join(parts)


def saved_marks(run: Run) -> list[Mark]:
    """Return the bookmarks that a run was saved with. Those of a set select nothing in one of its runs."""
    if origin(run).own_investigation:
        return [mark_of_run(run, bookmark) for bookmark in saved_bookmarks(run)]
    return [Mark(each.note, Selection(), _comparison_text(each.selection)) for each in saved_bookmarks(run)]


def add_pins(panes: dict[str, Content], marks: Sequence[Mark]) -> None:
    """Pin each bookmark that has a moment or a range to the uppermost chart on its clock."""
    charts = [content.chart for name in ("heap", "pauses") if (content := panes.get(name)) and content.chart]
    for number, mark in enumerate(marks, 1):
        span, moment = mark.selection.range, mark.selection.moment
        place = span or (moment and Range(moment.track, moment.time, moment.time))
        if place and (chart := next((chart for chart in charts if chart.track == place.track), None)):
            target = Target("\n".join(filter(None, (mark.note[:1000], mark.description))), mark.go_back)
            chart.pins = [*chart.pins, Pin(place.start, place.stop, str(number), target)]
