"""Whether the times of two runs can be compared: how much of a processor each got, and how each ended."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.executions import main_execution
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.metric import Quality
from viewer.data.comparing.endings import usual_ending
from viewer.data.comparing.setups import TUNING, mismatches
from viewer.data.run import Run

_UNLIKE = 1.2  # One share is this many times the other, which alone would make a clear change of a time.
_NEARLY_A_CORE = 0.85
_LEAST_MEASURED = 0.2  # seconds; CPU time is counted in steps of 10 ms
_IDLE = 0.1  # of a core: a program that uses less is waiting for work, and not for a processor


class Shares(NamedTuple):
    """How many cores two runs used on average."""

    old: float
    new: float
    in_pauses: bool  # or else over the whole run

    @property
    def are_unlike(self) -> bool:
        return _are_unlike(self.old, self.new)


def _are_unlike(one: float, other: float) -> bool:
    return max(one, other) >= _UNLIKE * min(one, other)


def ended_by_itself(run: Run) -> bool:
    """Return whether the run is known to have finished its work. A log alone ends wherever it was stopped or copied."""
    run = main_execution(run)
    about, track = metadata(run).values, main_track(run)
    if "exit_status" in about:
        return about["exit_status"] == "0" and "stopped" not in about
    return bool(track and "total_seconds" in track.totals)


def both_ended_by_themselves(old: Run, new: Run) -> bool:
    """Return whether both finished their work, with status 0 or with the one that is the program's usual end."""
    return bool(usual_ending(old, new)) or (ended_by_itself(old) and ended_by_itself(new))


def unlike_shares(old: Run, new: Run, *, in_pauses: bool) -> Shares | None:
    """Return the cores that each run got, if those differ enough to explain a change of time."""
    old, new = main_execution(old), main_execution(new)
    return _short_of_a_core(old, new, in_pauses=in_pauses) or _short_of_further_cores(old, new)


def _short_of_a_core(old: Run, new: Run, *, in_pauses: bool) -> Shares | None:
    """Return the shares if a run had to wait even for one core.

    A program may wait of its own accord, and a collector does not. So the share `in_pauses` is taken if both have it,
    and a run whose collector got a whole core was not on a busy machine, however little CPU time it used.
    """
    shares = _shares(old, new, in_pauses=in_pauses) or _shares(old, new, in_pauses=not in_pauses)
    if not shares or not _are_unlike(min(shares.old, 1), min(shares.new, 1)):
        return None
    if slower_in_pauses := _share_in_pauses(old if shares.old < shares.new else new):
        return shares if slower_in_pauses < _NEARLY_A_CORE else None
    return shares if max(shares.old, shares.new) >= _IDLE else None


def _short_of_further_cores(old: Run, new: Run) -> Shares | None:
    """Return the shares if one run was spread over fewer cores, and neither its flags nor its work explain that."""
    overall, in_pauses = (_shares(old, new, in_pauses=each) for each in (False, True))
    if not (overall and overall.are_unlike and max(overall.old, overall.new) >= _UNLIKE):
        return None
    if any(mismatch.key in TUNING for mismatch in mismatches([metadata(run).values for run in (old, new)])):
        return None
    if in_pauses:  # A program may be given more threads, but that leaves its collector's as they are.
        go_together = (in_pauses.old < in_pauses.new) == (overall.old < overall.new)
        return overall if in_pauses.are_unlike and go_together else None
    old_work, new_work = (key_metrics(run)["cpu_time"].value for run in (old, new))
    return None if _are_unlike(old_work, new_work) else overall


def _shares(old: Run, new: Run, *, in_pauses: bool) -> Shares | None:
    share = _share_in_pauses if in_pauses else _share_of_run
    before, after = share(old), share(new)
    return Shares(before, after, in_pauses) if before and after else None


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
        return _share_with_censuses(track.totals)
    query = """SELECT sum(value) FILTER (name <> 'Real time'), sum(value) FILTER (name = 'Real time')
        FROM private.counters JOIN private.counter_kinds USING (counter)
        WHERE track = ? AND name IN ('User time', 'System time', 'Real time')"""
    [(cpu, wall)] = rows(run, query, track.id)
    return _share(cpu, wall) if cpu and wall else None


def _share_with_censuses(totals: Mapping[str, float]) -> float | None:
    """GHC takes censuses out of the collector's CPU time, but not every version takes them out of its wall time."""
    parts = ("gc", "prof", "rp")
    cpu = sum(totals.get(f"{part}_cpu_seconds", 0) for part in parts)
    wall = sum(totals.get(f"{part}_seconds", 0) for part in parts)
    outside_the_program = totals.get("total_seconds", math.inf) - totals.get("mut_seconds", 0)
    return _share(cpu, max(min(wall, outside_the_program), totals["gc_seconds"]))


def _share(cpu_seconds: float, wall_seconds: float) -> float | None:
    return cpu_seconds / wall_seconds if wall_seconds >= _LEAST_MEASURED else None
