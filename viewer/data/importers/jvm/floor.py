"""The floor of the heap: what is left after the old generation was collected. The leak rule judges this curve.

Between such collections the heap always rises, since young ones leave the old generation's garbage where it is.
"""

from itertools import pairwise

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.execution import Execution
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.model.store import MINOR
from viewer.data.reading.columns import pick_known

_END_OF_MARKING = ("Remark", "Final Mark")  # the pause of G1 and CMS, and that of Shenandoah


def floors(execution: Execution, sizes: dict[str, Array]) -> Array:
    """Return the floor at each row of `sizes`, which are in time order, or NaN.

    A concurrent cycle leaves more than a full collection does, so a curve of both would seem to grow wherever cycles
    follow full collections. It is of the one kind that shows more of the run.
    """
    kinds = pick_known(execution.pauses["kind"], sizes["pause"])
    after_full = np.where(kinds == MINOR, np.nan, sizes["live"])
    after_cycles = _after_cycles(execution, sizes, np.where(kinds == MINOR, sizes["live"], np.nan), after_full)

    def coverage(curve: Array) -> tuple[int, float]:
        times = sizes["stop"][~np.isnan(curve)]
        return min(len(times), FEWEST_SAMPLES), float(np.ptp(times)) if len(times) else 0

    return max(after_full, after_cycles, key=coverage)


def _after_cycles(execution: Execution, sizes: dict[str, Array], after_mixed: Array, after_full: Array) -> Array:
    """Return the size after each round of mixed collections, or else the least from one marking to the next."""
    pauses, curve = execution.pauses, after_mixed.copy()
    names = [execution.store.strings.get(name, -1) for name in _END_OF_MARKING]
    marked = np.sort(pauses["start"][np.isin(pauses["scope"], names) & (pauses["generation"] != 0)])
    after, has_reading = np.nan_to_num(sizes["after"], nan=np.inf), ~(np.isnan(after_mixed) & np.isnan(after_full))
    for first, stop in pairwise(np.searchsorted(sizes["stop"], marked).tolist()):
        if first < stop and not has_reading[first:stop].any():
            least = first + after[first:stop].argmin()
            curve[least] = sizes["after"][least]
    return curve
