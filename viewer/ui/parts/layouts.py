"""Layouts in a line or two."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

Margins = tuple[int, int, int, int]
Part = QWidget | QLayout | None


def _filled(layout: QBoxLayout, parts: Sequence[Part], margins: Margins, spacing: int) -> None:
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
    """None is a stretch."""
    _filled(layout := QHBoxLayout(), parts, margins, spacing)
    return layout


def column(*parts: Part, margins: Margins = (0, 0, 0, 0), spacing: int = 8) -> QVBoxLayout:
    _filled(layout := QVBoxLayout(), parts, margins, spacing)
    return layout


def framed(name: str, layout: QLayout) -> QFrame:
    """`name` picks its look in the style sheet."""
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
    """With room left for the title bar and the frame."""
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - QSize(16, 48)))


UNLIMITED = (1 << 24) - 1
GAP = 8
CARD_PADDING = 9  # above and below together, with the border


def splitter(orientation: Qt.Orientation, *parts: tuple[QWidget, int], gap: int = GAP) -> QSplitter:
    made = QSplitter(orientation, childrenCollapsible=False, handleWidth=gap)
    for index, (widget, _) in enumerate(parts):
        made.addWidget(widget)
        made.setStretchFactor(index, 1)
    made.setSizes([share * 100 for _, share in parts])
    return made


def card(widget: QWidget) -> QWidget:
    return framed("card", column(widget, margins=(1, 3, 1, 4)))


def hold_height(widget: QWidget, height: int | None, least: int = 0) -> None:
    """To one height, or with None to any from `least` up."""
    widget.setMinimumHeight(height or least)
    widget.setMaximumHeight(height or UNLIMITED)
