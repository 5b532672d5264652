"""The finding that only an incremental collector has: slices that ran well past their budget."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.findings.finding import Finding, showing_pause
from viewer.data.findings.next_step import Advice
from viewer.data.findings.pauses import own_pauses
from viewer.data.run import Run

_LEAST_EXCESS = 0.005  # seconds
_ADVICE = Advice("Some phases cannot be split, and fast allocation makes slices longer. See their phases.")


def slices_over_budget(run: Run) -> Iterator[Finding]:
    if not (timed := own_pauses(run)):
        return
    _, stops, own = timed
    excess = stops["duration"] - stops["budget"]
    if (over := own & (excess >= stops["budget"]) & (excess >= _LEAST_EXCESS)).any():
        row = int(np.where(over, excess, 0).argmax())
        took, budget = (units.brief(stops[name][row], "seconds") for name in ("duration", "budget"))
        cause = f", for {metadata(run).vocabulary.shorten(reason)}" if (reason := stops.text("reason", row)) else ""
        text = f"{'It' if over.sum() == 1 else 'The worst'} took {took} of a budget of {budget}{cause}."
        title = f"{units.plural(over.sum(), 'slice')} far over budget"
        yield Finding(
            kind="over_budget",
            subject="slice",
            title=title,
            text=text,
            next_step=_ADVICE,
            evidence=showing_pause(stops, row),
            measure="time",
        )
