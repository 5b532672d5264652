"""The selections that show findings, and the one with which a run opens."""

from viewer.data.analysis.selection import Selection, Subject
from viewer.data.findings.finding import Finding
from viewer.data.run import Run
from viewer.views.findings.cards import in_column_order


def showing_finding(finding: Finding, before: Finding | None, selection: Selection) -> Selection:
    """Return the selection that shows a finding under its own measure, without the tracks of the one `before`."""
    if before:
        brought = before.evidence(Selection()).display.shown_tracks
        selection = selection.showing(shown_tracks=selection.display.shown_tracks - brought, code=None, data=None)
    return finding.evidence(selection.measuring(finding.measure) if finding.measure else selection)


def on_first_finding(run: Run, selection: Selection) -> Selection:
    """Return the selection that shows the finding at the head of the column."""
    return showing_finding(in_column_order(run)[0], None, selection)


def maker_of_selected_leak(run: Run, selection: Selection) -> Subject | None:
    """Return the procedure that makes what a finding blames, if that type or owner is selected."""
    for finding in in_column_order(run) if selection.data else ():
        made = finding.diagnosis.made if finding.diagnosis else None
        if made and finding.evidence(Selection()).data == selection.data:
            return Subject("procedure", made.procedure)
    return None
