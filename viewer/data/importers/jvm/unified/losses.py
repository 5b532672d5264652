"""What a unified log shows to be missing from it. Each loss is a problem, so that no budget passes over it."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.rotation import LogFile
from viewer.data.importers.jvm.unified.lines import UnifiedLines
from viewer.data.importers.jvm.unified.messages import MessageRole
from viewer.data.importers.jvm.unified.pauses import parse_name
from viewer.data.model.store import SLICE
from viewer.data.reading.columns import previous, skipped_numbers

_DROPPED = "-Xlog:async dropped messages, so pauses may be missing. A larger -XX:AsyncLogBufferSize keeps them."
_MISSING = "The GC ids have a gap, so a collection is missing."
_UNFINISHED = "A pause begins, but the line with its length is missing."


def report_lost_lines(lines: UnifiedLines, recording: LogFile) -> None:
    """List the lines that open like a pause, a cycle or a stall and are not understood, and those that were dropped."""
    recording.problem_at("A line is damaged; its pause is missing.", lines.of(MessageRole.DAMAGED_PAUSE).line)
    recording.problem_at("A line is damaged; its cycle or stall is missing.", lines.of(MessageRole.DAMAGED).line)
    recording.problem_at(_DROPPED, lines.of(MessageRole.DROPPED).line)


def report_missing_collections(lines: UnifiedLines, recording: LogFile, *, has_header: bool) -> None:
    """List the collections of one execution that have no line at all, or only the start of their pause."""
    numbered = lines.only(np.flatnonzero(~np.isnan(lines.collection)))
    ids, first_rows = np.unique(numbered.collection, return_index=True)
    if not len(ids):
        return
    first_lines = numbered.line[first_rows]
    missing = skipped_numbers(ids, first=0 if has_header else ids[0]) - _silent_cycles(lines, ids, first_lines)
    if not has_header and _is_a_cycle(numbered, ids[0]):
        missing[1:2] = 0  # A part of a log may begin within a long cycle, which younger ones have overtaken.
    if (has_gap := missing > 0).any():
        recording.problem(_MISSING, int(first_lines[has_gap].min()), count=int(missing[has_gap].sum()))
    recording.problem_at(_UNFINISHED, _unfinished_pauses(lines))


def _silent_cycles(lines: UnifiedLines, ids: Array, first_lines: Array) -> Array:
    """Return how many concurrent cycles just before each id may have ended without a pause, and so without a line."""
    g1_starts = lines.of(MessageRole.PAUSE).where(lambda message: "(Concurrent Start)" in message.name)
    old_triggers = lines.of(MessageRole.TRIGGER).where(lambda message: message.words.get("scope", "").lower() == "old")
    triggers_so_far = np.searchsorted(old_triggers.line, first_lines)
    return np.asarray(np.isin(previous(ids), g1_starts.collection) + np.diff(triggers_so_far, prepend=0).clip(0))


def _is_a_cycle(lines: UnifiedLines, collection: float) -> bool:
    pauses = lines.only(np.flatnonzero(lines.collection == collection)).of(MessageRole.PAUSE)
    return all(parse_name(message.name).kind == SLICE for message in pauses.distinct.values())


def _unfinished_pauses(lines: UnifiedLines) -> Array:
    """Return the lines at which a pause starts whose id never ends one, though the log goes on."""
    starts, ends = lines.of(MessageRole.PAUSE_START), lines.of(MessageRole.PAUSE)
    has_end = np.isin(
        starts.collection, np.concatenate([ends.collection, lines.of(MessageRole.DAMAGED_PAUSE).collection])
    )
    # JDK 11 prints a whole full collection, with the next id, within a young one.
    is_overtaken = starts.collection + 1 < ends.collection.max(initial=0)
    return np.asarray(starts.line[~has_end & is_overtaken])
