"""The pauses of a track, in time order."""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.access import columns, filled_columns, words
from viewer.data.index.cache import cached, cached_recent
from viewer.data.model.store import SYNC
from viewer.data.run import Run
from viewer.data.selection import Range, Subject

#: What pauses can be filtered by, besides holding a census.
FACETS = ("kind", "reason", "scope", "collector")
_FLAGS = ("nested", "aborted", "shutdown")


@dataclass(eq=False)
class Pauses:
    """Each column is fetched when first asked for. Words are ids, and -1 where unknown."""

    run: Run
    track: int
    start: Array
    _order: Array | None
    _columns: dict[str, Array]

    def __len__(self) -> int:
        return len(self.start)

    def records(self, name: str) -> bool:
        return name in filled_columns(self.run, "pauses", self.track)

    def __getitem__(self, name: str) -> Array:
        if name not in self._columns:
            self._columns[name] = self._fetch(name)
        return self._columns[name]

    def _fetch(self, name: str) -> Array:
        if name == "census":
            held = columns(self.run, "SELECT number FROM private.census_pauses WHERE track = ?", self.track)["number"]
            return np.isin(self["number"], held) if len(held) else np.zeros(len(self), bool)
        blank = -1 if name in FACETS else False if name in _FLAGS else np.nan
        if not self.records(name):
            return np.broadcast_to(blank, len(self))
        value = f"coalesce({name}, {blank})" if name in FACETS + _FLAGS else name
        values = columns(self.run, f"SELECT {value} AS v FROM private.pauses WHERE track = ?", self.track)["v"]
        return values if self._order is None else values[self._order]

    def between(self, chosen: Range | None) -> slice:
        """A pause belongs to the range that it starts in."""
        if chosen is None or chosen.track != self.track:
            return slice(0, len(self))
        return slice(
            int(np.searchsorted(self.start, chosen.start)), int(np.searchsorted(self.start, chosen.stop, "right"))
        )

    def find(self, number: int | None) -> int | None:
        found = np.flatnonzero(self["number"] == number) if number is not None else np.zeros(0, int)
        return int(found[0]) if len(found) else None

    def word(self, name: str, row: int) -> str | None:
        return words(self.run)[self[name][row]] if self[name][row] >= 0 else None


@cached
def pauses(run: Run, track: int) -> Pauses:
    start = columns(run, "SELECT coalesce(start, 0) AS start FROM private.pauses WHERE track = ?", track)["start"]
    order = None if (start[1:] >= start[:-1]).all() else np.argsort(start, kind="stable")
    return Pauses(run, track, start if order is None else start[order], order, {})


@cached_recent
def passing(run: Run, track: int, pause_filter: Subject | None, census_pauses: bool) -> Array:
    """Which pauses the selection's filters let through."""
    found = pauses(run, track)
    chosen = np.ones(len(found), bool) if census_pauses else ~found["census"]
    if pause_filter and pause_filter.facet == "census":
        chosen &= found["census"]
    elif pause_filter:
        known = words(run)
        chosen &= found[pause_filter.facet] == (known.index(pause_filter.name) if pause_filter.name in known else -2)
    return chosen


@cached_recent
def counted(run: Run, track: int, pause_filter: Subject | None, census_pauses: bool) -> Array:
    """Those that the statistics cover: not syncs, which are listed apart, nor those inside another pause."""
    found, chosen = pauses(run, track), passing(run, track, pause_filter, census_pauses)
    if pause_filter and pause_filter.facet == "kind":
        return chosen
    return np.asarray(chosen & ~found["nested"] & (found["kind"] != SYNC))
