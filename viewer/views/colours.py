"""One colour for each name, in every pane."""

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.focus import offered_breakdowns
from viewer.data.analysis.groupings import Grouping, grouping
from viewer.data.analysis.selection import Selection
from viewer.data.run import Run
from viewer.views.content import Colour

_INHERITING = 12  # as many groups as a chart has layers


@cached
def colours(run: Run) -> dict[str, Colour]:
    """Return each name's colour. The largest get the most distinct, and each series starts where the last left off."""
    palette: dict[str, Colour] = {}
    first_free, first_of_series = 0, dict[int, Grouping]()
    for breakdown in offered_breakdowns(run, Selection()):
        groups = grouping(run, *breakdown)
        ranked = np.argsort(-groups.peaks, kind="stable").tolist()
        if groups.census.ordering == "sequence":
            places = np.argsort(np.argsort(groups.attribute("position"))) / max(len(ranked) - 1, 1)
            palette |= dict(zip(groups.names, places.tolist(), strict=True))
        first = first_of_series.setdefault(breakdown.series, groups)
        if first is not groups and groups.dimension in ("procedure", "band"):
            # A stack and the procedure at its tip are much the same thing to the eye.
            palette = _inherited(groups, first, ranked[:_INHERITING], palette) | palette
        for rank, group in enumerate(ranked):
            palette.setdefault(groups.names[group], first_free + rank)
        first_free += min(int((groups.peaks > 0.02 * groups.peaks.max()).sum()), 4)
    return palette


def _inherited(groups: Grouping, first: Grouping, largest: list[int], palette: dict[str, Colour]) -> dict[str, Colour]:
    """Each group takes the first colour that its bands have in the `first` grouping, unless a larger group has it."""
    taken: dict[Colour, str] = {}
    for group in largest:
        overlapping = np.unique(first.group_of_band[groups.group_of_band == group])
        taken.setdefault(min((palette[first.names[other]] for other in overlapping), key=float), groups.names[group])
    return {name: colour for colour, name in taken.items()}
