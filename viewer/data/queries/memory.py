"""Where the memory went: the heap's own measures together, and the rate of allocation."""

from collections.abc import Collection

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array, ratio
from viewer.data.content import Axis, Chart, Column, Content, Layer, Lazy, Table, Target
from viewer.data.index.about import Track, about
from viewer.data.index.pauses import MEASURES, heap_measures, periods, readings
from viewer.data.queries.annotations import add_cursors, add_markers
from viewer.data.queries.focus import current_track, nearest, offered_breakdowns, range_on, tallest, time_chart, visible
from viewer.data.run import Run
from viewer.data.selection import Moment, Range, Selection, setting

_RATE_STEPS = 200
_FEW_READINGS = 60
_PRINTED = {
    "live": "max_live_bytes",
    "reserved": "max_reserved_bytes",
    "slop": "max_slop_bytes",
    "fragmentation": "fragmentation_bytes",
}


def _measures(run: Run, track: Track | None) -> list[str]:
    return [measure for measure in heap_measures(run, track.id) if measure in MEASURES] if track else []


def _within(times: Array, chosen: Range | None) -> slice:
    return (
        slice(np.searchsorted(times, chosen.start), np.searchsorted(times, chosen.stop, "right"))
        if chosen
        else slice(None)
    )


def add_lines(run: Run, track: Track, selection: Selection, chart: Chart, wanted: Collection[str]) -> None:
    for measure in (measure for measure in _measures(run, track) if measure in wanted) if wanted else ():
        times, sizes = readings(run, track.id, measure)
        drawn = tallest(times, sizes, *visible(track, selection))
        chart.layers.append(Layer("line", measure, times[drawn], sizes[drawn]))
        if len(drawn) <= _FEW_READINGS:
            chart.layers.append(Layer("points", measure, times[drawn], sizes[drawn]))
        chart.y.high = max(chart.y.high, float(sizes[drawn].max(initial=0)))


def memory(run: Run, selection: Selection) -> Content:
    track, words = current_track(run, selection), about(run)
    measures = _measures(run, track)
    hint = None if offered_breakdowns(run, selection) else words.advice("no_census", fallback="No census was recorded.")
    if not (track and measures):
        printed = {m: track.totals[name] for m, name in _PRINTED.items() if name in track.totals} if track else {}
        side = _legend(run, list(printed), np.array(list(printed.values())), "bytes", "Peak") if printed else None
        return Content(
            "memory", "Heap size" if side else "Live heap", side=side, hint=hint or words.advice("no_pauses")
        )
    chart = time_chart(track, selection, Axis(track.size_unit, 0, 0), [])
    add_lines(run, track, selection, chart, measures)
    add_markers(run, track, chart)
    add_cursors(run, selection, chart, labelled=False)
    curves = {measure: readings(run, track.id, measure) for measure in measures}
    chosen = range_on(selection, track.id)

    def target(x: float, _y: float, _reach: float) -> Target:
        at = {measure: nearest(times, x) for measure, (times, _) in curves.items()}
        lines = [
            f"{words.measure_word(m)}: {units.exact(sizes[at[m]], track.size_unit)} at {track.when(times[at[m]])}"
            for m, (times, sizes) in curves.items()
        ]
        return Target("\n".join(lines), setting(moment=Moment(track.id, x)))

    def rows() -> Table:
        parts = [(times[_within(times, chosen)], sizes[_within(times, chosen)]) for times, sizes in curves.values()]
        measure = np.repeat(np.arange(len(parts)), [len(times) for times, _ in parts])
        times, sizes = (np.concatenate(column) for column in zip(*parts, strict=True))
        names = Lazy(len(times), lambda row: measures[measure[row]])
        return Table(
            [
                Column("Time", track.time_unit, times),
                Column("Measure", "text", names),
                Column("Size", track.size_unit, sizes),
            ]
        )

    chart.target = target
    peaks = np.array(
        [np.fmax.reduce(sizes[_within(times, chosen)], initial=np.nan) for times, sizes in curves.values()]
    )
    side = _legend(run, measures, peaks, track.size_unit, "Peak in range" if chosen else "Peak")
    return Content("memory", "Heap size", chart=chart, side=side, hint=hint, rows=rows)


def _legend(run: Run, measures: list[str], peaks: Array, unit: str, heading: str) -> Table:
    words = about(run)
    return Table(
        [Column(heading, "text", [words.measure_word(measure) for measure in measures]), Column("", unit, peaks)],
        colour=lambda row: measures[row],
        target=lambda row: Target(f"{units.exact(peaks[row], unit)}\n{words.explain(measures[row])}".strip()),
    )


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
    side = Table(
        [
            Column("In range" if chosen else "Whole run", "text", ["Allocated", "Mean rate", "Highest rate"]),
            Column("", "mixed", figures, units=[unit, f"{unit}/s", f"{unit}/s"]),
        ]
    )
    table = Table([Column("From", "seconds", in_range[0][:-1]), Column("Allocation", f"{unit}/s", in_range[1])])
    return Content("rate", "Allocation rate", "pauses included", chart=chart, side=side, rows=lambda: table)
