"""How much a figure can have grown from one run to another, when neither is known exactly."""

import math

from viewer.data.comparing.budgets.figures import Bounds, Figure


def growth_bounds(before: Figure, after: Figure, *, allow_partial: bool) -> Bounds:
    """Return the least and the most growth, as shares of the old figure."""
    old, new = (figure.bounds(allow_partial=allow_partial) for figure in (before, after))
    are_bounded = old.low > 0 and new.low > 0 and math.isfinite(old.high + new.high)
    if are_bounded and before.errs_by_chance and after.errs_by_chance:
        return _by_chance(old, new)
    return Bounds(_growth(old.high, new.low), _growth(old.low, new.high))


def _growth(old: float, new: float) -> float:
    if not old:
        return math.inf if new else 0
    return -1 if math.isinf(old) else (new - old) / old


def _by_chance(old: Bounds, new: Bounds) -> Bounds:
    """Return Fieller's interval for the ratio of two estimates with independent errors, less one."""
    old_value, old_error = _middle_and_error(old)
    new_value, new_error = _middle_and_error(new)
    divisor = old_value**2 - old_error**2
    middle = old_value * new_value / divisor
    margin = math.sqrt((new_value * old_error) ** 2 + new_error**2 * divisor) / divisor
    return Bounds(middle - margin - 1, middle + margin - 1)


def _middle_and_error(bounds: Bounds) -> tuple[float, float]:
    return (bounds.low + bounds.high) / 2, (bounds.high - bounds.low) / 2
