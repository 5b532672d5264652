"""A profile's words, made safe for the places where Qt looks for markup."""

import textwrap
from functools import lru_cache
from html import escape

from viewer.data import units

_LONGEST_TIP_LINE = 1500
_TIP_WIDTH = 100


def markup(text: str) -> str:
    """Return text escaped for rich text. Word joiners keep a line from breaking at the hyphens of a flag."""
    return escape(units.printable(text)).replace("-", "&#8288;-&#8288;")


@lru_cache(maxsize=256)  # Each answer gives the buttons their tooltips again.
def tooltip(text: str) -> str:
    """Return text as a tooltip, escaped and wrapped. Qt would wrap it at hyphens and far too early."""
    lines = [
        escape(part)
        for line in text.split("\n")
        for part in textwrap.wrap(units.printable(line[:_LONGEST_TIP_LINE]), _TIP_WIDTH, break_on_hyphens=False)
    ]
    return f'<p style="white-space:pre">{"<br>".join(lines)}</p>' if lines else ""


def caption(text: str, longest: int = 60) -> str:
    """Return text shortened and escaped for a button or menu, where & would mark a shortcut."""
    text = units.printable(text)
    if len(text) > longest:
        half = longest // 2
        text = f"{text[:half]}…{text[1 - half :]}"
    return text.replace("&", "&&")


def window_title(name: str) -> str:
    """Return a window's title, escaping `[*]`, which Qt replaces with its mark for unsaved changes."""
    return f"{units.printable(name).replace('[*]', '[*][*]')} — heapglass"
