"""Undo what collecting does to a log, so that an importer sees the lines of one process, in order and once each.

A log that is in JSON or CSV records, has prefixes, runs backwards or repeats itself is copied line by line into a
temporary file, from which each process's lines are then read. So are files that were joined with `cat`. Any other is
passed on as it stands.
"""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

import numpy as np

from viewer.data.arrays import Array, with_first
from viewer.data.reading import order, processes, repeats, text
from viewer.data.reading.columns import changes
from viewer.data.reading.labels import hashes_of
from viewer.data.reading.line_buffer import CLOCKS_COMPARED, LineBuffer, LogSigns
from viewer.data.reading.memo import memoized
from viewer.data.reading.numbers import line_ends
from viewer.data.reading.prefixes import Prefixes
from viewer.data.reading.source import Source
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
        line = min(max(line, 1), len(self._rows))
        row = self._rows[line - 1]
        return int(self._lines.columns["line"][row])

    def split_before(self, lines: list[int]) -> list["ProcessLog"]:
        """Return the parts of this log. The lines count from 0."""
        return [ProcessLog(self, self._lines, rows) for rows in np.split(self._rows, lines)]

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
    with tempfile.TemporaryFile() as file:
        lines = LineBuffer(file, signs)
        prefixes = Prefixes(signs.line_start)
        for records in source.records():
            lines.add(records, prefixes)
        lines.ends_open = source.open_line is not None
        lines.finish()
        with lines.text:
            logs: dict[str, ProcessLog] = {}
            for name, rows in _rows_by_process(lines, signs):
                logs |= _by_execution(name, ProcessLog(source, lines, rows), signs.header)
            yield dict(logs) if len(logs) > 1 else {"": next(iter(logs.values()), source)}


def _by_execution(name: str, log: ProcessLog, header: re.Pattern[bytes] | None) -> dict[str, ProcessLog]:
    """Return each of the files that were joined into a log, by its name."""
    if not (header and (later_starts := list(_header_lines(log.pieces(), header))[1:])):
        return {name: log}
    parts = enumerate(log.split_before(later_starts), 1)
    return {f"{name}: run {number}".removeprefix(": "): part for number, part in parts}


def _header_lines(pieces: Iterable[bytes], header: re.Pattern[bytes]) -> Iterator[int]:
    """Yield the line, from 0, on which each header starts."""
    line, rest = 0, b""
    for piece in pieces:
        window, counted = rest + piece, 0
        for match in header.finditer(window):
            line += window.count(b"\n", counted, match.start())
            yield line
            line += match[0].count(b"\n")
            counted = match.end()
        kept = max(counted, len(window) - _GLANCE_BYTES)  # A header may go on in the next piece.
        line += int(np.count_nonzero(np.frombuffer(window, np.uint8)[counted:kept] == ord("\n")))
        rest = window[kept:]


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
    longest = max(logs, key=lambda rows: int(is_own[rows].sum()))
    is_reversed = order.is_newest_first(lines, longest)
    keeps_ties = is_reversed and order.keeps_order_of_ties(lines, longest)
    names = list(lines.names)
    for rows in sorted(logs, key=lambda rows: -int(rows[-1]) if is_reversed else int(rows[0])):
        in_order = order.oldest_first(lines, rows, keeps_ties=keeps_ties) if is_reversed else rows
        yield text.decode(names[process[rows[0]]]), _without_repeats(lines, in_order, signs)


