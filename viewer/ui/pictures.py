"""Renders a pane with a caption, or the whole window: as an image at twice the screen's resolution, or as SVG."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from viewer.data import units
from viewer.data.analysis.in_bytes import in_inferred_bytes
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.folding import opening_folding
from viewer.data.run import Run
from viewer.export.files import MADE_BY, replacing
from viewer.ui.page.compare_pages import ComparePage, DifferencePage, RunsTablePage
from viewer.ui.page.heights import track_need
from viewer.ui.page.run_page import RunPage
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, framed, row
from viewer.ui.parts.widgets import Elided, label
from viewer.ui.session.answer import answer
from viewer.ui.session.state import SelectionState
from viewer.ui.widgets.legend import Legend
from viewer.ui.widgets.pane import Pane, side_width
from viewer.ui.widgets.table_rows import TableState
from viewer.views.content import Content, TableHint
from viewer.views.content.tables import Table
from viewer.views.difference.page import difference
from viewer.views.findings.opening import on_first_finding
from viewer.views.runs.page import RunsPage

SCALE = 2
_WIDTH = 1100
_WIDEST = 4000
_WIDEST_SIDE = 700
_CHART_HEIGHT = 340
_MOST_ROWS = 40
_PNG_QUALITY = 60  # It loses nothing. Against the default it is a third quicker, and a twelfth larger.

Caption = tuple[str, str]  # which run it is, and what is selected


def of_widget(widget: QWidget) -> QImage:
    image = QImage(widget.size() * SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SCALE)
    image.fill(theme.colour("window"))
    with QPainter(image) as painter:
        widget.render(painter, QPoint())
    return image


def as_png(image: QImage) -> bytes:
    buffer = QBuffer(data := QByteArray())
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.setText("Software", MADE_BY)
    image.save(buffer, "PNG", _PNG_QUALITY)  # type: ignore[call-overload]
    return bytes(data.data())


def _as_svg(widget: QWidget) -> bytes:
    buffer, generator = QBuffer(data := QByteArray()), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    generator.setOutputDevice(buffer)
    generator.setResolution(widget.logicalDpiX())
    generator.setSize(widget.size())
    generator.setViewBox(widget.rect())
    generator.setTitle(widget.accessibleName())
    generator.setDescription(MADE_BY)
    with QPainter(generator) as painter:
        widget.render(painter, QPoint())
    return bytes(data.data())


def encoded(widget: QWidget, suffix: str) -> bytes:
    """Return a widget as the bytes of a `.png` or `.svg` file."""
    return _as_svg(widget) if suffix.lower() == ".svg" else as_png(of_widget(widget))


def _lay_out(widget: QWidget, width: int, height: int) -> None:
    """Lay a widget out as if it were on screen."""
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.resize(width, height)
    widget.show()
    for _ in range(4):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


@contextmanager
def _deleted_after(page: QWidget) -> Iterator[QWidget]:
    yield page
    page.deleteLater()
    page.hide()


@contextmanager
def pane_page(
    content: Content, caption: Caption | None, selection: Selection | None = None, table_state: TableState | None = None
) -> Iterator[QWidget]:
    """Yield a pane that is laid out for a picture, with its whole legend and no controls."""
    if content.table is not None and all(column.is_text for column in content.table.columns):
        page = _sentences_page(content.title, content.table, caption)
    elif content.tracks or (content.chart and content.chart.caption):
        page = _tracks_page(content, caption)
    else:
        page = _one_pane_page(content, caption, selection or Selection(), table_state)
    page.setAccessibleName(units.printable(content.title))
    with _deleted_after(page):
        yield page


def _one_pane_page(
    content: Content, caption: Caption | None, selection: Selection, state: TableState | None
) -> QWidget:
    if (hint := content.hint) and hint.flags and not isinstance(hint, TableHint):
        content = replace(content, hint=None)  # It says nothing of the selection, only how to record more.
    pane, legend, more = (
        Pane(content.title, interactive=False),
        Legend(content.legend + content.picture_legend),
        Elided(),
    )
    page, beside = _page([pane, legend], caption, more), min(side_width(content), _WIDEST_SIDE)
    if state:
        pane.table.arrangements[content.view] = copy.deepcopy(state)
    _lay_out(page, _WIDTH, 2000)
    pane.show_content(content, selection, beside=beside)
    width = _WIDTH + max(beside - 300, 0)
    heights = [pane.side.natural_height(_MOST_ROWS) - 20] if content.side is not None else [40]
    if content.table is not None:
        width = min(max(width, pane.natural_width() + 30), _WIDEST)
        heights.append(pane.table.natural_height(_MOST_ROWS) + 10)
        if (lines := pane.table.lines.rowCount()) > _MOST_ROWS:
            more.say(f"·  {_MOST_ROWS} of {units.plural(lines, 'row')}")
    if chart := content.chart:
        heights.append((chart.level_height + 2) * chart.levels + 8 if chart.levels else _CHART_HEIGHT)
    legend.setFixedHeight(legend.heightForWidth(width - 16))
    _lay_out(page, width, max(heights) + legend.height() + 68 + (56 if content.hint else 0))
    return page


def _tracks_page(content: Content, caption: Caption | None) -> QWidget:
    tracks, title = content.tracks or [content], label(units.printable(content.title), 14, bold=True)
    title.setContentsMargins(10, 4, 0, 4)
    panes = [Pane(track.title, interactive=False) for track in tracks]
    page, beside = _page([title, *panes], caption), min(max(map(side_width, tracks)), _WIDEST_SIDE)
    for pane, track in zip(panes, tracks, strict=True):
        assert track.chart is not None
        rows = 18 * track.chart.levels + 4 if track.chart.levels else max(track_need(track).wanted, 240 // len(tracks))
        pane.show_content(track, Selection(), x_labels=pane is panes[-1], beside=beside)
        axis_height = 33 if track.chart.x.label else 20
        pane.setFixedHeight(rows + axis_height if pane is panes[-1] else rows)
    _lay_out(page, _WIDTH, page.sizeHint().height())
    return page


def _sentences_page(title: str, table: Table, caption: Caption | None) -> QWidget:
    """Return a table of sentences as a paragraph for each row, since cells would cut them short."""
    parts = [label(title, 14, bold=True)]
    for at in table.rows()[:_MOST_ROWS]:
        heading, *texts = (column.text(at) for column in table.columns)
        parts += [label(heading, bold=True), label("\n".join(filter(None, texts)), quiet=True, wrap=True)]
        parts[-2].setContentsMargins(0, 8, 0, 0)
    page = _page([framed("", column(*parts, margins=(10, 8, 10, 12), spacing=2))], caption)
    _lay_out(page, _WIDTH, 2000)
    _lay_out(page, _WIDTH, page.heightForWidth(_WIDTH))
    return page


def _page(body: list[QWidget], caption: Caption | None, more: QWidget | None = None) -> QWidget:
    run_line, selection_line = Elided(), Elided()
    for line, text in zip((run_line, selection_line), caption or ("", ""), strict=True):
        line.say(text)
    foot = row(selection_line, more, None, run_line, margins=(10, 0, 10, 0))
    return framed("picture", column(*body, foot, margins=(8, 6, 8, 8), spacing=2))


@contextmanager
def window_page(run: Run, selection: Selection) -> Iterator[QWidget]:
    """Yield the page that the window would show, laid out for a picture. With no selection, that is how it opens."""
    if selection == Selection():
        selection = on_first_finding(in_inferred_bytes(run), Selection(folding=opening_folding(run)))
    state, contents = SelectionState(), answer(run, selection)
    state.reset(contents.selection)
    page = RunPage(state)
    _lay_out(page, 1440, 870)
    for step in page.steps():
        step(contents)
    page.hide_controls()
    _lay_out(page, 1440, 870)
    with _deleted_after(page):
        yield page


def of_difference(old: Run, new: Run, about: str) -> bytes:
    """Return the page of a difference as a PNG file."""
    page = DifferencePage()
    page.about.say(about)
    _lay_out(page, 1440, 870)
    page.show_difference(difference(old, new, Selection()), Selection())
    return _without_controls(page, 870)


def of_runs(shown: RunsPage) -> bytes:
    """Return the page of a table of runs as a PNG file, tall enough for every row."""
    page = RunsTablePage(interactive=False)
    _lay_out(page, 1440, 870)
    page.show_runs(shown)
    _lay_out(page, 1440, 870)
    return _without_controls(page, page.natural_height)


def _without_controls(page: ComparePage, height: int) -> bytes:
    page.hide_controls()
    _lay_out(page, 1440, height)
    with _deleted_after(page):
        return encoded(page, ".png")


def save(picture: bytes, target: Path, inputs: Iterable[str]) -> None:
    with replacing(target, inputs) as draft:
        draft.write_bytes(picture)
