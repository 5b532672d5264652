"""Findings that the collector ran out of room: each collector has its own way of failing."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.findings.adviser import Question
from viewer.data.findings.finding import Finding, with_track
from viewer.data.findings.jvm import tuning_advice
from viewer.data.findings.jvm.queries import collections_of
from viewer.data.findings.jvm.setup import jvm_of
from viewer.data.findings.next_step import Advice
from viewer.data.importers.jvm import counters
from viewer.data.run import Run

_NEARLY_FULL = 0.75  # of the heap


def advise_on_shortage(run: Run, question: Question) -> Advice | None:
    """Return the next step after the shared findings of a heap that is short of room."""
    if question.topic == "stalls":
        return tuning_advice.for_falling_behind(run)
    if question.topic not in ("out_of_memory", "full_heap"):
        return None
    return tuning_advice.larger_heap(run, "The heap is too small for its live data, or that data leaks.")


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
    advice = tuning_advice.for_evacuation_failure(run)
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
    advice = tuning_advice.for_falling_behind(run)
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
