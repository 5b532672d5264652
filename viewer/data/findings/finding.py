"""A finding, and the selections that show its evidence."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from viewer.data.index.pauses import Pauses
from viewer.data.model.formats import Advice
from viewer.data.selection import Change, Moment, Selection


@dataclass(frozen=True)
class Finding:
    kind: str
    subject: str
    title: str
    text: str  # with its figures
    next_step: Advice
    strength: float  # leaks from 2, other trouble from 1, remarks below
    evidence: Change


def showing(change: Callable[[Selection], Selection] = lambda selection: selection, **display: object) -> Change:
    """Evidence starts from a clean selection, so that no earlier filter hides it."""
    return lambda selection: change(replace(selection.cleared(), track=None)).showing(**display)


def at_pause(found: Pauses, row: int) -> Change:
    moment = Moment(found.track, float(found.start[row]), int(found["number"][row]))
    return showing(lambda selection: replace(selection, moment=moment), pauses="pauses")
