"""Write profile rows as pauses, with the finer figures of the detailed text for the slices that it has too."""

from collections.abc import Iterator

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.spidermonkey.block_writer import write_details
from viewer.data.importers.spidermonkey.blocks import Blocks
from viewer.data.importers.spidermonkey.row_grammar import Layout
from viewer.data.importers.spidermonkey.row_tracks import make_tracks
from viewer.data.importers.spidermonkey.rows import Rows
from viewer.data.importers.spidermonkey.terms import (
    KIB,
    MICROSECOND,
    MILLISECOND,
    MINOR_PHASE,
    MINORS_BETWEEN_SLICES,
    OUTSIDE_THE_PAUSE,
    SOME_ZONES,
    WHOLE_RUNTIME,
    is_shutdown,
    word_id,
)
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR, MINOR, SLICE
from viewer.data.model.timeline import Timeline
from viewer.data.reading.columns import changes, earliest, pick, running_sum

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
_OUTSIDE = {
    "bgwrk": "work on other threads",
    "brrier": "barriers",
    "minor": MINORS_BETWEEN_SLICES,
    "evict": "evictions between slices",
}


def write_rows(rows: Rows, recording: Recording, finer: tuple[Blocks, Array] | None = None) -> Array:
    """`finer` gives blocks and the row of each of their slices, or -1. Returns the lengths of the slices."""
    duration, coarse = rows.duration.copy(), rows.major.copy()
    before, used = np.full(len(rows), np.nan), np.where(rows.closes, rows.column("SizeKB") * KIB, np.nan)
    if finer:
        blocks, row_of_slice = finer
        paired, at = row_of_slice >= 0, row_of_slice[row_of_slice >= 0]
        duration[at], before[at], coarse[at] = blocks.duration[paired], blocks.before[paired], False
        used = before if np.isnan(used).all() else used
    tracks, lane = make_tracks(rows, coarse, recording)
    if not len(rows):
        return duration
    nested, start = _nest(rows, duration, recording)
    timeline = Timeline(recording, tracks, lane[rows.stream], start)
    words = recording.store.strings
    whole = rows.lines.each(lambda line: "F" in line.flags, bool)
    timeline.pauses(
        collection=np.where(rows.major, running_sum(rows.opens, changes(rows.stream)), np.nan),
        duration=duration,
        kind=np.select([rows.from_idle & rows.closes, rows.major], [MAJOR, SLICE], MINOR),
        reason=rows.reason,
        scope=np.select([whole, rows.major], [words[WHOLE_RUNTIME], words[SOME_ZONES]], np.nan),
        nested=nested,
        aborted=rows.lines.each(lambda line: "R" in line.flags, bool),
        shutdown=rows.lines.each(lambda line: is_shutdown(line.reason), bool),
        before=before,
        budget=rows.budget,
    )
    timeline.heap(used=used)
    if finer:
        write_details(finer[0], timeline, finer[1], recording)
    _write_phases(rows, timeline, coarse)
    _write_counters(rows, timeline)
    return np.compress(rows.major, duration)


def _nest(rows: Rows, duration: Array, recording: Recording) -> tuple[Array, Array]:
    """Which minors ran inside the slice that follows them, and the start of every row."""
    at = np.arange(len(rows))
    start = np.where(np.isnan(rows.stamp), at, rows.stamp - np.where(rows.major, duration, 0))
    host = earliest(rows.major)
    caused = (rows.reason == pick(rows.reason, host)) | (rows.reason == word_id(recording, "EVICT_NURSERY"))
    # A slice's start is its end less a truncated length, so it reads up to 1 ms late.
    within = np.where(np.isnan(rows.stamp), host == at + 1, start >= pick(start, host) - MILLISECOND)
    nested = ~rows.major & (pick(rows.stream, host, -1) == rows.stream) & caused & within
    timed = nested & ~np.isnan(rows.stamp)
    np.minimum.at(start, host[timed], start[timed] - MICROSECOND)
    return nested, start


def _write_phases(rows: Rows, timeline: Timeline, coarse: Array) -> None:
    timeline.phases(MINOR_PHASE, np.where(rows.major, 0, rows.duration))
    for index, layout in enumerate(rows.layouts):
        minors = np.flatnonzero((rows.layout == index) & ~rows.major)
        for name, times in _parts(rows, layout, minors):
            timeline.phases(f"{MINOR_PHASE}/{name}", times * MICROSECOND, minors)
        slices = np.flatnonzero((rows.layout == index) & coarse)
        parts = {name: times * MILLISECOND for name, times in _parts(rows, layout, slices)}
        for name in filter(parts.__contains__, _OUTSIDE):
            seconds = np.where(parts[name] > 0, parts.pop(name), np.nan)
            timeline.counter(_OUTSIDE[name], "seconds", OUTSIDE_THE_PAUSE, seconds, slices, adds=True)
        if "mark" in parts and "sweep" in parts:  # Newer engines count the marking done while sweeping under both.
            excess = sum(parts.values()) - rows.duration[slices]
            parts["mark"] -= np.where(excess > MILLISECOND / 2, excess, 0)
        for name, seconds in parts.items():
            timeline.phases(_MAJOR_PHASES.get(name, name), seconds, slices)


def _parts(rows: Rows, layout: Layout, at: Array) -> Iterator[tuple[str, Array]]:
    """The named columns after the total, for rows that have this layout."""
    total = rows.lines.first[at] + rows.total_at[at]
    for position, name in enumerate(layout.times):
        if position and name and len(at):
            yield name, rows.lines.values.take(total + position)


def _write_counters(rows: Rows, timeline: Timeline) -> None:
    rate = np.where(rows.major, np.nan, rows.number(rows.front - 1) / 100)
    timeline.counter("promotion rate", "share", "Nursery survival", rate, adds=False)
    timeline.counter("capacity", "bytes", "Nursery", rows.column("OldSz", "OldKB") * KIB, adds=False)
    timeline.counter("next capacity", "bytes", "Nursery", rows.column("NewSz", "NewKB", "Size") * KIB, adds=False)
    merged = rows.column("Dedup")
    merged[merged >= 2**31] = np.nan  # Firefox 153 can print a count that wrapped below zero.
    timeline.counter("strings merged", None, "Deduplication", merged, adds=True)
    timeline.counter("malloc heap", "bytes", "Outside the GC heap", rows.column("MllcKB") * KIB, adds=False)
    for heading, name in {"Zs": "zones", "Cs": "compartments", "Rs": "realms"}.items():
        timeline.counter(name, None, "Parts of the heap", rows.column(heading), adds=False)
