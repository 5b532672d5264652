"""The timeline of pauses."""

import numpy as np

from viewer.data import units
from viewer.data.content import Axis, Choice, Column, Content, Key, Lazy, Switch, Table, Target
from viewer.data.index.access import words
from viewer.data.index.pauses import passing, pauses
from viewer.data.index.tracks import Track
from viewer.data.queries.details import pause_in_brief
from viewer.data.queries.pause_sticks import colourings, sticks
from viewer.data.queries.periods import period_bars
from viewer.data.queries.shared.annotations import add_cursors
from viewer.data.queries.shared.focus import current_track, range_on
from viewer.data.queries.shared.pause_figures import figures
from viewer.data.queries.shared.pause_groups import pause_heights
from viewer.data.queries.shared.time_axis import time_chart, visible
from viewer.data.queries.statistics import pause_content
from viewer.data.run import Run
from viewer.data.selection import Moment, Selection, displaying, setting


def timeline(run: Run, selection: Selection) -> Content:
    if (current := current_track(run, selection)) and current.periods and not current.pauses:
        return period_bars(run, current, selection)
    track, content = pause_content(run, selection, "pauses")
    if track is None:
        return content
    found, ways = pauses(run, track.id), colourings(run, track.id)
    way = selection.display.pause_colours if selection.display.pause_colours in ways else ways[0]
    shown = (track.id, selection.pause_filter, selection.census_pauses, way)
    layers, keys, drawn = sticks(run, *shown, *visible(track, selection))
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
