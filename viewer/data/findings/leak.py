"""Whether a run leaks: by the bands of its censuses, or failing those by the size of the heap as a whole."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached, columns
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.focus import offered_breakdowns
from viewer.data.analysis.live.groupings import Grouping, grouping
from viewer.data.analysis.losses import all_losses, loss
from viewer.data.analysis.metadata import main_track, metadata, tracks
from viewer.data.analysis.selection import Selection, setting
from viewer.data.analysis.stacks.library import charged_grouping
from viewer.data.arrays import Array
from viewer.data.findings.advice import advise
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.growth import Growth, leak_growth
from viewer.data.findings.next_step import Advice
from viewer.data.findings.order import in_order
from viewer.data.findings.retention import FEWEST_SNAPSHOTS, snapshot_leaks, unsettled_growth
from viewer.data.findings.suspects import LEAST_GAIN, band_suspects, exceeds_noise, largest_movers, suspect
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.model.store import MINOR
from viewer.data.model.track import Track
from viewer.data.run import Run

_MOST_SUSPECTS = 2
#: Of the run. A collector that waits for the heap to double sees a steady leak for the last time about halfway through.
_LEAST_COVERED = 0.4
_TO_THE_END = Advice("Record the run to its end.")


class Answer(Enum):
    LEAK = "leak"
    NONE = "none"
    CANNOT_TELL = "cannot tell"


class LeakVerdict(NamedTuple):
    answer: Answer
    why: str  # one or more sentences: what grows, what was checked, or what is missing
    next_step: Advice  # for `CANNOT_TELL`, what to record


class HeapCurve(NamedTuple):
    """A measure of the whole heap, at the moments when it says what is live."""

    track: Track
    measure: str
    times: Array
    sizes: Array

    @property
    def counted(self) -> str:
        return units.plural(len(self.times), "collection" if self.track.pauses else "snapshot")


def leak_verdict(run: Run, *, allow_partial: bool = False) -> LeakVerdict:
    """Return whether the run leaks, or that its files cannot tell. `allow_partial` takes a cut file as whole."""
    if suspects := leak_suspects(run):
        return LeakVerdict(Answer.LEAK, f"{suspects[0].title}. {suspects[0].text}", suspects[0].next_step)
    if grown := next(unsettled_growth(run), None):
        return LeakVerdict(Answer.CANNOT_TELL, f"{grown.title}. {grown.text}", grown.next_step)
    if (count := _most_snapshots(run)) >= FEWEST_SNAPSHOTS:
        return LeakVerdict(Answer.NONE, f"Nothing keeps growing over {count} snapshots.", Advice(""))
    whole_heap = [groups.census for groups in _judged_groupings(run) if not groups.census.filter]
    evidence = [
        (units.plural(len(c.times), metadata(run).term("census")), loss(run, "series", c.id)) for c in whole_heap
    ]
    evidence += [(curve.counted, loss(run, "track", curve.track.id)) for curve in _heap_curves(run)]
    if not whole_heap and (doubt := _suggestive_finding(run)):
        return LeakVerdict(
            Answer.CANNOT_TELL, f"{doubt.title}. {_too_little_evidence(run).why}", advise(run, "few_censuses")
        )
    if settled := [checked for checked, lost in evidence if allow_partial or not lost]:
        return LeakVerdict(
            Answer.NONE, f"Nothing keeps growing over {settled[0]}.{_sampling_limit(whole_heap)}", Advice("")
        )
    if evidence:
        checked, lost = evidence[0]
        why = f"Nothing keeps growing over the {checked} that were read, but {lost}."
        return LeakVerdict(Answer.CANNOT_TELL, why, _TO_THE_END)
    return _too_little_evidence(run)


def _sampling_limit(censuses: list[Census]) -> str:
    """Return a sentence on the least growth that sampled censuses can show, if the rule would report less."""
    least = min((recorded.least_sure_size for recorded in censuses), default=0)
    return f" They are sampled, so a leak under {units.brief(least, 'bytes')} would not show." * (least > LEAST_GAIN)


def _most_snapshots(run: Run) -> int:
    """Return the length of the longest series of heap graphs."""
    return max(map(len, snapshot_series(run).values()), default=0)


@cached
def runtime_findings(run: Run) -> list[Finding]:
    """Return what the rules of the run's own runtime find."""
    return [finding for rule in adviser_of(run).rules for finding in rule(run)]


