"""Major collections while the program is idle, with next to nothing allocated between them."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.findings.finding import Finding, at_pause
from viewer.data.findings.own_pauses import own_pauses
from viewer.data.index.about import about
from viewer.data.index.readings import heap_measures, readings
from viewer.data.model.store import MAJOR
from viewer.data.run import Run

_LITTLE = 250_000  # bytes
_IDLE = 0.1  # seconds since the pause before
_REPEATED = 3


def find(run: Run) -> Iterator[Finding]:
    if not (timed := own_pauses(run)) or "allocated" not in heap_measures(run, timed[0].id):
        return
    track, found, own = timed
    rows = np.flatnonzero(own & (found["kind"] == MAJOR) & ~found["shutdown"])
    rows = rows[rows > 0]
    ended, ended_before = (found.start[at] + found["duration"][at] for at in (rows, rows - 1))
    times, allocated = readings(run, track.id, "allocated")
    between = np.interp(ended, times, allocated) - np.interp(ended_before, times, allocated)
    idle = rows[(between < _LITTLE) & (found.start[rows] - ended_before >= _IDLE)]
    if track.clock == "wall" and len(idle) >= _REPEATED:
        total = units.brief(found["duration"][idle].sum(), "seconds")
        text = f"They take {total}, each after less than {units.brief(_LITTLE, 'bytes')} of allocation."
        title = f"{len(idle):,} major collections while idle"
        yield Finding(
            "idle_gc", "collections", title, text, about(run).advice("idle_gc"), 1.3, at_pause(found, idle[0])
        )
