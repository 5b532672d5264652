"""Read JSON as programs leave it: several objects in a file, text around them, or an end that is cut off."""

import math
import re
from collections.abc import Iterator
from typing import Any

from viewer.data.errors import Unreadable
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

_OPENING = re.compile(rb'\{\s*+"')
_NEXT_BRACKET = re.compile(rb'(?>[^"{}\[\]]++|"(?>[^"\\\n]++|\\.)*+")*+([{}\[\]])')
_CLOSERS = {b"{": b"}", b"[": b"]"}
_DEEPEST = 200
_LARGEST = 1e18
_NUMBERS = (float, int)


def documents(source: Source, recording: Recording) -> list[dict[str, Any]]:
    """Return the objects in a file. Of one that is cut off, what comes before its last closing bracket is kept."""
    data = source.whole()
    if isinstance(whole := _parse(data), dict):
        return [whole]
    objects = []
    for start, text, cut in _split(data):
        if (document := _parse(text)) is not None:
            objects.append(document)
        if cut or (document is None and b'":' in text):
            line = None if recording.problems else data.count(b"\n", 0, start) + 1
            effect = "it is left out" if document is None else "what follows that point is missing from all figures"
            recording.problem(f"A JSON object is cut off or damaged; {effect}.", line, unfinished=cut)
    if not objects:
        raise Unreadable("its JSON is cut off or damaged. Record it again.")
    return objects


def _split(data: bytes) -> Iterator[tuple[int, bytes, bool]]:
    """Yield the offset and text of each outermost object, and whether it was cut off and had to be closed."""
    at = 0
    while opening := _OPENING.search(data, at):
        start = at = whole_until = opening.start()
        closers, pending = b"", b""  # the brackets still to be closed: now, and at `whole_until`
        while bracket := _NEXT_BRACKET.match(data, at):
            at = bracket.end()
            if bracket[1] in _CLOSERS:
                closers = _CLOSERS[bracket[1]] + closers
                if len(closers) > _DEEPEST:
                    raise Unreadable(f"its JSON is nested deeper than the limit of {_DEEPEST} levels.")
            else:
                whole_until, pending = at, (closers := closers[1:])
                if not closers:
                    break
        yield start, data[start:whole_until] + pending, bool(closers)
        if closers:
            return


def _parse(text: bytes) -> Any:
    import msgspec

    try:
        return msgspec.json.decode(decode(text))
    except (msgspec.DecodeError, RecursionError):
        return None


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: Any) -> str | None:
    return value if isinstance(value, str) else None


def as_amount(value: Any) -> float:
    """Return a time, size or count; NaN for anything else."""
    return float(value) if isinstance(value, _NUMBERS) and 0 <= value < _LARGEST else math.nan
