"""Censuses as witnesses. They say what grows, and with stacks also where it is made."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.focus import offered_breakdowns
from viewer.data.analysis.live.groupings import Grouping, grouping
from viewer.data.analysis.losses import loss
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.pauses.stops import pauses
from viewer.data.analysis.selection import Range, Selection
from viewer.data.analysis.stacks.library import charged_grouping
from viewer.data.analysis.stacks.lines import has_lines
from viewer.data.analysis.stacks.places import short_place
from viewer.data.array_types import Rows, Sizes
from viewer.data.arrays import nearest
from viewer.data.findings.advice import advise
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.diagnosis import Ending, Rise
from viewer.data.findings.finding import showing
from viewer.data.findings.growth import Growth, slow_growth
from viewer.data.findings.leaks import bands
from viewer.data.findings.leaks.blame import lacks_symbols, phrase_of, suspect_of
from viewer.data.findings.leaks.curves import from_to, growth_of, rise_of, running_time
from viewer.data.findings.leaks.idle import while_at_work
from viewer.data.findings.leaks.witness import LEAST_GAIN, Covers, Curve, Says, Suspect, Weight, Witness
from viewer.data.findings.next_step import Advice
from viewer.data.model.series import AT_EXIT, FEWEST_SAMPLES
from viewer.data.model.store import SLICE
from viewer.data.run import Run

_LEAST_UNSETTLED_GAIN = 1_000_000  # bytes, in too few censuses or at a creeping pace
_LEAST_UNSETTLED_SHARE = 0.1  # of the heap, in too few censuses
_MOST_COMPANIONS = 2  # that are named beside the suspect
_STOP_UNDER_LOAD = Advice("To be sure, record it again, and stop it while it is still under load.")


def census_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness for each series of censuses, the one that the run opens on first."""
    for groups in _groupings(run):
        recorded = groups.census
        level = Witness(
            source=units.plural(len(recorded.times), _noun(run)),
            says=Says.LEVEL,
            weight=Weight.CENSUS,
            covers=Covers.PART_OF_HEAP if recorded.filter else Covers.HEAP,
            curve=_curve(run, recorded, recorded.totals),
            least_leak=max(bands.LEAST_SHARE * recorded.totals.max(), recorded.least_sure_size),
            loss=loss(run, "series", recorded.id),
        )
        if len(recorded.times) < FEWEST_SAMPLES:
            yield _of_too_few(run, groups, level)
        elif rising := _of_growing_bands(run, groups, level) or _of_growing_total(run, groups, level):
            yield rising
        elif recorded.filter:
            sentence = f"Nothing keeps growing in the {_noun(run)}, but it covers only "
            next_step = Advice("Record it again without the filter.")
            yield replace(level, sentence=f"{sentence}{recorded.filter}.", next_step=next_step)
        else:
            yield _of_growth_until_idle(run, groups, level) or level


def main_gainer(run: Run, rise: Rise) -> Witness | None:
    """Return a witness for the band that makes most of a rise, though its own curve is too coarse to judge."""
    on_track = [groups for groups in _groupings(run) if groups.census.track == rise.track.id]
    groups = next((groups for groups in on_track if not groups.census.filter), None)
    if groups is None or groups.census.ordering == "sequence":
        return None
    times = groups.census.times
    start = max(int((times < (rise.start + rise.stop) / 2).sum()) - 1, 0)
    stop = int((times <= rise.stop).sum()) - 1
    if not (gainer := _gainer(run, groups, start, stop)):
        return None
    group, sizes = gainer
    if not 0 < (added := groups.census.totals[stop] - groups.census.totals[start]) < 2 * (sizes[stop] - sizes[start]):
        return None
    suspect = _suspect(run, groups, group, rise)
    gain = units.brief(sizes[stop] - sizes[start], groups.census.unit)
    sentence = f"From {rise.track.elapsed(times[start])} on, {phrase_of(run, suspect)} adds {gain}"
    sentence += f", and the whole heap {units.brief(added, groups.census.unit)}."
    return Witness(source="census", says=Says.NOTHING, weight=Weight.HINT, sentence=sentence, suspect=suspect)


@cached
def _groupings(run: Run) -> list[Grouping]:
    """Return the most natural grouping of each series that is about this run, charged to the program's own code."""
    found, seen_series, seen_kinds = [], set(), set()
    for breakdown in offered_breakdowns(run, Selection()):
        if breakdown.series in seen_series or breakdown.series in snapshot_series(run):
            continue
        groups = grouping(run, *breakdown)
        recorded, kind = groups.census, (groups.census.breakdown, groups.census.filter)
        # Another execution with the same breakdown adds no view of this one: it is a second run, for `compare`.
        is_second_run = recorded.estimated and kind in seen_kinds
        seen_series.add(breakdown.series)
        seen_kinds.add(kind)
        if not is_second_run:
            charged, inlining = charged_grouping(run, groups), adviser_of(run).inlining
            found.append(inlining.regroup(run, charged) if inlining else charged)
    return found


def _noun(run: Run) -> str:
    """Return the runtime's word for these censuses. The run's own is `snapshot` if it has heap graphs beside them."""
    return metadata(run).vocabulary.terms.get("census") or metadata(run).term("census")


