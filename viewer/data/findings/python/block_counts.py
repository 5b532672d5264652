"""The count of Python's blocks, which tells whether the growth between a few snapshots was a warm-up or went on.

A fast leak makes each snapshot dearer than the last, so such a run has only two or three, and those come early.
"""

from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.timeline.counters import counter_ids, readings
from viewer.data.findings.diagnosis import Rise
from viewer.data.findings.leaks.curves import growth_of, rise_of, running_time
from viewer.data.findings.leaks.graphs import FEWEST_SNAPSHOTS
from viewer.data.findings.leaks.witness import Curve, Says, Witness
from viewer.data.findings.next_step import Advice
from viewer.data.importers.python.runtime import BLOCKS
from viewer.data.model.track import Track
from viewer.data.run import Run

_LEAST_STEP = 0.25  # of the count; a smaller step between two snapshots may be lost in the garbage
_RUN_LONGER = Advice("Record a longer run under the same load, so that snapshots follow the warm-up.")
_MORE_INPUT = Advice(
    "If the program does not need these objects again, stop storing them. "
    "To see whether they have a limit, record it with more input: a cache stays as large, and a leak grows."
)
_NEAR_PLATEAU = 0.05  # of the step between two snapshots: a count that stays so near has stopped growing
_SHORTEST_PLATEAU = 0.2  # of the time in which the program ran


def judged_by_blocks(run: Run, witness: Witness) -> Witness:
    """Return what few snapshots say once it is known whether their last step belongs to a rise that lasts."""
    snapshots = witness.curve
    if not (snapshots and witness.rise and len(snapshots.times) <= FEWEST_SNAPSHOTS):
        return witness
    if not (blocks := _block_curve(run, snapshots.track)):
        return witness
    before, after = np.interp(snapshots.times[-2:], blocks.times, blocks.sizes)
    if after <= (1 + _LEAST_STEP) * before:
        return witness
    rise = _lasting_rise(run, blocks)
    if rise is None and (doubt := _plateau_sentence(run, blocks, before, after)):
        return replace(witness, says=Says.MAY_RISE, doubt=doubt, next_step=_MORE_INPUT)
    if rise is None or rise.reached - rise.gain > (before + after) / 2:
        return replace(witness, says=Says.MAY_RISE, next_step=_RUN_LONGER)
    low, high = (units.brief(count, "count") for count in (rise.reached - rise.gain, rise.reached))
    sentence = f"Python's blocks keep growing through the run, from {low} to {high}."
    return replace(witness, says=Says.RISES, sentence=f"{witness.sentence} {sentence}")


def _plateau_sentence(run: Run, blocks: Curve, before: float, after: float) -> str:
    """Return when the count stopped at `after`, if it then stayed there. More snapshots would not tell more of that."""
    is_away = np.abs(blocks.sizes - after) > _NEAR_PLATEAU * (after - before)
    if is_away[-1] or not is_away.any():
        return ""
    first = int(np.flatnonzero(is_away)[-1]) + 1
    running = running_time(run, blocks.track, blocks.times)
    if running[-1] - running[first] < _SHORTEST_PLATEAU * np.ptp(running):
        return ""
    count, when = units.brief(blocks.sizes[first], "count"), blocks.track.elapsed(float(blocks.times[first]))
    return (
        f"Python's blocks rise to {count} by {when}, and stay there to the end. "
        "So it is kept but has stopped growing, as a full cache does, or a leak whose input is used up."
    )


def _block_curve(run: Run, track: Track) -> Curve | None:
    if (counter := counter_ids(run).get(BLOCKS.name)) is None:
        return None
    times, counts = readings(run, track.id, counter)
    return Curve(track=track, times=times, sizes=counts, unit="count") if len(times) else None


def _lasting_rise(run: Run, blocks: Curve) -> Rise | None:
    """Return the rise after the warm-up, if the count keeps growing. Its times leave out the pauses."""
    running = replace(blocks, times=running_time(run, blocks.track, blocks.times))
    growth = growth_of(run, running.times, running.sizes)
    return rise_of(run, running, growth) if growth else None
