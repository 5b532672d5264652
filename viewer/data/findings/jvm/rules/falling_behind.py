"""Findings that the collector ran out of room: each collector has its own way of failing."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import strings
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.pauses.stalls import stalls
from viewer.data.analysis.selection import Range, setting
from viewer.data.arrays import Array, sums_from_zero
from viewer.data.findings.finding import Finding, showing, with_track
from viewer.data.findings.jvm import tuning_advice
from viewer.data.findings.jvm.queries import Collections, collections_of
from viewer.data.findings.jvm.setup import jvm_of
from viewer.data.findings.leak import leak_suspects
from viewer.data.findings.next_step import Advice
from viewer.data.importers.jvm import counters
from viewer.data.reading.columns import changes
from viewer.data.run import Run

_FUTILE = 0.25  # of the heap: a full collection that frees less is soon needed again
_SHORTEST_SPIRAL = 5  # such collections in a row
_SPIRAL_SHARE = 0.5  # of the time from the first of them to the last
_FILLED_UP = 1.5  # times the least that was live before: the heap did not start out too small
_NEARLY_FULL = 0.75  # of the heap
_FELT_STALL = 0.01  # seconds in all


def _spiral(collections: Collections) -> Array:
    """Return the rows of the longest series of full collections that free little, if it takes most of its time."""
    stops, texts = collections.stops, strings(collections.run)
    # A degenerated collection only finishes a cycle, and so keeps all that was allocated during it.
    degenerated = [id_ for id_ in np.unique(stops["scope"]) if texts[id_].startswith("Degenerated")]
    fulls = np.flatnonzero(collections.forced_by_the_heap & ~np.isin(stops["scope"], degenerated))
    is_futile = stops["live"][fulls] > (1 - _FUTILE) * stops["before"][fulls]
    series = np.cumsum(changes(is_futile))
    spiral = fulls[series == np.bincount(series, is_futile, 1).argmax()] if is_futile.any() else fulls[:0]
    if len(spiral) < _SHORTEST_SPIRAL:
        return spiral[:0]
    # A leak makes them come ever faster, so the series counts from where they take most of the time that is left.
    paused_so_far = sums_from_zero(stops["duration"])
    paused, end = paused_so_far[spiral[-1] + 1] - paused_so_far[spiral], stops.start[spiral[-1]]
    if collections.track.clock == "wall":
        is_dense = paused >= _SPIRAL_SHARE * (end + stops["duration"][spiral[-1]] - stops.start[spiral])
    else:
        is_dense = np.arange(len(spiral), 0, -1) >= _SPIRAL_SHARE * (spiral[-1] + 1 - spiral)
    spiral = spiral[is_dense.argmax() :] if is_dense.any() else spiral[:0]
    return spiral if len(spiral) >= _SHORTEST_SPIRAL else spiral[:0]


def full_gc_spiral(run: Run) -> Iterator[Finding]:
    """Full collections follow each other, free almost nothing, and take most of the time."""
    if not (collections := collections_of(run)) or not len(spiral := _spiral(collections)):
        return
    stops, first, last = collections.stops, int(spiral[0]), int(spiral[-1])
    left, freed = np.median(stops["live"][spiral]), np.median(stops["reclaimed"][spiral])
    text = f"From {collections.when(first)} on, they take {collections.time(spiral)}. "
    text += f"Each leaves about {units.brief(left, 'bytes')} and frees "
    text += f"{units.brief(freed, 'bytes') if freed else 'next to nothing'}."
    advice = tuning_advice.larger_heap(run, "The heap is too small for its live data, or that data leaks.")
    least = np.fmin.reduce(stops["live"][:first][collections.forced_by_the_heap[:first]].astype(float), initial=np.inf)
    if suspects := leak_suspects(run):
        step = suspects[0].next_step
        advice = Advice(f"A larger heap only puts this off while the data grows. {step.text}", step.flags)
    elif left >= _FILLED_UP * least:
        text += f" Earlier ones left as little as {units.brief(least, 'bytes')}."
    title = f"The heap is full: {len(spiral):,} full collections in a row free little"
    evidence = collections.showing_range(first, last, "full collections")
    yield Finding(
        kind="full_gc_spiral",
        subject="heap",
        title=title,
        text=text,
        next_step=advice,
        evidence=evidence,
        suggests_leak=True,
    )


def _remedy(run: Run, advice: Advice) -> Advice:
    """Return advice on tuning, unless the heap leaks. No flag helps for long then."""
    return Advice("See the leak suspect first: the growing data takes up the room.") if leak_suspects(run) else advice


def evacuation_failures(run: Run) -> Iterator[Finding]:
    """G1 had no free region to copy the survivors to."""
    if not (collections := collections_of(run)):
        return
    # A recording does not say whether a region was only pinned. If all that is left fitted beside the rest, it was.
    most_needed, committed = collections.stops["before"] + collections.stops["live"], collections.most_committed
    had_room = most_needed < _NEARLY_FULL * committed
    if not (failed := (collections.counter(counters.EVACUATION_FAILURE) > 0) & ~had_room).any():
        return
    text = f"G1 had no free region left to copy survivors to, first at {collections.when(int(failed.argmax()))}."
    text += f" {'That pause takes' if failed.sum() == 1 else 'These pauses take'} {collections.time(failed)}"
    if (fulls := collections.forced_by_the_heap).any():
        text += f", and {units.plural(fulls.sum(), 'full collection')} another {collections.time(fulls)}"
    title = f"To-space exhausted in {units.plural(failed.sum(), 'pause')}"
    advice = _remedy(run, tuning_advice.for_evacuation_failure(run))
    evidence = with_track(collections.showing_longest(failed), counters.EVACUATION_FAILURE)
    share = collections.share_of_pause_time(failed | fulls)
    yield Finding(
        kind="to_space_exhausted",
        subject="heap",
        title=title,
        text=f"{text}.",
        next_step=advice,
        evidence=evidence,
        share=share,
        is_mild=not fulls.any(),
    )


def allocation_stalls(run: Run) -> Iterator[Finding]:
    """Threads had to wait for ZGC or Shenandoah to free memory, which the program feels as it does a pause."""
    if not (track := main_track(run)):
        return
    starts, lengths, kinds, is_sum = stalls(run, track.id)
    if lengths.sum() < _FELT_STALL:
        return
    worst = int(lengths.argmax())
    longest = units.brief(lengths[worst], "seconds")
    text = f"Threads wait for free memory for {units.brief(lengths.sum(), 'seconds')} in all, beside the pauses. "
    if is_sum[worst]:
        title = "The collector falls behind, and slows down the threads that allocate"
        text += f"One waits for {longest} in the cycle that ends at {track.when(starts[worst] + lengths[worst])}."
    else:
        counts = Counter(strings(run)[kind].lower() for kind in kinds.tolist()).most_common()
        title = f"The collector falls behind: {' and '.join(units.plural(count, name) for name, count in counts)}"
        text += f"The longest stall takes {longest}, at {track.when(starts[worst])}."
    if track.unlisted and not track.pauses:
        text += f" The pauses are unknown, since {track.unlisted}."
    span = Range(track.id, float(starts[worst]), float(starts[worst] + lengths[worst]), "longest stall")
    evidence = with_track(showing(setting(range=span), heap="memory"), counters.ALLOCATION_STALL)
    advice = _remedy(run, tuning_advice.for_falling_behind(run))
    yield Finding(
        kind="allocation_stall", subject="collector", title=title, text=text, next_step=advice, evidence=evidence
    )


def concurrent_cycle_failures(run: Run) -> Iterator[Finding]:
    """Shenandoah or CMS did not finish a concurrent cycle in time, and stopped the program to collect."""
    collector, collections = jvm_of(run).collector, collections_of(run)
    if collector not in ("Shenandoah", "CMS") or not collections or not (fulls := collections.forced_by_the_heap).any():
        return
    noun = "degenerated or full collection" if collector == "Shenandoah" else "full collection"
    text = "The heap filled up before the concurrent cycle could free it. "
    failures = (counters.CONCURRENT_MODE_FAILURE, counters.PROMOTION_FAILURE)
    counts = {kind.name.lower(): np.nansum(collections.counter(kind)) for kind in failures}
    if named := [units.plural(count, name) for name, count in counts.items() if count]:
        text = f"{units.sentence_case(' and '.join(named))} stopped the program. "
    longest = collections.longest(fulls)
    text += f"That takes {collections.time(fulls)} in all, and " if fulls.sum() > 1 else "That takes "
    text += f"{units.brief(collections.stops['duration'][longest], 'seconds')} at {collections.when(longest)}."
    title = f"The collector falls behind: {units.plural(fulls.sum(), noun)}"
    advice = _remedy(run, tuning_advice.for_falling_behind(run))
    share = collections.share_of_pause_time(fulls)
    yield Finding(
        kind="collector_behind",
        subject="collector",
        title=title,
        text=text,
        next_step=advice,
        evidence=collections.showing_longest(fulls),
        share=share,
    )
