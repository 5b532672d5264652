"""Import one heap dump. One that is cut off or damaged gives only a census, since it lacks roots or objects."""

from pathlib import Path
from typing import Any

import numpy as np

from viewer.data import units
from viewer.data.importers.jvm.hprof.contents import DumpContents, read_contents
from viewer.data.importers.jvm.hprof.graph import heap_graph
from viewer.data.importers.jvm.hprof.header import SIGN
from viewer.data.importers.jvm.hprof.records import RecordStream
from viewer.data.importers.jvm.hprof.roles import classify
from viewer.data.importers.jvm.hprof.series import HprofDump
from viewer.data.importers.jvm.hprof.sizes import ObjectLayout, find_layout, likely_heap_limit, shallow_sizes
from viewer.data.importers.jvm.hprof.threads import ran_out_of_memory
from viewer.data.importers.jvm.names import class_band
from viewer.data.importers.jvm.runtime import JVM
from viewer.data.model.formats import Format
from viewer.data.model.heap_graph import write_graph
from viewer.data.model.preview import ClassTotal
from viewer.data.model.recording import Recording
from viewer.data.model.snapshots import BandSize
from viewer.data.reading.source import Source

_CONFIDENTIAL = "A heap dump holds all the program's strings and values, such as passwords, tokens and user data."
_ONLY_A_CENSUS = "so it shows the classes of the objects that could be read, and not what holds them."
_ASSUMED_LAYOUT = "The heap dump does not tell how large headers and references are, so the JVM's defaults are assumed."
_LEAST_UNREACHABLE = 50_000  # bytes; the collector's padding comes to nearly as much in any dump


def read(source: Source, recording: Recording[HprofDump]) -> None:
    records = RecordStream(source)
    contents = read_contents(records)
    layout, has_failed = find_layout(contents.listings), ran_out_of_memory(contents.listings)
    if limit := likely_heap_limit(contents.listings):
        recording.metadata["likely_max_heap"] = str(limit)
    if layout.is_assumed:
        recording.notes.append(_ASSUMED_LAYOUT)
    if records.is_damaged:
        recording.problem(f"The heap dump is damaged, {_ONLY_A_CENSUS}")
    elif records.is_cut:
        recording.problem(f"The heap dump is cut off, {_ONLY_A_CENSUS}", unfinished=True)
    if records.is_damaged or records.is_cut:
        graph, census = None, _census(contents, layout)
    else:
        store, again = recording.store, RecordStream(source.quietly())
        if store.preview:
            store.preview.classes = [
                ClassTotal(name=row.band.name, objects=int(row.objects or 0), size=int(row.size or 0))
                for row in _census(contents, layout)
            ]
        graph, census, unreachable_bytes = write_graph(store, heap_graph(contents, layout, again, store))
        _note_unreachable(recording, unreachable_bytes)
    census = [row._replace(band=class_band(row.band.name)) for row in census]
    recording.evidence = HprofDump(
        graph=graph, census=census, epoch_seconds=records.epoch_seconds, ran_out_of_memory=has_failed
    )


def _census(contents: DumpContents, layout: ObjectLayout) -> list[BandSize]:
    types, type_of_kind = classify(contents)
    sizes, type_of_node = shallow_sizes(contents, layout), type_of_kind[contents.kind]
    totals, counts = (np.bincount(type_of_node, values, len(types)).tolist() for values in (sizes, sizes > 0))
    rows = zip(types, totals, counts, strict=True)
    return [BandSize(class_band(name), total, count) for (name, _), total, count in rows if count]


def _note_unreachable(recording: Recording[Any], size: int) -> None:
    if size >= _LEAST_UNREACHABLE:
        name = Path(recording.path).name
        recording.notes.append(f"{name} also counts {units.brief(size, 'bytes')} of objects that nothing keeps alive.")


FORMAT = Format("jvm-hprof", JVM, SIGN.match, read, snapshot=True, has_kernel=True, confidential=_CONFIDENTIAL)
