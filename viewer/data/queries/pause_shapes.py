"""The pauses off the time axis: their histogram, the mutator's utilisation, and length against bytes copied."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.content import Axis, Chart, Column, Content, Key, Layer, Table, Target
from viewer.data.index.about import Track
from viewer.data.index.access import recent
from viewer.data.index.pauses import counted, passing, pauses
from viewer.data.model.formats import Advice
from viewer.data.queries.focus import nearest, range_on
from viewer.data.queries.pauses import categories, pause_content
from viewer.data.run import Run
from viewer.data.selection import Moment, Range, Selection, Subject, setting

_BINS_PER_DECADE = 6
_WINDOWS = 32
_GRID = (300, 100)


def _by_kind(run: Run, track: Track, selection: Selection) -> list[tuple[Key, Array]]:
    found, filters = pauses(run, track.id), (selection.pause_filter, selection.census_pauses)
    span = found.between(range_on(selection, track.id))
    known = counted(run, track.id, *filters) & ~np.isnan(found["duration"])
    groups = []
    for category in categories(run, track.id, *filters, "kind"):
        rows = category.rows[slice(*np.searchsorted(category.rows, [span.start, span.stop]))]
        groups.append((Key(category.name, category.colour), rows[known[rows]]))
    return [(key, rows) for key, rows in groups if len(rows)]


def _lacking(content: Content, what: str) -> Content:
    content.hint = Advice(f"The selected pauses have no recorded {what}.")
    return content


def histogram(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "histogram")
    if track is None or not (groups := _by_kind(run, track, selection)):
        return _lacking(content, "times") if track else content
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


def minimum_utilisation(start: Array, stop: Array, low: float, high: float, windows: Array) -> Array:
    """For each length of window within `low` to `high`, the least share that was left to the program.

    Stops must be sorted by start, and may overlap. The worst window begins where a stop begins or ends the run.
    """
    if not len(start):
        return np.ones(len(windows))
    start, stop = start.clip(low, high), np.maximum.accumulate(stop.clip(low, high))
    start = np.maximum(start, np.append(low, stop[:-1]))
    paused = np.cumsum(stop - start)
    before = paused - (stop - start)
    bounds, so_far = np.column_stack([start, stop]).ravel(), np.column_stack([before, paused]).ravel()
    worst = []
    for window in windows:
        fits = int(np.searchsorted(start, high - window, "right"))
        inside = np.interp(start[:fits] + window, bounds, so_far) - before[:fits]
        at_end = paused[-1] - np.interp(high - window, bounds, so_far)
        worst.append(max(float(inside.max(initial=0)), float(at_end)))
    return np.asarray(np.clip(1 - np.array(worst) / windows, 0, 1))


@recent
def _utilisation(run: Run, span: Range, pause_filter: Subject | None, census_pauses: bool) -> tuple[Array, Array]:
    found = pauses(run, span.track)
    inside = found.between(span)
    rows = np.flatnonzero(passing(run, span.track, pause_filter, census_pauses)[inside]) + inside.start
    start, durations = found.start[rows], np.nan_to_num(found["duration"][rows])
    length = span.stop - span.start
    shortest = min(max(durations.max(initial=0), length * 1e-6), length) / 3
    windows = np.geomspace(shortest, length, _WINDOWS)
    return windows, minimum_utilisation(start, start + durations, span.start, span.stop, windows)


def utilisation(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "utilisation")
    if track is None:
        return content
    chosen = range_on(selection, track.id) or Range(track.id, track.start, track.stop)
    span = Range(track.id, max(chosen.start, track.start), min(chosen.stop, track.stop))
    if track.clock != "wall" or not pauses(run, track.id).records("duration") or span.stop <= span.start:
        return _lacking(content, "place on a clock")
    windows, shares = _utilisation(run, span, selection.pause_filter, selection.census_pauses)
    x = np.log10(windows)
    content.subtitle = "the least share of any window of this length that was left to the program"
    content.chart = Chart(
        Axis(track.pause_unit, x[0], x[-1], "window", log=True),
        Axis("share", 0, 1),
        [Layer("line", "accent", x, shares)],
    )
    content.chart.target = lambda at, *_: Target(
        f"In every window of {units.brief(windows[nearest(x, at)], track.pause_unit)} "
        f"the program had at least {shares[nearest(x, at)]:.1%}"
    )
    content.rows = lambda: Table(
        [Column("Window", track.pause_unit, windows), Column("Minimum utilisation", "share", shares)]
    )
    return content


def size_column(run: Run, track: Track) -> str | None:
    """What a collection's length can be set against."""
    return next((name for name in ("copied", "live", "before") if pauses(run, track.id).records(name)), None)


def against_size(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "copied")
    if track is None:
        return content
    found, name = pauses(run, track.id), size_column(run, track)
    sizes, durations = found[name or "copied"], found["duration"]
    groups = [(key, rows[~np.isnan(sizes[rows])]) for key, rows in _by_kind(run, track, selection)]
    rows = np.concatenate([np.zeros(0, int), *(rows for _, rows in groups)])
    if not len(rows):
        return _lacking(content, "sizes and times")
    most, longest = max(float(sizes[rows].max()), 1), max(float(durations[rows].max()), 1e-9)
    layers, drawn = [], []
    for key, own in groups:
        # One point for each cell of a fine grid: more would only cover each other.
        grid = np.full((_GRID[0] + 1, _GRID[1] + 1), -1)
        grid[
            (sizes[own].clip(0) / most * _GRID[0]).astype(int),
            (durations[own].clip(0) / longest * _GRID[1]).astype(int),
        ] = own
        drawn.append(kept := grid[grid >= 0])
        layers.append(Layer("points", key.colour or 0, sizes[kept].astype(float), durations[kept]))
    points, numbers = np.concatenate(drawn), found["number"]

    def target(x: float, y: float, _reach: float) -> Target:
        row = points[np.hypot((sizes[points] - x) / most * 4, (durations[points] - y) / longest).argmin()]
        tip = f"{units.exact(durations[row], track.pause_unit)}\n{name}: {units.exact(sizes[row], track.size_unit)}"
        return Target(tip, setting(moment=Moment(track.id, float(found.start[row]), int(numbers[row]))))

    content.chart = Chart(
        Axis(track.size_unit, 0, most * 1.02, name or ""), Axis(track.pause_unit, 0, longest), layers, target=target
    )
    content.keys = [key for key, _ in groups]
    content.rows = lambda: Table(
        [
            Column(name or "", track.size_unit, sizes[np.sort(rows)].astype(float)),
            Column("Pause", track.pause_unit, durations[np.sort(rows)]),
        ]
    )
    return content
