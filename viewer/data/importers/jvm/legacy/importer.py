"""Import the log of -Xloggc or -verbose:gc, amid any other output. The date and the uptime are each optional.

2026-12-26T10:07:20.814+0000: 12.822: [GC (Allocation Failure) [PSYoungGen: 12512K->2304K(13312K)]
    31815K->23495K(46080K), 0.0404131 secs] [Times: user=0.00 sys=0.00, real=0.04 secs]
"""

import re
from itertools import pairwise

import numpy as np

from viewer.data.arrays import Array, between
from viewer.data.errors import Unreadable
from viewer.data.importers.jvm.execution import Execution, FloatTable, LogPart, is_last_mixed
from viewer.data.importers.jvm.legacy.events import LegacyEvent, LegacyEvents
from viewer.data.importers.jvm.rotation import LogFile
from viewer.data.importers.jvm.runtime import JVM
from viewer.data.importers.jvm.setup import flags_apart, metadata_from_flags
from viewer.data.importers.jvm.stamps import restarts, times_of
from viewer.data.model.formats import Format
from viewer.data.model.store import MAJOR
from viewer.data.model.timeline import run_names
from viewer.data.model.unread import UNREAD
from viewer.data.reading.source import Source

Columns = dict[str, Array]

_SIGN = re.compile(
    rb"\[(?:Full GC|GC)(?: ?\([A-Z]| pause | remark| cleanup|-*+ ?(?:\d[\d.,:T+ -]{0,60})?\[[A-Z1]|-* +\d+[KM][-(])"
)
#: Signs that need no other. A record may span lines, and its opening and its end may be seen apart.
_SURE_SIGNS = (
    re.compile(rb"\[(?<=\d{3}: \[)(?:Full GC|GC)(?: \(|[\n\d])"),
    re.compile(rb"K->\d+K\(\d+K\), \d+[.,]\d{7} secs\]"),
    re.compile(rb"\[Pause (?:Init|Final|Full|Degenerated)[^\]\n]{0,120}, \d+[.,]\d{3} ms\]"),
    re.compile(rb"CommandLine flags: .*-XX:\+PrintGC\b"),
)
_LINE_START = re.compile(
    rb"(?<![\d.,])(?:\d{4}-[-\d]{5}T[\d:.,]{12}[-+]\d{4}: )?(?:\d+[.,]\d{3}: )?(?:#\d+: )?"
    rb"(?:\[(?:Full GC|GC)(?! Worker| ref-proc)|\[(?:AS)?CMS-concurrent-|Total time for which"
    rb"|\[Pause [A-Z]|\[Concurrent [a-z])"
)
_LATE_START = 10  # times the usual gap between pauses: a log that starts later has lost its beginning
_UPTIME = re.compile(rb"(?<![\d.,:])(\d{1,12}[.,]\d{3}): (?:#\d+: )?\[(?:Full )?GC")
#: It needs a stamp: without one, a steady program does print equal lines.
_EVENT = re.compile(rb"\A(?=.*\d[.,]\d{3}: \[).*\d[.,]\d{7} secs\]|\d{3}[-+]\d{4}: (?:[\d.,]+: )?\[(?:Full )?GC")


def recognise(text: bytes) -> bool:
    if b" secs]" in text and _SIGN.search(text):
        return True
    return any(sign.search(text) for sign in _SURE_SIGNS)


def read(source: Source, recording: LogFile) -> None:
    scanned = LegacyEvents(recording)
    scanned.scan(source)
    events = scanned.events.columns()
    events = _only(events, np.argsort(events["line"], kind="stable"))
    starts = {0, *np.flatnonzero(events["event"] == LegacyEvent.HEADER).tolist(), *restarts(events["uptime"])}
    segments = [_only(events, slice(*bounds)) for bounds in pairwise([*sorted(starts), len(events["line"])])]
    with_pauses = [segment for segment in segments if (segment["event"] == LegacyEvent.PAUSE).any()]
    if not with_pauses:
        raise Unreadable(f"this GC log {_why_empty(recording)}.")
    names = run_names(len(with_pauses))
    recording.evidence = [_read_part(*pair, scanned, recording) for pair in zip(with_pauses, names, strict=True)]


def _why_empty(recording: LogFile) -> str:
    if UNREAD in recording.problems:
        return "has only records that are damaged or of an unknown form"
    return "is cut off before its first whole collection" if recording.problems else "lists no collection yet"


def _only(table: Columns, rows: Array | slice) -> Columns:
    return {name: values[rows] for name, values in table.items()}


