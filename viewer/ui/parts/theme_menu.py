"""The menu that picks the theme, which every window has."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from viewer.ui.parts import settings, theme


def add_theme_menu(menu: QMenu) -> dict[str, QAction]:
    """Add the themes as a submenu, and return its actions by their names."""
    themes, group, actions = menu.addMenu("&Theme"), QActionGroup(menu), {}
    for mode in theme.MODES:
        actions[mode] = action = group.addAction(themes.addAction(f"&{mode.capitalize()}", partial(_set_theme, mode)))
        action.setCheckable(True)
    themes.aboutToShow.connect(lambda: actions[theme.mode()].setChecked(True))  # Another window may have changed it.
    return {mode.capitalize(): action for mode, action in actions.items()}


def _set_theme(mode: str) -> None:
    settings.store().setValue("theme", mode)
    theme.apply(mode)
