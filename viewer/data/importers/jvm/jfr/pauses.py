"""Find a recording's pauses, also where the `GCPhasePause` events were turned off or hidden by a threshold."""

import numpy as np

from viewer.data.arrays import Array, Interner, concatenated, pick
from viewer.data.importers.jvm.jfr.contents import Columns
from viewer.data.importers.jvm.jfr.flight import Flight
from viewer.data.reading.columns import following

_NOT_SPLIT = (
    "The recording lacks the GCPhasePause events of some concurrent cycles, so only the longest pause of each is known."
)
_ROUNDING = 2e-6  # seconds; dates as floats are no more exact than this


def read_pauses(flight: Flight, strings: Interner[str], *, is_one_stop: Array) -> Columns:
    """Return the pause events in order, with one added for each `GarbageCollection` that has none.

    `is_one_stop` says which of those collections are no concurrent cycles.
    """
    pauses, collections = flight.events("GCPhasePause"), flight.events("GarbageCollection")
    start, stop = collections["start"], collections["start"] + collections["duration"]
    duration = np.where(is_one_stop, collections["sumOfPauses"], collections["longestPause"])
    is_missing = (duration > 0) & ~np.isin(collections["gcId"], pauses["gcId"])
    # Serial and CMS may run a full collection inside a young one. The two have two ids, but are one stop.
    is_in_a_pause = rows_around(pauses, (start + stop) / 2) >= 0
    holds_the_next = following(is_one_stop, False) & (following(stop) <= stop + _ROUNDING)
    is_missing &= ~(is_one_stop & (is_in_a_pause | holds_the_next))
    if not is_missing.any():
        return pauses
    if (is_missing & (collections["sumOfPauses"] > duration + _ROUNDING)).any():
        flight.files[0].problem(_NOT_SPLIT)
    added = {
        "start": np.where(is_one_stop, start, stop - duration),  # A cycle may begin in the young pause before it.
        "duration": duration,
        "gcId": collections["gcId"],
        "name": np.full(len(start), float(strings["GC Pause"])),
    }
    joined = concatenated([pauses, {name: column[is_missing] for name, column in added.items()}])
    order = np.argsort(joined["start"], kind="stable")
    return {name: column[order] for name, column in joined.items()}


def rows_around(spans: Columns, times: Array) -> Array:
    """Return the span that each time lies in, or -1. The spans are in order and do not overlap."""
    rows = np.searchsorted(spans["start"], times + _ROUNDING, "right") - 1
    ends = pick(spans["start"] + spans["duration"], rows)
    return np.where(times <= ends + _ROUNDING, rows, -1)
