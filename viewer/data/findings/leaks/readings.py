"""The size of the whole heap as a witness: what major collections leave, or what a profiler reads between censuses."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import columns
from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.analysis.losses import loss
from viewer.data.analysis.metadata import main_track, metadata, tracks
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.growth import LEAST_GROWTH
from viewer.data.findings.leaks.curves import from_to, growth_of, rise_of, running_time
from viewer.data.findings.leaks.witness import LEAST_GAIN, Curve, Says, Weight, Witness
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.model.store import MINOR
from viewer.data.run import Run

#: Of the run. A collector that waits for the heap to double sees a steady leak for the last time about halfway through.
_LEAST_COVERED = 0.4
#: Of what it leaves. G1 passes over regions that are 85% live, and over another 5% of the heap.
_MOST_GARBAGE = 0.25
_SETTLED_AFTER = 20  # collections, by when the garbage that each leaves has stopped piling up
#: Compiled code and its type feedback grow with the size of the program, which a young heap's size stands for.
_COMPILED_SHARE, _MOST_COMPILED = 0.15, 8_000_000  # of the heap, and in bytes
_COMPILING_SECONDS = 120


def reading_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness for each process whose readings can show a leak, the main one first."""
    for curve in _curves(run):
        covered, length = curve.times[-1] - curve.track.start, curve.track.stop - curve.track.start
        if len(curve.times) >= FEWEST_SAMPLES and covered >= _LEAST_COVERED * length:
            yield _witness(run, curve)


def _curves(run: Run) -> Iterator[Curve]:
    """Yield each track's best measure of what is live."""
    query = f"""SELECT track, time, h.floor::DOUBLE AS floor, h.live::DOUBLE AS live,
            if(is_after_major, h.used, NULL)::DOUBLE AS used, if(is_after_major, h.reserved, NULL)::DOUBLE AS reserved
        FROM private.heap h LEFT JOIN (
            SELECT track, number, shutdown, is_pause AND kind IS DISTINCT FROM {MINOR} AS is_after_major
            FROM private.pauses WHERE shutdown OR is_after_major
        ) USING (track, number)
        WHERE (coalesce(h.floor, h.live) IS NOT NULL OR is_after_major) AND time IS NOT NULL AND shutdown IS NOT TRUE
        ORDER BY track, time, number"""
    table = columns(run, query)
    ids, firsts, counts = (part.tolist() for part in np.unique(table["track"], return_index=True, return_counts=True))
    rows_of_track = {id_: slice(first, first + count) for id_, first, count in zip(ids, firsts, counts, strict=True)}
    main = main_track(run)
    for track in sorted(map(tracks(run).__getitem__, rows_of_track), key=lambda track: track is not main):
        rows = rows_of_track[track.id]
        # Memory in use holds garbage, so it stands in for live data only just after a major collection.
        for measure in ("floor", "live", "used", "reserved"):
            if (is_known := ~np.isnan(table[measure][rows])).any():
                times, sizes = table["time"][rows][is_known], table[measure][rows][is_known]
                yield Curve(
                    name=metadata(run).term(measure), track=track, times=times, sizes=sizes, unit=track.size_unit
                )
                break


def _witness(run: Run, curve: Curve) -> Witness:
    track, most_compiled = curve.track, _most_compiled(run, curve)
    level = Witness(
        source=units.plural(len(curve.times), "collection" if track.pauses else "snapshot"),
        says=Says.LEVEL,
        weight=Weight.READINGS,
        curve=curve,
        least_leak=max(LEAST_GROWTH * float(curve.sizes.max()), most_compiled),
        loss=loss(run, "track", track.id),
    )
    if units.in_bytes(np.ptp(curve.sizes), curve.unit) < LEAST_GAIN:  # This spares the reading of its pauses.
        return level
    growth = growth_of(run, running_time(run, track, curve.times), curve.sizes)
    if not growth or units.in_bytes(growth.gain, curve.unit) < LEAST_GAIN:
        return level
    rise = rise_of(run, curve, growth)
    if rise.gain < most_compiled:
        sentence = f"What they leave rises {from_to(rise)}, but compiled code adds that much while a program warms up."
        return replace(level, sentence=sentence)
    most_garbage = _MOST_GARBAGE * rise.reached
    may_be_garbage = growth.gain < most_garbage and (len(curve.times) < _SETTLED_AFTER or growth.drains)
    if may_be_garbage and _holds_garbage(run, curve):
        sentence = f"What they leave rises {from_to(rise)}, but these collections leave that much garbage."
        return replace(level, sentence=sentence, least_leak=most_garbage)
    what = "live data" if curve.name in ("live", "floor") else curve.name
    sentence = f"Over {level.source}, {what} rises {from_to(rise)}."
    return replace(level, says=Says.RISES, sentence=sentence, rise=rise)


def _most_compiled(run: Run, curve: Curve) -> float:
    """Return how far compiled code alone may raise a curve."""
    if not adviser_of(run).compiles_into_heap or curve.times[-1] > _COMPILING_SECONDS:
        return 0
    return min(_COMPILED_SHARE * float(curve.sizes[-1]), _MOST_COMPILED)


def _holds_garbage(run: Run, curve: Curve) -> bool:
    """Return whether most readings are only upper bounds, as those after mixed or concurrent collections are."""
    if not has_samples(run, curve.track, "live_at_least"):
        return False
    times, least = heap_samples(run, curve.track.id, "live_at_least")
    is_exact = np.isin(curve.times, times[least > 0])
    return bool(is_exact.mean() < 1 / 2)
