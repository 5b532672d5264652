"""How many pauses had each length."""

import numpy as np

from viewer.data import units
from viewer.data.content import Axis, Chart, Column, Content, Layer, Table, Target
from viewer.data.index.pauses import pauses
from viewer.data.queries.shared.focus import nearest
from viewer.data.queries.shared.pause_groups import timed_by_kind
from viewer.data.queries.statistics import lacking, pause_content
from viewer.data.run import Run
from viewer.data.selection import Selection

_BINS_PER_DECADE = 6


def histogram(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "histogram")
    if track is None or not (groups := timed_by_kind(run, track, selection)):
        return lacking(content, "times") if track else content
    durations = [pauses(run, track.id)["duration"][rows] for _, rows in groups]
    shortest = min((float(d[d > 0].min()) for d in durations if d.any()), default=1e-3)
    # Pauses that were rounded to nothing go in the bin below the shortest.
    places = [np.floor(np.log10(np.maximum(d, shortest / 2)) * _BINS_PER_DECADE + 1e-9).astype(int) for d in durations]
    first, stop = min(int(p.min()) for p in places), max(int(p.max()) for p in places) + 1
    edges = np.arange(first, stop + 1) / _BINS_PER_DECADE
    counts = np.array([np.bincount(p - first, minlength=stop - first) for p in places], float)
    totals = counts.sum(axis=0)
    # On a log scale, so that the one long pause shows beside ten thousand short ones.
    floor, tops = np.log10(0.5), np.log10(np.maximum(counts.cumsum(axis=0), 0.5))
    bases = np.vstack([np.full(len(totals), floor), tops[:-1]])
    layers = [
        Layer("boxes", key.colour or 0, edges[:-1], top, base, edges[1:])
        for (key, _), top, base in zip(groups, tops, bases, strict=True)
    ]
    content.chart = Chart(
        Axis(track.pause_unit, edges[0], edges[-1], "length of pause", log=True),
        Axis("count", floor, tops.max(), log=True),
        layers,
    )
    bounds = 10**edges
    if not all(d.all() for d in durations):
        bounds[0] = 0

    def target(x: float, *_: float) -> Target:
        at = nearest((edges[:-1] + edges[1:]) / 2, x)
        low, high = (units.brief(bound, track.pause_unit) for bound in bounds[at : at + 2])
        return Target(f"{units.plural(totals[at], 'pause')} of {low} to {high}")

    content.chart.target, content.keys = target, [key for key, _ in groups]
    ranges = [Column("From", track.pause_unit, bounds[:-1]), Column("Under", track.pause_unit, bounds[1:])]
    content.rows = lambda: Table([*ranges, Column("Pauses", "count", totals)])
    return content
