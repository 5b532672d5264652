"""Whether a curve of sizes grows the way a leak does."""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array

FEWEST_SAMPLES = 6
_WINDOWS = 6
_SHORTEST_RISE = 0.3  # of the run
_SHORTEST_FINAL_RISE = 0.2  # if it lasts to the end
_SHORTEST_ARCH = 0.65  # of the run, for a rise with its drain
_LONGEST_PLATEAU = 0.3  # of the run, if it lasts to the end


class Growth(NamedTuple):
    start: int
    reached: int  # the first sample at which it is near its peak
    peak: int
    last_high: int  # the last sample at which it is still near its peak
    end: int  # the last at which it matters: `last_high`, or later if it drains from there on
    gain: float
    length: float  # of the rise, as a share of the run
    lasts: bool  # to the end


def steady_growth(sizes: Array) -> Growth | None:
    """Judged up to the peak, since a space leak often drains before exit."""
    count = len(sizes)
    if count < FEWEST_SAMPLES:
        return None
    peak = int(sizes.argmax())
    lowest = int(sizes[: peak + 1].argmin())
    floor = float(sizes[lowest])
    risen = (sizes - floor) / (float(sizes[peak]) - floor or 1)
    reached = lowest + int(np.argmax(risen[lowest:] >= 0.95))
    start = max(int(np.argmax(risen > 0.03)) - 1, 0)
    last_high = int(np.flatnonzero(risen >= 0.9)[-1]) if sizes[peak] > floor else 0
    to_the_end = last_high >= count - 1 - count // 10
    rise, plateau = (reached - start + 1) / count, (last_high - reached) / count
    height = (sizes - sizes.min()) / (float(sizes[peak] - sizes.min()) or 1)
    drains = risen[-1] < 0.4
    end = int(np.flatnonzero(height >= 0.25)[-1]) if drains and height.any() else last_high
    # Thunks can take far longer to force than to build, so a slow drain makes up for a short rise.
    arch = drains and (end - start) / count >= _SHORTEST_ARCH
    shortest = 0 if arch else _SHORTEST_FINAL_RISE if to_the_end else _SHORTEST_RISE
    fewest = 4 if count < 10 else 5  # A short run has no room for more.
    if reached - start + 1 < fewest or rise < shortest:
        return None
    if plateau > (_LONGEST_PLATEAU if to_the_end else rise) or _comes_back(risen[reached:]):
        return None
    # The floor of each window, so that a sawtooth is judged by what it fails to give back.
    rising = sizes[start : reached + 1]
    floors = np.array([window.min() for window in np.array_split(rising, min(_WINDOWS, len(rising)))])
    steps, gain = np.diff(floors), float(floors[-1] - floors[0])
    if gain < 0.15 * (sizes[peak] - floor) or gain <= 0:
        return None
    if (steps > 0.2 * gain / len(steps)).mean() < 0.75 or steps.max() > 0.65 * gain:
        return None
    return Growth(start, reached, peak, last_high, end, float(sizes[peak] - sizes[start]), rise, to_the_end)


def _comes_back(after: Array) -> bool:
    """It drains and fills again: a cycle, not a leak."""
    drained = np.flatnonzero(after < 0.15)
    return bool(len(drained) and after[drained[0] :].max() > 0.6)
