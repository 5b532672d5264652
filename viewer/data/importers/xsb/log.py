"""Import the {GC} log of XSB Prolog: write each collection's pause, heap sizes and counters.

    {GC} Heap gc - used = 128985 - left = 2006 - #gc = 1
    {GC} Heap gc end - mark time = 0.000364; slide time = 0.001342; total = 0.001706

Sizes are in cells, and there is no clock. The times kept their labels while their meaning changed: before December
2005 they are useless, and until October 2012 only the running `total` is right.
"""

import re
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, pick, ratio
from viewer.data.importers.xsb.census import write_censuses
from viewer.data.importers.xsb.parser import CENSUS, ENDS, STARTS, LineKind, XsbCollections
from viewer.data.importers.xsb.runtime import XSB
from viewer.data.importers.xsb.statistics import write_statistics, write_statistics_alone
from viewer.data.model.caveats import Caveat
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR
from viewer.data.model.timeline import Timeline, run_names
from viewer.data.reading.columns import any_by_group, latest, previous, running_sum, scatter
from viewer.data.reading.source import Source
from viewer.data.units import MILLISECOND

_SIGN = re.compile(rb"\{GC\}[ \t]+(?:Heap [gG]|Prior to GC|Cells visited)")
_STATISTICS_SIGN = re.compile(rb"garbage collections by \w+: collected \d")
_CLOCK = re.compile(rb"(?:#gc = |Heap Garbage Collection #)(\d{1,10})")
_QUITS_ABOVE = 0.9  # of the heap marked
_LONGEST_CHAIN = 63
_STACKS = {
    LineKind.LOCAL_STACK: "local stack",
    LineKind.CHOICE_STACK: "choice-point stack",
    LineKind.TRAIL_STACK: "trail",
}
_GENERATIONS = {LineKind.CURRENT: "current generation", LineKind.DEEP: "deep generations", LineKind.TOTAL: "whole heap"}
_EARLY_RESETS = {LineKind.HEAP_RESET: "early-reset heap cells", LineKind.LOCAL_RESET: "early-reset local cells"}
_COLLECTORS = {"copying": LineKind.COPY_END, "indirection": LineKind.INDIRECTION, "sliding": LineKind.SLIDE_END}
_ROUNDING = MILLISECOND + 1e-9
_NO_TIMES = "This log has no pause times: they need the flag verbose_gc, and aborted collections print none."
_JUNK = "Before December 2005, XSB cuts its clock to whole seconds, so this log has no usable times."
_FROM_TOTALS = (
    "Pauses are CPU time: the rise in XSB's running total, which can include a sweep of the atom table. "
    "Mark times are rounded to 1 ms."
)
_ROUNDED = "Pauses are CPU time. The copying collector rounds its phases to 1 ms, so 0 means under 1 ms."
_EXACT = "Pauses are CPU time."
_LINE_START = re.compile(rb"\{GC\}|Memory \(total\)|permanent space|glob/loc space|trail/cp space|Time: +[\d.,]+ sec")


class _Times(NamedTuple):
    """True seconds for each collection, NaN where unknown."""

    pause: Array
    mark: Array
    compact: Array
    other: Array  # in XSB's total but in no pause: aborted marking, and sweeps of the atom table
    notes: list[str]  # one for each run


def read(source: Source, recording: Recording) -> None:
    log = XsbCollections(source, recording)
    if not len(log):
        write_statistics_alone(log, recording)
        return
    times, first_numbers, tracks = _true_times(log), log.number[log.starts_run].tolist(), []
    for name, note, first in zip(run_names(len(first_numbers)), times.notes, first_numbers, strict=True):
        late_start = f" The log starts at collection {first:,}." if first > 1 else ""
        tracks.append(recording.track(name, "count", size_unit="cells", note=note + late_start))
    timeline = Timeline(recording, tracks, log.run, log.number, log.number)
    reclaimed = _write_pauses(log, times, timeline, recording)
    _write_phases(log, times, timeline)
    _write_counters(log, timeline)
    write_censuses(log, tracks, recording)
    write_statistics(log, tracks, timeline, reclaimed, recording)


