"""Import the output of `--trace-gc`: a track for each isolate, with its pauses, heap sizes and counters.

[7984:0x55bdc5b6e000]  593 ms: Mark-Compact 72.7 (105.5) -> 48.7 (113.5) MB, 84.26 / 0.00 ms (average mu = ...

FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory
"""

import re
from collections import Counter

import numpy as np

from viewer.data.arrays import Array, with_last
from viewer.data.errors import Unreadable
from viewer.data.importers.v8.evidence import PROFILE_REASON, SNAPSHOT_REASON, Isolate, Isolates
from viewer.data.importers.v8.fatal_error import ONLY_FATAL_ERRORS, FatalError
from viewer.data.importers.v8.runtime import V8
from viewer.data.importers.v8.trace_lines import IsolateName, TraceLines, collection_starts, parse
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR, MINOR
from viewer.data.model.timeline import Timeline
from viewer.data.reading.columns import changes, previous, running_sum, scatter
from viewer.data.reading.source import Source

_LINE_START = re.compile(rb"\[\d++(?::\w++){0,2}\][ \t]*+\d++ ms: ")
_CLOCK = re.compile(rb"(?<!\d)(\d{1,15}+) ms: (?:Scavenge|Mark-|Minor |pause=|GC: )")
_LONGEST_GAP_IN_A_BURST = 0.05  # seconds; writing even the smallest snapshot takes longer
_ONLY_LAST_WORDS = "It holds only the last collections of the process. For all of them, run node --trace-gc."
_EVENT = re.compile(rb"\A" + _LINE_START.pattern + rb"(?:Scavenge|Mark-|Minor |pause=|GC: )")


def read(source: Source, recording: Recording[Isolates | FatalError]) -> None:
    lines = parse(source, recording)
    rows = _distinct_rows(lines)
    if not len(rows) and lines.fatal_errors:
        recording.evidence = FatalError(lines.fatal_errors[-1][1])
        return
    if not len(rows):
        raise Unreadable("this V8 trace has no whole line of a collection.")
    table = {name: values[rows] for name, values in lines.columns.items()}
    # An address is used again by a later worker, and so is a process id in a container. The clock then starts anew.
    is_first = changes(table["isolate"]) | (table["end"] < previous(table["end"]))
    first_rows = rows[is_first]
    owner = np.argsort(np.argsort(first_rows))[np.cumsum(is_first) - 1]  # Tracks are in the order of the file.
    recording.evidence = isolates = _add_tracks(recording, lines, np.sort(first_rows))
    timeline = Timeline(recording, [isolate.track for isolate in isolates], owner, table["end"] - table["pause"])
    _write_pauses(timeline, table, is_first)
    _write_counters(timeline, table)
    _write_phases(timeline, lines, rows)
    _mark_censuses(timeline, table, isolates, owner, is_first)
    for next_row, text in lines.fatal_errors:
        nearest = int(np.where(rows < next_row, rows, -1).argmax())
        # The error ends its process. It comes by another stream than the trace, and so may overtake some of that.
        last = int(np.flatnonzero(owner == owner[nearest])[-1])
        recording.store.add("markers", track=timeline.track[last], time=table["end"][last], text=text)


def _distinct_rows(lines: TraceLines) -> Array:
    """Return the rows to keep, grouped by isolate. The last words of a process repeat lines, and may cut the first."""
    table, rows = lines.columns, np.arange(len(lines.columns["end"]))
    if lines.last_words:
        identity = np.column_stack([table[name] for name in ("isolate", "end", "pause", "before", "after")])
        rows = np.sort(np.unique(identity, axis=0, return_index=True)[1])
    is_named = table["isolate"][rows] != lines.isolates.get(IsolateName(None, None))
    rows = rows[is_named] if is_named.any() else rows
    return np.asarray(rows[np.argsort(table["isolate"][rows], kind="stable")])


