"""A heap that ran out as a witness. All that filled it was live, so even coarse readings show how it came to that."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.analysis.pauses.exhaustion import Exhaustion, exhaustion
from viewer.data.analysis.pauses.stops import pauses
from viewer.data.findings.growth import climb_to_limit
from viewer.data.findings.leaks.curves import from_to, rise_of, running_time
from viewer.data.findings.leaks.witness import Curve, Says, Weight, Witness
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.run import Run


def exhaustion_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness if the heap ran out. It speaks for a leak if the heap filled bit by bit, and not at a stroke."""
    if not (end := exhaustion(run)):
        return
    doubt = Witness(
        source="a full heap",
        says=Says.MAY_RISE,
        weight=Weight.CERTAIN,
        sentence="The heap ran out, but these files do not show it filling bit by bit.",
    )
    what, curve = _lead_up(run, end)
    if not (growth := climb_to_limit(running_time(run, end.track, curve.times), curve.sizes)):
        yield doubt
        return
    rise = rise_of(run, curve, growth, is_whole=True)
    sentence = f"{what} climbs {from_to(rise)}."
    yield replace(doubt, says=Says.RISES, sentence=sentence, rise=rise)


def _lead_up(run: Run, end: Exhaustion) -> tuple[str, Curve]:
    """Return what each collection left until then; or with too few of those, the size of the process."""
    track, stops = end.track, pauses(run, end.track.id)
    is_known = ~np.isnan(stops["live"])
    what, times, sizes = "What collections leave", stops.start[is_known], stops["live"][is_known].astype(float)
    if len(times) < FEWEST_SAMPLES and has_samples(run, track, "resident"):
        what, (times, sizes) = "The size of the process", heap_samples(run, track.id, "resident")
    is_before = times <= end.time
    return what, Curve(track=track, times=times[is_before], sizes=sizes[is_before], unit=track.size_unit)
