"""Write the slices of MOZ_GCTIMER's detailed text: as pauses, or as phases and counters for another log's pauses.

A *block* is the text of one collection, and has one or more slices. `of_block(key, n)` and `of_slice(key, n)` give each
slice number `n`, from 0, of a line such as these:

    Zones Collected: 3 of 5 (-0)                    Key.ZONES: collected, all
    MMU 20ms:0.0%; 50ms:57.0%                       Key.MMU: window, utilisation, window, utilisation
    Chunk Delta (magnitude): +2 (4)                 Key.CHUNKS: gained less lost, gained plus lost
      Trigger: 40.758 MiB of 40.500 MiB threshold   Key.TRIGGER: size reached, threshold
"""

import numpy as np

from viewer.data.arrays import Array, pick
from viewer.data.importers.spidermonkey import terms
from viewer.data.importers.spidermonkey.detailed_text import DetailedSlices, Key
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR, SLICE
from viewer.data.model.timeline import Timeline, run_names
from viewer.data.model.tree import parents_from_depths
from viewer.data.reading.columns import any_by_group, previous, running_sum
from viewer.data.units import MIB, MILLISECOND

_AFTER_THE_SLICE = ("All Minor GCs", "Minor GCs to Evict Nursery")
_CLOCK_ERROR = 2 * MILLISECOND
_NOTE = "Minor collections are not listed, so their time is in no sum."
_SHARED = " Several runtimes share this log with no id, so their pauses and heap sizes are mixed in one lane."


def write_slices(slices: DetailedSlices, recording: Recording) -> None:
    """Write the slices as pauses, on a track for each run that was appended to the file."""
    starts_run = _run_starts(slices)
    run = np.cumsum(starts_run) - 1
    overlaps = slices.start + _CLOCK_ERROR < previous(slices.start + slices.duration)
    # A runtime's last collection is its shutdown, so an ordinary one after that is another runtime's.
    outlives_runtime = slices.is_first_slice & previous(slices.ends_runtime, False) & ~slices.ends_runtime
    is_shared = any_by_group(run, ~starts_run & (overlaps | outlives_runtime)).tolist()
    notes = [_NOTE + _SHARED if shared else _NOTE for shared in is_shared]
    tracks = [
        recording.track(name, "wall", note=note, unlisted=terms.NO_MINORS)
        for name, note in zip(run_names(len(notes)), notes, strict=True)
    ]
    timeline = Timeline(recording, tracks, run, slices.start)
    zones_spared = slices.of_block(Key.ZONES, 1) - slices.of_block(Key.ZONES)
    scopes = [recording.store.strings[scope] for scope in (terms.SOME_ZONES, terms.WHOLE_RUNTIME)]
    timeline.pauses(
        collection=running_sum(slices.is_first_slice, starts_run),
        duration=slices.duration,
        kind=np.where(slices.is_first_slice & slices.is_last_slice & slices.has_totals, MAJOR, SLICE),
        reason=slices.reason,
        scope=np.select([zones_spared > 0, zones_spared == 0], scopes, np.nan),
        aborted=slices.aborted,
        shutdown=slices.shutdown,
        before=slices.heap_before,
        budget=slices.budget,
    )
    timeline.heap(used=slices.heap_before)
    write_details(timeline, slices, np.arange(len(slices)))


def _run_starts(slices: DetailedSlices) -> Array:
    """Return which slices start a run. Blocks are written as collections end, so within one run the ends rise."""
    end = (slices.start + slices.duration)[slices.is_last_slice]
    previous_end, destroyed = previous(end), previous(slices.ends_runtime[slices.is_last_slice], False)
    starts = slices.is_first_slice.copy()
    # Runtimes that share the file can step back a little; a new run follows a shutdown, or steps far back.
    starts[slices.is_first_slice] = (end < previous_end - _CLOCK_ERROR) & (destroyed | (end < previous_end / 2))
    starts[0] = True
    return starts


