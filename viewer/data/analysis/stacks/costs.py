"""Allocation, time and entries, by node, procedure, module or type. `read_costs` is the only way to them."""

from dataclasses import dataclass, field, replace

import numpy as np

from viewer.data.analysis.bounds import RowBounds
from viewer.data.analysis.database import cached, cached_recent, columns, rows, string_id, strings
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.selection import Range, Scope, Selection, Subject
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.folded_run import FoldedRun
from viewer.data.analysis.stacks.time_blocks import SampleSums, block_length, sums_in_range
from viewer.data.array_types import Amounts, Columns, Identities, Mask, NodeIds, Rows, StringIds, Times
from viewer.data.arrays import with_last
from viewer.data.model.profile import MEASURE_COLUMNS, Measure, Profile, best_profile
from viewer.data.run import Run

#: Values by row, under their column's name in the table of costs: "bytes", "seconds".
CostColumns = dict[str, Amounts]

#: A profiler that misses more than this share of a run or range, and this many seconds of a run, did not record it.
_MAY_MISS_SHARE, _MAY_MISS_SECONDS = 0.1, 2
_PRINTED_PRECISION = 1e-7  # of a period's total, which has eight digits


@dataclass(frozen=True)
class CostFilter:
    """The part of a selection that costs can follow."""

    range: Range | None = None
    drill: tuple[Subject, ...] = ()  # for a list of code: where the tree is rooted
    types: tuple[Subject, ...] = ()  # for a list of code: what it allocated
    code: tuple[Subject, ...] = ()  # for a list of types: who allocated them, callees included
    thread: int | None = None

    @staticmethod
    def of(selection: Selection, by: str) -> "CostFilter":
        if by == "type":
            allocators = tuple(subject for subject in selection.all_subjects if subject.is_code)
            return CostFilter(selection.range, code=allocators, thread=selection.thread)
        types = tuple(subject for subject in selection.narrowing if subject.dimension == "type")
        return CostFilter(selection.range, () if by == "node" else selection.code_drill, types, thread=selection.thread)


@dataclass
class Costs:
    """One measure by row. A list of procedures or modules, and an incomplete one of types, ends in `UNLISTED`."""

    profile: Profile
    followed: CostFilter  # as much of the filter as the profile has dimensions for
    self_costs: CostColumns
    totals: CostColumns = field(default_factory=dict)  # with callees, where stacks or calls were recorded
    totals_estimated: bool = False
    whole: dict[str, float] = field(default_factory=dict)  # of all rows, whatever the drill
    type_names: list[str] = field(default_factory=list)
    bounds: dict[str, RowBounds] = field(default_factory=dict)  # of the self costs, if only the largest rows are listed
    recorded: str = ""  # the part of the run or range that it covers, in words, if that is not all

    @property
    def scope(self) -> Scope:
        if self.recorded:
            return Scope("recorded", self.recorded, self.profile.estimated)
        kind = "range" if self.followed.range else "run" if self.profile.complete else "periods"
        return Scope(kind, estimated=self.profile.estimated)

    @property
    def total_scope(self) -> Scope:
        return self.scope._replace(estimated=self.totals_estimated)

    @property
    def unit(self) -> str:
        """The column that says most: bytes before words before objects."""
        return next(iter(self.self_costs))


@cached
def profiles(run: Run) -> list[Profile]:
    query = "SELECT track, estimated, complete, profile, dimensions, columns FROM private.profiles ORDER BY profile"
    return [Profile({}, *row) for row in rows(run, query)]


