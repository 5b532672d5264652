"""A finding, and the selections that show its evidence."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from viewer.data.analysis.pauses.stops import Pauses
from viewer.data.analysis.selection import Change, MainMeasure, Moment, Subject, showing_track
from viewer.data.analysis.timeline.counters import topic_key
from viewer.data.findings.diagnosis import Diagnosis
from viewer.data.findings.next_step import Advice
from viewer.data.model.store import CounterKind
from viewer.data.run import Run


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that stands out in a run: what it is, its figures, what shows it, and what to do next.

    Its place among the others follows from its kind, by the table in `order`. A figure that is unknown is None.
    """

    kind: str  # published, and listed in `order`
    subject: str
    title: str
    text: str  # with its figures
    next_step: Advice
    evidence: Change
    measure: MainMeasure | None = "live"  # that shows it best; None if it says nothing about the program
    place: str | None = None  # file:line or file:first-last, in the program's own code
    src: str | None = None  # that place as the profile gives it, by which its file is found
    size: float | None = None  # bytes
    rate: float | None = None  # bytes a second
    held_by: str | None = None  # the path from a root
    diagnosis: Diagnosis | None = None  # of a leak, or of growth or a holder that may be one
    share: float = 0  # of the heap, the time or the allocation. Of two that rank alike, the larger goes first.
    is_mild: bool = False  # a lesser case of its kind, which has a lower rank of its own
    suggests_leak: bool = False
    is_trouble: bool = True  # Else it could be said of any program, and does not keep away the all-clear.


Rule = Callable[[Run], Iterable[Finding]]


def showing(change: Change = lambda selection: selection, **display: object) -> Change:
    """Return a change that starts from a clean selection, so that no earlier filter hides the evidence."""
    return lambda selection: change(replace(selection.cleared(), track=None)).showing(**display)


def showing_subject(subject: Subject, **display: object) -> Change:
    return showing(lambda selection: selection.choose(subject), **display)


def showing_pause(stops: Pauses, row: int) -> Change:
    moment = Moment(stops.track, float(stops.start[row]), int(stops["number"][row]))
    return showing(lambda selection: replace(selection, moment=moment), pauses="pauses")


def with_track(change: Change, kind: CounterKind) -> Change:
    """Return a change that also brings up the track of a counter."""
    return lambda selection: showing_track(topic_key(kind.topic, kind.unit), shown=True)(change(selection))
