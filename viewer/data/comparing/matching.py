"""Two runs side by side. Rows are matched by name and path, never by id, address or line number."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.bounds import RowBounds
from viewer.data.analysis.database import cached
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.by_row import self_live, total_live
from viewer.data.analysis.live.census import Census, sampling_noise
from viewer.data.analysis.live.focus import listed_grouping, series_with
from viewer.data.analysis.live.groupings import grouping
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.names import tell_apart, with_module
from viewer.data.analysis.pauses.metrics import time_by_cause
from viewer.data.analysis.pauses.stops import PauseFilter, pauses
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import CostColumns, Costs, read_costs, sampling_step, whole_run_allocation
from viewer.data.analysis.stacks.folding import on_own_code
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Amounts, Mask, Rows
from viewer.data.arrays import Interner, count_by, pick, sum_by
from viewer.data.run import Run

#: The measure and unit of each column of costs. Of two for one measure, the first that is recorded is used.
_COST_MEASURES = {
    "bytes": ("allocated", "bytes"),
    "words": ("allocated", "words"),
    "objects": ("objects", "count"),
    "seconds": ("time", "seconds"),
}


class Measured(NamedTuple):
    """One measure of one run."""

    values: Amounts  # by row, and NaN where the run lacks the row
    unit: str
    step: float = 0  # what one sample stands for, if the values are scaled up from samples
    cutoff: float = 0  # the most that a row can have which the run does not list

    @property
    def bounds(self) -> RowBounds:
        return RowBounds.of_listed(np.nan_to_num(self.values), self.cutoff)

    def of_census(self, recorded: Census) -> "Measured":
        """Return these peaks with the sampling and the cutoff of the census that they are from."""
        return self._replace(step=recorded.sampling_step, cutoff=float(recorded.cutoffs.max()))


@dataclass
class Matched:
    """The rows of both runs, with each run's amounts by measure: peak_live, allocated, time and others."""

    by: str  # "procedure", "path", the noun of a census's bands, or what pauses are grouped by
    dimension: str  # of the subjects or pauses that its rows stand for
    names: list[str]
    old: dict[str, Measured] = field(default_factory=dict)
    new: dict[str, Measured] = field(default_factory=dict)
    parent: Rows | None = None
    row_of_id: list[Rows] = field(default_factory=list)  # for each run, the row of each procedure or node
    note: str = ""  # what its amounts leave out

    @property
    def measures(self) -> list[str]:
        """Those that both runs record, in one unit."""
        return [key for key, old in self.old.items() if key in self.new and self.new[key].unit == old.unit]

    def change(self, measure: str) -> Amounts:
        return np.asarray(np.nan_to_num(self.new[measure].values) - np.nan_to_num(self.old[measure].values))

    def is_chance(self, measure: str) -> Mask:
        """Return which rows change by no more than sampling alone explains."""
        sides = self.old[measure], self.new[measure]
        noise = np.hypot(*(sampling_noise(np.nan_to_num(side.values), side.step) for side in sides))
        return np.asarray(np.abs(self.change(measure)) <= noise)

    def amounts(self, values: Amounts, rows: Rows, unit: str) -> Measured:
        """Return the sums of one run's values by their matched rows. A row of -1 is left out."""
        sums = sum_by(rows, values, len(self.names))
        is_present = count_by(rows, len(sums)) > 0
        return Measured(np.where(is_present, sums, np.nan), unit)

    def add_costs(self, side: dict[str, Measured], run: Run, costs: Costs, values: CostColumns, rows: Rows) -> None:
        """Add to one run's side the `values`, which are the self costs or the totals of `costs`."""
        for column, (measure, unit) in _COST_MEASURES.items():
            if column in values:
                amounts = self.amounts(values[column][: len(rows)], rows, unit)
                side.setdefault(measure, amounts._replace(step=sampling_step(run, costs.profile, column)))


