"""Apply a grammar to one line of each template, and get its numbers from all lines that have that template.

The grammar must take any number that is marked, so it allows up to 15 digits on each side of a point.
"""

import re
from collections.abc import Iterator, Sequence
from math import nan
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Rows, Values
from viewer.data.arrays import Interner, count_by, spread, sums_from_zero, with_first
from viewer.data.reading.marked_text import DROPPED, NUMBER, MarkedText, mark_numbers

#: A number in such a grammar.
ANY_NUMBER = rb"\d{1,15}+(?:\.\d{1,15}+)?"


class Occurrences(NamedTuple):
    """Wherever the matches in the examples recur, in the order of the text."""

    text: MarkedText
    example: Rows  # which match each is like
    offsets: Rows  # a place in the line of each, in rising order
    numbers_since: Rows  # how many of the text's numbers lie between its example and itself

    def numbers(self, matches: Sequence[re.Match[bytes]], group: str) -> Values:
        """Return a group's number in each occurrence, given a match for each example; NaN where it has none."""
        starts = np.array([match.start(group) for match in matches], int)
        is_marked = (starts >= 0) & (np.frombuffer(self.text.marked, np.uint8)[starts] == ord(NUMBER))
        # Digits after a letter are a part of the template.
        constants = np.array([float(match[group] or nan) for match in matches])
        if not is_marked.any():
            return constants[self.example]
        indices = self.text.numbers_before(starts)[self.example] + self.numbers_since
        return np.where(is_marked[self.example], self.text.values.take(indices, mode="clip"), constants[self.example])


class AlikeLines:
    """The lines of a chunk, by template. The first line of each template is its example."""

    def __init__(self, data: bytes) -> None:
        self.text = mark_numbers(data)
        self._starts = with_first(0, self.text.line_ends[:-1] + 1)
        self._templates = Interner[bytes]()
        templates = self.text.marked.translate(None, DROPPED).split(b"\n")[:-1]
        self._template_of_line = np.fromiter(map(self._templates.__getitem__, templates), np.int32, len(templates))
        self._example_lines = np.unique(self._template_of_line, return_index=True)[1]

    def examples(self, sign: bytes) -> Iterator[tuple[int, int]]:
        """Yield the start and the end of each example that holds a sign, in the order of the text."""
        lines = self._example_lines[np.array([sign in template for template in self._templates])]
        return zip(self._starts[lines].tolist(), self.text.line_ends[lines].tolist(), strict=True)

    def occurrences(self, matches: Sequence[re.Match[bytes]]) -> Occurrences:
        """Return where matches recur that were found in the examples, in their order."""
        match_starts = np.array([match.start() for match in matches], int)
        example_lines = np.searchsorted(self.text.line_ends, match_starts)
        matches_of_template = count_by(self._template_of_line[example_lines], len(self._templates))
        matches_of_line = matches_of_template[self._template_of_line]
        example = spread(sums_from_zero(matches_of_template)[self._template_of_line], matches_of_line)
        lines = np.repeat(np.arange(len(self._starts)), matches_of_line)
        column = (match_starts - self._starts[example_lines])[example]
        first_numbers = self.text.numbers_before(self._starts)
        return Occurrences(
            self.text,
            example=example,
            offsets=np.minimum(self._starts[lines] + column, self.text.line_ends[lines]),
            numbers_since=first_numbers[lines] - first_numbers[example_lines][example],
        )