def read_costs(run: Run, measure: Measure, by: str, wanted: CostFilter | None = None) -> Costs | None:
    """Return a measure `by` node, procedure, module, type, period or frame, from the one profile that suits it best.

    None means that no profile has that dimension. What the profile cannot follow of the filter is ignored.
    """
    wanted, dimension = wanted or CostFilter(), "procedure" if by == "module" else by
    clock = _clock_dimension(run, wanted.range)
    needs: dict[str, object] = {
        clock: wanted.range,
        "type": wanted.types,
        "node": wanted.drill,
        "procedure": wanted.code,
    }
    if isinstance(run, FoldedRun) and by in ("procedure", "module"):  # Only stacks say who the callers were.
        needs["node"] = True
    needs["thread"] = wanted.thread is not None
    candidates = profiles(run)
    if clock == "time" and wanted.range:  # Each process has a profile on its own clock.
        candidates = [profile for profile in candidates if profile.track in (None, wanted.range.track)]
    profile = best_profile(candidates, measure, dimension, [name for name, part in needs.items() if part])
    if profile is None:
        return None
    followed = CostFilter(
        wanted.range if profile.has(clock) else None,
        wanted.drill if profile.has("node") else (),
        wanted.types if profile.has("type") else (),
        wanted.code if profile.has("procedure") else (),
        wanted.thread if profile.has("thread") else None,
    )
    costs, recorded = _read(run, profile, measure, by, followed), _recorded_part(run, profile, followed.range)
    return replace(costs, recorded=recorded) if recorded else costs


def _recorded_part(run: Run, profile: Profile, span: Range | None) -> str:
    """Return in words when the profiler ran, if it missed a good part of the run or range.

    An importer gives those times in the metadata `sampled_from` and `sampled_to`.
    """
    values = metadata(run).values
    if "sampled_from" not in values or profile.track not in tracks(run):
        return ""
    track, first, last = tracks(run)[profile.track], float(values["sampled_from"]), float(values["sampled_to"])

    def missed(start: float, stop: float) -> float:
        return stop - start - max(min(stop, last) - max(start, first), 0)

    start, stop = (max(span.start, track.start), min(span.stop, track.stop)) if span else (track.start, track.stop)
    if missed(track.start, track.stop) <= _MAY_MISS_SECONDS or missed(start, stop) <= _MAY_MISS_SHARE * (stop - start):
        return ""
    if stop <= first or last <= start:
        return "not recorded then"
    return f"{track.elapsed(max(start, first))} to {track.elapsed(min(stop, last))}"


@cached
def sampling_step(run: Run, profile: Profile, column: str) -> float:
    """Return how much of a column of costs one sample stands for, or 0 if the column is counted in full."""
    if column == "seconds" and "ticks" in profile.columns:
        query, source = "SELECT sum(seconds) / nullif(sum(ticks), 0) FROM private.costs WHERE profile = ?", profile
    elif column != "bytes" or not profile.estimated:
        return 0
    elif step := rows(run, "SELECT max(sampling_step) FROM private.series")[0][0]:
        return float(step)
    elif timed := best_profile(profiles(run), "allocated", "time"):
        # Samples differ in weight, and the heavy ones make most of the noise. The very heaviest may be first samples.
        query = f"""WITH samples AS (SELECT bytes::DOUBLE AS weight FROM private.{timed.table} WHERE profile = ?)
            SELECT sum(weight * weight) / nullif(sum(weight), 0) FROM samples
            WHERE weight <= (SELECT quantile_disc(weight, 0.99) FROM samples)"""
        source = timed
    else:
        return 0
    return float(rows(run, query, source.id)[0][0] or 0)


def _clock_dimension(run: Run, span: Range | None) -> str:
    """Return the dimension that a range can select by, if any."""
    if span and span.track in tracks(run) and tracks(run)[span.track].periods:
        return "period"
    return "time" if span and any(profile.track == span.track for profile in profiles(run)) else ""


def _read(run: Run, profile: Profile, measure: Measure, by: str, followed: CostFilter) -> Costs:
    # The whole run's costs are read once, however many ranges come and go.
    read = _read_whole_run if followed == CostFilter() else _read_filtered
    return read(run, profile, measure, by, followed)


def _compute(run: Run, profile: Profile, measure: Measure, by: str, followed: CostFilter) -> Costs:
    if by == "node":
        return _by_node(run, profile, measure, followed)
    if by in ("period", "frame"):
        return Costs(profile, followed, _sums(run, profile, measure, by, followed))
    if by != "type" and profile.has("node"):
        return _merged_over_stacks(run, _read(run, profile, measure, "node", replace(followed, drill=())), by, followed)
    costs = (_by_type if by == "type" else _by_procedure)(run, profile, measure, by, followed)
    if not profile.complete:
        _add_unlisted_rest(run, costs, measure)
        costs.bounds = {name: _bounds(run, costs, measure, by, name) for name in costs.self_costs}
    costs.whole = {name: float(values.sum()) for name, values in costs.self_costs.items()}
    return costs


