"""Counters over time: a track for each topic, or for one counter alone. The heap's sizes make one more."""

from functools import partial

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached
from viewer.data.analysis.live.heap import heap_samples, sampled_levels
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.selection import Moment, Selection, setting, showing_track
from viewer.data.analysis.timeline.counters import Counter, Readings, counter_values, counters, readings, topic_key
from viewer.data.arrays import between, nearest
from viewer.data.findings.advice import advise
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.content.charts import Axis, Chart, Layer, RowLabel
from viewer.views.content.common import Colour, Lazy, Target
from viewer.views.content.tables import Column, Table
from viewer.views.glossary import defined
from viewer.views.heap.sizes import heap_sizes
from viewer.views.palette import LINE_COLOURS
from viewer.views.time_axis import mark_moment, tallest, time_chart, visible

_MOST_LINES = 6
_MOST_POINTS = 60  # A line with no more readings than this shows each as a point.
_MOST_IN_A_PICTURE = 12


def counter_key(counter: Counter) -> str:
    """Return the key of the track that has this counter alone."""
    return f"counter/{counter.topic}/{counter.name}"


@cached
def topics(run: Run, track: int) -> dict[str, list[Counter]]:
    """Return the counters that share a chart, by the key of their track. Those that are always 0 are in none."""
    grouped: dict[str, list[Counter]] = {}
    for counter in counters(run, track):
        if counter.value:
            grouped.setdefault(topic_key(counter.topic, counter.unit), []).append(counter)
    return grouped


@cached
def _line_colours(run: Run, track: int) -> dict[int, Colour]:
    """Return each counter's colour. Those that are plotted by default come first, and so get different ones."""
    usual = metadata(run).vocabulary.plotted_topics
    ranked = sorted(counters(run, track), key=lambda counter: (not counter.value, counter.topic not in usual))
    return {counter.id: LINE_COLOURS[rank % len(LINE_COLOURS)] for rank, counter in enumerate(ranked)}


def _line_chart(
    track: Track, selection: Selection, unit: str, lines: dict[str, tuple[Colour, Readings]], *, as_bars: bool = False
) -> Chart:
    chart = time_chart(track, selection, Axis(unit, 0, 0), [])
    mark_moment(selection, chart)
    for colour, (times, values) in lines.values():
        drawn = tallest(times, values, *visible(track, selection))
        x, y = times[drawn], values[drawn]
        if as_bars:
            chart.layers.append(
                Layer("bars", colour, x, y, np.zeros(len(x)), x + y if unit == track.time_unit else None)
            )
        else:
            chart.layers += [Layer("line", colour, x, y), *[Layer("points", colour, x, y)] * (len(x) <= _MOST_POINTS)]
        chart.y.high = max(chart.y.high, float(values[drawn].max(initial=0)))

    def target(x: float, _y: float, _reach: float) -> Target:
        tips = [
            f"{name}: {units.exact(values[at := nearest(times, x)], unit)} at {track.when(times[at])}"
            for name, (_, (times, values)) in lines.items()
            if len(times)
        ]
        return Target("\n".join(tips), setting(moment=Moment(track.id, x)))

    chart.target = target
    return chart


def _reading(line: Readings, unit: str, time: float) -> str:
    """Return the figure of a line that is nearest a time."""
    times, values = line
    return units.brief(values[nearest(times, time)] if len(times) else None, unit)


