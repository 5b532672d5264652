"""The strings and code addresses of a heaptrack file, which stacks refer to by their order, counted from 1."""

import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from viewer.data.model.stack_labels import MOST_FRAMES, NO_SYMBOL
from viewer.data.reading.text import decode

_SIZED_TEXT = re.compile(rb"([0-9a-f]{1,8}) (.*)", re.DOTALL)
_ADDRESS = re.compile(rb"[0-9a-f]{1,16}((?> [0-9a-f]{1,8})++)")
_LONGEST_NAME = 20_000  # bytes
_FIRST_SIZED_FORMAT = 3


class NativeFrame(NamedTuple):
    """A call in one function, which may be inlined."""

    function: str
    binary: str
    file: str = ""
    line: int = 0


#: The frames at one address, innermost first. All but the last are inlined.
Location = tuple[NativeFrame, ...]

_UNKNOWN: Location = (NativeFrame(NO_SYMBOL, binary=""),)


class Symbols:
    """Collects the `s`, `i` and `S` lines. A damaged one still takes its id, so that those after it keep theirs."""

    def __init__(self, file_format: int) -> None:
        self._has_lengths = file_format >= _FIRST_SIZED_FORMAT
        self._strings = [""]
        self.locations = [_UNKNOWN]
        self.suppressions: list[str] = []  # the patterns of leaks that the program says to ignore

    def add_string(self, fields: bytes) -> bool:
        """Read an `s` line after its letter, and return whether it is sound."""
        text = self._text(fields)
        self._strings.append(text or "")
        return text is not None

    def add_suppression(self, fields: bytes) -> bool:
        text = self._text(fields)
        if text and text.startswith("leak:"):
            self.suppressions.append(text.removeprefix("leak:").strip())
        return text is not None

    def add_address(self, fields: bytes) -> bool:
        location = self._location(fields)
        self.locations.append(location or _UNKNOWN)
        return location is not None

    def _text(self, fields: bytes) -> str | None:
        if not self._has_lengths:
            return decode(fields[:_LONGEST_NAME])
        sized = _SIZED_TEXT.fullmatch(fields)
        if not sized:
            return None
        hex_length, text = sized.group(1, 2)
        return decode(text[:_LONGEST_NAME]) if int(hex_length, 16) == len(text) else None

    def _location(self, fields: bytes) -> Location | None:
        if not (address := _ADDRESS.fullmatch(fields)):
            return None
        module, *ids = (int(number, 16) for number in address[1].split()[: 1 + 3 * MOST_FRAMES])
        if len(ids) <= 1:  # Without debug information there is at most a function.
            ids = [*ids, 0, 0, 0][:3]
        functions, files, lines = ids[0::3], ids[1::3], ids[2::3]
        if len(ids) % 3 or max(module, *functions, *files) >= len(self._strings):
            return None
        binary = self._strings[module]
        if not any(functions):
            return (NativeFrame(_without_symbol(binary), binary),)
        return tuple(
            NativeFrame(self._strings[function] or _without_symbol(binary), binary, self._strings[file], line)
            for function, file, line in zip(functions, files, lines, strict=True)
        )


@lru_cache(maxsize=1024)
def _without_symbol(binary: str) -> str:
    return f"{NO_SYMBOL} in {PurePosixPath(binary).name}" if binary else NO_SYMBOL
