"""What is said when no rule finds trouble: what was checked, and what these files cannot show."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.costs import whole_run_allocation
from viewer.data.analysis.stacks.library import charged_grouping
from viewer.data.findings.finding import Finding, showing, showing_subject
from viewer.data.findings.leaks.blame import phrase_of, suspect_of
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_verdict, unsettled_growth
from viewer.data.findings.pauses import own_pauses
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.run import Run

_HEAP_THAT_MATTERS = 1_000_000  # bytes
_LARGE_HEAP = 10_000_000


def few_censuses(run: Run) -> list[Finding]:
    """The heap matters, but there are too few censuses to tell whether it leaks."""
    groups, verdict = main_grouping(run), leak_verdict(run)
    if not groups or len(groups.census.times) >= FEWEST_SAMPLES or verdict.answer is not LeakOutcome.CANNOT_TELL:
        return []
    if groups.census.id in snapshot_series(run) or unsettled_growth(run):  # Those findings say more.
        return []
    groups, unit = charged_grouping(run, groups), groups.census.unit
    synthetic_names, largest_first = (
        metadata(run).vocabulary.synthetic_names,
        np.argsort(-groups.peaks, kind="stable").tolist(),
    )
    group = next((group for group in largest_first if groups.short_name(group) not in synthetic_names), None)
    if group is None or units.in_bytes(groups.peaks[group], unit) < _HEAP_THAT_MATTERS:
        return []
    suspect = suspect_of(run, groups, group)
    title = f"Only {units.plural(len(groups.census.times), metadata(run).term('census'))}: too few to show a leak"
    text = f"The largest {groups.noun} is {phrase_of(run, suspect)}, with {units.brief(groups.peaks[group], unit)}."
    # A heap that is small is less of a question than who allocates.
    is_small = units.in_bytes(groups.census.totals.max(), unit) < _LARGE_HEAP
    return [
        Finding(
            kind="few_censuses",
            subject=suspect.subject,
            title=title,
            text=text,
            next_step=verdict.next_step,
            evidence=showing_subject(groups.subject(group)),
            is_mild=is_small,
        )
    ]


def coverage(run: Run, *, is_only_finding: bool) -> Finding:
    """Return the all-clear, or if a leak would not show, the word that there can be none."""
    verdict, timed = leak_verdict(run), own_pauses(run)
    sentences = [verdict.why]
    if timed and timed.own.any():
        longest = units.brief(timed.stops["duration"][timed.own].max(), "seconds")
        counted = units.plural(timed.own.sum(), "pause") + " without a census" * bool(timed.stops["census"].any())
        sentences.append(f"The longest of {counted} takes {longest}.")
    never_recorded = metadata(run).vocabulary.never_records
    unchecked = [] if timed or "pauses" in never_recorded else ["the length of pauses"]
    if not whole_run_allocation(run, "procedure"):
        unchecked += [] if "allocation" in never_recorded else ["who allocates"]
    elif is_only_finding and (allocated := key_metrics(run).get("allocated")):
        sentences.append(f"It allocates {units.brief(allocated.value, allocated.unit)} in all.")
    if unchecked:
        sentences.append(f"These files do not show {' or '.join(unchecked)}.")
    cannot_tell = verdict.answer is LeakOutcome.CANNOT_TELL
    all_clear = "Nothing stands out" if is_only_finding else "No leak shows"
    return Finding(
        kind="cannot_tell" if cannot_tell else "none",
        subject="",
        title="Cannot tell whether it leaks" if cannot_tell else all_clear,
        text=" ".join(sentences),
        next_step=verdict.next_step,
        evidence=showing(),
        measure=None,
    )
