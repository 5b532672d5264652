"""Tell whether a collected log has its newest line first, and put it in order."""

import re
from itertools import islice, pairwise

import numpy as np

from viewer.data.arrays import Array
from viewer.data.reading.columns import changes
from viewer.data.reading.line_buffer import CLOCKS_COMPARED, LineBuffer

_FURTHEST_COMPARED = 8  # lines apart; next lines alone mislead where threads have clocks of their own
_LINES_COMPARED = 5000
_FIGURES = re.compile(rb"[\d\s]+")


def run_backwards(times: list[float]) -> bool:
    """Return whether nearly all times fall. In a log in order, one falls only at a restart or between threads."""
    values = np.array(times)
    steps = np.concatenate([values[apart:] - values[:-apart] for apart in range(1, _FURTHEST_COMPARED + 1)])
    next_steps = np.diff(values)
    mostly_fall = (steps < 0).sum() > 2 * (steps > 0).sum()
    falls, rises = (next_steps < 0).sum(), (next_steps > 0).sum()
    return bool(mostly_fall and falls > max(rises, 1))


def is_newest_first(lines: LineBuffer, rows: Array) -> bool:
    """Return whether these rows run backwards, by the runtime's clock or by the collector's."""
    clocks = _first_clocks(lines, rows)
    if len(set(clocks)) > 2 and run_backwards(clocks):
        return True
    times = lines.first_times(rows)
    if len(times) == 2:  # One step may be midnight, so the runtime's clock must fall too.
        return times[1] < times[0] and bool(_falls(clocks))
    rank = {time: place for place, time in enumerate(sorted(times))}
    is_clock_in_order = len(set(clocks)) > 2 and not _falls(clocks)
    return not is_clock_in_order and run_backwards([rank[time] for time in times])


def keeps_order_of_ties(lines: LineBuffer, rows: Array) -> bool:
    """Return whether lines with one time stamp are in the order of printing, though the stamps run backwards.

    A stable sort leaves them so. In the right order the runtime's clock falls least often. Where that does not tell,
    a runtime prints its kinds of line in few sequences, and the wrong order adds new ones at each change of stamp.
    """
    if len(lines.first_times(rows)) < 2:
        return False

    def disorder(*, keeps_ties: bool) -> tuple[int, int]:
        in_order = oldest_first(lines, rows, keeps_ties=keeps_ties)
        kinds = (_FIGURES.sub(b"", lines.line(row)) for row in in_order[:_LINES_COMPARED].tolist())
        return _falls(_first_clocks(lines, in_order)), len(set(pairwise(kinds)))

    return disorder(keeps_ties=True) < disorder(keeps_ties=False)


def oldest_first(lines: LineBuffer, rows: Array, *, keeps_ties: bool) -> Array:
    """Return rows in reverse. The lines of one record keep their order, and with `keeps_ties` those of one stamp."""
    group = np.cumsum(changes(lines.columns["time" if keeps_ties else "record"][rows]))
    return np.asarray(rows[np.argsort(-group, kind="stable")])


def _first_clocks(lines: LineBuffer, rows: Array) -> list[float]:
    own_rows = rows[lines.columns["is_own"][rows] > 0]
    return list(islice(lines.clocks(own_rows), CLOCKS_COMPARED))


def _falls(clocks: list[float]) -> int:
    return sum(later < earlier for earlier, later in pairwise(clocks))
