"""The pauses of a track as columns, and the one filter that says which of them a selection covers."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, columns, filled_columns, string_id, strings
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Range, Selection, Subject
from viewer.data.arrays import Array, between
from viewer.data.model.track import Track
from viewer.data.run import Run

#: The columns of text, by which pauses are grouped and filtered.
PAUSE_DIMENSIONS = ("kind", "reason", "scope", "collector")
_FLAGS = ("is_pause", "nested", "aborted", "shutdown")


@dataclass(eq=False)
class Pauses:
    """Every stop of a track, in time order. A column of private.pauses is fetched when it is first asked for.

    Text is string ids, and -1 where unknown. The column `census` says which pauses hold one.
    """

    run: Run
    track: int
    start: Array
    _order: Array | None  # of the table's rows, if they are not in time order
    _columns: dict[str, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, name: str) -> Array:
        if name not in self._columns:
            self._columns[name] = self._fetch(name)
        return self._columns[name]

    def records(self, name: str) -> bool:
        return name in filled_columns(self.run, "pauses", self.track)

    def row_of(self, number: int | None) -> int | None:
        rows = np.flatnonzero(self["number"] == number) if number is not None else np.zeros(0, int)
        return int(rows[0]) if len(rows) else None

    def text(self, name: str, row: int) -> str | None:
        return strings(self.run)[self[name][row]] if self[name][row] >= 0 else None

    def _fetch(self, name: str) -> Array:
        if name == "census":
            held = columns(self.run, "SELECT number FROM private.census_pauses WHERE track = ?", self.track)["number"]
            return np.isin(self["number"], held) if len(held) else np.zeros(len(self), bool)
        blank = -1 if name in PAUSE_DIMENSIONS else False if name in _FLAGS else np.nan
        if not self.records(name):
            return np.broadcast_to(blank, len(self))
        value = f"coalesce({name}, {blank})" if name in PAUSE_DIMENSIONS + _FLAGS else name
        values = columns(self.run, f"SELECT {value} AS v FROM private.pauses WHERE track = ?", self.track)["v"]
        return values if self._order is None else values[self._order]


@cached
def pauses(run: Run, track: int) -> Pauses:
    start = columns(run, "SELECT coalesce(start, 0) AS start FROM private.pauses WHERE track = ?", track)["start"]
    order = None if (start[1:] >= start[:-1]).all() else np.argsort(start, kind="stable")
    return Pauses(run, track, start if order is None else start[order], order)


def has_timed_pauses(run: Run, track: Track) -> bool:
    """Return whether a track has pauses, and says how long they took."""
    return bool(track.pauses) and pauses(run, track.id).records("duration")


class PauseFilter(NamedTuple):
    """The part of a selection that picks pauses. A pause belongs to the range that it starts in."""

    track: int
    range: Range | None = None
    only: Subject | None = None  # those of one kind, reason, scope or collector, or those with a census
    with_censuses: bool = True

    @staticmethod
    def of(selection: Selection, track: int) -> "PauseFilter":
        return PauseFilter(track, selection.range_on(track), selection.pause_filter, selection.census_pauses)

    @property
    def whole_run(self) -> "PauseFilter":
        return self._replace(range=None)


@cached_recent
def shown_pauses(run: Run, wanted: PauseFilter) -> Array:
    """Return which of a track's stops the filter lets through."""
    stops = pauses(run, wanted.track)
    shown = np.ones(len(stops), bool) if wanted.with_censuses else ~stops["census"]
    if wanted.only and wanted.only.dimension == "census":
        shown &= stops["census"]
    elif wanted.only:
        shown &= stops[wanted.only.dimension] == string_id(run, wanted.only.name)
    if wanted.range:
        inside = between(stops.start, wanted.range.start, wanted.range.stop)
        shown[: inside.start] = shown[inside.stop :] = False
    return shown


@cached_recent
def counted_pauses(run: Run, wanted: PauseFilter) -> Array:
    """Return which stops the statistics count: pauses that lie inside no other, or all of a kind that was picked."""
    stops, shown = pauses(run, wanted.track), shown_pauses(run, wanted)
    if wanted.only and wanted.only.dimension == "kind":
        return shown
    return np.asarray(shown & stops["is_pause"] & ~stops["nested"])


class Phases(NamedTuple):
    """A row for each phase of each pause."""

    pause: Array  # a row of `Pauses`
    phase: Array  # the string id of a path such as Sweep/Compact
    duration: Array

    def time_by_phase(self, among: Array) -> dict[int, float]:
        """Return the time in each phase of the marked pauses."""
        inside = among[self.pause]
        sums = np.bincount(self.phase[inside], self.duration[inside])
        return {phase: sums[phase] for phase in np.flatnonzero(np.bincount(self.phase[inside])).tolist()}


@cached
def phases(run: Run, track: int) -> Phases:
    if "phases" not in metadata(run).filled:
        return Phases(np.zeros(0, int), np.zeros(0, int), np.zeros(0))
    table = columns(
        run, "SELECT number, phase, coalesce(duration, 0) AS time FROM private.phases WHERE track = ?", track
    )
    numbers = pauses(run, track)["number"]
    row_of_number = np.full(max(numbers.max(initial=0), table["number"].max(initial=0)) + 1, -1, np.int32)
    row_of_number[numbers] = np.arange(len(numbers))
    pause = row_of_number[table["number"]]
    return Phases(pause[pause >= 0], table["phase"][pause >= 0], table["time"][pause >= 0])
