"""Undo what collecting does to a log, so that an importer sees the lines of one process, in order and once each.

A log that is in JSON or CSV records, has prefixes, runs backwards or repeats itself is copied line by line into a
temporary file, from which each process's lines are then read. Any other is passed on after a look at its start.
"""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

import numpy as np

from viewer.data.arrays import Array
from viewer.data.reading import processes, repeats, text
from viewer.data.reading.columns import changes
from viewer.data.reading.prefixes import Prefixes
from viewer.data.reading.source import Source
from viewer.data.reading.spool import CLOCKS_COMPARED, LineBuffer, LogSigns, run_backwards
from viewer.data.reading.unpack import BLOCK_BYTES

_GLANCE_BYTES = 64 << 10


class ProcessLog(Source):
    """The lines of one process of a collected log."""

    def __init__(self, whole: Source, lines: LineBuffer, rows: Array) -> None:
        super().__init__(whole.parts)
        self._lines, self._rows = lines, rows

    def quietly(self) -> Source:
        return ProcessLog(self, self._lines, self._rows)

    def line_in_file(self, line: int) -> int:
        return int(self._lines.columns["line"][self._rows[min(max(line, 1), len(self._rows)) - 1]])

    def pieces(self) -> Iterator[bytes]:
        lines, rows = self._lines, self._rows
        piece_of_row = np.cumsum(lines.columns["length"][rows]) // BLOCK_BYTES
        for part in np.split(rows, np.flatnonzero(np.diff(piece_of_row)) + 1):
            bounds = zip(lines.start[part].tolist(), lines.stop[part].tolist(), strict=True)
            piece = b"".join([lines.text[start:stop] for start, stop in bounds])
            is_open = lines.ends_open and part[-1] == rows[-1] == len(lines.start) - 1
            yield piece[:-1] if is_open else piece


@contextmanager
def logs_by_process(source: Source, signs: LogSigns | None) -> Iterator[dict[str, Source]]:
    """Give the log of each process in a file by its name, in the order of their starts. An only one has no name."""
    if not (signs and _is_collected(source.quietly(), signs)):
        yield {"": source}
        return
    with tempfile.TemporaryFile() as spool:
        lines = LineBuffer(spool, signs)
        prefixes = Prefixes(signs.line_start)
        for records in source.records():
            lines.add(records, prefixes)
        lines.ends_open = source.open_line is not None
        lines.finish()
        with lines.text:
            logs = {name: ProcessLog(source, lines, rows) for name, rows in _rows_by_process(lines, signs)}
            yield dict(logs) if len(logs) > 1 else {"": next(iter(logs.values()), source)}


def _rows_by_process(lines: LineBuffer, signs: LogSigns) -> Iterator[tuple[str, Array]]:
    if not len(lines.start):
        return
    if signs.process_id:
        lines.name_by_process_id(signs.process_id)
    name, is_own = lines.columns["name"], lines.columns["is_own"] > 0
    is_certain = [number in lines.certain_names for number in range(len(lines.names))]
    process = processes.process_of_lines(name, is_own, is_certain, lines.first_clock)
    by_process = np.argsort(process, kind="stable")[np.count_nonzero(process < 0) :]
    logs = np.split(by_process, np.flatnonzero(np.diff(process[by_process])) + 1)
    # A process with a line or two cannot show its direction, so the longest log speaks for the file.
    is_reversed = lines.is_newest_first(max(logs, key=lambda rows: int(is_own[rows].sum())))
    names = list(lines.names)
    for rows in sorted(logs, key=lambda rows: -int(rows[-1]) if is_reversed else int(rows[0])):
        # The lines of one record keep their order.
        in_order = rows[np.argsort(-lines.columns["record"][rows], kind="stable")] if is_reversed else rows
        yield text.decode(names[process[rows[0]]]), _without_repeats(lines, in_order, signs)


def _without_repeats(lines: LineBuffer, rows: Array, signs: LogSigns) -> Array:
    line_hash, time, record = (lines.columns[name] for name in ("hash", "time", "record"))
    if lines.has_fine_times:
        rows = rows[~repeats.exported_again(line_hash[rows] ^ time[rows], time[rows]) | (time[rows] == hash(b""))]
    # A record of several lines is repeated as a whole.
    is_first = changes(record[rows])
    starts = np.flatnonzero(is_first)
    record_hash, is_own = (np.add.reduceat(lines.columns[name][rows], starts) for name in ("hash", "is_own"))
    kept = rows[~repeats.multiplied(record_hash, is_own > 0)[np.cumsum(is_first) - 1]]
    if signs.event:
        is_copy = repeats.repeated_events(line_hash[kept], lambda at: lines.line(kept[at]), signs.event, signs.clock)
        return np.asarray(kept[~is_copy])
    return np.asarray(kept)


def _is_collected(source: Source, signs: LogSigns) -> bool:
    """Return whether a log shows any mark of collecting. Only ids of processes are looked for past its first piece."""
    if source.has_records():
        return True
    pieces = source.plain_pieces()
    first = next(pieces, b"")
    if b"\n" not in first:
        return False
    if len(Prefixes(signs.line_start).strip(first)) < len(first) or _starts_multiplied(first, signs.line_start):
        return True
    clocks = islice(signs.clock.finditer(first), CLOCKS_COMPARED) if signs.clock else ()
    if run_backwards([text.number(match[1]) for match in clocks]):
        return True
    if signs.event and _repeats_an_event(first, signs.event):
        return True
    return bool(signs.process_id and _has_several_processes(first, pieces, signs.process_id))


def _starts_multiplied(piece: bytes, line_start: re.Pattern[bytes]) -> bool:
    first_own = line_start.search(piece)
    start = piece.rfind(b"\n", 0, first_own.start()) + 1 if first_own else 0
    line, _, rest = piece[start : start + _GLANCE_BYTES].partition(b"\n")
    return bool(first_own) and rest.startswith(line + b"\n")


def _repeats_an_event(piece: bytes, event: re.Pattern[bytes]) -> bool:
    lines = piece.split(b"\n")
    line_hash = np.fromiter(map(hash, lines), np.int64, len(lines))
    return bool(repeats.repeated_events(line_hash[:-1], lines.__getitem__, event, None).any())


def _has_several_processes(first: bytes, later: Iterable[bytes], process_id: re.Pattern[bytes]) -> bool:
    if not (known := process_id.search(first, 0, _GLANCE_BYTES)):
        return False
    own_mark = b"[%b]" % known["id"]

    def telling_matches(piece: bytes) -> Iterable[re.Match[bytes]]:
        # Counting is far quicker than matching, and a piece with one id has little to tell.
        has_one_id = piece.count(own_mark) > piece.count(b"\n[")
        return process_id.finditer(piece, 0, _GLANCE_BYTES if has_one_id else len(piece))

    return processes.ids_are_of_processes(chain.from_iterable(map(telling_matches, chain([first], later))))
