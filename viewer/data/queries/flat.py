"""Costs by procedure or by module, merged over all stacks."""

from dataclasses import dataclass

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.content import Column, Content, Table, Target, subject_target
from viewer.data.ids import Ids
from viewer.data.index.about import about, tracks
from viewer.data.index.access import columns, kept, recent
from viewer.data.index.census import census
from viewer.data.index.groups import bands_of, colours
from viewer.data.index.live import Live, bands_within, inherited_live, own_live
from viewer.data.index.pauses import periods, periods_in
from viewer.data.index.tree import COSTS, matching_procedures, procedure_of, procedures, seconds_in, tree_index
from viewer.data.queries import costs
from viewer.data.queries.focus import samples_of, series_with
from viewer.data.queries.tree import (
    code_menu,
    code_title,
    costs_switch,
    narrowing,
    procedure_heading,
    top_nodes,
    unnarrowed_hint,
)
from viewer.data.run import Run
from viewer.data.selection import Range, Selection, Subject

UNLISTED = "(unlisted rest)"
Costs = dict[str, Array]


@dataclass
class Rows:
    """The last row is for what belongs to no procedure."""

    names: list[str]
    of_procedure: Array


@kept
def flat_rows(run: Run, facet: str) -> Rows:
    known = procedures(run)
    if facet == "procedure":
        return Rows([*known.unique_name, UNLISTED], np.arange(len(known)))
    ids = Ids[str]()
    of_procedure = np.array([ids[module or "(no module)"] for module in known.module], int)
    return Rows([*ids, UNLISTED], of_procedure)


@recent
def _tree_rows(run: Run, facet: str, drill: tuple[Subject, ...]) -> tuple[Array, Array, Array]:
    """The nodes under the drill root, the outermost of each row among them, and the row of every node."""
    tree, rows = tree_index(run), flat_rows(run, facet)
    assert tree is not None
    tops = np.zeros(len(tree), bool)
    tops[top_nodes(run, drill)] = True
    nodes, row_of_node = (
        np.flatnonzero(tree.under(tops)),
        rows.of_procedure.astype(np.min_scalar_type(len(rows.names)))[tree.procedure],
    )
    return nodes, tree.first_of_group(row_of_node, nodes), row_of_node


def _from_nodes(run: Run, facet: str, drill: tuple[Subject, ...], own: Costs, total: Costs) -> tuple[Costs, Costs]:
    nodes, outermost, row = _tree_rows(run, facet, drill)
    count = len(flat_rows(run, facet).names)
    return (
        {name: np.bincount(row[nodes], values[nodes], count) for name, values in own.items()},
        {name: np.bincount(row[outermost], values[outermost], count) for name, values in total.items()},
    )


@recent
def whole_run_costs(run: Run, facet: str, drill: tuple[Subject, ...]) -> tuple[Costs, Costs]:
    """Own and inherited. A runtime's own count by procedure is exact, where a tree made from calls is not."""
    tree, rows = tree_index(run), flat_rows(run, facet)
    own, total = _from_nodes(run, facet, drill, tree.own, tree.total) if tree else ({}, {})
    found = columns(run, "SELECT COLUMNS(*)::DOUBLE FROM private.procedure_costs")
    if len(found["procedure"]) and not (drill and tree):
        row = rows.of_procedure[found.pop("procedure").astype(int)]
        summed = {
            n: np.bincount(row, np.nan_to_num(v), len(rows.names)) for n, v in found.items() if not np.isnan(v).all()
        }
        own |= {name: summed[name] for name in COSTS if name in summed}
        if facet == "procedure":
            total |= {name[6:]: values for name, values in summed.items() if name.startswith("total_")}
    return own, total


def chosen_periods(run: Run, selection: Selection) -> Range | None:
    """The range, if it selects among periods that list allocation."""
    chosen = selection.range
    if chosen and chosen.track in tracks(run) and tracks(run)[chosen.track].periods:
        return None if np.isnan(periods(run, chosen.track)["words"]).all() else chosen
    return None


@kept
def _period_rows(run: Run, key: str) -> Costs:
    return columns(
        run,
        f"SELECT period, {key} AS key, COLUMNS('words|cells')::DOUBLE FROM private.period_costs WHERE {key} >= 0",
    )


