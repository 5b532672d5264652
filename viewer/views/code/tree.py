"""The tree of stacks or call paths, or for a run without procedures, pause time by reason and phase."""

import numpy as np

from viewer.data.analysis import code
from viewer.data.analysis.advice import advise
from viewer.data.analysis.database import cached_recent, string_id
from viewer.data.analysis.names import matches, short_source
from viewer.data.analysis.pause_metrics import time_by_cause
from viewer.data.analysis.pauses import PauseFilter, pauses
from viewer.data.analysis.selection import Scope, Selection, Subject, setting
from viewer.data.arrays import Array, ratio
from viewer.data.model.track import Track
from viewer.data.model.tree import children_finder
from viewer.data.run import Run
from viewer.views.code import common
from viewer.views.colours import colours
from viewer.views.content import Column, Content, Lazy, Outline, Table, Target
from viewer.views.cost_columns import main_cost, row_tip, self_and_total, sort_key, zero_cost_rows

_MATCHES_OPENED = 12
_COLOURED = 0.005  # of the largest live size: a node with less gets no swatch
_PASSES_ON = 0.005  # a node whose self cost is under this share of its total merely passes it on


def call_tree(run: Run, selection: Selection) -> Content:
    tree, known, palette = code.call_tree(run), code.procedures(run), colours(run)
    self_costs, totals, entries = common.code_columns(run, selection, "node")
    main_self, main_total, zero_cost = main_cost(self_costs), main_cost(totals), zero_cost_rows(totals, len(tree))
    tops, included = (
        code.drilled_subtree(run, selection.code_drill).tops,
        _included(run, selection.code_drill, selection.search),
    )
    with_bars = [(own.numbers, total.numbers) for own, total in zip(self_costs, totals, strict=True) if own.bar]
    outline = Outline(
        tree.parent,
        children=lambda node: tops if node < 0 else tree.children(node),
        opened=_opened(run, selection, included, main_self, main_total),
        passes=lambda node: all(own[node] <= _PASSES_ON * total[node] for own, total in with_bars),
    )

    def text(key: str, title: str, values: Array) -> Column:
        return Column(
            key, title, "text", Lazy(len(tree), lambda node: values[tree.procedure[node]]), shown=key == "name"
        )

    name = text("name", "Name" if selection.display.tree_self else "Name (costs include callees)", known.name)
    name.rank = lambda: np.argsort(np.argsort(known.name.astype(str)))[tree.procedure]
    path = Column("path", "Path", "text", Lazy(len(tree), lambda node: code.node_path(run, node)), shown=False)
    columns = [name, text("module", "Module", known.module), text("src", "Source", known.src), path]
    columns += self_and_total(self_costs, totals, selection.display.tree_self) + entries
    columns += common.id_columns(tree)
    table = Table(columns, included, None if selection.search else zero_cost, sort_key(columns), outline)
    if main_self and main_self.bar == "live":
        has_band = main_self.numbers > main_self.numbers.max() * _COLOURED
        table.colour = lambda node: palette.get(known.unique_name[tree.procedure[node]]) if has_band[node] else None
    if (subject := selection.code) and subject.dimension == "node":
        table.selected = subject.id
    elif subject:
        nodes = code.nodes_of(run, subject)
        table.selected = next(iter(_heaviest(main_total, nodes if included is None else nodes & included, 1)), None)
    table.detail = lambda node: _place(known, tree.procedure[node])
    table.target = lambda node: common.code_target(
        code.node_subject(run, node), common.procedure_tip(run, table, node, int(tree.procedure[node]))
    )
    estimated = any(column.scope and column.scope.estimated for column in columns)
    switches, hint = [common.costs_switch(selection, "tree_self")], common.unnarrowed_hint(run, selection)
    return Content("tree", common.code_title(run), "~ estimated" * estimated, table, switches=switches, hint=hint)


def _place(known: code.Procedures, procedure: int) -> str | None:
    """Return a procedure's file and line, or else its module, unless its name already says that."""
    module = known.module[procedure]
    return short_source(known.src[procedure]) or (
        module if module and not known.name[procedure].startswith(module) else None
    )


