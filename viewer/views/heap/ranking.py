"""Horizontal bars, the largest first, for sizes and costs that have no course over time."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Colour, Target

_ROOM_FOR_FIGURES = 1.25  # times the longest bar


class Bar(NamedTuple):
    """One named size or cost in a ranking."""

    name: str
    value: float
    colour: Colour
    target: Target


def ranked_bars(bars: list[Bar], unit: str, whole: float) -> Chart:
    """Return a chart with a level for each bar, and beside each its figure and its share of the whole."""
    values, top = np.array([bar.value for bar in bars], float), -np.arange(len(bars), dtype=float)
    figures = [f"{units.brief(value, unit)}   {units.brief(value / (whole or 1), 'share')}" for value in values]
    boxes = Layer("boxes", "other", 0 * values, top - 0.1, top - 0.9, values, figures, [bar.colour for bar in bars])
    boxes.labels_beside = True
    x = Axis(unit, 0, float(values.max(initial=0)) * _ROOM_FOR_FIGURES or 1)
    chart = Chart(x, Axis("count", -max(len(bars), 1), 0, names=[bar.name for bar in bars]), [boxes])
    chart.levels = max(len(bars), 1)
    chart.target = lambda x, y, _: bars[int(-y)].target if 0 <= -y < len(bars) else None
    return chart
