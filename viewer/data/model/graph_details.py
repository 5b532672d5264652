"""What a heap graph may tell of some of its objects: of threads, of strings and of arrays of references."""

from collections.abc import Sequence
from typing import NamedTuple

from viewer.data.array_types import Counts, Identities, ObjectIds
from viewer.data.model.store import Store


class StackFrame(NamedTuple):
    """One call that a thread was in."""

    procedure: str
    file: str | None
    line: int | None
    locals: list[int]  # the objects that its variables refer to


class ThreadStack(NamedTuple):
    """A thread at the moment of the snapshot."""

    object: int
    name: str
    frames: list[StackFrame]  # from the innermost
    ran_out_of_memory: bool  # The snapshot was taken because an allocation of this thread failed.


class StringHashes(NamedTuple):
    """The strings, as columns. Those of one graph that have equal hashes have equal contents."""

    object: ObjectIds
    hash: Identities
    storage: ObjectIds  # the object that has its characters. Equal strings may share one already.


class ArraySlots(NamedTuple):
    """The arrays of references, as columns."""

    object: ObjectIds
    slots: Counts
    filled: Counts


class GraphDetails(NamedTuple):
    """Objects are numbered as in the `HeapGraph`."""

    threads: Sequence[ThreadStack]
    strings: StringHashes
    arrays: ArraySlots


def write_details(store: Store, graph: int, details: GraphDetails, place: ObjectIds) -> None:
    """Write a graph's details. `place` is the number under which each object is stored."""
    threads, strings, arrays = details
    store.add(
        "graph_strings", graph=graph, object=place[strings.object], hash=strings.hash, storage=place[strings.storage]
    )
    store.add("graph_arrays", graph=graph, object=place[arrays.object], slots=arrays.slots, filled=arrays.filled)
    store.add(
        "graph_threads",
        graph=graph,
        thread=place[[thread.object for thread in threads]],
        name=[thread.name for thread in threads],
        ran_out_of_memory=[thread.ran_out_of_memory for thread in threads],
    )
    calls = [(place[thread.object], depth, frame) for thread in threads for depth, frame in enumerate(thread.frames)]
    store.add(
        "graph_frames",
        graph=graph,
        thread=[thread for thread, _, _ in calls],
        depth=[depth for _, depth, _ in calls],
        procedure=[frame.procedure for _, _, frame in calls],
        file=[frame.file for _, _, frame in calls],
        line=[frame.line for _, _, frame in calls],
    )
    variables = [(thread, depth, held) for thread, depth, frame in calls for held in frame.locals]
    store.add(
        "graph_locals",
        graph=graph,
        thread=[thread for thread, _, _ in variables],
        depth=[depth for _, depth, _ in variables],
        object=place[[held for _, _, held in variables]],
    )
