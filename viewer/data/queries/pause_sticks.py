"""The pauses as coloured sticks, at most one of each colour in a column of pixels."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.content import Colour, Key, Layer
from viewer.data.index.about import about
from viewer.data.index.access import columns, words
from viewer.data.index.cache import cached, cached_recent
from viewer.data.index.pauses import Pauses, passing, pauses
from viewer.data.queries.shared.pause_groups import MOST_COLOURS, Category, categories, pause_heights
from viewer.data.queries.shared.time_axis import tallest
from viewer.data.run import Run
from viewer.data.selection import Subject, setting

_PHASE_COLOURS = {"wait": 5, "mark": 2, "sweep": 1, "end": 3}


@cached
def colourings(run: Run, track: int) -> list[str]:
    found = pauses(run, track)
    if not found.records("duration"):
        return ["size"]
    ways = ["kind", *(name for name in ("reason", "scope", "collector") if found.records(name))]
    if len(phases := _top_phases(run, track)):
        several_kinds = len(np.unique(found["kind"])) > 1
        ways.insert(1 if several_kinds and len(phases) > MOST_COLOURS else 0, "phase")
    return ways


@cached
def _top_phases(run: Run, track: int) -> Array:
    """Ids of the phases that are part of no other, those with most time first."""
    if "phases" not in about(run).filled:
        return np.zeros(0, int)
    query = "SELECT phase FROM private.phases WHERE track = ? GROUP BY phase ORDER BY sum(duration) DESC, phase"
    return np.array([phase for phase in columns(run, query, track)["phase"] if "/" not in words(run)[phase]], int)


@cached_recent
def _curves(
    run: Run, track: int, pause_filter: Subject | None, census_pauses: bool, way: str
) -> list[tuple[Array, Array]]:
    start, heights = pauses(run, track).start, pause_heights(run, track)
    return [(start[c.rows], heights[c.rows]) for c in categories(run, track, pause_filter, census_pauses, way)]


@cached_recent
def sticks(
    run: Run, track: int, pause_filter: Subject | None, census_pauses: bool, way: str, low: float, high: float
) -> tuple[list[Layer], list[Key], Array]:
    """The layers, their legend, and the rows of the pauses that are drawn."""
    found, heights = pauses(run, track), pause_heights(run, track)
    shown = (track, pause_filter, census_pauses, way)
    groups = categories(run, *shown)
    chosen = [
        c.rows[tallest(*curve, low, high, margin=0)] for c, curve in zip(groups, _curves(run, *shown), strict=True)
    ]
    drawn = np.concatenate([np.zeros(0, int), *chosen])
    if way in ("phase", "size"):
        layers, keys = _stacked(run, found, drawn, way)
    else:
        layers = [
            Layer("sticks", c.colour, found.start[rows], heights[rows]) for c, rows in zip(groups, chosen, strict=True)
        ]
        has_censuses = bool(found["census"].any())
        keys = [_key(run, category, pause_filter, has_censuses=has_censuses) for category in groups]
    aborted = np.flatnonzero(found["aborted"] & passing(run, track, pause_filter, census_pauses))
    if len(aborted):
        # Their time is not recorded, so they are marked at the top rather than drawn to a height.
        aborted = aborted[tallest(found.start[aborted], heights[aborted], low, high, margin=0)]
        top = heights[aborted] if way == "size" else np.full(len(aborted), heights[drawn].max(initial=0) or 1e-3)
        layers.append(Layer("sticks" if way == "size" else "crosses", "aborted", found.start[aborted], top))
        keys.append(Key("aborted", "aborted", "These collections gave up, and freed nothing."))
    return layers, keys, np.append(drawn, aborted)


def _key(run: Run, category: Category, active: Subject | None, *, has_censuses: bool) -> Key:
    if category.filter is None:
        return Key(category.name, category.colour)
    chosen = category.filter == active
    changes: dict[str, object] = {"pause_filter": None if chosen else category.filter}
    if has_censuses and category.filter == Subject("kind", "major"):  # Those with a census have their own entry.
        changes["census_pauses"] = chosen
    tip = f"{about(run).explain(category.name)}\nClick to show {'all' if chosen else 'only these'}.".strip()
    return Key(category.name, category.colour, tip, setting(**changes))


def _stacked(run: Run, found: Pauses, drawn: Array, way: str) -> tuple[list[Layer], list[Key]]:
    parts: list[tuple[str, Colour, Array]] = []
    if way == "size":
        parts = [("marked", "major", found["live"][drawn]), ("reclaimed", "minor", found["reclaimed"][drawn])]
    else:
        numbers, known = found["number"][drawn], words(run)
        query = "SELECT number, phase, duration FROM private.phases WHERE track = ? AND number IN (SELECT unnest(?))"
        rows = columns(run, query, found.track, numbers.tolist())
        order = np.argsort(numbers)
        place = order[np.searchsorted(numbers[order], rows["number"])]
        spare = (colour for colour in range(4, 20) if colour not in _PHASE_COLOURS.values())
        for phase in np.sort(_top_phases(run, found.track)[:MOST_COLOURS]).tolist():
            own = rows["phase"] == phase
            slot = _PHASE_COLOURS.get(known[phase].lower()) or next(spare)
            parts.append((known[phase], slot, np.bincount(place[own], rows["duration"][own], len(drawn))))
        rest = found["duration"][drawn] - sum(values for *_, values in parts)
        if np.nansum(rest.clip(0)) > 0.01 * np.nansum(found["duration"][drawn]):
            parts.append(("other", "other", rest.clip(0)))
    layers, base = [], np.zeros(len(drawn))
    for _, colour, values in parts:
        layers.append(Layer("sticks", colour, found.start[drawn], top := base + np.nan_to_num(values), base))
        base = top
    return layers, [
        Key(name, colour, about(run).explain(name))
        for name, colour, _ in sorted(parts, key=lambda part: -np.nansum(part[2]))
    ]
