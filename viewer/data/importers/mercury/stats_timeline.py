"""The heads of period blocks: times, collections, and the sizes of heap and stacks."""

import re
from collections.abc import Sequence

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.mercury.costs import add_profile
from viewer.data.importers.mercury.stats_tables import numbers
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import latest

NUMBER = rb"(\d{1,12}+(?:[.,]\d{1,9}+|))"
TIMES = rb"\s*\+" + NUMBER + rb"s,\s*" + NUMBER + rb"s"

#: A column for each figure of the periods, with NaN where a block lacks it.
Columns = dict[str, Array]

_CLOCKS = re.compile(TIMES + rb"(?:,?\s*Real\s+time:" + TIMES + rb"|(?=,?\s*(?:[DC]\s+Stack|#GCs|Heap|\])))")
_ERLANG_CLOCK = re.compile(rb"\s*" + NUMBER + rb"s,\s*\+" + NUMBER + rb"s")
_COUNTERS = {
    "D Stack": "stacks",
    "ND Stack": "stacks",
    "C Stack": "stacks",
    "Trail": "stacks",
    "Heap used since last GC": "allocation",
    "spare": "heap",
}
_NEXT_HEAD = "\0"  # joins the heads as a field of its own; the reader lets no NUL through
_FIELDS = (_NEXT_HEAD, *_COUNTERS, "#GCs", "total GC time", "Total used", "total", "Heap in use", "Heap")
_COLUMNS = {name.encode(): column for column, name in enumerate(_FIELDS)}
_FIELD = re.compile(rb"(" + b"|".join(_COLUMNS) + rb"):\s*" + NUMBER + rb"(?:[ks]|,(?!\d))")
_TICK = 0.0025  # times are printed to the millisecond, and a start is the difference of two
_NOTE = "Mercury does not record single pauses, only the number of collections in each period and their time."


def times_of(head: bytes) -> tuple[bytes, ...] | None:
    """Return the user time of a period and of the run so far, and then the same in real time."""
    if match := _CLOCKS.match(head):
        return match.groups(b"nan")
    match = _ERLANG_CLOCK.match(head)
    return match and (match[2], match[1], b"nan", b"nan")


def columns_of(heads: Sequence[bytes], times: Sequence[bytes]) -> Columns:
    """Return the fields of many heads as columns. `times` holds the four times of each head."""
    parts = _FIELD.split(f"{_NEXT_HEAD}:0k".encode().join([b"", *heads]))
    column = np.fromiter(map(_COLUMNS.__getitem__, parts[1::3]), int)
    fields = np.full((len(_FIELDS), len(heads)), np.nan)
    fields[column, np.cumsum(column == 0) - 1] = numbers(parts[2::3])
    user, user_total, real, real_total = numbers(times).reshape(-1, 4).T
    wall = ~np.isnan(real)
    return dict(zip(_FIELDS[1:], fields[1:], strict=True)) | {
        "wall": wall,
        "user": np.where(wall, user, np.nan),
        "length": np.where(wall, real, user),
        "stop": np.where(wall, real_total, user_total),
    }


def write_timeline(recording: Recording, periods: Columns, labels: list[str | None]) -> None:
    """Write the periods, on a new track for each run that was appended to the log."""
    stop, wall, count, seconds = (periods[name] for name in ("stop", "wall", "#GCs", "total GC time"))
    start, previous = np.round(stop - periods["length"], 6), np.roll(stop, 1)
    clock_restarts = (stop < previous) | ((np.abs(start) < _TICK) & (previous > 2 * _TICK))
    first = clock_restarts | (wall != np.roll(wall, 1))  # whether a period is the first of its run
    first[0] = True
    previous[first] = 0
    follows = np.abs(start - previous) < _TICK
    message = "A period does not start where the last one ends: blocks are missing, or a time is wrong."
    recording.problem_at(f"{message} Its collections are unknown.", periods["line"][~follows])

    def rise(total: Array, before: Array) -> Array:
        rises = np.round(total - np.where(first, 0, np.roll(before, 1)), 6)
        return np.where(follows & (rises >= 0), rises, np.nan)

    # The runtime prints no GC time while there is none, so the first that it prints starts from 0.
    timed = _last_known(seconds, first) >= 0
    track = _tracks(recording, periods, first)
    recording.store.add(
        "periods",
        track=track,
        period=periods["period"],
        label=labels,
        start=np.where(follows, previous, np.maximum(start, previous)),
        stop=stop,
        gc_count=rise(count, count),
        gc_seconds=rise(seconds, np.where(timed | np.isnan(count), seconds, 0)),
    )
    add_profile(recording, {name: periods[name] for name in ("period", "cells", "words")})
    _write_sizes(recording, periods, track)


def _last_known(values: Array, first: Array) -> Array:
    """Return for each period the latest one of its run that has a value, or -1."""
    known = latest(~np.isnan(values))
    return np.where(known >= latest(first), known, -1)


def _tracks(recording: Recording, periods: Columns, first: Array) -> Array:
    """Make the tracks, and return that of each period."""
    totals = {"gc_count": periods["#GCs"], "gc_seconds": periods["total GC time"]}
    last = {name: _last_known(values, first) for name, values in totals.items()}
    ends = np.flatnonzero(np.roll(first, -1)).tolist()
    for run, end in enumerate(ends, 1):
        recording.track(
            f"run {run}" if len(ends) > 1 else "run",
            "wall" if periods["wall"][end] else "cpu",
            stop=float(periods["stop"][end]),
            note=_NOTE,
            totals={name: float(totals[name][known[end]]) for name, known in last.items() if known[end] >= 0},
        )
    tracks: Array = np.array([track.id for track in recording.tracks])[np.cumsum(first) - 1]
    return tracks


def _write_sizes(recording: Recording, periods: Columns, track: Array) -> None:
    def add(table: str, known: Array, **columns: Array) -> None:
        rows = ~np.isnan(known)
        columns |= {"track": track, "time": periods["stop"]}
        recording.store.add(table, **{name: values[rows] for name, values in columns.items()})

    used = np.rint(1024 * np.fmax(periods["Heap"], periods["Heap in use"]))
    reserved = np.rint(1024 * np.fmax(periods["Total used"], periods["total"]))
    add("heap", np.fmax(used, reserved), used=used, reserved=reserved)
    counters = [(name, "bytes", topic, np.rint(1024 * periods[name])) for name, topic in _COUNTERS.items()]
    for name, unit, topic, values in (*counters, ("User time", "seconds", "processor time", periods["user"])):
        if not np.isnan(values).all():
            counter = recording.counter(name, unit, topic, adds=unit == "seconds")
            add("counters", values, counter=np.full(len(values), counter), value=values)
