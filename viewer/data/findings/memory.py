"""Findings about memory that is no leak: what builds up, what makes the peak, and a heap far above its contents."""

from collections.abc import Collection, Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.census import census
from viewer.data.analysis.live.focus import main_grouping, offered_breakdowns
from viewer.data.analysis.live.groupings import dimensions, grouping
from viewer.data.analysis.live.heap import heap_peak
from viewer.data.analysis.metadata import main_track, metadata, tracks
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.library import charged_grouping
from viewer.data.analysis.stacks.places import short_place
from viewer.data.findings.advice import advise
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.finding import Finding, showing, showing_subject
from viewer.data.findings.leaks.blame import phrase_of, suspect_of
from viewer.data.findings.leaks.resident import (
    LEAST_OVERHEAD,
    advice_outside_the_heap,
    far_above_the_heap,
    resident_witnesses,
)
from viewer.data.findings.leaks.verdict import leak_suspects
from viewer.data.findings.next_step import Advice
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.run import Run

_BUILD_UP_SHARE = 0.3  # of the heap's peak
_LEAST_BUILD_UP = 1_000_000  # bytes
_PEAK_SHARE = 0.4
_LEAST_PEAK = 10_000_000  # bytes


def build_up(run: Run, kind: str, band_kinds: Collection[str], title: str, lead: str, advice: Advice) -> list[Finding]:
    """Return a finding if bands of these kinds are a large part of the heap in any series. `lead` starts its text."""
    for series in dict.fromkeys(breakdown.series for breakdown in offered_breakdowns(run, Selection())):
        recorded = census(run, series)
        bands = np.array([band_kind in band_kinds for band_kind in recorded.bands["kind"]], bool)
        sizes = recorded.curve(bands) if bands.any() else np.zeros(1)
        peak, sample = sizes.max(), int(sizes.argmax())
        if peak >= _BUILD_UP_SHARE * recorded.totals.max() and units.in_bytes(peak, recorded.unit) >= _LEAST_BUILD_UP:
            share, when = peak / recorded.totals[sample], tracks(run)[recorded.track].when(recorded.times[sample])
            text = f"{lead} {units.brief(peak, recorded.unit)} at {when}, {share:.0%} of {recorded.extent}."
            offered = dimensions(run, series)
            groups = grouping(run, series, "kind" if "kind" in offered else offered[0])
            subject = groups.subject(groups.group_of_band[np.where(bands, recorded.band_weights, -1).argmax()])
            evidence = showing_subject(subject, heap="heap")
            return [
                Finding(
                    kind=kind,
                    subject=kind,
                    title=title,
                    text=text,
                    next_step=advice,
                    evidence=evidence,
                    suggests_leak=True,
                    share=share,
                )
            ]
    return []


def stack_builds_up(run: Run) -> list[Finding]:
    return build_up(run, "stack", ["stack"], "The stack builds up", "Stacks reach", advise(run, "stack"))


def largest_at_peak(run: Run) -> Iterator[Finding]:
    """One band makes most of a peak that comes and goes, though its shape is not that of a leak."""
    groups = main_grouping(run)
    if not groups or groups.census.ordering or len(groups.census.times) < FEWEST_SAMPLES or leak_suspects(run):
        return
    if "census_garbage" in metadata(run).values:  # Its peak may be nothing but that.
        return
    groups, recorded, sample = charged_grouping(run, groups), groups.census, int(groups.census.totals.argmax())
    synthetic_names = metadata(run).vocabulary.synthetic_names
    is_named = [groups.short_name(group) not in synthetic_names for group in range(len(groups.names))]
    sizes, peak = groups.curves.at(sample) * is_named, recorded.totals[sample]
    is_a_peak = units.in_bytes(peak, recorded.unit) >= _LEAST_PEAK and recorded.totals.min() < peak / 2
    if is_a_peak and sizes.max() >= _PEAK_SHARE * peak:
        group, when = int(sizes.argmax()), tracks(run)[recorded.track].when(recorded.times[sample])
        suspect = suspect_of(run, groups, group)
        text = f"{units.brief(sizes.max(), recorded.unit)} of {units.brief(peak, recorded.unit)} at {when}."
        advice = advise(run, "peak", suspect.subject)
        src = suspect.made.src if suspect.made and suspect.made.is_own else None
        yield Finding(
            kind="peak",
            subject=suspect.subject,
            title=f"Largest at the peak: {phrase_of(run, suspect)}",
            text=text,
            next_step=advice if advice.text else suspect.next_step,
            evidence=suspect.evidence,
            place=short_place(run, src),
            src=src,
        )


def oversized_heap(run: Run) -> Iterator[Finding]:
    """The heap is more times its live data than the runtime's collector needs."""
    track, about = main_track(run), metadata(run)
    live, reserved = (track and heap_peak(run, track, measure) for measure in ("live", "reserved"))
    oversized_heap = adviser_of(run).oversized_heap
    if not (live and live.value and reserved and oversized_heap):
        return
    factor, excess = reserved.value / live.value, units.in_bytes(reserved.value - live.value, live.unit)
    if factor >= oversized_heap and excess >= LEAST_OVERHEAD:
        text = f"{units.sentence_case(about.term('reserved'))} peaks at {units.brief(reserved.value, reserved.unit)}, "
        text += f"{about.term('live')} at {units.brief(live.value, live.unit)}."
        title = f"The heap is {factor:,.0f} times its live data"
        yield Finding(
            kind="heap_overhead",
            subject="heap",
            title=title,
            text=text,
            next_step=advise(run, "heap_overhead"),
            evidence=showing(heap="memory"),
        )


def outside_the_heap(run: Run) -> Iterator[Finding]:
    """The process is far larger than all that its runtime holds, though that part is not seen to leak."""
    if not (peaks := far_above_the_heap(run)) or any(resident_witnesses(run)):
        return
    resident, held = peaks
    text = f"Resident size peaks at {units.brief(resident, 'bytes')}, and the runtime holds at most "
    text += f"{units.brief(held, 'bytes')}."
    yield Finding(
        kind="outside_heap",
        subject="process",
        title=f"{units.brief(resident - held, 'bytes')} lie outside the heap",
        text=text,
        next_step=advice_outside_the_heap(run),
        evidence=showing(heap="memory"),
        size=resident - held,
    )