def _match_procedures(old: Run, new: Run) -> tuple[list[str], list[Rows]]:
    """Return the names of the procedures of both runs, and for each run the row of each of its ids."""
    rows, both = Interner[tuple[str, str]](), (code.procedures(old), code.procedures(new))
    by_module = all(any(known.module) for known in both)
    modules: dict[str, set[str]] = defaultdict(set)
    for known in both if by_module else ():
        for name, module in zip(known.name, known.module, strict=True):
            modules[name] |= {module} if module else set()

    def row_of(name: str, module: str | None) -> int:
        if len(modules[name]) == 1:  # A file that gives no module means the one procedure of that name.
            [module] = modules[name]
        return rows[name, module if module and by_module else ""] if name else -1

    row_of_id = [np.array(list(map(row_of, known.name, known.module)), int) for known in both]
    return tell_apart([name for name, _ in rows], (module for _, module in rows), with_module), row_of_id


@cached
def by_procedure(old: Run, new: Run) -> Matched:
    """Return self costs by procedure."""
    names, row_of_id = _match_procedures(old, new)
    matched = Matched("procedure", "procedure", names, row_of_id=row_of_id)
    for run, rows, side in zip((old, new), row_of_id, (matched.old, matched.new), strict=True):
        if recorded := series_with(run, Selection(), "procedure"):
            live = self_live(recorded, pick(rows, recorded.bands["procedure"], missing=-1), len(names))
            present = np.unique(rows[rows >= 0])
            peaks = live.peaks(slice(0, len(recorded.times)))
            side["peak_live"] = matched.amounts(peaks[present], present, recorded.unit).of_census(recorded)
        for costs in (read_costs(run, "allocated", "procedure"), read_costs(run, "time", "procedure")):
            if costs and costs.profile.complete:
                matched.add_costs(side, run, costs, costs.self_costs, rows)
    return matched


@cached
def by_own_procedure(old: Run, new: Run) -> Matched:
    """Return the same rows with library frames charged to their callers, if both runs have the stacks for that."""
    has_stacks = all(code.call_tree(run) for run in (old, new))
    return by_procedure(on_own_code(old), on_own_code(new)) if has_stacks else by_procedure(old, new)


@cached
def differ_in_own_code(old: Run, new: Run) -> bool:
    """Return whether a procedure of both runs is charged to its callers in only one of them."""
    if not all(code.call_tree(run) for run in (old, new)):
        return False
    old_rows, new_rows = by_procedure(old, new).row_of_id
    is_folded_in_old, is_folded_in_new = own_code(old).folded, own_code(new).folded
    folded_only_in_new = np.intersect1d(old_rows[~is_folded_in_old], new_rows[is_folded_in_new])
    folded_only_in_old = np.intersect1d(old_rows[is_folded_in_old], new_rows[~is_folded_in_new])
    return bool((folded_only_in_new >= 0).any() or (folded_only_in_old >= 0).any())  # -1 stands for no row.


@cached
def by_path(old: Run, new: Run) -> Matched | None:
    """Return totals by stack, if both runs have a tree."""
    trees = code.call_tree(old), code.call_tree(new)
    if not all(trees):
        return None
    names, row_of_id = _match_procedures(old, new)
    paths, row_of_node = Interner[tuple[int, int]](), list[Rows]()  # by parent and name
    for tree, name_of_id in zip(trees, row_of_id, strict=True):
        path_rows: list[int] = []
        for parent, name in zip(tree.parent.tolist(), name_of_id[tree.procedure].tolist(), strict=True):
            path_rows.append(paths[path_rows[parent] if parent >= 0 else -1, name])
        row_of_node.append(np.array(path_rows))
    matched = Matched("path", "node", [names[name] for _, name in paths], row_of_id=row_of_node)
    matched.parent = np.array([parent for parent, _ in paths])
    for run, tree, rows, side in zip((old, new), trees, row_of_node, (matched.old, matched.new), strict=True):
        if recorded := series_with(run, Selection(), "node"):
            nodes = np.maximum(recorded.bands["node"], 0) if len(tree.roots) == 1 else recorded.bands["node"]
            peaks = total_live(recorded, tree, nodes, rows, len(paths)).peaks(slice(0, len(recorded.times)))
            side["peak_live"] = matched.amounts(peaks[np.unique(rows)], np.unique(rows), recorded.unit).of_census(
                recorded
            )
        for costs in filter(None, (read_costs(run, "allocated", "node"), read_costs(run, "time", "node"))):
            matched.add_costs(side, run, costs, costs.totals, rows)
    return matched


def by_shown_path(old: Run, new: Run, *, all_frames: bool) -> Matched | None:
    """Return totals by stack: of all frames, or with library frames charged to their callers."""
    return by_path(old, new) if all_frames else by_path(on_own_code(old), on_own_code(new))


