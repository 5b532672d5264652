"""Import the GC markers of a Firefox Profiler recording, as Firefox writes it or as profiler.firefox.com saves it.

    {"threads": [{"markers": {"schema": {"startTime": 1, "endTime": 2, "data": 5, ...}, "data": [
        [7, 310.2, 315.3, 1, 3, {"type": "GCSlice", "timings": {"pause": 5.1, "times": {"mark": 4.9}, ...}}], ...

GCSlice and GCMinor markers are pauses. A GCMajor spans the slices of one collection, and gives their heap sizes.

Times are ms since the start of the marker's own process. `allocated_bytes` is the heap before the collection, and no
total of allocation. A minor's pause is its marker's length, which exceeds its phases' `Total`. The markers of the cycle
collector are not read.
"""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey import terms
from viewer.data.importers.spidermonkey.documents import as_amount, as_list, as_object, as_text, documents
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.importers.spidermonkey.terms import MINOR_PHASE, MajorPauses, is_shutdown
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source
from viewer.data.units import MICROSECOND, MILLISECOND

_SIGN = re.compile(rb'"(?:markerSchema|preprocessedProfileVersion|stackwalk)"\s*:|"type"\s*:\s*"GC(?:Minor|Slice)"')
_BUDGET = re.compile(r"(\d{1,9}(?:\.\d{1,9})?)ms")
_AFTER_THE_SLICE = ("minor_gc", "evict_nursery")
_NOTE = "The profiler keeps its markers in a ring buffer, so early collections may be missing."
_PAUSE_COLUMNS = "collection duration kind reason scope nested shutdown before copied budget"

Object = dict[str, Any]
_LINE_START = re.compile(rb'(?:\{[ \t]*)?"(?:libs|meta|threads|markers|stringTable|stringArray)"[ \t]*:')


class _Marker(NamedTuple):
    """One GC marker of a thread, with its payload as the JSON has it."""

    start: float  # in seconds from the start of the parent process
    stop: float
    type: str
    fields: Object

    def amount(self, name: str) -> float:
        return as_amount(self.fields.get(name))


class _Writer:
    """A writer that makes a pause of each slice or minor marker, with its phases, sizes and counters."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.pauses = self.recording.rows("pauses", f"track number start {_PAUSE_COLUMNS}")
        self.phases = self.recording.rows("phases", "track number phase duration")
        self.heap = self.recording.rows("heap", "track number time used")
        self.counters = self.recording.rows("counters", "track number time counter value")
        self.slice_seconds: list[float] = []
        self.at: tuple[int, int, float] = (0, 0, 0.0)  # the track, number and start of the pause at hand

    def thread(self, name: str, markers: list[_Marker]) -> None:
        """Write a thread's pauses on a track of their own. A minor that ends within a slice is nested in it."""
        majors = {m.amount("major_gc_number"): m for m in markers if m.type == "GCMajor"}
        pauses = sorted((m for m in markers if m.type != "GCMajor"), key=lambda m: (m.start, -m.stop))
        if not pauses:
            return
        track = self.recording.track(name, "wall", note=_NOTE)
        slice_stop = -math.inf
        for number, marker in enumerate(pauses, 1):
            self.at = (track.id, number, marker.start)
            if marker.type == "GCSlice":
                self._slice(marker, majors.get(marker.amount("major_gc_number")))
                slice_stop = marker.stop
            else:
                self._minor(marker, nested=marker.stop <= slice_stop)

    def _slice(self, marker: _Marker, major: _Marker | None) -> None:
        fields, major = marker.fields, major or _Marker(0, 0, "GCMajor", {})
        first, last = (fields.get(state) == "NotActive" for state in ("initial_state", "final_state"))
        duration = marker.amount("pause") * MILLISECOND if marker.amount("pause") >= 0 else marker.stop - marker.start
        zones_spared = major.amount("total_zones") - major.amount("zones_collected")
        budget = _BUDGET.search(as_text(fields.get("budget")) or "")
        self._pause(
            collection=marker.amount("major_gc_number") + 1,
            duration=duration,
            kind="major" if first and last else "slice",
            reason=(reason := as_text(fields.get("reason"))),
            scope=None if math.isnan(zones_spared) else terms.SOME_ZONES if zones_spared else terms.WHOLE_RUNTIME,
            shutdown=is_shutdown(reason),
            before=major.amount("allocated_bytes") if first else None,
            budget=float(budget[1]) * MILLISECOND if budget else None,
        )
        self.slice_seconds.append(duration)
        # A saved profile has the same phases under another name, in microseconds.
        for key, unit in (("times", MILLISECOND), ("phase_times", MICROSECOND)):
            for path, time in as_object(fields.get(key)).items():
                if path.split(".")[0] not in _AFTER_THE_SLICE:
                    name = path.replace(".", "/").replace("_", " ").title().replace("Gc", "GC")
                    self._phase(name, as_amount(time) * unit)
        self._count("page faults", None, "Page faults", marker.amount("page_faults"))
        if last and major.amount("post_heap_size") >= 0:
            self.heap.add(*self.at, major.amount("post_heap_size"))
            self._count("malloc heap", "bytes", "Outside the GC heap", major.amount("post_malloc_heap_size"), False)
            for name, key in (("chunks gained", "added_chunks"), ("chunks lost", "removed_chunks")):
                self._count(name, None, "Chunks", major.amount(key))

    def _minor(self, marker: _Marker, *, nested: bool) -> None:
        reason, duration = as_text(marker.fields.get("reason")), marker.stop - marker.start
        used, tenured, shutdown = marker.amount("bytes_used"), marker.amount("bytes_tenured"), is_shutdown(reason)
        self._pause(duration=duration, kind="minor", reason=reason, nested=nested, shutdown=shutdown, copied=tenured)
        self._phase(MINOR_PHASE, duration)
        for name, time in as_object(marker.fields.get("phase_times")).items():
            if name != "Total":
                self._phase(f"{MINOR_PHASE}/{name}", as_amount(time) * MICROSECOND)
        for name, size in (("capacity", marker.amount("cur_capacity")), ("in use", used), ("promoted", tenured)):
            self._count(name, "bytes", "Nursery", size, adds=False)

    def _pause(self, **columns: Any) -> None:
        self.pauses.add(*self.at, *map(columns.get, _PAUSE_COLUMNS.split()))

    def _phase(self, path: str, seconds: float) -> None:
        if seconds > 0:
            self.phases.add(*self.at[:2], path, seconds)

    def _count(self, name: str, unit: str | None, topic: str, value: float, adds: bool = True) -> None:
        if value >= 0:
            self.counters.add(*self.at, self.recording.counter(name, unit, topic, adds=adds), value)


