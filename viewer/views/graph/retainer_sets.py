"""The Holders view of a census whose bands are holders: the sets of code that keep data reachable."""

import numpy as np

from viewer.data import units
from viewer.data.analysis import focus, live
from viewer.data.analysis.census import Census
from viewer.data.analysis.groupings import grouping
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Selection
from viewer.data.run import Run
from viewer.views import cost_columns
from viewer.views.colours import colours
from viewer.views.content import Caveat, Column, Content, Table, subject_target
from viewer.views.graph.common import selected_type


def retainer_sets(run: Run, selection: Selection, recorded: Census) -> Content:
    groups = grouping(run, recorded.id, "band")
    names, stacks, every_set = groups.names, groups.attribute("description"), np.arange(len(groups.names))
    sizes = live.LiveSizes(groups.curves, every_set, len(names))
    columns = [Column("name", "Held by", "text", names), Column("description", "Stacks", "text", stacks, shown=False)]
    columns += cost_columns.live_columns(sizes, recorded, focus.samples_of(run, recorded, selection))
    table = Table(columns, sort=cost_columns.sort_key(columns))
    table.zero_cost = cost_columns.zero_cost_rows(columns, len(names))
    if selection.search:
        table.included = matches(names, selection.search)
    table.selected = next((groups.index.get(s.name) for s in selection.subjects if s.dimension == "band"), None)
    palette = colours(run, selection.measure)
    table.colour = lambda row: palette.get(names[row])
    table.detail = lambda row: stacks[row]
    table.target = lambda row: subject_target(
        groups.subject(row), cost_columns.row_tip(run, table, row, names[row], stacks[row])
    )
    content = Content(
        "holders",
        "Holders",
        f"{units.plural_of(groups.noun)}" + f" · only {recorded.filter}" * bool(recorded.filter),
        table,
    )
    if name := selected_type(selection):
        content.hint = Caveat(f"Showing all types: this run does not record which of these hold {name}.")
    return content
