"""The context menu of a row or a place in a chart, and the keys that change what a click on it does."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputEvent
from PySide6.QtWidgets import QMenu, QMessageBox, QWidget

from viewer.data import units
from viewer.data.analysis.selection import Change
from viewer.ui.parts.text import caption
from viewer.views.content.common import Target

_LONGEST_TEXT, _MOST_LINES = 2000, 30  # that fit on a screen


def is_adding(event: QInputEvent) -> bool:
    return bool(event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier))


def target_menu(
    parent: QWidget,
    target: Target | None,
    propose: Callable[[Change], object],
    always: Mapping[str, Callable[[], object]],
) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text, change in target.menu if target else ():
        menu.addAction(caption(text), partial(propose, change))
    menu.addSeparator()
    for text, action in always.items():
        menu.addAction(text, action)
    return menu


def show_confidential(parent: QWidget, text: str) -> None:
    """Show the program's own data in a box of its own, so that no picture of the window can contain it."""
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("Text in the Snapshot")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setText("\n".join(map(units.printable, text[:_LONGEST_TEXT].splitlines()[:_MOST_LINES])))
    box.open()
