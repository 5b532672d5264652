"""Write an execution's collections to the store, with the allocation and the rates that follow from them."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.allocation import AllocatedTotals, allocation
from viewer.data.importers.jvm.execution import Execution
from viewer.data.importers.jvm.floor import floors
from viewer.data.importers.jvm.setup import major_version
from viewer.data.model.caveats import Caveat
from viewer.data.model.store import MAJOR, SLICE, CounterKind
from viewer.data.reading.columns import in_turns, pick_known, scatter

_LAST_WITH_PACING = 25  # JDK
_MOST_RATE_STEPS = 200
_READINGS_IN_A_STEP = 3  # With fewer, a rate only shows when the collections happened to fall.


def write(execution: Execution) -> None:
    """Write all its tables. The pauses are numbered from 1 in the order of their starts."""
    store, track = execution.store, execution.track.id
    order = np.argsort(execution.pauses["start"], kind="stable")
    numbers = scatter(len(order), order, np.arange(1, len(order) + 1))
    is_one_pasted_record = len(order) == 1 and np.isnan(execution.pauses["collection"]).all()
    if not (execution.track.is_excerpt or is_one_pasted_record):
        execution.track.metadata["has_start"] = "yes"
    _write_pauses(execution, order)
    _write_heap(execution, numbers)
    _write_stalls(execution)
    _add_promotion_rate(execution)
    for name, table in (("phases", execution.phases), ("counters", execution.counters)):
        columns = table.columns()
        store.add(name, track=track, number=pick_known(numbers, columns.pop("pause")), **columns)
    if len(execution.markers):
        texts = np.array(list(store.strings), object)[execution.markers["text"].astype(int)]
        store.add("markers", track=track, time=execution.markers["time"], text=texts)
    if len(execution.spans):
        columns, texts = execution.spans.columns(), np.array(list(store.strings), object)
        store.add("spans", track=track, detail=texts[columns.pop("detail").astype(int)], **columns)


def _write_pauses(execution: Execution, order: Array) -> None:
    store, track, sizes = execution.store, execution.track.id, execution.sizes
    at_pause = ~np.isnan(sizes["pause"])
    rows = sizes["pause"][at_pause].astype(int)
    before, after = (scatter(len(order), rows, sizes[name][at_pause])[order] for name in ("before", "after"))
    pauses, numbers = execution.pauses.columns(order), np.arange(1, len(order) + 1)
    store.add("census_pauses", track=track, number=numbers[pauses.pop("census") == 1])
    live = np.where(pauses["kind"] == SLICE, np.nan, after)
    store.add(
        "pauses", track=track, number=numbers, before=before, live=live, reclaimed=(before - after).clip(0), **pauses
    )


def _write_heap(execution: Execution, numbers: Array) -> None:
    """Write a row for the heap before each collection, and one for the heap after it, which has the pause's number."""
    sizes = execution.sizes.columns(np.argsort(execution.sizes["stop"], kind="stable"))
    unknown = np.full(len(sizes["stop"]), np.nan)
    allocated = allocation(execution, sizes)
    holds_garbage = pick_known(_leaves_garbage(execution), sizes["pause"]) == 1
    pairs = {
        "time": (sizes["start"], sizes["stop"]),
        "number": (unknown, pick_known(numbers, sizes["pause"])),
        "floor": (unknown, floors(execution, sizes)),
        "used": (sizes["before"], sizes["after"]),
        "reserved": (unknown, sizes["reserved"]),
        "live": (unknown, sizes["live"]),
        "live_at_least": (unknown, sizes["live"] * ~holds_garbage),
        "allocated": (unknown, allocated.so_far),
        "allocated_at_least": (unknown, allocated.at_least),
    }
    columns = {name: in_turns(*pair) for name, pair in pairs.items()}
    execution.store.add("heap", track=execution.track.id, **columns)
    _add_rate(execution, counters.ALLOCATION_RATE, sizes["stop"], allocated.so_far)
    _write_allocation_until_exit(execution, sizes, allocated)


def _leaves_garbage(execution: Execution) -> Array:
    """Return which pauses leave dead objects in the old generation: all but the full collections."""
    degenerated = [id_ for name, id_ in execution.store.strings.items() if name.startswith("Degenerated GC")]
    return np.asarray((execution.pauses["kind"] != MAJOR) | np.isin(execution.pauses["scope"], degenerated))


def _write_allocation_until_exit(execution: Execution, sizes: dict[str, Array], allocated: AllocatedTotals) -> None:
    """Write a last total, with what the heap has gained between its last collection and the exit."""
    at_exit, known = execution.readings(counters.HEAP_AT_EXIT), np.flatnonzero(~np.isnan(allocated.so_far))
    if len(at_exit.times) and len(known):
        last = known[-1]
        gain = max(at_exit.values[-1] - sizes["after"][last], 0)
        totals = {"allocated": [allocated.so_far[last] + gain], "allocated_at_least": allocated.at_least[[last]]}
        execution.store.add("heap", track=execution.track.id, time=at_exit.times[-1:], **totals)


def _unseen_delays(execution: Execution) -> str | None:
    """Return why the files may lack pauses or stalls of any length."""
    about = execution.metadata
    has_pacer = about.get("collector") == "Shenandoah" and "-XX:-ShenandoahPacing" not in about.get("flags", "")
    if has_pacer and "pacing" not in about and (major_version(about.get("version", "")) or 0) <= _LAST_WITH_PACING:
        return "Shenandoah also holds back threads that allocate, which only -Xlog:gc* reports"
    return execution.track.unlisted


def _write_stalls(execution: Execution) -> None:
    if why := _unseen_delays(execution):
        execution.track.caveats[Caveat.UNDERSTATED_DELAYS] = why
    for kind in counters.STALLS:
        starts, lengths = execution.readings(kind)
        if len(starts):
            columns = {"start": starts, "duration": lengths, "is_sum": kind is counters.ALLOCATION_PACING}
            execution.store.add("stalls", track=execution.track.id, kind=execution.store.strings[kind.name], **columns)


def _add_promotion_rate(execution: Execution) -> None:
    times, promoted = execution.readings(counters.PROMOTED)
    _add_rate(execution, counters.PROMOTION_RATE, times, np.cumsum(promoted))


def _add_rate(execution: Execution, rate: CounterKind, times: Array, so_far: Array) -> None:
    """Add the slope of a running total, in equal steps of time."""
    times, so_far = times[~np.isnan(so_far)], so_far[~np.isnan(so_far)]
    steps = min(len(times) // _READINGS_IN_A_STEP, _MOST_RATE_STEPS)
    if execution.track.clock == "wall" and steps and times[-1] > times[0]:
        edges, step = np.linspace(times[0], times[-1], steps + 1, retstep=True)
        execution.add_counter(rate, edges[1:] - step / 2, np.diff(np.interp(edges, times, so_far)) / step)
