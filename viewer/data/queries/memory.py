"""Where the memory went: the heap's own measures together."""

from collections.abc import Collection

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.content import Axis, Chart, Column, Content, Layer, Lazy, Table, Target
from viewer.data.index.about import about
from viewer.data.index.readings import MEASURES, heap_measures, readings
from viewer.data.index.tracks import Track
from viewer.data.queries.shared.annotations import add_cursors, add_markers
from viewer.data.queries.shared.focus import current_track, nearest, offered_breakdowns, range_on
from viewer.data.queries.shared.time_axis import tallest, time_chart, visible
from viewer.data.run import Run
from viewer.data.selection import Moment, Range, Selection, setting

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
