"""Findings about short-lived data: how fast it is made, and whether it outlives the young generation."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.heap import allocation_curve, heap_peak, heap_samples
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.stacks.costs import whole_run_allocation
from viewer.data.array_types import Sizes
from viewer.data.findings.advice import advise
from viewer.data.findings.finding import Finding, showing, with_track
from viewer.data.findings.jvm import tuning_advice
from viewer.data.findings.jvm.queries import JvmPauses, collections_of
from viewer.data.findings.leaks.verdict import leak_suspects
from viewer.data.findings.shortage import full_gc_spiral
from viewer.data.importers.jvm import counters
from viewer.data.model.store import MINOR
from viewer.data.reading.columns import previous
from viewer.data.run import Run

_FEWEST_OLD_COLLECTIONS = 3
_PROMOTED_SHARE = 0.05  # of all allocation; in a program whose data dies young it is a per cent or so
_DIES_LATER = 0.8  # of what is promoted
_FOLLOWED_UP = 0.4  # of all that is promoted: so much must lie between old collections for them to tell its fate
_COSTLY = 0.01  # of the run's time, in pauses
_FAST = 200_000_000  # bytes a second
_TURNOVERS = 10  # times the heap's size; a program that allocates less in all is too short for its rate to matter
_RATE_STEPS = 50


def _promoted(collections: JvmPauses) -> Sizes:
    """Return what each pause promoted. Without sizes by generation, that is by how much young ones raise the heap."""
    if not np.isnan(recorded := collections.counter(counters.PROMOTED)).all():
        # A failed evacuation relabels young regions as old, garbage and all.
        return np.where(collections.counter(counters.EVACUATION_FAILURE) > 0, np.nan, recorded)
    stops = collections.stops
    return np.where(stops["kind"] == MINOR, np.maximum(stops["live"] - previous(stops["live"]), 0), np.nan)


def early_promotion(run: Run) -> Iterator[Finding]:
    """Young collections keep filling the old generation with data that its collections then find dead."""
    if not (collections := collections_of(run)) or leak_suspects(run) or any(full_gc_spiral(run)):
        return
    track = collections.track
    times, floors = max((heap_samples(run, track.id, name) for name in ("floor", "live")), key=lambda s: len(s.times))
    allocated = heap_peak(run, track, "allocated")
    if len(floors) < _FEWEST_OLD_COLLECTIONS or not (allocated and allocated.value):
        return
    promoted, starts = np.nan_to_num(_promoted(collections)), collections.stops.start
    between_old_collections = promoted[(starts > times[0]) & (starts <= times[-1])].sum()
    stayed = floors[len(floors) // 2 :].max() - floors[0]
    is_followed_up = between_old_collections > _FOLLOWED_UP * promoted.sum()
    dies_in_old = is_followed_up and stayed <= (1 - _DIES_LATER) * between_old_collections
    is_costly = track.clock != "wall" or collections.seconds(collections.own) >= _COSTLY * (track.stop - track.start)
    if not (dies_in_old and is_costly and promoted.sum() >= _PROMOTED_SHARE * allocated.value):
        return
    text = f"Young collections move {units.brief(promoted.sum(), 'bytes')} to the old generation, "
    text += f"{min(promoted.sum() / allocated.value, 1):.0%} of all allocation. Its {len(floors):,} collections take "
    text += f"the heap back to about {units.brief(np.median(floors), 'bytes')}, so that data only died late."
    evidence = with_track(showing(heap="memory", pauses="pauses"), counters.OLD.after)
    advice = tuning_advice.larger_young_generation(run)
    yield Finding(
        kind="early_promotion",
        subject="heap",
        title="Short-lived data is promoted",
        text=text,
        next_step=advice,
        evidence=evidence,
    )


def allocation_rate(run: Run) -> Iterator[Finding]:
    """The program allocates fast. Where its allocation has stacks, the finding on who allocates says more."""
    track = main_track(run)
    if not (track and (curve := allocation_curve(run, track))) or whole_run_allocation(run, "procedure"):
        return
    start, stop, heap = track.start, float(curve.times[-1]), heap_peak(run, track, "used")
    total = curve.between(start, stop)
    if stop <= start or total < _FAST * (stop - start) or not heap or total < _TURNOVERS * heap.value:
        return
    rates = curve.rates(edges := np.linspace(start, stop, _RATE_STEPS + 1))
    title = f"It allocates {units.brief(total / (stop - start), 'bytes/s')}"
    text = f"That is {units.brief(total, 'bytes')} in all, and {units.brief(rates.max(), 'bytes/s')} at the most, from "
    text += f"{track.when(edges[rates.argmax()])}. Fast allocation makes collections frequent, but is no leak."
    evidence = showing(lambda selection: selection.measuring("allocated"))
    yield Finding(
        kind="allocation_rate",
        subject="heap",
        title=title,
        text=text,
        next_step=advise(run, "no_tree"),
        evidence=evidence,
        measure=None,
        is_trouble=False,
    )
