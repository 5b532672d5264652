"""The pauses of a track as columns, and the one filter that says which of them a selection covers."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, columns, filled_columns, string_id, strings
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.selection import Range, Selection, Subject
from viewer.data.array_types import Columns, Durations, Mask, Rows, Shares, StringIds, Times, Values
from viewer.data.arrays import between, count_by, sum_by
from viewer.data.model.track import Track
from viewer.data.run import Run

#: The columns of text, by which pauses are grouped and filtered.
PAUSE_DIMENSIONS = ("kind", "reason", "scope", "collector")
_FLAGS = ("is_pause", "nested", "aborted", "shutdown")
_ROUNDING = 1e-10  # A start plus a duration may miss the true end by this much.


@dataclass(eq=False)
class Pauses:
    """Every stop of a track, in time order. A column of private.pauses is fetched when it is first asked for.

    Text is string ids, and -1 where unknown. The column `census` says which pauses hold one.
    """

    run: Run
    track: int
    start: Times
    _order: Rows | None  # of the table's rows, if they are not in time order
    _columns: Columns = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, name: str) -> Values:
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

    def _fetch(self, name: str) -> Values:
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
    """The part of a selection that picks pauses. A pause belongs to every range that it reaches into."""

    track: int
    range: Range | None = None
    only: Subject | None = None  # those of one kind, reason, scope or collector, or those with a census
    with_censuses: bool = True
    phase: str | None = None  # those that have the phase with this path

    @staticmethod
    def of(selection: Selection, track: int) -> "PauseFilter":
        return PauseFilter(
            track=track,
            range=selection.range_on(track),
            only=selection.pause_filter,
            with_censuses=selection.census_pauses,
            phase=selection.phase,
        )

    @property
    def whole_run(self) -> "PauseFilter":
        return self._replace(range=None)


@cached_recent
def shown_pauses(run: Run, wanted: PauseFilter) -> Mask:
    """Return which of a track's stops the filter lets through."""
    stops = pauses(run, wanted.track)
    shown = np.ones(len(stops), bool) if wanted.with_censuses else ~stops["census"]
    if wanted.only and wanted.only.dimension == "census":
        shown &= stops["census"]
    elif wanted.only:
        shown &= stops[wanted.only.dimension] == string_id(run, wanted.only.name)
    if wanted.phase:
        shown &= ~np.isnan(time_in_phase(run, wanted.track, wanted.phase))
    if wanted.range:
        inside = between(stops.start, wanted.range.start, wanted.range.stop)
        under_way = _under_way(run, wanted.track, wanted.range.start)
        shown_under_way = shown[under_way]
        shown[: inside.start] = shown[inside.stop :] = False
        shown[under_way] = shown_under_way
    return shown


@cached
def _latest_ends(run: Run, track: int) -> Times:
    """Return for each stop the latest end so far. Only on the wall clock does a stop take up time on the axis."""
    stops = pauses(run, track)
    if tracks(run)[track].clock != "wall":
        return stops.start
    return np.maximum.accumulate(stops.start + np.nan_to_num(stops["duration"]))


def _under_way(run: Run, track: int, time: float) -> Rows:
    """Return the rows of the stops that have begun by a moment, and end after it."""
    stops, after = pauses(run, track), time + _ROUNDING
    first = np.searchsorted(_latest_ends(run, track), after, "right")
    rows = np.arange(first, np.searchsorted(stops.start, time, "right"))
    ends = stops.start[rows] + stops["duration"][rows]
    return np.asarray(rows[ends > after])


@cached_recent
def shares_in_range(run: Run, track: int, span: Range | None) -> Shares:
    """Return how much of each of a range's stops lies in it. That is 1, unless an edge of the range cuts it."""
    stops = pauses(run, track)
    if span is None:
        return np.broadcast_to(1.0, len(stops))
    cut, inside = _cut_stops(run, track, span)
    shares = np.ones(len(stops))
    shares[cut] = inside / stops["duration"][cut]
    return shares


def _cut_stops(run: Run, track: int, span: Range) -> tuple[Rows, Durations]:
    """Return the stops that an edge of a range cuts, and the time that each spends in the range."""
    stops = pauses(run, track)
    cut = np.union1d(_under_way(run, track, span.start), _under_way(run, track, span.stop))
    return cut, time_inside(span, stops.start[cut], stops.start[cut] + stops["duration"][cut])


def time_cut_off(run: Run, track: int, span: Range | None, among: Mask) -> float:
    """Return the time that the marked stops of a range spend outside it."""
    if span is None:
        return 0
    cut, inside = _cut_stops(run, track, span)
    outside = pauses(run, track)["duration"][cut] - inside
    return float(outside.sum(where=among[cut]))


def time_inside(span: Range, start: Times, stop: Times) -> Durations:
    """Return how much of each interval lies in a range."""
    return np.asarray(stop.clip(span.start, span.stop) - start.clip(span.start, span.stop))


@cached_recent
def durations_in_range(run: Run, track: int, span: Range | None) -> Durations:
    """Return the time that each of a range's stops spends in it."""
    durations = pauses(run, track)["duration"]
    return durations * shares_in_range(run, track, span) if span else durations


@cached_recent
def counted_pauses(run: Run, wanted: PauseFilter) -> Mask:
    """Return which stops the statistics count: pauses that lie inside no other, or all of a kind that was picked."""
    stops, shown = pauses(run, wanted.track), shown_pauses(run, wanted)
    if wanted.only and wanted.only.dimension == "kind":
        return shown
    return np.asarray(shown & stops["is_pause"] & ~stops["nested"])


class Phases(NamedTuple):
    """A row for each phase of each pause."""

    pause: Rows  # a row of `Pauses`
    phase: StringIds  # the string id of a path such as Sweep/Compact
    duration: Durations

    def time_by_phase(self, among: Mask, shares: Shares | None = None) -> dict[int, float]:
        """Return the time in each phase of the marked pauses, or of such a share of each."""
        inside = among[self.pause]
        times = self.duration[inside] * (1 if shares is None else shares[self.pause[inside]])
        sums = np.bincount(self.phase[inside], times)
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


@cached_recent
def time_in_phase(run: Run, track: int, path: str) -> Durations:
    """Return the time that each stop spends in one phase. It is NaN for a stop without that phase."""
    parts, count = phases(run, track), len(pauses(run, track))
    own = parts.phase == string_id(run, path)
    has_it = count_by(parts.pause[own], count) > 0
    return np.where(has_it, sum_by(parts.pause[own], parts.duration[own], count), np.nan)
