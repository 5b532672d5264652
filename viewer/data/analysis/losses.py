"""Which parts of a run come from a file that is cut off or damaged, or from a program that was cut short,
and what that makes their figures worth."""

import re
from dataclasses import replace
from pathlib import PurePath
from typing import Literal

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.metric import Metric, Quality
from viewer.data.model.causes import Cause
from viewer.data.model.process import TIMED_OUT, is_status_of_a_crash
from viewer.data.model.store import MAJOR
from viewer.data.reading import damage
from viewer.data.run import Run

Part = Literal["track", "series", "profile"]

#: What is missing could move these either way. It can only raise a count, a sum or a peak.
_RATIOS_AND_PERCENTILES = {"pause_share", "pause_cpu_share", "pause_median", "pause_p99", "work_balance"}
_RATIOS_AND_PERCENTILES |= {"delay_share", "delay_p99"}
_IS_ALTERED = "is damaged, which may have altered its figures"
#: The mildest loss: the files are whole, and the user ended the program, as one must end a server.
STOPPED = "the program was stopped"
#: Before it gives up, a runtime tries more than one full collection. A few more pauses may follow as it unwinds.
_LAST_TRIES, _LAST_PAUSES = 2, 4


@cached
def _losses(run: Run) -> dict[tuple[str, int], str]:
    return {
        (part, number): f"{PurePath(path).name} is {'cut off' if is_cut else 'damaged or incomplete'}"
        for part, number, path, is_cut in rows(run, "SELECT part, id, path, cut FROM private.losses")
    }


@cached
def _damaged_packing(run: Run) -> str:
    """Return that an archive or a compressed file is damaged. Any part of the run may lack what it held."""
    problems = [(PurePath(path).name, message) for path, _, message in metadata(run).problems]
    if altered := [name for name, message in problems if damage.ALTERED in message]:
        return f"{altered[0]} {_IS_ALTERED}"
    return next((f"{name} is cut off or damaged" for name, message in problems if damage.is_of_packing(message)), "")


def exit_status(run: Run) -> int:
    """Return the status that the recorder saw, or 0 if there was no recorder."""
    return int(metadata(run).values.get("exit_status", 0))


def failure(run: Run) -> str:
    """Return that the program was stopped or had a status other than 0. It may then have left work undone.

    That alone does not harm its files: a linter has such a status after all its work. `interruption` is what does.
    """
    if not (status := exit_status(run)):
        return ""
    return STOPPED if "stopped" in metadata(run).values else f"the program ended with exit status {status}"


def interruption(run: Run) -> str:
    """Return the `failure`, if something shows that the program did not come to an end of its own choice."""
    return failure(run) if was_stopped(run) or has_crashed(run) else ""


def was_stopped(run: Run) -> bool:
    """Return whether the user or a time limit ended the program."""
    return "stopped" in metadata(run).values or exit_status(run) == TIMED_OUT


def may_have_failed_at_once(run: Run) -> bool:
    return "ended_at_once" in metadata(run).values


def lacks_end(run: Run) -> bool:
    """Return whether a program with a status has not written what its runtime does at an orderly exit."""
    return "lacks_end" in metadata(run).values


@cached
def has_crashed(run: Run) -> bool:
    """Return whether a program with a status was killed or ran out of memory. A launcher's status may hide either."""
    if not exit_status(run) or was_stopped(run):
        return False
    was_killed = is_status_of_a_crash(exit_status(run)) or lacks_end(run)
    return was_killed or _has_memory_error(run) or _ends_short_of_room(run)


def _has_memory_error(run: Run) -> bool:
    if not (pattern := metadata(run).vocabulary.memory_error):
        return False
    return any(re.search(pattern, text) for (text,) in rows(run, "SELECT DISTINCT text FROM private.markers"))


def _ends_short_of_room(run: Run) -> bool:
    """Return whether a log ends in full collections for lack of room. The error itself is often printed elsewhere."""
    if not (track := main_track(run)):
        return False
    query = f"""SELECT kind, coalesce(text, '') FROM private.pauses LEFT JOIN private.strings ON id = reason
        WHERE track = ? ORDER BY number DESC LIMIT {_LAST_PAUSES}"""
    cause_of = metadata(run).vocabulary.cause_of
    causes = [cause_of(reason) for kind, reason in rows(run, query, track.id) if kind == MAJOR]
    return causes.count(Cause.FULL_HEAP) + causes.count(Cause.HEAP_LIMIT) >= _LAST_TRIES


def loss(run: Run, part: Part, number: int) -> str:
    """Return why a track, series or profile may lack data, such as `a.hp is cut off`; or nothing if it is whole."""
    return _damaged_packing(run) or _losses(run).get((part, number)) or interruption(run)


def all_losses(run: Run) -> list[str]:
    """Return each reason why the run may lack data, or some of the work that another run has."""
    return [*filter(None, [_damaged_packing(run), failure(run)]), *sorted(set(_losses(run).values()))]


def discounted(metric: Metric, why: str) -> Metric:
    """Return a metric as what it is worth after a `loss`, if there is one."""
    if not why:
        return metric
    may_be_lower = metric.key in _RATIOS_AND_PERCENTILES or metric.quality is Quality.UPPER_BOUND
    quality = Quality.ESTIMATED if may_be_lower or why.endswith(_IS_ALTERED) else Quality.LOWER_BOUND
    return replace(metric, quality=quality, why=why, if_whole=metric)


def uncovered_files(run: Run) -> dict[str, bool]:
    """Return the named files that the run does not cover, and for each whether it is another run's or unreadable."""
    return dict(rows(run, "SELECT path, another_run FROM private.uncovered"))
