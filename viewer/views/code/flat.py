"""The flat list of procedures or of modules."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.focus import series_with
from viewer.data.analysis.live.groupings import followed_subjects
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.analysis.stacks.places import short_place
from viewer.data.arrays import with_last
from viewer.data.run import Run
from viewer.views import cost_columns
from viewer.views.code import common
from viewer.views.code.own_code import library_switch
from viewer.views.colours import colours
from viewer.views.content import Content
from viewer.views.content.common import Target, coded, subject_target
from viewer.views.content.tables import Column, Table


def flat(run: Run, selection: Selection, by: str = "procedure") -> Content:
    self_costs, totals, entries = common.code_columns(run, selection, by)
    recorded = series_with(run, selection, "procedure")
    narrowed = bool(recorded and followed_subjects(run, recorded.id, selection.narrowing))
    if narrowed:  # Costs that cannot follow the type would seem to be those of the type.
        self_costs, totals, entries = _following(self_costs), _following(totals), []
    if not self_costs:
        return common.without_code(run, "flat", "None were recorded.")
    with_callees = bool(totals) and not selection.display.flat_self
    in_periods = any(
        column.scope and column.scope.kind == "range" and column.bar == "allocated" for column in self_costs
    )
    table = _named_rows(run, selection, by, in_periods)
    # What has no total is shown as it is, either way.
    paired = {column.key for column in totals}
    table.columns += [column for column in self_costs if column.key not in paired]
    table.columns += cost_columns.self_and_total([c for c in self_costs if c.key in paired], totals, not with_callees)
    table.columns += entries
    cost_columns.hide_growth_if_crowded(table)
    _choose_rows(run, selection, by, table, narrowed=narrowed)
    view, title = ("flat", common.code_title(run)) if by == "procedure" else ("modules", "Modules")
    subtitle = _made(run, selection) if narrowed else ""
    switches = library_switch(run, selection) + [common.costs_switch(selection, "flat_self")] * bool(totals)
    return Content(view, title, subtitle, table, switches=switches, hint=common.unnarrowed_hint(run, selection))


def _following(columns: list[Column]) -> list[Column]:
    """Return the columns whose figures are those of the selected type alone."""
    return [column for column in columns if not (column.scope and column.scope.despite)]


def _made(run: Run, selection: Selection) -> str:
    about = metadata(run)
    names = ", ".join(about.vocabulary.shorten(subject.name) for subject in selection.narrowing)
    return f"that made the {names} surviving in {units.plural_of(about.term('census'))}"


def _named_rows(run: Run, selection: Selection, by: str, in_periods: bool) -> Table:
    """Return the table with its columns of text and its targets, and as yet no figures."""
    known, rows = code.procedures(run), code.flat_list(run, by)
    names, last = list(rows.names), len(rows.names) - 1
    if (recorded := series_with(run, selection, "procedure")) and not in_periods:
        without_procedure = set(recorded.bands["name"][recorded.bands["procedure"] < 0])
        names[last] = without_procedure.pop() if len(without_procedure) == 1 else "(elsewhere)"
    table = Table([Column("name", "Name", "text", names)])
    if by == "procedure":
        ids = with_last(np.arange(last), -1)
        for key, heading, texts in (
            ("module", "Module", known.module),
            ("src", "Source", known.src),
            ("label", "Label", known.label),
        ):
            table.columns.append(Column(key, heading, "text", coded(texts, ids), shown=False))
        table.detail = lambda row: short_place(run, known.src[row]) if row < last else None
    if (procedure := code.procedure_of(run, selection.code)) is not None:
        table.selected = int(rows.row_of_procedure[procedure])
    elif selection.code and selection.code.name in names:
        table.selected = names.index(selection.code.name)

    def target(row: int) -> Target:
        if by == "procedure" and row < last:
            return common.code_target(run, known.subject(row), common.procedure_tip(run, table, row, row))
        tip = cost_columns.row_tip(run, table, row, names[row])
        module = Subject(by, names[row])
        return subject_target(module, tip, *common.folding_menu(run, module)) if row < last else Target(tip)

    table.target = target
    return table


def _choose_rows(run: Run, selection: Selection, by: str, table: Table, *, narrowed: bool) -> None:
    """Set which rows are in the selection, their order and their colours. `narrowed` says that a type limits them."""
    recorded, rows = series_with(run, selection, "procedure"), code.flat_list(run, by)
    palette = colours(run, selection.measure)
    table.colour = lambda row: palette.get(table.columns[0].values[row])
    table.zero_cost = cost_columns.zero_cost_rows(table.columns, len(table))
    has_figures = np.any([column.numbers > 0 for column in table.columns if not column.is_text], axis=0)
    table.included = has_figures if selection.drill else has_figures | rows.in_use
    if live := next((column for column in table.columns if column.bar == "live" and column.shown), None):
        table.included &= (live.numbers > 0) | (not narrowed)
    if selection.folding.library and by == "procedure":
        table.included[:-1] &= has_figures[:-1] | ~own_code(run).folded
    if selection.search:
        matching = np.bincount(rows.row_of_procedure, code.matching_procedures(run, selection.search), len(table)) > 0
        table.included, table.zero_cost = table.included & matching, None
    # Where allocation is counted by procedure it is the main figure, unless the selection asks for another.
    by_allocation = recorded and not recorded.records("node") and not narrowed and not selection.measure
    preferred = [column for column in table.columns if by_allocation and column.bar != "live"]
    table.sort = cost_columns.sort_key(preferred) or cost_columns.sort_key(table.columns, selection.measure)


def subject_procedure(run: Run, selection: Selection) -> int | None:
    """Return the selected procedure, or else the one that costs most."""
    for subject in reversed(selection.all_subjects):
        if (procedure := code.procedure_of(run, subject)) is not None:
            return procedure
    table = flat(run, selection.showing(flat_self=True)).table
    return next((int(row) for row in table.rows()[:2] if row < len(code.procedures(run))), None) if table else None
