"""Write XSB's censuses by cell tag as two series: before each collection (with garbage), and after it (live).

    {GC} Prior to GC:
    {GC}    139 variables.
    {GC}    1 reference cells.                  and eight more such lines
    {GC}    128984 heap cells traversed.

The census after a collection has the same ten lines, but neither this first line nor this last.

The line `references from the local stack` counts no cells of the heap, so it is no band. The other nine add up to the
cells traversed before a collection, and to the cells marked after it.
"""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, pick
from viewer.data.importers.xsb.parser import CENSUS, LineKind, XsbCollections
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band
from viewer.data.model.track import Track
from viewer.data.reading.columns import any_by_group, scatter

_TAGS = {position: tag for position, tag in enumerate(CENSUS.values()) if tag}


class _Censuses(NamedTuple):
    """The counts of cells on one side of the collections, and the collection that each row belongs to."""

    collection: Array
    cells: Array  # a row for each census, a column for each tag


def write_censuses(log: XsbCollections, tracks: Sequence[Track], recording: Recording) -> None:
    before, after = _whole_censuses(log)
    for censuses, total in ((before, LineKind.TRAVERSED), (after, LineKind.TOTAL)):
        differs = abs(censuses.cells.sum(axis=1) - log.value(total)[censuses.collection]) > 0
        message = "A census does not add up to the total that XSB printed with it, so one of its figures is wrong."
        recording.problem_at(message, log.line[censuses.collection[differs]])
    _report_missing(log, before, after, recording)
    occurs = before.cells.sum(axis=0) + after.cells.sum(axis=0) > 0
    bands = [Band(tag, type=tag) for tag in compress(_TAGS.values(), occurs)]
    for censuses, breakdown, live in ((after, "cell tag", True), (before, "cell tag before GC", False)):
        cells = censuses.cells[:, occurs]
        runs, firsts, counts = np.unique(log.run[censuses.collection], return_index=True, return_counts=True)
        times, totals = log.number[censuses.collection].astype(float).tolist(), cells.sum(axis=1).tolist()
        ids = []
        # A log may hold thousands of runs, so their sizes are written together and not by `add_sample`.
        for run, first, count in zip(runs.tolist(), firsts.tolist(), counts.tolist(), strict=True):
            series = recording.new_series(tracks[run], breakdown, "cells", live=live, bands=bands)
            series.times, series.totals = times[first : first + count], totals[first : first + count]
            series.labels = [None] * count
            ids.append(series.id)
        row, band = np.nonzero(cells)
        series_id, sample = np.repeat(ids, counts)[row], row - np.repeat(firsts, counts)[row]
        recording.store.add("sizes", series=series_id, sample=sample, band_index=band, size=cells[row, band])


def _whole_censuses(log: XsbCollections) -> tuple[_Censuses, _Censuses]:
    """Return the censuses that have all their lines: those before a collection, and those after."""
    kind = np.concatenate([log.kind, np.zeros(len(CENSUS), np.uint8)])
    firsts = log.rows(LineKind.TAG)
    for position in range(1, len(CENSUS)):
        firsts = firsts[kind[firsts + position] == LineKind.TAG + position]
    traversed = kind[firsts + len(CENSUS)] == LineKind.TRAVERSED
    is_before = traversed | (kind[firsts - 1] == LineKind.PRIOR)
    owner = pick(log.owner, np.where(traversed, firsts + len(CENSUS), firsts), -1)

    def gather(wanted: Array) -> _Censuses:
        collection, rows = np.unique(owner[wanted], return_index=True)
        cells = log.lines.number(firsts[wanted][rows, None] + np.array(list(_TAGS)))
        filled = cells.any(axis=1)
        return _Censuses(collection[filled], cells[filled])

    return gather(is_before & (owner >= 0)), gather(~is_before & (owner >= 0))


def _report_missing(log: XsbCollections, before: _Censuses, after: _Censuses, recording: Recording) -> None:
    """Report the collections that lack a census, though their other lines show that XSB took one."""
    expects_census = log.has(LineKind.PRIOR, LineKind.TRAVERSED, LineKind.LOCAL_STACK, LineKind.TOTAL)
    has_before, has_after = (scatter(len(log), side.collection, True, False) for side in (before, after))
    lacks_after = expects_census & ~has_after
    lacks_post = any_by_group(log.run, log.has(LineKind.POST))[log.run] & ~log.has(LineKind.POST)
    lacks_total = expects_census & ~log.has(LineKind.TOTAL)
    if lacks_after[-1] or lacks_post[-1] or lacks_total[-1]:
        message = "The report of the last collection is cut off; its census or its counters are missing."
        recording.problem(message, int(log.line[-1]), unfinished=True)
        lacks_after[-1] = False
    damaged = (expects_census & ~has_before) | lacks_after
    recording.problem_at("A census of this collection lacks lines, and is left out.", log.line[damaged])
