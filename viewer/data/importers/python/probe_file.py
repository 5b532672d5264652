"""Import the .pyheap file of one process: its pauses, its heap graphs, and where their objects were made.

A graph knows the stack of only those objects that were made while the probe traced. Unless it traced throughout, they
are a sample of what survives, and cannot be scaled up to bytes.
"""

from datetime import datetime, timedelta, timezone
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Rows
from viewer.data.arrays import pick
from viewer.data.errors import Unreadable
from viewer.data.importers.python import records
from viewer.data.importers.python.graph import write_probe_graph
from viewer.data.importers.python.link import LoadedPackages
from viewer.data.importers.python.names import package_of, type_name
from viewer.data.importers.python.records import (
    BlocksRecord,
    CensusRecord,
    EndRecord,
    FailureRecord,
    Header,
    PausesRecord,
    ProbeGraph,
    ProgramRecord,
    SkippedRecord,
)
from viewer.data.importers.python.runtime import BLOCKS, PYTHON
from viewer.data.importers.python.stacks import StackEnds, StackTreeBuilder, add_stack_sample, new_stack_series
from viewer.data.model.formats import Format
from viewer.data.model.object_columns import ObjectColumns
from viewer.data.model.recording import Recording
from viewer.data.model.series import SampleGraph
from viewer.data.model.snapshots import add_snapshot
from viewer.data.model.store import MAJOR, MINOR
from viewer.data.model.timeline import Timeline
from viewer.data.model.track import Track
from viewer.data.reading.source import Source

_START = b'{"format":"heapglass-python"'
_OLDEST_GENERATION = 2
_MOST_GRAPHS = 20
_SURVIVORS_PER_GRAPH = 50
_WHY_SKIPPED = {
    "size": "Snapshots were left out while the heap had too many objects to walk.",
    "free-threaded": "No snapshot can be taken while Python runs without the GIL.",
}


class _TracedObject(NamedTuple):
    """An object that was made while the probe traced, and was alive at the next snapshot."""

    time: float  # of that snapshot
    since: float  # the time of the one before
    stack: int
    type: str


def read(source: Source, recording: Recording) -> None:
    data = source.whole_binary()
    header = records.read_header(data)
    listed = list(records.read_records(data, recording))
    if not listed:
        raise Unreadable("this Python recording ends before its first record.")
    zero_date = datetime.fromtimestamp(header.date, timezone(timedelta(seconds=header.utc_offset)))
    track = recording.track("run", "wall", zero_date=zero_date)
    track.process = header.pid
    recording.metadata["version"] = header.python
    pauses, blocks, censuses = [], [], []
    for record, packed in listed:
        match record:
            case ProgramRecord():
                recording.metadata["program"] = record.name
            case PausesRecord():
                pauses += record.pauses
            case BlocksRecord():
                blocks.append(record)
            case CensusRecord():
                censuses.append((record, packed))
            case SkippedRecord():
                recording.problem(_WHY_SKIPPED.get(record.why, "A snapshot was left out."))
            case FailureRecord():
                recording.problem(
                    f"The probe stopped after {record.time:.1f} s with {record.error}; the rest is missing."
                )
            case EndRecord():
                track.stop = record.time
    recording.lacks_end = not any(isinstance(record, EndRecord) for record, _ in listed)
    censuses.sort(key=lambda pair: pair[0].time)
    _write_pauses(recording, track, pauses, [census for census, _ in censuses])
    _write_blocks(recording, track, blocks)
    _write_graphs(recording, track, header, _evenly_spaced(censuses))


def _write_pauses(
    recording: Recording, track: Track, pauses: list[tuple[float, float, int, int]], censuses: list[CensusRecord]
) -> None:
    rows = [*pauses, *((census.time, census.duration, np.nan, np.nan) for census in censuses)]
    if not rows:
        return
    start, duration, generation, freed = np.array(sorted(rows), float).clip(0).T
    is_census = np.isnan(generation)
    timeline = Timeline(recording, [track], np.zeros(len(start), int), start)
    timeline.pauses(
        collection=timeline.number,
        duration=duration,
        kind=np.where(generation < _OLDEST_GENERATION, MINOR, MAJOR),
        generation=generation,
        reason=["heap snapshot" if np.isnan(each) else f"generation {each:.0f}" for each in generation.tolist()],
    )
    timeline.counter("objects in cycles", "count", "Freed", freed, adds=True)
    recording.store.add("census_pauses", track=track.id, number=timeline.number[is_census])