def read(source: Source, recording: Recording) -> None:
    profile = max(documents(source, recording), key=lambda document: "threads" in document)
    if "threads" not in profile:  # The old Performance panel wraps it.
        profile = as_object(profile.get("profile"))
    writer = _Writer(recording)
    for thread, shift in _threads(profile, recording):
        writer.thread(_name(thread), list(_markers(thread, shift, recording)))
    if not recording.tracks and recording.problems:
        raise Unreadable("this Firefox Profiler recording is cut off or damaged before any whole GC marker.")
    if not recording.tracks:
        raise Unreadable("this Firefox Profiler recording has no GC markers. Record threads that run JavaScript.")
    recording.evidence = MajorPauses(np.array(writer.slice_seconds), 10 * MICROSECOND, rank=4)


def _threads(profile: Object, recording: Recording) -> Iterator[tuple[Object, float]]:
    """Yield the threads of all processes, each with the ms by which its process started after the first."""
    processes, zero = [profile], as_amount(as_object(profile.get("meta")).get("startTime"))
    for process in processes:
        processes += map(as_object, as_list(process.get("processes")))
        shift = as_amount(as_object(process.get("meta")).get("startTime")) - zero
        if math.isnan(shift) and process is not profile:
            recording.problem(
                "A start time is missing, so the lanes of a process are not in step with the others.", harmless=True
            )
        yield from ((as_object(t), 0 if math.isnan(shift) else shift) for t in as_list(process.get("threads")))


def _name(thread: Object) -> str:
    process = as_text(thread.get("processName")) or as_text(thread.get("processType")) or "process"
    if thread.get("name") == "GeckoMain":
        return f"{process} {thread.get('pid', '')}".strip()
    return f"{process}: {thread.get('name', 'thread')} {thread.get('tid', '')}".strip()


def _markers(thread: Object, shift: float, recording: Recording) -> Iterator[_Marker]:
    for start, stop, data in _marker_rows(as_object(thread.get("markers"))):
        if (kind := as_object(data).get("type")) in ("GCSlice", "GCMinor", "GCMajor"):
            if start is None or stop is None:  # Up to format 19, the times are in the payload.
                start, stop = data.get("startTime"), data.get("endTime")
            start, stop = ((as_amount(time) + shift) * MILLISECOND for time in (start, stop))
            if start <= stop:
                yield _Marker(start, stop, kind, as_object(data.get("nursery" if kind == "GCMinor" else "timings")))
            else:
                recording.problem("A GC marker lacks its times, and is left out.", _name(thread))


def _marker_rows(table: Object) -> Iterator[tuple[Any, ...]]:
    """Return the start, end and data of each marker."""
    names = ("startTime", "endTime", "data")
    if "schema" not in table:  # A saved profile keeps columns.
        return zip(*(as_list(table.get(name)) for name in names), strict=False)
    places = [as_object(table["schema"]).get(name) for name in names]
    cells: Iterator[dict[float, Any]] = (dict(enumerate(as_list(row))) for row in as_list(table.get("data")))
    return (tuple(row.get(place) if isinstance(place, int | float) else None for place in places) for row in cells)


_CONFIDENTIAL = "A Firefox profile may hold the addresses of the pages that were open, and screenshots."
FORMAT = Format(
    "firefox-profiler-gecko", SPIDERMONKEY, _SIGN.search, read, line_start=_LINE_START, confidential=_CONFIDENTIAL
)
