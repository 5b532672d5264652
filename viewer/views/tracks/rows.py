"""What the tracks of rows share: boxes for spans, and boxes for the share of time in each state."""

from dataclasses import dataclass, field

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import strings
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Selection, setting
from viewer.data.analysis.timeline import events
from viewer.data.arrays import Array, with_first, with_last
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content.charts import Axis, Chart, Layer, RowLabel
from viewer.views.content.common import Colour, Target
from viewer.views.time_axis import mark_moment, tallest, time_chart, visible

ROW_HEIGHT = 14  # pixels: the least that holds a label
STATE_COLOURS: dict[str, Colour] = {"running": "running", "collecting": "paused", "blocked": "blocked"}
_HEIGHTS = 5  # A share is rounded up to one of so many, so that neighbouring steps make one box.


def state_boxes(shares: dict[str, Array], edges: Array, bottom: float, height: float) -> list[Layer]:
    """Return a layer for each state, stacked in a strip of this height."""
    layers, base = [], np.zeros(len(edges) - 1)
    for state in filter(shares.__contains__, STATE_COLOURS):
        top = np.minimum(base + np.ceil(shares[state].round(6) * _HEIGHTS) / _HEIGHTS, 1)
        first = np.flatnonzero(with_first(True, (top[1:] != top[:-1]) | (base[1:] != base[:-1])))
        stop, filled = with_last(first[1:], len(top)), top[first] > base[first]
        first, stop = first[filled], stop[filled]
        y, y_base = bottom + height * top[first], bottom + height * base[first]
        layers.append(Layer("strips", STATE_COLOURS[state], edges[first], y, y_base, edges[stop]))
        base = top
    return layers


@dataclass
class RowChart:
    """Builds a track from the top down. A row is one level, or as many as its spans need."""

    run: Run
    track: Track
    selection: Selection
    levels: int = 0
    layers: list[Layer] = field(default_factory=list)
    labels: list[RowLabel] = field(default_factory=list)
    _spans: list[tuple[Array, int]] = field(default_factory=list)  # those that are drawn on each level

    def add_spans(self, spans: Array, levels: Array, *, gap: float = 0) -> None:
        """Draw spans on their levels, from the first free one. `gap` is the part of each that stays free below them."""
        table, (low, high) = events.spans(self.run, self.track.id), visible(self.track, self.selection)
        for level in range(int(levels.max()) + 1):
            own = spans[(levels == level) & (table["stop"][spans] >= low) & (table["start"][spans] <= high)]
            own = own[tallest(table["start"][own].clip(low), table["stop"][own] - table["start"][own], low, high)]
            names, top = [strings(self.run)[id_] for id_ in table["name"][own]], np.full(len(own), -float(self.levels))
            fills: list[Colour] = ["span" if hit else "track" for hit in matches(names, self.selection.search)]
            self.layers.append(
                Layer("boxes", "span", table["start"][own], top, top - 1 + gap, table["stop"][own], names, fills)
            )
            self._spans.append((own, self.levels))
            self.levels += 1

    def chart(self, caption: str) -> Chart:
        chart = time_chart(self.track, self.selection, Axis("count", -self.levels, 0), self.layers)
        mark_moment(self.selection, chart)
        chart.row_labels, chart.caption, chart.target = self.labels, caption, self._target
        chart.levels, chart.level_height = self.levels, ROW_HEIGHT
        return chart

    def _target(self, x: float, y: float, reach: float) -> Target | None:
        table = events.spans(self.run, self.track.id)
        for own in (own for own, level in self._spans if level == int(-y) and len(own)):
            distance = np.maximum(table["start"][own] - x, x - table["stop"][own])
            if distance.min() <= reach:
                span = events.span_range(self.run, self.track.id, index := int(own[distance.argmin()]))
                length = units.brief(span.stop - span.start, "seconds")
                tip = f"{table['detail'][index]}\n{length} from {self.track.when(span.start)}"
                return Target(tip, setting(range=span, moment=None))
        return next((label.target for label in reversed(self.labels) if label.level <= -y), None)
