"""The size of the process as a witness, for what extension modules and C libraries allocate, which no graph has."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.findings.leaks.curves import from_to, growth_of, rise_of
from viewer.data.findings.leaks.graphs import graph_witnesses
from viewer.data.findings.leaks.resident import LEAST_OVERHEAD, advice_outside_the_heap, resident_witness
from viewer.data.findings.leaks.witness import Curve, Says, Witness
from viewer.data.run import Run

_LEAST_DOUBTFUL = 15_000_000  # bytes; a smaller rise may be the allocator's fragmentation
_FAR_ABOVE = 4  # times what the objects gain, for which the probe's walk needs room too


def native_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness if the process keeps growing between snapshots that find its objects level."""
    for graphs in graph_witnesses(run):
        heap = graphs.curve
        if not (graphs.says is Says.LEVEL and heap and has_samples(run, heap.track, "resident")):
            continue
        times, resident = heap_samples(run, heap.track.id, "resident")
        # The first snapshot is taken while the program still loads.
        is_seen = (times >= heap.times[1]) & (times <= heap.times[-1])
        curve = Curve(track=heap.track, times=times[is_seen], sizes=resident[is_seen], unit="bytes")
        growth = growth_of(run, curve.times, curve.sizes)
        if not growth or growth.gain < _LEAST_DOUBTFUL + _FAR_ABOVE * np.ptp(heap.sizes[1:]):
            continue
        rise = rise_of(run, curve, growth)
        objects = units.at_most(heap.sizes[1:].max(), "bytes")
        says = Says.RISES if rise.gain >= LEAST_OVERHEAD else Says.MAY_RISE
        sentence = f"Python's objects take at most {objects}, while the process rises {from_to(rise)}."
        yield resident_witness(says, sentence, rise, advice_outside_the_heap(run))
