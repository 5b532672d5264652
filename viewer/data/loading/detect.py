"""Tell a file's format from its content."""

from pathlib import Path

from viewer.data.errors import Unreadable
from viewer.data.importers import formats_with_signs_in
from viewer.data.importers.foreign import why_misleading, why_unknown
from viewer.data.model.formats import Format
from viewer.data.reading.limits import SEARCH_BYTES
from viewer.data.reading.prefixes import Prefixes
from viewer.data.reading.source import Source

_GLANCE = 64 << 10


def detect(path: Path, search_bytes: int = SEARCH_BYTES) -> Format:
    """Return the first format that recognises the file, or raise `Unreadable` with what the file is instead."""
    faults: list[str] = []
    source = Source([path], report=lambda message, _: faults.append(message))
    start = next(source.blocks(), b"")[:_GLANCE]
    if faults and not start:
        raise Unreadable("its compressed data is cut off or damaged. Fetch the file again.")
    if known := next((f for f in formats_with_signs_in(start, binary=True) if f.recognise(start)), None):
        return known
    if not start.startswith((b"\x7fELF", b"MZ\x90", b"\xcf\xfa\xed\xfe")):  # A program holds its runtime's messages.
        seen = 0
        for piece in source.pieces():
            # Nearly every file shows its format at once, which spares each importer a search of megabytes.
            for text in (piece[:_GLANCE], piece) if len(piece) > _GLANCE and not seen else (piece,):
                if known := next((f for f in formats_with_signs_in(text, binary=False) if _recognises(f, text)), None):
                    if cause := why_misleading(text[:_GLANCE]) if known.uptime else None:
                        raise Unreadable(cause)
                    return known
            if (seen := seen + len(piece)) > search_bytes:
                break
        if source.has_records():
            start = next(source.pieces(), start)[:_GLANCE]
    raise Unreadable(why_unknown(start))


def _recognises(text_format: Format, text: bytes) -> bool:
    if text_format.recognise(text):
        return True
    if text_format.line_start is None or len(text) > _GLANCE:
        return False
    stripped = Prefixes(text_format.line_start).strip(text)
    return len(stripped) < len(text) and bool(text_format.recognise(stripped))


def detect_or_none(path: Path) -> Format | None:
    """Return a file's format after a quick look, for files that nobody asked for by name."""
    try:
        return detect(path, search_bytes=0) if path.is_file() else None
    except Unreadable:
        return None
