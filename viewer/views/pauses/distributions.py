"""How the pauses are spread: a histogram of their lengths, length against size, and minimum utilisation."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.pauses.metrics import utilisation_curve
from viewer.data.analysis.pauses.stops import PauseFilter, counted_pauses, pauses
from viewer.data.analysis.selection import Moment, Selection, setting
from viewer.data.array_types import Amounts, Counts, Durations, Rows, Shares
from viewer.data.arrays import nearest
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Content, LegendEntry
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Table
from viewer.views.glossary import GLOSSARY
from viewer.views.pauses.bars import categories, legend_entry
from viewer.views.pauses.statistics import lacking, pause_content

_BINS_PER_DECADE = 6
_ASPECT = 4  # about how many times wider than high the chart is
_GRID_COLUMNS, _GRID_ROWS = 300, 100  # One point is drawn in each cell, since more would only cover each other.


class _Kind(NamedTuple):
    """The pauses of one kind, with its recorded name for exports and its entry in the legend."""

    name: str
    entry: LegendEntry
    rows: Rows


def _by_kind(run: Run, track: Track, selection: Selection, *needed: str) -> list[_Kind]:
    """Return the rows of each kind's counted pauses, leaving out those that lack a `needed` column."""
    wanted, stops = PauseFilter.of(selection, track.id), pauses(run, track.id)
    is_lacking = np.isnan([stops[name] for name in needed]).any(axis=0)
    is_usable = counted_pauses(run, wanted) & ~is_lacking
    kinds = []
    for kind in categories(run, wanted.whole_run, "kind"):
        rows = kind.rows[is_usable[kind.rows]]
        if len(rows):
            kinds.append(_Kind(kind.name, legend_entry(run, kind, wanted), rows))
    return kinds


def _binned(durations_by_kind: list[Durations]) -> tuple[Amounts, Counts]:
    """Return the logarithms of the bins' edges, and a row of counts for each kind."""
    shortest = min((float(own[own > 0].min()) for own in durations_by_kind if own.any()), default=1e-3)
    bins_by_kind = []
    for durations in durations_by_kind:
        # Pauses that were rounded to nothing go in the bin below the shortest.
        decades = np.log10(np.maximum(durations, shortest / 2))
        bins_by_kind.append(np.floor(decades * _BINS_PER_DECADE + 1e-9).astype(int))
    first = min(int(bins.min()) for bins in bins_by_kind)
    stop = max(int(bins.max()) for bins in bins_by_kind) + 1
    edges = np.arange(first, stop + 1) / _BINS_PER_DECADE
    counts = [np.bincount(bins - first, minlength=stop - first) for bins in bins_by_kind]
    return edges, np.array(counts, float)


def histogram(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "histogram")
    if track is None or not (kinds := _by_kind(run, track, selection, "duration")):
        return lacking(content, "times") if track else content
    unit = track.pause_unit
    durations = [pauses(run, track.id)["duration"][kind.rows] for kind in kinds]
    edges, counts = _binned(durations)
    totals = counts.sum(axis=0)
    bounds = 10**edges
    if any((own == 0).any() for own in durations):
        bounds[0] = 0
    stacked_counts = np.vstack([np.zeros(len(totals)), counts.cumsum(axis=0)])
    # On a log scale, so that the one long pause shows beside ten thousand short ones.
    levels = np.log10(np.maximum(stacked_counts, 0.5))
    layers = [
        Layer("boxes", kind.entry.colour or "major", x=edges[:-1], x2=edges[1:], y=top, base=base)
        for kind, top, base in zip(kinds, levels[1:], levels[:-1], strict=True)
    ]

    def target(x: float, *_: float) -> Target:
        at = nearest((edges[:-1] + edges[1:]) / 2, x)
        low, high = (units.brief(bound, unit) for bound in bounds[at : at + 2])
        return Target(f"{units.plural(totals[at], 'pause')} of {low} to {high}")

    x_axis = Axis(unit, edges[0], edges[-1], "length of pause", log=True)
    content.chart = Chart(x_axis, Axis("count", levels.min(), levels.max(), log=True), layers, target=target)
    content.legend = [kind.entry for kind in kinds]
    limits = [Column("from", "From", unit, bounds[:-1]), Column("under", "Under", unit, bounds[1:])]
    keys = ["census" if kind.entry.colour == "census" else kind.name for kind in kinds]
    by_kind = [
        Column(f"kind/{key}", kind.entry.text, "count", own, header=key)
        for key, kind, own in zip(keys, kinds, counts, strict=True)
    ]
    content.rows = lambda: Table([*limits, Column("pauses", "Pauses", "count", totals), *by_kind])
    return content


