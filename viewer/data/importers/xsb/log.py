"""The {GC} log of all three eras, with its statistics blocks."""

import re

import numpy as np

from viewer.data.arrays import Array, ratio
from viewer.data.errors import Unreadable
from viewer.data.importers.xsb.census import write_censuses
from viewer.data.importers.xsb.grammar import Line, read_lines
from viewer.data.importers.xsb.grouping import ENDS, STARTS, Collections
from viewer.data.importers.xsb.runtime import XSB
from viewer.data.importers.xsb.statistics import has_statistics, write_statistics, write_statistics_alone
from viewer.data.importers.xsb.times import Times, times_of
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR
from viewer.data.model.timeline import Timeline, run_names
from viewer.data.model.track import Track
from viewer.data.reading.columns import previous, running_sum
from viewer.data.reading.source import Source

_SIGN = re.compile(rb"\{GC\}[ \t]+(?:Heap [gG]|Prior to GC|Cells visited)")
_STATISTICS_SIGN = re.compile(rb"garbage collections by \w+: collected \d")
_CLOCK = re.compile(rb"(?:#gc = |Heap Garbage Collection #)(\d{1,10})")
_QUITS_ABOVE = 0.9  # of the heap marked
_LONGEST_CHAIN = 63
_STACKS = {Line.LOCAL_STACK: "local stack", Line.CHOICE_STACK: "choice-point stack", Line.TRAIL_STACK: "trail"}
_GENERATIONS = {Line.CURRENT: "current generation", Line.DEEP: "deep generations", Line.TOTAL: "whole heap"}


def read(source: Source, recording: Recording) -> None:
    log = Collections(read_lines(source, recording), recording)
    if not len(log):
        if not has_statistics(log):
            raise Unreadable("this XSB log holds no whole collection: it is cut off or damaged.")
        write_statistics_alone(log, recording)
        return
    times = times_of(log)
    tracks = _tracks(log, times, recording)
    timeline = Timeline(recording, tracks, log.run, log.number, log.number)
    reclaimed = _write_pauses(log, times, timeline, recording)
    _write_times(log, times, timeline)
    _write_counters(log, timeline)
    write_censuses(log, tracks, recording)
    write_statistics(log, tracks, timeline, reclaimed, recording)


def _tracks(log: Collections, times: Times, recording: Recording) -> list[Track]:
    firsts = log.number[log.starts_run].tolist()
    return [
        recording.track(
            name,
            "count",
            size_unit="cells",
            note=note if first <= 1 else f"{note} The log starts at collection {first:,}.",
        )
        for name, note, first in zip(run_names(len(firsts)), times.notes, firsts, strict=True)
    ]


def _write_pauses(log: Collections, times: Times, timeline: Timeline, recording: Recording) -> Array:
    """Returns the cells reclaimed as XSB sums them: a few below zero where sliding parks registers on the heap."""
    aborted, ended, started = log.has(Line.QUIT), log.has(*ENDS), log.has(*STARTS)
    used = np.where(started, log.started(0), log.value(Line.TRAVERSED) + 1)
    marked = np.where(log.has(Line.MARK), log.value(Line.MARK), log.value(Line.TOTAL))
    # Without verbose_gc no line tells of an early quit, but below the limit there is none.
    reclaimed = np.select([aborted, ended | (marked <= _QUITS_ABOVE * (used - 1))], [0, used - marked], np.nan)

    verbose = log.has(*STARTS, Line.MARK, Line.QUIT, Line.SLIDE_END)
    whole = started & log.has(Line.MARK) & (aborted | ended)
    recording.problem_at(
        "A collection lacks some of its lines; its sizes or times are missing.", log.line[verbose & ~whole]
    )
    differs = abs(marked - log.value(Line.TOTAL)) > 0
    recording.problem_at("A collection gives two counts of marked cells; the first is shown.", log.line[differs])

    words = recording.store.strings
    collectors = {"copying": Line.COPY_END, "indirection": Line.INDIRECTION, "sliding": Line.SLIDE_END}
    timeline.pauses(
        collection=log.number,
        duration=times.pause,
        kind=MAJOR,
        collector=np.select([log.has(line) for line in collectors.values()], [words[c] for c in collectors], np.nan),
        aborted=aborted,
        before=used,
        live=marked,
        reclaimed=np.maximum(reclaimed, 0),
    )
    left_over = np.where(log.starts_run, 0, previous(np.where(np.isnan(reclaimed), used, used - reclaimed)))
    allocated = running_sum(np.fmax(used - left_over, 0), log.starts_run)
    timeline.heap(
        live=marked, used=used, reserved=used + log.started(1), allocated=np.where(np.isnan(used), np.nan, allocated)
    )
    return reclaimed


def _write_times(log: Collections, times: Times, timeline: Timeline) -> None:
    copying = log.has(Line.COPY_END)
    timeline.phases("Mark", times.mark)
    timeline.phases("Slide", np.where(copying, 0, times.compact))
    timeline.phases("Copy", np.where(copying, times.compact, 0))
    if (times.other > 0).any():
        timeline.counter("other GC time", "seconds", "GC time outside the pauses", times.other, adds=True)


def _write_counters(log: Collections, timeline: Timeline) -> None:
    chains = log.owned(Line.CHAIN)
    hops = log.lines.number(chains)
    for length in np.unique(hops[hops <= _LONGEST_CHAIN]):
        rows = chains[hops == length]
        counts = log.lines.number(rows, 1)
        timeline.counter(f"chain[{length:.0f}]", None, "Reference chains", counts, log.owner[rows], adds=True)
    for line, name in _GENERATIONS.items():
        share = ratio(log.value(line), log.value(line, position=1))
        timeline.counter(name, "share", "Survival by generation", np.minimum(share, 1), adds=False)
    for line, name in _STACKS.items():
        timeline.counter(name, "cells", "Stack sizes", log.value(line), adds=False)
    if ((active := log.value(Line.CHOICE_POINTS)) > 0).any():  # Only a build with CP_DEBUG counts them.
        timeline.counter("active choice points", None, "Choice points", active, adds=False)


FORMAT = Format("xsb-gc", XSB, lambda text: _SIGN.search(text) or _STATISTICS_SIGN.search(text), read, clock=_CLOCK)
