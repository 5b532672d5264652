"""The differential flame graph: each stack as wide as it is in the run where it is larger, coloured by its change."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Selection
from viewer.data.arrays import Array, ratio
from viewer.data.comparing.matching import Matched
from viewer.data.model.tree import children_finder
from viewer.views.code.flame import box_at, lay_out
from viewer.views.content import Content, LegendEntry
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Target
from viewer.views.content.tables import SCOPE_LABELS, Table

#: The colours from a fall to a rise, and between them the changes, as shares of the larger amount, that part them.
_COLOURS = ("much less", "less", "frame", "more", "much more")
_STEPS = (-0.5, -0.05, 0.05, 0.5)
_UNCHANGED = _COLOURS.index("frame")


def differential_flame(title: str, matched: Matched, measure: str, table: Table, selection: Selection) -> Content:
    """`table` has the same rows, and gives the boxes their targets."""
    assert matched.parent is not None
    before, after = (np.nan_to_num(side[measure].values) for side in (matched.old, matched.new))
    larger = np.maximum(before, after)
    rows, left, width, level = lay_out(children_finder(matched.parent), np.flatnonzero(matched.parent < 0), larger)
    names = [matched.names[row] for row in rows]
    steps = np.searchsorted(_STEPS, np.nan_to_num(ratio((after - before)[rows], larger[rows])))
    steps[matched.is_chance(measure)[rows]] = _UNCHANGED
    in_colour = matches(names, selection.search)
    if table.selected is not None:
        in_colour &= _under(rows, matched, table.selected)
    fills = [_COLOURS[step] if on else "track" for step, on in zip(steps, in_colour, strict=True)]
    changes = [units.brief(change, matched.old[measure].unit, signed=True) for change in (after - before)[rows]]
    labels = [
        name if step == _UNCHANGED else f"{name}  {text}"
        for name, text, step in zip(names, changes, steps, strict=True)
    ]
    boxes, levels = (
        Layer("boxes", 0, left, -level, -level - 1, left + width, labels, fills),
        int(level.max(initial=0)) + 1,
    )

    def target(x: float, y: float, _reach: float) -> Target | None:
        box = box_at(left, width, level, x, y)
        return None if box is None else table.target(int(rows[box]))

    chart = Chart(Axis("share", 0, 1), Axis("count", -levels, 0), [boxes], target=target, levels=levels)
    tip = f"{SCOPE_LABELS[measure]} in the new run. A box is as wide as the larger of its two amounts."
    legend = [LegendEntry("less", "much less", tip), LegendEntry("more", "much more", tip)]
    return Content("flame", title, chart=chart, legend=legend, rows=lambda: table)


def _under(rows: Array, matched: Matched, top: int) -> Array:
    """Return which of these rows are `top` or its callees. A row's caller stands before it."""
    assert matched.parent is not None
    inside = {top}
    for row in rows.tolist():
        if matched.parent[row] in inside:
            inside.add(row)
    return np.isin(rows, list(inside))