def _suggestive_finding(run: Run) -> Finding | None:
    """Return a finding of the runtime's own that points to a leak, though it cannot prove one."""
    return next((finding for finding in runtime_findings(run) if finding.suggests_leak), None)


def _too_little_evidence(run: Run) -> LeakVerdict:
    noun = metadata(run).term("census")
    recorded = [grouping(run, *breakdown).census for breakdown in offered_breakdowns(run, Selection())]
    if count := _most_snapshots(run):
        why = f"A leak needs {FEWEST_SNAPSHOTS} snapshots to show, and this run has {count}."
        return LeakVerdict(Answer.CANNOT_TELL, why, advise(run, "few_snapshots", fallback="Take more snapshots."))
    if not recorded:
        why = f"There is no {noun}, and too few readings of the live heap to show a leak."
        if losses := all_losses(run):
            why = f"What was read has no {noun}, and too few readings of the live heap to show a leak: {losses[0]}."
        return LeakVerdict(Answer.CANNOT_TELL, why, advise(run, "no_census"))
    if (count := max(len(census.times) for census in recorded)) < FEWEST_SAMPLES:
        why = f"A leak needs {FEWEST_SAMPLES} {units.plural_of(noun)} to show, and this run has {count}."
        return LeakVerdict(
            Answer.CANNOT_TELL, why, advise(run, "few_censuses", fallback=f"Take more {units.plural_of(noun)}.")
        )
    why = f"Nothing keeps growing in the {noun}, but it covers only {recorded[0].filter}."
    return LeakVerdict(Answer.CANNOT_TELL, why, Advice("Record it again without the filter."))


@cached
def leak_suspects(run: Run) -> list[Finding]:
    """Return the strongest suspects, as the runtime names them."""
    suspects = _all_suspects(run)
    return adviser_of(run).name_suspects(run, suspects)[:_MOST_SUSPECTS] if suspects else []


def _all_suspects(run: Run) -> list[Finding]:
    """Return the bands that grow in the first census that has any; or else the heap as a whole, if it grows."""
    if suspects := snapshot_leaks(run):  # A heap graph also says who holds what grows.
        return suspects
    judged, lazy = _judged_groupings(run), adviser_of(run).lazy
    for groups in judged:
        if not groups.census.ordering and (suspects := list(band_suspects(run, groups))):
            return in_order(suspects)
    # A filtered census says nothing of the rest of the heap, so it does not stand in for the heap's own readings.
    censuses = [groups.census for groups in judged if not groups.census.filter or not _heap_curves(run)]
    curves = [HeapCurve(tracks(run)[c.track], "census", c.times, c.totals) for c in censuses[:1]]
    # Readings between the censuses say more than the censuses' totals; those at collections say the same or less.
    curves = [curve for curve in _heap_curves(run) if not (curves and curve.track.pauses)] or curves
    for curve in curves:
        growth = leak_growth(curve.times, curve.sizes, may_drain=lazy)
        if growth and curve.measure == "census" and not exceeds_noise(run, growth, curve.sizes, censuses[0]):
            continue
        if growth and units.in_bytes(growth.gain, curve.track.size_unit) >= LEAST_GAIN:
            return [_largest_share_of(run, curve, growth) or _growing_heap(run, curve, growth)]
    return []


@cached
def _judged_groupings(run: Run) -> list[Grouping]:
    """Return the most natural grouping of each series that has enough samples and is about this run."""
    judged, seen_series, seen_kinds = [], set(), set()
    for breakdown in offered_breakdowns(run, Selection()):
        if breakdown.series in seen_series or breakdown.series in snapshot_series(run):
            continue
        groups = grouping(run, *breakdown)
        recorded, kind = groups.census, (groups.census.breakdown, groups.census.filter)
        # Another execution with the same breakdown adds no view of this one: it is a second run, for `compare`.
        is_second_run = recorded.estimated and kind in seen_kinds
        seen_series.add(breakdown.series)
        seen_kinds.add(kind)
        if len(recorded.times) >= FEWEST_SAMPLES and not is_second_run:
            judged.append(charged_grouping(run, groups))
    return judged


