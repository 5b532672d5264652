"""What the views of procedures share: their columns, titles, tooltips and menus."""

from typing import NamedTuple

from viewer.data import units
from viewer.data.analysis.advice import advise
from viewer.data.analysis.code import procedures
from viewer.data.analysis.costs import CostFilter, read_costs
from viewer.data.analysis.focus import samples_of, series_with
from viewer.data.analysis.groupings import bands_of
from viewer.data.analysis.live import live_by_code
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Scope, Selection, Subject, displaying
from viewer.data.model.runtime import Advice
from viewer.data.model.tree import Tree
from viewer.data.run import Run
from viewer.views.content import Caveat, Choice, Column, Content, Lazy, Switch, Table, Target, subject_target
from viewer.views.cost_columns import cost_columns, live_columns, row_tip


class CodeColumns(NamedTuple):
    self_costs: list[Column]
    totals: list[Column]
    entries: list[Column]


def id_columns(tree: Tree) -> list[Column]:
    """Return each node's id and its parent's, with which an export can be made a tree again at any depth."""
    parents = Lazy(len(tree), lambda node: str(tree.parent[node]) if tree.parent[node] >= 0 else None)
    return [
        Column("id", "Id", "text", Lazy(len(tree), str), shown=False),
        Column("parent", "Parent", "text", parents, shown=False),
    ]


def code_columns(run: Run, selection: Selection, by: str) -> CodeColumns:
    """Return the live sizes, time, allocation and entries of each node, procedure or module."""
    columns, wanted = CodeColumns([], [], []), CostFilter.of(selection, by)
    if recorded := series_with(run, selection, "node" if by == "node" else "procedure"):
        samples = samples_of(run, recorded, selection)
        self_live, total_live = live_by_code(run, recorded.id, by, selection.narrowing, wanted.drill)
        columns.self_costs.extend(live_columns(self_live, recorded, samples))
        columns.totals.extend(live_columns(total_live, recorded, samples) if total_live else [])
    allocated = read_costs(run, "allocated", by, wanted)
    if allocated and not allocated.profile.complete:  # The whole run's other costs would not match these few rows.
        return CodeColumns(columns.self_costs + cost_columns(allocated.self_costs, allocated.scope, {}), [], [])
    for costs in filter(None, (read_costs(run, "time", by, wanted), allocated)):
        despite = "types" if wanted.types and not costs.followed.types else ""
        columns.self_costs.extend(cost_columns(costs.self_costs, costs.scope._replace(despite=despite), costs.whole))
        columns.totals.extend(cost_columns(costs.totals, costs.total_scope._replace(despite=despite), costs.whole))
    if entries := read_costs(run, "entries", by, wanted):
        columns.entries.extend(cost_columns(entries.self_costs, entries.scope if by == "node" else Scope("run"), {}))
    return columns


def code_title(run: Run) -> str:
    return units.sentence_case(units.plural_of(metadata(run).term("procedure")))


def without_code(run: Run, view: str, fallback: str) -> Content:
    return Content(view, code_title(run), hint=advise(run, "no_tree", fallback=fallback))


def costs_switch(selection: Selection, option: str) -> Switch:
    """Return the switch between totals and self costs. `option` is its field of `Display`."""
    labels, is_self = {False: "With callees", True: "Own"}, getattr(selection.display, option)
    return Switch("Costs", [Choice(text, is_self == on, displaying(**{option: on})) for on, text in labels.items()], 0)


def unnarrowed_hint(run: Run, selection: Selection) -> Advice | None:
    """Return why the selected type does not narrow the procedures, if it does not. That link is never invented."""
    subject, recorded = next(reversed(selection.narrowing), None), series_with(run, selection, "procedure")
    if subject is None or subject.without or (recorded and bands_of(run, recorded.id, subject) is not None):
        return None
    text, flags = advise(run, "procedures_of_type", subject.name) if subject.dimension == "type" else Advice("")
    lead = f"Showing all {code_title(run).lower()}: this run does not record which of them made {subject.name}."
    return Caveat(f"{lead} {text}".strip(), flags)


def code_target(subject: Subject, tip: str) -> Target:
    return subject_target(
        subject,
        tip,
        ("Show Callers and Callees", lambda selection: selection.choose(subject).showing(code="callers")),
        ("Show Source", lambda selection: selection.choose(subject).showing(code="source")),
    )


def procedure_tip(run: Run, table: Table, row: int, procedure: int) -> str:
    known = procedures(run)
    name, label = known.name[procedure], known.label[procedure]
    place = " · ".join(filter(None, (known.module[procedure], known.src[procedure])))
    return row_tip(run, table, row, name, label if label != name else None, place)
