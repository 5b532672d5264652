"""A chart as SVG for a web page: it follows the reader's light or dark theme, and gives exact figures on hover."""

from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.views import ticks
from viewer.views.content.charts import Axis, Chart, Layer, Note
from viewer.views.content.common import Colour
from viewer.views.dot_labels import Box, place_labels
from viewer.views.palette import hex_colour, ink_on

_AXIS_WIDTH, _AXIS_HEIGHT, _HEADROOM, _RIGHT_MARGIN = 64, 22, 22, 18
_LETTER_WIDTH = 6.3  # on average; the reader's font is not known here
_HOVER_WIDTH = 10  # of the columns that each carry their own figures
_THINNEST_HOVER = 3
_LINES = {
    None: "stroke-width:1.5",
    "plain": "stroke-width:1.2",
    "heavy": "stroke-width:2.6",
    "light": "stroke-width:1.2;opacity:.55",
}
_MOST_THICK_BARS = 250  # A layer with more is drawn one pixel wide.


def _paint(attribute: str, light: str, dark: str) -> str:
    """The plain colour stands first for browsers that do not know `light-dark`."""
    return f"{attribute}:{light}" + (f";{attribute}:light-dark({light},{dark})" if dark != light else "")


def paint(attribute: str, colour: Colour) -> str:
    """Return CSS that sets a property, such as `fill`, to a colour in both themes."""
    return _paint(attribute, hex_colour(colour, dark=False), hex_colour(colour, dark=True))


def _shortened(text: str, width: float) -> str:
    text, room = units.printable(text[:300]), int(width / _LETTER_WIDTH)
    return text if len(text) <= room else f"{text[: room - 1]}…"


def chart_svg(chart: Chart, title: str, width: int, height: int) -> str:
    """Return a chart as an `svg` element. One of levels, such as a flame graph, takes the height that it needs."""
    return tostring(_Drawing(chart, title, width, height).root, encoding="unicode")


