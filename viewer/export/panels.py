"""A pane's content as the report shows it: a chart with its legend, a few rows, or a tree that folds."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from markupsafe import Markup

from viewer.data import units
from viewer.data.arrays import Array, with_last
from viewer.export.summary import Section
from viewer.export.svg import chart_svg, paint
from viewer.views.bookmarks import Mark
from viewer.views.content import Content, TableHint
from viewer.views.content.common import Colour
from viewer.views.content.tables import Column, Outline, Table, scope_label

_PAGE_WIDTH, _CHART_WIDTH = 1064, 800  # with a legend beside it
HALF_WIDTH = 510
_LEGEND_ROWS, _LEGEND_ENTRY = 14, 100  # beside a chart; and the width of one in a title
# Enough to follow every path that matters, and still a page that opens at once.
_TREE_ROWS, _TREE_DEPTH = 400, 60
_OPEN_LEVELS = 2
_LETTERS_IN_HALF_A_PAGE = 76  # A longer row would break its name into many lines.


@dataclass
class Cell:
    """A cell as the report's template takes it: words that are already formatted, and how they look."""

    text: str
    tip: str = ""
    style: str = ""  # draws its bar
    look: str = ""  # "text", "code", "best", "better" or "worse"
    after: str | None = None
    under: str = ""


@dataclass
class PanelRow:
    """A row of a table or tree in a page, with the rows under it."""

    cells: list[Cell]
    swatch: str = ""
    detail: str = ""
    selected: bool = False
    is_open: bool = False
    children: list["PanelRow"] = field(default_factory=list)


@dataclass
class Grid:
    """The part of a table or tree that the report shows, with the count of the rows that it leaves out."""

    heading: list[Cell]
    rows: list[PanelRow]
    is_tree: bool = False  # `resources/pages/panels.html` then draws rows that fold.
    left_out: int = 0


@dataclass
class Panel:
    """One view in the report, with its chart already drawn as SVG."""

    title: str
    subtitle: str
    chart: Markup | None
    legend: list[tuple[str, str]]  # the text and the swatch
    grid: Grid | None
    caveat: str
    is_wide: bool = False  # It needs the page's whole width.


@dataclass
class MarkedView:
    """A bookmark with what the window shows for it, or without a note just some panels."""

    wide: list[Panel]
    abreast: list[Panel]
    note: str = ""
    description: str = ""


def marked_view(mark: Mark, contents: Iterable[Content]) -> MarkedView:
    """Charts on a clock, listings and the table of runs take the whole width, and the rest go in pairs."""
    view = MarkedView([], [], mark.note, mark.description)
    for content in (content for content in contents if not content.empty):
        is_wide = content.view in ("runs", "source") or bool(
            content.chart and (content.side is not None or content.chart.track is not None)
        )
        drawn = panel(content, width=_PAGE_WIDTH if is_wide else HALF_WIDTH, height=180, rows=7)
        (view.wide if is_wide else view.abreast).append(drawn)
    return view


