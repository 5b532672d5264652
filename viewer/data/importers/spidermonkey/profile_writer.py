"""Write parsed JS_GC_PROFILE rows: a track for each runtime's stream of rows, with its pauses, phases and counters.

A row's flags say F if all zones were collected, and R if the collection was reset.
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from viewer.data.arrays import Array, pick
from viewer.data.importers.spidermonkey import terms
from viewer.data.importers.spidermonkey.detailed_text import DetailedSlices
from viewer.data.importers.spidermonkey.detailed_writer import write_details
from viewer.data.importers.spidermonkey.profile_rows import Headings, ProfileRows
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR, MINOR, SLICE
from viewer.data.model.timeline import Timeline, run_names
from viewer.data.model.track import Clock, Track
from viewer.data.reading.columns import any_by_group, changes, earliest, running_sum, scatter
from viewer.data.units import KIB, MICROSECOND, MILLISECOND

#: Under the names that the detailed text has for them.
_MAJOR_PHASES = {
    "bgnCB": "Begin Callback",
    "evct4m": "Evict Nursery For Major GC",
    "waitBG": "Wait Background Thread",
    "prep": "Prepare For Collection",
    "mark": "Mark",
    "sweep": "Sweep",
    "cmpct": "Compact",
    "endCB": "End Callback",
    "dcmmt": "Decommit",
}
_NOT_PHASES = {
    "bgwrk": "work on other threads",
    "brrier": "barriers",
    "minor": terms.MINORS_BETWEEN_SLICES,
    "evict": "evictions between slices",
}
_ROUNDED = "Rows round slices to whole ms, most versions downwards, so sums can run low."
_UNTIMED = "This version gives only the order of pauses."
_THRESHOLD = "A threshold hid the shorter pauses, so counts and sums are lower bounds."
_UNDER_THRESHOLD = "a threshold hid the shorter pauses"
_WORKERS = "Workers share this log with no id, so collections and nested minors are a guess."


def write_rows(rows: ProfileRows, recording: Recording, details: tuple[DetailedSlices, Array] | None) -> Array:
    """Write the rows, and return the lengths of their slices.

    `details` has the same slices from the detailed text, and the row of each or -1. Its finer figures take precedence.
    """
    duration, is_rounded = rows.duration.copy(), rows.major.copy()
    before, used = np.full(len(rows), np.nan), np.where(rows.is_last_slice, rows.size("SizeKB") * KIB, np.nan)
    if details:
        slices, row_of_slice = details
        paired, at = row_of_slice >= 0, row_of_slice[row_of_slice >= 0]
        duration[at], before[at], is_rounded[at] = slices.duration[paired], slices.heap_before[paired], False
        used = before if np.isnan(used).all() else used
    tracks, track_of_stream = _make_tracks(rows, is_rounded, recording)
    if not len(rows):
        return duration
    nested, start = _nesting_and_starts(rows, duration, recording)
    timeline = Timeline(recording, tracks, track_of_stream[rows.stream], start)
    scopes = [recording.store.strings[scope] for scope in (terms.WHOLE_RUNTIME, terms.SOME_ZONES)]
    timeline.pauses(
        collection=np.where(rows.major, running_sum(rows.is_first_slice, changes(rows.stream)), np.nan),
        duration=duration,
        kind=np.select([rows.leaves_idle & rows.is_last_slice, rows.major], [MAJOR, SLICE], MINOR),
        reason=rows.reason,
        scope=np.select([rows.lines.mask(lambda kind: "F" in kind.flags), rows.major], scopes, np.nan),
        nested=nested,
        aborted=rows.lines.mask(lambda kind: "R" in kind.flags),
        shutdown=rows.lines.mask(lambda kind: terms.is_shutdown(kind.reason)),
        before=before,
        budget=rows.budget,
    )
    timeline.heap(used=used)
    if details:
        write_details(timeline, *details)
    _write_phases(rows, timeline, is_rounded)
    _write_counters(rows, timeline)
    return np.compress(rows.major, duration)


def _make_tracks(rows: ProfileRows, is_rounded: Array, recording: Recording) -> tuple[list[Track], Array]:
    """Return a track for each stream that has rows, in the order of the file, and each stream's index among them."""
    size = len(rows.stream_starts)
    totals: list[dict[str, float]] = [{} for _ in range(size)]
    filtered, has_workers = np.zeros((2, size), bool)
    for major, name in ((True, "slice"), (False, "minor")):
        own = rows.totals.lines.mask(lambda kind: kind.major) == major
        stream = rows.totals.stream[own]
        count, seconds = (np.bincount(stream, sums[own], size) for sums in (rows.totals.pauses, rows.totals.seconds))
        for index in np.unique(stream).tolist():
            totals[index] |= {f"{name}_count": count[index], f"{name}_seconds": seconds[index]}
            totals[index]["gc_count"] = totals[index].get("gc_count", 0) + count[index]
        has_workers |= np.bincount(stream, minlength=size) > 1
        line = scatter(size, stream, rows.totals.lines.line[own], 0)
        filtered |= _check_totals(rows, major, count, seconds, line, recording)

    timed, rounded = (any_by_group(rows.stream, mask, size) for mask in (~np.isnan(rows.timestamp), is_rounded))
    caveats = {_UNTIMED: ~timed, _ROUNDED: rounded, _THRESHOLD: filtered, _WORKERS: has_workers}
    streams = np.unique(rows.stream) if len(rows) else np.arange(size)
    streams = streams[np.argsort(rows.stream_starts.line[streams], kind="stable")]
    has_majors, has_minors = (any_by_group(rows.stream, mask, size) for mask in (rows.major, ~rows.major))
    tracks = []
    for index, name in zip(streams.tolist(), _track_names(rows, streams), strict=True):
        note = " ".join(text for text, applies in caveats.items() if applies[index]) or None
        clock: Clock = "wall" if timed[index] else "count"
        unlisted = _UNDER_THRESHOLD if filtered[index] else _missing_kind(has_majors[index], has_minors[index])
        tracks.append(recording.track(name, clock, counts="pause", note=note, unlisted=unlisted, totals=totals[index]))
    first_lines = rows.stream_starts.only(streams)
    if first_lines.mask(lambda kind: kind.has_pid).all():  # A process has a runtime for each of its workers.
        for track, pid in zip(tracks, first_lines.number(slice(None)).tolist(), strict=True):
            track.process = recording, pid
    return tracks, scatter(size, streams, np.arange(len(streams)), -1)


