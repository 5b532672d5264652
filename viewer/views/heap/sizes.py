"""The heap as a whole: its own measures as lines, and the rate of allocation."""

from collections.abc import Collection

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.focus import offered_breakdowns
from viewer.data.analysis.live.heap import (
    HEAP_LEVELS,
    HeapSamples,
    allocation_curve,
    heap_peak,
    heap_samples,
    sampled_levels,
)
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.selection import Moment, Selection, setting
from viewer.data.arrays import Array, between, nearest
from viewer.data.findings.advice import advise
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Target, coded
from viewer.views.content.tables import QUALITY_MARKS, Column, Table
from viewer.views.glossary import defined
from viewer.views.heap.legends import legend_at, step_at
from viewer.views.time_axis import add_cursors, add_markers, tallest, time_chart, visible

_MOST_POINTS = 60  # A line with no more samples than this shows each as a point.
_RATE_STEPS = 200


def add_lines(run: Run, track: Track, selection: Selection, chart: Chart, measures: Collection[str]) -> None:
    for measure in (measure for measure in sampled_levels(run, track) if measure in measures):
        times, sizes = heap_samples(run, track.id, measure)
        drawn = tallest(times, sizes, *visible(track, selection))
        chart.layers.append(Layer("line", measure, times[drawn], sizes[drawn]))
        if measure == "used":
            chart.layers[:0] = _sawtooth(times, sizes, drawn, *visible(track, selection))
        if len(drawn) <= _MOST_POINTS:
            chart.layers.append(Layer("points", measure, times[drawn], sizes[drawn]))
        chart.y.high = max(chart.y.high, float(sizes[drawn].max(initial=0)))


def _sawtooth(times: Array, sizes: Array, highest: Array, low: float, high: float) -> list[Layer]:
    """Return the band that a sawtooth fills once its teeth are finer than the pixels. Its lower edge says most."""
    lowest = tallest(times, -sizes, low, high)
    if np.array_equal(lowest, highest):
        return []
    starts = np.minimum(times[lowest], times[highest])
    return [Layer("strips", "used", starts[:-1], sizes[highest][:-1], sizes[lowest][:-1], starts[1:])]


def heap_sizes(run: Run, selection: Selection) -> Content:
    track, about = current_track(run, selection), metadata(run)
    if not (track and (measures := sampled_levels(run, track))):
        hint = advise(run, "no_pauses" if offered_breakdowns(run, selection) else "no_census")
        printed = {name: peak.value for name in HEAP_LEVELS if track and (peak := heap_peak(run, track, name))}
        side = _peak_legend(run, track, printed, "bytes", in_range=False) if printed else None
        return Content("memory", "Heap size" if side else "Live heap", side=side, hint=None if side else hint)
    chart = time_chart(track, selection, Axis(track.size_unit, 0, 0), [])
    add_lines(run, track, selection, chart, measures)
    add_markers(run, track, chart)
    add_cursors(run, selection, chart, labelled=False)
    curves, span = {measure: heap_samples(run, track.id, measure) for measure in measures}, selection.range_on(track.id)
    selected = {}
    for measure, (times, sizes) in curves.items():
        inside = between(times, span.start, span.stop) if span else slice(None)
        selected[measure] = HeapSamples(times[inside], sizes[inside])

    def target(x: float, _y: float, _reach: float) -> Target:
        lines = []
        for measure, (times, sizes) in curves.items():
            at = nearest(times, x)
            lines.append(f"{about.term(measure)}: {units.exact(sizes[at], track.size_unit)} at {track.when(times[at])}")
        return Target("\n".join(lines), setting(moment=Moment(track.id, x)))

    chart.target = target
    peaks = {measure: np.fmax.reduce(samples.sizes, initial=np.nan) for measure, samples in selected.items()}
    if not span:
        peaks |= {measure: peak.value for measure in measures if (peak := heap_peak(run, track, measure))}
    side = _peak_legend(run, track, peaks, track.size_unit, in_range=bool(span))

    def side_at(time: float) -> Table:
        there = np.array([sizes[nearest(times, time)] for times, sizes in curves.values()], float)
        return legend_at(side, track.when(time), Column("size", "", track.size_unit, there))

    return Content("memory", "Heap size", chart=chart, side=side, side_at=side_at, rows=lambda: _rows(track, selected))


