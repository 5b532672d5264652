"""Find the lines that a log has more than once because of how it was collected, though they were printed once."""

import math
import re
from collections.abc import Callable

import numpy as np

from viewer.data.arrays import Array
from viewer.data.reading.columns import any_by_group, changes, latest

_LEAST_MULTIPLIED = 3  # different lines; so many are not all printed twice by chance
_LONGEST_TURN = 200  # lines that one stream writes before the other repeats them


def multiplied(line_hash: Array, is_own: Array) -> Array:
    """Return which lines are copies in a log that has every line twice or more, as when two streams were both kept."""
    is_first = changes(line_hash)
    starts = np.flatnonzero(is_first)
    lengths = np.diff(starts, append=len(line_hash))
    own_lengths = lengths[:-1][is_own[starts[:-1]]]  # The last may be cut off.
    copies = math.gcd(*np.unique(own_lengths).tolist()) if len(own_lengths) >= _LEAST_MULTIPLIED else 1
    equal_lines_before = np.arange(len(line_hash)) - latest(is_first)
    return np.asarray(equal_lines_before % copies > 0)


def repeated_events(
    line_hash: Array, line: Callable[[int], bytes], event: re.Pattern[bytes], clock: re.Pattern[bytes] | None
) -> Array:
    """Return which lines repeat an event that can happen only once, with the repeated lines around them.

    A log that is there twice from end to end stays so. It reads as two runs, each with the right figures.
    """
    _, first_rows, distinct = np.unique(line_hash, return_index=True, return_inverse=True)
    is_repeat = first_rows[distinct] != np.arange(len(line_hash))
    is_event = np.zeros(len(first_rows), bool)
    for repeated in np.unique(distinct[is_repeat]).tolist():
        is_event[repeated] = bool(event.search(line(first_rows[repeated])))
    if not is_event.any() or _is_whole_copy(line_hash, is_event[distinct], is_repeat):
        return np.zeros(len(line_hash), bool)
    block = np.cumsum(changes(is_repeat))
    is_copy = is_repeat & any_by_group(block, is_repeat & is_event[distinct])[block]
    # Two streams that take turns also repeat the lines between events.
    is_near = np.arange(len(line_hash)) - first_rows[distinct] < _LONGEST_TURN
    for row in np.flatnonzero(is_repeat & is_near & ~is_copy).tolist():
        is_copy[row] = bool(clock and clock.search(line(row)))
    return np.asarray(is_copy)


def _is_whole_copy(line_hash: Array, is_event: Array, is_repeat: Array) -> bool:
    first_event, first_copy = int(is_event.argmax()), int((is_event & is_repeat).argmax())
    period = first_copy - first_event
    is_periodic = np.array_equal(line_hash[period:], line_hash[:-period]) and len(line_hash) % period == 0
    return period > 1 and is_periodic


def exported_again(record_hash: Array, time: Array) -> Array:
    """Return which lines have the time and the text of one that came before another time, as where pages overlap."""
    _, first_rows, distinct = np.unique(record_hash, return_index=True, return_inverse=True)
    moment = np.cumsum(changes(time))
    return np.asarray(moment[first_rows[distinct]] != moment)
