"""Join the SpiderMonkey files of a run, so that no pause counts twice.

Today's engine can log each slice twice, in one file or in two: as a JS_GC_PROFILE row, and in MOZ_GCTIMER's detailed
text. The rows have the minor collections and the text has the finer times, so the two are paired slice by slice. Of any
other two formats with the same pauses, the one that tells more is kept.
"""

from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np

from viewer.data.arrays import Array, pick
from viewer.data.importers.spidermonkey.detailed_text import DetailedSlices
from viewer.data.importers.spidermonkey.detailed_writer import write_slices
from viewer.data.importers.spidermonkey.profile_rows import ProfileRows
from viewer.data.importers.spidermonkey.profile_writer import write_rows
from viewer.data.importers.spidermonkey.terms import MajorPauses
from viewer.data.model.recording import Recording
from viewer.data.model.snapshots import join_snapshots
from viewer.data.model.timeline import name_tracks_by_file
from viewer.data.reading.columns import any_by_group, latest
from viewer.data.units import MICROSECOND, MILLISECOND

_ROW_ERROR = 1.05 * MILLISECOND  # Rows cut their times to whole ms.
_ONLY_MINORS = "The rows and the detailed text have different clocks, so minor collections have a lane of their own."


@dataclass
class EngineLog:
    """What one file holds of either format, parsed but not yet written."""

    recording: Recording
    rows: ProfileRows | None
    slices: DetailedSlices | None


def link(recordings: list[Recording]) -> None:
    _write_logs([recording.evidence for recording in recordings if isinstance(recording.evidence, EngineLog)])
    for kept, other in permutations(recordings, 2):
        if kept.tracks and other.tracks and _repeats(other, kept):
            other.leave_out(None)
            kept.notes.append(f"{Path(other.path).name} records the same pauses, which are counted once.")
    name_tracks_by_file(recordings)
    join_snapshots(recordings)


def _write_logs(logs: list[EngineLog]) -> None:
    """Write all rows, with the detailed text that pairs with them; then the text that is left."""
    for log in logs:
        if log.rows is not None:
            candidates = [log] if log.slices else [other for other in logs if other.rows is None]
            seconds = write_rows(log.rows, log.recording, _take_details(log.rows, candidates))
            log.recording.evidence = MajorPauses(seconds, _ROW_ERROR, rank=3)
    for log in logs:
        if log.slices:
            write_slices(log.slices, log.recording)
            log.recording.evidence = MajorPauses(log.slices.duration, MICROSECOND, rank=2)
            if log.rows:
                log.recording.notes.append(_ONLY_MINORS)


def _take_details(rows: ProfileRows, candidates: list[EngineLog]) -> tuple[DetailedSlices, Array] | None:
    """Take the slices out of the first log in which most pair with these rows. Return them, and the row of each."""
    for log in candidates:
        if not (slices := log.slices):
            continue
        row_of_slice = _pair(rows, slices, same_file=log.rows is rows)
        if (row_of_slice >= 0).mean() > 0.5:
            unpaired = slices.pause_row[slices.is_first_slice & (row_of_slice < 0)]
            message = "A collection of the detailed text matches no profile rows, and only the rows are counted."
            log.recording.problem_at(message, slices.lines.line[unpaired])
            log.slices = None
            return slices, row_of_slice
    return None


def _pair(rows: ProfileRows, slices: DetailedSlices, *, same_file: bool) -> Array:
    """Return the row of each slice of the detailed text, or -1.

    The clocks differ, so each collection is matched by its order to a row that ends one, and its slices count back from
    that row. It stays paired only if it starts on the same slice in both, and all lengths agree.
    """
    majors = np.flatnonzero(rows.major)  # `endings`, `end`, `position` and `start` are indices into this.
    endings = np.flatnonzero(rows.is_last_slice[majors])
    endings = endings[np.argsort(rows.lines.line[majors[endings]])]
    collection = np.cumsum(slices.is_first_slice) - 1
    last_slice = np.flatnonzero(slices.is_last_slice)[collection]
    nth_ending = collection
    if same_file:  # There a collection's text comes just before the row of its last slice.
        nth_ending = np.searchsorted(rows.lines.line[majors[endings]], slices.lines.line[slices.pause_row[last_slice]])
    end = pick(endings, np.where(nth_ending < len(endings), nth_ending, -1), -1)
    position = np.maximum(end - (last_slice - np.arange(len(slices))), -1)
    row, start = pick(majors, position, -1), pick(latest(rows.is_first_slice[majors]), end, -1)
    same_length = abs(pick(rows.duration, row) - slices.duration) <= _ROW_ERROR
    same_start = ~slices.is_first_slice | (position == start)
    return np.where(any_by_group(collection, ~(same_length & same_start))[collection], -1, row)


def _repeats(other: Recording, kept: Recording) -> bool:
    """Return whether `other` has the same pauses as `kept`, in another format that tells no more."""
    worse, better = other.evidence, kept.evidence
    if not (isinstance(worse, MajorPauses) and isinstance(better, MajorPauses)):
        return False
    return bool(
        other.format_name != kept.format_name
        and worse.rank <= better.rank
        and 0 < len(worse.seconds) == len(better.seconds)
        and (abs(np.sort(worse.seconds) - np.sort(better.seconds)) <= worse.error + better.error).all()
    )
