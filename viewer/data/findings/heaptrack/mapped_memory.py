"""The resident size as a witness for memory that malloc does not hand out, and that heaptrack therefore misses."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.findings.leaks.curves import from_to, growth_of, rise_of
from viewer.data.findings.leaks.resident import resident_witness
from viewer.data.findings.leaks.witness import Curve, Says, Witness
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_LEAST_RISE = 20_000_000  # bytes, above what heaptrack's own tables of stacks and symbols take
_OVERHEAD = 2  # times the live bytes, which malloc may need for small blocks and the holes between them
_DWARFS = 10  # times the peak of malloc's blocks


def growth_beside_malloc(run: Run) -> Iterator[Witness]:
    """Yield a doubt if the process keeps growing by far more than its largest heap so far can account for."""
    track = main_track(run)
    if not (track and has_samples(run, track, "resident")):
        return
    times, resident = heap_samples(run, track.id, "resident")
    live = heap_samples(run, track.id, "live")
    largest_so_far = np.interp(times, live.times, np.maximum.accumulate(live.sizes))
    curve = Curve(track=track, times=times, sizes=np.maximum(resident - _OVERHEAD * largest_so_far, 0), unit="bytes")
    if not (growth := growth_of(run, times, curve.sizes)) or growth.gain < _LEAST_RISE:
        return
    rise = rise_of(run, curve, growth)
    next_step = Advice(
        "Look for mmap, threads that are never joined, or an allocator of the program's own. To count pages, use",
        "valgrind --tool=massif --pages-as-heap=yes",
    )
    sentence = f"The part of the process that malloc's blocks cannot account for rises {from_to(rise)}."
    yield resident_witness(Says.MAY_RISE, sentence, rise, next_step)


def allocator_of_its_own(run: Run) -> tuple[str, Advice] | None:
    """Return why malloc's blocks say nothing of a program, if they are a sliver of its growth and have no own line."""
    beside = None if own_code(run).procedures.any() else next(growth_beside_malloc(run), None)
    if not (beside and beside.rise and beside.suspect):
        return None
    peak = heap_samples(run, beside.rise.track.id, "live").sizes.max()
    if beside.rise.gain < _DWARFS * peak:
        return None
    why = f"{beside.sentence} heaptrack sees only those blocks, which take at most {units.at_most(peak, 'bytes')}."
    return why, beside.suspect.next_step