def _without_repeats(lines: LineBuffer, rows: Array, signs: LogSigns) -> Array:
    line_hash, time, record = (lines.columns[name] for name in ("hash", "time", "record"))
    if lines.has_fine_times:
        is_exported_again = repeats.exported_again(line_hash[rows] ^ time[rows], time[rows])
        has_no_time = time[rows] == hash(b"")
        rows = rows[~is_exported_again | has_no_time]
    # A record of several lines is repeated as a whole.
    is_first = changes(record[rows])
    starts = np.flatnonzero(is_first)
    record_hash, is_own = (np.add.reduceat(lines.columns[name][rows], starts) for name in ("hash", "is_own"))
    is_repeated_record = repeats.multiplied(record_hash, is_own > 0)
    record_of_row = np.cumsum(is_first) - 1
    kept = rows[~is_repeated_record[record_of_row]]
    if signs.event:
        is_copy = repeats.repeated_events(line_hash[kept], lambda at: lines.line(kept[at]), signs.event, signs.clock)
        return np.asarray(kept[~is_copy])
    return np.asarray(kept)


def _is_collected(source: Source, signs: LogSigns) -> bool:
    """Return whether a log shows any mark of collecting."""
    if source.has_records():
        return True
    pieces = source.plain_pieces()
    first = next(pieces, b"")
    if b"\n" not in first:
        return False
    if len(Prefixes(signs.line_start).strip(first)) < len(first) or _starts_multiplied(first, signs.line_start):
        return True
    if signs.clock and _runs_backwards(source, signs.clock):
        return True
    if signs.event and _repeats_an_event(source, signs.event):
        return True
    if signs.header and len(list(islice(_header_lines(source.plain_pieces(), signs.header), 2))) > 1:
        return True
    return bool(signs.process_id and _has_several_processes(first, pieces, signs.process_id))


def _starts_multiplied(piece: bytes, line_start: re.Pattern[bytes]) -> bool:
    first_own = line_start.search(piece)
    start = piece.rfind(b"\n", 0, first_own.start()) + 1 if first_own else 0
    line, _, rest = piece[start : start + _GLANCE_BYTES].partition(b"\n")
    return bool(first_own) and rest.startswith(line + b"\n")


def _runs_backwards(source: Source, clock: re.Pattern[bytes]) -> bool:
    matches = chain.from_iterable(map(clock.finditer, source.plain_pieces()))
    return order.run_backwards([text.number(match[1]) for match in islice(matches, CLOCKS_COMPARED)])


def _repeats_an_event(source: Source, event: re.Pattern[bytes]) -> bool:
    """Return whether an event stands twice anywhere. The text is read again only if some line does."""
    hashes = [_line_hashes(piece) for piece in source.plain_pieces()]
    in_order = np.sort(np.concatenate(hashes))
    repeated = np.unique(in_order[1:][in_order[1:] == in_order[:-1]])
    if not len(repeated):
        return False
    is_tried = np.zeros(len(repeated), bool)
    for piece, line_hash in zip(source.plain_pieces(), hashes, strict=False):
        which = np.searchsorted(repeated, line_hash).clip(max=len(repeated) - 1)
        rows = np.flatnonzero((repeated[which] == line_hash) & ~is_tried[which])
        new, first = np.unique(which[rows], return_index=True)
        is_tried[new] = True
        lines = piece.split(b"\n") if len(new) else []
        if any(event.search(lines[row]) for row in rows[first].tolist() if row < len(lines)):  # It may have changed.
            return True
        if is_tried.all():
            break
    return False


@memoized
def _line_hashes(piece: bytes) -> Array:
    ends = line_ends(piece)
    starts = with_first(0, ends + 1)[:-1]
    return hashes_of(piece, starts, ends - starts)


def _has_several_processes(first: bytes, later: Iterable[bytes], process_id: re.Pattern[bytes]) -> bool:
    if not (known := process_id.search(first, 0, _GLANCE_BYTES)):
        return False
    own_mark = b"[%b]" % known["id"]

    def telling_matches(piece: bytes) -> Iterable[re.Match[bytes]]:
        # Counting is far quicker than matching, and a piece with one id has little to tell.
        has_one_id = piece.count(own_mark) > piece.count(b"\n[")
        return process_id.finditer(piece, 0, _GLANCE_BYTES if has_one_id else len(piece))

    return processes.ids_are_of_processes(chain.from_iterable(map(telling_matches, chain([first], later))))