def period_costs(run: Run, chosen: Range, key: str, row_of_key: Array, count: int) -> Costs:
    """A period lists only its largest rows; what is left of its total goes in the last row."""
    found, listed = periods(run, chosen.track), _period_rows(run, key)
    among = periods_in(run, chosen)
    inside = np.isin(listed["period"], found["period"][among])
    result = {}
    for name in ("words", "cells"):
        result[name] = np.bincount(
            row_of_key[listed["key"][inside]], np.nan_to_num(listed[name][inside]), count
        ).astype(float)
        result[name][-1] = max(np.nansum(found[name][among]) - result[name].sum(), 0)
    return result


@recent
def _live(
    run: Run, series: int, facet: str, within: tuple[Subject, ...], drill: tuple[Subject, ...]
) -> tuple[Live, Live | None]:
    found, rows, tree = census(run, series), flat_rows(run, facet), tree_index(run)
    bands = bands_within(run, series, within + drill)
    procedure = found.bands["procedure"]
    row_of_band = np.where(bands, np.append(rows.of_procedure, len(rows.names) - 1)[procedure], -1)
    own = own_live(found, row_of_band, len(rows.names))
    if not (tree and found.records("node")):
        return own, None
    nodes, _, row_of_node = _tree_rows(run, facet, drill)
    inside = np.full(len(tree), -1)
    inside[nodes] = row_of_node[nodes]
    return own, inherited_live(found, tree, np.where(bands, found.bands["node"], -1), inside, len(rows.names))


def flat_columns(run: Run, selection: Selection, facet: str) -> tuple[list[Column], list[Column], list[Column]]:
    """Own costs, inherited costs, and counts."""
    drill = tuple(subject for subject in selection.drill if subject.is_code and not subject.without)
    rows, tree = flat_rows(run, facet), tree_index(run)
    own: list[Column] = []
    inherited: list[Column] = []
    if found := series_with(run, selection, "procedure"):
        for side, live in zip((own, inherited), _live(run, found.id, facet, narrowing(selection), drill), strict=True):
            side += costs.live_columns(live, found, samples_of(found, selection, run)) if live else []
    whole = whole_run_costs(run, facet, drill)
    if (chosen := chosen_periods(run, selection)) or (not whole[0] and (chosen := all_periods(run))):
        listed = period_costs(run, chosen, "procedure", rows.of_procedure, len(rows.names))
        return (
            own + costs.allocation_columns(run, listed, "in range" if selection.range else "listed in periods"),
            [],
            [],
        )
    times, group = whole, costs.WHOLE_RUN
    if tree and (sampled := seconds_in(run, selection.range)) is not None:
        times, group = (
            _from_nodes(run, facet, drill, {"seconds": sampled}, {"seconds": tree.inherited(sampled)}),
            "in range",
        )
        all_seconds = float(sampled.sum())
    else:
        all_seconds = float(tree.total["seconds"][tree.roots].sum()) if tree and "seconds" in tree.total else 0
    guessed = bool(tree and tree.estimated)
    for side, timed, allocated, rough in (
        (own, times[0], whole[0], guessed and "calls" not in about(run).filled),
        (inherited, times[1], whole[1], guessed),
    ):
        mark = "~ " if rough else ""
        side += (
            costs.time_columns(
                timed["seconds"], all_seconds or timed["seconds"].sum(), group if group == "in range" else mark + group
            )
            if "seconds" in timed
            else []
        )
        side += costs.allocation_columns(run, allocated, mark + costs.WHOLE_RUN)
    return own, inherited, costs.count_columns(whole[0], costs.WHOLE_RUN)


def all_periods(run: Run) -> Range | None:
    track = next((track for track in tracks(run).values() if track.periods), None)
    return chosen_periods(run, Selection(range=Range(track.id, -np.inf, np.inf))) if track else None


