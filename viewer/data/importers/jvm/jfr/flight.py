"""The chunks of one execution, which may come from several files, on one clock."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import concatenated
from viewer.data.importers.jvm.jfr.contents import Columns, JfrContents
from viewer.data.model.recording import Recording

RecordingFile = Recording[list[JfrContents]]

_LONGEST_GAP = 1.0  # seconds between two chunks; after a longer one, a chunk is missing
_LATEST_DATE = 7e9  # seconds since 1970; a later one is damaged


class _Jvm(NamedTuple):
    """What tells one execution from another."""

    start: float  # in seconds since 1970, or 0 if it is unknown
    identity: Hashable  # its pid, or else the file that holds it


@dataclass(eq=False)
class Flight:
    """All that Flight Recorder wrote of one JVM, with the events of its chunks joined by type."""

    chunks: list[JfrContents]  # in time order
    files: list[RecordingFile]  # The first owns the track, the tree and the census.
    #: The date of time 0 in seconds since 1970: the JVM's start, until a log of the same execution says better.
    zero: float

    @property
    def start(self) -> float:
        return self.chunks[0].start - self.zero

    @property
    def stop(self) -> float:
        return max(chunk.stop for chunk in self.chunks) - self.zero

    @property
    def zero_date(self) -> datetime | None:
        return datetime.fromtimestamp(self.zero, UTC) if self.zero < _LATEST_DATE else None

    def events(self, name: str) -> Columns:
        """Return the events of one type in the order of their starts, which count from `zero`."""
        columns = self._events[name]
        return columns | {"start": columns["start"] - self.zero}

    @cached_property
    def _events(self) -> dict[str, Columns]:
        joined = {}
        for name in self.chunks[0].events:
            columns = concatenated([chunk.events[name] for chunk in self.chunks])
            order = np.argsort(columns["start"], kind="stable")
            joined[name] = {field: values[order] for field, values in columns.items()}
        return joined

    def gather_problems(self) -> None:
        """Report its gaps, and count what any of its files has lost against the one that owns its rows."""
        owner, *others = self.files
        for earlier, later in pairwise(self.chunks):
            if later.start - earlier.stop > _LONGEST_GAP:
                owner.problem("The recording has a gap, in which nothing was recorded.")
        for file in others:
            owner.problems |= file.problems
            if not file.tracks:
                file.problems = {}


def flights_in(files: list[RecordingFile]) -> list[Flight]:
    """Return each execution that the files hold, in the order in which they first appear."""
    chunks: dict[_Jvm, dict[float, JfrContents]] = defaultdict(dict)
    holders: dict[_Jvm, dict[RecordingFile, None]] = defaultdict(dict)
    for file in files:
        jvms = {_Jvm(chunk.jvm_start, chunk.process_id) for chunk in file.evidence if chunk.jvm_start}
        for chunk in file.evidence:
            jvm = _writer_of(chunk, jvms) or _Jvm(start=0, identity=file)
            # Two dumps of one recording share chunks, and a chunk may have grown in between.
            earlier_copy = chunks[jvm].get(chunk.start, chunk)
            chunks[jvm][chunk.start] = max(earlier_copy, chunk, key=lambda copy: copy.size)
            holders[jvm][file] = None
        file.evidence = []
    flights = []
    for jvm, by_start in chunks.items():
        in_order = [by_start[start] for start in sorted(by_start)]
        zero = min(jvm.start or in_order[0].start, in_order[0].start)
        flights.append(Flight(chunks=in_order, files=list(holders[jvm]), zero=zero))
    return flights


def _writer_of(chunk: JfrContents, jvms: set[_Jvm]) -> _Jvm | None:
    """Return the JVM that a chunk names, or else the last of its file's to have started before it ended."""
    if chunk.jvm_start:
        return _Jvm(chunk.jvm_start, chunk.process_id)
    return max((jvm for jvm in jvms if jvm.start <= chunk.stop), key=lambda jvm: jvm.start, default=None)