def write_details(timeline: Timeline, slices: DetailedSlices, row_of_slice: Array) -> None:
    """Write the phases and counters of each slice at its row of the timeline, unless that is -1."""
    kept = row_of_slice >= 0

    def write_counter(
        name: str, unit: str | None, topic: str, values: Array, *, adds: bool, per_collection: bool = False
    ) -> None:
        """`adds` says that the values of a range may be summed."""
        rows = kept & slices.is_first_slice if per_collection else kept
        timeline.counter(name, unit, topic, values[rows], row_of_slice[rows], adds=adds)

    minor_seconds = _write_phases(timeline, slices, row_of_slice)
    write_counter(terms.MINORS_BETWEEN_SLICES, "seconds", terms.OUTSIDE_THE_PAUSE, minor_seconds, adds=True)
    gained_less_lost, gained_plus_lost = slices.chunk_change(), slices.of_block(Key.CHUNKS, 1)
    write_counter(
        "chunks gained", None, "Chunks", (gained_plus_lost + gained_less_lost) / 2, adds=True, per_collection=True
    )
    write_counter(
        "chunks lost", None, "Chunks", (gained_plus_lost - gained_less_lost) / 2, adds=True, per_collection=True
    )
    for name, key in (("minor GCs", Key.MINORS), ("store buffer overflows", Key.OVERFLOWS)):
        write_counter(name, None, "Since the last collection", slices.of_block(key), adds=True, per_collection=True)
    for name, position in (("worst 20 ms", 1), ("worst 50 ms", 3)):
        # As 1 - MMU, since the largest of a range is shown, and the worst is wanted.
        write_counter(
            name,
            "share",
            "Time lost to GC",
            1 - slices.of_block(Key.MMU, position) / 100,
            adds=False,
            per_collection=True,
        )
    for name, position in (("size reached", 0), ("threshold", 1)):
        write_counter(name, "bytes", "Trigger", (slices.of_slice(Key.TRIGGER, position) * MIB).round(), adds=False)
    write_counter("page faults", None, "Page faults", slices.of_slice(Key.FAULTS), adds=True)


def _write_phases(timeline: Timeline, slices: DetailedSlices, row_of_slice: Array) -> Array:
    """Write the phases of the slices, and return for each slice the time of the minor collections that followed it.

    The log lists those among the slice's phases, though they are no part of its pause.
    """
    lines, slice_of_line = slices.phase_rows()
    is_kept = row_of_slice[slice_of_line] >= 0
    lines, slice_of_line = lines[is_kept], slice_of_line[is_kept]
    paths, ran_after = _phase_paths(slices, lines, slice_of_line, timeline.recording)

    def seconds(among: Array) -> Array:
        return np.asarray(slices.lines.number(lines[among]) * MILLISECOND)

    in_pause = paths >= 0
    timeline.phases(paths[in_pause], seconds(in_pause), row_of_slice[slice_of_line[in_pause]])
    minor_seconds = np.bincount(slice_of_line[ran_after], seconds(ran_after), len(slices))
    return np.where(minor_seconds > 0, minor_seconds, np.nan)


def _phase_paths(
    slices: DetailedSlices, lines: Array, slice_of_line: Array, recording: Recording
) -> tuple[Array, Array]:
    """Return the string id of each phase's path, like `Mark/Mark Roots`, and whether it ran only after its slice.

    The id is -1 for such a phase, for a damaged one, and for all under either.
    """
    phases, strings = slices.lines.only(lines), recording.store.strings
    indent = phases.each(lambda kind: kind.indent)
    parent = parents_from_depths(indent)
    parent[pick(slice_of_line, parent, -1) != slice_of_line] = -1  # A parent is in the same slice.
    ran_after = (parent < 0) & phases.mask(lambda kind: kind.text in _AFTER_THE_SLICE)
    usable = ~ran_after & (slices.key[lines] == Key.PHASE)
    paths, prefixes = np.full(len(lines), -1, np.int64), {-1: ""}
    for level in np.flatnonzero(np.bincount(indent)):
        parent_path = pick(paths, parent, -1)
        at = np.flatnonzero((indent == level) & usable & ((parent < 0) | (parent_path >= 0)))
        # Each distinct pair of a parent's path and a name, packed into one integer, is spelled out once.
        pairs, pair_index = np.unique(parent_path[at] << 32 | phases.kind_index[at], return_inverse=True)
        texts = [prefixes[pair >> 32] + phases.kinds[pair & 0xFFFFFFFF].text for pair in pairs.tolist()]
        prefixes |= {strings[text]: f"{text}/" for text in texts}
        paths[at] = np.array([strings[text] for text in texts], np.int64)[pair_index]
    return paths, ran_after
