"""What a recording says of the memory beside its collections: counts by class, and the size of the whole process.

Both events of counts are off in the JDK's own settings. ObjectCountAfterGC comes with each full collection and each
Remark of G1, and ObjectCount forces a full collection. Resident sizes are recorded from JDK 21 on.
"""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.execution import Execution
from viewer.data.importers.jvm.jfr.flight import Flight
from viewer.data.importers.jvm.names import class_band
from viewer.data.model.caveats import Caveat
from viewer.data.model.snapshots import BandSize, add_snapshot
from viewer.data.model.store import SLICE
from viewer.data.model.track import Track
from viewer.data.units import sentence_case

_CUTOFF = 0.005  # of the live heap
_NOTE = "classes under 0.5% of the heap are left out"
_GARBAGE = "a count that G1 takes at a Remark also holds the garbage that was made while it marked"


def add_counts(flight: Flight, execution: Execution) -> None:
    """Add a census for each collection that counted the objects. If both kinds of event have its id, one is enough."""
    recording = flight.files[0]
    texts, censuses = list(recording.store.strings), dict[float, tuple[float, list[BandSize]]]()
    for event in ("ObjectCount", "ObjectCountAfterGC"):
        counts, own = flight.events(event), dict[float, tuple[float, list[BandSize]]]()
        columns = [counts[name] for name in ("gcId", "start", "objectClass.name", "totalSize", "count")]
        for collection, time, name, size, objects in np.column_stack(columns)[~np.isnan(sum(columns))].tolist():
            own.setdefault(collection, (time, []))[1].append(BandSize(class_band(texts[int(name)]), size, objects))
        censuses |= own
    if censuses:
        series = recording.new_series(execution.track, "class", "bytes", note=_NOTE)
        recording.caveats[Caveat.ESTIMATED_CENSUS] = _NOTE
        heap = flight.events("GCHeapSummary")
        for collection, (time, sizes) in sorted(censuses.items(), key=lambda census: census[1][0]):
            add_snapshot(series, time, sizes)
            series.note_cutoff(_cutoff(sizes, heap["heapUsed"][heap["gcId"] == collection]))
        if ((execution.pauses["census"] == 1) & (execution.pauses["kind"] == SLICE)).any():
            recording.caveats[Caveat.CENSUS_GARBAGE] = _GARBAGE
            recording.notes.append(f"{sentence_case(_GARBAGE)}.")


def _cutoff(sizes: list[BandSize], heap_used: Array) -> float:
    """Return the most that an unlisted class can have, given the heap in use before and after the collection."""
    listed = [row.size or 0 for row in sizes]
    if not len(heap_used):
        return min(listed)
    return min(*listed, _CUTOFF * float(np.fmax.reduce(heap_used, initial=sum(listed))))


def add_resident_sizes(flight: Flight, track: Track) -> None:
    readings = flight.events("ResidentSetSize")
    flight.files[0].store.add("heap", track=track.id, time=readings["start"], resident=readings["size"])
    if (peak := np.fmax.reduce(readings["peak"], initial=0)) > 0:
        track.totals["max_resident_bytes"] = float(peak)