def _read_part(events: Columns, name: str, scanned: LegacyEvents, recording: LogFile) -> LogPart:
    is_pause, has_header = events["event"] == LegacyEvent.PAUSE, bool(events["event"][0] == LegacyEvent.HEADER)
    times = times_of(events["uptime"], events["date"], events["utc_offset"], zero_row=int(is_pause.argmax()))
    events["time"] = times.seconds if times else np.cumsum(is_pause).clip(1).astype(float)
    # A pause is stamped as it starts, and all else as it ends.
    events["stop"] = events["time"] + np.where(is_pause & bool(times), events["duration"], 0)
    pauses = _only(events, is_pause)
    track = recording.track(name, "wall" if times else "count", stop=float(events["stop"].max()))
    track.zero_date = times.zero_date if times else None
    usual_gap = np.median(np.diff(pauses["time"])) if is_pause.sum() > 1 else np.inf
    track.is_excerpt = bool(not has_header and pauses["time"][0] > _LATE_START * usual_gap)
    metadata = _metadata(scanned, events["line"][-1])
    execution = Execution(recording.store, track, metadata=metadata, has_uptime=bool(times and times.is_uptime))
    _add_pauses(execution, pauses, scanned)
    phases = _only(events, events["event"] == LegacyEvent.CONCURRENT_PHASE)
    execution.add_concurrent_phases(phases["name"], phases["stop"], phases["duration"])
    _add_concurrent_sizes(execution, phases, scanned)
    _add_safepoints(execution, events)
    for row in np.flatnonzero(events["event"] == LegacyEvent.MEMORY_ERROR)[-1:].tolist():
        execution.markers.append(time=events["stop"][: row + 1].max(), text=events["name"][row])
    ids = pauses["collection"]
    return LogPart(execution, float(events["time"][0]), has_header, np.fmin.reduce(ids), np.fmax.reduce(ids))


def _metadata(scanned: LegacyEvents, last_line: float) -> dict[str, str]:
    """Return the latest that the log has said of its JVM by this line."""
    metadata = {name: value for line, name, value in scanned.metadata if line <= last_line}
    flags = metadata.get("flags", "")
    return metadata | flags_apart(flags) | metadata_from_flags(flags)


def _add_pauses(execution: Execution, events: Columns, scanned: LegacyEvents) -> None:
    first, last = events["pause"][[0, -1]].astype(int).tolist()

    def of_these_pauses(table: FloatTable) -> Columns:
        own = table.columns(between(table["pause"], first, last))
        return own | {"pause": own["pause"] - first}

    pauses = of_these_pauses(scanned.pauses.sizes)
    execution.pauses.append(
        collection=events["collection"],
        start=events["time"],
        duration=events["duration"],
        kind=pauses["kind"],
        reason=pauses["reason"],
        scope=events["name"],
    )
    is_mixed = events["name"] == execution.store.strings.get("Young (Mixed)")
    leaves_no_garbage = (pauses["kind"] == MAJOR) | is_last_mixed(is_mixed, pauses["kind"])
    sizes = {
        "collection": events["collection"],
        "pause": events["pause"] - first,
        "start": events["time"],
        "stop": events["stop"],
        "before": pauses["before"],
        "after": pauses["after"],
        "reserved": pauses["capacity"],
        "live": np.where(leaves_no_garbage, pauses["after"], np.nan),
    }
    execution.sizes.append(**_only(sizes, ~np.isnan(pauses["after"])))
    pools = {pool: of_these_pauses(table) for pool, table in scanned.pauses.pools.items()}
    execution.add_pools({pool: (sizes["before"], sizes["after"]) for pool, sizes in pools.items()}, is_mixed)
    execution.phases.append(**of_these_pauses(scanned.pauses.phases))
    readings = of_these_pauses(scanned.pauses.counters)
    execution.counters.append(time=events["time"][readings["pause"].astype(int)], **readings)


def _add_concurrent_sizes(execution: Execution, phases: Columns, scanned: LegacyEvents) -> None:
    """Add the heap around Shenandoah's concurrent phases, in which it frees most of what it does."""
    phases = _only(phases, ~np.isnan(phases["heap"]))
    if not len(phases["heap"]):
        return
    heaps = _only(scanned.phase_heaps.columns(), phases["heap"].astype(int))
    sizes = {
        "collection": phases["collection"],
        "start": phases["stop"] - (phases["duration"] if execution.track.clock == "wall" else 0),
        "stop": phases["stop"],
        "before": heaps["before"],
        "after": heaps["after"],
        "reserved": heaps["capacity"],
    }
    execution.sizes.append(**_only(sizes, ~np.isnan(heaps["after"])))


def _add_safepoints(execution: Execution, events: Columns) -> None:
    is_safepoint = events["event"] == LegacyEvent.SAFEPOINT
    safepoints, pauses_so_far = (
        _only(events, is_safepoint),
        np.cumsum(events["event"] == LegacyEvent.PAUSE)[is_safepoint],
    )
    names = np.full(len(pauses_so_far), execution.store.strings["Safepoint"])
    execution.add_safepoints(safepoints["stop"], safepoints["duration"], safepoints["wait"], pauses_so_far, names)


FORMAT = Format(
    "jvm-gc-log-legacy",
    JVM,
    recognise,
    read,
    uptime=_UPTIME,
    event=_EVENT,
    line_start=_LINE_START,
    confidential="A GC log of JDK 8 holds the JVM's -XX options.",
)
