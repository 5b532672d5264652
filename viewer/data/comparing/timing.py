"""Whether the times of two runs can be compared: how much of a processor each got, and how each ended."""

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.executions import main_execution
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.metric import Quality
from viewer.data.run import Run

_UNLIKE = 1.2  # One share is this many times the other, which alone would make a clear change of a time.
_NEARLY_A_CORE = 0.85
_LEAST_MEASURED = 0.2  # seconds; CPU time is counted in steps of 10 ms


def ended_by_itself(run: Run) -> bool:
    """Return whether the run is known to have finished its work. A log alone ends wherever it was stopped or copied."""
    run = main_execution(run)
    about, track = metadata(run).values, main_track(run)
    if "exit_status" in about:
        return about["exit_status"] == "0" and "stopped" not in about
    return bool(track and "total_seconds" in track.totals)


def unlike_shares(old: Run, new: Run, *, in_pauses: bool) -> tuple[float, float] | None:
    """Return the share of a core that each run got, if those differ enough to explain a change of time.

    A program may wait of its own accord, and a collector does not. So the share `in_pauses` is taken if both have it,
    and a run whose collector got a whole core was not on a busy machine, however little CPU time it used.
    """
    for share in (_share_in_pauses, _share_of_run) if in_pauses else (_share_of_run, _share_in_pauses):
        before, after = share(main_execution(old)), share(main_execution(new))
        if before and after:
            slower = main_execution(old if before < after else new)
            was_never_kept_waiting = (_share_in_pauses(slower) or 0) >= _NEARLY_A_CORE
            is_unlike = max(before, after) >= _UNLIKE * min(before, after) and not was_never_kept_waiting
            return (before, after) if is_unlike else None
    return None


def _share_of_run(run: Run) -> float | None:
    cpu, wall = key_metrics(run).get("cpu_time"), key_metrics(run).get("wall_time")
    if not (cpu and wall and cpu.quality is Quality.EXACT and wall.unit == "seconds"):
        return None
    return _share(cpu.value, wall.value)


@cached
def _share_in_pauses(run: Run) -> float | None:
    if not (track := main_track(run)):
        return None
    if "gc_cpu_seconds" in track.totals and "gc_seconds" in track.totals:
        return _share(track.totals["gc_cpu_seconds"], track.totals["gc_seconds"])
    query = """SELECT sum(value) FILTER (name <> 'Real time'), sum(value) FILTER (name = 'Real time')
        FROM private.counters JOIN private.counter_kinds USING (counter)
        WHERE track = ? AND name IN ('User time', 'System time', 'Real time')"""
    [(cpu, wall)] = rows(run, query, track.id)
    return _share(cpu, wall) if cpu and wall else None


def _share(cpu_seconds: float, wall_seconds: float) -> float | None:
    """More than one core is the doing of the program or its flags, and no sign of a busy machine."""
    return min(cpu_seconds / wall_seconds, 1) if wall_seconds >= _LEAST_MEASURED else None
