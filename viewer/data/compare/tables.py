"""Old, new and difference, as tables."""

import numpy as np

from viewer.data.arrays import Array, ratio
from viewer.data.compare.matching import (
    Matched,
)
from viewer.data.content import Column, Lazy, Outline, Table, Target
from viewer.data.parents import children_finder, path_to
from viewer.data.queries.overview import key_figures
from viewer.data.queries.shared.costs import row_tip
from viewer.data.queries.shared.focus import matching
from viewer.data.run import Run


def difference(old: Array, new: Array, unit: str | list[str], group: str = "") -> list[Column]:
    change = np.nan_to_num(new) - np.nan_to_num(old)
    kind, kinds = (unit, []) if isinstance(unit, str) else ("mixed", unit)

    def column(title: str, values: Array, *, signed: bool = False) -> Column:
        return Column(title, kind, values, group, signed=signed, verdict=signed, units=kinds)

    relative = Column(
        "Relative", "share", ratio(change, np.where(np.isnan(new), 0, old)), group, signed=True, verdict=True
    )
    relative.missing = lambda row: "gone" if np.isnan(new[row]) and old[row] > 0 else "new" if new[row] > 0 else ""
    changed = column("Change", change, signed=True)
    changed.rank = lambda: np.abs(change)
    return [column("Old", old), column("New", new), changed, relative]


def figures_table(old: Run, new: Run) -> Table:
    before, after = key_figures(old), key_figures(new)
    names = [
        name
        for name in before | after
        if name not in before or name not in after or before[name].unit == after[name].unit
    ]
    known = [(before | after)[name] for name in names]
    values = [np.array([side[name].value if name in side else np.nan for name in names]) for side in (before, after)]
    columns = difference(values[0], values[1], [figure.unit for figure in known])
    # A figure that one run did not record has not changed to nothing.
    columns[2].values, columns[3].missing = values[1] - values[0], None
    columns[2].units = ["points" if unit == "share" else unit for unit in columns[2].units]
    table = Table([Column("Figure", "text", [figure.title for figure in known]), *columns], sortable=False)
    table.target = lambda row: Target(row_tip(old, table, row))
    return table


def matched_table(run: Run, matched: Matched, measure: str, search: str = "") -> Table:
    """One measure is shown, and all are exported."""
    table = Table([Column(matched.title, "text", matched.names)], sort="Change")
    for title in matched.measures:
        (old, unit), (new, _) = matched.old[title], matched.new[title]
        for column in difference(old, new, unit, title):
            column.shown = title == measure
            table.columns.append(column)
    table.idle = ~((matched.old[measure][0] > 0) | (matched.new[measure][0] > 0))
    if search:
        table.included, table.idle = matching(matched.names, search), None
    if (parent := matched.parent) is not None:
        _as_tree(table, matched.names, parent)
    table.target = lambda row: Target(row_tip(run, table, row, matched.names[row]))
    return table


def _as_tree(table: Table, names: list[str], parent: Array) -> None:
    change = table.column("Change")
    total = change.numbers if change else np.zeros(len(names))
    own = total - np.bincount(parent + 1, total, len(names) + 1)[1:]
    table.columns.insert(
        1,
        Column(
            "Path",
            "text",
            Lazy(len(names), lambda row: " > ".join(names[at] for at in path_to(parent, row))),
            shown=False,
        ),
    )
    table.outline = Outline(parent, children_finder(parent), [int(np.abs(own).argmax())])
    if table.included is not None:
        for row in np.flatnonzero(table.included).tolist():
            table.included[path_to(parent, row)] = True