def _add_tracks(recording: Recording, lines: TraceLines, first_rows: Array) -> Isolates:
    """Return an isolate for each of these rows. The first of a process to collect is taken for its main thread."""
    names, isolates = list(lines.isolates), Isolates()
    main_address: dict[int | None, bytes | None] = {}
    runs, workers = Counter[int | None](), Counter[int | None]()
    for row in first_rows.tolist():
        process, address = names[int(lines.columns["isolate"][row])]
        is_main = main_address.setdefault(process, address) == address
        name = "run" if process is None else f"process {process}"
        if is_main:
            runs[process] += 1
            name += f", run {runs[process]}" * (runs[process] > 1)
        else:
            workers[process] += 1
            name += f", worker {workers[process]}"
        track = recording.track(name, "wall", process=(recording, process, runs[process]))
        if row in lines.last_words:
            track.is_excerpt = True
            recording.problem(_ONLY_LAST_WORDS)
        isolates.append(Isolate(track, process, is_main, {SNAPSHOT_REASON: [], PROFILE_REASON: []}))
    return isolates


def _write_pauses(timeline: Timeline, table: dict[str, Array], is_first: Array) -> None:
    store = timeline.recording.store
    minors = [id_ for text, id_ in store.strings.items() if text == "Scavenge" or "Minor Mark-" in text]
    is_minor = np.isin(table["collector"], minors)
    before, after = table["before"].round(), table["after"].round()
    timeline.pauses(
        collection=timeline.number,
        duration=table["pause"],
        kind=np.where(is_minor, MINOR, MAJOR),
        reason=table["reason"],
        collector=table["collector"],
        before=before,
        live=after,
        copied=np.where(is_minor, table["promoted"] + table["survived"], np.nan),
        wait=table["wait"],
    )
    allocated = np.nan_to_num(before - np.where(is_first, 0, previous(after))).clip(0)
    timeline.heap(used=before, reserved=table["reserved_before"].round(), allocated=running_sum(allocated, is_first))
    # What a minor collection leaves still includes all old garbage.
    sizes = {"used": after, "reserved": table["reserved"].round(), "live": np.where(is_minor, np.nan, after)}
    store.add("heap", track=timeline.track, number=timeline.number, time=table["end"], **sizes)
    table["utilisation"] = np.where(is_minor, np.nan, table["utilisation"])  # They only repeat the last major's.


def _write_counters(timeline: Timeline, table: dict[str, Array]) -> None:
    timeline.counter("current mu", "share", "Time left to the program", table["utilisation"].clip(0), adds=False)
    timeline.counter("marking before the pause", "seconds", "Incremental marking", table["marking"], adds=True)
    timeline.counter("marking steps", None, "Incremental marking", table["steps"], adds=True)
    timeline.counter("promoted", "bytes", "Young generation", table["promoted"], adds=True)
    timeline.counter("survived", "bytes", "Young generation", table["survived"], adds=True)


def _write_phases(timeline: Timeline, lines: TraceLines, rows: Array) -> None:
    place_of_row = scatter(len(lines.columns["end"]), rows, np.arange(len(rows)), -1)
    row, path, duration = lines.phases.T
    place = place_of_row[row.astype(int)]
    timeline.phases(path[place >= 0], duration[place >= 0], place[place >= 0])


def _mark_censuses(
    timeline: Timeline, table: dict[str, Array], isolates: Isolates, owner: Array, is_first: Array
) -> None:
    """Mark the collections that a profiler asked for. A snapshot takes a burst of them, and a profile takes one."""
    store = timeline.recording.store
    follows_at_once = ~is_first & (timeline.time - previous(table["end"]) < _LONGEST_GAP_IN_A_BURST)
    for reason in (SNAPSHOT_REASON, PROFILE_REASON):
        is_census = table["reason"] == store.strings.get(reason, -1)
        store.add("census_pauses", track=timeline.track[is_census], number=timeline.number[is_census])
        goes_on = is_census & (previous(is_census, 0) > 0) & follows_at_once & (reason == SNAPSHOT_REASON)
        for last in np.flatnonzero(is_census & ~with_last(goes_on[1:], False)).tolist():
            isolates[owner[last]].saved_at[reason].append(float(table["end"][last]))


FORMAT = Format(
    "v8-trace-gc",
    V8,
    lambda text: next(collection_starts(text), None) or ONLY_FATAL_ERRORS.match(text),
    read,
    event=_EVENT,
    line_start=_LINE_START,
    clock=_CLOCK,
)
