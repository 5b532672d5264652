"""The cause of each pause, in the terms that the runtimes share."""

import numpy as np

from viewer.data.analysis.database import cached, strings
from viewer.data.analysis.live.heap import heap_peak
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.pauses.stops import pauses
from viewer.data.array_types import Codes, Mask
from viewer.data.model.causes import Cause
from viewer.data.model.store import MAJOR
from viewer.data.run import Run

_FAR_FROM_FULL = 0.5  # of the heap


@cached
def causes(run: Run, track: int) -> Codes:
    """Return the `Cause` of each of a track's pauses."""
    reason_ids, cause_of = pauses(run, track)["reason"], metadata(run).vocabulary.cause_of
    result = np.full(len(reason_ids), cause_of(""), np.int8)
    for reason_id in np.unique(reason_ids[reason_ids >= 0]).tolist():
        result[reason_ids == reason_id] = cause_of(strings(run)[reason_id])
    return result


@cached
def full_for_lack_of_room(run: Run, track: int) -> Mask:
    """Return which pauses are full collections that a full heap brought on."""
    stops = pauses(run, track)
    heap_size = heap_peak(run, tracks(run)[track], "reserved")
    # Where a log gives no reason, only the heap's size tells a collection that the program called for from the rest.
    was_far_from_full = stops["before"] < _FAR_FROM_FULL * (heap_size.value if heap_size else 0)
    was_called_for = (stops["reason"] < 0) & was_far_from_full
    is_full = (stops["kind"] == MAJOR) & ~stops["census"]
    return np.asarray(is_full & (causes(run, track) == Cause.FULL_HEAP) & ~was_called_for)


def is_degenerated(run: Run, track: int) -> Mask:
    """Return which pauses only finish a concurrent cycle, and so keep all that was allocated during it."""
    scope_ids = pauses(run, track)["scope"]
    known = np.unique(scope_ids[scope_ids >= 0]).tolist()
    return np.isin(scope_ids, [scope_id for scope_id in known if strings(run)[scope_id].startswith("Degenerated")])