def size_column(run: Run, track: Track) -> str | None:
    """Return the size that a collection's length can be set against."""
    return next((name for name in ("copied", "live", "before") if pauses(run, track.id).records(name)), None)


def _one_for_each_cell(rows: Rows, across: Shares, up: Shares) -> Rows:
    """Return one of the rows in each cell of a grid over the chart."""
    grid = np.full((_GRID_COLUMNS + 1, _GRID_ROWS + 1), -1)
    column = (across.clip(0) * _GRID_COLUMNS).astype(int)
    line = (up.clip(0) * _GRID_ROWS).astype(int)
    grid[column, line] = rows
    return np.asarray(grid[grid >= 0])


def by_size(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "copied")
    name = track and size_column(run, track)
    if not (track and name and (kinds := _by_kind(run, track, selection, "duration", name))):
        return lacking(content, "sizes and times") if track else content
    stops = pauses(run, track.id)
    sizes, durations, numbers = stops[name], stops["duration"], stops["number"]
    rows = np.sort(np.concatenate([kind.rows for kind in kinds]))
    largest = max(float(sizes[rows].max()), 1)
    longest = max(float(durations[rows].max()), 1e-9)
    layers, drawn = [], np.zeros(0, int)
    for _, entry, own in kinds:
        kept = _one_for_each_cell(own, across=sizes[own] / largest, up=durations[own] / longest)
        drawn = np.concatenate([drawn, kept])
        layers.append(Layer("points", entry.colour or "major", x=sizes[kept].astype(float), y=durations[kept]))

    def target(x: float, y: float, _reach: float) -> Target:
        across = (sizes[drawn] - x) / largest * _ASPECT
        up = (durations[drawn] - y) / longest
        row = drawn[np.hypot(across, up).argmin()]
        tip = f"{units.exact(durations[row], track.pause_unit)}\n{name}: {units.exact(sizes[row], track.size_unit)}"
        return Target(tip, setting(moment=Moment(track.id, float(stops.start[row]), int(numbers[row]))))

    x_axis = Axis(track.size_unit, 0, largest * 1.02, name)
    content.chart = Chart(x_axis, Axis(track.pause_unit, 0, longest), layers, target=target)
    content.legend = [kind.entry for kind in kinds]
    size = Column(name, name, track.size_unit, sizes[rows].astype(float), header=name)

    def exported() -> Table:
        kind = np.empty(len(stops), object)
        for each in kinds:
            kind[each.rows] = each.name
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
        share = units.at_least(shares[nearest(x, at)], "share")
        return Target(f"In every window of {window} the program had at least {share}")

    content.subtitle = "the least share of any window of this length that was left to the program"
    x_axis = Axis(track.pause_unit, x[0], x[-1], "window", log=True)
    content.chart = Chart(x_axis, Axis("share", 0, 1), [Layer("line", "accent", x, shares)], target=target)
    least = Column("utilisation", "Minimum utilisation", "share", shares, help=GLOSSARY["utilisation"])
    content.rows = lambda: Table([Column("window", "Window", track.pause_unit, windows), least])
    return content
