"""Which parts of a run come from a file that is cut off or damaged, or from a program that failed,
and what that makes their figures worth."""

from dataclasses import replace
from pathlib import PurePath
from typing import Literal

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.metric import Metric, Quality
from viewer.data.reading import damage
from viewer.data.run import Run

Part = Literal["track", "series", "profile"]

#: What is missing could move these either way. It can only raise a count, a sum or a peak.
_RATIOS_AND_PERCENTILES = {"pause_share", "pause_cpu_share", "pause_median", "pause_p99", "work_balance"}
_RATIOS_AND_PERCENTILES |= {"delay_share", "delay_p99"}
_IS_ALTERED = "is damaged, which may have altered its figures"
#: The mildest loss: the files are whole, and the user ended the program, as one must end a server.
STOPPED = "the program was stopped"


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


def failure(run: Run) -> str:
    """Return that the program failed or was stopped, if its recorder saw that. Its work is then not whole."""
    about = metadata(run).values
    if (status := about.get("exit_status", "0")) == "0":
        return ""
    return STOPPED if "stopped" in about else f"the program ended with exit status {status}"


def loss(run: Run, part: Part, number: int) -> str:
    """Return why a track, series or profile may lack data, such as `a.hp is cut off`; or nothing if it is whole."""
    return _damaged_packing(run) or _losses(run).get((part, number)) or failure(run)


def all_losses(run: Run) -> list[str]:
    """Return each reason why some part of the run may lack data."""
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
