"""Which bands of a census leak, and which of them is the one to fix."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.groupings import Grouping
from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.stacks.code import call_tree
from viewer.data.analysis.stacks.costs import read_costs, whole_run_allocation
from viewer.data.analysis.stacks.library import own_callers
from viewer.data.array_types import Mask, Sizes, Times
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.growth import Growth, ends_above_its_start, gain_at_late_rate
from viewer.data.findings.leaks.blame import is_own_type, stands_behind
from viewer.data.findings.leaks.curves import growth_of, running_time
from viewer.data.findings.leaks.witness import LEAST_GAIN
from viewer.data.run import Run

LEAST_SHARE = 0.01  # of the heap's peak
_CANDIDATES = 24
_LEAST_PASSING_SHARE = 0.2  # for a band that drains again
_LEAST_ADDED = 0.25  # of a band's gain, to the heap as a whole
_LEAST_PART = 0.1  # of all that grows, for a band that is to be named before a larger one
_FAR_MORE_KEPT = 2  # times the share of its allocation that the largest band keeps


class GrowingBand(NamedTuple):
    """A group of bands that leaks."""

    group: int
    sizes: Sizes
    growth: Growth


def largest_movers(run: Run, groups: Grouping, among: Mask | bool = True) -> Iterator[tuple[int, Sizes]]:
    """Yield the groups whose size changes most, with their curves. Those that are no real name are left out."""
    outline, synthetic_names = groups.curves.outline, metadata(run).vocabulary.synthetic_names
    changes = np.where(among, np.ptp(outline, axis=0), -1)
    ranked = np.argsort(-changes, kind="stable")[:_CANDIDATES].tolist()
    largest = [group for group in ranked if changes[group] >= 0 and groups.short_name(group) not in synthetic_names]
    column = np.full(len(groups.names), -1)
    column[largest] = np.arange(len(largest))
    if largest:
        yield from zip(largest, groups.census.curves(column[groups.group_of_band], len(largest)).T, strict=True)


def growing_bands(run: Run, groups: Grouping) -> list[GrowingBand]:
    """Return the groups that leak, the largest gain first."""
    found = [band for band in _rising(run, groups) if _matters(band.growth, groups.census)]
    return sorted(found, key=lambda band: -band.growth.gain)


def band_to_fix(run: Run, groups: Grouping, bands: list[GrowingBand]) -> GrowingBand:
    """Return the band to name for several that grow together, which is the largest unless another explains it."""
    if groups.dimension == "type" and adviser_of(run).has_shallow_types:
        # Arrays and strings grow most, but the program's own class holds them, however small it is.
        is_own = np.array([is_own_type(run, name) for name in groups.names], bool)
        return max(_rising(run, groups, is_own), key=lambda band: band.growth.gain, default=bands[0])
    least = _LEAST_PART * sum(band.growth.gain for band in bands)
    rivals = [band for band in bands[1:] if band.growth.gain >= least]
    if not adviser_of(run).lazy:
        return next((band for band in rivals if stands_behind(run, groups, band.group, bands[0].group)), bands[0])
    # A thunk keeps what others have made. Its own maker stands out by keeping so much of the little that it allocates.
    rivals = [band for band in rivals if not _is_entered_once(run, groups, band)]
    kept = {band.group: _share_kept(run, groups, band) for band in (bands[0], *rivals)}
    keeper = max(bands, key=lambda band: kept.get(band.group, 0))
    return keeper if kept.get(keeper.group, 0) > _FAR_MORE_KEPT * kept.get(bands[0].group, 0) > 0 else bands[0]


def outlasts_the_teardown(groups: Grouping, band: GrowingBand) -> bool:
    """Return whether the last census still has the stacks that made a group's late growth.

    The group as a whole would mislead, where one function both leaks and fills a cache that the teardown frees.
    """
    recorded, top = groups.census, int(band.sizes.argmax())
    samples = np.array([(min(band.growth.start, top) + top) // 2, top, len(recorded.times) - 1])
    stacks = np.where(groups.group_of_band == band.group, np.arange(recorded.band_count), -1)
    halfway, highest, last = recorded.sums(stacks, recorded.band_count, samples)
    gains = np.maximum(highest - halfway, 0)
    return bool(gains[last > highest / 2].sum() > gains.sum() / 2)


def share_of_allocation(run: Run, procedure: int | None) -> float | None:
    """Return a procedure's share of all allocation, with that of the library routines that it calls."""
    if procedure is None:
        return None
    if costs := whole_run_allocation(run, "node"):
        amounts = costs.self_costs[costs.unit]
        return float(amounts[call_tree(run).procedure[own_callers(run)] == procedure].sum() / amounts.sum())
    if costs := whole_run_allocation(run, "procedure"):
        return float(costs.self_costs[costs.unit][procedure] / costs.self_costs[costs.unit].sum())
    return None