def _missing_kind(has_majors: bool, has_minors: bool) -> str | None:
    """Return which collections are not listed. Each kind has a variable of its own that turns its rows on."""
    if has_majors == has_minors:
        return None
    return terms.NO_MINORS if has_majors else "this log lists no major collections"


def _check_totals(
    rows: ProfileRows, major: bool, count: Array, seconds: Array, line: Array, recording: Recording
) -> Array:
    """Check each stream's major or minor rows against its TOTALS line. Return where a threshold explains a shortage."""
    own, size = rows.major == major, len(count)
    stream, duration, unit = rows.stream[own], rows.duration[own], MILLISECOND if major else MICROSECOND
    listed, gap = np.bincount(stream, minlength=size), (seconds - np.bincount(stream, duration, size)) / unit
    # A threshold is in whole ms, so a shorter row rules one out. For minors without a timestamp it is in microseconds.
    no_threshold = any_by_group(stream, (duration < MILLISECOND) & (major | ~np.isnan(rows.timestamp[own])), size)
    filtered: Array = (listed < count) & ~no_threshold
    beyond_rounding = (gap > listed + 1) | (gap < -listed / 2 - 1)
    differs = (line > 0) & ~filtered & ((listed != count) | beyond_rounding)
    recording.problem_at("The rows do not add up to this TOTALS line, so some are missing or wrong.", line[differs])
    return filtered


def _track_names(rows: ProfileRows, streams: Array) -> list[str]:
    first_lines = rows.stream_starts.only(streams)
    if not first_lines.mask(lambda kind: kind.has_pid).all():
        return run_names(len(streams))
    runtimes, names = Counter[float](), []
    for pid in first_lines.number(slice(None)).tolist():
        runtimes[pid] += 1
        names.append(f"pid {pid:.0f}" + (f", runtime {runtimes[pid]}" if runtimes[pid] > 1 else ""))
    return names


