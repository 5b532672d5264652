"""Import the unified log of -Xlog:gc, with any decorators, and amid any other output.

[0.676s][info][gc,start] GC(0) Pause Young (Normal) (G1 Evacuation Pause)
[0.704s][info][gc,heap ] GC(0) Eden regions: 6->0(6)
[0.704s][info][gc      ] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 7M->2M(64M) 27.487ms
"""

import re
from itertools import pairwise

import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.execution import Execution, LogPart
from viewer.data.importers.jvm.histogram import BY_CLASS, Histogram, histograms
from viewer.data.importers.jvm.rotation import LogFile
from viewer.data.importers.jvm.runtime import JVM
from viewer.data.importers.jvm.stamps import restarts
from viewer.data.importers.jvm.unified.clock import Clock, clock_of
from viewer.data.importers.jvm.unified.cycles import read_cycles
from viewer.data.importers.jvm.unified.lines import UnifiedLines, scan
from viewer.data.importers.jvm.unified.losses import report_lost_lines, report_missing_collections
from viewer.data.importers.jvm.unified.messages import MessageRole
from viewer.data.importers.jvm.unified.pauses import PauseReader
from viewer.data.model.formats import Format
from viewer.data.model.snapshots import add_snapshot
from viewer.data.model.timeline import run_names
from viewer.data.reading.columns import latest
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

_COLLECTION = re.compile(rb"GC\(\d+\) (?:[YyO]: )?(?:Pause |Concurrent |(?:Garbage|Major|Minor) Collection)")
_HEADER = re.compile(rb"(?m)\] Using (?:G1|Serial|Parallel|Concurrent Mark Sweep|The Z G.*|Shenandoah|Epsilon) *$")
_LINE_START = re.compile(
    rb"\[\d+[.,]\d{3}s\]|\[\d{4}-[-\d]{5}T[\d:.,]{12}[-+]\d{4}\]"
    rb"|(?:(?:\[[^\[\]\n]{1,80}\]){1,12} )?GC\(\d+\) "
)
_CUT_OR_STRAY = (MessageRole.OTHER, MessageRole.PAUSE_START, MessageRole.DAMAGED_PAUSE, MessageRole.DAMAGED)
#: Without that decorator, the GC id serves.
_UPTIME = re.compile(rb"(?m)^.{0,120}?(?:\[(?=[\d.,]{1,19}[mn]?s\])|GC\()(\d{1,19}(?:[.,]\d{3})?)")
_EVENT = re.compile(
    rb"GC\(\d+\) Pause .*->.*\dms$|\d{3}[mn]?s?(?:[-+]\d{4})?\].* GC\(\d+\) .*(?:Pause .*\dms$|Collection .*->)"
)
#: The pid and tid decorators look alike, and the pid comes first.
_PROCESS_ID = re.compile(
    rb"(?m)^(?:\[[^\]\n]{1,80}\]){0,8}?\[(?P<id>\d{1,9}) *\](?:\[[^\]\n]{1,80}\]){0,3}"
    rb"(?: GC\(\d+\) (?:[YyO]: )?(?P<task>Pause|(?:Garbage|Major|Minor) Collection))?"
)


def recognise(text: bytes) -> bool:
    return bool(_COLLECTION.search(text) or _HEADER.search(text))


def read(source: Source, recording: LogFile) -> None:
    lines = _without_cut_line(scan(source), source, recording)
    report_lost_lines(lines, recording)
    # The program prints these, and so they have no stamp of the log's.
    if len(errors := lines.of(MessageRole.MEMORY_ERROR)):
        lines = lines.only(np.flatnonzero(~lines.has_role(MessageRole.MEMORY_ERROR)))
    segments = [lines.only(slice(*bounds)) for bounds in pairwise([0, *_restarts(lines), len(lines)])]
    with_collections = [segment for segment in segments if not np.isnan(segment.collection).all()]
    segments = (
        with_collections or [segment for segment in segments if segment.has_role(MessageRole.COLLECTOR).any()][-1:]
    )
    if not segments:
        raise Unreadable("this GC log is cut off before its first whole collection.")
    names = run_names(len(segments))
    tables = list(histograms(source.quietly(), recording)) if lines.has_role(MessageRole.HISTOGRAM).any() else []
    recording.evidence = [_read_part(*named, tables, recording) for named in zip(segments, names, strict=True)]
    _add_memory_errors(errors, segments, recording.evidence)
    recording.lacks_end = not segments[-1].has_role(MessageRole.EXIT).any()


def _add_memory_errors(errors: UnifiedLines, segments: list[UnifiedLines], parts: list[LogPart]) -> None:
    """Mark the last OutOfMemoryError of each execution, at the time of the log's line before it."""
    part_of_error = np.searchsorted([segment.line[0] for segment in segments], errors.line) - 1
    last_errors = {part: row for row, part in enumerate(part_of_error.tolist()) if part >= 0}
    for part, row in last_errors.items():
        clock, execution = clock_of(segments[part]), parts[part].execution
        line_before = np.searchsorted(clock.line, errors.line[row]) - 1
        text = execution.store.strings[errors.messages[errors.message[row]].name]
        execution.markers.append(time=clock.time[line_before], text=text)


