"""Everything that the window shows, from one round of queries."""

from collections.abc import Sequence
from dataclasses import dataclass

from viewer.data.analysis.in_bytes import in_inferred_bytes
from viewer.data.analysis.live.focus import axis_track
from viewer.data.analysis.metadata import Metadata, metadata
from viewer.data.analysis.pauses.steps import PauseSteps, pause_steps
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.folding import opening_folding
from viewer.data.findings.finding import Finding
from viewer.data.findings.measures import with_measure
from viewer.data.findings.next_step import Advice
from viewer.data.findings.ranking import findings
from viewer.data.model.manifest import Bookmark, StoredSelection
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.data.saved.selections import store_selection
from viewer.views import overview
from viewer.views.bookmarks import Mark, add_pins, mark_of_run
from viewer.views.chips import Chip, chips
from viewer.views.code.own_code import taken_as_own, with_wanted_frames
from viewer.views.content import Content, Switch
from viewer.views.findings.cards import FindingCard, finding_cards
from viewer.views.panes import ViewChoice, panes, view_choices
from viewer.views.record_more import gaps, measure_switch
from viewer.views.tracks.offers import offered_tracks


@dataclass
class Answer:
    """All that the window shows for one selection."""

    run: Run  # in the units that are shown
    selection: Selection
    panes: dict[str, Content]  # and tracks
    views: dict[str, ViewChoice]
    track_offers: dict[str, str]
    measures: Switch
    chips: list[Chip]
    findings: list[Finding]
    cards: list[FindingCard]  # those findings, in the order of their column
    gaps: dict[str, Advice]
    pause_steps: PauseSteps | None
    headline: tuple[str, str]
    inventory: tuple[str, str]
    assumptions: list[str]
    metadata: Metadata
    track: Track | None
    stored: StoredSelection  # the selection, as a bookmark keeps it
    bookmarks: Sequence[Bookmark]
    marks: list[Mark]


def answer(recorded: Run, selection: Selection, bookmarks: Sequence[Bookmark] = ()) -> Answer:
    run = in_inferred_bytes(recorded)
    selection = with_measure(run, selection)
    shown = with_wanted_frames(run, selection)
    contents, marks = panes(run, shown), [mark_of_run(run, bookmark) for bookmark in bookmarks]
    add_pins(contents, marks)
    return Answer(
        run=run,
        selection=selection,
        panes=contents,
        views=view_choices(run, selection),
        track_offers={offer.key: offer.label for offer in offered_tracks(run, selection)},
        measures=measure_switch(run, selection),
        # How a run opens is no filter to remove.
        chips=[chip for chip in chips(run, shown) if not (chip.kind == "frames" and opening_folding(run))],
        findings=findings(run),
        cards=finding_cards(run, selection.display.source_root),
        gaps=gaps(run, contents.values()),
        pause_steps=pause_steps(run, selection),
        headline=overview.headline(run),
        inventory=overview.inventory(run, selection),
        assumptions=[*taken_as_own(run), *overview.assumptions(run)],
        metadata=metadata(run),
        track=axis_track(run, selection),
        stored=store_selection(run, selection),
        bookmarks=bookmarks,
        marks=marks,
    )
