"""The size of the process as a witness, for the memory that lies outside the runtime's heap."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.metric import Quality
from viewer.data.findings.advice import advise
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.diagnosis import Rise
from viewer.data.findings.finding import showing
from viewer.data.findings.leaks.curves import from_to, growth_of, rise_of
from viewer.data.findings.leaks.witness import Covers, Curve, Says, Suspect, Weight, Witness
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

LEAST_OVERHEAD = 50_000_000  # bytes
_FAR_ABOVE = 1.5  # times what the runtime holds
_SHORTEST_RISE = 2  # seconds; filling one large block also makes the process grow for a moment
_NATIVE_MEMORY = "Look for memory that foreign code allocates, such as a C library's, and for files that are mapped."


def far_above_the_heap(run: Run) -> tuple[float, float] | None:
    """Return the peaks of the process and of all that its runtime holds, if the first is far the larger."""
    resident, held = (key_metrics(run).get(key) for key in ("peak_rss", "peak_reserved"))
    if not (resident and held and held.quality is Quality.EXACT) or "overstated_resident" in metadata(run).values:
        return None
    if "graphs" in metadata(run).filled:  # Taking a heap snapshot needs much memory outside the heap.
        return None
    is_unusual = resident.value - held.value >= adviser_of(run).usual_outside_heap + LEAST_OVERHEAD
    return (resident.value, held.value) if is_unusual and resident.value >= _FAR_ABOVE * held.value else None


def advice_outside_the_heap(run: Run) -> Advice:
    return advise(run, "outside_heap", fallback=_NATIVE_MEMORY)


def resident_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness if the process keeps growing, far past anything that the heap could account for."""
    track = main_track(run)
    if not (track and has_samples(run, track, "resident") and (peaks := far_above_the_heap(run))):
        return
    _, held = peaks
    times, resident = heap_samples(run, track.id, "resident")
    curve = Curve(track=track, times=times, sizes=np.maximum(resident - held, 0), unit="bytes")
    if not (growth := growth_of(run, times, curve.sizes)):
        return
    rise = rise_of(run, curve, growth)
    if rise.gain < LEAST_OVERHEAD or rise.stop - rise.start < _SHORTEST_RISE:
        return
    sentence = f"The heap takes at most {units.at_most(held, 'bytes')}; the rest of the process rises {from_to(rise)}."
    yield resident_witness(Says.RISES, sentence, rise, advice_outside_the_heap(run))


def resident_witness(says: Says, sentence: str, rise: Rise, next_step: Advice) -> Witness:
    """Return the witness for a rise of the process that its heap does not account for."""
    evidence = showing(heap="memory")
    return Witness(
        source="the resident size",
        says=says,
        weight=Weight.READINGS,
        covers=Covers.OUTSIDE_HEAP,
        sentence=sentence,
        rise=rise,
        suspect=Suspect(subject="process", what="memory outside the heap", next_step=next_step, evidence=evidence),
    )
