"""Phases, reasons, sizes and counters of the selected pause or range."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.advice import advise
from viewer.data.analysis.database import cached_recent, strings
from viewer.data.analysis.events import counter_values
from viewer.data.analysis.metadata import current_track, metadata, tracks
from viewer.data.analysis.pauses import PauseFilter, counted_pauses, pauses, phases
from viewer.data.analysis.selection import Selection, Subject, displaying, setting
from viewer.data.arrays import Array, ratio
from viewer.data.model.track import Track
from viewer.data.model.tree import children_finder
from viewer.data.run import Run
from viewer.views.content import Axis, Chart, Choice, Column, Content, Layer, Outline, Switch, Table, Target

_MOST_BARS = 24
_PHASES = "Phases"
_TIMES = {"duration": "Pause", "wait": "Waiting to stop", "budget": "Budget"}
_SIZES = {"before": "Heap before", "live": "Live after", "copied": "Copied", "reclaimed": "Reclaimed"}
#: The topic and unit of a printed total, by how its name ends.
_TOTALS = {"_cpu_seconds": ("CPU time", "seconds"), "_seconds": ("Time", "seconds"), "_bytes": ("Sizes", "bytes")}


class Detail(NamedTuple):
    topic: str
    name: str
    value: float = np.nan
    unit: str = "count"
    filter: Subject | None = None  # for the pauses that it is about


def selected_pause(run: Run, track: Track, selection: Selection) -> int | None:
    moment = selection.moment_on(track.id)
    return pauses(run, track.id).row_of(moment.pause) if moment and track.pauses else None


def _title(run: Run, track: Track, row: int) -> str:
    stops = pauses(run, track.id)
    flags = [flag for flag in ("aborted", "nested") if stops[flag][row]] + ["with census"] * bool(stops["census"][row])
    return ", ".join([f"{stops.text('kind', row) or 'pause'} at {track.when(stops.start[row])}", *flags])


def _causes(run: Run, track: Track, row: int) -> list[str]:
    return [text for name in ("reason", "scope", "collector") if (text := pauses(run, track.id).text(name, row))]


def _phase_details(run: Run, track: Track, among: Array) -> list[Detail]:
    times = phases(run, track.id).time_by_phase(among)
    return [Detail(_PHASES, strings(run)[phase], time, track.pause_unit) for phase, time in times.items()]


def _pause_details(run: Run, track: Track, row: int) -> tuple[list[Detail], list[Detail]]:
    """Return one pause's phases, and its own times and sizes."""
    stops = pauses(run, track.id)
    own = [Detail("Times", title, stops[name][row], track.pause_unit) for name, title in _TIMES.items()]
    own += [Detail("Sizes", title, stops[name][row], track.size_unit) for name, title in _SIZES.items()]
    own.append(Detail("Parallel work", "Work balance", stops["balance"][row], "share"))
    return _phase_details(run, track, np.arange(len(stops)) == row), [d for d in own if not np.isnan(d.value)]


def pause_in_brief(run: Run, track: Track, row: int) -> Table:
    """Return one pause's cause, length, longest phases and sizes, to stand beside the timeline."""
    parts, own = _pause_details(run, track, row)
    longest = sorted((phase for phase in parts if "/" not in phase.name), key=lambda phase: -phase.value)[:4]
    lines = [*(Detail("", cause) for cause in _causes(run, track, row)[:1]), *own[:1], *longest, *own[1:]]
    names = Column("name", units.sentence_case(_title(run, track, row)), "text", [line.name for line in lines])
    return Table([names, _values(lines, "")], target=lambda at: _target(run, lines[at]))


@cached_recent
def _range_details(run: Run, wanted: PauseFilter) -> list[Detail]:
    track, lines = tracks(run)[wanted.track], []
    if track.pauses:
        stops, counted = pauses(run, track.id), counted_pauses(run, wanted)
        lines += _phase_details(run, track, counted)
        weights = np.nan_to_num(stops["duration"][counted]) if stops.records("duration") else None
        topic, unit = ("Pauses", "count") if weights is None else ("Pause time", track.pause_unit)
        for dimension in filter(stops.records, ("reason", "scope", "collector", "kind")):
            ids = stops[dimension][counted] + 1
            totals, present = np.bincount(ids, weights), np.bincount(ids) > 0
            for id_ in (id_ for id_ in np.argsort(-totals) if id_ and present[id_]):
                name = strings(run)[id_ - 1]
                lines.append(Detail(f"{topic} by {dimension}", name, totals[id_], unit, Subject(dimension, name)))
        for name in filter(stops.records, ("copied", "reclaimed")):
            lines.append(Detail("Sizes", _SIZES[name], float(np.nansum(stops[name][counted])), track.size_unit))
    elif "gc_count" in track.totals and not track.periods:  # A summary has nothing but its totals.
        for name, value in track.totals.items():
            if ending := next(filter(name.endswith, _TOTALS), None):
                lines.append(
                    Detail(_TOTALS[ending][0], name.removesuffix(ending).replace("_", " "), value, _TOTALS[ending][1])
                )
    counters = counter_values(run, track.id, wanted.range)
    return lines + [Detail(c.topic if c.adds else f"{c.topic} (largest)", c.name, c.value, c.unit) for c in counters]


