"""The memory that each owner could do without: duplicate strings, and empty or sparse collections."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from viewer.data import units
from viewer.data.analysis.graph.owners import holdings
from viewer.data.analysis.graph.snapshots import Snapshot, selected_snapshot
from viewer.data.analysis.graph.waste import WasteGroups, WasteKind, waste_by_owner
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.array_types import Rows
from viewer.data.findings.next_step import Advice
from viewer.data.kernels.forests import nearest_marked, subtree_sums
from viewer.data.model.tree import children_finder
from viewer.data.run import Run
from viewer.views.code.common import id_columns
from viewer.views.colours import colours
from viewer.views.content import Content
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Outline, Table
from viewer.views.cost_columns import row_tip
from viewer.views.graph import common
from viewer.views.graph.object_rows import looking_at, text_on_request

_TEXTS_LISTED = 10  # for each owner
_ABOUT = {
    WasteKind.DUPLICATE: "Equal strings could be one object, if they were interned or looked up in a map.",
    WasteKind.EMPTY: "They could be made when they are first needed, or be one shared empty collection.",
    WasteKind.SPARSE: "Under a quarter of their slots are filled. The saving leaves two slots for each element.",
}


@dataclass
class _WasteRow:
    """An owner, a kind of waste that it has, or the copies of one text."""

    name: str
    objects: int
    saving: float
    about: str = ""
    example: int | None = None  # the object that wastes most
    children: list["_WasteRow"] = field(default_factory=list)


def has_waste(run: Run, selection: Selection) -> bool:
    """Return whether the selected graph tells which strings are equal, and how full its arrays are."""
    return bool(metadata(run).vocabulary.array_collections and selected_snapshot(run, selection))


def waste(run: Run, selection: Selection) -> Content:
    snapshot = selected_snapshot(run, selection)
    if not (snapshot and has_waste(run, selection)):
        return Content("waste", "Waste", hint=Advice("It takes a JVM heap dump to show what could be saved."))
    owners = _owner_rows(run, snapshot)
    if not owners:
        return Content("waste", "Waste", hint=Advice("No string has a copy, and no collection is empty or sparse."))
    total = sum(owner.saving for owner in owners)
    saving = f"{units.brief(total, 'bytes')} of {units.brief(snapshot.heap_size, 'bytes')} could be saved"
    subtitle = " · ".join(filter(None, (saving, common.which_snapshot(run, snapshot))))
    return Content("waste", "Waste", subtitle, _table(run, selection, snapshot, owners))


def _owner_rows(run: Run, snapshot: Snapshot) -> list[_WasteRow]:
    of_owner = defaultdict[int, list[_WasteRow]](list)
    for kind, groups in waste_by_owner(run, snapshot).items():
        owners, starts = np.unique(groups.owner, return_index=True)
        for owner, rows in zip(owners.tolist(), np.split(np.arange(len(groups.owner)), starts)[1:], strict=True):
            if kind is WasteKind.DUPLICATE:
                of_owner[owner].append(_duplicates_row(groups, rows))
            else:
                of_owner[owner] += _collection_rows(run, snapshot, kind, groups, rows)
    return [
        _WasteRow(
            name=holding.name,
            objects=sum(row.objects for row in children),
            saving=sum(row.saving for row in children),
            children=children,
        )
        for holding in holdings(run, snapshot).values()
        if (children := of_owner[holding.id])
    ]


def _group_row(name: str, kind: WasteKind, groups: WasteGroups, rows: Rows) -> _WasteRow:
    return _WasteRow(
        name=name,
        objects=int(groups.objects[rows].sum()),
        saving=float(groups.saving[rows].sum()),
        about=_ABOUT[kind],
        example=int(groups.example[rows[0]]),
    )


def _duplicates_row(groups: WasteGroups, rows: Rows) -> _WasteRow:
    whole = _group_row("Duplicate strings", WasteKind.DUPLICATE, groups, rows)
    listed, rest = rows[:_TEXTS_LISTED], rows[_TEXTS_LISTED:]
    if len(rows) > 1:
        whole.children = [_group_row("Copies of one text", WasteKind.DUPLICATE, groups, row) for row in listed[:, None]]
    if len(rest):
        name = f"Copies of {units.plural(len(rest), 'other text')}"
        whole.children.append(_group_row(name, WasteKind.DUPLICATE, groups, rest))
    return whole


def _collection_rows(
    run: Run, snapshot: Snapshot, kind: WasteKind, groups: WasteGroups, rows: Rows
) -> Iterator[_WasteRow]:
    for row in rows:
        type_name = metadata(run).vocabulary.shorten(snapshot.type_name(groups.example[row]))
        yield _group_row(f"{kind.name.capitalize()} {type_name}", kind, groups, np.array([row]))


def _in_preorder(tops: list[_WasteRow]) -> tuple[list[_WasteRow], Rows]:
    """Return all rows, with the largest saving first among siblings, and the parent of each."""
    rows, parents = list[_WasteRow](), list[int]()

    def add(siblings: list[_WasteRow], parent: int) -> None:
        for row in sorted(siblings, key=lambda row: -row.saving):
            rows.append(row)
            parents.append(parent)
            add(row.children, len(rows) - 1)

    add(tops, -1)
    return rows, np.array(parents, np.int32)


def _table(run: Run, selection: Selection, snapshot: Snapshot, owners: list[_WasteRow]) -> Table:
    rows, parent = _in_preorder(owners)
    names, savings = [row.name for row in rows], np.array([row.saving for row in rows])
    objects = np.array([row.objects for row in rows], float)
    columns = [
        Column("name", "Owner", "text", names, shorten=lambda name: name),
        Column("wasteful_objects", "Objects", "count", objects, help="Of equal strings, one is not counted."),
        Column("saving", "Could save", "bytes", savings, bar="live", brief=True),
        Column("share", "Share", "share", savings / snapshot.heap_size, help="Of the whole heap."),
        *id_columns(parent),
    ]
    tops = {names[row]: row for row in np.flatnonzero(parent < 0).tolist()}
    selected = tops.get(common.selected_owner(selection) or "")
    first_child = (selected or 0) + 1
    table = Table(columns, sort="saving", outline=Outline(parent, children_finder(parent), [first_child]))
    table.selected, table.numbering = selected, snapshot.graph
    if selection.search:
        matching = matches(names, selection.search)
        table.included = (subtree_sums(parent, matching) > 0) | (nearest_marked(parent, matching) >= 0)
    palette, text = colours(run, selection.measure), snapshot["text"]

    def target(row: int) -> Target:
        tip, example = row_tip(run, table, row, names[row], rows[row].about), rows[row].example
        if example is None:
            return Target(tip, click=lambda selection: selection.choose(Subject("owner", names[row])))
        link = looking_at(snapshot, example)
        return Target(
            f"{tip}\nDouble-click to look at one of them.",
            open=link,
            menu=[("Look at One of Them", link)],
            confidential=text_on_request(snapshot, text=int(text[example])),
        )

    table.colour = lambda row: palette.get(names[row], "other") if parent[row] < 0 else None
    table.target = target
    return table
