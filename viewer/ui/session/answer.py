"""Everything that the window shows, from one round of queries."""

from dataclasses import dataclass

from viewer.data.analysis.findings import findings
from viewer.data.analysis.findings.finding import Finding
from viewer.data.analysis.focus import axis_track
from viewer.data.analysis.metadata import Metadata, metadata
from viewer.data.analysis.selection import Selection
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.chips import Chip, chips
from viewer.views.content import Content
from viewer.views.overview import headline, inventory
from viewer.views.panes import panes


@dataclass
class Answer:
    """All that the window shows for one selection."""

    selection: Selection
    panes: dict[str, Content]
    chips: list[Chip]
    findings: list[Finding]
    headline: tuple[str, str]
    inventory: tuple[str, str]
    metadata: Metadata
    track: Track | None


def answer(run: Run, selection: Selection) -> Answer:
    shown = panes(run, selection), chips(run, selection), findings(run)
    return Answer(selection, *shown, headline(run), inventory(run), metadata(run), axis_track(run, selection))