_read_whole_run = cached(_compute)
_read_filtered = cached_recent(_compute)


def _sums(run: Run, profile: Profile, measure: Measure, key: str, followed: CostFilter, size: int = 0) -> CostColumns:
    """Return the sums of a measure's columns, and of its printed totals, indexed by the ids of one dimension."""
    names = [prefix + name for prefix in ("", "total_") for name in MEASURE_COLUMNS[measure]]
    names = [name for name in names if name in profile.columns]
    # Only a profile of samples has many rows for each id. Any other is quicker to fetch as it is.
    grouped = len(profile.dimensions) > 1
    values = ", ".join(f"{'sum' * grouped}({name})::DOUBLE AS {name}" for name in names)
    selected, source = f"{key} AS id, {values}", f"FROM private.{profile.table} WHERE {key} IS NOT NULL"
    if followed.range and _is_of_samples(run, profile) and (length := block_length(run, profile)):
        where, parameters = condition(run, profile, replace(followed, range=None))
        query = SampleSums(selected, f"{source} AND {where}", tuple(parameters))
        table = sums_in_range(run, query, followed.range, length)
    else:
        where, parameters = condition(run, profile, followed)
        table = columns(run, f"SELECT {selected} {source} AND {where} {'GROUP BY id' * grouped}", *parameters)
    # A period that lists nothing has not allocated nothing.
    sums = table if key == "period" else {name: np.nan_to_num(values) for name, values in table.items()}
    return {name: np.bincount(table["id"], sums[name], size).astype(float, copy=False) for name in names}


def _is_of_samples(run: Run, profile: Profile) -> bool:
    """Return whether each row is a cost at a time of its own."""
    return profile.has("time") and not profile.has("period") and not len(reading_times(run, profile))


@cached
def reading_times(run: Run, profile: Profile) -> Times:
    """Return the times of the censuses with which a profile was read, each row being the rise since the one before.

    A profile whose rows have times of their own has none.
    """
    censuses = "SELECT DISTINCT time FROM private.samples JOIN private.series USING (series) WHERE track = $1"
    times = columns(run, censuses, profile.track, order_by="time")["time"]
    others = f"FROM private.{profile.table} WHERE profile = $2 AND time NOT IN ({censuses}) LIMIT 1"
    return times if len(times) and not rows(run, others, profile.track, profile.id) else times[:0]


def condition(run: Run, profile: Profile, followed: CostFilter) -> tuple[str, list[object]]:
    """Return SQL, with its parameters, for the rows of a profile that a filter lets through."""
    conditions, parameters = ["profile = ?"], list[object]([profile.id])

    def among(column: str, ids: Rows) -> None:
        # As one text, since DuckDB is slow to take a long list from Python.
        conditions.append(f"{column} IN (SELECT unnest(?::INTEGER[]))")
        parameters.append(str(ids.tolist()))

    if profile.has("period") and (followed.range or not profile.complete):
        among("period", _period_ids(run, followed.range))
    elif followed.range:
        is_rise = len(reading_times(run, profile))  # It was allocated before its time, and not from then on.
        conditions.append("time > ? AND time <= ?" if is_rise else "time >= ? AND time < ?")
        parameters += [followed.range.start, followed.range.stop]
    if followed.thread is not None:
        among("thread", np.array([followed.thread]))
    for subject in followed.types:
        ids = [string_id(run, name) for name in subject.without or [subject.name]]
        among("type NOT" if subject.without else "type", np.array([-1, *(id_ for id_ in ids if id_ is not None)]))
    for subject in (subject for subject in followed.code if not subject.without):
        if profile.has("node"):
            under = code.nodes_under(run, subject)
            among("node", np.flatnonzero(under[run.moved] if isinstance(run, FoldedRun) else under))
        else:
            among("procedure", np.flatnonzero(code.procedures(run).of_subject(subject)))
    return " AND ".join(conditions), parameters


