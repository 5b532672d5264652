"""Colours and fonts, light and dark."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from viewer.bundled import RESOURCES
from viewer.ui.parts import settings
from viewer.views.content.common import Colour
from viewer.views.palette import ROLES, hex_colour, ink_on

MODES = ("system", "light", "dark")


@dataclass
class _Current:
    """The theme in force for all windows: the mode that was chosen, and whether that comes out dark."""

    mode: str | None = None
    dark: bool = False


_current = _Current()


def mode() -> str:
    return _current.mode or "system"


def colour(wanted: Colour) -> QColor:
    return QColor(hex_colour(wanted, dark=_current.dark))


def faded(wanted: Colour, alpha: float) -> QColor:
    result = colour(wanted)
    result.setAlphaF(alpha)
    return result


def text_on(fill: QColor) -> QColor:
    return QColor(ink_on(fill.name()))


@cache
def font(size: int = 13, *, bold: bool = False, mono: bool = False) -> QFont:
    system = QFontDatabase.SystemFont.FixedFont if mono else QFontDatabase.SystemFont.GeneralFont
    result = QFontDatabase.systemFont(system)
    wanted = "DejaVu Sans Mono" if mono else "Inter"
    if QFontDatabase.hasFamily(wanted):
        result.setFamily(wanted)
    result.setPixelSize(size)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setFeature(QFont.Tag("calt"), 0)  # A name such as ->Int must not get an arrow.
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return result


def prepare(application: QApplication, fixed_mode: str | None = None) -> None:
    if _current.mode is None:
        application.setApplicationName("heapglass")
        application.setDesktopFileName("heapglass")
        application.setWindowIcon(QIcon(str(RESOURCES / "heapglass.svg")))
        application.setStyle("Fusion")
        application.setFont(font())
        application.styleHints().colorSchemeChanged.connect(lambda: apply(mode()))
        apply(fixed_mode or settings.text("theme"))


def apply(wanted: str) -> None:
    """Switch to one of `MODES`. Widgets that paint themselves hear of it through the change of palette."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    _current.mode = wanted if wanted in MODES else "system"
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    _current.dark = wanted == "dark" or (mode() == "system" and system_is_dark)
    palette, role = QPalette(colour("card"), colour("window")), QPalette.ColorRole
    for name, roles in {
        "text": (role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText),
        "card": (role.Base, role.ToolTipBase),
        "selected": (role.Highlight,),
        "quiet": (role.PlaceholderText,),
        "accent": (role.Link, role.Accent),
    }.items():
        for each in roles:
            palette.setColor(each, colour(name))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colour("other"))
    application.setPalette(palette)
    sheet = (RESOURCES / "style.qss").read_text(encoding="utf-8").replace("@resources", RESOURCES.as_posix())
    for name in ROLES:
        sheet = sheet.replace(f"@{name};", f"{colour(name).name()};")
    application.setStyleSheet(sheet)


@contextmanager
def styled_afterwards() -> Iterator[None]:
    """Hold the style sheet back while a window is built, unless another is on show.

    Under a style sheet, Qt styles every widget again each time that it or an ancestor gets a parent.
    """
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if any(widget.isVisible() for widget in application.topLevelWidgets()):
        yield
        return
    sheet = application.styleSheet()
    application.setStyleSheet("")
    try:
        yield
    finally:
        application.setStyleSheet(sheet)
