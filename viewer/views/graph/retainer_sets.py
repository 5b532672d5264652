"""The Holders view of a census by retainer: what each holder keeps reachable, alone and together with others."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.live import focus
from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.groupings import Grouping, grouping
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Scope, Selection
from viewer.data.arrays import ratio
from viewer.data.model.tree import children_finder
from viewer.data.run import Run
from viewer.views.code.common import id_columns
from viewer.views.colours import colours
from viewer.views.content import Content, TableHint
from viewer.views.content.common import Target, subject_target
from viewer.views.content.tables import Column, Outline, Table
from viewer.views.cost_columns import row_tip
from viewer.views.graph.common import selected_type

_ABOUT_HELD = "What several hold together counts for each of them, so the holders add up to more than the heap."


class _HolderRow(NamedTuple):
    """A holder, or under it a set that it is in."""

    name: str
    holder: str
    parent: int
    size: float
    group: int | None = None  # of the set


def retainer_sets(run: Run, selection: Selection, recorded: Census) -> Content:
    groups = grouping(run, recorded.id, "band")
    span = focus.samples_of(run, recorded, selection).span
    sample = span.start + int(recorded.totals[span].argmax())
    rows, stacks = _rows(groups, sample), groups.attribute("description")
    parent, sizes = np.array([row.parent for row in rows], int), np.array([row.size for row in rows])
    scope = Scope("moment", tracks(run)[recorded.track].elapsed(recorded.times[sample]))
    sets = [None if row.group is None else groups.names[row.group] for row in rows]
    columns = [
        Column("name", "Holder", "text", [row.name for row in rows]),
        Column("retainer_set", "Retainer set", "text", sets, shown=False),
        Column("held", "Held", recorded.unit, sizes, scope, "live", help=_ABOUT_HELD),
        Column("share", "Share", "share", ratio(sizes, recorded.totals[sample]), scope),
        *id_columns(parent),
    ]
    largest_set = [int(np.where(parent >= 0, sizes, -1).argmax())] if rows else []
    table = Table(columns, sort="held", outline=Outline(parent, children_finder(parent), largest_set), numbering=sample)
    if selection.search:
        table.included = matches((row.holder for row in rows), selection.search)
    selected_sets = {subject.name for subject in selection.subjects if subject.dimension == "band"}
    palette = colours(run, selection.measure)
    table.also_selected = lambda row: sets[row] in selected_sets
    table.colour = lambda row: palette.get(sets[row] or "")
    table.detail = lambda row: None if (group := rows[row].group) is None else stacks[group]

    def target(row: int) -> Target:
        tip, group = row_tip(run, table, row, sets[row] or rows[row].name, table.detail(row)), rows[row].group
        return Target(tip) if group is None else subject_target(groups.subject(group), tip)

    table.target = target
    notes = ["at the peak"] * (span.stop - span.start > 1) + [f"only {recorded.filter}"] * bool(recorded.filter)
    content = Content("holders", "Holders", " · ".join(notes), table)
    if name := selected_type(selection):
        content.hint = TableHint(f"Showing all types: this run does not record which of these hold {name}.")
    return content


def _rows(groups: Grouping, sample: int) -> list[_HolderRow]:
    sizes, rows = groups.curves.at(sample), list[_HolderRow]()
    sets_of: dict[str, list[int]] = {}
    for group in np.flatnonzero(sizes).tolist():
        for holder in dict.fromkeys(groups.names[group].split(",")):
            sets_of.setdefault(holder, []).append(group)
    for holder, sets in sets_of.items():
        top = len(rows)
        rows.append(_HolderRow(holder, holder, -1, float(sizes[sets].sum())))
        for group in sets:
            others = ", ".join(name for name in groups.names[group].split(",") if name != holder)
            rows.append(_HolderRow(f"with {others}" if others else "alone", holder, top, float(sizes[group]), group))
    return rows
