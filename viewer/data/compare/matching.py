"""Match the rows of two runs by name and path, never by id, address or line number."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.index.about import about
from viewer.data.index.access import rows
from viewer.data.index.cache import cached
from viewer.data.index.groups import grouping
from viewer.data.index.live import inherited_live, own_live
from viewer.data.index.procedure_costs import whole_run_costs
from viewer.data.index.procedures import procedures
from viewer.data.index.tree import tree_index
from viewer.data.queries.shared.focus import series_with
from viewer.data.queries.types import table_keys
from viewer.data.run import Run
from viewer.data.selection import Selection

_COSTS = {"bytes": "Allocated", "words": "Allocated", "cells": "Cells", "seconds": "Time"}
#: By a measure's title: its values by row, NaN where a run lacks the row, and its unit.
Measures = dict[str, tuple[Array, str]]


@dataclass
class Matched:
    title: str
    names: list[str]
    old: Measures
    new: Measures
    parent: Array | None = None

    @property
    def measures(self) -> list[str]:
        """Those that both runs record, in one unit."""
        return [title for title, (_, unit) in self.old.items() if title in self.new and self.new[title][1] == unit]


def _only(values: Array, present: Array, count: int) -> Array:
    """Padded to all the rows, and unknown for those that this run lacks."""
    result = np.full(count, np.nan)
    result[present] = np.append(values, np.zeros(count))[present]
    return result


def _procedure_rows(run: Run, ids: Interner[tuple[str, str]], *, by_module: bool) -> Array:
    known = procedures(run)
    pairs = zip(known.name, known.module, strict=True)
    return np.array([ids[name, module or "" if by_module else ""] if name else -1 for name, module in pairs], int)


def _told_apart(ids: Interner[tuple[str, str]]) -> list[str]:
    uses = Counter(name for name, _ in ids)
    return [f"{module}.{name}" if uses[name] > 1 and module else name for name, module in ids]


def _have_modules(old: Run, new: Run) -> bool:
    return all(any(procedures(run).module) for run in (old, new))


@cached
def by_procedure(old: Run, new: Run) -> Matched:
    ids = Interner[tuple[str, str]]()
    places = [_procedure_rows(run, ids, by_module=_have_modules(old, new)) for run in (old, new)]
    sides: list[Measures] = [{}, {}]
    for run, row, side in zip((old, new), places, sides, strict=True):
        known = row >= 0
        if found := series_with(run, Selection(), "procedure"):
            live = own_live(found, np.append(row, -1)[found.bands["procedure"]], len(ids))
            side["Peak live"] = _only(live.peaks(slice(0, len(found.times))), row[known], len(ids)), found.unit
        own = whole_run_costs(run, "procedure", ())[0]
        for cost in (cost for cost in _COSTS if cost in own):
            values = np.bincount(row[known], own[cost][:-1][known])
            side.setdefault(_COSTS[cost], (_only(values, row[known], len(ids)), "count" if cost == "cells" else cost))
    return Matched(f"{about(old).procedure_word.capitalize()} (own costs)", _told_apart(ids), sides[0], sides[1])


@cached
def by_path(old: Run, new: Run) -> Matched | None:
    trees = tree_index(old), tree_index(new)
    names, paths = Interner[tuple[str, str]](), Interner[tuple[int, int]]()
    places: list[Array] = []
    for run, tree in zip((old, new), trees, strict=True):
        if tree is None:
            return None
        name_of, row = _procedure_rows(run, names, by_module=_have_modules(old, new))[tree.procedure], list[int]()
        for parent, name in zip(tree.parent.tolist(), name_of.tolist(), strict=True):
            row.append(paths[row[parent] if parent >= 0 else -1, name])
        places.append(np.array(row))
    sides: list[Measures] = [{}, {}]
    for run, tree, place, side in zip((old, new), filter(None, trees), places, sides, strict=True):
        if found := series_with(run, Selection(), "node"):
            nodes = np.maximum(found.bands["node"], 0) if len(tree.roots) == 1 else found.bands["node"]
            peaks = inherited_live(found, tree, nodes, place, len(paths)).peaks(slice(0, len(found.times)))
            side["Peak live"] = _only(peaks, place, len(paths)), found.unit
        for cost in (cost for cost in _COSTS if cost in tree.total):
            values = _only(np.bincount(place, tree.total[cost]), place, len(paths))
            side.setdefault(_COSTS[cost], (values, "count" if cost == "cells" else cost))
    texts = _told_apart(names)
    parents = np.array([parent for parent, _ in paths])
    return Matched("Name (costs include callees)", [texts[name] for _, name in paths], sides[0], sides[1], parents)


@cached
def by_type(old: Run, new: Run) -> Matched:
    ids, sides, titles = Interner[str](), list[dict[str, tuple[dict[int, float], str]]](), []
    for run in (old, new):
        sides.append(side := {})
        groups = next((grouping(run, *key) for key in table_keys(run, Selection())), None)
        # Stacks and addresses are no names; their procedures are compared instead.
        if groups and (groups.facet == "type" or not groups.census.records("procedure")):
            peaks = groups.curves.peaks(0, len(groups.census.times))
            side["Peak live"] = (
                {ids[name]: peak for name, peak in zip(groups.names, peaks, strict=True)},
                groups.census.unit,
            )
            titles.append(groups.title)
        if allocated := rows(run, "SELECT name, sum(words) FROM type_allocations GROUP BY ALL ORDER BY ALL"):
            side["Allocated"] = {ids[name]: words for name, words in allocated}, "words"
    if len(set(titles)) > 1:
        del sides[0]["Peak live"]
    old_side, new_side = (
        {
            title: (np.array([found.get(row) for row in range(len(ids))], float), unit)
            for title, (found, unit) in side.items()
        }
        for side in sides
    )
    return Matched(titles[0].capitalize() if titles else "Type", list(ids), old_side, new_side)
