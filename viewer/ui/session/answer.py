"""Everything that the window shows, from one round of queries."""

from dataclasses import dataclass

from viewer.data.content import Content
from viewer.data.findings import findings
from viewer.data.findings.finding import Finding
from viewer.data.index.about import About, about
from viewer.data.index.tracks import Track
from viewer.data.queries.chips import Chip, chips
from viewer.data.queries.overview import headline, inventory
from viewer.data.queries.shared.focus import axis_track
from viewer.data.queries.views import panes
from viewer.data.run import Run
from viewer.data.selection import Selection


@dataclass
class Answer:
    """All that the window shows for one selection."""

    selection: Selection
    panes: dict[str, Content]
    chips: list[Chip]
    findings: list[Finding]
    headline: tuple[str, str]
    inventory: tuple[str, str]
    about: About
    track: Track | None


def answer(run: Run, selection: Selection) -> Answer:
    shown = panes(run, selection), chips(run, selection), findings(run)
    return Answer(selection, *shown, headline(run), inventory(run), about(run), axis_track(run, selection))