def _true_times(log: XsbCollections) -> _Times:
    """Return the times of the END lines in seconds, by the rules of the version that printed each run."""
    mark, compact, total = (log.value(*ENDS, position=position) for position in range(3))
    copying, ended = log.has(LineKind.COPY_END), ~np.isnan(total)
    run_since_2012 = any_by_group(log.run, log.has(LineKind.START))
    run_has_times = run_since_2012 | _has_fine_clock(log, np.array([mark, compact, total]))
    since_2012, has_times = run_since_2012[log.run], run_has_times[log.run]

    previous_end = previous(latest(ended), -1)
    follows_end = pick(log.run, previous_end, -1) == log.run
    rise = total - np.where(follows_end, pick(total, previous_end), 0)

    # Old and copying collectors print seconds / 1000, except on Windows, where scaling would far overshoot the rise.
    scaling_fits = np.where(since_2012, mark + compact, mark) * 1000 < 2 * (rise + _ROUNDING)
    mark, compact = np.array([mark, compact]) * np.where((copying | ~since_2012) & scaling_fits, 1000, 1)
    rise_is_finer = copying & (abs(rise - (mark + compact)) <= _ROUNDING)
    pause = np.where(rise_is_finer, rise, mark + compact)

    # From 2005 to 2012 the second field is junk, and only the rise since the collection just before tells the pause.
    adjacent = (log.number == 1) | (follows_end & (pick(log.number, previous_end) == log.number - 1))
    pause = np.select([since_2012, adjacent & has_times & (rise >= 0)], [pause, rise], np.nan)
    compact = np.select([since_2012, mark > 0], [compact, np.maximum(pause - mark, 0)], 0)

    shrink = np.minimum(ratio(pause, mark + compact), 1)  # Rounded phases may add up to more than the pause.
    rise_is_known = follows_end | (log.number[latest(log.starts_run)] == 1)
    other = np.where(since_2012 & rise_is_known, np.maximum((rise - pause).round(6), 0), np.nan)
    caveats = [~any_by_group(log.run, ended), ~run_has_times, ~run_since_2012, any_by_group(log.run, copying)]
    notes = np.select(caveats, [_NO_TIMES, _JUNK, _FROM_TOTALS, _ROUNDED], _EXACT)
    return _Times(pause.round(6), mark * shrink, compact * shrink, other, notes.tolist())


def _has_fine_clock(log: XsbCollections, fields: Array) -> Array:
    """Return for each run whether its statistics are in seconds, or any time is finer than the oldest XSB prints."""
    steps = np.nan_to_num(fields) / MILLISECOND
    has_fraction = abs(steps - steps.round()) > 1e-6
    is_fine = has_fraction.any(axis=0) | log.has(LineKind.STATISTICS)
    has_old_statistics = any_by_group(log.run, log.has(LineKind.OLD_STATISTICS))
    return np.logical_and(any_by_group(log.run, is_fine), ~has_old_statistics)


def _write_pauses(log: XsbCollections, times: _Times, timeline: Timeline, recording: Recording) -> Array:
    """Write pauses and heap sizes, and return the cells reclaimed as XSB sums them, which can be a few below zero."""
    aborted, ended, started = log.has(LineKind.QUIT), log.has(*ENDS), log.has(*STARTS)
    used = np.where(started, log.start_value("used"), log.value(LineKind.TRAVERSED) + 1)  # XSB's `used` is one more.
    marked = np.where(log.has(LineKind.MARK), log.value(LineKind.MARK), log.value(LineKind.TOTAL))
    # Without verbose_gc no line tells of an early quit, but below the limit there is none.
    compacted = ended | (marked <= _QUITS_ABOVE * (used - 1))
    reclaimed = np.select([aborted, compacted], [0, used - marked], np.nan)

    verbose = log.has(*STARTS, LineKind.MARK, LineKind.QUIT, LineKind.SLIDE_END)
    whole = started & log.has(LineKind.MARK) & (aborted | ended)
    message = "A collection lacks some of its lines; its sizes or times are missing."
    recording.problem_at(message, log.line[verbose & ~whole])
    differs = abs(marked - log.value(LineKind.TOTAL)) > 0
    recording.problem_at(
        "A collection gives two counts of marked cells; the first is shown.", log.line[differs], harmless=True
    )

    collector_ids = [recording.store.strings[name] for name in _COLLECTORS]
    timeline.pauses(
        collection=log.number,
        duration=times.pause,
        kind=MAJOR,
        collector=np.select([log.has(line) for line in _COLLECTORS.values()], collector_ids, np.nan),
        aborted=aborted,
        before=used,
        live=marked,
        reclaimed=np.maximum(reclaimed, 0),
    )
    used_after = np.where(np.isnan(reclaimed), used, used - reclaimed)
    growth = np.fmax(used - np.where(log.starts_run, 0, previous(used_after)), 0)
    allocated = np.where(np.isnan(used), np.nan, running_sum(growth, log.starts_run))
    timeline.heap(live=marked, used=used, reserved=used + log.start_value("left"), allocated=allocated)
    recording.caveats[Caveat.UNDERSTATED_ALLOCATED] = "backtracking frees cells that no collection sees"
    return reclaimed


