"""A runtime's other readings, such as the size of a stack: over time, and summed up for a range or a pause."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, columns, rows
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.pauses.stops import time_inside
from viewer.data.analysis.selection import Range
from viewer.data.array_types import Amounts, Times
from viewer.data.model.store import CounterKind
from viewer.data.run import Run


class Counter(NamedTuple):
    """One counter, with its value for a range or a pause."""

    id: int
    topic: str
    name: str
    adds: bool  # Over a range its value is then the sum, and else the largest reading.
    value: float
    unit: str


def topic_key(topic: str, unit: str | None) -> str:
    """Return the key of the track on which the counters of one topic and unit are plotted."""
    return f"counters/{topic}/{unit}"


@cached_recent
def counter_values(run: Run, track: int, span: Range | None, pause: int | None = None) -> list[Counter]:
    """Return each counter with its value at one pause, or else over a range or the run, grouped by topic."""
    if "counters" not in metadata(run).filled:
        return []
    condition, parameters = ("time BETWEEN ? AND ?", [span.start, span.stop]) if span else ("true", [])
    if pause is not None:
        condition, parameters = "number = ?", [pause]
    query = f"""SELECT counter, topic, name, adds, if(adds, total, most), coalesce(unit, 'count') FROM (
            SELECT counter, sum(value) AS total, max(value) AS most FROM private.counters
            WHERE track = ? AND {condition} GROUP BY counter
        ) JOIN private.counter_kinds USING (counter) WHERE most IS NOT NULL
        ORDER BY min(counter) OVER (PARTITION BY topic), counter"""
    values = {row[0]: Counter(*row) for row in rows(run, query, track, *parameters)}
    if not span or pause is not None:
        return list(values.values())
    for counter in counters(run, track):
        if counter.adds and counter.unit == "seconds" and counter.topic in metadata(run).vocabulary.event_topics:
            start, length = readings(run, track, counter.id)  # An event takes time, so a range may cut it.
            if inside := float(time_inside(span, start, start + length).sum()):
                values[counter.id] = counter._replace(value=inside)
    return [values[counter.id] for counter in counters(run, track) if counter.id in values]


@cached
def counters(run: Run, track: int) -> list[Counter]:
    """Return a track's counters, with their values over the whole run."""
    return counter_values(run, track, None)


class Readings(NamedTuple):
    """One counter's values over time."""

    times: Times
    values: Amounts


@cached
def readings(run: Run, track: int, counter: int) -> Readings:
    query = """SELECT time, value FROM private.counters
        WHERE track = ? AND counter = ? AND time IS NOT NULL AND value IS NOT NULL"""
    return Readings(*columns(run, query, track, counter, order_by="time").values())


@cached
def counter_ids(run: Run) -> dict[str, int]:
    """Return the id of each counter by its name."""
    return dict(rows(run, "SELECT name, counter FROM private.counter_kinds"))


def main_readings(run: Run, kind: CounterKind) -> Readings:
    """Return all readings of a counter on the main track, of which there may be none."""
    track, counter = main_track(run), counter_ids(run).get(kind.name)
    return readings(run, track.id, counter) if track and counter is not None else Readings(np.zeros(0), np.zeros(0))
