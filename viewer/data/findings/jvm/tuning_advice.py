"""What to change in a JVM's setup, fitted to its collector, version and sizes. docs/recording-jvm.md says why."""

import math

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.heap import heap_peak
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.timeline.counters import main_readings
from viewer.data.findings.adviser import Question
from viewer.data.findings.jvm.queries import EXPLICIT, collections_of
from viewer.data.findings.jvm.setup import jvm_of
from viewer.data.findings.next_step import Advice
from viewer.data.importers.jvm import counters
from viewer.data.model.store import MINOR
from viewer.data.run import Run
from viewer.data.units import GIB, MIB

_FEWEST_REGIONS = 64  # With 16, the humongous sample went from no full collection to 41.
_LARGEST_REGION = 32 * MIB
_FIRST_WITH_ZGC = 15  # as a product feature
_DEFAULT_PAUSE_GOAL = 0.2  # seconds, of G1
_YOUNG_GROWTH = 4  # times

BUSY_MACHINE = Advice("Look outside the JVM: for a container's CPU limit, busy neighbours, swapping, or a slow disk.")


def _as_flag(size: float) -> str:
    """Return a size as the JVM takes it, rounded up to whole megabytes, or to gigabytes from 4 on."""
    return f"{math.ceil(size / GIB)}g" if size >= 4 * GIB or not size % GIB else f"{math.ceil(size / MIB)}m"


def _peak(run: Run, measure: str) -> float:
    track = main_track(run)
    return peak.value if track and (peak := heap_peak(run, track, measure)) else 0


def _heap_size(run: Run) -> float:
    """Return the heap's limit, or else the most that it was seen to be."""
    return jvm_of(run).max_heap or _peak(run, "reserved") or _peak(run, "used")


def larger_heap(run: Run, lead: str, times: int = 2) -> Advice:
    """Return the advice to raise the heap's limit; or its initial size, if it stayed far below the limit."""
    limit, committed = _heap_size(run), _peak(run, "reserved")
    if not limit:
        return Advice(f"{lead} Raise -Xmx.")
    if 0 < times * committed <= limit:
        text = f"{lead} The heap stayed far below its limit, so let it start larger, with"
        return Advice(text, f"-Xms{_as_flag(times * committed)}")
    factor = "twice" if times == 2 else f"{times} times"
    if not jvm_of(run).max_heap:
        text = (
            f"{lead} If the heap's limit is near the {units.brief(limit, 'bytes')} that it reached, try {factor} that:"
        )
        return Advice(text, f"-Xmx{_as_flag(times * limit)}")
    return Advice(f"{lead} Try a heap {factor} the size, with", f"-Xmx{_as_flag(times * limit)}")


def for_evacuation_failure(run: Run) -> Advice:
    has_reserve = any(flag.startswith("-XX:G1ReservePercent") for flag in jvm_of(run).flags)
    cheaper = "" if has_reserve else " If there is no more memory, -XX:G1ReservePercent=25 keeps more of it free."
    return larger_heap(run, f"G1 needs free regions to copy into.{cheaper}")


def for_falling_behind(run: Run) -> Advice:
    lead = "A concurrent collector needs idle processors, and room for all that is allocated while it works."
    return larger_heap(run, lead, times=2 if jvm_of(run).collector == "CMS" else 4)


def for_explicit_gc(run: Run) -> Advice:
    if jvm_of(run).collector in ("G1", "CMS", "Shenandoah"):
        return Advice("Remove the call, or have it start a concurrent cycle, with", "-XX:+ExplicitGCInvokesConcurrent")
    text = "Remove the call. Unless the program counts on it to free direct buffers, the JVM can ignore it, with"
    return Advice(text, "-XX:+DisableExplicitGC")


def for_humongous_objects(run: Run) -> Advice:
    region = jvm_of(run).region_size
    size = f"arrays under {units.brief(region / 2, 'bytes')}" if region else "smaller arrays"
    if region and region < (larger := min(4 * region, _LARGEST_REGION)) and _heap_size(run) >= _FEWEST_REGIONS * larger:
        return Advice(
            f"Use {size}, or reuse them. Or try larger regions, with", f"-XX:G1HeapRegionSize={_as_flag(larger)}"
        )
    caveat = " Larger regions would be too few for this heap." if region and region < _LARGEST_REGION else ""
    return larger_heap(run, f"Use {size}, or reuse them.{caveat}")


