"""Whether a status other than 0 is a failure. A linter or a test runner has one after all its work."""

from collections.abc import Collection

from viewer.data.analysis.losses import STOPPED, all_losses, failure
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.pauses.exhaustion import exhaustion
from viewer.data.run import Run

_KILLED = 128  # From here on, a status stands for a signal, or for a runtime that gave up.


def is_usual_status(statuses: Collection[int]) -> bool:
    """Return whether all of some runs end with one status other than 0, which the program chose."""
    return len(set(statuses)) == 1 and 0 < min(statuses) < _KILLED


def usual_ending(old: Run, new: Run) -> str:
    """Return the `failure` of two runs if it is only how the program ends, and else nothing."""
    statuses = [int(metadata(run).values.get("exit_status", 0)) for run in (old, new)]
    was_cut_short = any(failure(run) == STOPPED or exhaustion(run) for run in (old, new))
    return failure(old) if is_usual_status(statuses) and not was_cut_short else ""


def losses_beside(run: Run, other: Run) -> list[str]:
    """Return why a run may lack data that it is compared by."""
    return [why for why in all_losses(run) if why != usual_ending(run, other)]
