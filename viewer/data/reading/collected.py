"""Undo what collecting does to a log, so that an importer sees the lines of one process, in order and once each.

A log that is in JSON or CSV records, has prefixes, runs backwards or repeats itself is copied line by line into a
temporary file, from which each process's lines are then read. Any other is passed on after a look at its start.
"""

import mmap
import re
import tempfile
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from math import nan
from typing import IO

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.reading import processes, repeats, text
from viewer.data.reading.columns import changes
from viewer.data.reading.prefixes import Prefixes
from viewer.data.reading.records import Record
from viewer.data.reading.source import Source
from viewer.data.reading.unpack import BLOCK_BYTES

_CLOCKS_COMPARED = 500  # at the start of a log, to tell which way it runs
_FURTHEST_COMPARED = 8  # lines apart; next lines alone mislead where threads have clocks of their own
_CLOCK_LINES = 50  # are searched for the first or the last time of a name
_GLANCE_BYTES = 64 << 10
_TIME_IN_PREFIX = re.compile(rb"(?:\d{4}-\d\d-\d\d.)?\d\d:\d\d:\d\d(?:[.,]\d+)?|(?<!\d)\d{10,19}(?:\.\d+)?")
_FINE_TIME = re.compile(r"\d[.,]\d{3}|\d{13}")


@dataclass(frozen=True)
class LogSigns:
    """What shows, in the lines of one format, how a log was collected. `Format` describes each."""

    line_start: re.Pattern[bytes]
    clock: re.Pattern[bytes] | None = None
    event: re.Pattern[bytes] | None = None
    process_id: re.Pattern[bytes] | None = None


class _Lines:
    """The lines of a log without their prefixes, in a file, and what is known of each as columns."""

    def __init__(self, spool: IO[bytes], signs: LogSigns) -> None:
        self._spool, self._signs = spool, signs
        self.names = Interner[bytes]({b"": processes.NO_NAME})
        self.certain_names: set[int] = set()
        self.ends_open = False
        self.has_fine_times = False
        self._columns = {name: array("q") for name in ("length", "hash", "line", "name", "record", "time", "is_own")}
        self._first_times: dict[int, list[tuple[int, ...]]] = {}  # by name
        self._last_time: dict[int, bytes] = {}

    def add(self, records: list[Record], prefixes: Prefixes) -> None:
        whole = b"\n".join(record.text for record in records) + b"\n"
        stripped = prefixes.strip(whole)
        self._spool.write(stripped)
        lines, columns = stripped.split(b"\n")[:-1], self._columns
        columns["length"].extend(len(line) + 1 for line in lines)
        columns["hash"].extend(map(hash, lines))
        columns["is_own"].extend(self._signs.line_start.search(line + b"\n") is not None for line in lines)
        self.has_fine_times |= bool(_FINE_TIME.search(records[0].time))
        bare_lines = iter(lines)
        name_of_prefix: dict[tuple[str, bytes], int] = {}
        for record in records:
            number = len(columns["record"])
            for line in record.text.split(b"\n"):
                prefix = line[: len(line) - len(next(bare_lines))]
                stamp = _TIME_IN_PREFIX.search(prefix) if prefix else None
                writer = record.writer, prefix.replace(stamp[0], b"0:00") if stamp else prefix
                if (name := name_of_prefix.get(writer)) is None:
                    name = name_of_prefix[writer] = self._name(*writer)
                time = record.time.encode(errors="replace") or (stamp[0] if stamp else b"")
                self._note_time(name, time)
                columns["name"].append(name)
                columns["line"].append(record.line)
                columns["record"].append(number)
                columns["time"].append(hash(time))

    def _name(self, writer: str, prefix: bytes) -> int:
        name = self.names[(writer.encode(errors="replace") + b" " + processes.name_in(prefix)).strip()]
        if writer or processes.names_a_process(prefix):
            self.certain_names.add(name)
        return name

    def _note_time(self, name: int, time: bytes) -> None:
        times = self._first_times.setdefault(name, [])
        if len(times) < _CLOCKS_COMPARED and time != self._last_time.get(name, b""):
            self._last_time[name] = time
            padded = re.sub(rb"(?<=:\d\d)[.,](\d{1,9})", lambda digits: b"." + digits[1].ljust(9, b"0"), time)
            times.append(tuple(map(int, re.findall(rb"\d{1,20}", padded))))

    def finish(self) -> None:
        self._spool.write(b"\n")  # An empty file cannot be mapped.
        self._spool.flush()
        self.text = mmap.mmap(self._spool.fileno(), 0, access=mmap.ACCESS_READ)
        self.columns = {name: np.array(values, np.int64) for name, values in self._columns.items()}
        self._columns.clear()
        self.stop = np.cumsum(self.columns["length"])
        self.start = self.stop - self.columns["length"]

    def line(self, row: int) -> bytes:
        return self.text[self.start[row] : self.stop[row]]

    def clocks(self, rows: Array) -> Iterator[float]:
        """Yield the times that the runtime printed in these rows."""
        if clock := self._signs.clock:
            yield from (text.number(match[1]) for row in rows if (match := clock.search(self.line(row))))

    def first_clock(self, rows: Array) -> float:
        return next(self.clocks(rows[:_CLOCK_LINES]), nan)

    def is_newest_first(self, rows: Array) -> bool:
        """Return whether these rows run backwards: by the runtime's clock, or else by the collector's."""
        clocks = list(islice(self.clocks(rows[self.columns["is_own"][rows] > 0]), _CLOCKS_COMPARED))
        if len(set(clocks)) > 2:
            return _run_backwards(clocks)
        times = self._first_times[int(np.bincount(self.columns["name"][rows]).argmax())]
        rank = {time: place for place, time in enumerate(sorted(times))}
        return _run_backwards([rank[time] for time in times])

    def name_by_process_id(self, process_id: re.Pattern[bytes]) -> None:
        """Add the id that a runtime puts on its own lines to their names, if it tells processes apart."""
        name = self.columns["name"]
        matches = [process_id.match(self.line(row)) for row in range(len(name))]
        if processes.ids_are_of_processes(filter(None, matches)):
            names = list(self.names)
            for row, match in enumerate(matches):
                if match:
                    self._first_times.setdefault(new := self.names[(names[name[row]] + b" " + match["id"]).strip()], [])
                    name[row] = new
                    self.certain_names.add(new)


