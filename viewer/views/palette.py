"""What each `Colour` looks like, in light and in dark. The window and the report share it."""

import numpy as np

from viewer.views.content import Colour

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
_DARK_ON_DARK = 95  # the lightness, of 255, below which a colour is lifted off a dark background


def hex_colour(wanted: Colour, *, dark: bool) -> str:
    if isinstance(wanted, str):
        return ROLES.get(wanted, ROLES["major"])[dark]
    if isinstance(wanted, float):
        place = (0.15 + 0.85 * wanted if dark else 0.95 * wanted) * (len(_SEQUENTIAL) - 1)
        return "#" + bytes(int(np.interp(place, range(len(_SEQUENTIAL)), part)) for part in _SEQUENTIAL.T).hex()
    parts = bytes.fromhex(_CATEGORICAL[wanted % len(_CATEGORICAL)][1:])
    if dark and (min(parts) + max(parts)) / 2 < _DARK_ON_DARK:
        parts = bytes(part + (255 - part) // 6 for part in parts)
    return f"#{parts.hex()}"


def ink_on(fill: str) -> str:
    """Return the colour of text that stands on a fill, both as `#rrggbb`."""
    red, green, blue = bytes.fromhex(fill[1:])
    return "#171b24" if 0.299 * red + 0.587 * green + 0.114 * blue > 0.55 * 255 else "#ffffff"
