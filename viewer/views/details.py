"""Phases, reasons, sizes and counters of the selected pause or range."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached_recent, strings
from viewer.data.analysis.metadata import current_track, metadata, thread_names, tracks
from viewer.data.analysis.pauses.stops import (
    PauseFilter,
    counted_pauses,
    durations_in_range,
    pauses,
    phases,
    shares_in_range,
)
from viewer.data.analysis.selection import Selection, Subject, setting, showing_track
from viewer.data.analysis.timeline.counters import Counter, counter_values
from viewer.data.analysis.timeline.events import spans, spans_at
from viewer.data.arrays import Array
from viewer.data.findings.advice import advise
from viewer.data.model.track import Track
from viewer.data.model.tree import children_finder
from viewer.data.run import Run
from viewer.views.chips import moment_text
from viewer.views.content import Content
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Outline, Table
from viewer.views.pauses.picking import pause_word, phase_name
from viewer.views.tracks.counters import counter_key

_PHASES = "Phases"
_MOST_SPANS = 8
_TIMES = {"duration": "Pause", "wait": "Waiting to stop", "budget": "Budget"}
_SIZES = {"before": "heap before", "live": "live after", "copied": "copied", "reclaimed": "reclaimed"}
#: The topic and unit of a printed total, by how its name ends.
_TOTALS = {"_cpu_seconds": ("CPU time", "seconds"), "_seconds": ("Time", "seconds"), "_bytes": ("Sizes", "bytes")}


class Detail(NamedTuple):
    """One row of the details: a figure under its topic, and what a click on it can filter or plot."""

    topic: str
    name: str
    value: float = np.nan
    unit: str = "count"
    filter: Subject | None = None  # for the pauses that it is about
    track: str | None = None  # the key of the track that plots it


def size_titles(run: Run) -> dict[str, str]:
    """Return the title of each of a pause's sizes, by its column."""
    return {name: units.sentence_case(metadata(run).term(term)) for name, term in _SIZES.items()}


def selected_pause(run: Run, track: Track, selection: Selection) -> int | None:
    moment = selection.moment_on(track.id)
    return pauses(run, track.id).row_of(moment.pause) if moment and track.pauses else None


def _title(run: Run, track: Track, row: int) -> str:
    stops = pauses(run, track.id)
    flags = [flag for flag in ("aborted", "nested") if stops[flag][row]] + ["with census"] * bool(stops["census"][row])
    when = moment_text(track, stops.start[row])
    kind = pause_word(run, stops.text("kind", row) or "")
    return f"Pause at {when}: {', '.join(filter(None, [kind, *flags]))}".removesuffix(": ")


def _causes(run: Run, track: Track, row: int) -> list[Detail]:
    """Return those of one pause's reason, scope and collector that are recorded."""
    texts = {name: pauses(run, track.id).text(name, row) for name in ("reason", "scope", "collector")}
    return [Detail("", pause_word(run, text), filter=Subject(name, text)) for name, text in texts.items() if text]


def _phase_details(run: Run, track: Track, among: Array, shares: Array | None = None) -> list[Detail]:
    times = phases(run, track.id).time_by_phase(among, shares)
    longest_first = sorted(times.items(), key=lambda timed: -timed[1])
    return [Detail(_PHASES, strings(run)[phase], time, track.pause_unit) for phase, time in longest_first]


def _pause_details(run: Run, track: Track, row: int) -> tuple[list[Detail], list[Detail]]:
    """Return one pause's phases, and its own times and sizes."""
    stops = pauses(run, track.id)
    own = [Detail("Times", title, stops[name][row], track.pause_unit) for name, title in _TIMES.items()]
    own += [Detail("Sizes", title, stops[name][row], track.size_unit) for name, title in size_titles(run).items()]
    own.append(Detail("Parallel work", "Work balance", stops["balance"][row], "share"))
    only_this = np.zeros(len(stops), bool)
    only_this[row] = True
    return _phase_details(run, track, only_this), [d for d in own if not np.isnan(d.value)]


def pause_in_brief(run: Run, track: Track, row: int) -> Table:
    """Return one pause's cause, length, longest phases and sizes, to stand beside the timeline."""
    parts, own = _pause_details(run, track, row)
    longest = sorted((phase for phase in parts if "/" not in phase.name), key=lambda phase: -phase.value)[:4]
    lines = [*_causes(run, track, row)[:1], *own[:1], *longest, *own[1:]]
    names = Column("name", _title(run, track, row), "text", [line.name for line in lines])
    return Table([names, _values(lines, "")], target=lambda at: _target(run, lines[at]))


@cached_recent
def _range_details(run: Run, wanted: PauseFilter) -> list[Detail]:
    track, lines = tracks(run)[wanted.track], []
    if track.pauses:
        stops, counted = pauses(run, track.id), counted_pauses(run, wanted)
        # A selected phase or cause is marked among its like, so it does not narrow its own topic.
        in_any_phase = counted_pauses(run, wanted._replace(phase=None))
        lines += _phase_details(run, track, in_any_phase, shares_in_range(run, track.id, wanted.range))
        durations = durations_in_range(run, track.id, wanted.range)
        is_timed = stops.records("duration")
        topic, unit = ("Pause time", track.pause_unit) if is_timed else ("Pauses", "count")
        for dimension in filter(stops.records, ("reason", "scope", "collector", "kind")):
            is_selected = wanted.only is not None and wanted.only.dimension == dimension
            among = counted | counted_pauses(run, wanted._replace(only=None)) if is_selected else counted
            weights = np.fmax(durations[among], 0) if is_timed else None
            ids = np.add(stops[dimension][among], 1, dtype=np.intp)
            totals, present = np.bincount(ids, weights), np.bincount(ids) > 0
            for id_ in (id_ for id_ in np.argsort(-totals) if id_ and present[id_]):
                name = strings(run)[id_ - 1]
                heading = f"{topic} by {metadata(run).term(dimension)}"
                lines.append(Detail(heading, name, totals[id_], unit, Subject(dimension, name)))
        for name in filter(stops.records, ("copied", "reclaimed")):
            size = float(np.nansum(stops[name][counted]))
            lines.append(Detail("Sizes", size_titles(run)[name], size, track.size_unit))
    elif "gc_count" in track.totals and not track.periods:  # A summary has nothing but its totals.
        for name, value in track.totals.items():
            if ending := next(filter(name.endswith, _TOTALS), None):
                topic, unit = _TOTALS[ending]
                lines.append(Detail(topic, name.removesuffix(ending).replace("_", " "), value, unit))
    counters = counter_values(run, track.id, wanted.range)
    return lines + [_of_counter(c, c.topic if c.adds else f"{c.topic} (largest)") for c in counters]


