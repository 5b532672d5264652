"""Findings about collections that something other than a full young generation brought on."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.timeline.counters import main_readings
from viewer.data.array_types import Mask
from viewer.data.findings.finding import Finding, showing, with_track
from viewer.data.findings.growth import leak_growth
from viewer.data.findings.jvm import tuning_advice
from viewer.data.findings.jvm.queries import JvmPauses, collections_of
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.causes import METADATA_EXHAUSTED, METADATA_THRESHOLD
from viewer.data.model.store import MAJOR, SLICE
from viewer.data.run import Run

_REGULAR = 0.02  # of the interval, by which a timer's calls may differ
_FEWEST_HUMONGOUS = 5  # collections
_HUMONGOUS_SHARE = 0.2  # of all collections
_USUAL_AT_START_UP = 5  # collections for metaspace. Its threshold rises by two thirds each time, so five reach 160 MB.
_LONG_RUN = 600  # seconds, after which a program has loaded its own classes
_LEAST_METASPACE_GAIN = 20_000_000  # bytes


def describe_explicit_gc(run: Run, explicit: Mask) -> Iterator[Finding]:
    """Word the finding for these full collections, which calls of System.gc() brought on."""
    if not (collections := collections_of(run)):
        return
    share, gaps = collections.share_of_pause_time(explicit), np.diff(collections.stops.start[explicit])
    text = f"{'It takes' if explicit.sum() == 1 else 'They take'} {collections.time(explicit)}, "
    text += f"{share:.0%} of all pause time."
    if collections.track.clock == "wall" and len(gaps) > 1 and np.ptp(gaps) <= _REGULAR * gaps.mean():
        text += f" One comes every {units.brief(gaps.mean(), 'seconds')}, so a timer calls it, as RMI's does each hour."
    if caller := metadata(run).values.get("explicit_gc_caller"):
        text += f" The call is in {metadata(run).vocabulary.shorten(caller)}."
    title = f"System.gc() forces {units.plural(explicit.sum(), 'full collection')}"
    advice, evidence = tuning_advice.for_explicit_gc(run), collections.showing_cause(explicit)
    has_longest_pause = explicit[collections.longest(collections.own)]
    yield Finding(
        kind="explicit_gc",
        subject="System.gc()",
        title=title,
        text=text,
        next_step=advice,
        evidence=evidence,
        is_mild=not has_longest_pause,
    )


def humongous_objects(run: Run) -> Iterator[Finding]:
    """Objects of more than half a region bring on many of G1's collections."""
    if not (collections := collections_of(run)):
        return
    counted = collections.own & (collections.stops["kind"] != SLICE)
    humongous = collections.caused_by(["G1 Humongous Allocation"]) & counted
    if humongous.sum() < max(_FEWEST_HUMONGOUS, _HUMONGOUS_SHARE * counted.sum()):
        return
    text = f"These take {collections.time(humongous)}. An object of half a region or more gets regions of its own"
    evidence = collections.showing_cause(humongous)
    if len(sizes := main_readings(run, counters.HUMONGOUS.before).values):
        text += f", and such objects fill up to {units.brief(sizes.max(), 'bytes')}"
        evidence = with_track(evidence, counters.HUMONGOUS.before)
    title = f"Humongous objects bring on {humongous.sum():,} of {counted.sum():,} collections"
    yield Finding(
        kind="humongous",
        subject="heap",
        title=title,
        text=f"{text}.",
        next_step=tuning_advice.for_humongous_objects(run),
        evidence=evidence,
    )


def _count_collections(collections: JvmPauses, mask: Mask) -> int:
    """Return how often the JVM collected for one cause. Each time may take several pauses."""
    stops = collections.stops
    if (fulls := mask & (stops["kind"] == MAJOR)).any():
        return int(fulls.sum())
    if (youngs := mask & (stops["kind"] != SLICE)).any():
        return int(youngs.sum())
    return len(np.unique(stops["collection"][mask]))


def metaspace(run: Run) -> Iterator[Finding]:
    """Class metadata runs out, keeps growing, or brings on more collections than a start-up does."""
    if not (collections := collections_of(run)) or not (track := main_track(run)):
        return
    exhausted, at_threshold = collections.caused_by(METADATA_EXHAUSTED), collections.caused_by(METADATA_THRESHOLD)
    count, (times, sizes) = _count_collections(collections, at_threshold), main_readings(run, counters.METASPACE.after)
    growth = leak_growth(times, sizes, may_drain=False)
    goes_on = bool((collections.stops.start[at_threshold] > (track.start + track.stop) / 2).any())
    is_frequent = count > _USUAL_AT_START_UP and goes_on
    is_long_run = track.clock == "wall" and track.stop >= _LONG_RUN
    leaks = bool(growth and (is_frequent or (is_long_run and growth.gain >= _LEAST_METASPACE_GAIN)))
    if not (exhausted.any() or is_frequent or leaks):
        return
    sentences = []
    if len(sizes):
        low, high = (units.brief(size, "bytes") for size in (sizes[0], sizes.max()))
        sentences.append(f"Class metadata goes from {low} up to {high}.")
    if (caused := exhausted | at_threshold).any():
        sentences.append(f"It brings on {units.plural(caused.sum(), 'pause')}, of {collections.time(caused)} in all.")
    title, keeps_classes = "Metaspace keeps growing" if leaks else "Metaspace brings on many collections", leaks
    if exhausted.any():
        title, keeps_classes = f"Metaspace is full at {collections.when(int(exhausted.argmax()))}", True
    advice = tuning_advice.for_metaspace(run, keeps_classes=keeps_classes)
    evidence = with_track(collections.showing_longest(caused) if caused.any() else showing(), counters.METASPACE.after)
    yield Finding(
        kind="metaspace",
        subject="metaspace",
        title=title,
        text=" ".join(sentences),
        next_step=advice,
        evidence=evidence,
        suggests_leak=keeps_classes,
        is_mild=not keeps_classes,
    )
