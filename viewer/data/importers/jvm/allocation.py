"""How much a JVM has allocated by each collection, worked out from the sizes of its heap.

Checked against the JVM's own count of allocated bytes. With Serial, Parallel and G1 the two agree. ZGC counts whole
pages and gives up those that are partly filled at each cycle, and Shenandoah's heap also grows by the copies that it
makes. With these two the result is an upper bound.
"""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, sums_from_zero
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.execution import Execution
from viewer.data.reading.columns import previous, scatter
from viewer.data.units import MIB

_ZGC_PAGE = 2 * MIB  # Each processor allocates in one of its own.
_ASSUMED_PROCESSORS = 16  # where a log has lost its header


class AllocatedTotals(NamedTuple):
    """Running totals in bytes, for each row of the sizes. What is unknown is NaN."""

    so_far: Array
    at_least: Array  # only where `so_far` is an upper bound


def allocation(execution: Execution, sizes: dict[str, Array]) -> AllocatedTotals:
    """Return how much had been allocated by the end of each collection. `sizes` are in time order."""
    count = len(sizes["after"])
    has_both_sizes = ~np.isnan(sizes["before"] + sizes["after"])
    known = np.flatnonzero(has_both_sizes & execution.shows_allocation)
    sizes = {name: values[known] for name, values in sizes.items()}
    edens = execution.readings(counters.EDEN)
    so_far = _sum_up_to(sizes["stop"], *edens) if len(edens.times) else _used_and_freed(sizes)
    if execution.track.is_excerpt and len(known):
        so_far -= so_far[0]
    overcounted = np.cumsum(_most_overcounted(execution, sizes))
    at_least = np.maximum.accumulate(so_far - overcounted).clip(0)
    return AllocatedTotals(scatter(count, known, np.maximum.accumulate(so_far)), scatter(count, known, at_least))


def _sum_up_to(moments: Array, times: Array, amounts: Array) -> Array:
    return np.asarray(sums_from_zero(amounts)[np.searchsorted(times, moments, "right")])


def _used_and_freed(sizes: dict[str, Array]) -> Array:
    """Return what is in use after each collection, and all that was freed until then."""
    before, after, freed = sizes["before"], sizes["after"], sizes["freed"]
    swept = np.fmax(previous(after) - before, 0)  # concurrently, since the collection before
    freed_by_sizes = swept + (before - after).clip(0)
    freed = np.where(np.isnan(freed), freed_by_sizes, freed)
    return np.asarray(after + np.cumsum(freed))


def _most_overcounted(execution: Execution, sizes: dict[str, Array]) -> Array:
    """Return how much of the growth up to each row may not be the program's, or NaN if the collector adds none."""
    collector, count = execution.metadata.get("collector"), len(sizes["after"])
    if collector == "ZGC":
        has_generations = not np.isnan(execution.pauses["generation"]).all()
        if has_generations and not len(execution.readings(counters.EDEN).times):
            return np.full(count, np.inf)  # The pages that survivors are moved to count too, at each age.
        return np.full(count, _ZGC_PAGE * float(execution.metadata.get("processors", _ASSUMED_PROCESSORS)))
    if collector == "Shenandoah":
        # It copies after a cycle's first row, and before a pause that finishes a cycle.
        may_hold_copies = (sizes["collection"] == previous(sizes["collection"])) | ~np.isnan(sizes["pause"])
        growth = np.fmax(sizes["after"], sizes["before"]) - previous(sizes["after"], 0)
        return np.asarray(growth.clip(0) * may_hold_copies)
    return np.full(count, np.nan)