def _curve(run: Run, recorded: Census, sizes: Sizes) -> Curve:
    noise = recorded.sampling_noise(2 * float(sizes.max()))
    return Curve(track=tracks(run)[recorded.track], times=recorded.times, sizes=sizes, unit=recorded.unit, noise=noise)


def _of_growing_bands(run: Run, groups: Grouping, level: Witness) -> Witness | None:
    recorded = groups.census
    if recorded.ordering or not (growing := bands.growing_bands(run, groups)):
        return None
    to_fix, largest = bands.band_to_fix(run, groups, growing), growing[0]
    together = np.sum([band.sizes for band in growing], axis=0)
    gain = float(together[largest.growth.top] - together[largest.growth.start : largest.growth.top + 1].min())
    rise = rise_of(run, _curve(run, recorded, together), largest.growth._replace(gain=gain))
    if groups.dimension == "type":  # What leaks is made of many types, most of them too small to be judged.
        first = nearest(recorded.times, rise.start)
        whole_gain = recorded.totals[largest.growth.top] - recorded.totals[first : largest.growth.top + 1].min()
        rise = replace(rise, gain=max(rise.gain, min(float(whole_gain), rise.reached)))
    rise = replace(rise, is_shared=rise.gain > to_fix.sizes.max())
    suspect = _suspect(run, groups, to_fix.group, rise)
    if recorded.labels[-1] == AT_EXIT:
        is_kept = bands.outlasts_the_teardown(groups, to_fix)
        rise = replace(rise, ending=Ending.NEVER_FREED if is_kept else Ending.FREED_AT_EXIT)
    sentences = [_band_sentence(run, groups, to_fix, level.source)]
    if others := [band for band in growing if band.group != to_fix.group][:_MOST_COMPANIONS]:
        sentences.append(_companions_sentence(run, groups, others))
    if lacks_symbols(run, groups, to_fix.group):
        sentences.append("Debug symbols are missing, so this is the nearest caller that has a name.")
    rising = replace(level, says=Says.RISES, sentence=" ".join(sentences), rise=rise, suspect=suspect)
    return adviser_of(run).add_holder(run, groups, to_fix.group, rising)


def _of_growth_until_idle(run: Run, groups: Grouping, level: Witness) -> Witness | None:
    """Return a witness for bands that level off only when the work ends, and keep what they gained."""
    if not (at_work := while_at_work(run, groups)):
        return None
    times, totals = at_work.census.times, at_work.census.totals
    source = units.plural(len(times), _noun(run))
    rising = _of_growing_bands(run, at_work, replace(level, source=source))
    if not (rising and rising.rise and rising.rise.ending is Ending.STAYS):
        return None
    if totals[-1] - groups.census.totals[-1] > rising.rise.gain / 2:  # It was only the work under way.
        return None
    doubt = f"It stops only when the program falls idle, at {rising.rise.track.when(times[-1])}. "
    doubt += "That is a leak, unless the work until then was a start-up."
    return replace(rising, says=Says.MAY_RISE, doubt=doubt, next_step=_STOP_UNDER_LOAD)


def _band_sentence(run: Run, groups: Grouping, band: bands.GrowingBand, source: str) -> str:
    recorded, about, top = groups.census, metadata(run), band.growth.top
    suspect = suspect_of(run, groups, band.group)
    name = about.vocabulary.shorten(suspect.subject)
    what = f"what {name} holds" if recorded.of_holders else name
    reached = "~" * bool(recorded.sampling_step) + units.brief(band.sizes[top], recorded.unit)
    share = band.sizes[top] / recorded.totals[top]
    sentence = f"Over {source}, {what} rises to {reached}"
    sentence += f", {share:.0%} of {recorded.extent}." if share >= bands.LEAST_SHARE else "."
    allocated = bands.share_of_allocation(run, groups.subject(band.group).id)
    if allocated is not None and allocated < share / 4 and not (suspect.made and suspect.made.by_way_of):
        sentence += f" It allocates only {allocated:.1%} of all bytes."
    if not name[:1].isalnum():  # such as * for any type
        sentence = f"{sentence} {about.explain(suspect.subject)}".strip()
    return sentence


def _companions_sentence(run: Run, groups: Grouping, others: list[bands.GrowingBand]) -> str:
    shorten, named = metadata(run).vocabulary.shorten, []
    for band in others:
        suspect = suspect_of(run, groups, band.group)
        name = shorten(suspect.subject)
        if suspect.made and suspect.made.is_own and has_lines(run) and (place := short_place(run, suspect.made.src)):
            name += f" at {place}"
        named.append(f"{name}, to {units.brief(band.sizes[band.growth.top], groups.census.unit)}")
    return f"With it {'grows' if len(others) == 1 else 'grow'} {', and '.join(named)}."