def _split_totals(sums: CostColumns) -> tuple[CostColumns, CostColumns]:
    printed = {name.removeprefix("total_"): values for name, values in sums.items() if name.startswith("total_")}
    return {name: values for name, values in sums.items() if not name.startswith("total_")}, printed


def _by_node(run: Run, profile: Profile, measure: Measure, followed: CostFilter) -> Costs:
    tree = code.call_tree(run)
    if isinstance(run, FoldedRun):
        self_costs, printed = _folded_self_costs(run, profile, measure, followed), CostColumns()
    else:
        self_costs, printed = _split_totals(_sums(run, profile, measure, "node", followed, len(tree)))
    # Printed totals are used as they are, since rounded self costs do not add up to them. Entries have no totals.
    summed = self_costs if measure != "entries" else {}
    totals = {name: printed[name] if name in printed else tree.totals(values) for name, values in summed.items()}
    whole = {name: float(values[tree.roots].sum()) for name, values in totals.items()}
    return Costs(profile, followed, self_costs, totals, profile.estimated, whole)


def _folded_self_costs(run: FoldedRun, profile: Profile, measure: Measure, followed: CostFilter) -> CostColumns:
    """Return the costs by folded node. A caller takes over its callee's costs, but not its count of entries."""
    recorded, _ = _split_totals(_sums(run, profile, measure, "node", followed, len(run.moved)))
    counted = run.tree.procedure[run.moved] == code.call_tree(run.unfolded).procedure if measure == "entries" else 1
    return {name: np.bincount(run.moved, values * counted, len(run.tree)) for name, values in recorded.items()}


def _merged_over_stacks(run: Run, by_node: Costs, by: str, followed: CostFilter) -> Costs:
    """Return costs by procedure or module. A recursive call counts once in the totals."""
    row, count = code.rows_of_nodes(run, by, followed.drill), len(code.flat_list(run, by).names)

    def merged(costs: CostColumns, nodes: NodeIds) -> CostColumns:
        return {name: np.bincount(row[nodes], values[nodes], count) for name, values in costs.items()}

    has_costs = np.logical_or.reduce([values != 0 for values in by_node.self_costs.values()])  # Few inner nodes do.
    self_costs = merged(by_node.self_costs, np.flatnonzero((row >= 0) & has_costs))
    totals = merged(by_node.totals, code.outermost_of_rows(run, by, followed.drill))
    return replace(by_node, followed=followed, self_costs=self_costs, totals=totals)


def _by_procedure(run: Run, profile: Profile, measure: Measure, by: str, followed: CostFilter) -> Costs:
    """Return costs that were counted by procedure. Their totals are estimates, from the calls."""
    flat = code.flat_list(run, by)
    sums = _sums(run, profile, measure, "procedure", followed, len(flat.row_of_procedure))
    by_row = {name: np.bincount(flat.row_of_procedure, values, len(flat.names)) for name, values in sums.items()}
    self_costs, printed = _split_totals(by_row)
    costs = Costs(profile, followed, self_costs, printed, totals_estimated=True)
    if by == "module":  # A module's total is not the sum of its procedures', which may call each other.
        by_node = read_costs(run, measure, "node") if printed else None
        costs.totals = _merged_over_stacks(run, by_node, by, followed).totals if by_node else {}
    return costs


@cached
def _types_in(run: Run, profile: Profile) -> StringIds:
    query = f"""SELECT type FROM private.{profile.table} WHERE profile = ? AND type IS NOT NULL
        GROUP BY type ORDER BY min(rowid)"""
    return columns(run, query, profile.id)["type"]


def _by_type(run: Run, profile: Profile, measure: Measure, by: str, followed: CostFilter) -> Costs:
    ids = _types_in(run, profile)
    names = [strings(run)[id_] for id_ in ids] + [code.UNLISTED] * (not profile.complete)
    sums = _sums(run, profile, measure, by, followed, len(strings(run)))
    self_costs = {name: np.pad(values[ids], (0, len(names) - len(ids))) for name, values in sums.items()}
    return Costs(profile, followed, self_costs, type_names=names)