def _without_cut_line(lines: UnifiedLines, source: Source, recording: LogFile) -> UnifiedLines:
    """Drop a last line that lacks its line end, unless its message is whole, as that of a pasted log is."""
    if source.open_line is None or lines.messages[lines.message[-1]].role not in _CUT_OR_STRAY:
        return lines
    has_exited = len(lines) > 1 and lines.messages[lines.message[-2]].role in (
        MessageRole.EXIT,
        MessageRole.HEAP_SUMMARY,
    )
    if not has_exited:
        message = "The last line is cut off, so later collections are missing."
        recording.problem(message, source.open_line, unfinished=True)
    return lines.only(slice(-1))


def _restarts(lines: UnifiedLines) -> list[int]:
    """Return the rows at which another execution starts: with a header, or with an uptime that has fallen."""
    is_collector = lines.has_role(MessageRole.COLLECTOR)
    in_header = is_collector | lines.has_role(MessageRole.SETTING) | lines.has_role(MessageRole.OTHER)
    headers = latest(~in_header)[is_collector] + 1
    return sorted({*headers.tolist(), *restarts(lines.uptime)} - {0})


def _read_part(lines: UnifiedLines, name: str, tables: list[Histogram], recording: LogFile) -> LogPart:
    clock, ids = clock_of(lines), lines.collection[~np.isnan(lines.collection)]
    has_header = bool(lines.has_role(MessageRole.COLLECTOR).any())
    track = recording.track(name, "count" if clock.counts else "wall", stop=float(clock.time.max()))
    track.zero_date, track.is_excerpt = clock.zero_date, bool(not has_header and ids.min() > 0)
    execution = Execution(recording.store, track, metadata=_metadata(lines), has_uptime=clock.has_uptime)
    reader = PauseReader(lines, clock, execution)
    reader.read()
    _add_histograms(tables, lines, clock, execution, recording)
    read_cycles(lines, clock, execution, reader.pauses)
    _add_heap_at_exit(lines, clock, execution)
    report_missing_collections(lines, recording, has_header=has_header)
    if execution.metadata.get("collector") == "ZGC" and len(ids) and not len(execution.pauses):
        track.unlisted = "plain -Xlog:gc leaves out the pauses of ZGC"
        track.note = "The pauses are unknown: ZGC has some, but logs them only with -Xlog:gc*."
    first_id, last_id = (float(ids.min()), float(ids.max())) if len(ids) else (np.nan, np.nan)
    return LogPart(execution, float(clock.time[0]), has_header, first_id, last_id)


def _add_heap_at_exit(lines: UnifiedLines, clock: Clock, execution: Execution) -> None:
    """Add the size in the summary at exit, which has a line for each generation or one for the whole heap."""
    if len(exits := lines.of(MessageRole.EXIT)):
        parts = lines.of(MessageRole.HEAP_SUMMARY)
        parts = parts.only(np.flatnonzero(parts.line > exits.line[-1]))
        execution.add_counter(counters.HEAP_AT_EXIT, clock.at(parts)[-1:], parts.number("used").sum())


def _add_histograms(
    tables: list[Histogram], lines: UnifiedLines, clock: Clock, execution: Execution, recording: LogFile
) -> None:
    """Add the tables of -Xlog:gc+classhisto=trace. A line after each says whether it came before or after the GC."""
    captions = lines.of(MessageRole.HISTOGRAM)
    whole = [table for table in tables if table.total_line and lines.line[0] < table.total_line < lines.line[-1]]
    caption_of_table = np.searchsorted(captions.line, [table.total_line or 0 for table in whole]).tolist()
    table_of_caption = dict(zip(caption_of_table, whole, strict=True))
    is_after = captions.each(lambda message: message.name == "after", bool)
    samples = [row for row in np.flatnonzero(is_after).tolist() if row in table_of_caption]
    if samples:
        series = recording.new_series(execution.track, BY_CLASS.name, BY_CLASS.unit, note=BY_CLASS.note)
        for row in samples:
            add_snapshot(series, float(clock.at(captions)[row]), table_of_caption[row].sizes)
        execution.pauses["census"][np.isin(execution.pauses["collection"], captions.collection)] = 1


def _metadata(lines: UnifiedLines) -> dict[str, str]:
    collectors = [message.collector for message in lines.distinct.values() if message.collector]
    named = [message.collector for message in lines.of(MessageRole.COLLECTOR).distinct.values() if message.collector]
    metadata = {"collector": (named or collectors)[0]} if collectors else {}
    settings = lines.of(MessageRole.SETTING)
    for name in ("region_size", "max_heap", "processors"):
        if (value := np.fmax.reduce(settings.number(name), initial=0)) > 0:
            metadata[name] = f"{value:.0f}"
    for line in settings.where(lambda message: message.name == "Version").line[:1].tolist():
        metadata["version"] = decode(lines.texts[line].split()[1])
    return metadata


FORMAT = Format(
    "jvm-gc-log",
    JVM,
    recognise,
    read,
    uptime=_UPTIME,
    event=_EVENT,
    process_id=_PROCESS_ID,
    line_start=_LINE_START,
    has_kernel=True,
)
