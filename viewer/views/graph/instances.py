"""The objects of one type, each as a link to its fields and referrers."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.graph.owners import holdings
from viewer.data.analysis.graph.snapshots import selected_snapshot
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Selection
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.content.tables import Table
from viewer.views.graph import common
from viewer.views.graph.object_rows import ObjectRows


def instances(run: Run, selection: Selection) -> Content:
    if not (snapshot := selected_snapshot(run, selection)):
        return Content("instances", "Instances", hint=common.NEEDS_A_SNAPSHOT)
    name = common.type_to_show(run, selection, snapshot)
    title = f"Instances of {metadata(run).vocabulary.shorten(name)}"
    is_listed, holding = snapshot.of_type(name), holdings(run, snapshot).get(common.selected_owner(selection) or "")
    if holding:
        is_listed &= snapshot["owner"] == holding.id
    objects, held_by = np.flatnonzero(is_listed), f" held by {holding.name}" if holding else ""
    if not len(objects):
        return Content("instances", title, hint=Advice(f"This snapshot has no {name}{held_by}."))
    rows = ObjectRows(run, selection, snapshot, objects, field=snapshot["field"][objects], key=snapshot["key"][objects])
    held_as = rows.field_column("Held as", "The field that refers to it on its shortest path from the roots.")
    table = Table([rows.name_column(), held_as, *rows.other_columns()], sort="retained")
    if selection.search:
        table.included = rows.matching(selection.search)
    table.colour, table.detail = rows.colour, rows.detail
    table.target = lambda row: rows.target(table, row)
    notes = (units.plural(len(objects), "object") + held_by, common.which_snapshot(run, snapshot))
    hint = Advice("Double-click an object to see its fields and what refers to it.")
    return Content("instances", title, " · ".join(filter(None, notes)), table, hint=hint)
