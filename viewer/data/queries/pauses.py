"""The timeline of pauses."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.content import Axis, Choice, Colour, Column, Content, Key, Layer, Lazy, Switch, Table, Target
from viewer.data.index.about import about
from viewer.data.index.access import columns, kept, recent, words
from viewer.data.index.pauses import Pauses, passing, pauses
from viewer.data.index.tracks import Track
from viewer.data.queries.details import pause_in_brief
from viewer.data.queries.periods import period_bars
from viewer.data.queries.shared.annotations import add_cursors
from viewer.data.queries.shared.focus import current_track, range_on
from viewer.data.queries.shared.pause_figures import figures
from viewer.data.queries.shared.pause_groups import MOST_COLOURS, Category, categories, pause_heights
from viewer.data.queries.shared.time_axis import tallest, time_chart, visible
from viewer.data.queries.statistics import pause_content
from viewer.data.run import Run
from viewer.data.selection import Moment, Selection, Subject, displaying, setting

_PHASE_COLOURS = {"wait": 5, "mark": 2, "sweep": 1, "end": 3}


def timeline(run: Run, selection: Selection) -> Content:
    if (current := current_track(run, selection)) and current.periods and not current.pauses:
        return period_bars(run, current, selection)
    track, content = pause_content(run, selection, "pauses")
    if track is None:
        return content
    found, ways = pauses(run, track.id), _colourings(run, track.id)
    way = selection.display.pause_colours if selection.display.pause_colours in ways else ways[0]
    shown = (track.id, selection.pause_filter, selection.census_pauses, way)
    layers, keys, drawn = _sticks(run, *shown, *visible(track, selection))
    unit = track.pause_unit if found.records("duration") else track.size_unit
    chart = time_chart(
        track, selection, Axis(unit, 0, max((float(s.y.max(initial=0)) for s in layers), default=0)), list(layers)
    )
    add_cursors(run, selection, chart, labelled=True)
    heights, starts, numbers = pause_heights(run, track.id)[drawn], found.start[drawn], found["number"][drawn]
    described = {name: found[name] for name in ("kind", "reason", "duration", "aborted", "census", "live")}
    known = words(run)

    def target(x: float, y: float, reach: float) -> Target:
        near = np.flatnonzero(np.abs(starts - x) <= reach)
        if not len(near):
            return Target("", setting(moment=Moment(track.id, x)))
        at = near[heights[near].argmax()]
        row = {name: values[drawn[at]] for name, values in described.items()}
        what = [known[row["kind"]] if row["kind"] >= 0 else "pause", *(f for f in ("aborted", "census") if row[f])]
        lines = [", ".join(what) + f" at {track.when(starts[at])}", units.exact(row["duration"], track.pause_unit)]
        lines += [known[row["reason"]]] if row["reason"] >= 0 else []
        lines += [] if np.isnan(row["live"]) else [f"live: {units.exact(row['live'], track.size_unit)}"]
        chosen = setting(moment=Moment(track.id, float(starts[at]), int(numbers[at])))
        return Target("\n".join(lines), chosen, lambda s: chosen(s).showing(data="details"))

    chart.target = target
    content.chart, content.keys, content.rows = (
        chart,
        keys + _stops_beside_pauses(run, track, selection),
        lambda: _rows(run, track, selection),
    )
    if len(ways) > 1:
        choices = [Choice(f"By {name}", name == way, displaying(pause_colours=name)) for name in ways]
        content.switches.append(Switch("Colour", choices, seats=0))
    if (
        selection.moment
        and selection.moment.track == track.id
        and (row := found.find(selection.moment.pause)) is not None
    ):
        content.side, content.toggle = pause_in_brief(run, track, row), None
    return content


def _stops_beside_pauses(run: Run, track: Track, selection: Selection) -> list[Key]:
    """The wait for threads is in no bar, and its row of the statistics may be out of sight."""
    found = figures(run, track.id, range_on(selection, track.id), selection.pause_filter, selection.census_pauses)
    wait, total = (found.get(name, (0,))[0] for name in ("Waiting to stop", "Total"))
    tip = "Before the pauses, while the other threads stopped."
    return [Key(f"+ {units.brief(wait, track.pause_unit)} of waiting", None, tip)] if wait > total / 50 else []


@kept
def _colourings(run: Run, track: int) -> list[str]:
    found = pauses(run, track)
    if not found.records("duration"):
        return ["size"]
    ways = ["kind", *(name for name in ("reason", "scope", "collector") if found.records(name))]
    if len(phases := _top_phases(run, track)):
        several_kinds = len(np.unique(found["kind"])) > 1
        ways.insert(1 if several_kinds and len(phases) > MOST_COLOURS else 0, "phase")
    return ways


@kept
def _top_phases(run: Run, track: int) -> Array:
    """Ids of the phases that are part of no other, those with most time first."""
    if "phases" not in about(run).filled:
        return np.zeros(0, int)
    query = "SELECT phase FROM private.phases WHERE track = ? GROUP BY phase ORDER BY sum(duration) DESC, phase"
    return np.array([phase for phase in columns(run, query, track)["phase"] if "/" not in words(run)[phase]], int)


@recent
def _curves(
    run: Run, track: int, pause_filter: Subject | None, census_pauses: bool, way: str
) -> list[tuple[Array, Array]]:
    start, heights = pauses(run, track).start, pause_heights(run, track)
    return [(start[c.rows], heights[c.rows]) for c in categories(run, track, pause_filter, census_pauses, way)]


@recent
def _sticks(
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
        keys = [_key(run, category, pause_filter) for category in groups]
    aborted = np.flatnonzero(found["aborted"] & passing(run, track, pause_filter, census_pauses))
    if len(aborted):
        # Their time is not recorded, so they are marked at the top rather than drawn to a height.
        aborted = aborted[tallest(found.start[aborted], heights[aborted], low, high, margin=0)]
        top = heights[aborted] if way == "size" else np.full(len(aborted), heights[drawn].max(initial=0) or 1e-3)
        layers.append(Layer("sticks" if way == "size" else "crosses", "aborted", found.start[aborted], top))
        keys.append(Key("aborted", "aborted", "These collections gave up, and freed nothing."))
    return layers, keys, np.append(drawn, aborted)


def _key(run: Run, category: Category, active: Subject | None) -> Key:
    if category.filter is None:
        return Key(category.name, category.colour)
    tip = f"{about(run).explain(category.name)}\nClick to show only these.".strip()
    return Key(
        category.name,
        category.colour,
        tip,
        setting(pause_filter=None if category.filter == active else category.filter),
    )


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


def _rows(run: Run, track: Track, selection: Selection) -> Table:
    found, known = pauses(run, track.id), words(run)
    span = found.between(range_on(selection, track.id))
    rows = np.flatnonzero(passing(run, track.id, selection.pause_filter, selection.census_pauses)[span]) + span.start

    def column(name: str, unit: str) -> Column:
        values = found[name][rows]
        if unit == "text":
            return Column(name, unit, Lazy(len(rows), lambda row: known[values[row]] if values[row] >= 0 else None))
        return Column(name, unit, values.astype(float))

    kinds = {"number": "count", "start": track.time_unit, "duration": track.pause_unit}
    kinds |= dict.fromkeys(("kind", "reason", "scope", "collector"), "text")
    kinds |= dict.fromkeys(("generation", "collection", "nested", "aborted"), "count")
    kinds |= dict.fromkeys(("before", "live", "copied", "reclaimed"), track.size_unit)
    kinds |= {"wait": track.pause_unit, "budget": track.pause_unit, "balance": "share"}
    return Table(
        [*(column(name, unit) for name, unit in kinds.items() if found.records(name)), column("census", "count")]
    )
