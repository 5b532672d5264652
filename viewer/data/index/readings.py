"""The readings of the whole heap, in time order."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.access import columns, filled_columns
from viewer.data.index.cache import cached
from viewer.data.run import Run

MEASURES = ("live", "used", "reserved", "slop", "fragmentation", "returned")


def heap_measures(run: Run, track: int) -> list[str]:
    return [measure for measure in (*MEASURES, "allocated") if measure in filled_columns(run, "heap", track)]


@cached
def readings(run: Run, track: int, measure: str) -> tuple[Array, Array]:
    """The times and sizes of one measure of the heap."""
    query = f"""SELECT time, {measure}::DOUBLE AS size FROM private.heap
        WHERE track = ? AND {measure} IS NOT NULL AND time IS NOT NULL"""
    found = columns(run, query, track)
    time, size = found["time"], found["size"]
    order = slice(None) if (time[1:] >= time[:-1]).all() else np.argsort(time, kind="stable")
    return time[order], size[order]


@cached
def heap_peaks(run: Run, track: int) -> dict[str, float]:
    found = columns(
        run,
        f"SELECT {', '.join(f'max({m}) AS {m}' for m in (*MEASURES, 'allocated'))} FROM private.heap WHERE track = ?",
        track,
    )
    return {measure: float(found[measure][0]) for measure in heap_measures(run, track)}
