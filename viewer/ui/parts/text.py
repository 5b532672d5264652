"""A profile's words, made safe for the places where Qt looks for markup."""

from html import escape

from viewer.data import units

_LONGEST_TIP_LINE = 1500


def tooltip(text: str) -> str:
    """Qt takes anything that looks like markup for markup, so it is all escaped."""
    lines = [escape(units.printable(line[:_LONGEST_TIP_LINE])) for line in text.split("\n")]
    wrap = "pre-wrap" if any(len(line) > 90 for line in lines) else "pre"
    return f'<p style="white-space:{wrap}">{"<br>".join(lines)}</p>' if text else ""


def caption(text: str, longest: int = 60) -> str:
    """For buttons and menus, where & would mark a shortcut."""
    text = units.printable(text)
    return (text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}").replace("&", "&&")