def _add_unlisted_rest(run: Run, costs: Costs, measure: Measure) -> None:
    """A period lists only its largest rows, so what is left of its total goes in the last row."""
    if by_period := read_costs(run, measure, "period"):
        periods = _period_ids(run, costs.followed.range)
        for name, values in costs.self_costs.items():
            values[-1] = max(np.nansum(by_period.self_costs.get(name, periods * 0)[periods]) - values.sum(), 0)


def _bounds(run: Run, costs: Costs, measure: Measure, by: str, name: str) -> RowBounds:
    """Return what each row of a column can be. A period that does not list a row may still have some of it."""
    key, listed = "type" if by == "type" else "procedure", costs.self_costs[name]
    where, parameters = condition(run, costs.profile, costs.followed)
    size = "words" if name == "objects" and "words" in costs.self_costs else name  # Each object has a word or more.
    query = f"""SELECT period, {key} AS id, coalesce({name}, 0)::DOUBLE AS cost, {size}::DOUBLE AS size
        FROM private.costs WHERE {key} IS NOT NULL AND {where}"""
    table, inside = columns(run, query, *parameters), _period_ids(run, costs.followed.range)
    count = int(inside.max(initial=-1)) + 1
    by_period, totals = read_costs(run, measure, "period"), np.full(count, np.inf)
    if by_period and name in by_period.self_costs:
        totals[inside] = np.nan_to_num(by_period.self_costs[name][inside], nan=np.inf)
    rest = totals - np.bincount(table["period"], table["cost"], count)
    cutoffs = np.where(rest < totals * _PRINTED_PRECISION, 0, rest)
    if by == "module":  # Any number of its procedures may be among the rest.
        unlisted = np.full(len(listed), cutoffs[inside].sum())
    else:
        np.fmin.at(cutoffs, table["period"], table["size"])
        ids = _types_in(run, costs.profile) if by == "type" else np.arange(len(listed) - 1)
        where_listed = np.bincount(table["id"], cutoffs[table["period"]], int(ids.max(initial=0)) + 1)
        unlisted = with_last(cutoffs[inside].sum() - where_listed[ids], 0)
    unlisted[-1] = 0
    return RowBounds(listed, listed + unlisted.round())


@cached
def periods(run: Run, track: int) -> Columns:
    """Return a track's periods in order, with the columns of their allocation. What is unknown is NaN."""
    query = """SELECT period, label, coalesce(start, 0) AS start, coalesce(stop, start, 0) AS stop,
        COLUMNS('gc_')::DOUBLE FROM private.periods WHERE track = ? ORDER BY period"""
    # A list of a period's largest rows is no total, and reading it would need the periods themselves.
    totals = best_profile(profiles(run), "allocated", "period")
    table = columns(run, query, track)
    allocated = read_costs(run, "allocated", "period") if totals and totals.complete else None
    table |= {name: np.full(len(table["period"]), np.nan) for name in ("words", "objects")}
    return table | {
        name: values[table["period"]] for name, values in (allocated.self_costs if allocated else {}).items()
    }


def periods_in(run: Run, track: int, span: Range | None) -> Mask:
    """Return which of a track's periods are in a range. A period belongs to the range that holds its middle."""
    table = periods(run, track)
    if span and span.period is not None:
        return np.asarray(table["period"] == span.period)
    middle = (table["start"] + table["stop"]) / 2
    return np.asarray((middle >= span.start) & (middle <= span.stop)) if span else np.ones(len(middle), bool)


def cuts_a_period(run: Run, track: int, span: Range | None) -> bool:
    """Return whether an edge of a range lies inside a period, whose figures cannot be split."""
    if span is None or span.period is not None:
        return False
    table = periods(run, track)
    return any(((table["start"] < edge) & (edge < table["stop"])).any() for edge in (span.start, span.stop))


def _period_ids(run: Run, span: Range | None) -> Identities:
    """With no range, they are those of the first run in the log."""
    track = span.track if span else next(track.id for track in tracks(run).values() if track.periods)
    return np.asarray(periods(run, track)["period"][periods_in(run, track, span)])


def whole_run_allocation(run: Run, by: str) -> Costs | None:
    """Return the allocation by procedure or by type, if it is complete and not nil."""
    costs = read_costs(run, "allocated", by)
    return costs if costs and costs.profile.complete and costs.self_costs[costs.unit].any() else None
