"""One colour for each name that matters, and one name for each colour.

The palette has three families. The names of the top chart take the first, those of the other table the second, and
whatever else needs a colour the third. A name that is too small to be among a family's twelve has none.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.analysis.live.focus import listable_breakdowns, offered_breakdowns
from viewer.data.analysis.live.groupings import Grouping, grouping
from viewer.data.analysis.selection import MainMeasure, Selection
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import read_costs
from viewer.data.model.heap_graph import Role
from viewer.data.model.profile import Measure
from viewer.data.run import Run
from viewer.views.content.common import Colour
from viewer.views.palette import FAMILY_SIZE

_LAST_FAMILY = 2 * FAMILY_SIZE
_SHARE_WORTH_A_COLOUR = 0.0001  # Else a caller that costs next to nothing would stand out in the flame graph.


def colours(run: Run, measure: MainMeasure | None = None) -> dict[str, Colour]:
    """Return the colours of the names with most of a measure. The largest get the most distinct."""
    if measure and measure != "live" and (palette := _cost_colours(run, measure)):
        return palette
    if offered_breakdowns(run, Selection()):
        return _live_colours(run)
    return _cost_colours(run, "allocated") or _cost_colours(run, "time")


@cached
def _cost_colours(run: Run, measure: Measure) -> dict[str, Colour]:
    palette: dict[str, Colour] = {}
    for by in ("procedure", "type"):
        if costs := read_costs(run, measure, by):
            names, values = costs.type_names or code.flat_list(run, by).names, costs.self_costs[costs.unit]
            largest = np.argsort(-values, kind="stable")[:FAMILY_SIZE]
            ranked = [names[row] for row in largest if values[row] > _SHARE_WORTH_A_COLOUR * values.sum()]
            first = FAMILY_SIZE * bool(palette)
            palette = {name: first + rank for rank, name in enumerate(ranked) if name != code.UNLISTED} | palette
    return palette


@cached
def _live_colours(run: Run) -> dict[str, Colour]:
    palette: dict[str, Colour] = {}
    offered, first_free, first_of_series = offered_breakdowns(run, Selection()), 0, dict[int, Grouping]()
    for breakdown in dict.fromkeys([*offered[:1], *listable_breakdowns(run, Selection())[:1], *offered]):
        groups = grouping(run, *breakdown)
        largest = np.argsort(-groups.peaks, kind="stable")[:FAMILY_SIZE].tolist()
        first = first_of_series.setdefault(breakdown.series, groups)
        if groups.census.ordering == "sequence":
            places = np.argsort(np.argsort(groups.attribute("position"))) / max(len(groups.names) - 1, 1)
            palette |= dict(zip(groups.names, places.tolist(), strict=True))
        elif first.dimension == "procedure" and groups.dimension == "band" and groups.census.of_stacks:
            # A stack and the procedure at its tip are much the same thing to the eye.
            palette = _inherited(groups, first, largest, palette) | palette
        else:
            palette = {groups.names[group]: first_free + rank for rank, group in enumerate(largest)} | palette
            first_free = min(first_free + FAMILY_SIZE, _LAST_FAMILY)
    # The classes that hold most of a heap graph are often too small themselves to have a band.
    return palette | dict(zip(_largest_holders(run, palette), free_colours(palette.values()), strict=False))


def _largest_holders(run: Run, coloured: dict[str, Colour]) -> list[str]:
    shares = {
        name: totals.retained / snapshots[-1].heap_size
        for snapshots in snapshot_series(run).values()
        for name, totals in snapshots[-1].types.items()
        if totals.role is Role.SPECIFIC and name not in coloured
    }
    ranked = sorted(shares, key=lambda name: -shares[name])[:FAMILY_SIZE]
    return [name for name in ranked if shares[name] > _SHARE_WORTH_A_COLOUR]


def _inherited(stacks: Grouping, tips: Grouping, largest: list[int], palette: dict[str, Colour]) -> dict[str, Colour]:
    """Return, for the largest stack of each procedure, that procedure's colour."""
    taken: dict[Colour, str] = {}
    for group in largest:
        if (tip := tips.names[tips.group_of_band[stacks.group_of_band == group][0]]) in palette:
            taken.setdefault(palette[tip], stacks.names[group])
    return {name: colour for colour, name in taken.items()}


def free_colours(taken: Iterable[Colour]) -> Iterator[Colour]:
    """Yield the colours that are not among these, the last family's first."""
    used = {colour for colour in taken if isinstance(colour, int)}
    return (colour for colour in (*range(_LAST_FAMILY, 3 * FAMILY_SIZE), *range(_LAST_FAMILY)) if colour not in used)


def layer_colours(palette: dict[str, Colour], names: list[str]) -> dict[str, Colour]:
    """Return a colour for each layer of a chart. A name that has none borrows one that no other layer has."""
    spare = free_colours(palette[name] for name in names if name in palette)
    return {name: palette[name] if name in palette else next(spare) for name in dict.fromkeys(names)}
