"""Whether a status other than 0 is a failure. A linter or a test runner has one after all its work."""

from collections.abc import Collection

import msgspec

from viewer.data.analysis.losses import (
    all_losses,
    exit_status,
    failure,
    has_crashed,
    may_have_failed_at_once,
    was_stopped,
)
from viewer.data.analysis.pauses.exhaustion import exhaustion
from viewer.data.run import Run


class Exit(msgspec.Struct, frozen=True):
    """How a run ended. A linter's findings and an uncaught error may have one status, so that is not enough."""

    status: int = 0
    is_forced: bool = False  # by the user, a signal or a lack of memory
    is_at_once: bool = False


def exit_of(run: Run) -> Exit:
    if not exit_status(run):
        return Exit()
    is_forced = was_stopped(run) or has_crashed(run) or exhaustion(run) is not None
    return Exit(status=exit_status(run), is_forced=is_forced, is_at_once=may_have_failed_at_once(run))


def is_usual_exit(own: Exit, every: Collection[Exit]) -> bool:
    """Return whether a run chose a status other than 0 that all runs have, and was not alone in ending at once."""
    is_shared = all(each.status == own.status for each in every)
    is_early = own.is_at_once and not all(each.is_at_once for each in every)
    return bool(own.status) and is_shared and not (own.is_forced or is_early)


def usual_ending(old: Run, new: Run) -> str:
    """Return the `failure` of two runs if it is only how the program ends, and else nothing."""
    exits = [exit_of(old), exit_of(new)]
    return failure(old) if all(is_usual_exit(each, exits) for each in exits) else ""


def losses_beside(run: Run, other: Run) -> list[str]:
    """Return why a run may lack data that it is compared by."""
    return [why for why in all_losses(run) if why != usual_ending(run, other)]
