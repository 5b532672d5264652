"""Colours and fonts, light and dark."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from viewer.bundled import RESOURCES
from viewer.ui.parts import settings
from viewer.views.content import Colour

MODES = ("system", "light", "dark")
# Okabe and Ito's colours, then Paul Tol's: neighbours stay apart under the common kinds of colour blindness.
_CATEGORICAL = [
    "#d55e00",
    "#e69f00",
    "#0072b2",
    "#009e73",
    "#8a63d2",
    "#cc79a7",
    "#56b4e9",
    "#999933",
    "#882255",
    "#44aa99",
]
_CATEGORICAL += ["#a6761d", "#6677cc", "#ddcc77", "#aa4499", "#117733", "#ee8866", "#77aadd", "#bbcc33"]
_SEQUENTIAL = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])  # viridis
_ROLES = {
    #              light      dark
    "window": ("#f3f4f6", "#14171c"),
    "card": ("#ffffff", "#1e222a"),
    "border": ("#e1e4e9", "#313743"),
    "grid": ("#e9ebef", "#2b303a"),
    "track": ("#f1f2f5", "#282d37"),
    "text": ("#171b24", "#e7e9ee"),
    "quiet": ("#616a7a", "#9ba4b4"),
    "accent": ("#2160e0", "#74a5ff"),
    "selected": ("#e6eeff", "#25365a"),
    "muted": ("#d2d5dc", "#444b59"),
    "other": ("#9aa1ae", "#717a8a"),
    "major": ("#414a5e", "#d5dae6"),
    "census": ("#9ca3b3", "#79839a"),
    "minor": ("#56b4e9", "#56b4e9"),
    "slice": ("#8a63d2", "#a98cec"),
    "sync": ("#cc79a7", "#cc79a7"),
    "aborted": ("#d55e00", "#ff8a3d"),
    "live": ("#1a1f2b", "#f2f4f8"),
    "used": ("#009e73", "#2fc79b"),
    "reserved": ("#8a63d2", "#a98cec"),
    "slop": ("#e69f00", "#e69f00"),
    "fragmentation": ("#cc79a7", "#cc79a7"),
    "returned": ("#56b4e9", "#56b4e9"),
    "allocated": ("#3f97cb", "#3f97cb"),
    "live bar": ("#f7dac8", "#5b3a25"),
    "time bar": ("#c8eadf", "#1f4c41"),
    "allocated bar": ("#c9e0ef", "#24455e"),
    "better": ("#007a58", "#3fd6a8"),
    "worse": ("#b84a00", "#ff9a57"),
    "warning": ("#e69f00", "#e69f00"),
}


@dataclass
class _Current:
    mode: str | None = None
    dark: bool = False


_current = _Current()


def mode() -> str:
    return _current.mode or "system"


def colour(wanted: Colour) -> QColor:
    if isinstance(wanted, str):
        return QColor(_ROLES.get(wanted, _ROLES["major"])[_current.dark])
    if isinstance(wanted, float):
        place = (0.15 + 0.85 * wanted if _current.dark else 0.95 * wanted) * (len(_SEQUENTIAL) - 1)
        return QColor(*(int(np.interp(place, range(len(_SEQUENTIAL)), part)) for part in _SEQUENTIAL.T))
    named = QColor(_CATEGORICAL[wanted % len(_CATEGORICAL)])
    if _current.dark and named.lightness() < 95:
        return QColor(*(part + (255 - part) // 6 for part in (named.red(), named.green(), named.blue())))
    return named


def faded(wanted: Colour, alpha: float) -> QColor:
    result = colour(wanted)
    result.setAlphaF(alpha)
    return result


def text_on(fill: QColor) -> QColor:
    bright = 0.299 * fill.redF() + 0.587 * fill.greenF() + 0.114 * fill.blueF() > 0.55
    return QColor("#171b24" if bright else "#ffffff")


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
    for name in _ROLES:
        sheet = sheet.replace(f"@{name};", f"{colour(name).name()};")
    application.setStyleSheet(sheet)