def details(run: Run, selection: Selection) -> Content:
    track, subtitle = current_track(run, selection), "whole run"
    lines, chartable = list[Detail](), list[str]()
    if track and (row := selected_pause(run, track, selection)) is not None:
        counters = counter_values(run, track.id, None, int(pauses(run, track.id)["number"][row]))
        parts, own = _pause_details(run, track, row)
        lines = parts + own + [Detail(c.topic, c.name, c.value, c.unit) for c in counters]
        subtitle = " · ".join([_title(run, track, row), *_causes(run, track, row)])
    elif track:
        lines = _range_details(run, PauseFilter.of(selection, track.id))
        subtitle = "in range" if selection.range_on(track.id) else subtitle
        # The tree pane has the phases and causes of a range, so the chart opens on the largest other topic.
        chartable = [line.topic for line in lines if line.topic != _PHASES and not line.filter]
    if not lines:
        hint = advise(run, "no_pauses", fallback="Nothing is recorded here.")
        return Content("details", "Details", subtitle, hint=hint)
    topics = list(dict.fromkeys(line.topic for line in lines))
    usual = max(topics, key=lambda name: chartable.count(name) if chartable.count(name) > 1 else 0)
    topic = selection.display.topic if selection.display.topic in topics else usual
    bars = [line for line in lines if line.topic == topic and (topic != _PHASES or "/" not in line.name)]
    with_several = [name for name in topics if sum(line.topic == name for line in lines) > 1]
    switch = Switch(
        "Chart", [Choice(name, name == topic, displaying(topic=name)) for name in with_several], inline_limit=0
    )
    table = _table(run, lines, sorted(topics, key=lambda name: name != topic))
    return Content("details", "Details", subtitle, table, _bar_chart(run, bars[:_MOST_BARS]), switches=[switch])


def _values(lines: list[Detail], title: str) -> Column:
    values = np.array([line.value for line in lines], float)
    return Column("value", title, "mixed", values, units=[line.unit for line in lines], missing=lambda _: "")


def _table(run: Run, lines: list[Detail], topics: list[str]) -> Table:
    """Return each topic as a heading over its rows, whose bars are scaled to its largest."""
    rows, parent, largest = list[Detail](), list[int](), list[float]()
    for topic in topics:
        own = [line for line in lines if line.topic == topic]
        parent += [-1] + [len(rows)] * len(own)
        largest += [max(abs(line.value) for line in own)] * (len(own) + 1)
        rows += [Detail(topic, topic), *own]
    values, outline = _values(rows, "Value"), Outline(np.array(parent), children_finder(np.array(parent)), headed=True)
    values.bar, values.fill = "time", ratio(values.numbers, np.array(largest))
    names = Column("name", "Name", "text", [row.name for row in rows])
    of_topic = Column("topic", "Topic", "text", [row.topic for row in rows], shown=False)
    return Table([names, of_topic, values], outline=outline, target=lambda row: _target(run, rows[row]))


def _target(run: Run, detail: Detail) -> Target:
    value = "" if np.isnan(detail.value) else units.exact(detail.value, detail.unit)
    tip = "\n".join(filter(None, (detail.name, value, metadata(run).explain(detail.name.rpartition("/")[2]))))
    only = setting(pause_filter=detail.filter)
    return Target(tip, open=only, menu=[("Show Only These Pauses", only)]) if detail.filter else Target(tip)


def _bar_chart(run: Run, bars: list[Detail]) -> Chart | None:
    if len(bars) < 2:
        return None
    places, values = np.arange(len(bars), dtype=float), np.array([bar.value for bar in bars], float)
    layer = Layer("boxes", "minor", places - 0.4, values.clip(0), values.clip(max=0), places + 0.4)
    x_axis = Axis("count", -0.6, len(bars) - 0.4, names=[bar.name for bar in bars])
    chart = Chart(x_axis, Axis(bars[0].unit, min(values.min(), 0), values.max()), [layer])
    chart.target = lambda at, *_: _target(run, bars[min(max(round(at), 0), len(bars) - 1)])
    return chart