class ProcessLog(Source):
    """The lines of one process of a collected log."""

    def __init__(self, whole: Source, lines: _Lines, rows: Array) -> None:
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
        lines = _Lines(spool, signs)
        prefixes = Prefixes(signs.line_start)
        for records in source.records():
            lines.add(records, prefixes)
        lines.ends_open = source.open_line is not None
        lines.finish()
        with lines.text:
            logs = {name: ProcessLog(source, lines, rows) for name, rows in _rows_by_process(lines, signs)}
            yield dict(logs) if len(logs) > 1 else {"": next(iter(logs.values()), source)}


def _rows_by_process(lines: _Lines, signs: LogSigns) -> Iterator[tuple[str, Array]]:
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


def _without_repeats(lines: _Lines, rows: Array, signs: LogSigns) -> Array:
    line_hash, time, record = (lines.columns[name] for name in ("hash", "time", "record"))
    if lines.has_fine_times:
        rows = rows[~repeats.exported_again(line_hash[rows] ^ time[rows], time[rows]) | (time[rows] == hash(b""))]
    # A record of several lines is repeated as a whole.
    is_first = changes(record[rows])
    starts = np.flatnonzero(is_first)
    record_hash, is_own = (np.add.reduceat(lines.columns[name][rows], starts) for name in ("hash", "is_own"))
    kept = rows[~repeats.multiplied(record_hash, is_own > 0)[np.cumsum(is_first) - 1]]
    if signs.event:
        return np.asarray(kept[~repeats.repeated_events(line_hash[kept], lambda at: lines.line(kept[at]), signs.event)])
    return np.asarray(kept)


def _run_backwards(times: list[float]) -> bool:
    """Return whether nearly all times fall. In a log in order, one falls only at a restart or between threads."""
    values = np.array(times)
    steps = np.concatenate([values[apart:] - values[:-apart] for apart in range(1, _FURTHEST_COMPARED + 1)])
    next_steps = np.diff(values)
    mostly_fall = (steps < 0).sum() > 2 * (steps > 0).sum()
    return bool(mostly_fall and (next_steps < 0).sum() > max((next_steps > 0).sum(), 1))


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
    clocks = islice(signs.clock.finditer(first), _CLOCKS_COMPARED) if signs.clock else ()
    if _run_backwards([text.number(match[1]) for match in clocks]):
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
    return bool(repeats.repeated_events(line_hash[:-1], lines.__getitem__, event).any())


def _has_several_processes(first: bytes, later: Iterable[bytes], process_id: re.Pattern[bytes]) -> bool:
    if not (known := process_id.search(first, 0, _GLANCE_BYTES)):
        return False
    own_mark = b"[%b]" % known["id"]

    def telling_matches(piece: bytes) -> Iterable[re.Match[bytes]]:
        # Counting is far quicker than matching, and a piece with one id has little to tell.
        has_one_id = piece.count(own_mark) > piece.count(b"\n[")
        return process_id.finditer(piece, 0, _GLANCE_BYTES if has_one_id else len(piece))

    return processes.ids_are_of_processes(chain.from_iterable(map(telling_matches, chain([first], later))))