def _spans_under_way(run: Run, track: Track, row: int) -> list[Detail]:
    """Return what the program was doing when a pause began, each with its thread and its length."""
    table, lines = spans(run, track.id), []
    for span in spans_at(run, track.id, pauses(run, track.id).start[row])[:_MOST_SPANS]:
        span_name = strings(run)[table["name"][span]]
        thread = thread_names(run).get(table["thread"][span])
        name = ", in ".join(filter(None, (span_name, thread)))
        lines.append(Detail("Spans under way", name, table["stop"][span] - table["start"][span], "seconds"))
    return lines


def _of_counter(counter: Counter, topic: str) -> Detail:
    return Detail(topic, counter.name, counter.value, counter.unit, track=counter_key(counter))


def details(run: Run, selection: Selection) -> Content:
    track, subtitle = current_track(run, selection), "whole run"
    lines = list[Detail]()
    if track and (row := selected_pause(run, track, selection)) is not None:
        counters = counter_values(run, track.id, None, int(pauses(run, track.id)["number"][row]))
        parts, own = _pause_details(run, track, row)
        lines = (
            parts
            + _spans_under_way(run, track, row)
            + own
            + [_of_counter(counter, counter.topic) for counter in counters]
        )
        subtitle = " · ".join([_title(run, track, row), *(cause.name for cause in _causes(run, track, row))])
    elif track:
        lines = _range_details(run, PauseFilter.of(selection, track.id))
        subtitle = "in range" if selection.range_on(track.id) else subtitle
    if not lines:
        hint = advise(run, "no_pauses", fallback="Nothing is recorded here.")
        return Content("details", "Details", subtitle, hint=hint)
    topics = list(dict.fromkeys(line.topic for line in lines))
    return Content("details", "Details", subtitle, _table(run, lines, topics, selection))


def _values(lines: list[Detail], title: str) -> Column:
    values = np.array([line.value for line in lines], float)
    return Column("value", title, "mixed", values, units=[line.unit for line in lines], missing=lambda _: "")


def _table(run: Run, lines: list[Detail], topics: list[str], selection: Selection) -> Table:
    """Return each topic as a heading over its rows. Parts of the pause time get bars, and phases hold their parts."""
    rows, parent, fill = list[Detail](), list[int](), list[float]()
    for topic in topics:
        own, heading = [line for line in lines if line.topic == topic], len(rows)
        row_of_name = {line.name: heading + 1 + index for index, line in enumerate(own)} if topic == _PHASES else {}
        parent += [-1] + [row_of_name.get(line.name.rpartition("/")[0], heading) for line in own]
        largest = max(line.value for line in own) if topic == _PHASES or (own[0].filter and len(own) > 1) else 0
        fill += [0] + [line.value / largest if largest > 0 else 0 for line in own]
        rows += [Detail(topic, topic), *own]
    outline = Outline(np.array(parent), children_finder(np.array(parent)))
    outline.headed = True
    inner_phases = {row.name for row, above in zip(rows, parent, strict=True) if row.topic == _PHASES and above > 0}

    def plain(name: str) -> str:
        """A phase stands under the one that it is a part of, so it needs only its last name."""
        return phase_name(name) if name in inner_phases else pause_word(run, name)

    names = Column("name", "Name", "text", [row.name for row in rows], shorten=plain)
    of_topic = Column("topic", "Topic", "text", [row.topic for row in rows], shown=False)
    bars = [Column("bar", "", "bar", np.array(fill), fill=np.array(fill))] * any(fill)
    columns = [names, of_topic, _values(rows, "Value"), *bars]
    table = Table(columns, outline=outline, sortable=False, target=lambda row: _target(run, rows[row]))
    selected = [row for row, detail in enumerate(rows) if _is_selected(detail, selection)]
    table.selected, table.also_selected = next(iter(selected), None), selected.__contains__
    return table


def _is_selected(detail: Detail, selection: Selection) -> bool:
    if detail.filter:
        return detail.filter == selection.pause_filter
    return detail.topic == _PHASES and detail.name == selection.phase


def _target(run: Run, detail: Detail) -> Target:
    value = "" if np.isnan(detail.value) else units.exact(detail.value, detail.unit)
    tip = "\n".join(filter(None, (detail.name, value, metadata(run).explain(phase_name(detail.name)))))
    if detail.track:
        plot = showing_track(detail.track, shown=True)
        return Target(f"{tip}\nDouble-click to plot it", open=plot, menu=[("Plot This Counter", plot)])
    if detail.filter:
        only = setting(pause_filter=detail.filter)
        return Target(tip, click=only, menu=[("Show Only These Pauses", only)])
    is_phase = detail.topic == _PHASES and detail.name != _PHASES
    return Target(tip, click=setting(phase=detail.name) if is_phase else None)
