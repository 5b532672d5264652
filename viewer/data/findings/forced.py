"""The finding that the program calls for collections itself."""

from collections.abc import Iterator

import numpy as np

from viewer.data.analysis.live.census import census, series_tracks
from viewer.data.analysis.pauses.causes import causes
from viewer.data.array_types import Mask
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.finding import Finding
from viewer.data.findings.pauses import OwnPauses, own_pauses
from viewer.data.model.causes import Cause
from viewer.data.model.store import MAJOR, SLICE
from viewer.data.run import Run

_FEWEST_CYCLES = 10
_LARGE_SHARE = 0.25  # of all cycles
_CYCLES_AT_EXIT = 2  # A program that saves profiles often collects once or twice more.


def forced_collections(run: Run) -> Iterator[Finding]:
    """The program stops itself for a full collection, or asks for many cycles of a collector that has only those.

    The runtime's adviser words the finding, since each has its own call, its own cost and its own published kind.
    """
    describe = adviser_of(run).describe_forced
    if not (describe and (timed := own_pauses(run))):
        return
    is_forced = causes(run, timed.track.id) == Cause.PROGRAM
    forced_fulls = is_forced & timed.own & (timed.stops["kind"] == MAJOR)
    if forced_fulls.any():
        yield from describe(run, forced_fulls)
    elif is_forced.any() and (timed.stops["kind"] == SLICE).all() and _are_many(run, timed, is_forced):
        yield from describe(run, is_forced)


def _are_many(run: Run, timed: OwnPauses, is_forced: Mask) -> bool:
    """Return whether many cycles are forced, beyond those that it took to save the profiles at hand."""
    cycle_of_pause = timed.stops["collection"]
    cycles, forced = len(np.unique(cycle_of_pause)), len(np.unique(cycle_of_pause[is_forced]))
    profiles = sum(len(census(run, series).times) for series in series_tracks(run))
    explained = profiles + _CYCLES_AT_EXIT if profiles else 0
    return forced - explained >= max(_FEWEST_CYCLES, _LARGE_SHARE * cycles)
