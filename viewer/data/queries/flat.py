"""The flat list of procedures or modules."""

import numpy as np

from viewer.data.content import Colour, Column, Content, Table, Target, subject_target
from viewer.data.index.about import about
from viewer.data.index.colours import colours
from viewer.data.index.groups import bands_of
from viewer.data.index.periods import all_periods, chosen_periods, period_costs
from viewer.data.index.procedure_costs import flat_rows, live_by_row, rows_in_use, summed_by_row, whole_run_costs
from viewer.data.index.procedures import matching_procedures, procedures
from viewer.data.index.tree import procedure_of, seconds_in, tree_index
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.code import (
    code_menu,
    code_title,
    costs_switch,
    narrowing,
    procedure_heading,
    unnarrowed_hint,
)
from viewer.data.queries.shared.focus import samples_of, series_with
from viewer.data.queries.shared.source_spans import short_source
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject


def flat_columns(run: Run, selection: Selection, facet: str) -> tuple[list[Column], list[Column], list[Column]]:
    """Own costs, inherited costs, and counts."""
    drill = tuple(subject for subject in selection.drill if subject.is_code and not subject.without)
    rows, tree, whole = flat_rows(run, facet), tree_index(run), whole_run_costs(run, facet, drill)
    own, inherited = sides = list[Column](), list[Column]()
    if found := series_with(run, selection, "procedure"):
        for side, live in zip(sides, live_by_row(run, found.id, facet, narrowing(selection), drill), strict=True):
            side += costs.live_columns(live, found, samples_of(run, found, selection)) if live else []
    if chosen := chosen_periods(run, selection) or (None if whole[0] else all_periods(run)):
        listed = period_costs(run, chosen, "procedure", rows.of_procedure, len(rows.names))
        own += costs.allocation_columns(run, listed, "in range" if selection.range else "listed in periods")
        return own, [], []
    sampled = seconds_in(run, selection.range)
    if tree and sampled is not None:
        in_range = summed_by_row(run, facet, drill, {"seconds": sampled}, {"seconds": tree.inherited(sampled)})
        for side, timed in zip(sides, in_range, strict=True):
            side += costs.time_columns(timed["seconds"], float(sampled.sum()), "in range")
    # From a call graph, own costs are exact and only the inherited ones are estimates.
    estimated = bool(tree and tree.estimated)
    for side, values, rough in zip(
        sides, whole, (estimated and "calls" not in about(run).filled, estimated), strict=True
    ):
        group = f"~ {costs.WHOLE_RUN}" if rough else costs.WHOLE_RUN
        if sampled is None and "seconds" in values:
            side += costs.time_columns(values["seconds"], tree.seconds if tree else values["seconds"].sum(), group)
        side += costs.allocation_columns(run, values, group)
    return own, inherited, costs.count_columns(whole[0], costs.WHOLE_RUN)


def flat(run: Run, selection: Selection, facet: str = "procedure") -> Content:
    own, inherited, counts = flat_columns(run, selection, facet)
    if not own:
        return Content("flat", code_title(run), hint=about(run).advice("no_tree", fallback="None were recorded."))
    with_callees = bool(inherited) and not selection.display.flat_own
    table = _named_rows(run, selection, facet, "Name (costs include callees)" if with_callees else "Name")
    # What has no inherited figure is shown as it is, either way.
    paired = {column.title for column in inherited}
    table.columns += [column for column in own if column.title not in paired]
    table.columns += costs.own_and_inherited([c for c in own if c.title in paired], inherited, not with_callees)
    table.columns += counts
    costs.make_room(table)
    narrowed = _choose_rows(run, selection, facet, table)
    hint = unnarrowed_hint(run, selection)
    if hint is None and tree_index(run) is None and not selection.subjects:
        hint = about(run).advice("no_tree")
    return Content(
        "flat" if facet == "procedure" else "modules",
        code_title(run) if facet == "procedure" else "Modules",
        f"that made {', '.join(subject.name for subject in narrowing(selection))}" if narrowed else "",
        table,
        switches=[costs_switch(selection, "flat_own")] if inherited else [],
        hint=hint,
    )


def modules(run: Run, selection: Selection) -> Content:
    return flat(run, selection, "module")


def _named_rows(run: Run, selection: Selection, facet: str, title: str) -> Table:
    known, rows, palette = procedures(run), flat_rows(run, facet), colours(run)
    names, last = list(rows.names), len(rows.names) - 1
    if (found := series_with(run, selection, "procedure")) and not chosen_periods(run, selection):
        loose = set(found.bands["name"][found.bands["procedure"] < 0])
        names[last] = loose.pop() if len(loose) == 1 else "(elsewhere)"
    table = Table([Column(title, "text", names)])
    if facet == "procedure":
        more = {"Module": known.module, "Source": known.src, "Label": known.label}
        table.columns += [Column(name, "text", np.append(texts, [None]), shown=False) for name, texts in more.items()]
        table.detail = lambda row: short_source(known.src[row]) if row < last else None
    if (procedure := procedure_of(run, selection.code)) is not None:
        table.selected = int(rows.of_procedure[procedure])
    elif selection.code and selection.code.name in names:
        table.selected = names.index(selection.code.name)

    def colour(row: int) -> Colour | None:
        live = _live_column(table)
        return palette.get(names[row]) if live and live.values[row] > 0 else None

    def target(row: int) -> Target:
        if row == last:
            return Target(costs.row_tip(run, table, row, names[row]))
        if facet == "module":
            return subject_target(Subject(facet, names[row]), costs.row_tip(run, table, row, names[row]))
        tip = costs.row_tip(run, table, row, *procedure_heading(run, row))
        return subject_target(known.subject(row), tip, *code_menu(known.subject(row)))

    table.colour, table.target = colour, target
    return table


def _live_column(table: Table) -> Column | None:
    return next((column for column in table.columns if column.bar == "live" and column.shown), None)


def _choose_rows(run: Run, selection: Selection, facet: str, table: Table) -> bool:
    """Set which rows are in the selection, and their order. Returns whether a type has narrowed them."""
    found, live = series_with(run, selection, "procedure"), _live_column(table)
    narrowed = bool(found and any(bands_of(run, found.id, subject) is not None for subject in narrowing(selection)))
    table.idle = costs.without_cost(table.columns, len(table))
    table.included = np.any([column.numbers > 0 for column in table.columns if not column.is_text], axis=0)
    if not selection.drill:
        table.included |= np.append(rows_in_use(run, facet), False)
    if narrowed and live:
        table.included &= live.numbers > 0
    if selection.search:
        matches = np.bincount(
            flat_rows(run, facet).of_procedure, matching_procedures(run, selection.search), len(table)
        )
        table.included, table.idle = table.included & (matches > 0), None
    # Where allocation is counted by procedure it is the main figure, unless a type asks who holds it.
    by_allocation = found and not found.records("node") and not narrowed
    sort = costs.main_cost([column for column in table.columns if by_allocation and column.bar != "live"])
    sort = sort or costs.main_cost(table.columns)
    table.sort = sort.title if sort else None
    return narrowed