def exceeds_noise(run: Run, growth: Growth, sizes: Sizes, recorded: Census) -> bool:
    """Return whether a rise is more than sampling, or the garbage in a census, could make if nothing grew."""
    if "census_garbage" in metadata(run).values and not ends_above_its_start(sizes[: growth.top + 1]):
        return False
    reached = float(sizes[growth.top])
    gain = growth.gain
    if recorded.sampling_step:  # A warm-up must not lend its size to what the chance of sampling adds after it.
        gain = min(gain, gain_at_late_rate(recorded.times[: growth.top + 1], sizes[: growth.top + 1]))
        if _is_belied_by_collections(run, recorded, growth, gain):
            return False
    return gain >= recorded.sampling_noise(reached + max(reached - gain, 0))


def _is_belied_by_collections(run: Run, recorded: Census, growth: Growth, gain: float) -> bool:
    """Return whether the live heap, which collections measure without sampling, shows next to nothing of a gain."""
    track = tracks(run)[recorded.track]
    if not (track.pauses and has_samples(run, track, "live")):
        return False
    times, sizes = heap_samples(run, track.id, "live")
    during = (recorded.times[0] <= times) & (times <= recorded.times[growth.top])
    covers_the_censuses = during.sum() >= max(growth.top, 1)
    return bool(covers_the_censuses and gain_at_late_rate(times[during], sizes[during]) < _LEAST_ADDED * gain)


def _is_entered_once(run: Run, groups: Grouping, band: GrowingBand) -> bool:
    """Return whether a band is of a driver such as `main`, whose data is the input that others' thunks keep."""
    procedure, costs = groups.subject(band.group).id, read_costs(run, "entries", "procedure")
    return bool(procedure is not None and costs and costs.self_costs["entries"][procedure] == 1)


def _share_kept(run: Run, groups: Grouping, band: GrowingBand) -> float:
    allocated = share_of_allocation(run, groups.subject(band.group).id)
    return band.growth.gain / allocated if allocated else 0


def _rising(run: Run, groups: Grouping, among: Mask | bool = True) -> Iterator[GrowingBand]:
    recorded = groups.census
    later_times, later_totals = _later_heap_sizes(run, recorded)
    times = np.concatenate([running_time(run, tracks(run)[recorded.track], recorded.times), later_times])
    for group, sizes in largest_movers(run, groups, among):
        if inlining := adviser_of(run).inlining:
            sizes = sizes - inlining.taken_from_callees(run, groups, group)
        # No band can be larger than the whole heap is after the last census.
        curve = np.concatenate([sizes, np.minimum(sizes[-1], later_totals)])
        if growth := growth_of(run, times, curve):
            top = min(growth.top, len(sizes) - 1)
            growth = growth._replace(start=min(growth.start, top), top=top)
            if exceeds_noise(run, growth, sizes, recorded):
                yield GrowingBand(group, sizes, growth)


def _later_heap_sizes(run: Run, recorded: Census) -> tuple[Times, Sizes]:
    """Return the live heap after the last census, where it is read between censuses and not at collections."""
    track = tracks(run)[recorded.track]
    if track.pauses or not has_samples(run, track, "live"):
        return np.zeros(0), np.zeros(0)
    times, sizes = heap_samples(run, track.id, "live")
    return times[times > recorded.times[-1]], sizes[times > recorded.times[-1]]


def _matters(growth: Growth, recorded: Census) -> bool:
    totals = recorded.totals
    is_large = growth.gain >= (_LEAST_PASSING_SHARE if growth.drains else LEAST_SHARE) * totals.max()
    # A late or passing rise that adds little to the heap is other bands' data under a new name, as forced thunks are.
    is_brief = growth.drains or growth.start > len(totals) / 2
    only_changes_hands = is_brief and totals[growth.top] - totals[growth.start] < _LEAST_ADDED * growth.gain
    return bool(is_large and units.in_bytes(growth.gain, recorded.unit) >= LEAST_GAIN and not only_changes_hands)
