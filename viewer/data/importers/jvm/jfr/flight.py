"""The chunks of one execution, which may come from several files, on one clock."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise

import numpy as np

from viewer.data.arrays import concatenated
from viewer.data.importers.jvm.jfr.contents import Columns, Contents
from viewer.data.model.recording import Recording

RecordingFile = Recording[list[Contents]]

_LONGEST_GAP = 1.0  # seconds between two chunks; after a longer one, a chunk is missing
_LATEST_DATE = 7e9  # seconds since 1970; a later one is damaged


@dataclass(eq=False)
class Flight:
    chunks: list[Contents]  # in time order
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


def first_flight(files: list[RecordingFile]) -> Flight:
    """Return the execution that the first file starts with. What the files hold of any other is left out."""
    first, longest = _naming_chunk(files[0].evidence), dict[float, Contents]()
    own_files = []
    for file in files:
        own = [
            chunk for chunk in file.evidence if _is_same_jvm(chunk, first) or (file is files[0] and not chunk.jvm_start)
        ]
        for chunk in own:  # Two dumps of one recording share chunks, and a chunk may have grown in between.
            longest[chunk.start] = max(longest.get(chunk.start, chunk), chunk, key=lambda copy: copy.size)
        if not own:
            file.another_run = True
            file.leave_out("it is a recording of another execution. Open it alone, or use `heapglass compare`.")
        elif len(own) < len(file.evidence):
            file.another_run = True
            file.problem("It also holds chunks of another execution, which are left out.", harmless=True)
        own_files += [file] if own else []
        file.evidence = []
    chunks = [longest[start] for start in sorted(longest)]
    for earlier, later in pairwise(chunks):
        if later.start - earlier.stop > _LONGEST_GAP:
            own_files[0].problem("The recording has a gap, in which nothing was recorded.")
    for file in own_files[1:]:  # What a file has lost counts against the one that owns its rows.
        own_files[0].problems |= file.problems
        file.problems = {}
    return Flight(chunks, own_files, min(first.jvm_start or chunks[0].start, chunks[0].start))


def _naming_chunk(chunks: list[Contents]) -> Contents:
    """Return the chunk that says which JVM wrote the first one. That may be a later one, of a second recording."""
    return next((chunk for chunk in chunks if chunk.jvm_start and chunk.jvm_start <= chunks[0].stop), chunks[0])


def _is_same_jvm(chunk: Contents, first: Contents) -> bool:
    if chunk.jvm_start is None or first.jvm_start is None:
        return chunk is first
    return (chunk.jvm_start, chunk.process_id) == (first.jvm_start, first.process_id)
