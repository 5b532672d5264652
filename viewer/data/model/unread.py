"""Turn each record that looks like a collection and was not read into a problem, so that no budget passes over it.

An importer has a strict grammar for what it reads, and a loose sign of a record, which also fits damaged ones and
those of other versions. Whatever has the sign and gave no pause is reported here.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from viewer.data.array_types import Counts, Rows
from viewer.data.model.recording import Recording
from viewer.data.reading.memo import memoized
from viewer.data.reading.source import Chunk

UNREAD = "A record is damaged or of an unknown form; its pause is missing."


def report_unread(
    recording: Recording, chunk: Chunk, signs: Iterable[re.Pattern[bytes]], read: Sequence[int] | Rows
) -> None:
    """List a problem for each line that holds one of the signs more often than it holds a record that was read.

    `read` has an offset in the chunk for each such record. A whole record has each sign once.
    """
    line_ends, expected = _expected_records(chunk.data, tuple(signs))
    if len(line_ends):
        recording.problem_at(UNREAD, chunk.first_line + np.flatnonzero(expected > _count_by_line(line_ends, read)))


@memoized
def _expected_records(data: bytes, signs: tuple[re.Pattern[bytes], ...]) -> tuple[Rows, Counts]:
    """Return the ends of the lines, and how many records each seems to hold. Both are empty if there is no sign."""
    found = [[match.start() for match in sign.finditer(data)] for sign in signs]
    if not any(found):
        return np.zeros(0, int), np.zeros(0, int)
    line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    return line_ends, np.max([_count_by_line(line_ends, offsets) for offsets in found], axis=0)


def _count_by_line(line_ends: Rows, offsets: Sequence[int] | Rows) -> Counts:
    return np.bincount(np.searchsorted(line_ends, offsets), minlength=len(line_ends) + 1)
