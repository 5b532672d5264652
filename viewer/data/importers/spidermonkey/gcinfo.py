"""Import JSGCInfo records, one for each collection, as the Test Pilot study of 2011 exports or uploads them.

    "Elapsed application time","Total time to perform garbage collection",...
    "1.588","0.557",...
    {"metadata": {"event_headers": ["appTime", "gcTime", ...]}, "events": [[1.588, 0.557, ...], ...]}

The fields are those of the GC timer's table, in ms.
"""

import re
from collections.abc import Sequence

import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey.documents import as_amount, as_list, as_object, documents
from viewer.data.importers.spidermonkey.early_tables import (
    PILOT_HEADING,
    ends_in_fragment,
    read_cells,
    write_collections,
)
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.importers.spidermonkey.terms import COMPARTMENT, WHOLE_RUNTIME, MajorPauses
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import run_names
from viewer.data.reading.columns import previous
from viewer.data.reading.source import Source
from viewer.data.units import MICROSECOND, MILLISECOND

_JSON_SIGN = re.compile(rb'"event_headers"\s*:\s*\[[^\]]{0,2000}"gcTime"')
#: Each field, with the name that the timer's table has for it.
_FIELDS = {
    "appTime": "AppTime",
    "gcTime": "Total",
    "waitTime": "Wait",
    "markTime": "Mark",
    "sweepTime": "Sweep",
    "sweepObjTime": "FinObj",
    "sweepStringTime": "FinStr",
    "sweepScriptTime": "SwScripts",
    "sweepShapeTime": "SwShapes",
    "destroyTime": "Destroy",
    "endTime": "End",
    "isCompartmental": "T",
}
#: The CSV export heads each field with a description.
_HEADINGS = {
    "elapsed application time": "appTime",
    "total time to perform garbage collection": "gcTime",
    "gc start wait time": "waitTime",
    "js entity traversal time": "markTime",
    "js entity destruction time": "sweepTime",
    "js object destruction time": "sweepObjTime",
    "js string destruction time": "sweepStringTime",
    "js shape destruction time": "sweepShapeTime",
    "heap arena destruction time": "destroyTime",
    "gc end wait time": "endTime",
    "gc is compartmental": "isCompartmental",
}
_HEADING = re.compile("|".join(_HEADINGS) + r"""|[^\s,;|"'][^,;|\t"']*""")
_DAMAGED = "A record is damaged; its pause is missing."
_NOTE = (
    "Counts and sums are lower bounds: when 64 records wait to be read, the engine drops them all without a trace. "
    "A gap may be a busy period."
)
_LINE_START = re.compile(
    rb'(?:\{[ \t]*)?"(?:metadata|event_headers|events)"[ \t]*:'
    rb'|(?<![^\s\]|])(?:"?[\d.]++"?,){10}'
)


def read_csv(source: Source, recording: Recording) -> None:
    lines = read_cells(source)
    header = next((cells.texts[0] for cells in lines.kinds if cells.role == "pilot header"), None)
    headings = [_HEADINGS.get(heading, "") for heading in _HEADING.findall(header or "")]
    while headings and not headings[-1]:
        headings.pop()
    _require_times(headings)
    is_row = lines.mask(lambda cells: cells.role == "row")
    valid = is_row & lines.mask(lambda cells: cells.texts[: len(headings)] == (None,) * len(headings))
    lost = lines.line[is_row & ~valid]
    recording.problem_at(_DAMAGED, lost[lost != lines.open_line])
    if lines.open_line in lost or ends_in_fragment(lines):
        recording.problem("The file ends inside a record, which is left out.", lines.open_line, unfinished=True)
    _write(recording, headings, lines.number(np.flatnonzero(valid)[:, None], np.arange(len(headings))))


def read_json(source: Source, recording: Recording) -> None:
    upload = max(documents(source, recording), key=lambda document: "events" in document)
    names = [str(name) for name in as_list(as_object(upload.get("metadata")).get("event_headers"))]
    _require_times(names)
    events = as_list(upload.get("events"))
    table = np.array([list(map(as_amount, event)) for event in events if len(as_list(event)) == len(names)])
    table = table.reshape(-1, len(names))
    known = [position for position, name in enumerate(names) if name in _FIELDS]
    table = table[~np.isnan(table[:, known]).any(axis=1)]
    if len(table) < len(events):
        recording.problem(_DAMAGED, "events", count=len(events) - len(table))
    _write(recording, names, table)


def _require_times(names: Sequence[str]) -> None:
    if not {"appTime", "gcTime"} <= set(names):
        raise Unreadable("these Test Pilot records lack the elapsed time or the total time of a collection.")


def _write(recording: Recording, names: Sequence[str], table: Array) -> None:
    if not len(table):
        raise Unreadable("this Test Pilot file holds no whole record: one with a number in each field.")
    columns = {_FIELDS[name]: values for name, values in zip(names, table.T, strict=True) if name in _FIELDS}
    run = np.cumsum(columns["AppTime"] < previous(columns["AppTime"]))  # The browser was started again.
    tracks = [recording.track(name, "wall", note=_NOTE) for name in run_names(run[-1] + 1)]
    compartment, whole_runtime = (recording.store.strings[name] for name in (COMPARTMENT, WHOLE_RUNTIME))
    scope = np.where(columns["T"] > 0, compartment, whole_runtime) if "T" in columns else None
    write_collections(recording, tracks, run, columns, scope=scope)
    recording.evidence = MajorPauses(columns["Total"] * MILLISECOND, MICROSECOND, rank=0)


CSV_FORMAT = Format(
    "spidermonkey-testpilot-csv",
    SPIDERMONKEY,
    lambda text: PILOT_HEADING in text.lower(),
    read_csv,
    line_start=_LINE_START,
)
JSON_FORMAT = Format("spidermonkey-testpilot-json", SPIDERMONKEY, _JSON_SIGN.search, read_json, line_start=_LINE_START)
