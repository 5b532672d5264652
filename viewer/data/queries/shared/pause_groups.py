"""Pauses in groups of one colour."""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.content import Colour, Key
from viewer.data.index.access import words
from viewer.data.index.cache import cached, cached_recent
from viewer.data.index.pauses import counted, passing, pauses
from viewer.data.index.tracks import Track
from viewer.data.queries.shared.focus import range_on
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject

MOST_COLOURS = 6
_WITH_CENSUS = Subject("census", "major with census")


@dataclass
class Category:
    name: str
    colour: Colour
    rows: Array
    filter: Subject | None = None


@cached
def pause_heights(run: Run, track: int) -> Array:
    found = pauses(run, track)
    if found.records("duration"):
        return np.nan_to_num(found["duration"])
    return np.asarray(np.nan_to_num(found["live"]) + np.nan_to_num(found["reclaimed"]))


@cached_recent
def categories(run: Run, track: int, pause_filter: Subject | None, census_pauses: bool, way: str) -> list[Category]:
    found, known = pauses(run, track), words(run)
    left = passing(run, track, pause_filter, census_pauses) & ~found["aborted"]
    facet = way if way in ("reason", "scope", "collector") else "kind"
    held = left & found["census"] if facet == "kind" else np.zeros(len(found), bool)
    left &= ~held
    counts = np.bincount(found[facet] + 1, pause_heights(run, track) + 1e-12)
    result = []
    for rank, code in enumerate(code for code in (np.argsort(-counts) - 1).tolist() if counts[code + 1]):
        if rank == MOST_COLOURS:
            result.append(Category("other", "other", np.flatnonzero(left)))
            break
        name, chosen = known[code] if code >= 0 else "pause", left & (found[facet] == code)
        colour = (name if code >= 0 else "major") if facet == "kind" else rank
        result.append(Category(name, colour, np.flatnonzero(chosen), Subject(facet, name) if code >= 0 else None))
        left &= ~chosen
    if facet == "kind":  # One order for every run.
        result.sort(key=lambda category: category.name)
    result.insert(1, Category(_WITH_CENSUS.name, "census", np.flatnonzero(held), _WITH_CENSUS))
    return [category for category in result if len(category.rows)]


def timed_by_kind(run: Run, track: Track, selection: Selection) -> list[tuple[Key, Array]]:
    found, filters = pauses(run, track.id), (selection.pause_filter, selection.census_pauses)
    span = found.between(range_on(selection, track.id))
    known = counted(run, track.id, *filters) & ~np.isnan(found["duration"])
    groups = []
    for category in categories(run, track.id, *filters, "kind"):
        rows = category.rows[slice(*np.searchsorted(category.rows, [span.start, span.stop]))]
        groups.append((Key(category.name, category.colour), rows[known[rows]]))
    return [(key, rows) for key, rows in groups if len(rows)]
