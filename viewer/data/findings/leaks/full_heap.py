"""What a heap graph tells of a program that ran out of memory: whether the heap was full, and what was running."""

from viewer.data import units
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.analysis.graph.threads import RunningThread, ThreadFrame, running_threads
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import short_source
from viewer.data.analysis.pauses.exhaustion import heap_limit
from viewer.data.run import Run

#: Of the limit. An array that is copied into one twice its size fails with a third of the heap in use.
_NEARLY_EMPTY = 0.25
_LEAST_FULL_HEAP = 4_000_000  # bytes, where the limit is unknown
_MOSTLY = 0.5  # of a snapshot
_OWN_CALLS = 3  # that a finding spells out


def failed_snapshot(run: Run) -> Snapshot | None:
    """Return the snapshot that was written because an allocation failed."""
    last_ones = (snapshots[-1] for snapshots in snapshot_series(run).values())
    return next((snapshot for snapshot in last_ones if _failed_thread(snapshot)), None)


def likely_limit(run: Run, snapshot: Snapshot) -> float | None:
    """Return the heap's limit by the run's flags, or else by what a dump suggests, if that can be right."""
    suggested = float(metadata(run).values.get("likely_max_heap", 0))
    return heap_limit(run) or (suggested if suggested >= snapshot.heap_size else None)


def is_nearly_empty(run: Run, snapshot: Snapshot) -> bool:
    """Return whether a heap had so much room when an allocation failed that what it holds is not the cause."""
    limit = likely_limit(run, snapshot)
    least_full = _NEARLY_EMPTY * limit if limit else _LEAST_FULL_HEAP
    return _failed_thread(snapshot) is not None and snapshot.heap_size < least_full


def was_let_go(run: Run) -> bool:
    """Return whether what filled the heap was garbage by the time of its dump.

    The first thread that fails asks for the dump. A second may fail too, and unwind before that is written.
    """
    if not (snapshot := failed_snapshot(run)) or is_nearly_empty(run, snapshot):
        return False
    garbage = snapshot["size"][snapshot["field"] < 0].sum()
    return bool(garbage > _MOSTLY * snapshot.heap_size)


def failed_call(snapshot: Snapshot) -> ThreadFrame | None:
    """Return the innermost own call of the thread that ran out of memory, or else the call that allocated."""
    thread = _failed_thread(snapshot)
    calls = thread.calls[1:] if thread else []  # The first makes the error.
    return next((call for call in calls if call.is_own), calls[0] if calls else None)


def failed_stack_sentence(snapshot: Snapshot) -> str:
    """Return where the allocation failed, with the own calls that led there; nothing if the snapshot does not say."""
    thread = _failed_thread(snapshot)
    if not thread or len(thread.calls) < 2:
        return ""
    allocating, *callers = thread.calls[1:]
    own_callers = list(dict.fromkeys(call for call in callers if call.is_own and call.src))[
        : _OWN_CALLS - allocating.is_own
    ]
    shorten = metadata(snapshot.run).vocabulary.shorten
    calls = [
        shorten(call.procedure) + f" ({short_source(call.src)})" * bool(call.is_own and call.src)
        for call in (allocating, *own_callers)
    ]
    return f'The allocation that failed was on thread "{thread.name}", in {", called from ".join(calls)}.'


def emptiness_sentence(run: Run, snapshot: Snapshot) -> str:
    """Return how little of the heap was in use."""
    limit = likely_limit(run, snapshot)
    of_limit = f" of {'' if heap_limit(run) else 'about '}{units.brief(limit, 'bytes')}" if limit else ""
    return f"The heap held only {units.brief(snapshot.heap_size, 'bytes')}{of_limit}, so no leak filled it."


def _failed_thread(snapshot: Snapshot) -> RunningThread | None:
    return next((thread for thread in running_threads(snapshot.run, snapshot) if thread.ran_out_of_memory), None)
