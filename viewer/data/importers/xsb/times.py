"""Pause times in true seconds. XSB's labels stayed the same while the units changed twice."""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array, ratio
from viewer.data.importers.xsb.grammar import Line
from viewer.data.importers.xsb.grouping import ENDS, Collections
from viewer.data.reading.columns import any_in, latest, pick, previous

_MILLISECOND = 0.001
_ROUNDING = _MILLISECOND + 1e-9

_NO_TIMES = "This log has no pause times: they need the flag verbose_gc, and aborted collections print none."
_JUNK = "Before December 2005, XSB cuts its clock to whole seconds, so this log has no usable times."
_FROM_TOTALS = (
    "Pauses are CPU time: the rise in XSB's running total, which can include a sweep of the atom table. "
    "Mark times are rounded to 1 ms."
)
_ROUNDED = "Pauses are CPU time. The copying collector rounds its phases to 1 ms, so 0 means under 1 ms."
_EXACT = "Pauses are CPU time."


@dataclass
class Times:
    """Seconds for each collection, NaN where unknown."""

    pause: Array
    mark: Array
    compact: Array
    other: Array  # in XSB's total but in no pause: aborted marking, and sweeps of the atom table
    notes: list[str]  # one for each run


def times_of(log: Collections) -> Times:
    mark, compact, total = (log.value(*ENDS, position=position) for position in range(3))
    copying, ended = log.has(Line.COPY_END), ~np.isnan(total)
    recent = any_in(log.run, log.has(Line.START))
    usable = recent | _has_fine_clock(log, np.array([mark, compact, total]))

    last_end = previous(latest(ended), -1)
    follows_end = pick(log.run, last_end, -1) == log.run
    rise = total - np.where(follows_end, pick(total, last_end), 0)

    # These fields are seconds / 1000, except on Windows, where that reading would be far above the total's rise.
    shrunk = (copying | ~recent[log.run]) & (np.where(recent[log.run], mark + compact, mark) * 500 < rise + _ROUNDING)
    mark, compact = (np.where(shrunk, 1000 * field, field) for field in (mark, compact))
    printed = mark + compact
    pause = np.where(copying & (abs(rise - printed) <= _ROUNDING), rise, printed)

    # From 2005 to 2012 the second field is junk, and only the total tells.
    adjacent = (log.number == 1) | (follows_end & (pick(log.number, last_end) == log.number - 1))
    pause = np.where(recent[log.run], pause, np.where(adjacent & usable[log.run] & (rise >= 0), rise, np.nan))
    compact = np.where(recent[log.run], compact, np.where(mark > 0, np.maximum(pause - mark, 0), 0))

    fit = np.minimum(ratio(pause, mark + compact), 1)  # Rounded phases may add up to more than the pause.
    seen_all = follows_end | (log.number[latest(log.starts_run)] == 1)
    other = np.where(recent[log.run] & seen_all, np.maximum((rise - pause).round(6), 0), np.nan)
    cases = [~any_in(log.run, ended), ~usable, ~recent, any_in(log.run, copying)]
    notes = [_NO_TIMES, _JUNK, _FROM_TOTALS, _ROUNDED, _EXACT]
    chosen = np.select(cases, list(range(len(cases))), len(cases))
    return Times(pause.round(6), mark * fit, compact * fit, other, [notes[case] for case in chosen])


def _has_fine_clock(log: Collections, fields: Array) -> Array:
    """For each run: whether its statistics are in seconds, or any time is finer than the oldest versions print."""
    steps = np.nan_to_num(fields) / _MILLISECOND
    fine = any_in(log.run, (abs(steps - steps.round()) > 1e-6).any(axis=0) | log.has(Line.STATISTICS))
    usable: Array = fine & ~any_in(log.run, log.has(Line.OLD_STATISTICS))
    return usable
