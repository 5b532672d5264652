"""A profile's words, made safe for the places where Qt looks for markup."""

import textwrap
from html import escape

from viewer.data import units

_LONGEST_TIP_LINE = 1500
_TIP_WIDTH = 100


def markup(text: str) -> str:
    """Text inside rich text. Word joiners keep a line from breaking at the hyphens of a flag."""
    return escape(units.printable(text)).replace("-", "&#8288;-&#8288;")


def tooltip(text: str) -> str:
    """Qt takes anything that looks like markup for markup, and would wrap at hyphens and far too early."""
    lines = [
        escape(part)
        for line in text.split("\n")
        for part in textwrap.wrap(units.printable(line[:_LONGEST_TIP_LINE]), _TIP_WIDTH, break_on_hyphens=False)
    ]
    return f'<p style="white-space:pre">{"<br>".join(lines)}</p>' if lines else ""


def caption(text: str, longest: int = 60) -> str:
    """For buttons and menus, where & would mark a shortcut."""
    text = units.printable(text)
    return (text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}").replace("&", "&&")


def window_title(name: str) -> str:
    """Qt takes `[*]` for the place of a mark."""
    return f"{units.printable(name).replace('[*]', '[*][*]')} — heapglass"