def panel(
    content: Content, *, width: int = _PAGE_WIDTH, height: int = 240, rows: int = 10, folding: bool = False
) -> Panel:
    """Return a pane with a chart of this height, or with this many rows. With `folding`, a tree stays a tree."""
    chart, grid = None, None
    if content.chart:
        width = width if content.side is None else _CHART_WIDTH
        chart = Markup(chart_svg(content.chart, content.title, width, height))
    if (table := content.table) is not None:
        grid = _tree(table, table.outline) if table.outline and folding else _excerpt(table, rows)
    elif content.side is not None:
        grid = grid_of(content.side, content.side.rows()[:_LEGEND_ROWS])
    legend = [(entry.text, _swatch(entry.colour)) for entry in content.legend if entry.on][: width // _LEGEND_ENTRY]
    caveat = content.hint.in_one_line if isinstance(content.hint, TableHint) else ""
    active = [choice.label for switch in content.switches for choice in switch.choices if choice.active]
    subtitle = " · ".join(filter(None, [*(label for label in active if label != content.title), content.subtitle]))
    return Panel(content.title, subtitle, chart, legend, grid, caveat)


def section_panel(section: Section) -> Panel:
    grid = grid_of(section.table, section.rows)
    columns = zip(*(row.cells for row in grid.rows), strict=True)
    letters = sum(max(len(cell.text) for cell in column) for column in columns)
    return Panel(section.title, "", None, [], grid, "", is_wide=letters > _LETTERS_IN_HALF_A_PAGE)


def grid_of(table: Table, rows: Array) -> Grid:
    maker = _RowMaker(table)
    return Grid(maker.heading(), [maker.row(row) for row in rows.tolist()])


def _excerpt(table: Table, count: int) -> Grid:
    """Return a few rows. Those of a tree are each indented under their parent."""
    rows = _few_rows(table, count)
    grid, depths = grid_of(table, rows), dict[int, int]()
    if table.outline:
        for row, line in zip(rows.tolist(), grid.rows, strict=True):
            depths[row] = depths.get(int(table.outline.parent[row]), -1) + 1
            line.cells[0].style = f"padding-left:{4 + 12 * depths[row]}px"
    return grid


def _few_rows(table: Table, count: int) -> Array:
    """Return the first rows, with the selected one. Of a listing they are those around it, and of a tree its path."""
    rows, selected = table.rows(zero_cost=False), table.selected
    if table.outline:
        return _path_and_children(table, table.outline)[-count:]
    if selected is None or selected in rows[:count]:
        return rows[:count]
    if not table.sortable:
        return rows[max(int(np.searchsorted(rows, selected)) - count // 2, 0) :][:count]
    return with_last(rows[: count - 1], selected)


def _path_and_children(table: Table, outline: Outline) -> Array:
    row, path = table.selected if table.selected is not None else next(iter(outline.opened), -1), []
    children = _shown_children(table, outline, row)
    while row >= 0:
        path.append(row)
        row = int(outline.parent[row])
    return np.array([*reversed(path), *children[: 3 if path else 8]], int)


def _shown_children(table: Table, outline: Outline, parent: int) -> list[int]:
    rows = outline.children(parent)
    rows = rows if table.included is None else rows[table.included[rows]]
    rows = rows if table.zero_cost is None else rows[~table.zero_cost[rows]]
    column = table.column(table.sort) if table.sort and not (outline.headed and parent < 0) else None
    return list((column.sorted(rows, descending=True) if column else rows)[:_TREE_ROWS].tolist())


def _tree(table: Table, outline: Outline) -> Grid:
    """Return the heaviest rows of a tree, open down to the selected one."""
    maker, column = _RowMaker(table), table.column(table.sort or "")
    weights = np.nan_to_num(np.abs(column.numbers)) if column and not column.is_text else np.zeros(len(table))
    wanted = set(_path_and_children(table, outline).tolist())
    top, made = PanelRow([]), 0
    waiting: list[tuple[bool, float, int, int, PanelRow]] = []

    def offer_children(parent: int, depth: int, under: PanelRow) -> None:
        for row in _shown_children(table, outline, parent) if depth < _TREE_DEPTH else ():
            heapq.heappush(waiting, (row not in wanted, -weights[row], row, depth, under))

    offer_children(-1, 0, top)
    while waiting and made < _TREE_ROWS:
        *_, row, depth, under = heapq.heappop(waiting)
        under.children.append(line := maker.row(row))
        line.is_open, made = depth < _OPEN_LEVELS or row in wanted, made + 1
        offer_children(row, depth + 1, line)
    left_out = max(len(table.rows(zero_cost=False)) - made, 0)
    return Grid(maker.heading(), top.children, is_tree=True, left_out=left_out)


def _swatch(colour: Colour | None) -> str:
    return "" if colour is None else paint("background", colour)


class _RowMaker:
    """A formatter for one table's rows, which works out the lengths of the bars once for each column."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._columns = [column for column in table.columns if column.shown and not column.is_drawing]
        self._fills = [_bar_lengths(column) for column in self._columns]

    def heading(self) -> list[Cell]:
        cells = [
            Cell(column.title, scope_label(column.scope), look="text" * column.is_text) for column in self._columns
        ]
        return cells if any(cell.text for cell in cells) else []

    def row(self, row: int) -> PanelRow:
        table = self._table
        cells = [_cell(column, row, fills) for column, fills in zip(self._columns, self._fills, strict=True)]
        return PanelRow(cells, _swatch(table.colour(row)), table.detail(row) or "", row == table.selected)


def _bar_lengths(column: Column) -> Array | None:
    if not column.bar or column.fill is not None:
        return column.fill
    sizes = np.nan_to_num(np.abs(column.numbers))
    return np.asarray(sizes / (sizes.max(initial=0) or 1))


def _cell(column: Column, row: int, fills: Array | None) -> Cell:
    if column.is_text:
        return Cell(column.text(row), units.printable(column.values[row] or "")[:300], look=column.unit)
    value, cell = float(column.values[row]), Cell(column.text(row))
    cell.tip = units.exact(value, column.unit_at(row))
    cell.look = "best" if row == column.best else column.judgement(row) or ""
    cell.after, cell.under = column.after[row] if column.after else None, column.under[row] if column.under else ""
    if fills is not None and fills[row] > 0 and not column.under:
        cell.style = f"{paint('--bar', 'better' if row == column.best else 'bar')};--fill:{min(fills[row], 1):.1%}"
    return cell
