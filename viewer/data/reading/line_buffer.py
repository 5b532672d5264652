"""Hold the lines of a collected log in a temporary file, so that they can be read in any order."""

import mmap
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from typing import IO

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.reading import processes, text
from viewer.data.reading.prefixes import Prefixes
from viewer.data.reading.records import Record

CLOCKS_COMPARED = 500  # at the start of a log, to tell which way it runs
_CLOCK_LINES = 50  # are searched for the first or the last time of a name
_TIME_IN_PREFIX = re.compile(rb"(?:\d{4}-\d\d-\d\d.)?\d\d:\d\d:\d\d(?:[.,]\d+)?|(?<!\d)\d{10,19}(?:\.\d+)?")
_FINE_TIME = re.compile(r"\d[.,]\d{3}|\d{13}")


@dataclass(frozen=True)
class LogSigns:
    """What shows, in the lines of one format, how a log was collected. `Format` describes each."""

    line_start: re.Pattern[bytes]
    clock: re.Pattern[bytes] | None = None
    event: re.Pattern[bytes] | None = None
    process_id: re.Pattern[bytes] | None = None
    header: re.Pattern[bytes] | None = None


class LineBuffer:
    """The lines of a log without their prefixes, in a file, and what is known of each as columns.

    The columns are a line's `length` and `hash`, its `line` in the original, the number of its writer's `name` and of
    its `record`, the hash of the collector's `time`, and whether it `is_own`: surely one of the format's.
    """

    # These are set by `finish`.
    text: mmap.mmap
    columns: dict[str, Array]
    start: Array  # of each line in `text`
    stop: Array

    def __init__(self, file: IO[bytes], signs: LogSigns) -> None:
        self._file, self._signs = file, signs
        self.names = Interner[bytes]({b"": processes.NO_NAME})
        self.certain_names: set[int] = set()
        self.ends_open = False
        self.has_fine_times = False
        self._columns = {name: array("q") for name in ("length", "hash", "line", "name", "record", "time", "is_own")}
        self._first_times: dict[int, list[tuple[int, ...]]] = {}  # by name
        self._last_time: dict[int, bytes] = {}

    def add(self, records: list[Record], prefixes: Prefixes) -> None:
        """Add the lines of these records."""
        whole = b"\n".join(record.text for record in records) + b"\n"
        stripped = prefixes.strip(whole)
        self._file.write(stripped)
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
                # Without its time stamp, a prefix is the same on many lines, and is taken apart only once.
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
        """Keep the first times of each name, as numbers that sort as the times do."""
        times = self._first_times.setdefault(name, [])
        if len(times) < CLOCKS_COMPARED and time != self._last_time.get(name, b""):
            self._last_time[name] = time
            padded = re.sub(rb"(?<=:\d\d)[.,](\d{1,9})", lambda digits: b"." + digits[1].ljust(9, b"0"), time)
            times.append(tuple(map(int, re.findall(rb"\d{1,20}", padded))))

    def finish(self) -> None:
        """Make the lines readable. No more can be added."""
        self._file.write(b"\n")  # An empty file cannot be mapped.
        self._file.flush()
        self.text = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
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

    def first_times(self, rows: Array) -> list[tuple[int, ...]]:
        """Return the collector's first distinct times for the writer of these rows, in a form that sorts."""
        commonest_name = int(np.bincount(self.columns["name"][rows]).argmax())
        return self._first_times[commonest_name]

    def name_by_process_id(self, process_id: re.Pattern[bytes]) -> None:
        """Add the id that a runtime puts on its own lines to their names, if it tells processes apart."""
        name = self.columns["name"]
        matches = [process_id.match(self.line(row)) for row in range(len(name))]
        if processes.ids_are_of_processes(filter(None, matches)):
            names = list(self.names)
            for row, match in enumerate(matches):
                if match:
                    with_id = names[name[row]] + b" " + match["id"]
                    new = self.names[with_id.strip()]
                    self._first_times.setdefault(new, [])
                    name[row] = new
                    self.certain_names.add(new)
