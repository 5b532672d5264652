"""Round values for axes and for dragged ranges."""

import math

from viewer.data import units
from viewer.views.content import Axis


def round_step(least: float) -> float:
    """Return the smallest of 1, 2, 5, 10, 20 and so on that is not below `least`."""
    power = 10.0 ** math.floor(math.log10(max(least, 1e-12)))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least * (1 - 1e-9))


def _step(axis: Axis, count: float) -> float:
    step = round_step((axis.high - axis.low) / max(count, 1))
    return max(step, 1) if axis.unit in ("count", "bytes", "words", "cells", "objects") else step


def snapped(value: float, axis: Axis) -> float:
    """Return the nearest round time, or the nearest whole number on a clock that counts."""
    step = _step(axis, 120)
    return round(round(value / step) * step, 12)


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
