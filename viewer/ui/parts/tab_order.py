"""Moves the focus in reading order. Qt's own order is that of creation, and switches and cards are made late."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

_LINE = 24  # pixels: controls this near in height are read as one line


def tab_through(page: QWidget, parts: Iterable[QWidget], *, forwards: bool) -> bool:
    """Focus the next or previous control, part by part, and return whether there was one."""
    order: list[QWidget] = []
    for part in (*parts, page):
        stops = [widget for widget in part.findChildren(QWidget) if widget not in order and _takes_tab(widget)]
        order += sorted(stops, key=lambda widget: _reading_order(page, widget))
    if not order:  # Qt asks too as the page is hidden.
        return False
    focused = page.window().focusWidget()
    place = order.index(focused) + (1 if forwards else -1) if focused in order else 0
    order[place % len(order)].setFocus(Qt.FocusReason.TabFocusReason)
    return True


def _reading_order(page: QWidget, widget: QWidget) -> tuple[int, int]:
    """Return a key that sorts widgets by lines from the top, and within a line from the left."""
    centre = widget.mapTo(page, widget.rect().center())
    return centre.y() // _LINE, centre.x()


def _takes_tab(widget: QWidget) -> bool:
    reachable = widget.isVisible() and widget.isEnabled() and widget.focusProxy() is None
    return reachable and bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
