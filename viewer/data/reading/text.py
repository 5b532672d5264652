"""Turn bytes into clean text, undoing what consoles, editors and CI systems do to a log."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from itertools import chain

_COLOUR = re.compile(rb"\x1b(?:\[[0-9;?]{0,32}[A-Za-z]|\(B)")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Return what bytes that are no UTF-8 mean in Windows' Latin-1. No two labels become one."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "backslashreplace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def as_utf8(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Return a file's blocks with UTF-16 turned into UTF-8. All else passes as it is: labels need not be UTF-8."""
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    encoding = json.detect_encoding(first)
    is_utf16 = encoding.startswith("utf-16")
    return map(str.encode, codecs.iterdecode(blocks, encoding, errors="replace")) if is_utf16 else blocks


def plain_lines(text: bytes) -> bytes:
    """Return the text with LF line ends and ordinary spaces, and without colour codes or byte order marks."""
    if b"\r" in text:
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\x1b" in text:
        text = _COLOUR.sub(b"", text)
    if not text.isascii():
        text = text.replace(b"\xc2\xa0", b" ").replace(codecs.BOM_UTF8, b"")
    return text


def decode(label: bytes) -> str:
    """Return a label as text, be it UTF-8 or Latin-1."""
    return label.decode(errors="windows-1252")


def number(text: bytes | str) -> float:
    """Return the value of a decimal number that has a point or a comma."""
    return float(text.replace(b",", b".") if isinstance(text, bytes) else text.replace(",", "."))


def path_text(path: str) -> str:
    """Return a path as valid Unicode, which DuckDB demands and a file name need not be."""
    return os.fsencode(path).decode(errors="replace")