@cached
def _heap_curves(run: Run) -> list[HeapCurve]:
    """Return the curve of each process or appended run whose readings can show a leak, the main one first."""
    query = f"""SELECT track, time, h.floor::DOUBLE AS floor, h.live::DOUBLE AS live,
            if(is_after_major, h.used, NULL)::DOUBLE AS used, if(is_after_major, h.reserved, NULL)::DOUBLE AS reserved
        FROM private.heap h LEFT JOIN (
            SELECT track, number, shutdown, is_pause AND kind IS DISTINCT FROM {MINOR} AS is_after_major
            FROM private.pauses WHERE shutdown OR is_after_major
        ) USING (track, number)
        WHERE (coalesce(h.floor, h.live) IS NOT NULL OR is_after_major) AND time IS NOT NULL AND shutdown IS NOT TRUE
        ORDER BY track, time, number"""
    table, curves = columns(run, query), []
    ids, firsts, counts = (part.tolist() for part in np.unique(table["track"], return_index=True, return_counts=True))
    rows_of_track = {id_: slice(first, first + count) for id_, first, count in zip(ids, firsts, counts, strict=True)}
    main = main_track(run)
    for track in sorted(map(tracks(run).__getitem__, rows_of_track), key=lambda track: track is not main):
        rows = rows_of_track[track.id]
        # Memory in use holds garbage, so it stands in for live data only just after a major collection.
        for measure in ("floor", "live", "used", "reserved"):
            if (is_known := ~np.isnan(table[measure][rows])).any():
                curves.append(HeapCurve(track, measure, table["time"][rows][is_known], table[measure][rows][is_known]))
                break
    return [curve for curve in curves if _covers_the_run(curve)]


def _covers_the_run(curve: HeapCurve) -> bool:
    covered, length = curve.times[-1] - curve.track.start, curve.track.stop - curve.track.start
    return len(curve.times) >= FEWEST_SAMPLES and covered >= _LEAST_COVERED * length


def _largest_share_of(run: Run, curve: HeapCurve, growth: Growth) -> Finding | None:
    """Return the band that explains most of the heap's growth, though its own curve is too coarse to judge."""
    on_track = [grouping(run, *b) for b in offered_breakdowns(run, Selection(track=curve.track.id))]
    groups = next((groups for groups in on_track if groups.census.track == curve.track.id), None)
    if groups is None or groups.census.ordering == "sequence" or (curve.track.pauses and curve.measure != "census"):
        return None
    groups, times = charged_grouping(run, groups), groups.census.times
    start = int((times < curve.times[(growth.start + growth.top) // 2]).sum()) - 1
    top = int((times <= curve.times[growth.top]).sum()) - 1
    added = groups.census.totals[top] - groups.census.totals[start]
    for group, sizes in largest_movers(run, groups) if 0 <= start < top and added > 0 else ():
        if (gain := sizes[top] - sizes[start]) > added / 2:
            return suspect(run, groups, group, sizes, Growth(start, top, float(gain), growth.drains))
    return None


def _growing_heap(run: Run, curve: HeapCurve, growth: Growth) -> Finding:
    about, track = metadata(run), curve.track
    word = about.term("live" if curve.measure == "census" else curve.measure)
    low, high = (units.brief(curve.sizes[at], track.size_unit) for at in (growth.start, growth.top))
    what = "Live data" if word == "live" or curve.measure == "census" else units.sentence_case(word)
    where = "" if track is main_track(run) else f" in {track.name}"
    text = f"{what} grows steadily from {low} to {high} by {track.when(curve.times[growth.top])}{where}."
    judged = [groups.census for groups in _judged_groupings(run) if groups.census.track == track.id]
    if judged and all(recorded.filter for recorded in judged):
        advice = Advice(f"What grows lies outside the filter {judged[0].filter}. Record it again without that.")
    elif judged:
        advice = Advice("No one band explains it. Sort the tables by Growth to see those that add most.")
    elif track is not main_track(run):
        advice = Advice("Select this finding, or open that run alone, to see what grows.")
    elif offered_breakdowns(run, Selection()) and (more := advise(run, "few_censuses")).text:
        advice = more._replace(
            text=f"There are too few {units.plural_of(about.term('census'))} to show what grows. {more.text}"
        )
    else:
        advice = advise(run, "leak_trend", fallback="Take a census to see what grows.")
    evidence = showing(setting(track=track.id), heap="heap" if curve.measure == "census" else "memory")
    return Finding(
        kind="leak",
        subject=word,
        title="Leak suspect: the heap keeps growing",
        text=text,
        next_step=advice,
        evidence=evidence,
    )