@cached
def by_type(old: Run, new: Run) -> Matched:
    """Return peaks and allocation by type, or by whatever bands both runs have instead."""
    listed: list[dict[str, tuple[list[str], Measured]]] = [{}, {}]  # each run's own names and amounts, by measure
    nouns, dimension = [], "type"
    for run, side in zip((old, new), listed, strict=True):
        groups = listed_grouping(run, Selection())
        # Stacks and addresses are no names; their procedures are compared instead.
        if groups and (groups.dimension == "type" or not groups.census.records("procedure")):
            side["peak_live"] = groups.names, Measured(groups.peaks, groups.census.unit).of_census(groups.census)
            nouns.append(groups.noun)
            dimension = groups.dimension
        if costs := whole_run_allocation(run, "type"):
            order = np.argsort(costs.type_names)
            step = sampling_step(run, costs.profile, costs.unit)
            side["allocated"] = (
                sorted(costs.type_names),
                Measured(costs.self_costs[costs.unit][order], costs.unit, step),
            )
    names = list(dict.fromkeys(name for side in listed for own_names, *_ in side.values() for name in own_names))
    matched = Matched(nouns[0] if nouns else "type", dimension, names)
    row_of_name = {name: row for row, name in enumerate(names)}
    for side, amounts in zip(listed, (matched.old, matched.new), strict=True):
        for measure, (own_names, own) in side.items():
            rows = np.array([row_of_name[name] for name in own_names])
            amounts[measure] = own._replace(values=matched.amounts(own.values, rows, own.unit).values)
    if len(set(nouns)) > 1:
        del matched.old["peak_live"]
    return matched


@cached
def by_owner(old: Run, new: Run) -> Matched:
    """Return peaks by owner. It has no measures unless both runs have heap graphs."""
    series = [series_with(run, Selection(), "owner") for run in (old, new)]
    sides = [grouping(run, each.id, "owner") for run, each in zip((old, new), series, strict=True) if each]
    if len(sides) < 2:
        return Matched("owner", "owner", [])
    row_of_name = Interner[str]()
    rows = [np.array([row_of_name[name] for name in groups.names]) for groups in sides]
    matched = Matched("owner", "owner", list(row_of_name))
    for groups, own_rows, side in zip(sides, rows, (matched.old, matched.new), strict=True):
        side["peak_live"] = matched.amounts(groups.peaks, own_rows, groups.census.unit)
    return matched


def counts_census_pauses(old: Run, new: Run) -> bool:
    """Return whether a difference counts the pauses with a census. It does unless both runs can tell them apart."""
    return not all("own_pause_time" in key_metrics(run) for run in (old, new))


@cached
def by_cause(old: Run, new: Run) -> Matched:
    """Return the time and number of pauses by reason, collector or kind, and under each by phase.

    It has the pauses of the tile of pause time, so it leaves out those with a census where the tile does.
    """
    sides = [(run, track) for run in (old, new) if (track := main_track(run)) and track.pauses]
    if len(sides) < 2:
        return Matched("reason", "reason", [])
    stops = [pauses(run, track.id) for run, track in sides]
    dimension = next((name for name in ("reason", "collector") if all(own.records(name) for own in stops)), "kind")
    with_censuses = counts_census_pauses(old, new)
    costs = [time_by_cause(run, PauseFilter(track.id, with_censuses=with_censuses), dimension) for run, track in sides]
    paths = sorted({path[:length] for side in costs for path in side for length in range(1, len(path) + 1)})
    row_of_path = {path: row for row, path in enumerate(paths)}
    matched = Matched(
        dimension, dimension, [path[-1] for path in paths], note="" if with_censuses else "without censuses"
    )
    matched.parent = np.array([row_of_path.get(path[:-1], -1) for path in paths], int)
    for (_, track), own_stops, own, side in zip(sides, stops, costs, (matched.old, matched.new), strict=True):
        figures = [own.get(path, (np.nan, np.nan, np.nan)) for path in paths]
        time, count, _ = np.array(figures, float).reshape(-1, 3).T
        if own_stops.records("duration"):
            side["pause_time"] = Measured(time, track.pause_unit)
        side["pauses"] = Measured(count, "count")
    return matched
