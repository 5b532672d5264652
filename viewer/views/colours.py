"""One colour for each name that matters, and one name for each colour, for as long as a run is open.

The largest names get the most distinct colours. A smaller one has none until a chart first draws it.
"""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.analysis.live.focus import listable_breakdowns, offered_breakdowns
from viewer.data.analysis.live.groupings import Grouping, grouping
from viewer.data.analysis.selection import Breakdown, MainMeasure, Selection
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import read_costs
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.analysis.stacks.folding import folded, opening_folding
from viewer.data.model.heap_graph import Role
from viewer.data.model.profile import Measure
from viewer.data.run import Run
from viewer.views.content.common import Colour
from viewer.views.palette import FAMILY_SIZE

_SHARE_WORTH_A_COLOUR = 0.0001  # Else a caller that costs next to nothing would stand out in the flame graph.


@dataclass
class _Given:
    """The colours that a run's names have been given. None is ever taken back."""

    by_name: dict[str, Colour] = field(default_factory=dict)


@cached
def _given(run: Run) -> _Given:
    return _Given()


def colours(run: Run, _measure: MainMeasure | None = None) -> dict[str, Colour]:
    """Return the colours of a run's names, which are the same for every measure and folding."""
    recorded = unfolded(run)
    if not _given(recorded).by_name:
        _colour_largest(folded(recorded, opening_folding(recorded)))
    _colour_largest(run)
    return _given(recorded).by_name


def layer_colours(run: Run, names: Iterable[str]) -> dict[str, Colour]:
    """Return the run's colours, once each of these layers of a chart has one."""
    palette = colours(run)
    _give(palette, names)
    return palette


def share_colours(old: Run, new: Run) -> None:
    """Make two runs draw on one set of colours from now on, which starts as the old run's."""
    palette, own = colours(old), colours(new)
    if own is not palette:
        palette |= {name: place for name, place in own.items() if isinstance(place, float) and name not in palette}
        _give(palette, list(own))
        _given(unfolded(new)).by_name = palette


def _give(palette: dict[str, Colour], names: Iterable[str], first: int = 0) -> None:
    """Give each name that has no colour the next free one, from the index `first` on."""
    used = {colour for colour in list(palette.values()) if isinstance(colour, int)}
    free = (colour for colour in itertools.count(first) if colour not in used)
    for name in names:
        if name not in palette:
            palette[name] = next(free)


@cached
def _colour_largest(run: Run) -> None:
    """Colour what has most of each measure. The names of the top chart come first, and types have their own family."""
    palette = _given(unfolded(run)).by_name
    offered = offered_breakdowns(run, Selection())
    charted = [*offered[:1], *listable_breakdowns(run, Selection())[:1]]
    _colour_bands(run, charted, palette)
    _give(palette, _costliest(run, "allocated", "procedure"))
    _give(palette, _costliest(run, "allocated", "type"), FAMILY_SIZE * bool(palette))
    _give(palette, _costliest(run, "time", "procedure"))
    _colour_bands(run, [*charted, *offered], palette)
    # The classes that hold most of a heap graph are often too small themselves to have a band.
    _give(palette, _largest_holders(run, palette))


def _costliest(run: Run, measure: Measure, by: str) -> list[str]:
    if not (costs := read_costs(run, measure, by)):
        return []
    names, values = costs.type_names or code.flat_list(run, by).names, costs.self_costs[costs.unit]
    largest = np.argsort(-values, kind="stable")[:FAMILY_SIZE]
    ranked = [names[row] for row in largest if values[row] > _SHARE_WORTH_A_COLOUR * values.sum()]
    return [name for name in ranked if name != code.UNLISTED]


def _colour_bands(run: Run, breakdowns: list[Breakdown], palette: dict[str, Colour]) -> None:
    first_of_series = dict[int, Grouping]()
    for place, breakdown in enumerate(dict.fromkeys(breakdowns)):
        groups = grouping(run, *breakdown)
        largest = np.argsort(-groups.peaks, kind="stable")[:FAMILY_SIZE].tolist()
        first = first_of_series.setdefault(breakdown.series, groups)
        if groups.census.ordering == "sequence":
            places = np.argsort(np.argsort(groups.attribute("position"))) / max(len(groups.names) - 1, 1)
            palette |= dict(zip(groups.names, places.tolist(), strict=True)) | palette
        elif first.dimension == "procedure" and groups.dimension == "band" and groups.census.of_stacks:
            # A stack and the procedure at its tip are much the same thing to the eye.
            palette |= _inherited(groups, first, largest, palette) | palette
        else:
            _give(palette, [groups.names[group] for group in largest], FAMILY_SIZE * bool(place))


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