def for_metaspace(run: Run, *, keeps_classes: bool) -> Advice:
    if keeps_classes:
        text = "Look for class loaders that are made again and again and then kept. They are listed by"
        return Advice(text, "jcmd PID VM.classloader_stats")
    lead = "Reuse generated classes and their loaders."
    if not len(sizes := main_readings(run, counters.METASPACE.before).values):
        return Advice(f"{lead} Or raise the size at which metaspace is collected, -XX:MetaspaceSize.")
    return Advice(f"{lead} Or collect them less often, with", f"-XX:MetaspaceSize={_as_flag(2 * sizes.max())}")


def larger_young_generation(run: Run) -> Advice:
    """Return the advice to enlarge the young generation.

    G1 sizes the young generation by its pause goal, and a fixed size would switch that off.
    """
    jvm, collections = jvm_of(run), collections_of(run)
    lead = "In a larger young generation, more data dies before it is collected."
    if jvm.collector not in ("Serial", "Parallel", "CMS") or not collections:
        return larger_heap(run, f"{lead} It grows with the heap, unless -Xmn fixes it.")
    sizes = main_readings(run, counters.YOUNG.before).values
    if not len(sizes):
        sizes = collections.stops["reclaimed"][collections.stops["kind"] == MINOR]
    if not (usual := np.median(sizes[sizes > 0]) if (sizes > 0).any() else 0):
        return larger_heap(run, lead)
    young, heap = _YOUNG_GROWTH * usual, _heap_size(run)
    if young <= heap / 3:
        return Advice(f"{lead} Try", f"-Xmn{_as_flag(young)}")
    needed = _as_flag(heap - usual + young)  # for the old generation to keep the room that it has now
    if not jvm.max_heap:
        return Advice(f"{lead} With -Xmx at {needed} or more, try", f"-Xmn{_as_flag(young)}")
    return Advice(f"{lead} Try", f"-Xmn{_as_flag(young)} -Xmx{needed}")


def for_safepoint(run: Run, seconds: float, *, is_late_thread: bool) -> Advice:
    if is_late_thread:
        flags = f"-XX:+SafepointTimeout -XX:SafepointTimeoutDelay={max(round(seconds * 500), 1)}"
        return Advice(
            "A thread was in a long counted loop or array copy, or had no processor. To have it named, use", flags
        )
    if jvm_of(run).has_legacy_log:
        flags = "-XX:+PrintSafepointStatistics -XX:PrintSafepointStatisticsCount=1"
        return Advice("To see which operation it is, use", flags)
    return Advice("Thread dumps, heap inspections and agents that redefine classes are the usual causes.")


def _for_long_pause(run: Run) -> Advice | None:
    jvm, collections = jvm_of(run), collections_of(run)
    if not collections:
        return None
    row = collections.longest(collections.own)
    seconds, stops = collections.stops["duration"][row], collections.stops
    if collections.caused_by(EXPLICIT)[row]:
        return for_explicit_gc(run)
    if collections.time_without_a_processor[row]:
        return Advice("The collector had a processor for less than half of it, which points to a busy machine.")
    if jvm.collector in ("Serial", "Parallel"):
        return Advice(f"{jvm.collector} does all its work in pauses. For shorter ones, try", "-XX:+UseG1GC")
    if collections.forced_by_the_heap[row] and jvm.collector in ("Shenandoah", "CMS"):
        return for_falling_behind(run)
    if collections.forced_by_the_heap[row]:
        return larger_heap(run, "The heap filled up before a concurrent cycle could free it.")
    if jvm.collector == "G1" and stops["kind"][row] == MINOR and seconds <= 2 * _DEFAULT_PAUSE_GOAL:
        goal = f"-XX:MaxGCPauseMillis={round(min(seconds, _DEFAULT_PAUSE_GOAL) * 500)}"
        return Advice("For shorter and more frequent pauses, lower G1's goal, with", goal)
    if jvm.collector == "G1" and jvm.is_at_least(_FIRST_WITH_ZGC):
        return Advice("See its phases. Given room and idle processors, ZGC hardly pauses at all:", "-XX:+UseZGC")
    return Advice("Its phases show where the time goes.")


def advise_on_tuning(run: Run, question: Question) -> Advice | None:
    if question.topic in ("long_pause", "long_minor_pause"):
        return _for_long_pause(run)
    if question.topic not in ("gc_share", "small_nursery"):
        return None
    collections = collections_of(run)
    if collections and collections.time_without_a_processor.sum() > collections.seconds(collections.own) / 2:
        return Advice(f"For most of that time the collector had no processor. {BUSY_MACHINE.text}")
    if question.topic == "small_nursery":
        return larger_young_generation(run)
    return larger_heap(run, "Allocate less, or give the collector more room.")
