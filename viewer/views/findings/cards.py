"""A finding in the parts that its card shows."""

from dataclasses import dataclass

from viewer.data import units
from viewer.data.analysis.database import cached_recent
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.places import short_place
from viewer.data.findings.finding import Finding
from viewer.data.findings.leaks.words import size_and_rate
from viewer.data.findings.order import Severity, severity
from viewer.data.findings.ranking import findings
from viewer.data.run import Run
from viewer.views.findings.excerpts import Excerpt, excerpt
from viewer.views.findings.holding import HoldingLine, holding_lines

#: The kinds that are about the recording, and not about the program.
_NOTES = ("profiling", "few_censuses", "cannot_tell", "no_allocation")
_LABELS: dict[Severity, str] = {"serious": "Problem", "warning": "Warning", "remark": "Remark"}
_LONGEST_SITE = 40  # characters of a name and its place, which share a line; the title has the name too


@dataclass(frozen=True, kw_only=True)
class FindingCard:
    """The words of one finding. A part that is not known is empty."""

    finding: Finding
    severity: Severity
    is_note: bool  # on the recording
    label: str  # "Leak suspect"
    title: str  # without that label
    figure: str  # its size
    summary: str
    site: str  # "Made in Service.watch"
    place: str  # "Service.java:32"
    excerpt: Excerpt | None
    path: list[HoldingLine]
    evidence: str

    @property
    def glosses(self) -> list[str]:
        """What may stand under the title of a closed card, best first. It takes the first that fits."""
        first_sentence = self.summary.partition(". ")[0].removesuffix(".")
        label = self.label if self.title != self.finding.title else ""
        return list(filter(None, [" · ".join(filter(None, (label, self.place))), label, first_sentence, self.label]))

    @property
    def as_text(self) -> str:
        """The finding to paste into a message."""
        finding = self.finding
        path = f"Held by: {finding.held_by}" if finding.held_by else ""
        return "\n".join(filter(None, (finding.title, finding.text, path, finding.next_step.in_one_line)))


def in_column_order(run: Run) -> list[Finding]:
    """Return the findings on the program, and then the notes on the recording."""
    return sorted(findings(run), key=lambda finding: finding.kind in _NOTES)


@cached_recent
def finding_cards(run: Run, source_root: str | None) -> list[FindingCard]:
    """Return the cards in the order of the column."""
    return [_card(run, finding, source_root) for finding in in_column_order(run)]


def _card(run: Run, finding: Finding, source_root: str | None) -> FindingCard:
    is_note, diagnosis = finding.kind in _NOTES, finding.diagnosis
    label, _, title = finding.title.partition(": ")
    # Elsewhere the words after the colon go on with the sentence, and are no name.
    if not (title and (diagnosis or finding.kind in ("allocator", "peak"))):
        label, title = "On the recording" if is_note else _LABELS[severity(finding)], finding.title
    # Without a rise, what the first witness saw tells the size.
    sentences = list(filter(None, [size_and_rate(diagnosis), *diagnosis.evidence])) if diagnosis else []
    summary, *evidence = sentences or [finding.text]
    made = diagnosis.made if diagnosis else None
    place = finding.place or (made and short_place(run, made.src)) or ""
    is_nameless = diagnosis is not None and not (diagnosis.what or made or diagnosis.holder)
    return FindingCard(
        finding=finding,
        severity=severity(finding),
        is_note=is_note,
        label=label,
        title=units.sentence_case(title) if is_nameless else title,
        figure=units.brief(finding.size, "bytes") if finding.size else "",
        summary=summary,
        site=_site(run, finding, place),
        place=place,
        excerpt=excerpt(run, finding.src, source_root),
        path=holding_lines(run, diagnosis) if diagnosis else [],
        evidence=" ".join(evidence),
    )


def _site(run: Run, finding: Finding, place: str) -> str:
    """Return the heading over a finding's place."""
    if not (diagnosis := finding.diagnosis):
        return "Made at"
    made = diagnosis.made
    if diagnosis.held_in:
        verb, site = "Held", diagnosis.held_in
    elif made and made.src and (made.is_own or not finding.place):
        verb, site = "Waiting" if made.is_wait else "Made", made
    else:
        return "Declared at"
    name = metadata(run).vocabulary.shorten(site.procedure)
    return f"{verb} in {name}" if len(name) + len(place) <= _LONGEST_SITE else f"{verb} at"
