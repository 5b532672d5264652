"""Slices of an incremental collection that ran well past their budget."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.findings.finding import Finding, at_pause
from viewer.data.findings.own_pauses import own_pauses
from viewer.data.index.about import about
from viewer.data.run import Run

_FACTOR = 2
_LEAST_EXCESS = 0.005  # seconds


def find(run: Run) -> Iterator[Finding]:
    if not (timed := own_pauses(run)) or not timed[1].records("budget"):
        return
    _, found, own = timed
    excess = found["duration"] - found["budget"]
    over = own & (found["duration"] >= _FACTOR * found["budget"]) & (excess >= _LEAST_EXCESS)
    if over.any():
        row = int(np.where(over, excess, 0).argmax())
        took, budget = (units.brief(found[name][row], "seconds") for name in ("duration", "budget"))
        reason = found.word("reason", row)
        which, cause = "It" if over.sum() == 1 else "The worst", f", for {reason}" if reason else ""
        text = f"{which} took {took} of a budget of {budget}{cause}."
        title = f"{units.plural(over.sum(), 'slice')} far over budget"
        yield Finding("over_budget", "slice", title, text, about(run).advice("over_budget"), 1.2, at_pause(found, row))
