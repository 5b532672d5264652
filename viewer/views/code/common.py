"""What the views of procedures share: their columns, titles, tooltips and menus."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.live.by_row import live_by_code
from viewer.data.analysis.live.focus import is_only_of, offered_breakdowns, samples_of, series_with
from viewer.data.analysis.live.groupings import bands_of, bands_within
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.selection import Change, Scope, Selection, Subject, displaying, folding
from viewer.data.analysis.stacks.code import call_tree, node_path, node_paths, procedure_of, procedures
from viewer.data.analysis.stacks.costs import CostFilter, read_costs
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.arrays import Array
from viewer.data.findings.advice import advise
from viewer.data.findings.next_step import Advice
from viewer.data.model.tree import Tree
from viewer.data.run import Run
from viewer.views.code.own_code import correcting_menu
from viewer.views.content import Choice, Content, Switch, Unrecorded
from viewer.views.content.common import Lazy, Target, coded, numerals, row_numerals, subject_target
from viewer.views.content.tables import Column, Table
from viewer.views.cost_columns import cost_columns, live_columns, row_tip
from viewer.views.glossary import GLOSSARY


class CodeColumns(NamedTuple):
    """The columns of a table of code: costs without callees, costs with them, and counts of calls."""

    self_costs: list[Column]
    totals: list[Column]
    entries: list[Column]


class NodeCosts(NamedTuple):
    """One measure for each node of the call tree."""

    self_costs: Array
    totals: Array
    unit: str
    scope: Scope


def for_node_costs(run: Run, selection: Selection) -> Selection:
    """Return just those parts of a selection that the nodes' costs follow. A click on a node changes none of them."""
    recorded = series_with(run, selection, "node")
    of_series = (each for each in offered_breakdowns(run, selection) if recorded and each.series == recorded.id)
    return Selection(
        range=selection.range,
        moment=selection.moment,
        subjects=tuple(subject for subject in selection.subjects if subject in selection.narrowing),
        drill=selection.drill,
        breakdown=next(of_series, None),
        track=selection.track,
        measure=selection.measure,
        thread=selection.thread,
    )


def live_at_peak(run: Run, selection: Selection) -> NodeCosts | None:
    """Return each node's live size, self and total, at the largest census. Peaks of different moments do not add up."""
    if not (recorded := series_with(run, selection, "node")):
        return None
    self_live, total_live = live_by_code(run, recorded.id, "node", selection.narrowing)
    span, inside = samples_of(run, recorded, selection).span, bands_within(run, recorded.id, selection.drill)
    sample = span.start + int((recorded.totals if inside.all() else recorded.curve(inside))[span].argmax())
    scope = Scope("moment", tracks(run)[recorded.track].elapsed(recorded.times[sample]))
    return NodeCosts(self_live.at(sample), total_live.at(sample), recorded.unit, scope) if total_live else None


def text_columns(run: Run, tree: Tree, title: str, names: Array | list[str]) -> list[Column]:
    """Return each node's name, from `names` by procedure, and for exports its module, source and path."""
    known = procedures(run)

    def rank() -> Array:
        return np.argsort(np.argsort(np.asarray(names, str)))[tree.procedure]

    return [
        Column("name", title, "text", coded(names, tree.procedure), rank=rank),
        Column("module", "Module", "text", coded(known.module, tree.procedure), shown=False),
        Column("src", "Source", "text", coded(known.src, tree.procedure), shown=False),
        Column("path", "Path", "text", path_cells(run, tree), shown=False),
    ]


def path_cells(run: Run, tree: Tree) -> Lazy:
    """Return the stack of each node as text."""
    return Lazy(len(tree), lambda node: node_path(run, node, tree), lambda nodes: node_paths(run, nodes, tree))


def id_columns(parent: Array) -> list[Column]:
    """Return each node's id and its parent's, with which an export can be made a tree again at any depth."""
    return [
        Column("id", "Id", "text", row_numerals(len(parent)), shown=False),
        Column("parent", "Parent", "text", numerals(parent), shown=False),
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
        listed = cost_columns(allocated.self_costs, allocated.scope, {}, allocated.bounds)
        return CodeColumns(columns.self_costs + listed, [], [])
    # Time belongs to no type, and would keep rows in view that never made the selected one.
    shows_makers = allocated and allocated.followed.types and selection.measure != "time"
    for costs in filter(None, (None if shows_makers else read_costs(run, "time", by, wanted), allocated)):
        despite = "types" if wanted.types and not costs.followed.types else ""
        despite = "threads" if wanted.thread != costs.followed.thread else despite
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
    labels, is_self = {False: "Total", True: "Self"}, getattr(selection.display, option)
    tips = {False: GLOSSARY["total"], True: GLOSSARY["self"]}
    choices = [Choice(text, is_self == on, displaying(**{option: on}), tips[on]) for on, text in labels.items()]
    return Switch("Costs", choices, inline_limit=0)


def unnarrowed_hint(run: Run, selection: Selection) -> Advice | None:
    """Return why the selected type does not narrow the procedures, if it does not. That link is never invented."""
    subject, recorded = next(reversed(selection.narrowing), None), series_with(run, selection, "procedure")
    if subject is None or subject.without or (recorded and bands_of(run, recorded.id, subject) is not None):
        return None
    if recorded and is_only_of(run, recorded, subject):
        return None
    allocated = read_costs(run, "allocated", "procedure", CostFilter.of(selection, "procedure"))
    if not recorded and allocated and allocated.followed.types:
        return None
    text, flags = advise(run, "procedures_of_type", subject.name) if subject.dimension == "type" else Advice("")
    lead = f"Showing all {code_title(run).lower()}: this run does not record which of them made {subject.name}."
    return Unrecorded(f"{lead} {text}".strip(), flags)


def _charging(field: str, name: str) -> Change:
    """Return the change that charges a procedure or module to its callers. It may be what was selected."""

    def change(selection: Selection) -> Selection:
        names = tuple(dict.fromkeys((*getattr(selection.folding, field), name)))
        kept = tuple(subject for subject in selection.subjects if not subject.is_code)
        return folding(**{field: names})(replace(selection, subjects=kept))

    return change


def folding_menu(run: Run, subject: Subject) -> list[tuple[str, Change]]:
    """Return the ways to take a subject's frames out of the stacks."""
    if not call_tree(run):
        return []
    menu, module = [], subject.name
    if (procedure := procedure_of(run, subject)) is not None:
        name, module = procedures(run).unique_name[procedure], procedures(run).module[procedure]
        menu.append((f"Charge {metadata(run).vocabulary.shorten(name)} to Its Callers", _charging("procedures", name)))
    if module:
        menu.append((f"Charge Module {module} to Its Callers", _charging("modules", module)))
    return [*menu, ("Fold Recursion", folding(recursion=True))]


def code_target(run: Run, subject: Subject, tip: str) -> Target:
    procedure = procedure_of(run, subject)
    return subject_target(
        subject,
        tip,
        ("Show Callers and Callees", lambda selection: selection.choose(subject).showing(code="callers")),
        ("Show Source", lambda selection: selection.choose(subject).showing(code="source")),
        *folding_menu(run, subject),
        *(correcting_menu(run, own_code(run).procedure_code(procedure)) if procedure is not None else ()),
    )


def procedure_tip(run: Run, table: Table, row: int, procedure: int) -> str:
    known = procedures(run)
    name, label = known.name[procedure], known.label[procedure]
    place = " · ".join(filter(None, (known.module[procedure], known.src[procedure])))
    return row_tip(run, table, row, name, label if label != name else None, place)
