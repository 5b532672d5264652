"""Import the trace of `GODEBUG=gctrace=1`, which has a line for each cycle of the collector.

    gc 42 @0.643s 33%: 1.1+19+0.008 ms clock, 2.2+3.1/7.2/20+0.017 ms cpu, 40->41->41 MB, 40 MB goal, 2 P (forced)

A cycle stops the program for the first and the last clock time, and marks while the program runs in between. The
sizes are the heap at the start, the heap when marking ends, and what was marked, in MiB rounded down.

`@` is the cycle's start, in seconds since that of the process, and the percentage covers all that time. The CPU times
of marking are assist/background/idle. Clock times are cut to two digits, so their sum is up to 4% too low.
"""

import re
from math import nan
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Columns, Rows
from viewer.data.arrays import Array, concatenated, with_last
from viewer.data.errors import Unreadable
from viewer.data.importers.go import terms
from viewer.data.importers.go.evidence import Cycles, Trace
from viewer.data.importers.go.runtime import GO
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.store import SLICE
from viewer.data.model.timeline import Timeline, run_names
from viewer.data.model.unread import UNREAD, report_unread
from viewer.data.reading.alike_lines import ANY_NUMBER, AlikeLines
from viewer.data.reading.columns import changes, in_turns, previous, running_sum, skipped_numbers
from viewer.data.reading.memo import memoized
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode
from viewer.data.units import MIB, MILLISECOND


def _pattern(printed: bytes) -> re.Pattern[bytes]:
    """Compile a regex in which `%f` is a number and a space any blanks. A log kept as JSON escapes its arrows."""
    spelled_out = printed.replace(b"%f", ANY_NUMBER).replace(b"->", rb"-(?:>|\\u003e)")
    return re.compile(spelled_out.replace(b" ", rb"[ \t]++"))


_START = _pattern(rb"gc \d{1,9}+ @(%f)s \d{1,3}+%")
#: Go 1.5 has two more clock times and CPU times. What follows the goal varies with the version, and is often torn off.
_CYCLE = _pattern(
    rb"gc (?P<number>\d{1,15}+) @(?:(?P<start>%f)s (?P<share>%f)%(?: \([^)\n]{0,80}+\))?:"
    rb" (?P<first_stop>%f)\+(?:(?P<scan>%f)\+(?P<barrier>%f)\+)?(?P<marking>%f)\+(?P<last_stop>%f) ms clock,"
    rb" (?P<first_stop_cpu>%f)\+(?:%f\+%f\+)?(?P<assist>%f)/(?P<background>%f)/(?P<idle>%f)"
    rb"\+(?P<last_stop_cpu>%f) ms cpu,"
    rb" (?P<at_start>%f)->(?P<at_end>%f)->(?P<marked>%f) MB, (?P<goal>%f) MB goal"
    rb"(?:, (?P<stacks>%f) MB stacks)?(?:, %f MB globals)?(?:, %f P(?P<forced> \(forced\))?)?)?"
)
_NUMBERS = [name for name in _CYCLE.groupindex if name != "forced"]
_SIGN = _pattern(rb"gc #?\d{1,15}+ @")  # of a cycle's line, whatever follows
_PERIODIC = re.compile(rb"GC forced\b")
_FATAL_ERROR = re.compile(rb"fatal error: (?:runtime: )?(?:out of memory|cannot allocate memory)")
_CUT_START = re.compile(rb"\bgc(?: \d+)? ?\n")
_MOST_CYCLES = 10**9
_NOTE = "Two stops in each cycle; marking between them is no pause."


class _ParsedTrace(NamedTuple):
    """The cycles of a whole trace as columns, and the fatal errors between them."""

    columns: dict[str, Array]  # the numbers of `_CYCLE` as printed, `is_forced` and `is_periodic`
    fatal_errors: list[tuple[int, str]]  # each with the count of the cycles before it