def counter_track(run: Run, track: Track, selection: Selection, key: str, plotted: list[Counter]) -> Content:
    """Return a line for each of the largest of these counters, which have one unit."""
    largest, colours = sorted(plotted, key=lambda counter: -counter.value)[:_MOST_LINES], _line_colours(run, track.id)
    lines = {counter.name: (colours[counter.id], readings(run, track.id, counter.id)) for counter in largest}
    as_bars, topic = plotted[0].topic in metadata(run).vocabulary.event_topics, units.sentence_case(plotted[0].topic)
    chart = _line_chart(track, selection, plotted[0].unit, lines, as_bars=as_bars)
    chart.caption = topic
    span = selection.range_on(track.id)
    values = {counter.id: counter.value for counter in (counter_values(run, track.id, span) if span else plotted)}
    for level, counter in enumerate(largest):
        figure = f"{'total' if counter.adds else 'highest'} {units.brief(values.get(counter.id), counter.unit)}"
        menu = [("Plot This Counter Alone", showing_track(counter_key(counter), shown=True))] * (len(plotted) > 1)
        target = Target(f"{counter.name}\n{metadata(run).explain(counter.name)}".strip(), menu=menu)
        colour, own = lines[counter.name]
        reading = None if as_bars else partial(_reading, own, counter.unit)
        chart.row_labels.append(RowLabel(counter.name, [(None, figure)], target, level, colour, reading=reading))
    view = "-".join(filter(str.isalnum, key.lower().replace("/", " ").split()))
    return Content(view, topic, chart=chart, rows=lambda: _rows(run, track, selection, plotted))


def heap_size_track(run: Run, track: Track, selection: Selection) -> Content:
    measures, span = sampled_levels(run, track), selection.range_on(track.id)
    lines: dict[str, tuple[Colour, Readings]] = {
        metadata(run).term(measure): (measure, Readings(*heap_samples(run, track.id, measure)))
        for measure in measures
        if measure in ("live", "used", "reserved", "resident")
    }
    chart = _line_chart(track, selection, track.size_unit, lines)
    chart.caption = "Heap size"
    for level, (name, (colour, (times, sizes))) in enumerate(lines.items()):
        peak = np.fmax.reduce(sizes[between(times, span.start, span.stop)] if span else sizes, initial=np.nan)
        target = Target(f"{name}\n{defined(run, str(colour))}".strip())
        figures = [(None, f"highest {units.brief(peak, track.size_unit)}")]
        reading = partial(_reading, Readings(times, sizes), track.size_unit)
        chart.row_labels.append(RowLabel(name, figures, target, level, colour, reading=reading))
    return Content("memory", "Heap size", chart=chart, rows=lambda: heap_sizes(run, selection).exported() or Table([]))


def all_counters(run: Run, selection: Selection) -> Content:
    """Return every counter, for an export: its readings as rows, and its topic's track in a picture."""
    track = current_track(run, selection)
    if not (track and (known := counters(run, track.id))):
        return Content("counters", "Counters", hint=advise(run, "no_counters", fallback="No counters were recorded."))
    grouped = topics(run, track.id) or {counter_key(known[0]): known[:1]}
    drawn = [counter_track(run, track, selection, *topic) for topic in list(grouped.items())[:_MOST_IN_A_PICTURE]]
    return Content("counters", "Counters", tracks=drawn, rows=lambda: _rows(run, track, selection, known))


def _rows(run: Run, track: Track, selection: Selection, listed: list[Counter]) -> Table:
    span, parts = selection.range_on(track.id), [readings(run, track.id, counter.id) for counter in listed]
    inside = [between(part.times, span.start, span.stop) if span else slice(None) for part in parts]
    times = [part.times[own] for part, own in zip(parts, inside, strict=True)]
    values = np.concatenate([part.values[own] for part, own in zip(parts, inside, strict=True)])
    owner = np.repeat(np.arange(len(listed)), [len(own) for own in times])
    return Table(
        [
            Column("time", "Time", track.time_unit, np.concatenate(times), header=track.axis_name),
            Column("topic", "Topic", "text", Lazy(len(owner), lambda row: listed[owner[row]].topic)),
            Column("name", "Counter", "text", Lazy(len(owner), lambda row: listed[owner[row]].name)),
            Column("value", "Value", "mixed", values, units=np.array([c.unit for c in listed], object)[owner].tolist()),
        ]
    )
