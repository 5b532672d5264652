"""Findings about stops that are long for another reason than the collector's work."""

from collections.abc import Iterator

from viewer.data import units
from viewer.data.analysis.database import string_id, strings
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.selection import Range, setting
from viewer.data.analysis.timeline.counters import main_readings
from viewer.data.analysis.timeline.events import markers, spans
from viewer.data.findings.finding import Finding, showing, with_track
from viewer.data.findings.jvm import tuning_advice
from viewer.data.findings.jvm.queries import collections_of
from viewer.data.findings.pauses import NOTICEABLE
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.execution import RECORDING_STARTS, SAFEPOINTS
from viewer.data.run import Run

_LAST_MOMENT = 1.0  # seconds before the end, in which a recording is written at exit
_STARTING = 5.0  # seconds that the flight recorder may take to start
_LOST_SHARE = 0.2  # of all pause time
_LONG_WAIT = 1.0  # seconds in one pause, which stand out however many others there are


def starved_of_processors(run: Run) -> Iterator[Finding]:
    """Pauses last far longer than the CPU time that the collector's threads got in them."""
    if not (collections := collections_of(run)):
        return
    cpu, durations, lost = collections.cpu_times, collections.stops["duration"], collections.time_without_a_processor
    share = lost.sum() / (collections.seconds(collections.own) or 1)
    if lost.max() < _LONG_WAIT and (lost.sum() < NOTICEABLE or share < _LOST_SHARE):
        return
    worst = int(lost.argmax())
    title = f"The collector waits for a processor in {units.plural((lost > 0).sum(), 'pause')}"
    text = f"That is {units.brief(lost.sum(), 'seconds')}, or {share:.0%} of all pause time. The worst, at "
    text += f"{collections.when(worst)}, lasts {units.brief(durations[worst], 'seconds')} and gets "
    text += f"{units.brief(cpu[worst], 'seconds') if cpu[worst] else 'under 10 ms'} of CPU time."
    evidence = with_track(collections.showing_longest(lost == lost[worst]), counters.REAL_TIME)
    yield Finding(
        kind="starved",
        subject="machine",
        title=title,
        text=text,
        next_step=tuning_advice.BUSY_MACHINE,
        evidence=evidence,
        measure="time",
    )


def long_safepoint(run: Run) -> Iterator[Finding]:
    """All threads stood still for long outside any pause: for another operation, or while one thread was late."""
    if not (track := main_track(run)) or track.clock != "wall":
        return
    others, waits = main_readings(run, counters.OTHER_SAFEPOINT), main_readings(run, counters.TIME_TO_SAFEPOINT)
    longest_other, longest_wait = others.values.max(initial=0), waits.values.max(initial=0)
    collections = collections_of(run)
    longest_pause = collections.stops["duration"].max() if collections else 0
    # Where the collector's pauses are not listed, its own safepoints are among the others.
    if max(longest_other, longest_wait) < max(NOTICEABLE, longest_pause / 2) or track.unlisted:
        return
    is_late_thread = longest_wait >= longest_other / 2
    readings = waits if is_late_thread else others
    start, length = float(readings.times[readings.values.argmax()]), float(readings.values.max())
    operation = _operation(run, track.id, start)
    is_recorded = any(name == "jvm-jfr" for _, name in metadata(run).sources)
    is_at_exit = track.stop - start - length < _LAST_MOMENT
    writes_recording = operation.startswith(("JFR", "GC_HeapInspection")) or (
        is_recorded and is_at_exit and not operation
    )
    if writes_recording or (operation == "RedefineClasses" and _precedes_the_recording(run, track.id, start)):
        return
    if is_late_thread:
        title = f"Threads take {units.brief(length, 'seconds')} to stop"
        text = f"At {track.when(start)}, the others stood still until the last reached the safepoint."
    else:
        title = f"A safepoint of {units.brief(length, 'seconds')} that is no collection"
        text = f"All threads stopped at {track.when(start)}{operation and f', for {operation}'}."
    advice = tuning_advice.for_safepoint(run, length, is_late_thread=is_late_thread)
    span = Range(track.id, start, start + length, "safepoint")
    evidence = with_track(showing(setting(range=span)), counters.TIME_TO_SAFEPOINT)
    text += " No pause figure includes that."
    yield Finding(
        kind="safepoint",
        subject="safepoint",
        title=title,
        text=text,
        next_step=advice,
        evidence=evidence,
        measure="time",
    )


def _precedes_the_recording(run: Run, track: int, time: float) -> bool:
    """Return whether the flight recorder was starting, for which it redefines classes."""
    marked = zip(*markers(run, track), strict=True)
    return any(text == RECORDING_STARTS and 0 <= start - time <= _STARTING for start, text in marked)


def _operation(run: Run, track: int, start: float) -> str:
    """Return what the safepoint that starts then was for, if the log says."""
    table = spans(run, track)
    names = table["name"][(table["lane"] == string_id(run, SAFEPOINTS)) & (table["start"] == start)]
    return next((name for id_ in names if (name := strings(run)[id_]) != "Safepoint"), "")