def read(source: Source, recording: Recording[Trace]) -> None:
    table, fatal_errors = _parse(source, recording)
    if not len(table["number"]):
        raise Unreadable("this Go trace has no whole line of a cycle.")
    process = _processes(table["number"], table["start"])
    tracks = [recording.track(name, "wall", note=_NOTE) for name in run_names(process.max() + 1)]
    clock_times = np.nansum([table[name] for name in ("first_stop", "scan", "barrier", "marking")], axis=0)
    table["last_start"] = table["start"] + clock_times * MILLISECOND
    table["end"] = table["last_start"] + table["last_stop"] * MILLISECOND
    for cycles_before, text in fatal_errors:
        last = max(cycles_before - 1, 0)
        recording.store.add("markers", track=tracks[process[last]].id, time=table["end"][last], text=text)

    order = np.argsort(process, kind="stable")
    table, process = {name: values[order] for name, values in table.items()}, process[order]
    is_first = changes(process)
    skipped = int(skipped_numbers(table["number"], first=1)[~is_first].sum())
    if (missing := skipped - (recording.problems[UNREAD].count if UNREAD in recording.problems else 0)) > 0:
        recording.problem("A cycle is missing, as when the program's output lands inside its line.", count=missing)
    carried_over = np.where(is_first, np.where(table["number"] == 1, 0, table["at_start"]), previous(table["marked"]))
    table["allocated"] = running_sum((table["at_end"] - carried_over).clip(0) * MIB, is_first)
    _write(Timeline(recording, tracks, np.repeat(process, 2), in_turns(table["start"], table["last_start"])), table)

    recording.evidence = Trace()
    cpu_times = sum(table[name] for name in ("first_stop_cpu", "assist", "background", "idle", "last_stop_cpu"))
    for track, rows in zip(tracks, np.split(np.arange(len(process)), np.flatnonzero(is_first)[1:]), strict=True):
        track.is_excerpt = bool(table["number"][rows[0]] > 1)
        if not track.is_excerpt:
            track.metadata["has_start"] = "yes"
        track.totals["gc_cpu_seconds"] = float(np.asarray(cpu_times)[rows].sum()) * MILLISECOND
        number, end, marked, allocated = (table[name][rows] for name in ("number", "end", "marked", "allocated"))
        recording.evidence.append(Cycles(track, number, end, marked * MIB, allocated, table["is_forced"][rows] > 0))


def _parse(source: Source, recording: Recording) -> _ParsedTrace:
    tables: list[Columns] = [dict.fromkeys([*_NUMBERS, "is_forced", "is_periodic"], np.zeros(0))]
    fatal_errors, count = list[tuple[int, str]](), 0
    for chunk in source.chunks():
        table, offsets = _cycles(chunk.data)
        tables.append(table)
        for offset, error in _fatal_errors(chunk.data):
            fatal_errors.append((count + int(np.searchsorted(offsets, offset)), error))
        count += len(offsets)
        is_open = chunk.first_line == source.open_line and not len(offsets)
        if is_open and (_CYCLE.search(chunk.data) or _CUT_START.search(chunk.data)):
            recording.problem("The last line is cut off; its cycle is missing.", source.open_line, unfinished=True)
        else:
            report_unread(recording, chunk, [_SIGN], read=offsets)
    return _ParsedTrace(concatenated(tables), fatal_errors)


@memoized
def _cycles(data: bytes) -> tuple[Columns, Rows]:
    """Return the columns of the cycles in whole lines, and an offset in the line of each."""
    lines = AlikeLines(data)
    examples = [cycle for span in lines.examples(b"gc") for cycle in _CYCLE.finditer(data, *span) if cycle["start"]]
    cycles = lines.occurrences(examples)
    table = {name: cycles.numbers(examples, name) for name in _NUMBERS}
    table["is_forced"] = np.array([bool(cycle["forced"]) for cycle in examples])[cycles.example]
    after_announcement = np.searchsorted(cycles.offsets, [line.start() for line in _PERIODIC.finditer(data)])
    table["is_periodic"] = np.isin(np.arange(len(cycles.offsets)), after_announcement)
    is_sound = table["number"] < _MOST_CYCLES
    return {name: values[is_sound] for name, values in table.items()}, cycles.offsets[is_sound]


