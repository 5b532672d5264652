"""How the pauses are spread: a histogram of their lengths, length against size, and minimum utilisation."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.pauses.metrics import utilisation_curve
from viewer.data.analysis.pauses.stops import PauseFilter, counted_pauses, pauses
from viewer.data.analysis.selection import Moment, Selection, setting
from viewer.data.arrays import Array, nearest
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Content, LegendEntry
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Table
from viewer.views.glossary import GLOSSARY
from viewer.views.pauses.bars import categories
from viewer.views.pauses.statistics import lacking, pause_content

_BINS_PER_DECADE = 6
_GRID_COLUMNS, _GRID_ROWS = 300, 100  # One point is drawn in each cell, since more would only cover each other.


def _by_kind(run: Run, track: Track, selection: Selection, *needed: str) -> list[tuple[LegendEntry, Array]]:
    """Return the rows of each kind's counted pauses, leaving out those that lack a `needed` column."""
    wanted, stops = PauseFilter.of(selection, track.id), pauses(run, track.id)
    usable = counted_pauses(run, wanted) & ~np.isnan([stops[name] for name in needed]).any(axis=0)
    kinds = [(LegendEntry(c.name, c.colour), c.rows[usable[c.rows]]) for c in categories(run, wanted.whole_run, "kind")]
    return [(entry, rows) for entry, rows in kinds if len(rows)]


def histogram(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "histogram")
    if track is None or not (kinds := _by_kind(run, track, selection, "duration")):
        return lacking(content, "times") if track else content
    durations, unit = [pauses(run, track.id)["duration"][rows] for _, rows in kinds], track.pause_unit
    shortest = min((float(d[d > 0].min()) for d in durations if d.any()), default=1e-3)
    # Pauses that were rounded to nothing go in the bin below the shortest.
    bins = [np.floor(np.log10(np.maximum(d, shortest / 2)) * _BINS_PER_DECADE + 1e-9).astype(int) for d in durations]
    first, stop = min(int(own.min()) for own in bins), max(int(own.max()) for own in bins) + 1
    edges = np.arange(first, stop + 1) / _BINS_PER_DECADE
    counts = np.array([np.bincount(own - first, minlength=stop - first) for own in bins], float)
    totals, bounds = counts.sum(axis=0), 10**edges
    bounds[0] *= all(own.all() for own in durations)
    # On a log scale, so that the one long pause shows beside ten thousand short ones.
    levels = np.log10(np.maximum(np.vstack([0 * totals, counts.cumsum(axis=0)]), 0.5))
    stacked = zip(kinds, levels[1:], levels[:-1], strict=True)
    layers = [
        Layer("boxes", entry.colour or "major", edges[:-1], top, base, edges[1:]) for (entry, _), top, base in stacked
    ]

    def target(x: float, *_: float) -> Target:
        at = nearest((edges[:-1] + edges[1:]) / 2, x)
        low, high = (units.brief(bound, unit) for bound in bounds[at : at + 2])
        return Target(f"{units.plural(totals[at], 'pause')} of {low} to {high}")

    x_axis = Axis(unit, edges[0], edges[-1], "length of pause", log=True)
    content.chart = Chart(x_axis, Axis("count", levels.min(), levels.max(), log=True), layers, target=target)
    content.legend = [entry for entry, _ in kinds]
    limits = [Column("from", "From", unit, bounds[:-1]), Column("under", "Under", unit, bounds[1:])]
    keys = ["census" if entry.colour == "census" else entry.text for entry, _ in kinds]
    by_kind = [
        Column(f"kind/{key}", entry.text, "count", own, header=key)
        for key, (entry, _), own in zip(keys, kinds, counts, strict=True)
    ]
    content.rows = lambda: Table([*limits, Column("pauses", "Pauses", "count", totals), *by_kind])
    return content


def size_column(run: Run, track: Track) -> str | None:
    """Return the size that a collection's length can be set against."""
    return next((name for name in ("copied", "live", "before") if pauses(run, track.id).records(name)), None)


def by_size(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "copied")
    name = track and size_column(run, track)
    if not (track and name and (kinds := _by_kind(run, track, selection, "duration", name))):
        return lacking(content, "sizes and times") if track else content
    stops, rows = pauses(run, track.id), np.sort(np.concatenate([rows for _, rows in kinds]))
    sizes, durations, numbers = stops[name], stops["duration"], stops["number"]
    largest, longest = max(float(sizes[rows].max()), 1), max(float(durations[rows].max()), 1e-9)
    layers, drawn = [], np.zeros(0, int)
    for entry, own in kinds:
        grid = np.full((_GRID_COLUMNS + 1, _GRID_ROWS + 1), -1)
        across, up = sizes[own].clip(0) / largest * _GRID_COLUMNS, durations[own].clip(0) / longest * _GRID_ROWS
        grid[across.astype(int), up.astype(int)] = own
        drawn = np.concatenate([drawn, kept := grid[grid >= 0]])
        layers.append(Layer("points", entry.colour or "major", sizes[kept].astype(float), durations[kept]))

    def target(x: float, y: float, _reach: float) -> Target:
        row = drawn[np.hypot((sizes[drawn] - x) / largest * 4, (durations[drawn] - y) / longest).argmin()]
        tip = f"{units.exact(durations[row], track.pause_unit)}\n{name}: {units.exact(sizes[row], track.size_unit)}"
        return Target(tip, setting(moment=Moment(track.id, float(stops.start[row]), int(numbers[row]))))

    x_axis = Axis(track.size_unit, 0, largest * 1.02, name)
    content.chart = Chart(x_axis, Axis(track.pause_unit, 0, longest), layers, target=target)
    content.legend = [entry for entry, _ in kinds]
    size = Column(name, name, track.size_unit, sizes[rows].astype(float), header=name)

    def exported() -> Table:
        kind = np.empty(len(stops), object)
        for entry, own in kinds:
            kind[own] = entry.text
        lengths = Column("pause", "Pause", track.pause_unit, durations[rows])
        return Table([size, lengths, Column("kind", "Kind", "text", kind[rows])])

    content.rows = exported
    return content


def utilisation(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "utilisation")
    if not (track and (curve := utilisation_curve(run, PauseFilter.of(selection, track.id)))):
        return lacking(content, "place on a clock") if track else content
    (windows, shares), x = curve, np.log10(curve[0])

    def target(at: float, *_: float) -> Target:
        window = units.brief(windows[nearest(x, at)], track.pause_unit)
        return Target(f"In every window of {window} the program had at least {shares[nearest(x, at)]:.1%}")

    content.subtitle = "the least share of any window of this length that was left to the program"
    x_axis = Axis(track.pause_unit, x[0], x[-1], "window", log=True)
    content.chart = Chart(x_axis, Axis("share", 0, 1), [Layer("line", "accent", x, shares)], target=target)
    least = Column("utilisation", "Minimum utilisation", "share", shares, help=GLOSSARY["utilisation"])
    content.rows = lambda: Table([Column("window", "Window", track.pause_unit, windows), least])
    return content
