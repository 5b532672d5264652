"""Round values for axes and for dragged ranges."""

import math
import textwrap
from datetime import datetime

from viewer.data import time_of_day, units
from viewer.views.content.charts import Axis

#: The round steps of a clock, in seconds, from one second to half a day.
_CLOCK_STEPS = (*(unit * n for unit in (1, 60) for n in (1, 2, 5, 10, 15, 30)), *(3600 * n for n in (1, 2, 3, 6, 12)))


def round_step(least: float) -> float:
    """Return the smallest of 1, 2, 5, 10, 20 and so on that is not below `least`."""
    power = 10.0 ** math.floor(math.log10(max(least, 1e-12)))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))


def _step(axis: Axis, count: float) -> float:
    least = (axis.high - axis.low) / max(count, 1)
    if axis.zero_date and least > 1:
        days = round_step(max(least / time_of_day.DAY, 1))
        return next((step for step in _CLOCK_STEPS if step >= least), days * time_of_day.DAY)
    step = round_step(least)
    return max(step, 1) if axis.unit in ("count", "bytes", "words", "cells", "objects") else step


def snapped(value: float, axis: Axis) -> float:
    """Return the nearest round time, or the nearest whole number on a clock that counts."""
    step = _step(axis, 120)
    origin = time_of_day.since_midnight(axis.zero_date) if axis.zero_date else 0
    return round(round((value + origin) / step) * step - origin, 9 if axis.zero_date else 12)


def rounded_up(axis: Axis, count: float) -> float:
    """Return a top for the axis: a tick if one is near, else just above the data."""
    if axis.log or axis.high <= axis.low:
        return axis.high + 0.1 if axis.log else axis.low + (1e-3 if axis.unit == "seconds" else 1)
    step = _step(axis, count)
    top = math.ceil(axis.high / step - 1e-9) * step
    return top if top <= axis.high * 1.3 else axis.high * 1.08


def ticks(axis: Axis, count: float) -> list[tuple[float, str]]:
    """Return the position and the label of each of about `count` ticks."""
    if axis.ticks:
        return list(axis.ticks)
    if axis.zero_date:
        return _clock_ticks(axis, axis.zero_date, count)
    if axis.log:
        factors = (1, 2, 5) if (axis.high - axis.low) * 3 <= count else (1,)
        every = max(math.ceil((axis.high - axis.low) / max(count, 1)), 1)
        values = [
            f * 10.0**power
            for power in range(math.floor(axis.low), math.ceil(axis.high) + 1)
            if not power % every
            for f in factors
        ]
        return [
            (math.log10(v), units.tick(v, axis.unit))
            for v in values
            if axis.low <= math.log10(v) <= axis.high and (v >= 1 or axis.unit != "count")
        ]
    step = _step(axis, count)
    first, last = math.ceil(axis.low / step - 1e-9), math.floor(axis.high / step + 1e-9)
    return [
        (at * step, units.tick(round(at * step, 12), axis.unit, last * step))
        for at in range(first, min(last, first + 100) + 1)
    ]


def _clock_ticks(axis: Axis, zero: datetime, count: float) -> list[tuple[float, str]]:
    """Return ticks at round times of day. One at midnight has the date."""
    step, origin = max(_step(axis, count), 0.001), time_of_day.since_midnight(zero)
    first, last = math.ceil((axis.low + origin) / step), math.floor((axis.high + origin) / step)
    decimals, marks = max(-math.floor(math.log10(step)), 0), []
    for at in range(first, min(last, first + 100) + 1):
        moment = time_of_day.date_after(zero, position := round(at * step - origin, 6))
        clock = time_of_day.written(moment, decimals) if step < 60 else f"{moment:%H:%M}"
        marks.append((position, clock if time_of_day.since_midnight(moment) else f"{moment.day} {moment:%b}"))
    return marks


def column_label(text: str, letters: int, most_lines: int) -> list[str]:
    """Return the lines of a column's name. It breaks between words, and is cut only if it needs more lines."""
    text = units.printable(text[:400])
    return textwrap.wrap(text, max(letters, 4), max_lines=most_lines, placeholder="…", break_on_hyphens=False)
