"""The rate of allocation."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array, ratio
from viewer.data.content import Axis, Column, Content, Layer, Table, Target
from viewer.data.index.about import about
from viewer.data.index.periods import periods
from viewer.data.index.readings import heap_measures, readings
from viewer.data.index.tracks import Track
from viewer.data.queries.shared.annotations import add_cursors, add_markers
from viewer.data.queries.shared.focus import current_track, nearest, range_on
from viewer.data.queries.shared.time_axis import time_chart, visible
from viewer.data.run import Run
from viewer.data.selection import Selection

_RATE_STEPS = 200


def has_rate(run: Run, track: Track | None) -> bool:
    if not (track and track.time_unit == "seconds"):
        return False
    return ("allocated" in heap_measures(run, track.id) and track.readings > 1) or (
        track.periods > 1 and len(_allocated(run, track)[0]) > 2
    )


def _allocated(run: Run, track: Track) -> tuple[Array, Array, str]:
    if "allocated" in heap_measures(run, track.id):
        times, sizes = readings(run, track.id, "allocated")
        return np.append(track.start, times), np.append(sizes[0] if track.start else 0, sizes), track.size_unit
    found = periods(run, track.id)
    known = ~np.isnan(found["words"])
    return np.append(0, found["stop"][known]), *about(run).sized(
        np.append(0, np.cumsum(found["words"][known])), "words"
    )


def rate(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    if not (track and has_rate(run, track)):
        return Content("rate", "Allocation rate", hint=about(run).advice("no_pauses", fallback="No rate was recorded."))
    times, allocated, unit = _allocated(run, track)
    chosen = range_on(selection, track.id)

    def steps(low: float, high: float) -> tuple[Array, Array]:
        edges = np.linspace(low, high, _RATE_STEPS + 1)
        return edges, np.nan_to_num(ratio(np.diff(np.interp(edges, times, allocated)), np.diff(edges)))

    edges, rates = steps(*visible(track, selection))
    layer = Layer("area", "allocated", np.repeat(edges, 2)[1:-1], np.repeat(rates, 2), np.zeros(2 * len(rates)))
    chart = time_chart(track, selection, Axis(f"{unit}/s", 0, float(rates.max())), [layer])
    add_markers(run, track, chart)
    add_cursors(run, selection, chart, labelled=False)
    chart.target = lambda x, *_: Target(f"{units.brief(rates[nearest(edges[:-1], x)], f'{unit}/s')} at {track.when(x)}")
    bounds = (chosen.start, chosen.stop) if chosen else (track.start, track.stop)
    total = float(np.diff(np.interp(bounds, times, allocated))[0])
    in_range = steps(*bounds)
    figures = np.array([total, total / max(bounds[1] - bounds[0], 1e-9), in_range[1].max()])
    # A profile's own total, which the tables show, leaves that out.
    overhead = "profile_bytes" in track.totals
    names = ["With profiling overhead" if overhead else "Allocated", "Mean rate", "Highest rate"]
    side = Table(
        [
            Column("In range" if chosen else "Whole run", "text", names),
            Column("", "mixed", figures, units=[unit, f"{unit}/s", f"{unit}/s"]),
        ]
    )
    table = Table([Column("From", "seconds", in_range[0][:-1]), Column("Allocation", f"{unit}/s", in_range[1])])
    return Content(
        "rate",
        "Allocation rate",
        "pauses and the profiler's own allocation included" if overhead else "pauses included",
        chart=chart,
        side=side,
        rows=lambda: table,
    )
