"""A snapshot as a flame graph: each box lies under what keeps it alive, and is as wide as all that it retains."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import strings
from viewer.data.analysis.graph.merged_dominators import MergedDominators, merged_dominators
from viewer.data.analysis.graph.owners import owned_by
from viewer.data.analysis.graph.snapshots import Snapshot, selected_snapshot
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.array_types import Mask
from viewer.data.kernels.forests import nearest_marked
from viewer.data.model.tree import children_finder
from viewer.data.run import Run
from viewer.views.code.common import id_columns
from viewer.views.code.flame import box_at, lay_out
from viewer.views.colours import colours
from viewer.views.content import Content
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Colour, Target, subject_target
from viewer.views.content.tables import Column, Table
from viewer.views.graph import common

_TITLE = "What keeps what alive"


def retained(run: Run, selection: Selection) -> Content:
    if not (snapshot := selected_snapshot(run, selection)):
        return Content("retained", _TITLE, hint=common.NEEDS_A_SNAPSHOT)
    drilled = common.drilled_type(selection)
    tree = merged_dominators(run, snapshot, drilled if drilled and snapshot.of_type(drilled).any() else None)
    children, types = children_finder(tree.parent), [snapshot.type_name(item) for item in tree.object]
    if not types:
        return Content("retained", _TITLE, hint=common.NEEDS_A_SNAPSHOT)
    names = [_name(snapshot, tree, row) for row in range(len(types))]
    rows, left, width, level = lay_out(children, children(-1), tree.retained)
    is_picked = matches(names, selection.search) if selection.search else _selected(snapshot, tree, selection.data)
    is_highlighted, palette = nearest_marked(tree.parent, is_picked) >= 0, colours(run, "live")
    fills: list[Colour] = [palette.get(types[row], "frame") if is_highlighted[row] else "track" for row in rows]
    labels = [f"{names[row]}   {units.brief(tree.retained[row], 'bytes')}" for row in rows]
    boxes, levels = Layer("boxes", 0, left, -level, -level - 1, left + width, labels, fills), int(level.max()) + 1

    def target(x: float, y: float, _reach: float) -> Target | None:
        if (box := box_at(left, width, level, x, y)) is None:
            return None
        row = rows[box]
        figures = f"Retained: {units.exact(tree.retained[row], 'bytes')} ({width[box]:.1%})"
        return subject_target(Subject("type", types[row]), f"{names[row]}\n{figures}\nDouble-click to zoom")

    columns = [
        Column("name", "Name", "text", names),
        Column("type", "Type", "text", types),
        Column("objects", "Objects", "count", tree.objects.astype(float)),
        Column("retained", "Retained", "bytes", tree.retained),
        *id_columns(tree.parent),
    ]
    objects = sum(totals.objects for totals in snapshot.types.values())
    whole = f"{units.brief(snapshot.heap_size, 'bytes')} in {units.plural(objects, 'object')}"
    subtitle = " · ".join(
        filter(None, (f"under {drilled}" if drilled else whole, common.which_snapshot(run, snapshot)))
    )
    chart = Chart(
        Axis("share", 0, 1), Axis("count", -levels, 0), [boxes], target=target, levels=levels, level_height=24
    )
    return Content("retained", _TITLE, subtitle, chart=chart, rows=lambda: Table(columns))


def _selected(snapshot: Snapshot, tree: MergedDominators, subject: Subject | None) -> Mask:
    """Return the boxes of an owner or a type, or with no subject all of them."""
    if subject and subject.dimension == "owner":
        return np.asarray(owned_by(snapshot, subject.name)[tree.object])
    return np.array([not subject or subject.name == snapshot.type_name(item) for item in tree.object])


def _name(snapshot: Snapshot, tree: MergedDominators, row: int) -> str:
    """Return a type with its count, or a single object with its field: `Map .sessions`."""
    item, texts = int(tree.object[row]), strings(snapshot.run)
    if tree.objects[row] > 1:
        return f"{snapshot.type_name(item)} × {tree.objects[row]:,}"
    name, field = (texts[index] if index >= 0 else "" for index in (snapshot["name"][item], snapshot["field"][item]))
    return (
        f"{name or snapshot.type_name(item)} {common.reference_name(field, '') * bool(tree.parent[row] >= 0)}".strip()
    )