@cached_recent
def _included(run: Run, drill: tuple[Subject, ...], search: str) -> Array | None:
    """Return the nodes under the drill that match the search or lead to a match; None for all."""
    tree, inside = code.call_tree(run), code.drilled_subtree(run, drill).inside
    if search:
        return np.asarray(
            inside & (tree.totals(code.matching_procedures(run, search)[tree.procedure].astype(np.int32)) > 0)
        )
    return inside if drill else None


def _opened(run: Run, selection: Selection, among: Array | None, own: Column | None, total: Column | None) -> list[int]:
    """Return the node that costs most itself, or the matches of a search that cost most with their callees."""
    tree = code.call_tree(run)
    if selection.search and among is not None:
        return _heaviest(
            total, among & code.matching_procedures(run, selection.search)[tree.procedure], _MATCHES_OPENED
        )
    opened = _heaviest(own, among, 1)
    # A root that costs most itself would otherwise stay closed.
    if opened and opened[0] in code.drilled_subtree(run, selection.code_drill).tops:
        opened += tree.children(opened[0])[:1].tolist()
    return opened


def _heaviest(column: Column | None, among: Array | None, most: int) -> list[int]:
    if among is None:
        return [int(column.numbers.argmax())] if column else []
    nodes = np.flatnonzero(among)
    if column and len(nodes):
        weights = -column.numbers[nodes]
        top = np.argpartition(weights, min(most, len(nodes)) - 1)[:most]
        nodes = nodes[top[np.lexsort((top, weights[top]))]]
    return list(nodes[:most].tolist())


def pause_causes(run: Run, track: Track, selection: Selection) -> Content:
    stops, wanted = pauses(run, track.id), PauseFilter.of(selection, track.id)._replace(only=None)
    dimension, timed = next(filter(stops.records, ("reason", "collector")), "kind"), stops.records("duration")
    costs = time_by_cause(run, wanted, dimension)
    paths = sorted({path[:length] for path in costs for length in range(1, len(path) + 1)})
    row_of_path = {path: row for row, path in enumerate(paths)}
    parent = np.array([row_of_path.get(path[:-1], -1) for path in paths], int)
    time, count, longest = np.array([costs.get(path, (None,) * 3) for path in paths], float).reshape(-1, 3).T
    scope = Scope("range" if wanted.range else "run", estimated=track.coarse)
    key, title = dimension, dimension.capitalize()
    key, title = (f"{key}_and_phase", f"{title} and phase") if (parent >= 0).any() else (key, title)
    columns = [
        Column(key, title, "text", [path[-1] for path in paths]),
        Column("path", "Path", "text", [" > ".join(path) for path in paths], shown=False),
        Column("time", "Time", track.pause_unit, time, scope, "time", shown=timed),
        Column("share", "Share", "share", ratio(time, float(np.nansum(time[parent < 0]))), scope, shown=timed),
        Column("pauses", "Pauses", "count", count, scope, None if timed else "time"),
        Column("longest", "Longest", track.pause_unit, longest, scope, shown=timed),
    ]
    table = Table(columns, sort="time" if timed else "pauses")
    if selection.search:
        hits = [paths[row] for row in np.flatnonzero(matches((path[-1] for path in paths), selection.search))]
        table.included = np.array([any(hit[: len(path)] == path for hit in hits) for path in paths], bool)
    top_phase_time = np.where([len(path) == 2 for path in paths], np.nan_to_num(time), -1)
    table.outline = Outline(
        parent, children_finder(parent), [int(top_phase_time.argmax())] if (parent >= 0).any() else []
    )
    if (only := selection.pause_filter) and only.dimension == dimension:
        table.selected = row_of_path.get((only.name,))

    def target(row: int) -> Target:
        is_cause = len(paths[row]) == 1 and string_id(run, paths[row][0]) is not None
        click = setting(pause_filter=Subject(dimension, paths[row][0])) if is_cause else None
        return Target(row_tip(run, table, row, " > ".join(paths[row])), click)

    table.target, subtitle = target, f"by {dimension}{' · ~ sums of rounded pauses' * track.coarse}"
    hint = advise(run, "no_tree") if len(paths) < 5 else None
    return Content("tree", "Pause time" if timed else "Collections", subtitle, table, hint=hint)
