"""Count a slice once where profile rows and the detailed text both record it, in one file or in two."""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.spidermonkey.block_writer import write_blocks
from viewer.data.importers.spidermonkey.blocks import Blocks
from viewer.data.importers.spidermonkey.row_writer import write_rows
from viewer.data.importers.spidermonkey.rows import Rows
from viewer.data.importers.spidermonkey.terms import MICROSECOND, MILLISECOND, Stops
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import any_in, latest, pick

_ROW_ERROR = 1.05 * MILLISECOND
_ONLY_MINORS = "The rows and the detailed text have different clocks, so minor collections have a lane of their own."


@dataclass
class Log:
    """What a file holds of either format. It is written once all files are read."""

    rows: Rows | None
    blocks: Blocks | None


def write_logs(recordings: list[Recording]) -> None:
    logs: list[tuple[Recording, Log]] = [(r, r.evidence) for r in recordings if isinstance(r.evidence, Log)]
    for recording, log in logs:
        if log.rows is not None:
            # The file's own blocks, or else those of a file that has no rows.
            candidates = [(recording, log)] if log.blocks else [pair for pair in logs if pair[1].rows is None]
            seconds = write_rows(log.rows, recording, _take_blocks(log.rows, candidates, recording))
            recording.evidence = Stops(seconds, _ROW_ERROR, rank=3)
    for recording, log in logs:
        if log.blocks:
            write_blocks(log.blocks, recording)
            recording.evidence = Stops(log.blocks.duration, MICROSECOND, rank=2)
            if log.rows:
                recording.notes.append(_ONLY_MINORS)


def _take_blocks(rows: Rows, candidates: list[tuple[Recording, Log]], own: Recording) -> tuple[Blocks, Array] | None:
    for recording, log in candidates:
        if not (blocks := log.blocks):
            continue
        row_of_slice = _pair(rows, blocks, same_file=recording is own)
        if 2 * (row_of_slice >= 0).sum() > len(blocks):
            message = "A collection of the detailed text matches no profile rows, and only the rows are counted."
            recording.problem_at(message, blocks.lines.line[blocks.pauses[blocks.opens & (row_of_slice < 0)]])
            log.blocks = None
            return blocks, row_of_slice
    return None


def _pair(rows: Rows, blocks: Blocks, *, same_file: bool) -> Array:
    """The row of each slice, or -1. The two clocks differ, so collections pair by order and then must agree."""
    majors = np.flatnonzero(rows.major)
    closing = np.flatnonzero(rows.closes[majors])
    closing = closing[np.argsort(rows.lines.line[majors[closing]])]
    block = np.cumsum(blocks.opens) - 1
    last = np.flatnonzero(blocks.closes)[block]
    # In one stream, a block comes just before the row of its last slice.
    nth = (
        np.searchsorted(rows.lines.line[majors[closing]], blocks.lines.line[blocks.pauses[last]])
        if same_file
        else block
    )
    end = pick(closing, np.where(nth < len(closing), nth, -1), -1)
    position = np.maximum(end - (last - np.arange(len(blocks))), -1)
    row, opening = pick(majors, position, -1), latest(rows.opens[majors])
    agrees = abs(pick(rows.duration, row) - blocks.duration) <= _ROW_ERROR
    agrees &= pick(opening, position, -1) == pick(opening, end, -1)
    agrees &= ~blocks.opens | (pick(opening, position, -1) == position)
    return np.where(any_in(block, ~agrees)[block], -1, row)
