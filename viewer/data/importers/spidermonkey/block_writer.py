"""Write the slices of the detailed text: on tracks of their own, or as the finer figures for profile rows."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.spidermonkey.block_grammar import Key
from viewer.data.importers.spidermonkey.blocks import Blocks
from viewer.data.importers.spidermonkey.terms import (
    MIB,
    MILLISECOND,
    MINORS_BETWEEN_SLICES,
    OUTSIDE_THE_PAUSE,
    SOME_ZONES,
    WHOLE_RUNTIME,
)
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR, SLICE
from viewer.data.model.timeline import Timeline, run_names
from viewer.data.model.tree import parents_from_depths
from viewer.data.reading.columns import any_in, pick, previous, running_sum

_AFTER_THE_SLICE = ("All Minor GCs", "Minor GCs to Evict Nursery")
_CLOCK_ERROR = 2 * MILLISECOND
_NOTE = "Minor collections are not listed, so their time is in no sum."
_SHARED = " Several runtimes share this log with no id, so their pauses and heap sizes are mixed in one lane."


def write_blocks(blocks: Blocks, recording: Recording) -> None:
    starts_run = _run_starts(blocks)
    run = np.cumsum(starts_run) - 1
    overlaps = ~starts_run & (blocks.start + _CLOCK_ERROR < previous(blocks.start + blocks.duration))
    outlived = ~starts_run & blocks.opens & previous(blocks.last_of_runtime, False) & ~blocks.last_of_runtime
    tracks = [
        recording.track(name, "wall", note=_NOTE + _SHARED if shared else _NOTE)
        for name, shared in zip(run_names(run[-1] + 1), any_in(run, overlaps | outlived).tolist(), strict=True)
    ]
    timeline = Timeline(recording, tracks, run, blocks.start)
    words = recording.store.strings
    spared = blocks.of_block(Key.ZONES, 1) - blocks.of_block(Key.ZONES)
    timeline.pauses(
        collection=running_sum(blocks.opens, starts_run),
        duration=blocks.duration,
        kind=np.where(blocks.opens & blocks.closes & blocks.finished, MAJOR, SLICE),
        reason=blocks.reason,
        scope=np.select([spared > 0, spared == 0], [words[SOME_ZONES], words[WHOLE_RUNTIME]], np.nan),
        aborted=blocks.aborted,
        shutdown=blocks.shutdown,
        before=blocks.before,
        budget=blocks.budget,
    )
    timeline.heap(used=blocks.before)
    write_details(blocks, timeline, np.arange(len(blocks)), recording)


def _run_starts(blocks: Blocks) -> Array:
    """A block is written as its collection ends, so within one run the ends rise even where the starts do not."""
    end = (blocks.start + blocks.duration)[blocks.closes]
    earlier, destroyed = previous(end), previous(blocks.last_of_runtime[blocks.closes], False)
    starts = blocks.opens.copy()
    starts[blocks.opens] = (end < earlier - _CLOCK_ERROR) & (destroyed | (end < earlier / 2))
    starts[0] = True
    return starts


def write_details(blocks: Blocks, timeline: Timeline, row_of_slice: Array, recording: Recording) -> None:
    """Phases and counters, for the slices that have a row of the timeline (else -1)."""
    kept = row_of_slice >= 0

    def count(name: str, unit: str | None, topic: str, values: Array, *, adds: bool, once: bool = False) -> None:
        rows = kept & blocks.opens if once else kept
        timeline.counter(name, unit, topic, values[rows], row_of_slice[rows], adds=adds)

    rows, owner = blocks.phase_lines()
    rows, owner = rows[kept[owner]], owner[kept[owner]]
    paths, after = _paths(blocks, rows, owner, recording)
    readable = (paths >= 0) | after
    rows, owner, paths, after = (column[readable] for column in (rows, owner, paths, after))
    seconds = blocks.lines.number(rows) * MILLISECOND
    timeline.phases(paths, np.where(after, 0, seconds), row_of_slice[owner])

    between = np.bincount(owner, seconds * after, len(blocks))
    count(MINORS_BETWEEN_SLICES, "seconds", OUTSIDE_THE_PAUSE, np.where(between > 0, between, np.nan), adds=True)
    change, turnover = blocks.chunk_change(), blocks.of_block(Key.CHUNKS, 1)
    count("chunks gained", None, "Chunks", (turnover + change) / 2, adds=True, once=True)
    count("chunks lost", None, "Chunks", (turnover - change) / 2, adds=True, once=True)
    for name, key in (("minor GCs", Key.MINORS), ("store buffer overflows", Key.OVERFLOWS)):
        count(name, None, "Since the last collection", blocks.of_block(key), adds=True, once=True)
    for name, position in (("worst 20 ms", 1), ("worst 50 ms", 3)):
        # As 1 - MMU, since the largest of a range is shown, and the worst is wanted.
        count(name, "share", "Time lost to GC", 1 - blocks.of_block(Key.MMU, position) / 100, adds=False, once=True)
    for name, position in (("size reached", 0), ("threshold", 1)):
        count(name, "bytes", "Trigger", (blocks.of_slice(Key.TRIGGER, position) * MIB).round(), adds=False)
    count("page faults", None, "Page faults", blocks.of_slice(Key.FAULTS), adds=True)


def _paths(blocks: Blocks, rows: Array, owner: Array, recording: Recording) -> tuple[Array, Array]:
    """The word id of each phase's path, and whether it is a top-level phase that ran after its slice.

    The id is -1 for such a phase, for a damaged one, and for all under either.
    """
    phases, words = blocks.lines.only(rows), recording.store.strings
    indent = phases.each(lambda line: line.indent)
    parent = parents_from_depths(indent)
    parent[pick(owner, parent, -1) != owner] = -1
    after = (parent < 0) & phases.each(lambda line: line.text in _AFTER_THE_SLICE, bool)
    usable = ~after & (blocks.key[rows] == Key.PHASE)
    paths, names = np.full(len(rows), -1, np.int64), {-1: ""}
    for level in np.flatnonzero(np.bincount(indent)):
        above = pick(paths, parent, -1)
        at = np.flatnonzero((indent == level) & usable & ((parent < 0) | (above >= 0)))
        pairs, pair = np.unique(above[at] << 32 | phases.meaning[at], return_inverse=True)
        texts = [names[key >> 32] + phases.meanings[key & 0xFFFFFFFF].text for key in pairs.tolist()]
        names |= {words[text]: f"{text}/" for text in texts}
        paths[at] = np.array([words[text] for text in texts], np.int64)[pair]
    return paths, after
