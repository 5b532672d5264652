"""What each `Colour` looks like, in light and in dark. The window and the report share it."""

import colorsys

import numpy as np

from viewer.views.content.common import Colour, Pale

FAMILY_SIZE = 12  # as many colours as a chart has layers
# Okabe and Ito's colours, then Paul Tol's: neighbours stay apart under the common kinds of colour blindness.
_FIRST_FAMILY = "d55e00 e69f00 0072b2 009e73 8a63d2 cc79a7 56b4e9 999933 882255 44aa99 a6761d ddcc77"
_SECOND_FAMILY = "aa4499 5a4fcf a9bd2a ee6677 00b3c0 117733 ffaabb 6b4f2a 99ddbb 332288 e8d825 c3a5f0"
#: An index picks one of these. Beyond them, each index has a hue of its own.
_CATEGORICAL = f"{_FIRST_FAMILY} {_SECOND_FAMILY}".split()
_SEQUENTIAL = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])  # viridis
ROLES = {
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
    "frame": ("#e4dfd7", "#4a4743"),
    "fill": ("#d5e2fb", "#2d4470"),  # of a bar behind digits
    "faint fill": ("#e9ebef", "#2f3541"),
    "best fill": ("#cdeee1", "#1f4d42"),
    "bar": ("#c3c9d4", "#4d5565"),
    "ranked": ("#7ea6f0", "#4f7bcc"),
    # Pauses are slate, so that none is taken for a band.
    "major": ("#343d52", "#dfe3ee"),
    "paused": ("#6b7591", "#a3acc4"),
    "census": ("#b3b8c4", "#69728a"),
    "minor": ("#6f8fc4", "#7f9fd6"),
    "slice": ("#7a6a96", "#ad9ccb"),
    "sync": ("#5f9499", "#79b3b8"),
    "aborted": ("#c62828", "#ff6b6b"),
    "pause0": ("#3c4a6b", "#d3dbee"),
    "pause1": ("#86a5d6", "#6f90c8"),
    "pause2": ("#6f5c8c", "#a794c7"),
    "pause3": ("#8fbcbf", "#5f9da2"),
    "pause4": ("#c9b5dc", "#75618f"),
    "pause5": ("#3f6f75", "#b5dadd"),
    "running": ("#5aa06b", "#5fb374"),
    "blocked": ("#e9d9b8", "#6b5d3f"),
    "span": ("#cfe0dc", "#35514c"),
    "live": ("#1a1f2b", "#f2f4f8"),
    "used": ("#2e7d5b", "#63d1a0"),
    "reserved": ("#5e35b1", "#b79df5"),
    "resident": ("#c2185b", "#ff8fb8"),
    "slop": ("#b8860b", "#e3b341"),
    "fragmentation": ("#8d6e63", "#c7a69a"),
    "returned": ("#1f8fb3", "#6fd0ee"),
    "allocated": ("#7fb2cf", "#4a86a8"),
    "line0": ("#1565a8", "#6cb2f0"),
    "line1": ("#b5541c", "#f09a63"),
    "line2": ("#5d7a1e", "#a9cc5c"),
    "line3": ("#8e3f9e", "#d592e3"),
    "line4": ("#00807d", "#4fd1cd"),
    "line5": ("#8a6d00", "#dcc04d"),
    "line6": ("#b0305a", "#f283a7"),
    "line7": ("#4a55c2", "#9aa3f7"),
    "line8": ("#6d4c41", "#c7a69a"),
    "serious": ("#d32f2f", "#ff7070"),
    "remark": ("#8d99ae", "#8d99ae"),
    "better": ("#007a58", "#3fd6a8"),
    "worse": ("#b84a00", "#ff9a57"),
    "much less": ("#3d7fd0", "#3f7fd0"),
    "less": ("#b5d2f2", "#35506f"),
    "more": ("#f6c3ad", "#74483a"),
    "much more": ("#d9572b", "#d9643a"),
    "warning": ("#f2c230", "#f2c230"),
}
PAUSE_COLOURS = [role for role in ROLES if role.removeprefix("pause").isdigit()]
LINE_COLOURS = [role for role in ROLES if role.startswith("line")]
_DARK_ON_DARK = 95  # the lightness, of 255, below which a colour is lifted off a dark background
_GOLDEN_TURN = 0.381966  # of the circle of hues, so that neighbours lie far apart
_LIGHTNESSES = (0.45, 0.62, 0.53)
_PALE = 0.4  # how much of its colour a pale band keeps


def hex_colour(wanted: Colour, *, dark: bool) -> str:
    if isinstance(wanted, Pale):
        return _paled(hex_colour(wanted.colour, dark=dark), background=hex_colour("card", dark=dark))
    if isinstance(wanted, str):
        return ROLES.get(wanted, ROLES["major"])[dark]
    if isinstance(wanted, float):
        place = (0.15 + 0.85 * wanted if dark else 0.95 * wanted) * (len(_SEQUENTIAL) - 1)
        return "#" + bytes(int(np.interp(place, range(len(_SEQUENTIAL)), part)) for part in _SEQUENTIAL.T).hex()
    if wanted >= len(_CATEGORICAL):
        shares = colorsys.hls_to_rgb(wanted * _GOLDEN_TURN % 1, _LIGHTNESSES[wanted % len(_LIGHTNESSES)], 0.55)
        return "#" + bytes(round(255 * share) for share in shares).hex()
    parts = bytes.fromhex(_CATEGORICAL[wanted])
    if dark and (min(parts) + max(parts)) / 2 < _DARK_ON_DARK:
        parts = bytes(part + (255 - part) // 6 for part in parts)
    return f"#{parts.hex()}"


def _paled(colour: str, *, background: str) -> str:
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(background[1:]), strict=True)
    mixed = [round(own * _PALE + behind * (1 - _PALE)) for own, behind in channels]
    return f"#{bytes(mixed).hex()}"


def ink_on(fill: str) -> str:
    """Return the colour of text that stands on a fill, both as `#rrggbb`."""
    red, green, blue = bytes.fromhex(fill[1:])
    return "#171b24" if 0.299 * red + 0.587 * green + 0.114 * blue > 0.55 * 255 else "#ffffff"
