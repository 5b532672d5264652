"""What the tracks of rows share: boxes for spans, and boxes for the share of time in each state."""

from dataclasses import dataclass, field

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import strings
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Selection, setting
from viewer.data.analysis.timeline import events
from viewer.data.array_types import Rows, Shares, Times
from viewer.data.arrays import with_first, with_last
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content.charts import Axis, Chart, Layer, RowLabel
from viewer.views.content.common import Colour, Target
from viewer.views.time_axis import mark_moment, tallest, time_chart, visible

ROW_HEIGHT = 14  # pixels: the least that holds a label
STATE_COLOURS: dict[str, Colour] = {"running": "running", "collecting": "paused", "blocked": "blocked"}
_HEIGHTS = 5  # A share is rounded up to one of so many, so that neighbouring steps make one box.


def state_boxes(shares: dict[str, Shares], edges: Times, bottom: float, height: float) -> list[Layer]:
    """Return a layer for each state, stacked in a strip of this height."""
    layers = []
    base = np.zeros(len(edges) - 1)
    for state, colour in STATE_COLOURS.items():
        if state not in shares:
            continue
        rounded = np.ceil(shares[state].round(6) * _HEIGHTS) / _HEIGHTS
        top = np.minimum(base + rounded, 1)
        # Neighbouring steps with the same base and top make one box.
        differs_from_previous = (np.diff(top) != 0) | (np.diff(base) != 0)
        first = np.flatnonzero(with_first(True, differs_from_previous))
        stop = with_last(first[1:], len(top))
        is_filled = top[first] > base[first]
        first, stop = first[is_filled], stop[is_filled]
        tops = bottom + height * top[first]
        bases = bottom + height * base[first]
        layers.append(Layer("strips", colour, x=edges[first], x2=edges[stop], y=tops, base=bases))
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
    _drawn_spans: dict[int, Rows] = field(default_factory=dict)  # by level

    def add_spans(self, spans: Rows, levels: Rows, *, gap: float = 0) -> None:
        """Draw spans on their levels, from the first free one. `gap` is the part of each that stays free below them."""
        table = events.spans(self.run, self.track.id)
        start, stop = table["start"], table["stop"]
        low, high = visible(self.track, self.selection)
        is_visible = (stop[spans] >= low) & (start[spans] <= high)
        for level in range(int(levels.max()) + 1):
            candidates = spans[is_visible & (levels == level)]
            lengths = stop[candidates] - start[candidates]
            longest = tallest(start[candidates].clip(low), lengths, low, high)
            self._add_level(candidates[longest], gap)

    def _add_level(self, spans: Rows, gap: float) -> None:
        table, texts = events.spans(self.run, self.track.id), strings(self.run)
        names = [texts[name] for name in table["name"][spans]]
        fills: list[Colour] = ["span" if is_match else "track" for is_match in matches(names, self.selection.search)]
        top = np.full(len(spans), -float(self.levels))
        start, stop = table["start"][spans], table["stop"][spans]
        boxes = Layer("boxes", "span", x=start, x2=stop, y=top, base=top - 1 + gap, labels=names, colours=fills)
        self.layers.append(boxes)
        self._drawn_spans[self.levels] = spans
        self.levels += 1

    def chart(self, caption: str) -> Chart:
        chart = time_chart(self.track, self.selection, Axis("count", -self.levels, 0), self.layers)
        mark_moment(self.selection, chart)
        chart.row_labels, chart.caption, chart.target = self.labels, caption, self._target
        chart.levels, chart.level_height = self.levels, ROW_HEIGHT
        return chart

    def _target(self, x: float, y: float, reach: float) -> Target | None:
        """Return the span under the pointer, or else the row."""
        if span := self._span_target(x, int(-y), reach):
            return span
        return next((label.target for label in reversed(self.labels) if label.level <= -y), None)

    def _span_target(self, x: float, level: int, reach: float) -> Target | None:
        spans = self._drawn_spans.get(level)
        if spans is None or not len(spans):
            return None
        table = events.spans(self.run, self.track.id)
        distance = np.maximum(table["start"][spans] - x, x - table["stop"][spans])  # negative inside a span
        if distance.min() > reach:
            return None
        nearest = int(spans[distance.argmin()])
        span = events.span_range(self.run, self.track.id, nearest)
        length = units.brief(span.stop - span.start, "seconds")
        tip = f"{table['detail'][nearest]}\n{length} from {self.track.when(span.start)}"
        return Target(tip, setting(range=span, moment=None))
