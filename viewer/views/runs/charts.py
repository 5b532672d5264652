"""The runs over each other: pauses by percentile, memory over time, and one figure against another."""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.selection import displaying
from viewer.data.arrays import Array, nearest
from viewer.data.comparing.runs.digest import MEMORY_MEASURES, Digest, ReducedCurve
from viewer.data.comparing.runs.standings import FigureColumn, unbeaten
from viewer.views import ticks
from viewer.views.content import Choice, Content, LegendEntry, Switch
from viewer.views.content.charts import Axis, Chart, Layer
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Table
from viewer.views.runs.board import Board, figure_text, figure_title

_MEMORY_SUBTITLES = {
    "reserved": "held by the runtime",
    "resident": "resident",
    "used": "in use in the heap",
    "live": "live",
    "census": "live, by the census",
}
_NEAR = 0.06  # of a chart's width and height: how far the pointer may be from a line or a point
_TICKS_ACROSS = 5  # at most. The axis does not start at 0, so one tick would give no scale.
_MARGIN = 0.12  # of the span of the points, on each side of them


class RunLine(NamedTuple):
    """One run's curve, and where the chart puts its points."""

    row: int
    curve: ReducedCurve
    x: Array
    y: Array


def _alike(board: Board, curve_of: Callable[[Digest], ReducedCurve | None]) -> list[tuple[int, ReducedCurve]]:
    """Return each run's row and curve, for the runs whose units and clock are the most usual ones."""
    rows = enumerate(board.standings.rows)
    curves = [(row, curve) for row, own in rows for run in own.runs if (curve := curve_of(run))]
    kinds = Counter((curve.x_unit, curve.y_unit, curve.clock) for _, curve in curves)
    return [(row, c) for row, c in curves if (c.x_unit, c.y_unit, c.clock) == kinds.most_common(1)[0][0]]


def _overlay(board: Board, lines: list[RunLine], x: Axis, y: Axis, describe: Callable[[float, float], str]) -> Chart:
    stressed = [board.baseline, *board.selected]
    layers = []
    for line in sorted(lines, key=lambda line: (line.row in board.selected, line.row in stressed)):
        layers.append(Layer("line" if len(line.x) > 1 else "points", board.colour(line.row), line.x, line.y))
        layers[-1].weight = "heavy" if line.row in stressed else "light" if board.selected else "plain"

    def target(at_x: float, at_y: float, reach: float) -> Target | None:
        passing = [line for line in lines if line.x[0] - reach <= at_x <= line.x[-1] + reach]
        gaps = [abs(np.interp(at_x, line.x, line.y) - at_y) / (y.high - y.low or 1) for line in passing]
        if not gaps or min(gaps) > _NEAR:
            return None
        line = passing[int(np.argmin(gaps))]
        point = nearest(line.x, at_x)
        return board.target(line.row, describe(line.curve.x[point], line.curve.y[point]))

    return Chart(x, y, layers, target=target)


def _content(
    board: Board, view: str, subtitle: str, chart: Chart, lines: list[RunLine], keys: tuple[str, str]
) -> Content:
    def rows() -> Table:
        names = [board.name(line.row) for line in lines for _ in line.curve.x]
        x, y = (np.concatenate([getattr(line.curve, axis) for line in lines]) for axis in "xy")
        first = lines[0].curve
        columns = [Column(keys[0], "", first.x_unit, x), Column(keys[1], "", first.y_unit, y)]
        return Table([Column("run", "Run", "text", names), *columns])

    content = Content(view, view.capitalize(), subtitle, chart=chart, rows=rows)
    drawn = dict.fromkeys(line.row for line in lines)
    content.picture_legend = [LegendEntry(board.name(row), board.colour(row)) for row in drawn]
    return content


def pauses_by_percentile(board: Board) -> Content:
    """Each step to the right leaves a tenth of the pauses, so that the rare long ones get most of the room."""
    lines = []
    for row, curve in _alike(board, lambda run: run.percentiles):
        shares, lengths = np.array(curve.x), np.array(curve.y)
        if (timed := lengths > 0).any():  # A log may round a pause to nothing, which has no place on this scale.
            kept = ReducedCurve(shares[timed].tolist(), lengths[timed].tolist(), curve.x_unit, curve.y_unit)
            lines.append(RunLine(row, kept, -np.log10(1 - shares[timed]), np.log10(lengths[timed])))
    if not lines:
        return Content("pauses", "Pauses")
    unit, nines = lines[0].curve.y_unit, max(1, *(float(line.x[-1]) for line in lines))
    every = math.ceil(nines / 5)
    marks = [(float(count), _percent_of_nines(count)) for count in range(1, int(nines) + 1, every)]
    if every == 1:
        marks.insert(0, (math.log10(2), "50%"))
    x = Axis("share", min(float(line.x[0]) for line in lines), nines * 1.02, ticks=marks)
    low, high = min(float(line.y.min()) for line in lines), max(float(line.y.max()) for line in lines)
    y = Axis(unit, min(low, high - 1) - 0.1, high, log=True)
    chart = _overlay(
        board, lines, x, y, lambda share, length: f"{share:.3%} take at most {units.at_most(length, unit)}"
    )
    has_stalls = any("stalls" in run.metrics for run in board.standings.runs)
    subtitle = "and stalls, by percentile" if has_stalls else "by percentile"
    return _content(board, "pauses", subtitle, chart, lines, ("percentile", "pause"))


