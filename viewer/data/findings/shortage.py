"""Findings that the heap is short of room: it ran out, full collections are futile, or threads wait for memory."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import strings
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.analysis.metadata import main_track, metadata, tracks
from viewer.data.analysis.names import short_source
from viewer.data.analysis.pauses.causes import full_for_lack_of_room
from viewer.data.analysis.pauses.exhaustion import Exhaustion, exhaustion, share_freed, share_of_time
from viewer.data.analysis.pauses.futile import futile_collections
from viewer.data.analysis.pauses.stalls import stalls
from viewer.data.analysis.pauses.stops import Pauses, pauses
from viewer.data.analysis.selection import Change, Moment, Range, setting
from viewer.data.array_types import Rows
from viewer.data.findings.advice import advise
from viewer.data.findings.finding import Finding, Rule, showing, with_track
from viewer.data.findings.leaks.full_heap import (
    emptiness_sentence,
    failed_call,
    failed_snapshot,
    failed_stack_sentence,
    is_nearly_empty,
)
from viewer.data.findings.leaks.verdict import leak_suspects
from viewer.data.findings.next_step import Advice
from viewer.data.findings.pauses import own_pauses
from viewer.data.model.store import SLICE
from viewer.data.run import Run

_FILLED_UP = 1.5  # times the least that was live before: the heap did not start out too small
_FELT_STALL = 0.01  # seconds in all
_CHECK_THE_SIZE = (
    "Check the size that is asked for there, and limit it or read the data in parts. "
    "If the error's message names other memory than the heap, raise that limit instead."
)
_MORE_ROOM = "Keep less alive, or give the program more memory."


def out_of_memory(run: Run) -> Iterator[Finding]:
    """The runtime said that memory ran out; or the log ends as such a one does, without the last words."""
    if not (exhausted := exhaustion(run)):
        return
    title = "It ran out of memory" if exhausted.error else "It is running out of memory"
    if sum(bool(track.pauses) for track in tracks(run).values()) > 1:
        title += f": {exhausted.track.name}"
    stops = pauses(run, exhausted.track.id)
    sentences = [_error_sentence(exhausted), _last_collections_sentence(stops, exhausted.last_majors)]
    if (dump := failed_snapshot(run)) and not leak_suspects(run):
        if is_nearly_empty(run, dump):
            yield _huge_request(run, dump, exhausted)
            return
        sentences.append(failed_stack_sentence(dump))
    yield Finding(
        kind="out_of_memory",
        subject="heap",
        title=title,
        text=" ".join(filter(None, sentences)),
        next_step=advise(run, "out_of_memory", fallback=_MORE_ROOM),
        evidence=_showing_the_end(stops, exhausted),
        suggests_leak=True,
    )


def _huge_request(run: Run, dump: Snapshot, exhausted: Exhaustion) -> Finding:
    """Return the finding for an allocation that failed although the heap was nearly empty."""
    call = failed_call(dump)
    src = call.src if call and call.is_own else None
    where = f", in {metadata(run).vocabulary.shorten(call.procedure)}" if call else ""
    return Finding(
        kind="out_of_memory",
        subject=call.procedure if call else "heap",
        title=f"It ran out of memory on one huge request{where}",
        text=f"{emptiness_sentence(run, dump)} {failed_stack_sentence(dump)}".strip(),
        next_step=Advice(_CHECK_THE_SIZE),
        evidence=_showing_the_end(pauses(run, exhausted.track.id), exhausted),
        place=short_source(src),
        src=src,
    )


def _error_sentence(exhausted: Exhaustion) -> str:
    if not exhausted.error:
        return ""
    met = f"It met “{exhausted.error}” at {exhausted.track.when(exhausted.time)}"
    if exhausted.stays_full:
        return f"{met}, and died with its heap still full." if exhausted.died else f"{met}, and ends with a full heap."
    return f"It ended with “{exhausted.error}”." if exhausted.died else f"{met}, and went on."


def _last_collections_sentence(stops: Pauses, majors: Rows) -> str:
    if len(majors) > 1:
        live = units.brief(stops["live"][majors[-1]], "bytes")
        text = f"The last {len(majors)} major collections freed {share_freed(stops, majors):.0%} of the heap, "
        return f"{text}and left {live} live. Pauses took {share_of_time(stops, majors):.0%} of the time by then."
    if len(majors):
        return f"The last major collection left {units.brief(stops['live'][majors[0]], 'bytes')} live."
    if not len(with_size := np.flatnonzero(stops["live"] >= 0)):
        return ""
    size = units.brief(stops["live"][with_size[-1]], "bytes")
    if stops["kind"][with_size[-1]] == SLICE:
        return f"The last cycle had marked {size} as live."
    return f"The heap had {size} in use after its last collection."


def _showing_the_end(stops: Pauses, exhausted: Exhaustion) -> Change:
    track = exhausted.track
    if len(exhausted.last_majors) < 2:
        return showing(setting(track=track.id, moment=Moment(track.id, exhausted.time)), heap="memory")
    span = Range(track.id, float(stops.start[exhausted.last_majors[0]]), track.stop)
    return showing(setting(track=track.id, range=span), heap="memory", pauses="pauses")


def full_gc_spiral(run: Run) -> Iterator[Finding]:
    """Full collections follow each other, free almost nothing, and take most of the time."""
    if not (timed := own_pauses(run)) or not len(futile := futile_collections(run, timed.track.id)):
        return
    track, stops, first, last = timed.track, timed.stops, int(futile[0]), int(futile[-1])
    left, freed = np.median(stops["live"][futile]), np.median(stops["reclaimed"][futile])
    seconds = stops["duration"][futile].sum()
    text = f"From {track.when(stops.start[first])} on, they take {units.brief(seconds, 'seconds')}. "
    text += f"Each leaves about {units.brief(left, 'bytes')} and frees "
    text += f"{units.brief(freed, 'bytes') if freed else 'next to nothing'}."
    earlier = np.flatnonzero(full_for_lack_of_room(run, track.id)[:first])
    least = np.fmin.reduce(stops["live"][earlier].astype(float), initial=np.inf)
    if left >= _FILLED_UP * least:
        text += f" Earlier ones left as little as {units.brief(least, 'bytes')}."
    end = stops.start[last] + (stops["duration"][last] if track.clock == "wall" else 0)
    span = Range(track.id, float(stops.start[first]), float(end), "full collections")
    yield Finding(
        kind="full_gc_spiral",
        subject="heap",
        title=f"The heap is full: {len(futile):,} full collections in a row free little",
        text=text,
        next_step=advise(run, "full_heap", fallback=_MORE_ROOM),
        evidence=showing(setting(range=span), pauses="pauses", heap="memory"),
        suggests_leak=True,
    )


def allocation_stalls(run: Run) -> Iterator[Finding]:
    """Threads had to wait for a concurrent collector to free memory, which the program feels as it does a pause."""
    if not (track := main_track(run)):
        return
    starts, lengths, kinds, is_sum = stalls(run, track.id)
    if lengths.sum() < _FELT_STALL:
        return
    worst = int(lengths.argmax())
    start, end = float(starts[worst]), float(starts[worst] + lengths[worst])
    longest = units.brief(lengths[worst], "seconds")
    text = f"Threads wait for free memory for {units.brief(lengths.sum(), 'seconds')} in all, beside the pauses. "
    if is_sum[worst]:
        title = "The collector falls behind, and slows down the threads that allocate"
        text += f"One waits for {longest} in the cycle that ends at {track.when(end)}."
    else:
        counts = Counter(strings(run)[kind].lower() for kind in kinds.tolist()).most_common()
        title = f"The collector falls behind: {' and '.join(units.plural(count, name) for name, count in counts)}"
        text += f"The longest stall takes {longest}, at {track.when(start)}."
    if track.unlisted and not track.pauses:
        text += f" The pauses are unknown, since {track.unlisted}."
    evidence = showing(setting(range=Range(track.id, start, end, "longest stall")), heap="memory")
    if counter := metadata(run).vocabulary.stall_counter:
        evidence = with_track(evidence, counter)
    advice = advise(run, "stalls", fallback=_MORE_ROOM)
    yield Finding(
        kind="allocation_stall", subject="collector", title=title, text=text, next_step=advice, evidence=evidence
    )


RULES: tuple[Rule, ...] = (out_of_memory, full_gc_spiral, allocation_stalls)
