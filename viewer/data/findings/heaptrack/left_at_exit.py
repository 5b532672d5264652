"""The finding for memory that the program has not freed by its exit, and that is not seen to keep growing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.live.groupings import Grouping
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Moment, Selection
from viewer.data.analysis.stacks.library import charged_grouping
from viewer.data.analysis.stacks.lines import place_of_bands
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.analysis.stacks.places import short_place
from viewer.data.array_types import Mask
from viewer.data.arrays import sum_by
from viewer.data.findings.advice import advise
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.leaks.bands import largest_movers
from viewer.data.findings.leaks.curves import growth_of
from viewer.data.findings.leaks.verdict import leak_suspects
from viewer.data.findings.next_step import Advice
from viewer.data.model.series import AT_EXIT, FEWEST_SAMPLES, SUPPRESSED
from viewer.data.run import Run

_LEAST_LEFT = 100_000  # bytes
_LEAST_SHARE = 0.02  # of all that own code leaves
_MANY_BLOCKS = 100  # So many are worth a word at any size, since some loop makes them.


def left_at_exit(run: Run) -> Iterator[Finding]:
    """Name the own function that leaves most, other than those of a leak which has its own finding."""
    groups = main_grouping(run)
    if not groups or groups.dimension != "procedure" or groups.census.labels[-1] != AT_EXIT:
        return
    groups = charged_grouping(run, groups)
    recorded, leaking = groups.census, {finding.subject for finding in leak_suspects(run)}
    assert recorded.objects is not None
    last = slice(recorded.offsets[-2], None)
    bands, procedures = recorded.band_index[last], recorded.bands["procedure"][recorded.band_index[last]]
    counts = own_code(run).procedures[procedures] & (recorded.bands["description"][bands] != SUPPRESSED)
    group_of_row = np.where(counts, groups.group_of_band[bands], -1)
    sizes = sum_by(group_of_row, recorded.size[last], len(groups.names))
    blocks = sum_by(group_of_row, recorded.objects[last], len(groups.names))
    is_notable = ((sizes >= _LEAST_LEFT) | (blocks >= _MANY_BLOCKS)) & (sizes >= _LEAST_SHARE * sizes.sum())
    if leaking:
        is_notable[_growing(run, groups, is_notable)] = False
    notable = [group for group in np.flatnonzero(is_notable).tolist() if groups.short_name(group) not in leaking]
    if not notable:
        return

    group = max(notable, key=sizes.__getitem__)
    subject, name = groups.subject(group), groups.short_name(group)
    assert subject.id is not None
    weights = sum_by(np.where(group_of_row == group, bands, -1), recorded.size[last], recorded.band_count)
    src = place_of_bands(run, recorded.id, weights, subject.id)
    place = short_place(run, src)
    text = f"{units.brief(sizes[group], 'bytes')} in {units.plural(int(blocks[group]), 'block')}"
    text += f", made at {place}, " if place else " "
    text += f"is left at exit, of {units.brief(recorded.totals[-1], 'bytes')} in all."
    may_grow = len(recorded.times) < FEWEST_SAMPLES and blocks[group] >= _MANY_BLOCKS
    if may_grow:
        text += " The run is too short to show whether it keeps growing."
    advice = Advice("That does no harm if it is made only once. If more work leaves more, it is a leak.")

    def at_exit(selection: Selection) -> Selection:
        return replace(selection.choose(subject), moment=Moment(recorded.track, float(recorded.times[-1])))

    yield Finding(
        kind="left_at_exit",
        subject=name,
        title=f"Never freed: {metadata(run).vocabulary.shorten(name)}",
        text=text,
        next_step=advise(run, "never_freed", name) if may_grow else advice,
        evidence=showing(at_exit, heap="heap"),
        place=place,
        src=src,
        size=float(sizes[group]),
        is_mild=not may_grow,
        suggests_leak=may_grow,
        is_trouble=may_grow,
    )


def _growing(run: Run, groups: Grouping, among: Mask) -> list[int]:
    """Return the groups that keep growing, however little. What a leaked object's constructor makes is among them."""
    return [group for group, sizes in largest_movers(run, groups, among) if growth_of(run, groups.census.times, sizes)]
