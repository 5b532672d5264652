"""What a run cost the machine: CPU time, the collector's part of it, the bytes that it copied, and memory."""

from dataclasses import replace

import numpy as np

from viewer.data.analysis.caveats import caveats
from viewer.data.analysis.losses import discounted, loss
from viewer.data.analysis.metric import Metric, Quality, by_key
from viewer.data.analysis.pauses.stops import pauses
from viewer.data.model.caveats import Caveat
from viewer.data.model.track import Track
from viewer.data.run import Run


def cpu_time(track: Track) -> Metric | None:
    """Return the CPU time of all threads: as the runtime printed it, or else as the recorder measured it."""
    for name in ("total_cpu_seconds", "process_cpu_seconds"):
        if name in track.totals:
            return Metric("cpu_time", track.totals[name], "seconds")
    if track.clock == "cpu" and track.time_unit == "seconds" and track.stop > 0:
        return Metric("cpu_time", track.stop, "seconds", Quality.LOWER_BOUND, "it is counted up to the last report")
    return None


def gc_cpu_time(run: Run, track: Track) -> Metric | None:
    """Return the collector's CPU time, in pauses and in concurrent work.

    An importer marks it as inexact with `Caveat.ESTIMATED_GC_CPU`.
    """
    if "gc_cpu_seconds" not in track.totals:
        return None
    seconds = track.totals["gc_cpu_seconds"] + track.totals.get("conc_gc_cpu_seconds", 0)
    metric, whole = Metric("gc_cpu_time", round(seconds, 9), "seconds"), cpu_time(track)
    if not (why := caveats(run).get(Caveat.ESTIMATED_GC_CPU)):
        return metric
    if whole and whole.quality is Quality.EXACT and seconds > whole.value:
        why += ", which comes to more than the CPU time of the whole process"
        return replace(metric, value=whole.value, quality=Quality.UPPER_BOUND, why=why)
    return replace(metric, quality=Quality.ESTIMATED, why=why)


def copied(run: Run, track: Track) -> Metric | None:
    """Return how much the collector copied: the runtime's total, or else the sum over the collections."""
    if "copied_bytes" in track.totals:
        return Metric("copied", track.totals["copied_bytes"], "bytes")
    if not (track.pauses and (stops := pauses(run, track.id)).records("copied")):
        return None
    total = Metric("copied", float(np.nansum(stops["copied"])), track.size_unit)
    return discounted(total, loss(run, "track", track.id))


def peak_memory(metrics: dict[str, Metric]) -> Metric | None:
    """Return the most memory that the runtime held, or the nearest that a run's key metrics have to it."""
    if held := metrics.get("peak_reserved") or metrics.get("peak_rss"):
        return replace(held, key="peak_memory")
    if in_use := metrics.get("peak_used") or metrics.get("peak_residency"):
        why = "the files record only how much of the heap was in use"
        return replace(in_use, key="peak_memory", quality=Quality.LOWER_BOUND, why=why)
    return None


def with_peak_memory(metrics: dict[str, Metric]) -> dict[str, Metric]:
    """Return the key metrics and `peak_memory`. It repeats one of them, so lists for people to read leave it out."""
    return metrics | by_key(peak_memory(metrics))
