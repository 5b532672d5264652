"""Scan a unified log into a table with a row for each line that means something."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.importers.jvm.unified.messages import NEED_NO_ID, UNKNOWN, Message, MessageRole, classify
from viewer.data.kernels import jvm_log_lines
from viewer.data.reading.prefetch import prefetched
from viewer.data.reading.source import Source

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


def scan(source: Source) -> UnifiedLines:
    """Return the lines that have a known message.

    Two others are kept too: the first with a date, where the clock may start, and a last one without its line end.
    """
    messages = Interner[Message]({UNKNOWN: 0})

    @lru_cache(_TEMPLATES_CACHED)
    def message_index(template: bytes) -> int:
        return messages[classify(template)] if len(template) <= _LONGEST_TEMPLATE else 0

    parts: list[dict[str, Array]] = [dict.fromkeys(_COLUMNS, np.zeros(0, np.int32))]
    numbers, number_count, texts = [np.zeros(1)], 1, dict[int, bytes]()
    split_chunks = ((chunk, *jvm_log_lines.Splitter(chunk.data).split()) for chunk in source.chunks())
    for chunk, rows, chunk_numbers, templates in prefetched(split_chunks):
        columns = dict(zip(jvm_log_lines.COLUMNS, rows.T, strict=True))
        distinct = Interner[bytes]()
        template_of_line = np.fromiter(map(distinct.__getitem__, templates.split(b"\n")), np.int32, len(rows))
        indices = list(map(message_index, distinct))
        known = list(messages)
        roles = [known[index].role for index in indices]
        needs_no_id = np.array([role in NEED_NO_ID for role in roles])[template_of_line]
        message = np.where(needs_no_id | ~np.isnan(columns["collection"]), np.take(indices, template_of_line), 0)
        for row in np.flatnonzero(np.array([role in _KEEP_THEIR_TEXT for role in roles])[template_of_line]).tolist():
            texts[chunk.first_line + row] = chunk.data[int(columns["message"][row]) : int(columns["end"][row])]
        is_kept = (message > 0) | (chunk.first_line == source.open_line)
        if chunk.first_line == 1:
            is_kept[np.flatnonzero(~np.isnan(columns["date"]))[:1]] = True
        kept = np.flatnonzero(is_kept)
        part = {name: columns[name][kept] for name in ("uptime", "date", "utc_offset", "collection")}
        part["first_number"] = columns["first_number"][kept].astype(np.int64) + number_count
        parts.append(part | {"message": message[kept].astype(np.int32), "line": kept + chunk.first_line})
        numbers.append(chunk_numbers)
        number_count += len(chunk_numbers)
    table = {name: np.concatenate([part.pop(name) for part in parts]) for name in _COLUMNS}
    return UnifiedLines(list(messages), np.concatenate(numbers), texts, **table)
