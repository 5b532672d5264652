"""The tree of what keeps what alive, from the roots down to single objects."""

from functools import partial

import numpy as np

from viewer.data.analysis.database import strings
from viewer.data.analysis.graph.dominators import DominatorTree, dominator_tree
from viewer.data.analysis.graph.snapshots import Snapshot, selected_snapshot
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Selection
from viewer.data.array_types import Rows
from viewer.data.arrays import Array, pick
from viewer.data.kernels.forests import nearest_marked, subtree_sums
from viewer.data.run import Run
from viewer.views.code.common import id_columns
from viewer.views.colours import colours
from viewer.views.content import Content
from viewer.views.content.common import Lazy, Target
from viewer.views.content.tables import Column, Outline, Table
from viewer.views.cost_columns import row_tip
from viewer.views.glossary import GLOSSARY
from viewer.views.graph import common
from viewer.views.graph.object_rows import LOOK_AT_OBJECT, looking_at, text_on_request

_MOST_OF_ITS_PARENT = 0.5  # At first the tree is open as far as a row has this share.
_MOST_LEVELS_OPENED = 6


class _RowLabels:
    """The words for each row of a snapshot's tree."""

    def __init__(self, run: Run, snapshot: Snapshot, tree: DominatorTree) -> None:
        self._tree, self._texts = tree, [*strings(run), ""]  # The last stands for -1.
        # They are read now, so that drawing a row asks nothing of the database.
        self._objects = {name: snapshot[name] for name in ("type", "name", "field", "id", "text", "key", "dominator")}

    def column(self, name: str) -> Array:
        return np.asarray(self._objects[name][self._tree.object])

    def object(self, row: int) -> int:
        return int(self._tree.object[row])

    def value(self, name: str, row: int) -> int:
        return int(self._objects[name][self._tree.object[row]])

    def type(self, row: int) -> str:
        return self._texts[self.value("type", row)]

    def names(self, rows: Rows) -> list[str]:
        types, names = (self._values(column, rows) for column in ("type", "name"))
        return [
            f"{self._texts[type_]} × {members:,}" if members else self._texts[name] or self._texts[type_]
            for type_, name, members in zip(types, names, self._tree.members[rows].tolist(), strict=True)
        ]

    def types(self, rows: Rows) -> list[str]:
        return [self._texts[type_] for type_ in self._values("type", rows)]

    def fields(self, rows: Rows) -> list[str]:
        """Return the field or variable that refers to each object."""
        is_named = (self._tree.members[rows] == 0) & (self._tree.parent[rows] >= 0)
        fields = self._values("field", rows)
        names = {field: common.reference_name(self._texts[field], "") for field in set(fields)}
        return [names[field] if named else "" for field, named in zip(fields, is_named.tolist(), strict=True)]

    def ids(self, rows: Rows) -> list[str | None]:
        members = self._tree.members[rows].tolist()
        return [None if count else str(id_) for id_, count in zip(self._values("id", rows), members, strict=True)]

    def name(self, row: int) -> str:
        return self.names(np.array([row]))[0]

    def is_group(self, row: int) -> bool:
        return bool(self._tree.members[row])

    def _values(self, column: str, rows: Rows) -> list[int]:
        return list(self._objects[column][self._tree.object[rows]].tolist())

    def detail(self, row: int) -> str:
        rows = np.array([row])
        return "" if self.is_group(row) else f"{self.fields(rows)[0]}  @{self.ids(rows)[0]}".strip()

    def rank_by_type(self) -> Array:
        return np.asarray(np.argsort(np.argsort(np.array(self._texts, object)))[self.column("type")])

    def matching(self, search: str) -> Array:
        is_match = matches(self._texts, search)
        return np.asarray(
            is_match[self.column("type")] | is_match[self.column("name")] | is_match[self.column("field")]
        )


