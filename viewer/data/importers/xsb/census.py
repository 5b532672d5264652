"""The census by cell tag, before and after each collection."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.xsb.grammar import CENSUS, Line
from viewer.data.importers.xsb.grouping import Collections
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band
from viewer.data.model.track import Track
from viewer.data.reading.columns import any_in, pick, placed

_TAGS = {position: tag for position, tag in enumerate(CENSUS.values()) if tag}


@dataclass
class _Censuses:
    collection: Array
    cells: Array  # a row for each census, a column for each tag


def write_censuses(log: Collections, tracks: Sequence[Track], recording: Recording) -> None:
    before, after = _find(log)
    for censuses, total in ((before, Line.TRAVERSED), (after, Line.TOTAL)):
        differs = abs(censuses.cells.sum(axis=1) - log.value(total)[censuses.collection]) > 0
        message = "A census does not add up to the total that XSB printed with it, so one of its figures is wrong."
        recording.problem_at(message, log.line[censuses.collection[differs]])
    _report_missing(log, before, after, recording)
    seen = before.cells.sum(axis=0) + after.cells.sum(axis=0) > 0
    bands = [Band(tag, type=tag) for tag, shown in zip(_TAGS.values(), seen, strict=True) if shown]
    for censuses, breakdown, live in ((after, "cell tag", True), (before, "cell tag before GC", False)):
        cells = censuses.cells[:, seen]
        runs, firsts, counts = np.unique(log.run[censuses.collection], return_index=True, return_counts=True)
        times, totals = log.number[censuses.collection].astype(float).tolist(), cells.sum(axis=1).tolist()
        ids = []
        # A log may hold thousands of runs, so their sizes are written together and not by `add_sample`.
        for run, first, count in zip(runs.tolist(), firsts.tolist(), counts.tolist(), strict=True):
            series = recording.new_series(tracks[run], breakdown, "cells", live=live, bands=bands)
            series.times, series.totals = times[first : first + count], totals[first : first + count]
            series.labels = [None] * count
            ids.append(series.id)
        row, slot = np.nonzero(cells)
        sample = row - np.repeat(firsts, counts)[row]
        recording.store.add(
            "sizes", series=np.repeat(ids, counts)[row], sample=sample, band_index=slot, size=cells[row, slot]
        )


def _find(log: Collections) -> tuple[_Censuses, _Censuses]:
    """The censuses that have all their lines. The line that follows one tells which of the two it is."""
    kind = np.append(log.kind, np.zeros(len(CENSUS), np.uint8))
    firsts = log.rows(Line.TAG)
    for position in range(1, len(CENSUS)):
        firsts = firsts[kind[firsts + position] == Line.TAG + position]
    traversed = kind[firsts + len(CENSUS)] == Line.TRAVERSED
    is_before = traversed | (kind[firsts - 1] == Line.PRIOR)
    owner = pick(log.owner, np.where(traversed, firsts + len(CENSUS), firsts), -1)

    def gather(chosen: Array) -> _Censuses:
        collection, rows = np.unique(owner[chosen], return_index=True)
        cells = log.lines.number(firsts[chosen][rows, None] + np.array(list(_TAGS)))
        filled = cells.any(axis=1)
        return _Censuses(collection[filled], cells[filled])

    return gather(is_before & (owner >= 0)), gather(~is_before & (owner >= 0))


def _report_missing(log: Collections, before: _Censuses, after: _Censuses, recording: Recording) -> None:
    examined = log.has(Line.PRIOR, Line.TRAVERSED, Line.LOCAL_STACK, Line.TOTAL)
    has_before, has_after = (placed(len(log), found.collection, True, False) for found in (before, after))
    lacks_after = examined & ~has_after
    unreported = any_in(log.run, log.has(Line.POST))[log.run] & ~log.has(Line.POST)
    if len(log) and (lacks_after[-1] or unreported[-1] or (examined[-1] and not log.has(Line.TOTAL)[-1])):
        message = "The report of the last collection is cut off; its census or its counters are missing."
        recording.problem(message, int(log.line[-1]), unfinished=True)
        lacks_after[-1] = False
    damaged = (examined & ~has_before) | lacks_after
    recording.problem_at("A census of this collection lacks lines, and is left out.", log.line[damaged])
