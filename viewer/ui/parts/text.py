"""A profile's words, made safe for the places where Qt looks for markup."""

import re
import textwrap
from functools import lru_cache
from html import escape

from viewer.data import units

_LONGEST_TIP_LINE = 1500
_TIP_WIDTH = 100
_JOINER = "\u2060"  # has no width, and forbids a line to end there
_BREAK = "\u200b"  # has none either, and allows it
_LONGEST_UNBROKEN = 30  # letters of a word that is sure to fit on a line of a card
_SEPARATOR = re.compile(r"(?:::|[./\\])(?=\S)")
_SEPARATOR_AFTER_A_WORD = re.compile(r"(?<=[\w)])(?:::|[./\\])(?=[^\s\d])")


def markup(text: str) -> str:
    """Return text escaped for rich text. A line breaks in no flag, and in a name or path only if that is long."""
    words = map(_with_breaks, units.printable(text).split(" "))
    return escape(" ".join(words)).replace("-", "&#8288;-&#8288;")


def _with_breaks(word: str) -> str:
    if len(word) > _LONGEST_UNBROKEN:
        word = _SEPARATOR_AFTER_A_WORD.sub(rf"\g<0>{_BREAK}", word)
    return _SEPARATOR.sub(lambda sign: sign[0] + _JOINER * _would_break(word[sign.end()], sign[0]), word)


def _would_break(following: str, sign: str) -> bool:
    """Return whether Qt, left alone, ends a line between these: after any slash, and between a dot and a bracket."""
    return following != _BREAK and (sign in "/\\" or following in "([{")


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