def _write_phases(log: XsbCollections, times: _Times, timeline: Timeline) -> None:
    copying = log.has(LineKind.COPY_END)
    timeline.phases("Mark", times.mark)
    timeline.phases("Slide", np.where(copying, 0, times.compact))
    timeline.phases("Copy", np.where(copying, times.compact, 0))
    if (times.other > 0).any():
        timeline.counter("other GC time", "seconds", "GC time outside the pauses", times.other, adds=True)


def _write_counters(log: XsbCollections, timeline: Timeline) -> None:
    chains = log.owned_rows(LineKind.CHAIN)
    hops = log.lines.number(chains)
    for length in np.unique(hops[hops <= _LONGEST_CHAIN]):
        rows = chains[hops == length]
        counts = log.lines.number(rows, 1)
        timeline.counter(f"chain[{length:.0f}]", None, "Reference chains", counts, log.owner[rows], adds=True)
    for line, name in _GENERATIONS.items():
        share = ratio(log.value(line), log.value(line, position=1))  # XSB may mark more cells than it counted.
        timeline.counter(name, "share", "Survival by generation", np.minimum(share, 1), adds=False)
    for line, name in _GENERATIONS.items():
        if line is not LineKind.TOTAL:  # The pause itself has the whole heap's cells.
            timeline.counter(f"marked in {name}", "cells", "Cells by generation", log.value(line), adds=False)
            size = log.value(line, position=1)
            timeline.counter(f"size of {name}", "cells", "Cells by generation", size, adds=False)
    for line, name in _STACKS.items():
        timeline.counter(name, "cells", "Stack sizes", log.value(line), adds=False)
    if ((active := log.value(LineKind.CHOICE_POINTS)) > 0).any():  # Only a build with CP_DEBUG counts them.
        timeline.counter("active choice points", None, "Choice points", active, adds=False)
    timeline.counter(
        "frozen choice points", None, "Choice points", log.value(LineKind.FROZEN_CHOICE_POINTS), adds=False
    )
    for line, name in _EARLY_RESETS.items():
        timeline.counter(name, "cells", "Early reset", log.value(line), adds=True)
    timeline.counter("references from the local stack", None, "Roots", _local_references(log), adds=False)


def _local_references(log: XsbCollections) -> Array:
    """Return the count in the census after each collection. XSB takes it only while it counts chains."""
    rows = log.owned_rows(LineKind.TAG + list(CENSUS.values()).index(None))
    posts = scatter(len(log), log.owner[log.owned_rows(LineKind.POST)], log.owned_rows(LineKind.POST))
    rows = rows[rows > posts[log.owner[rows]]]  # The census before a collection repeats the last one's.
    return np.where(log.has(LineKind.CHAIN), scatter(len(log), log.owner[rows], log.lines.number(rows)), np.nan)


FORMAT = Format(
    "xsb-gc",
    XSB,
    lambda text: _SIGN.search(text) or _STATISTICS_SIGN.search(text),
    read,
    clock=_CLOCK,
    line_start=_LINE_START,
)