@memoized
def _fatal_errors(data: bytes) -> list[tuple[int, str]]:
    """Return the offset and the text of each."""
    return [(error.start(), decode(error[0])) for error in _FATAL_ERROR.finditer(data)]


def _processes(numbers: Array, starts: Array) -> Array:
    """Return the process of each cycle. There is no id, but each process counts its own cycles from 1.

    A program that was restarted follows the earlier one, and the tools of `go run` and `go test` interleave.
    """
    follows_on = (numbers == previous(numbers) + 1) & (starts >= previous(starts))
    firsts = np.flatnonzero(~follows_on)  # of each stretch of cycles that must be of one process
    lasts = with_last(firsts[1:], len(numbers)) - 1
    cycles = np.column_stack([numbers, starts])
    awaiting: dict[float, list[int]] = {}  # the processes whose next cycle has this number, the latest last
    last_cycles: list[list[float]] = []  # of each process: its number and start
    owners, process = [], -1
    for (number, start), last in zip(cycles[firsts].tolist(), cycles[lasts].tolist(), strict=True):
        candidates = [*awaiting.pop(number, [])[-8:], *[process] * (process >= 0)]
        continuing = [each for each in candidates if last_cycles[each][0] < number and last_cycles[each][1] <= start]
        exact = [each for each in continuing if last_cycles[each][0] == number - 1]
        process = (exact or continuing or [len(last_cycles)])[-1]
        last_cycles[process : process + 1] = [last]
        if others := [each for each in exact if each != process]:
            awaiting[number] = others
        awaiting.setdefault(last[0] + 1, []).append(process)
        owners.append(process)
    return np.repeat(owners, lasts - firsts + 1)


def _write(timeline: Timeline, table: dict[str, Array]) -> None:
    strings = timeline.recording.store.strings
    reasons = [strings[terms.FORCED], strings[terms.PERIODIC]]
    reason = np.select([table["is_forced"] > 0, table["is_periodic"] > 0], reasons, strings[terms.PACED])
    used, live = in_turns(table["at_start"], table["at_end"]) * MIB, in_turns(nan, table["marked"]) * MIB
    timeline.pauses(
        collection=np.repeat(table["number"], 2),
        duration=in_turns(table["first_stop"], table["last_stop"]) * MILLISECOND,
        kind=SLICE,
        reason=np.repeat(reason, 2),
        collector=np.tile([strings[terms.FIRST_STOP], strings[terms.LAST_STOP]], len(reason)),
        before=used,
        live=live,
    )
    timeline.heap(used=used, live=live, allocated=in_turns(nan, table["allocated"]))
    last_stops = np.arange(1, 2 * len(reason), 2)
    marking = np.nansum([table["scan"], table["barrier"], table["marking"]], axis=0)
    for counter, values in (
        (terms.GOAL, table["goal"] * MIB),
        (terms.MARKED, table["marked"] * MIB),
        (terms.ASSIST, table["assist"] * MILLISECOND),
        (terms.BACKGROUND, table["background"] * MILLISECOND),
        (terms.IDLE, table["idle"] * MILLISECOND),
        (terms.MARKING, marking * MILLISECOND),
        (terms.CPU_SHARE, table["share"] / 100),
        (terms.STACKS, table["stacks"] * MIB),
    ):
        timeline.counter(counter.name, counter.unit, counter.topic, values, last_stops, adds=counter.adds)


FORMAT = Format("go-gctrace", GO, _START.search, read, line_start=_START, clock=_START, event=_START)
