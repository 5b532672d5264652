"""Renders a pane, with a caption, or the whole window as an image at twice the screen's resolution."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from viewer.data import units
from viewer.data.analysis.selection import Selection
from viewer.data.run import Run
from viewer.export.files import replacing
from viewer.ui.page.run_page import RunPage
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, framed, row
from viewer.ui.parts.widgets import Elided, label
from viewer.ui.session.answer import answer
from viewer.ui.session.state import SelectionState
from viewer.ui.widgets.pane import Pane
from viewer.ui.widgets.table_rows import TableState
from viewer.views.content import Caveat, Content, Table

SCALE = 2
_WIDTH = 1100
_CHART_HEIGHT = 340
_MOST_ROWS = 40


def of_widget(widget: QWidget) -> QImage:
    image = QImage(widget.size() * SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SCALE)
    image.fill(theme.colour("window"))
    with QPainter(image) as painter:
        widget.render(painter, QPoint())
    return image


def _lay_out(widget: QWidget, width: int, height: int) -> None:
    """Lay a widget out as if it were on screen."""
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.resize(width, height)
    widget.show()
    for _ in range(4):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def of_pane(
    content: Content,
    caption: tuple[str, str] | None,
    selection: Selection | None = None,
    table_state: TableState | None = None,
) -> QImage:
    """Return a picture of a pane. `caption` describes the run and the selection."""
    if content.table is not None and all(column.is_text for column in content.table.columns):
        return _of_sentences(content.title, content.table, caption)
    if (hint := content.hint) and hint.flags and not isinstance(hint, Caveat):
        content = replace(content, hint=None)  # It says nothing of the selection, only how to record more.
    pane, more = Pane(content.title, interactive=False), Elided()
    page = _page(pane, caption, more)
    if table_state:
        pane.table.arrangements[content.view] = copy.deepcopy(table_state)
    _lay_out(page, _WIDTH, 2000)
    pane.show_content(content, selection or Selection())
    heights = [pane.side.natural_height(36) - 24] if content.side is not None else [40]
    if content.table is not None:
        heights.append(pane.table.natural_height(_MOST_ROWS) + 10)
        if (lines := pane.table.lines.rowCount()) > _MOST_ROWS:
            more.say(f"·  {_MOST_ROWS} of {units.plural(lines, 'row')}")
    if content.chart:
        heights.append(
            content.chart.level_height * content.chart.height + 28 if content.chart.height else _CHART_HEIGHT
        )
    _lay_out(page, _WIDTH, max(heights) + 72 + (56 if content.hint else 0))
    return _render_and_delete(page)


def _of_sentences(title: str, table: Table, caption: tuple[str, str] | None) -> QImage:
    """Return a picture of a table of sentences, a paragraph for each row, since cells would cut them short."""
    parts = [label(title, 14, bold=True)]
    for at in table.rows()[:_MOST_ROWS]:
        heading, *texts = (column.text(at) for column in table.columns)
        parts += [label(heading, bold=True), label("\n".join(filter(None, texts)), quiet=True, wrap=True)]
        parts[-2].setContentsMargins(0, 8, 0, 0)
    page = _page(framed("", column(*parts, margins=(10, 8, 10, 12), spacing=2)), caption)
    _lay_out(page, _WIDTH, 2000)
    _lay_out(page, _WIDTH, page.heightForWidth(_WIDTH))
    return _render_and_delete(page)


def _page(body: QWidget, caption: tuple[str, str] | None, more: QWidget | None = None) -> QWidget:
    run_line, selection_line = Elided(), Elided()
    for line, text in zip((run_line, selection_line), caption or ("", ""), strict=True):
        line.say(text)
    foot = row(selection_line, more, None, run_line, margins=(10, 0, 10, 0))
    return framed("picture", column(body, foot, margins=(8, 6, 8, 8), spacing=2))


def _render_and_delete(page: QWidget) -> QImage:
    image = of_widget(page)
    page.deleteLater()
    page.hide()
    return image


def of_window(run: Run, selection: Selection) -> QImage:
    state = SelectionState()
    state.reset(selection)
    page = RunPage(state)
    _lay_out(page, 1440, 870)
    contents = answer(run, selection)
    for step in page.steps():
        step(contents)
    _lay_out(page, 1440, 870)
    return _render_and_delete(page)


def as_png(image: QImage) -> bytes:
    buffer = QBuffer(data := QByteArray())
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(data.data())


def as_png_files(contents: Iterable[Content]) -> dict[str, bytes]:
    return {content.title: as_png(of_pane(content, None)) for content in contents}


def save(image: QImage, target: Path, inputs: Iterable[str]) -> None:
    with replacing(target, inputs) as draft:
        draft.write_bytes(as_png(image))