def flat(run: Run, selection: Selection, facet: str = "procedure") -> Content:
    known, rows, palette = procedures(run), flat_rows(run, facet), colours(run)
    own, inherited, counts = flat_columns(run, selection, facet)
    if not own:
        return Content(
            "flat", code_title(run), hint=about(run).advice("no_tree", fallback="No procedures were recorded.")
        )
    count, last = len(rows.names), len(rows.names) - 1
    found = series_with(run, selection, "procedure")
    names = list(rows.names)
    if found and not chosen_periods(run, selection):
        loose = set(found.bands["name"][found.bands["procedure"] < 0])
        names[last] = loose.pop() if len(loose) == 1 else "(elsewhere)"
    # A list by procedure is for finding who does the work itself, so here own costs are the default.
    with_callees = bool(inherited) and not selection.display.flat_own
    borrowed = [column for column in own if with_callees and column.title not in {other.title for other in inherited}]
    own = [column for column in own if not any(column is other for other in borrowed)]
    table = Table([Column("Name (costs include callees)" if with_callees else "Name", "text", names)])
    if facet == "procedure":
        more = {"Module": known.module, "Source": known.src, "Label": known.label}
        table.columns += [
            Column(title, "text", np.append(values, [None]), shown=False) for title, values in more.items()
        ]
        table.detail = lambda row: costs.short_source(known.src[row]) if row < last else None
    table.columns += (
        borrowed + (costs.own_and_inherited(own, inherited, not with_callees) if inherited else own) + counts
    )
    costs.make_room_for_cells(table)
    table.idle = costs.without_cost(table.columns, count)
    anything = np.any([c.numbers > 0 for c in table.columns if not c.is_text], axis=0)
    table.included = anything | (np.append(_listed(run, facet), False) & (not selection.drill))
    narrowed = found and any(bands_of(run, found.id, subject) is not None for subject in narrowing(selection))
    live = next((column for column in table.columns if column.bar == "live" and column.shown), None)
    if narrowed and live:
        table.included &= live.numbers > 0
    if selection.search:
        matching = np.bincount(rows.of_procedure, matching_procedures(run, selection.search), count) > 0
        table.included, table.idle = table.included & matching, None
    # Where allocation is counted by procedure it is the main figure, unless a type asks who holds it.
    by_allocation = (
        [column for column in table.columns if column.bar != "live"]
        if not narrowed and found and not found.records("node")
        else []
    )
    sort = costs.main_cost(by_allocation) or costs.main_cost(table.columns)
    table.sort = sort.title if sort else None
    table.colour = lambda row: palette.get(names[row]) if live and live.values[row] > 0 else None
    if subject := selection.code:
        procedure = procedure_of(run, subject)
        table.selected = (
            int(rows.of_procedure[procedure])
            if procedure is not None
            else names.index(subject.name)
            if subject.name in names
            else None
        )

    def target(row: int) -> Target:
        if row == last:
            return Target(costs.row_tip(run, table, row, names[row]))
        if facet == "module":
            return subject_target(Subject(facet, names[row]), costs.row_tip(run, table, row, names[row]))
        subject = known.subject(row)
        return subject_target(
            subject, costs.row_tip(run, table, row, *procedure_heading(run, row)), *code_menu(subject)
        )

    table.target = target
    subtitle = f"that made {', '.join(s.name for s in narrowing(selection))}" if narrowed else ""
    title = code_title(run) if facet == "procedure" else units.sentence_case(units.plural_of(facet))
    switches = [costs_switch(selection, "flat_own")] if inherited else []
    hint = unnarrowed_hint(run, selection)
    if hint is None and tree_index(run) is None and not selection.subjects:
        hint = about(run).advice("no_tree")
    return Content("flat" if facet == "procedure" else "modules", title, subtitle, table, switches=switches, hint=hint)


@kept
def _listed(run: Run, facet: str) -> Array:
    rows = flat_rows(run, facet)
    used = np.array([name is not None for name in procedures(run).name], bool)
    return np.asarray(np.bincount(rows.of_procedure, used, len(rows.names) - 1) > 0)


def modules(run: Run, selection: Selection) -> Content:
    return flat(run, selection, "module")


def own_allocation(run: Run) -> tuple[Array, str] | None:
    """What each procedure allocated itself over the whole run, and the unit."""
    own = whole_run_costs(run, "procedure", ())[0]
    return next(((own[unit], unit) for unit in ("bytes", "words", "cells") if unit in own and own[unit].any()), None)


def allocation_share(run: Run, procedure: int) -> float | None:
    allocated = own_allocation(run)
    return float(allocated[0][procedure] / allocated[0].sum()) if allocated else None