def dominators(run: Run, selection: Selection) -> Content:
    if not (snapshot := selected_snapshot(run, selection)):
        return Content("dominators", "Dominators", hint=common.NEEDS_A_SNAPSHOT)
    tree = dominator_tree(snapshot.run, snapshot)
    rows = _RowLabels(run, snapshot, tree)
    outline = Outline(tree.parent, tree.children)
    table = Table(_columns(snapshot, tree, rows), sort="retained", outline=outline)

    def of_type(name: str) -> Array:
        return np.asarray(rows.column("type") == (snapshot.types[name].id if name in snapshot.types else -1))

    drilled = common.drilled_type(selection)
    table.numbering = snapshot.graph, drilled
    if drilled:
        table.included = nearest_marked(tree.parent, of_type(drilled)) >= 0
        tops = np.flatnonzero(table.included & ~pick(table.included, tree.parent, missing=False))
        outline.children = lambda row: tops if row < 0 else tree.children(row)
    included = np.ones(len(table), bool) if table.included is None else table.included
    if selection.search:
        matching = rows.matching(selection.search) & included
        table.included = included & (subtree_sums(tree.parent, matching) > 0)
        outline.opened = _heaviest(tree, matching)
    else:
        outline.opened = _down_the_heaviest(tree, outline)
    if name := common.selected_type(selection):
        table.selected = next(iter(_heaviest(tree, of_type(name) & included)), None)
    palette = colours(run, selection.measure)
    table.colour, table.detail = lambda row: palette.get(rows.type(row), "other"), rows.detail
    table.target = partial(_target, run, snapshot, table, rows)
    notes = (drilled and f"of {drilled}", common.which_snapshot(run, snapshot))
    return Content("dominators", "Dominators", " · ".join(filter(None, notes)), table)


def _columns(snapshot: Snapshot, tree: DominatorTree, rows: _RowLabels) -> list[Column]:
    count, share = len(tree.parent), tree.retained / snapshot.heap_size
    return [
        Column("name", "Object", "text", Lazy.in_batches(count, rows.names), rank=rows.rank_by_type),
        Column("type", "Type", "text", Lazy.in_batches(count, rows.types), shown=False),
        Column("field", "Field", "text", Lazy.in_batches(count, rows.fields), shown=False),
        Column("object_id", "Object id", "text", Lazy.in_batches(count, rows.ids), shown=False),
        Column(
            "objects", "Objects", "count", tree.retained_objects, help="How many objects it retains, itself included."
        ),
        Column("size", "Own size", "bytes", tree.size, help="With the storage that only it has.", brief=True),
        Column(
            "retained",
            "Retained",
            "bytes",
            tree.retained,
            bar="live",
            fill=share,
            help=GLOSSARY["retained"],
            brief=True,
        ),
        Column("share", "Share", "share", share, help="Of the whole heap."),
        *id_columns(tree.parent),
    ]


def _heaviest(tree: DominatorTree, marked: Array) -> list[int]:
    return [int(np.where(marked, tree.retained, -1).argmax())] if marked.any() else []


def _down_the_heaviest(tree: DominatorTree, outline: Outline) -> list[int]:
    """Return the row to open the tree down to: where the bytes of the heaviest row spread out."""
    row = -1
    for _ in range(_MOST_LEVELS_OPENED):
        children = outline.children(row)
        if not len(children):
            break
        parent, row = row, int(children[tree.retained[children].argmax()])
        if tree.members[row] or (parent >= 0 and tree.retained[row] < _MOST_OF_ITS_PARENT * tree.retained[parent]):
            break
    return [row] if row >= 0 else []


def _target(run: Run, snapshot: Snapshot, table: Table, rows: _RowLabels, row: int) -> Target:
    target = common.type_target(rows.type(row), row_tip(run, table, row, f"{rows.name(row)} {rows.detail(row)}"))
    if rows.is_group(row):
        target.tip += "\nDouble-click to list the objects of this type."
        target.open = common.showing_type(rows.type(row), "instances")
        return target
    target.tip += "\nDouble-click to look at this object."
    target.open = looking_at(snapshot, rows.object(row))
    target.menu.insert(0, (LOOK_AT_OBJECT, target.open))
    target.confidential = text_on_request(snapshot, key=rows.value("key", row), text=rows.value("text", row))
    return target
