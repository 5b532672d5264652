"""The context menu of a row or a place in a chart, and the keys that change what a click on it does."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QInputEvent
from PySide6.QtWidgets import QMenu, QWidget

from viewer.data.analysis.selection import Change
from viewer.ui.parts.text import caption
from viewer.views.content import Target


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