def _rows(track: Track, curves: dict[str, HeapSamples]) -> Table:
    measures = list(curves)
    measure_of_row = np.repeat(np.arange(len(measures)), [len(samples.times) for samples in curves.values()])
    times, sizes = (np.concatenate(column) for column in zip(*curves.values(), strict=True))
    names = Column("measure", "Measure", "text", coded(measures, measure_of_row))
    return Table(
        [Column("time", "Time", track.time_unit, times), names, Column("size", "Size", track.size_unit, sizes)]
    )


def _peak_legend(run: Run, track: Track | None, peaks: dict[str, float], unit: str, *, in_range: bool) -> Table:
    about, measures = metadata(run), list(peaks)
    names = Column(
        "peak", "Highest in range" if in_range else "Highest", "text", [about.term(name) for name in measures]
    )
    of_run = [track and heap_peak(run, track, measure) for measure in measures]
    marks = [QUALITY_MARKS[peak.quality] if peak else "" for peak in of_run]
    return Table(
        [names, Column("peak_size", "", unit, np.array(list(peaks.values())), marks=marks)],
        colour=lambda row: measures[row],
        target=lambda row: Target(f"{units.exact(peaks[measures[row]], unit)}\n{defined(run, measures[row])}".strip()),
    )


def allocation_rate(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    if not (track and (curve := allocation_curve(run, track))):
        return Content("rate", "Allocation rate", hint=advise(run, "no_pauses", fallback="No rate was recorded."))
    unit, span = f"{curve.unit}/s", selection.range_on(track.id)
    edges = np.linspace(*visible(track, selection), _RATE_STEPS + 1)
    rates = curve.rates(edges)
    steps = Layer("area", "allocated", np.repeat(edges, 2)[1:-1], np.repeat(rates, 2), np.zeros(2 * len(rates)))
    chart = time_chart(track, selection, Axis(unit, 0, float(rates.max())), [steps])
    add_markers(run, track, chart)
    add_cursors(run, selection, chart, labelled=False)
    chart.target = lambda x, *_: Target(f"{units.brief(rates[nearest(edges[:-1], x)], unit)} at {track.when(x)}")

    start, stop = (span.start, span.stop) if span else (track.start, track.stop)
    total, selected_edges = curve.between(start, stop), np.linspace(start, stop, _RATE_STEPS + 1)
    selected_rates = curve.rates(selected_edges)
    with_overhead = "profile_bytes" in track.totals  # A profile's own total, which the tables show, leaves that out.
    names = ["With profiling overhead" if with_overhead else "Allocated", "Mean rate", "Highest rate"]
    figures = np.array([total, total / max(stop - start, 1e-9), selected_rates.max()])
    values = Column("value", "", "mixed", figures, units=[curve.unit, unit, unit])
    side = Table([Column("name", "In range" if span else "Whole run", "text", names), values])
    rows = Table([Column("from", "From", "seconds", selected_edges[:-1]), Column("rate", "Rate", unit, selected_rates)])
    subtitle = "pauses and the profiler's own allocation included" if with_overhead else "pauses included"
    if selection.all_subjects or selection.thread is not None:
        subtitle = f"of the whole program, not the selection · {subtitle}"

    def side_at(time: float) -> Table:
        there = Column("value", "", "mixed", [curve.between(track.start, time), rates[step_at(edges, time)]])
        there.units = [curve.unit, unit]
        return legend_at(Table([Column("name", "", "text", ["So far", "Rate"])]), track.when(time), there)

    return Content("rate", "Allocation rate", subtitle, chart=chart, side=side, side_at=side_at, rows=lambda: rows)