def _of_growing_total(run: Run, groups: Grouping, level: Witness) -> Witness | None:
    """Return a witness for a heap that grows though no one band does, or that creeps up at every exact census."""
    recorded = groups.census
    curve = _curve(run, recorded, recorded.totals)
    # Readings between the censuses say more than the censuses' totals.
    if not curve.track.pauses and curve.track.heap_samples > len(curve.times):
        return None
    growth = growth_of(run, running_time(run, curve.track, curve.times), curve.sizes)
    is_large = growth and units.in_bytes(growth.gain, curve.unit) >= LEAST_GAIN
    if growth and is_large and bands.exceeds_noise(run, growth, curve.sizes, recorded):
        rise = rise_of(run, curve, growth)
        sentence = f"Over {level.source}, live data rises {from_to(rise)}."
        return replace(level, says=Says.RISES, sentence=sentence, rise=rise)
    exact = _exact_samples(run, recorded)
    curve = replace(curve, times=curve.times[exact], sizes=curve.sizes[exact])
    growth = slow_growth(curve.times, curve.sizes)
    if not growth or units.in_bytes(growth.gain, curve.unit) < _LEAST_UNSETTLED_GAIN:
        return None
    rise = rise_of(run, curve, growth, is_whole=True)
    counted = units.plural(growth.top - growth.start, f"exact {_noun(run)}")
    sentence = f"Live data rises at each of the last {counted}, {from_to(rise)}."
    return replace(level, says=Says.RISES, sentence=sentence, rise=rise)


def _exact_samples(run: Run, recorded: Census) -> Rows:
    """Return the samples that count every live object and no garbage."""
    samples = np.arange(0 if recorded.sampling_step else len(recorded.times))
    if "census_garbage" not in metadata(run).values:
        return samples
    stops = pauses(run, recorded.track)
    starts, kinds = stops.start[stops["census"]], stops["kind"][stops["census"]]
    if not len(starts):
        return samples[:0]
    return samples[[kinds[nearest(starts, time)] != SLICE for time in recorded.times[samples]]]


def _of_too_few(run: Run, groups: Grouping, level: Witness) -> Witness:
    """Return what up to five censuses can say: what grew, but not whether it will go on."""
    recorded, nouns = groups.census, units.plural_of(_noun(run))
    last = len(recorded.times) - 1
    silent = replace(
        level,
        says=Says.NOTHING,
        weight=Weight.HINT,
        sentence=f"A leak needs {FEWEST_SAMPLES} {nouns} to show, and this run has {last + 1}.",
        next_step=advise(run, "few_censuses", fallback=f"Take more {nouns}."),
    )
    are_alike = not (recorded.ordering or adviser_of(run).censuses_mark_phases)
    if not (are_alike and (gainer := _gainer(run, groups, 0, last))):
        return silent
    group, sizes = gainer
    gain, rises = float(sizes[last] - sizes[0]), int((np.diff(sizes) > 0).sum())
    is_large = units.in_bytes(gain, recorded.unit) >= _LEAST_UNSETTLED_GAIN
    is_large &= gain >= _LEAST_UNSETTLED_SHARE * recorded.totals[last]
    last_step_counts = sizes[last] - sizes[:last].max() >= gain / last / 4
    if not (is_large and last_step_counts):
        return silent
    curve = _curve(run, recorded, sizes)
    rise = rise_of(run, curve, Growth(0, last, gain, drains=False), is_whole=True)
    suspect = _suspect(run, groups, group, rise)
    name = metadata(run).vocabulary.shorten(suspect.subject)
    sentence = f"Over {level.source}, {name} rises {from_to(rise)}"
    sentence += "." if last == 1 else f", in {rises} of {last} steps."
    return replace(silent, says=Says.MAY_RISE, sentence=sentence, rise=rise, suspect=suspect)


def _gainer(run: Run, groups: Grouping, start: int, stop: int) -> tuple[int, Sizes] | None:
    """Return the group that gains most between two samples, and its curve, unless that may be the sampling's noise."""
    movers = list(bands.largest_movers(run, groups)) if start < stop else []
    if not movers:
        return None
    group, sizes = max(movers, key=lambda mover: mover[1][stop] - mover[1][start])
    is_sure = sizes[stop] - sizes[start] > groups.census.sampling_noise(sizes[stop] + sizes[start])
    return (group, sizes) if is_sure else None


def _suspect(run: Run, groups: Grouping, group: int, rise: Rise) -> Suspect:
    """Return a group's suspect, whose evidence shows it in this very census."""
    suspect, subject = suspect_of(run, groups, group), groups.subject(group)
    name = metadata(run).vocabulary.shorten(suspect.subject)
    # Over the whole run, the Growth column of a leak that is released would be nil or negative.
    span = None if rise.ending is Ending.STAYS else Range(rise.track.id, rise.start, rise.stop, f"rise of {name}")
    track = rise.track.id if has_several_processes(run) else None
    evidence = showing(
        lambda selection: replace(selection.choose(subject), breakdown=groups.breakdown, range=span, track=track),
        heap="heap",
    )
    return replace(suspect, evidence=evidence)


def has_several_processes(run: Run) -> bool:
    """Return whether more than one process took censuses. Another execution of the same program does not count."""
    [(count,)] = rows(run, "SELECT count(DISTINCT track) FROM private.series WHERE live AND NOT estimated")
    return bool(count > 1)
