"""What became of each finding, in words."""

from typing import NamedTuple

from viewer.data import units
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metric import Quality
from viewer.data.comparing.fates import Fate, Outcome, fates
from viewer.data.findings.finding import Finding
from viewer.data.run import Run
from viewer.views.difference.doubts import REASONS
from viewer.views.overview import amount, metric_title

_WORDS = {
    Outcome.GONE: "Gone",
    Outcome.SMALLER: "Smaller",
    Outcome.SAME: "The same",
    Outcome.LARGER: "Larger",
    Outcome.NEW: "New",
    Outcome.CANNOT_TELL: "Cannot tell",
}
COLOURS = {Outcome.GONE: "better", Outcome.SMALLER: "better", Outcome.LARGER: "worse", Outcome.NEW: "worse"}


class FateLine(NamedTuple):
    """One finding's line in a comparison."""

    word: str
    colour: str  # "better", "worse" or "quiet"
    title: str
    text: str  # its figures, or what the word rests on


def fate_lines(old: Run, new: Run) -> list[FateLine]:
    return [
        FateLine(
            word=_WORDS[fate.outcome],
            colour=COLOURS.get(fate.outcome, "quiet"),
            title=fate.finding.title,
            text=" ".join(filter(None, _sentences(new, fate))),
        )
        for fate in fates(old, new)
    ]


def _sentences(run: Run, fate: Fate) -> list[str]:
    if fate.allocated:
        whole = key_metrics(run).get("allocated")
        mark = "~" * bool(whole and whole.quality is not Quality.EXACT)
        before, after = (mark + units.brief(size, "bytes") for size in fate.allocated)
        return [f"That was {before} of allocation, and is {after}."]
    sentences = []
    if fate.old and fate.new:
        if fate.old.size and fate.new.size:
            sentences.append(f"It was {_extent(fate.old)}, and is {_extent(fate.new)}.")
        elif figure := fate.figure:
            sentences.append(f"{metric_title(run, figure.new)} was {amount(figure.old)}, and is {amount(figure.new)}.")
        if fate.new.subject != fate.old.subject:
            sentences.append(f"It now reads: {fate.new.title}.")
    elif fate.finding.size:
        sentences.append(f"It {'was' if fate.old else 'is'} {_extent(fate.finding)}.")
    elif fate.outcome is Outcome.NEW:
        sentences.append(fate.finding.text)
    if fate.outcome is Outcome.CANNOT_TELL and fate.new:
        sentences.insert(0, "Only the new run shows it.")
    if fate.doubt:
        sentences.append(f"That settles nothing, since {REASONS[fate.doubt]}." if fate.figure else _because(fate.doubt))
    return [*sentences, fate.why]


def _because(doubt: str) -> str:
    return f"{units.sentence_case(REASONS[doubt])}."


def _extent(finding: Finding) -> str:
    """Return a finding's size, with its place if it has one."""
    return units.brief(finding.size or 0, "bytes") + (f" at {finding.place}" if finding.place else "")