def _write_blocks(recording: Recording, track: Track, blocks: list[BlocksRecord]) -> None:
    if blocks:
        times, counts = np.array([(each.time, each.count) for each in blocks], float).clip(0).T
        counter = recording.store.counter_kinds[BLOCKS]
        recording.store.add("counters", track=track.id, time=times, counter=counter, value=counts)


def _evenly_spaced(censuses: list[tuple[CensusRecord, memoryview]]) -> list[tuple[CensusRecord, memoryview]]:
    """Return the censuses that are worth importing. The probe takes most while the program warms up."""
    times = np.array([census.time for census, _ in censuses])
    wanted = np.linspace(0, times.max(initial=0), _MOST_GRAPHS)
    kept = np.searchsorted(times, wanted) if len(times) > _MOST_GRAPHS else np.arange(len(times))
    return [censuses[at] for at in sorted(set(kept.tolist()))]


def _write_graphs(
    recording: Recording, track: Track, header: Header, censuses: list[tuple[CensusRecord, memoryview]]
) -> None:
    stacks, by_type, by_stack = StackTreeBuilder(recording), None, None
    survivors: list[_TracedObject] = []
    files: set[str] = set()
    for census, packed in censuses:
        graph = records.unpack_graph(header, census, packed)
        if graph is None or (by_type and census.time <= by_type.times[-1]):
            recording.problem(records.DAMAGED, f"the snapshot at {census.time:.1f} s")
            continue
        written = write_probe_graph(recording.store, graph)
        by_type = by_type or recording.new_series(track, "class", "bytes")
        since = by_type.times[-1] if by_type.times else 0
        add_snapshot(by_type, census.time, written.census)
        by_type.graphs.append(SampleGraph(written.id, keeps_ids=False))

        tables = graph.tables
        files.update(file for _, _, file, _ in tables.labels if file)
        stacks.add_functions(tables.functions)
        traced = [tuple(tables.lines[line] for line in stack) for stack in tables.stacks]
        numbers = np.array([stacks.numbers[stack] for stack in traced], np.int32)
        made = pick(numbers, graph.stack, missing=np.int32(-1))
        objects = ObjectColumns(recording.store.folder, written.id)
        objects["made_frame"] = made[objects["node"]]  # the stack's number, until the frames have theirs
        if tables.live:
            by_stack = by_stack or new_stack_series(recording, track)
            live = [(stack, *figures) for stack, figures in zip(traced, tables.live, strict=False)]
            add_stack_sample(by_stack, stacks, census.time, live)
        else:
            survivors += [
                _TracedObject(census.time, since, int(made[at]), _type_of(graph, at)) for at in _sampled(graph)
            ]
    recording.evidence = LoadedPackages(set(filter(None, map(package_of, files))))
    places = stacks.finish(by_stack)
    for sample in by_type.graphs if by_type else ():
        objects = ObjectColumns(recording.store.folder, sample.graph)
        objects["made_frame"] = pick(np.array(places.frame, np.int32), objects["made_frame"], missing=np.int32(-1))
    if survivors:
        _write_survivors(recording, track, survivors, places)


def _type_of(graph: ProbeGraph, at: int) -> str:
    name, module, _, _ = graph.tables.types[graph.type[at]]
    return type_name(name, module)


def _sampled(graph: ProbeGraph) -> list[int]:
    """Return some of the objects whose stacks are known, at even steps of their bytes."""
    traced: Rows = np.flatnonzero(graph.stack >= 0)
    running = np.cumsum(graph.size[traced])
    steps = np.linspace(0, running.max(initial=0), _SURVIVORS_PER_GRAPH if len(traced) else 0)
    row_at_step = np.searchsorted(running, steps).clip(max=len(traced) - 1)
    return sorted(set(traced[row_at_step].tolist()))


def _write_survivors(recording: Recording, track: Track, survivors: list[_TracedObject], places: StackEnds) -> None:
    recording.store.add(
        "survivors",
        track=track.id,
        recorded_since=0,
        sampled_at=[each.time for each in survivors],
        allocated_at=[(each.since + 3 * each.time) / 4 for each in survivors],  # Tracing fills half a gap at most.
        node=[places.node[each.stack] for each in survivors],
        frame=[places.frame[each.stack] for each in survivors],
        type=[each.type for each in survivors],
        has_path=False,
    )


FORMAT = Format("python-probe", PYTHON, lambda start: start.startswith(_START), read, has_kernel=True)
