"""Periods and their allocation, of which only the largest procedures and types are listed."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.access import columns
from viewer.data.index.cache import cached
from viewer.data.index.tracks import tracks
from viewer.data.run import Run
from viewer.data.selection import Range, Selection

UNLISTED = "(unlisted rest)"
Costs = dict[str, Array]


def chosen_periods(run: Run, selection: Selection) -> Range | None:
    """The range, if it selects among periods that list allocation."""
    chosen = selection.range
    if chosen and chosen.track in tracks(run) and tracks(run)[chosen.track].periods:
        return None if np.isnan(periods(run, chosen.track)["words"]).all() else chosen
    return None


@cached
def _period_rows(run: Run, key: str) -> Costs:
    return columns(
        run,
        f"SELECT period, {key} AS key, COLUMNS('words|cells')::DOUBLE FROM private.period_costs WHERE {key} >= 0",
    )


def period_costs(run: Run, chosen: Range, key: str, row_of_key: Array, count: int) -> Costs:
    """A period lists only its largest rows; what is left of its total goes in the last row."""
    found, listed = periods(run, chosen.track), _period_rows(run, key)
    among = periods_in(run, chosen)
    inside = np.isin(listed["period"], found["period"][among])
    result = {}
    for name in ("words", "cells"):
        result[name] = np.bincount(
            row_of_key[listed["key"][inside]], np.nan_to_num(listed[name][inside]), count
        ).astype(float)
        result[name][-1] = max(np.nansum(found[name][among]) - result[name].sum(), 0)
    return result


def all_periods(run: Run) -> Range | None:
    track = next((track for track in tracks(run).values() if track.periods), None)
    return chosen_periods(run, Selection(range=Range(track.id, -np.inf, np.inf))) if track else None


@cached
def periods(run: Run, track: int) -> dict[str, Array]:
    query = """SELECT period, label, coalesce(start, 0) AS start, coalesce(stop, start, 0) AS stop,
        COLUMNS('cells|words|gc_')::DOUBLE FROM private.periods WHERE track = ? ORDER BY period"""
    return columns(run, query, track)


def periods_in(run: Run, chosen: Range) -> Array:
    """A period belongs to the range that holds its middle."""
    found = periods(run, chosen.track)
    if chosen.period is not None:
        return np.asarray(found["period"] == chosen.period)
    middle = (found["start"] + found["stop"]) / 2
    return np.asarray((middle >= chosen.start) & (middle <= chosen.stop))
