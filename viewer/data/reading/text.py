"""Undo what consoles, editors and CI systems do to text."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain

_COLOUR = re.compile(rb"\x1b(?:\[[0-9;?]{0,32}[A-Za-z]|\(B)")
_CLOCK = rb"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_MOMENT = rb"(?:\d{4}[-/]\d\d[-/]\d\d[T ])?" + _CLOCK + rb"(?:Z|[+-]\d\d:?\d\d)?"
_STAMPS = [
    re.compile(rb"(?m)^" + stamp)
    for stamp in (
        rb"[A-Z][a-z]{2} [ \d]\d " + _CLOCK + rb"(?: \S+ [^\s:]+:)? ?",  # syslog, ts
        rb"(?:[\w.-]{1,64} +\| )?" + _MOMENT + rb"(?: std(?:out|err) F| \d\d[OE])?[ \t]?",  # containers, CI
        rb"\[(?:" + _MOMENT + rb"| *\d+\.\d+)\] ?",
        rb"[\w.-]{1,64} +\| ?",  # docker compose
        rb"> ?",  # quoted in mail
    )
]


def as_utf8(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Turn UTF-16 into UTF-8 and drop a byte order mark. All else passes as it is, since labels need not be UTF-8."""
    blocks = iter(blocks)
    first = next(blocks, b"")
    if encoding := _wide_encoding(first):
        for text in codecs.iterdecode(chain([first], blocks), encoding, errors="replace"):
            yield text.encode()
    else:
        yield first.removeprefix(codecs.BOM_UTF8)
        yield from blocks


def _wide_encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if re.match(rb"(?:[\t-~]\0){8}", start):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(?:\0[\t-~]){8}", start) else None


def plain_lines(text: bytes) -> bytes:
    """LF line ends, ordinary spaces and no colour codes."""
    if b"\r" in text:
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\x1b" in text:
        text = _COLOUR.sub(b"", text)
    if not text.isascii():
        text = text.replace(b"\xc2\xa0", b" ").replace(codecs.BOM_UTF8, b"")
    return text


def line_stamp(text: bytes) -> re.Pattern[bytes] | None:
    """The prefix that something put before most of these lines, if any."""
    lines = [line for line in text[:32_768].split(b"\n") if line]
    return next((s for s in _STAMPS if 2 * sum(bool(s.match(line)) for line in lines) > len(lines)), None)


def decode(label: bytes) -> str:
    """A label for display: UTF-8 if it is, else Latin-1. A character split by a cut before `...` is dropped."""
    try:
        return label.decode()
    except UnicodeDecodeError as error:
        if label.endswith(b"...") and error.end == len(label) - 3 and label[error.start] >= 0xC2:
            return label[: error.start].decode() + "..."
        return label.decode("latin-1")


def number(text: bytes | str) -> float:
    """A decimal number with a point or a comma."""
    return float(text.replace(b",", b".") if isinstance(text, bytes) else text.replace(",", "."))


def path_text(path: str) -> str:
    """A file name need not be UTF-8, but text in DuckDB must be."""
    return os.fsencode(path).decode(errors="replace")
