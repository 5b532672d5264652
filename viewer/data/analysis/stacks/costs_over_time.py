"""Allocation or sampled time in steps of time or in periods, by procedure, type or thread."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, columns, rows, strings
from viewer.data.analysis.metadata import thread_names, tracks
from viewer.data.analysis.selection import Range
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import CostFilter, condition, periods, profiles, read_costs, reading_times
from viewer.data.analysis.stacks.folded_run import FoldedRun
from viewer.data.array_types import Amounts, GroupIds, NodeIds, Rows, Times
from viewer.data.model.profile import MEASURE_COLUMNS, Measure, Profile
from viewer.data.model.track import Track
from viewer.data.run import Run

_STACKING_DIMENSIONS = ("procedure", "type", "thread")
_SAMPLES_PER_STEP = 25  # With fewer, the chart would show chance.
_FEWEST_STEPS, _MOST_STEPS = 10, 200


class StepCosts(NamedTuple):
    """Self costs as sparse rows. The last of `names` is for costs that belong to no group."""

    starts: Times  # of each step
    stops: Times
    unit: str
    names: list[str]
    step: Rows
    group: GroupIds
    node: NodeIds | None  # where stacks were recorded; -1 for a sample without one
    cost: Amounts
    estimated: bool = False


def timed_profiles(run: Run, measure: Measure, track: Track | None) -> dict[str, Profile]:
    """Return, by each dimension that it can be stacked by, a profile that says when on a track its costs arose."""
    timed = [
        profile
        for profile in profiles(run)
        if track and profile.records(measure) and _unit(profile, measure) != "ticks"
        if (profile.has("time") and profile.track == track.id) or (profile.has("period") and track.periods)
    ]
    return {by: profile for by in _STACKING_DIMENSIONS for profile in reversed(timed) if profile.has(by)}


def _unit(profile: Profile, measure: Measure) -> str:
    return next(name for name in MEASURE_COLUMNS[measure] if name in profile.columns)


@cached
def _group_names(run: Run, by: str) -> list[str]:
    """Return the names by id of procedure, string or thread."""
    if by == "thread":
        named = thread_names(run)
        return [*(named.get(thread, "") for thread in range(max(named, default=-1) + 1)), code.UNLISTED]
    return [*(code.procedures(run).unique_name if by == "procedure" else strings(run)), code.UNLISTED]


@cached_recent
def costs_in_steps(
    run: Run, profile: Profile, measure: Measure, by: str, wanted: CostFilter, span: Range, *, in_one: bool = False
) -> StepCosts:
    """Return the costs in steps of a span of time: between its readings, or else as many as its samples can fill.

    With `in_one`, samples make a single step, which is far quicker where only the totals are wanted.
    """
    where, parameters = condition(run, profile, CostFilter(span, (), wanted.types, wanted.code, wanted.thread))
    key, unit = "node" if by == "procedure" and profile.has("node") else by, _unit(profile, measure)
    rest = f"""coalesce({key}, -1) AS id, coalesce(sum({unit}), 0)::DOUBLE AS cost
        FROM private.{profile.table} WHERE {where} GROUP BY ALL"""
    if len(edges := _edges_at_readings(run, profile, span)) > 1:
        table = columns(run, f"SELECT time, {rest}", *parameters)
        table["step"] = np.searchsorted(edges, table["time"]) - 1
    elif in_one:
        table, edges = columns(run, f"SELECT 0 AS step, {rest}", *parameters), np.array([span.start, span.stop])
    else:
        [(samples,)] = rows(run, f"SELECT count(*) FROM private.{profile.table} WHERE {where}", *parameters)
        count = min(max(samples // _SAMPLES_PER_STEP, _FEWEST_STEPS), _MOST_STEPS)
        query = f"SELECT least(floor((time - ?) * ?), ?)::INTEGER AS step, {rest}"
        table = columns(run, query, span.start, count / (span.stop - span.start or 1), count - 1, *parameters)
        edges = np.linspace(span.start, span.stop, count + 1)
    names = _group_names(run, by)
    nodes = code.from_recorded(run, table["id"]) if key == "node" else None
    groups = table["id"] if nodes is None else code.call_tree(run).procedure[nodes].astype(int)
    groups = np.where(table["id"] < 0, len(names) - 1, groups)
    return StepCosts(edges[:-1], edges[1:], unit, names, table["step"], groups, nodes, table["cost"])


def _edges_at_readings(run: Run, profile: Profile, span: Range) -> Times:
    """Return the times of a profile's readings in a span, after that of the one before or the start of the run."""
    times = np.union1d(min(tracks(run)[span.track].start, span.start), reading_times(run, profile))
    first, stop = np.searchsorted(times, [span.start, span.stop], "right")
    return times[first - 1 : stop]


@cached
def costs_in_periods(run: Run, profile: Profile, by: str, track: int) -> StepCosts:
    """Return the allocation with each period as a step. What a period does not list is in the last group."""
    known, names, unit = periods(run, track), _group_names(run, by), _unit(profile, "allocated")
    query = f"""SELECT period, {by} AS id, coalesce({unit}, 0)::DOUBLE AS cost FROM private.costs
        WHERE profile = ? AND {by} IS NOT NULL AND period IN (SELECT period FROM private.periods WHERE track = ?)"""
    listed, every_step = columns(run, query, profile.id, track), np.arange(len(known["period"]))
    step = np.searchsorted(known["period"], listed["period"])
    totals = np.nan_to_num(known[unit]) if read_costs(run, "allocated", "period") and unit in known else 0
    rest = (totals - np.bincount(step, listed["cost"], len(every_step))).clip(0)
    group = np.concatenate([listed["id"], np.full(len(rest), len(names) - 1)]).astype(int)
    steps, costs = np.concatenate([step, every_step]), np.concatenate([listed["cost"], rest])
    recorded = StepCosts(known["start"], known["stop"], unit, names, steps, group, None, costs)
    return _charged_to_callers(run, recorded) if isinstance(run, FoldedRun) and by == "procedure" else recorded


def _charged_to_callers(run: FoldedRun, costs: StepCosts) -> StepCosts:
    """Return each folded procedure's costs split over its callers, in every step as they are over the whole run."""
    by_node = read_costs(run.unfolded, "allocated", "node")
    if by_node is None:
        return costs
    weights = by_node.self_costs[by_node.unit]
    recorded_procedure, charged_procedure = code.call_tree(run.unfolded).procedure, run.tree.procedure[run.moved]
    was_moved = (recorded_procedure != charged_procedure) & (weights > 0)
    folded_away = np.intersect1d(recorded_procedure[was_moved], costs.group)
    stays = ~np.isin(costs.group, folded_away)
    steps, groups, amounts = [costs.step[stays]], [costs.group[stays]], [costs.cost[stays]]
    for procedure in folded_away:
        own_rows, own_nodes = costs.group == procedure, recorded_procedure == procedure
        by_caller = np.bincount(charged_procedure[own_nodes], weights[own_nodes])
        for caller in np.flatnonzero(by_caller):
            steps.append(costs.step[own_rows])
            groups.append(np.full(own_rows.sum(), caller))
            amounts.append(costs.cost[own_rows] * by_caller[caller] / by_caller.sum())
    step, group, cost = map(np.concatenate, (steps, groups, amounts))
    return costs._replace(step=step, group=group, cost=cost, estimated=len(folded_away) > 0)
