"""Scores for the shape of curves, which are the columns of a matrix."""

import numpy as np

from viewer.data.arrays import Array, ratio

_SHORTEST_RISE = 4


def steadiness(curves: Array) -> Array:
    """From 0 to 1: how evenly each curve rises up to its peak, and for how much of the run."""
    steps = np.arange(len(curves), dtype=float)[:, None]
    peak = curves.argmax(axis=0)
    rising = steps <= peak
    count = peak + 1
    time = np.where(rising, steps - peak / 2, 0)
    size = np.where(rising, curves - (curves * rising).sum(axis=0) / count, 0)
    fit = np.nan_to_num(ratio((time * size).sum(axis=0), np.sqrt((time**2).sum(axis=0) * (size**2).sum(axis=0))))
    gain = np.nan_to_num(ratio(curves.max(axis=0) - curves[0], curves.max(axis=0)))
    return np.where(count >= _SHORTEST_RISE, fit.clip(0) ** 2 * gain * np.sqrt(count / len(curves)), 0)


def likeness(curves: Array, model: Array) -> Array:
    """The correlation of each curve with the model; unknown for a level one."""
    centred, wanted = curves - curves.mean(axis=0), model - model.mean()
    return ratio(wanted @ centred, np.sqrt((centred**2).sum(axis=0) * (wanted**2).sum()))
