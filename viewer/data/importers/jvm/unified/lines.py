"""Scan a unified log into a table with a row for each line that means something."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.importers.jvm.unified.messages import NEED_NO_ID, UNKNOWN, Message, MessageRole, classify
from viewer.data.kernels import jvm_log_lines
from viewer.data.reading.memo import memoized
from viewer.data.reading.prefetch import in_parallel
from viewer.data.reading.source import Chunk, Source

_LONGEST_TEMPLATE = 500  # No message that matters is longer, and this bounds the cost of any pattern.
_TEMPLATES_CACHED = 20_000
_KEEP_THEIR_TEXT = (
    MessageRole.STALL,
    MessageRole.SETTING,
)  # A thread's name and the version hold digits that are no numbers.
_COLUMNS = ("message", "line", "uptime", "date", "utc_offset", "collection", "first_number")


@dataclass(frozen=True)
class UnifiedLines:
    """A stamp or a GC id that a line lacks is NaN."""

    messages: list[Message]  # the distinct ones
    numbers: Array  # of all messages, one after the other
    texts: dict[int, bytes]  # of some messages, by line
    message: Array  # an index into `messages`
    line: Array  # its number in the file
    uptime: Array
    date: Array  # in seconds since 1970
    utc_offset: Array
    collection: Array
    first_number: Array  # where its numbers start in `numbers`

    def __len__(self) -> int:
        return len(self.line)

    def only(self, rows: Array | slice) -> "UnifiedLines":
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    @cached_property
    def _roles(self) -> Array:
        return np.array([message.role.value for message in self.messages], np.int8).take(self.message)

    def has_role(self, role: MessageRole) -> Array:
        return np.asarray(self._roles == role.value)

    def of(self, role: MessageRole) -> "UnifiedLines":
        return self.only(np.flatnonzero(self.has_role(role)))

    @cached_property
    def distinct(self) -> dict[int, Message]:
        """Return the messages that these lines have, by their index."""
        return {index: self.messages[index] for index in np.flatnonzero(np.bincount(self.message)).tolist()}

    def each(self, function: Callable[[Message], Any], dtype: type = float) -> Array:
        """Return a function of the message for every line, calling it once for each distinct message."""
        results: Array = np.zeros(max(self.distinct, default=0) + 1, dtype)
        results[list(self.distinct)] = [function(message) for message in self.distinct.values()]
        return np.asarray(results.take(self.message))

    def where(self, test: Callable[[Message], object]) -> "UnifiedLines":
        return self.only(np.flatnonzero(self.each(lambda message: bool(test(message)), bool)))

    def number(self, name: str) -> Array:
        """Return the number of this name in bytes or seconds, and NaN for a line that has none."""
        position = self.each(lambda message: message.numbers.get(name, (0, np.nan))[0], int)
        factor = self.each(lambda message: message.numbers.get(name, (0, np.nan))[1])
        return np.asarray(self.numbers.take(self.first_number + position, mode="clip") * factor)


class _ScannedChunk(NamedTuple):
    """The kept lines of one chunk. Its lines, messages and numbers count from 0."""

    columns: dict[str, Array]
    templates: list[bytes]  # of its messages; the first stands for an unknown one
    numbers: Array
    texts: dict[int, bytes]


def scan(source: Source) -> UnifiedLines:
    """Return the lines that have a known message.

    Two others are kept too: the first with a date, where the clock may start, and a last one without its line end.
    """
    messages = Interner[Message]({UNKNOWN: 0})
    parts: list[dict[str, Array]] = [dict.fromkeys(_COLUMNS, np.zeros(0, np.int32))]
    numbers, number_count, texts = [np.zeros(1)], 1, dict[int, bytes]()

    def scan_chunk(chunk: Chunk, open_line: int | None) -> tuple[int, _ScannedChunk]:
        line = chunk.first_line
        return line, _scan_chunk(chunk.data, is_first=line == 1, is_open=line == open_line)

    for first_line, scanned in in_parallel(partial(scan_chunk, chunk, source.open_line) for chunk in source.chunks()):
        indices = np.array([messages[_message_of(template)] for template in scanned.templates], np.int32)
        in_the_file = {
            "message": indices.take(scanned.columns["message"]),
            "line": scanned.columns["line"] + first_line,
            "first_number": scanned.columns["first_number"] + number_count,
        }
        parts.append(scanned.columns | in_the_file)
        texts |= {first_line + row: text for row, text in scanned.texts.items()}
        numbers.append(scanned.numbers)
        number_count += len(scanned.numbers)
    table = {name: np.concatenate([part.pop(name) for part in parts]) for name in _COLUMNS}
    return UnifiedLines(list(messages), np.concatenate(numbers), texts, **table)


@lru_cache(_TEMPLATES_CACHED)
def _message_of(template: bytes) -> Message:
    return classify(template)


@memoized
def _scan_chunk(data: bytes, *, is_first: bool, is_open: bool) -> _ScannedChunk:
    rows, numbers, templates = jvm_log_lines.Splitter(data).split()
    columns = dict(zip(jvm_log_lines.COLUMNS, rows.T, strict=True))
    distinct = Interner[bytes]()
    template_of_line = np.fromiter(map(distinct.__getitem__, templates.split(b"\n")), np.int32, len(rows))
    messages = [_message_of(template) if len(template) <= _LONGEST_TEMPLATE else UNKNOWN for template in distinct]
    known = Interner[bytes]({b"": 0})
    indices = [0 if message is UNKNOWN else known[text] for text, message in zip(distinct, messages, strict=True)]
    needs_no_id = np.array([message.role in NEED_NO_ID for message in messages])[template_of_line]
    index = np.where(needs_no_id | ~np.isnan(columns["collection"]), np.take(indices, template_of_line), 0)
    keeps_text = np.array([message.role in _KEEP_THEIR_TEXT for message in messages])[template_of_line]
    texts = {
        row: data[int(columns["message"][row]) : int(columns["end"][row])]
        for row in np.flatnonzero(keeps_text).tolist()
    }
    is_kept = (index > 0) | is_open
    if is_first:
        is_kept[np.flatnonzero(~np.isnan(columns["date"]))[:1]] = True
    kept = np.flatnonzero(is_kept)
    part = {name: columns[name][kept] for name in ("uptime", "date", "utc_offset", "collection")}
    part["first_number"] = columns["first_number"][kept].astype(np.int64)
    part |= {"message": index[kept].astype(np.int32), "line": kept}
    return _ScannedChunk(columns=part, templates=list(known), numbers=numbers, texts=texts)