class _Drawing:
    """The SVG tree of one chart. The constructor lays it out and draws all of it into `root`."""

    def __init__(self, chart: Chart, title: str, width: int, height: int) -> None:
        self.chart = chart
        has_axes = chart.levels is None
        self.left, self.right = (_AXIS_WIDTH, width - _RIGHT_MARGIN) if has_axes else (0, width)
        self.top = _HEADROOM if has_axes else 0
        self.bottom = self.top + chart.levels * chart.level_height if chart.levels else height - _AXIS_HEIGHT
        y = chart.y
        self.y_axis = y if chart.levels else Axis(y.unit, y.low, ticks.rounded_up(y, self._y_ticks), log=y.log)
        if chart.y.names:
            self.left = width // 4
        elif has_axes:
            longest = max((len(text) for _, text in self._y_labels()), default=0)
            self.left = max(self.left, round(longest * _LETTER_WIDTH) + 10)
        height = self.bottom + has_axes * (_AXIS_HEIGHT + 14 * bool(chart.x.label or chart.x.names_columns))
        self.root = Element("svg", {"viewBox": f"0 0 {width} {height}", "role": "img", "font-size": "11"})
        self.root.set("aria-label", units.printable(title))
        if has_axes:
            self._draw_axes()
        for level, name in enumerate(y.names or ()):
            self._text(0, float(self._y(-level - 0.5)) + 4, _shortened(name, self.left - 8), "start")
        # An inner svg clips to the frame, and needs no id that would have to be unique on the page.
        frame = self.left, self.top, self.right - self.left, self.bottom - self.top
        self.plot = self._box(self.root, "svg", *frame, viewBox=" ".join(map(str, frame)))
        for layer in sorted(chart.layers, key=lambda layer: -len(layer.x) * (layer.kind == "bars")):
            if len(layer.x) and layer.kind != "dots":
                self._draw_layer(layer)
        self._draw_marks()
        for left, top, bottom, tip in self._hover_cells():
            self._tip(self._box(self.root, "rect", left, top, _HOVER_WIDTH, bottom - top, **{"class": "hover"}), tip)
        self._draw_dots([layer for layer in chart.layers if layer.kind == "dots"])

    @property
    def _y_ticks(self) -> float:
        return max((self.bottom - self.top) / 45, 2)

    def _x(self, values: Array | float) -> Array:
        return np.asarray(self.left + _share(values, self.chart.x) * (self.right - self.left))

    def _y(self, values: Array | float) -> Array:
        return np.asarray(self.bottom - _share(values, self.y_axis) * (self.bottom - self.top))

    def _box(self, parent: Element, tag: str, x: float, y: float, width: float, height: float, **more: str) -> Element:
        place = {"x": x, "y": y, "width": width, "height": max(height, 0)}
        return SubElement(parent, tag, {name: f"{value:.1f}" for name, value in place.items()} | more)

    def _text(self, x: float, y: float, text: str, anchor: str = "middle", style: str = "") -> None:
        place = {"x": f"{x:.1f}", "y": f"{y:.1f}", "text-anchor": anchor}
        SubElement(self.root, "text", place, style=style or paint("fill", "quiet")).text = text

    def _stroke(self, parent: Element, path: str, colour: Colour, more_style: str = "") -> None:
        SubElement(parent, "path", d=path, style=f"fill:none;{paint('stroke', colour)};{more_style}")

    def _tip(self, element: Element, tip: str) -> None:
        # What a click would do in the window does not hold here.
        lines = (line for line in tip.split("\n") if not line.startswith(("Click", "Double-click")))
        SubElement(element, "title").text = "\n".join(map(units.printable, lines))

    def _y_labels(self) -> list[tuple[float, str]]:
        return list(ticks.ticks(self.y_axis, self._y_ticks * 1.3))

    def _draw_axes(self) -> None:
        x_axis = self.chart.x
        for value, text in self._y_labels():
            self._stroke(self.root, f"M{self.left} {self._y(value):.1f}H{self.right}", "grid")
            self._text(self.left - 8, float(self._y(value)) + 4, text, "end")
        for value, text in ticks.ticks(x_axis, (self.right - self.left) / 85):
            for at, line in enumerate(self._lines_of_label(text, x_axis)):
                self._text(float(self._x(value)), self.bottom + 16 + 14 * at, line)
        if x_axis.label:
            self._text((self.left + self.right) / 2, self.bottom + 31, units.printable(x_axis.label))

    def _lines_of_label(self, text: str, axis: Axis) -> list[str]:
        if not axis.names_columns:
            return [text]
        letters = int((self.right - self.left) / len(axis.ticks) / _LETTER_WIDTH)
        return ticks.column_label(text, letters, most_lines=2)

    def _draw_layer(self, layer: Layer) -> None:
        x, y = self._x(layer.x), self._y(layer.y)
        base = np.full(len(x), float(self.bottom)) if layer.base is None else self._y(layer.base)
        if layer.kind in ("boxes", "strips"):
            self._draw_boxes(layer, x, y, base)
            return
        known = np.isfinite(x + y)
        x, y, base = x[known], y[known], base[known]
        if layer.kind == "area":
            outline = _points(np.r_[x, x[::-1]], np.r_[y, base[::-1]])
            SubElement(self.plot, "polygon", points=outline, style=paint("fill", layer.colour))
        elif layer.kind == "line":
            self._stroke(self.plot, f"M{_points(x, y)}", layer.colour, f"{_LINES[layer.weight]};stroke-linejoin:round")
        elif layer.kind == "bars":
            # Even the shortest pause shows as a speck.
            tops = y if layer.base is not None else np.minimum(y, self.bottom - 1.5)
            takes_time = layer.x2 is not None and bool((layer.x2 > layer.x).any())
            least = 3 if len(x) <= _MOST_THICK_BARS and not takes_time else 1
            rights = x if layer.x2 is None else self._x(layer.x2)[known]
            widths = np.fmax(least, rights - x)
            edges = zip(x.tolist(), widths.tolist(), base.tolist(), tops.tolist(), strict=True)
            bars = "".join(
                f"M{at:.1f} {low:.1f}h{width:.1f}V{high:.1f}h-{width:.1f}z" for at, width, low, high in edges
            )
            SubElement(self.plot, "path", d=bars, style=paint("fill", layer.colour))
        else:
            shape, thickness = ("h0", 5) if layer.kind == "points" else ("m-4-4l8 8m0-8l-8 8", 1.5)
            marks = "".join(dict.fromkeys(f"M{at:.0f} {up:.0f}{shape}" for at, up in zip(x, y, strict=True)))
            self._stroke(self.plot, marks, layer.colour, f"stroke-width:{thickness};stroke-linecap:round")

    def _draw_boxes(self, layer: Layer, lefts: Array, tops: Array, bottoms: Array) -> None:
        assert layer.x2 is not None
        base = np.zeros(len(layer.y)) if layer.base is None else layer.base
        rights = self._x(layer.x2).clip(self.left, self.right)
        edges = np.column_stack([lefts.clip(self.left, self.right), rights, tops, bottoms])
        for box, (left, right, top, bottom) in enumerate(edges.tolist()):
            colour = layer.colours[box] if layer.colours else layer.colour
            # A box that is large enough gives up a pixel, which parts it from its neighbour.
            gap_beside = 1 if right - left > 4 else 0
            gap_below = 1 if bottom - top > 8 else 0
            width, height = max(right - left - gap_beside, 1), bottom - top - gap_below
            shape = self._box(self.plot, "rect", left, top, width, height, style=paint("fill", colour))
            middle = float(layer.x[box] + layer.x2[box]) / 2, float(layer.y[box] + base[box]) / 2
            if target := self.chart.target(*middle, 0):
                self._tip(shape, target.tip)
            if layer.labels_beside:
                self._text(right + 6, (top + bottom) / 2 + 4, layer.labels[box], "start")
            elif len(layer.labels) and width > 28 and height >= 13:
                ink = _paint("fill", *(ink_on(hex_colour(colour, dark=dark)) for dark in (False, True)))
                self._text(left + 4, top + 13, _shortened(layer.labels[box] or "", width - 6), "start", ink)

    def _draw_dots(self, layers: list[Layer]) -> None:
        dots = [(layer, at) for layer in layers for at in range(len(layer.x))]
        centres = [(float(self._x(layer.x[at])), float(self._y(layer.y[at]))) for layer, at in dots]
        labels = [_shortened(layer.labels[at], 160) for layer, at in dots]
        frame = Box(self.left, 0, self.right + _RIGHT_MARGIN, self.bottom)
        boxes = place_labels(centres, [len(label) * _LETTER_WIDTH for label in labels], frame)
        for (layer, at), (x, y), label, box in zip(dots, centres, labels, boxes, strict=True):
            dot = SubElement(
                self.root, "circle", cx=f"{x:.1f}", cy=f"{y:.1f}", r="5", style=paint("fill", layer.colour)
            )
            if target := self.chart.target(layer.x[at], layer.y[at], 0):
                self._tip(dot, target.tip)
            if box:
                self._text((box.left + box.right) / 2, box.bottom - 3, label, style=paint("fill", "text"))

    def _draw_marks(self) -> None:
        chart, next_label = self.chart, 0.0
        edges = [chart.cursor] if chart.cursor is not None else []
        if chart.range:
            left, right = self._x(np.array([chart.range.start, chart.range.stop])).tolist()
            shade = f"{paint('fill', 'accent')};opacity:.1"
            self._box(self.plot, "rect", left, self.top, right - left, self.bottom - self.top, style=shade)
            edges += [chart.range.start, chart.range.stop]
        for edge in edges:
            self._stroke(self.plot, f"M{self._x(edge):.1f} {self.top}V{self.bottom}", "accent")
        for time, text in chart.markers:
            x, shown = float(self._x(time)), _shortened(text, 150)
            if max(self.left, next_label) <= x <= self.right - len(shown) * _LETTER_WIDTH:
                self._stroke(self.root, f"M{x:.1f} {self.top}v-4", "quiet")
                self._text(x, self.top - 8, shown, "start")
                next_label = x + len(shown) * _LETTER_WIDTH + 14
        self._draw_pins()
        for note in chart.notes:
            if chart.x.low <= note.x <= chart.x.high:
                self._draw_note(note)

    def _draw_pins(self) -> None:
        """Flags that would meet stand in a row."""
        axis, free = self.chart.x, 0.0
        for pin in sorted(self.chart.pins, key=lambda pin: pin.start):
            if pin.stop >= axis.low and pin.start <= axis.high:
                start, stop = self._x(np.array([pin.start, pin.stop])).clip(self.left, self.right).tolist()
                left, width = max(start, free), 8 + 7 * len(pin.label)
                self._stroke(self.plot, f"M{start:.1f} {self.top + 1}H{stop:.1f}", "accent", "stroke-width:2")
                self._box(self.root, "rect", left, self.top, width, 14, style=paint("fill", "accent"))
                self._text(left + 4, self.top + 11, pin.label, "start", paint("fill", "card"))
                free = left + width + 1

    def _draw_note(self, note: Note) -> None:
        x, text = float(self._x(note.x)), _shortened(note.text, 280)
        if note.y is None:
            y = self.top + 12.0
            self._stroke(self.plot, f"M{x:.1f} {self.top}V{self.bottom}", note.colour, "stroke-dasharray:4 3")
        else:
            self._stroke(
                self.root, f"M{x:.1f} {self._y(note.y):.1f}h0", note.colour, "stroke-width:6;stroke-linecap:round"
            )
            y = max(float(self._y(note.y)) - 6, self.top + 4)
        halo = f"{paint('fill', note.colour)};{paint('stroke', 'card')};stroke-width:3;paint-order:stroke"
        fits_to_the_right = x + len(text) * _LETTER_WIDTH + 6 < self.right
        self._text(x + (6 if fits_to_the_right else -6), y, text, "start" if fits_to_the_right else "end", halo)

    def _hover_cells(self) -> Iterator[tuple[float, float, float, str]]:
        """Yield the left, top and bottom of each cell that has figures, with those that the window shows there."""
        axis = self.chart.x
        reach = (axis.high - axis.low) * _HOVER_WIDTH / (self.right - self.left) / 2
        for left in range(self.left, self.right, _HOVER_WIDTH):
            middle = axis.low + reach * (1 + 2 * (left - self.left) / _HOVER_WIDTH)
            for x, y, top, bottom in self._probes(middle, reach):
                if bottom - top >= _THINNEST_HOVER and (target := self.chart.target(x, y, reach)) and target.tip:
                    yield left, top, bottom, target.tip

    def _probes(self, middle: float, reach: float) -> Iterator[tuple[float, float, float, float]]:
        """Yield a point of each layer in one column, with the top and bottom of the pixels that it stands for."""
        areas = [layer for layer in self.chart.layers if layer.kind == "area" and len(layer.x)]
        levels = [0.0, *(float(np.interp(middle, layer.x, layer.y, 0, 0)) for layer in areas)]
        for low, high in pairwise(levels):
            yield middle, (low + high) / 2, float(self._y(high)), float(self._y(low))
        peaks = []
        for layer in self.chart.layers:
            near = np.flatnonzero((np.abs(layer.x - middle) <= reach) & np.isfinite(layer.y))
            if layer.kind == "line" and len(layer.x) and layer.x[0] <= middle <= layer.x[-1] and not len(near):
                peaks.append((float(np.interp(middle, layer.x, layer.y)), middle))
            elif layer.kind not in ("area", "boxes", "strips", "dots") and len(near):
                highest = near[layer.y[near].argmax()]
                peaks.append((float(layer.y[highest]), float(layer.x[highest])))
        peaks = sorted(peak for peak in peaks if peak[0] >= levels[-1])
        between = [float(self._y((lower + upper) / 2)) for (lower, _), (upper, _) in pairwise(peaks)]
        edges = [float(self._y(levels[-1])) if areas else self.bottom, *between, self.top]
        for (y, x), (bottom, top) in zip(peaks, pairwise(edges), strict=False):
            yield x, y, top, bottom


def _share(values: Array | float, axis: Axis) -> Array:
    return np.asarray((np.asarray(values) - axis.low) / (axis.high - axis.low or 1))


def _points(x: Array, y: Array) -> str:
    return " ".join(f"{across:.1f},{up:.1f}" for across, up in zip(x.tolist(), y.tolist(), strict=True))
