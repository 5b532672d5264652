"""Phases, reasons and counters of the selected pause or range."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.arrays import ratio
from viewer.data.content import Axis, Chart, Choice, Column, Content, Layer, Outline, Switch, Table, Target
from viewer.data.index.about import about
from viewer.data.index.access import rows, words
from viewer.data.index.cache import cached_recent
from viewer.data.index.pauses import counted, pauses
from viewer.data.index.tracks import Track, tracks
from viewer.data.parents import children_finder
from viewer.data.queries.shared.focus import current_track, range_on
from viewer.data.queries.shared.pause_figures import pause_condition
from viewer.data.run import Run
from viewer.data.selection import Range, Selection, Subject, displaying, setting

_MOST_BARS = 24
_SIZES = {"before": "Heap before", "live": "Live after", "copied": "Copied", "reclaimed": "Reclaimed"}


class Detail(NamedTuple):
    topic: str
    name: str
    value: float
    unit: str
    filter: Subject | None = None


def _own_details(run: Run, track: Track, row: int) -> list[Detail]:
    found = pauses(run, track.id)
    times = {"duration": "Pause", "wait": "Waiting to stop", "budget": "Budget"}
    details = [Detail("Times", title, found[name][row], track.pause_unit) for name, title in times.items()]
    details += [Detail("Sizes", title, found[name][row], track.size_unit) for name, title in _SIZES.items()]
    details.append(Detail("Parallel work", "Work balance", found["balance"][row], "share"))
    return [detail for detail in details if not np.isnan(detail.value)]


def _title(run: Run, track: Track, row: int) -> str:
    found = pauses(run, track.id)
    flags = [flag for flag in ("aborted", "nested") if found[flag][row]] + ["with census"] * bool(found["census"][row])
    return ", ".join([f"{found.word('kind', row) or 'pause'} at {track.when(found.start[row])}", *flags])


def _causes(run: Run, track: Track, row: int) -> list[str]:
    return [word for name in ("reason", "scope", "collector") if (word := pauses(run, track.id).word(name, row))]


def pause_in_brief(run: Run, track: Track, row: int) -> Table:
    """One pause in brief, to stand beside the timeline."""
    details = [Detail("", cause, np.nan, "count") for cause in _causes(run, track, row)[:1]]
    own = _own_details(run, track, row)
    number = int(pauses(run, track.id)["number"][row])
    phases = [d for d in _phases(run, track, "number = ?", number) if "/" not in d.name]
    details += own[:1] + sorted(phases, key=lambda detail: -detail.value)[:4] + own[1:]
    values = Column("", "mixed", np.array([d.value for d in details]), units=[d.unit for d in details])
    values.missing = lambda _: ""
    names = Column(units.sentence_case(_title(run, track, row)), "text", [detail.name for detail in details])
    return Table([names, values], target=lambda at: _target(run, details[at]))


def _phases(run: Run, track: Track, condition: str, *parameters: object) -> list[Detail]:
    if "phases" not in about(run).filled:
        return []
    query = (
        f"SELECT phase, sum(duration) FROM private.phases WHERE track = ? AND {condition} GROUP BY phase ORDER BY phase"
    )
    return [
        Detail("Phases", words(run)[phase], time, track.pause_unit)
        for phase, time in rows(run, query, track.id, *parameters)
    ]


def _counters(run: Run, track: Track, condition: str, *parameters: object, single: bool = False) -> list[Detail]:
    if "counters" not in about(run).filled:
        return []
    query = f"""SELECT topic, name, adds, if(adds, total, most), coalesce(unit, 'count') FROM (
            SELECT counter, sum(value) AS total, max(value) AS most FROM private.counters
            WHERE track = ? AND {condition} GROUP BY counter
        ) JOIN private.counter_kinds USING (counter) WHERE most IS NOT NULL
        ORDER BY min(counter) OVER (PARTITION BY topic), counter"""
    return [
        Detail(topic if adds or single else f"{topic} (largest)", name, value, unit)
        for topic, name, adds, value, unit in rows(run, query, track.id, *parameters)
    ]


@cached_recent
def _range_details(
    run: Run, track_id: int, chosen: Range | None, pause_filter: Subject | None, census_pauses: bool
) -> list[Detail]:
    track, details = tracks(run)[track_id], []
    if track.pauses:
        found = pauses(run, track_id)
        span = found.between(chosen)
        among = counted(run, track_id, pause_filter, census_pauses)[span]
        where = pause_condition(run, track_id, chosen, pause_filter, census_pauses)
        details += _phases(run, track, f"number IN (SELECT number FROM private.pauses WHERE {where})")
        timed = found.records("duration")
        weights = np.nan_to_num(found["duration"][span][among]) if timed else None
        for facet in (facet for facet in ("reason", "scope", "collector", "kind") if found.records(facet)):
            codes = found[facet][span][among] + 1
            totals, topic = np.bincount(codes, weights), f"{'Pause time' if timed else 'Pauses'} by {facet}"
            for code in (code for code in np.argsort(-totals) if code and np.bincount(codes)[code]):
                name = words(run)[code - 1]
                details.append(
                    Detail(topic, name, totals[code], track.pause_unit if timed else "count", Subject(facet, name))
                )
        for name in (name for name in ("copied", "reclaimed") if found.records(name)):
            details.append(Detail("Sizes", _SIZES[name], float(np.nansum(found[name][span][among])), track.size_unit))
    elif "gc_count" in track.totals and not track.periods:
        details += _printed(track)
    bounds = (chosen.start, chosen.stop) if chosen else ()
    return details + _counters(run, track, "time BETWEEN ? AND ?" if chosen else "true", *bounds)


def _printed(track: Track) -> list[Detail]:
    """A summary has nothing but its totals, whose names end in their units."""
    endings = {"_cpu_seconds": ("CPU time", "seconds"), "_seconds": ("Time", "seconds"), "_bytes": ("Sizes", "bytes")}
    found = []
    for name, value in track.totals.items():
        if ending := next((ending for ending in endings if name.endswith(ending)), None):
            found.append(
                Detail(endings[ending][0], name.removesuffix(ending).replace("_", " "), value, endings[ending][1])
            )
    return found


def details(run: Run, selection: Selection) -> Content:
    track, moment = current_track(run, selection), selection.moment
    found: list[Detail] = []
    preferred: list[str] = []
    subtitle = "whole run"
    if (
        track
        and track.pauses
        and moment
        and moment.track == track.id
        and (row := pauses(run, track.id).find(moment.pause)) is not None
    ):
        found = _phases(run, track, "number = ?", moment.pause) + _own_details(run, track, row)
        found += _counters(run, track, "number = ?", moment.pause, single=True)
        subtitle = " · ".join([_title(run, track, row), *_causes(run, track, row)])
    elif track:
        chosen = range_on(selection, track.id)
        found = _range_details(run, track.id, chosen, selection.pause_filter, selection.census_pauses)
        subtitle = "in range" if chosen else subtitle
        # The tree pane has the phases of a range, so other topics come first.
        preferred = [detail.topic for detail in found if detail.topic != "Phases" and not detail.filter]
    if not found:
        return Content(
            "details", "Details", subtitle, hint=about(run).advice("no_pauses", fallback="Nothing is recorded here.")
        )
    topics = list(dict.fromkeys(detail.topic for detail in found))
    topic = (
        selection.display.topic
        if selection.display.topic in topics
        else max(topics, key=lambda name: (preferred.count(name) > 1) * preferred.count(name))
    )
    bars = [detail for detail in found if detail.topic == topic and (topic != "Phases" or "/" not in detail.name)]
    charted = [name for name in topics if sum(detail.topic == name for detail in found) > 1]
    switch = Switch("Chart", [Choice(name, name == topic, displaying(topic=name)) for name in charted], seats=0)
    table = _table(run, found, sorted(topics, key=lambda name: name != topic))
    return Content("details", "Details", subtitle, table, _bars(run, bars[:_MOST_BARS]), switches=[switch])


def _table(run: Run, found: list[Detail], topics: list[str]) -> Table:
    """Each topic is a heading over its rows, whose bars are scaled to its largest."""
    lines: list[Detail] = []
    parent, largest = list[int](), list[float]()
    for topic in topics:
        own = [detail for detail in found if detail.topic == topic]
        parent += [-1] + [len(lines)] * len(own)
        largest += [max(abs(detail.value) for detail in own)] * (len(own) + 1)
        lines += [Detail(topic, topic, np.nan, "count"), *own]
    values, parents = np.array([line.value for line in lines], float), np.array(parent)
    shown = Column("Value", "mixed", values, bar="time", fill=ratio(values, np.array(largest)), missing=lambda _: "")
    shown.units = [line.unit for line in lines]
    return Table(
        [
            Column("Name", "text", [line.name for line in lines]),
            Column("Topic", "text", [line.topic for line in lines], shown=False),
            shown,
        ],
        outline=Outline(parents, children_finder(parents), headed=True),
        target=lambda row: _target(run, lines[row]),
    )


def _target(run: Run, detail: Detail) -> Target:
    value = "" if np.isnan(detail.value) else units.exact(detail.value, detail.unit)
    tip = "\n".join(filter(None, (detail.name, value, about(run).explain(detail.name.rpartition("/")[2]))))
    only = [("Show Only These Pauses", setting(pause_filter=detail.filter))] if detail.filter else []
    return Target(tip, open=only[0][1] if only else None, menu=only)


def _bars(run: Run, bars: list[Detail]) -> Chart | None:
    if len(bars) < 2:
        return None
    places, values = np.arange(len(bars), dtype=float), np.array([bar.value for bar in bars], float)
    layer = Layer("boxes", "minor", places - 0.4, values.clip(0), values.clip(max=0), places + 0.4)
    x = Axis("count", -0.6, len(bars) - 0.4, names=[bar.name for bar in bars])
    chart = Chart(x, Axis(bars[0].unit, min(values.min(), 0), values.max()), [layer])
    chart.target = lambda at, *_: _target(run, bars[min(max(round(at), 0), len(bars) - 1)])
    return chart
