"""Both runs in one chart: their memory as two curves, and their pauses as two sets of points."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.focus import charted_grouping, highlighted_bands
from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.analysis.metadata import main_track, metadata, tracks
from viewer.data.analysis.pauses.stops import PauseFilter, counted_pauses, has_timed_pauses, pauses
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.array_types import Amounts, Times
from viewer.data.arrays import nearest
from viewer.data.comparing.matching import counts_census_pauses
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Content, LegendEntry
from viewer.views.content.charts import Axis, Layer
from viewer.views.content.common import Colour, Target
from viewer.views.content.tables import Column, Table
from viewer.views.pauses.picking import pause_word
from viewer.views.time_axis import tallest, time_chart

_COLOURS: dict[str, Colour] = {"old": "line1", "new": "line0"}
_HEAP_MEASURES = ("live", "used", "reserved", "resident")  # The first that both runs have is drawn.


class Side(NamedTuple):
    """One of the two runs, with the selection in its own terms."""

    name: str  # "old" or "new"
    run: Run
    selection: Selection


class _Curve(NamedTuple):
    """What is drawn of one run."""

    side: str
    track: Track
    times: Times
    values: Amounts
    unit: str


def memory_of_both(sides: Sequence[Side], selection: Selection) -> Content:
    """Return the live heap of both runs, or the selected part of it. It is empty unless they can share their axes."""
    is_picked = bool(selection.subjects or selection.search)
    shorten = metadata(sides[0].run).vocabulary.shorten
    name = shorten(selection.subjects[-1].name) if selection.subjects else f"“{selection.search}”"
    wholes = [whole for side in sides if (whole := _census_curve(side))]
    if len(wholes) < len(sides):
        content = _heap_sizes(sides)
        content.subtitle = f"of the whole heap: the runs have no censuses to show {name} in" if is_picked else ""
        return content
    parts = [_selected_curve(side) for side in sides]
    if not any(parts):
        content = _chart_of("both-heap", "Live heap", "line", wholes)
        content.subtitle = f"of the whole heap: no census has {name}" if is_picked else ""
        return content
    absent = [whole._replace(values=np.zeros(len(whole.times))) for whole in wholes]
    drawn = [part or nothing for part, nothing in zip(parts, absent, strict=True)]
    content = _chart_of("both-heap", "Live heap", "line", drawn)
    content.subtitle = f"of {name}"
    return content


def pauses_of_both(sides: Sequence[Side], selection: Selection) -> Content:
    """Return the selected pauses of both runs. It is empty unless both have timed pauses on one kind of clock."""
    curves, with_censuses = [], counts_census_pauses(*(unfolded(side.run) for side in sides))
    for name, run, own in sides:
        if not ((track := main_track(run)) and has_timed_pauses(run, track)):
            return Content("both-pauses", "GC pauses")
        stops = pauses(run, track.id)
        wanted = PauseFilter.of(own, track.id)._replace(with_censuses=with_censuses)
        counted = counted_pauses(run, wanted) & ~np.isnan(stops["duration"])
        curves.append(_Curve(name, track, stops.start[counted], stops["duration"][counted], track.pause_unit))
    content = _chart_of("both-pauses", "GC pauses", "points", curves)
    only = f"only {pause_word(sides[0].run, selection.pause_filter.name)}" if selection.pause_filter else ""
    content.subtitle = " · ".join(filter(None, (only, "" if with_censuses else "without censuses")))
    return content


def _census_curve(side: Side) -> _Curve | None:
    if not (groups := charted_grouping(side.run, side.selection)):
        return None
    census = groups.census
    return _Curve(side.name, tracks(side.run)[census.track], census.times, census.totals, census.unit)


def _selected_curve(side: Side) -> _Curve | None:
    groups, whole = charted_grouping(side.run, side.selection), _census_curve(side)
    bands = highlighted_bands(side.run, groups.census.id, side.selection) if groups else None
    return whole._replace(values=groups.census.curve(bands)) if groups and whole and bands is not None else None


def _heap_sizes(sides: Sequence[Side]) -> Content:
    for measure in _HEAP_MEASURES:
        curves = []
        for name, run, _ in sides:
            if (track := main_track(run)) and has_samples(run, track, measure):
                times, sizes = heap_samples(run, track.id, measure)
                curves.append(_Curve(name, track, times, sizes, track.size_unit))
        if len(curves) == len(sides):
            title = units.sentence_case(metadata(sides[0].run).term(measure))
            return _chart_of("both-heap", title, "line", curves)
    return Content("both-heap", "Heap")


def _chart_of(view: str, title: str, kind: Literal["line", "points"], curves: list[_Curve]) -> Content:
    share_axes = len({(curve.track.axis_name, curve.track.time_unit, curve.unit) for curve in curves}) == 1
    is_one_moment = kind == "line" and all(len(curve.times) < 2 for curve in curves)
    if not share_axes or is_one_moment:
        return Content(view, title)
    track, unit = max((curve.track for curve in curves), key=lambda track: track.stop), curves[0].unit
    y = Axis(unit, 0, max(float(curve.values.max(initial=0)) for curve in curves))
    chart = time_chart(track, Selection().showing(time_of_day=False), y, [])
    chart.track, chart.x.low = None, min(curve.track.start for curve in curves)
    drawn = [_reduced(curve, chart.x) for curve in curves if len(curve.times)]
    for curve in drawn:
        shape = kind if len(curve.times) > 1 else "points"
        weight: Literal["heavy"] | None = "heavy" if shape == "line" else None
        chart.layers.append(Layer(shape, _COLOURS[curve.side], x=curve.times, y=curve.values, weight=weight))

    def target(x: float, _y: float, _reach: float) -> Target:
        lines = []
        for curve in drawn:
            at = nearest(curve.times, x)
            lines.append(f"{curve.side}: {units.exact(curve.values[at], unit)} at {track.when(curve.times[at])}")
        return Target("\n".join(lines))

    chart.target = target
    legend = [LegendEntry(curve.side, _COLOURS[curve.side]) for curve in curves]
    return Content(view, title, chart=chart, legend=legend, rows=lambda: _rows(curves))


def _reduced(curve: _Curve, x: Axis) -> _Curve:
    kept = tallest(curve.times, curve.values, x.low, x.high)
    return curve._replace(times=curve.times[kept], values=curve.values[kept].astype(float))


def _rows(curves: list[_Curve]) -> Table:
    track, sides = curves[0].track, [curve.side for curve in curves for _ in curve.times]
    times = np.concatenate([curve.times for curve in curves])
    values = np.concatenate([curve.values for curve in curves])
    return Table(
        [
            Column("run", "Run", "text", sides),
            Column("time", "Time", track.time_unit, times, header=track.axis_name),
            Column("value", "Value", curves[0].unit, values),
        ]
    )
