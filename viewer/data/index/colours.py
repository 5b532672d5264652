"""One colour for each name, in every pane."""

import numpy as np

from viewer.data.content import Colour
from viewer.data.index.cache import cached
from viewer.data.index.groups import Grouping, breakdowns, grouping
from viewer.data.index.tracks import main_track
from viewer.data.run import Run

_INHERITING = 12


@cached
def colours(run: Run) -> dict[str, Colour]:
    """One colour for each name. The largest get the most distinct, and each series starts where the last left off."""
    track = main_track(run)
    chosen: dict[str, Colour] = {}
    start, own_groups = 0, dict[int, Grouping]()
    for key in breakdowns(run, track.id if track else None):
        groups = grouping(run, *key)
        peaks = groups.curves.peaks(0, len(groups.census.times))
        ranked = np.argsort(-peaks, kind="stable").tolist()
        if groups.census.ordering == "sequence":
            places = np.argsort(np.argsort(groups.attribute("position"))) / max(len(peaks) - 1, 1)
            chosen |= dict(zip(groups.names, places.tolist(), strict=True))
        if (own := own_groups.setdefault(key[0], groups)) is not groups and groups.facet in ("procedure", "band"):
            # A stack and the procedure at its tip are much the same thing to the eye.
            chosen = _inherited(groups, own, ranked[:_INHERITING], chosen) | chosen
        for rank, group in enumerate(ranked):
            chosen.setdefault(groups.names[group], start + rank)
        start += min(int((peaks > 0.02 * peaks.max()).sum()), 4)
    return chosen


def _inherited(groups: Grouping, own: Grouping, largest: list[int], chosen: dict[str, Colour]) -> dict[str, Colour]:
    """Each group takes the first colour among its bands, unless a larger group has it."""
    taken: dict[Colour, str] = {}
    for group in largest:
        tints = (chosen[own.names[other]] for other in np.unique(own.of_band[groups.of_band == group]))
        taken.setdefault(min(tints, key=float), groups.names[group])
    return {name: tint for tint, name in taken.items()}
