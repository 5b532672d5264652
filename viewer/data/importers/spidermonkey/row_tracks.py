"""A track for each stream of profile rows, with the totals that its runtime printed."""

from collections import Counter

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.spidermonkey.rows import Rows
from viewer.data.importers.spidermonkey.terms import MICROSECOND, MILLISECOND
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import run_names
from viewer.data.model.track import Track
from viewer.data.reading.columns import any_in, placed

_ROUNDED = "Rows round slices to whole ms, most versions downwards, so sums can run low."
_UNTIMED = "This version gives only the order of pauses."
_THRESHOLD = "A threshold hid the shorter pauses, so counts and sums are lower bounds."
_WORKERS = "Workers share this log with no id, so collections and nested minors are a guess."


def make_tracks(rows: Rows, rounded: Array, recording: Recording) -> tuple[list[Track], Array]:
    """The tracks of the streams that have rows, and the index among them of each stream."""
    size = len(rows.streams)
    totals: list[dict[str, float]] = [{} for _ in range(size)]
    hidden, workers = np.zeros(size, bool), np.zeros(size, bool)
    for major in (True, False):
        own = rows.totals.each(lambda line: line.major, bool) == major
        stream = rows.totals_stream[own]
        count, seconds = (
            np.bincount(stream, printed[own], size) for printed in (rows.totals_count, rows.totals_seconds)
        )
        for index in np.unique(stream).tolist():
            kind, figures = "slice" if major else "minor", totals[index]
            figures |= {f"{kind}_count": count[index], f"{kind}_seconds": seconds[index]}
            figures["gc_count"] = figures.get("gc_count", 0) + count[index]
        workers |= np.bincount(stream, minlength=size) > 1
        hidden |= _compare(rows, major, count, seconds, placed(size, stream, rows.totals.line[own], 0), recording)

    timed = any_in(rows.stream, ~np.isnan(rows.stamp), size)
    remarks = {_UNTIMED: ~timed, _ROUNDED: any_in(rows.stream, rounded, size), _THRESHOLD: hidden, _WORKERS: workers}
    notes = [
        " ".join(np.compress(flags, list(remarks))) if any(flags) else None
        for flags in zip(*remarks.values(), strict=True)
    ]
    used = np.bincount(rows.stream, minlength=size) > 0 if len(rows) else np.ones(size, bool)
    # Lanes come in the order in which their runtimes first spoke.
    streams = np.flatnonzero(used)[np.argsort(rows.streams.line[used], kind="stable")]
    tracks = [
        recording.track(
            name, "wall" if timed[index] else "count", counts="pause", note=notes[index], totals=totals[index]
        )
        for index, name in zip(streams.tolist(), _names(rows, streams), strict=True)
    ]
    return tracks, placed(size, streams, np.arange(len(streams)), -1)


def _compare(rows: Rows, major: bool, count: Array, seconds: Array, line: Array, recording: Recording) -> Array:
    """Check one kind of row against its TOTALS. Returns the streams in which a threshold explains missing rows."""
    own, size = rows.major == major, len(count)
    stream, duration, unit = rows.stream[own], rows.duration[own], MILLISECOND if major else MICROSECOND
    listed, gap = np.bincount(stream, minlength=size), (seconds - np.bincount(stream, duration, size)) / unit
    # A threshold is in whole ms, but for minors without a timestamp in microseconds.
    unfiltered = any_in(stream, (duration < MILLISECOND) & (major | ~np.isnan(rows.stamp[own])), size)
    hidden: Array = (listed < count) & ~unfiltered
    differs = (line > 0) & ~hidden & ((listed != count) | (gap > listed + 1) | (gap < -listed / 2 - 1))
    recording.problem_at("The rows do not add up to this TOTALS line, so some are missing or wrong.", line[differs])
    return hidden


def _names(rows: Rows, streams: Array) -> list[str]:
    firsts = rows.streams.only(streams)
    has_pid, pids = firsts.each(lambda line: line.has_pid, bool), firsts.number(np.arange(len(firsts)))
    if not has_pid.all():
        return run_names(len(firsts))
    seen: Counter[float] = Counter()
    names = []
    for pid in pids.tolist():
        seen[pid] += 1
        names.append(f"pid {pid:.0f}" + (f", runtime {seen[pid]}" if seen[pid] > 1 else ""))
    return names