def _percent_of_nines(count: int) -> str:
    """Return `90%` for one nine, `99%` for two, and `99.9%` for three."""
    decimals = max(count - 2, 0)
    return f"{100 - 100 / 10**count:.{decimals}f}%"


def memory_over_time(board: Board) -> Content:
    runs = board.standings.runs
    measure = max(MEMORY_MEASURES, key=lambda measure: sum(measure in run.memory for run in runs))
    curves = _alike(board, lambda run: run.memory.get(measure))
    if not (lines := [RunLine(row, curve, np.array(curve.x), np.array(curve.y)) for row, curve in curves]):
        return Content("memory", "Memory")
    first, stop = lines[0].curve, max(float(line.x[-1]) for line in lines)
    x = Axis(first.x_unit, 0, stop * 1.02 or 1, "" if first.clock == "wall time" else first.clock)
    y = Axis(first.y_unit, 0, max(float(line.y.max()) for line in lines))
    chart = _overlay(board, lines, x, y, lambda at, size: f"{units.brief(size, y.unit)} at {units.brief(at, x.unit)}")
    return _content(board, "memory", _MEMORY_SUBTITLES[measure], chart, lines, ("time", "size"))


def traded_figures(board: Board) -> tuple[FigureColumn, FigureColumn] | None:
    """Return the figures of the y and the x axis: those that were picked, or else latency against memory."""
    usable = {key: figure for key, figure in board.standings.figures.items() if figure.best is not None}
    goals = board.standings.goal_figures()
    usual = list(dict.fromkeys([*(goals[goal].key for goal in ("latency", "memory", "cpu") if goal in goals), *usable]))
    if len(usual) < 2:
        return None
    y, x = (
        key if key in usable else other for key, other in zip(board.selection.display.trade_off, usual, strict=False)
    )
    return usable[y], usable[x]


def trade_off(board: Board) -> Content:
    if not (traded := traded_figures(board)):
        return Content("trade-off", "Trade-off")
    y, x = traded
    rows, front = np.flatnonzero(x.ranked & y.ranked), unbeaten(x, y)
    if not len(rows):
        return Content("trade-off", "Trade-off", "No run records both.", switches=_axis_switches(board, y, x))
    # Where not all labels fit, the selected rows and the front get theirs first.
    order = sorted(rows.tolist(), key=lambda row: (row not in board.selected, row not in front, row != board.baseline))
    layers = [Layer("line", "other", x.median[front], y.median[front])]
    layers += [line for row in order for line in _spread(board, x, y, row)]
    layers += [_dot(board, x, y, row) for row in order]
    x_axis, y_axis = _around(x, rows), _around(y, rows)
    x_axis.ticks = ticks.ticks(x_axis, _TICKS_ACROSS)
    x_axis.label = f"{figure_title(x)} · line: unbeaten runs"

    def target(at_x: float, at_y: float, _reach: float) -> Target | None:
        across, up = ((f.median[rows] - at) / (a.high - a.low) for f, at, a in ((x, at_x, x_axis), (y, at_y, y_axis)))
        if (gaps := np.hypot(across, up)).min() > _NEAR:
            return None
        row = int(rows[gaps.argmin()])
        figures = [f"{figure_title(figure)}: {figure_text(figure, row)}" for figure in traded]
        return board.target(row, *figures, "No other run beats it on both." * (row in front))

    columns = [Column(figure.key, figure_title(figure), figure.example.unit, figure.median[rows]) for figure in traded]
    names = Column("run", "Run", "text", [board.name(row) for row in rows.tolist()])
    table = Table([names, *columns, Column("unbeaten", "Unbeaten", "count", np.isin(rows, front))])
    chart, switches = Chart(x_axis, y_axis, layers, target=target), _axis_switches(board, y, x)
    return Content("trade-off", "Trade-off", chart=chart, switches=switches, rows=lambda: table)


def _dot(board: Board, x: FigureColumn, y: FigureColumn, row: int) -> Layer:
    dot = Layer("dots", board.colour(row), x.median[[row]], y.median[[row]], labels=[board.name(row)])
    dot.weight = "heavy" if row in board.selected else None
    return dot


def _spread(board: Board, x: FigureColumn, y: FigureColumn, row: int) -> list[Layer]:
    """Return a cross through a row's point, as wide and as tall as its repeats range."""
    if len(board.standings.rows[row].runs) == 1:
        return []
    across = np.array([x.low[row], x.high[row]]), np.full(2, y.median[row])
    up = np.full(2, x.median[row]), np.array([y.low[row], y.high[row]])
    return [Layer("line", board.colour(row), xs, ys, weight="light") for xs, ys in (across, up)]


def _around(figure: FigureColumn, rows: Array) -> Axis:
    low, high = float(figure.low[rows].min()), float(figure.high[rows].max())
    margin = max(high - low, high / 10) * _MARGIN or 1
    return Axis(figure.example.unit, max(low - margin, 0), high + margin)


def _axis_switches(board: Board, y: FigureColumn, x: FigureColumn) -> list[Switch]:
    usable = [figure for figure in board.standings.figures.values() if figure.best is not None]
    up = [Choice(figure_title(f), f is y, displaying(trade_off=(f.key, x.key))) for f in usable]
    across = [Choice(f"against {figure_title(f)}", f is x, displaying(trade_off=(y.key, f.key))) for f in usable]
    return [Switch("Up", up, inline_limit=0), Switch("Across", across, inline_limit=0)]