def _nesting_and_starts(rows: ProfileRows, duration: Array, recording: Recording) -> tuple[Array, Array]:
    """Return which rows are minors that ran inside the slice printed after them, and the start of every row."""
    index, timed, next_slice = np.arange(len(rows)), ~np.isnan(rows.timestamp), earliest(rows.major)
    start = np.where(timed, rows.timestamp - np.where(rows.major, duration, 0), index)
    is_eviction = rows.reason == terms.string_id(recording, "EVICT_NURSERY")
    caused_by_slice = is_eviction | (rows.reason == pick(rows.reason, next_slice))
    # A slice's start is its end less a truncated length, so it reads up to 1 ms late.
    during_slice = np.where(timed, start >= pick(start, next_slice) - MILLISECOND, next_slice == index + 1)
    nested = ~rows.major & (pick(rows.stream, next_slice, -1) == rows.stream) & caused_by_slice & during_slice
    np.minimum.at(start, next_slice[nested & timed], start[nested & timed] - MICROSECOND)
    return nested, start


def _write_phases(rows: ProfileRows, timeline: Timeline, is_rounded: Array) -> None:
    timeline.phases(terms.MINOR_PHASE, np.where(rows.major, 0, rows.duration))
    for index, layout in enumerate(rows.layouts):
        minors = np.flatnonzero((rows.layout == index) & ~rows.major)
        for name, times in _phase_columns(rows, layout, minors):
            timeline.phases(f"{terms.MINOR_PHASE}/{name}", times * MICROSECOND, minors)
        slices = np.flatnonzero((rows.layout == index) & is_rounded)  # The others have the detailed text's phases.
        phases = {name: times * MILLISECOND for name, times in _phase_columns(rows, layout, slices)}
        for name in filter(phases.__contains__, _NOT_PHASES):
            seconds = np.where(phases[name] > 0, phases.pop(name), np.nan)
            timeline.counter(_NOT_PHASES[name], "seconds", terms.OUTSIDE_THE_PAUSE, seconds, slices, adds=True)
        if "mark" in phases and "sweep" in phases:  # Newer engines count the marking done while sweeping under both.
            excess = sum(phases.values()) - rows.duration[slices]
            phases["mark"] -= np.where(excess > MILLISECOND / 2, excess, 0)
        for name, seconds in phases.items():
            timeline.phases(_MAJOR_PHASES.get(name, name), seconds, slices)


def _phase_columns(rows: ProfileRows, layout: Headings, at: Array) -> Iterator[tuple[str, Array]]:
    """Yield the heading and the cells of each named column after the total, in these rows of this layout."""
    total = rows.lines.first_value[at] + rows.total_at[at]
    for position, name in enumerate(layout.times):
        if position and name and len(at):
            yield name, rows.lines.values.take(total + position)


def _write_counters(rows: ProfileRows, timeline: Timeline) -> None:
    rate = np.where(rows.major, np.nan, rows.number(rows.sizes_at - 1) / 100)
    timeline.counter("promotion rate", "share", "Nursery survival", rate, adds=False)
    timeline.counter("capacity", "bytes", "Nursery", rows.size("OldSz", "OldKB") * KIB, adds=False)
    timeline.counter("next capacity", "bytes", "Nursery", rows.size("NewSz", "NewKB", "Size") * KIB, adds=False)
    merged = rows.size("Dedup")
    merged[merged >= 2**31] = np.nan  # Firefox 153 can print a count that wrapped below zero.
    timeline.counter("strings merged", None, "Deduplication", merged, adds=True)
    timeline.counter("malloc heap", "bytes", "Outside the GC heap", rows.size("MllcKB") * KIB, adds=False)
    for heading, name in {"Zs": "zones", "Cs": "compartments", "Rs": "realms"}.items():
        timeline.counter(name, None, "Parts of the heap", rows.size(heading), adds=False)
