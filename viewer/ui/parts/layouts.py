"""Shorthands that build Qt's layouts, frames and splitters."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication, QBoxLayout, QFrame, QHBoxLayout, QLayout, QSplitter, QVBoxLayout, QWidget

Margins = tuple[int, int, int, int]
Part = QWidget | QLayout | None


def _fill(layout: QBoxLayout, parts: Sequence[Part], margins: Margins, spacing: int) -> None:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)


def row(*parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 8) -> QHBoxLayout:
    """Return a horizontal layout of the parts, in which None is a stretch."""
    _fill(layout := QHBoxLayout(), parts, margins, spacing)
    return layout


def column(*parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 8) -> QVBoxLayout:
    _fill(layout := QVBoxLayout(), parts, margins, spacing)
    return layout


def framed(name: str, layout: QLayout) -> QFrame:
    """Return a frame around a layout. `name` picks its look in the style sheet."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def refill(layout: QBoxLayout, widgets: Sequence[QWidget]) -> None:
    """Replace a layout's widgets, and keep the keyboard at the same place among them."""
    focused = None
    for index in reversed(range(layout.count())):
        if (item := layout.takeAt(index)) and (old := item.widget()):
            focused = index if old.hasFocus() or old.isAncestorOf(QApplication.focusWidget() or QWidget()) else focused
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)
        widget.show()
    if focused is not None and widgets:
        widgets[min(focused, len(widgets) - 1)].setFocus()


def fit_on_screen(window: QWidget, width: int, height: int) -> None:
    """Resize a window to at most the screen, less the title bar and the frame."""
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - QSize(16, 48)))


GAP = 6
CARD_PADDING = 6  # above and below together, with the border


def splitter(orientation: Qt.Orientation, *parts: tuple[QWidget, int], gap: int = GAP) -> QSplitter:
    divider = QSplitter(orientation, childrenCollapsible=False, handleWidth=gap)
    for index, (widget, _) in enumerate(parts):
        divider.addWidget(widget)
        divider.setStretchFactor(index, 1)
    divider.setSizes([share * 100 for _, share in parts])
    return divider


def card(widget: QWidget) -> QWidget:
    return framed("card", column(widget, margins=(1, 1, 1, 3)))
