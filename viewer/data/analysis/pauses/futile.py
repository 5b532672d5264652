"""Full collections that follow each other and free little, which is how a heap that is too full spends its time."""

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.pauses.causes import full_for_lack_of_room, is_degenerated
from viewer.data.analysis.pauses.stops import Pauses, pauses
from viewer.data.array_types import Mask, Rows
from viewer.data.arrays import count_by, sums_from_zero
from viewer.data.reading.columns import changes
from viewer.data.run import Run

_FUTILE = 0.25  # of the heap: a full collection that frees less is soon needed again
_FEWEST_IN_A_ROW = 5
_MOST_OF_THE_TIME = 0.5  # from the first of them to the last


@cached
def futile_collections(run: Run, track: int) -> Rows:
    """Return the rows in `pauses` of the longest streak of such collections, or none if it is short or sparse."""
    stops = pauses(run, track)
    fulls = np.flatnonzero(full_for_lack_of_room(run, track) & ~is_degenerated(run, track))
    is_futile = stops["live"][fulls] > (1 - _FUTILE) * stops["before"][fulls]
    if not is_futile.any():
        return fulls[:0]
    streak_of_full = np.cumsum(changes(is_futile))
    longest = count_by(streak_of_full[is_futile]).argmax()
    streak = fulls[streak_of_full == longest]
    # A leak makes them come ever faster, so the streak counts from where they take most of the time that is left.
    is_dense = _fill_the_rest(stops, streak)
    dense = streak[np.logical_or.accumulate(is_dense)]
    return dense if len(dense) >= _FEWEST_IN_A_ROW else fulls[:0]


def _fill_the_rest(stops: Pauses, streak: Rows) -> Mask:
    """Return for each collection whether pauses take most of the time from it to the streak's end.

    On a clock that only counts pauses, the streak's own must be most of them.
    """
    last = streak[-1]
    if tracks(stops.run)[stops.track].clock != "wall":
        collections_left, pauses_left = np.arange(len(streak), 0, -1), last + 1 - streak
        return np.asarray(collections_left >= _MOST_OF_THE_TIME * pauses_left)
    paused_before = sums_from_zero(stops["duration"])
    paused_from_here = paused_before[last + 1] - paused_before[streak]
    time_left = stops.start[last] + stops["duration"][last] - stops.start[streak]
    return np.asarray(paused_from_here >= _MOST_OF_THE_TIME * time_left)
