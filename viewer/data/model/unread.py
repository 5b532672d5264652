"""Turn each record that looks like a collection and was not read into a problem, so that no budget passes over it.

An importer has a strict grammar for what it reads, and a loose sign of a record, which also fits damaged ones and
those of other versions. Whatever has the sign and gave no pause is reported here.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from viewer.data.array_types import Counts, Rows
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Chunk

UNREAD = "A record is damaged or of an unknown form; its pause is missing."


def report_unread(
    recording: Recording, chunk: Chunk, signs: Iterable[re.Pattern[bytes]], read: Sequence[int] | Rows
) -> None:
    """List a problem for each line that holds one of the signs more often than it holds a record that was read.

    `read` has an offset in the chunk for each such record. A whole record has each sign once.
    """
    found = [[match.start() for match in sign.finditer(chunk.data)] for sign in signs]
    if not any(found):
        return
    line_ends = np.flatnonzero(np.frombuffer(chunk.data, np.uint8) == ord("\n"))

    def count_by_line(offsets: Sequence[int] | Rows) -> Counts:
        return np.bincount(np.searchsorted(line_ends, offsets), minlength=len(line_ends) + 1)

    expected = np.max([count_by_line(offsets) for offsets in found], axis=0)
    recording.problem_at(UNREAD, chunk.first_line + np.flatnonzero(expected > count_by_line(read)))
