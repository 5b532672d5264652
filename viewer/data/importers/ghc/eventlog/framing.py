"""Split an eventlog into batches of events, by the file's own table of sizes, and report its damage."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from viewer.data.importers.ghc.eventlog.events import HEADER, Event, Events
from viewer.data.importers.ghc.eventlog.header import read_header
from viewer.data.kernels.eventlog_framing import Walker
from viewer.data.model.recording import Recording

TORN = (
    "Two events are written into each other, as GHC's timer can do when it samples during a census. "
    "They are left out, so a band of one census may be missing."
)
_SKIPPED = (
    "An event is damaged. It is skipped, if need be with the rest of its block, "
    "so collections or samples may be missing."
)
_NO_END = (
    "The eventlog has no end mark, so the program did not finish. Events that were still in its buffers are missing. "
    "From GHC 9.2 on, --eventlog-flush-interval=1 loses fewer, but only use it with -threaded: otherwise it corrupts "
    "the eventlog."
)


class EventFramer:
    """Cuts the blocks of an eventlog into events, by the sizes that its header declares."""

    def __init__(self, recording: Recording, blocks: Iterator[bytes]) -> None:
        self._recording = recording
        first = next(blocks, b"")
        self.sizes, start = read_header(first)
        self._blocks = chain([first[start:]], blocks)
        #: The payload size of each id, or -1, as the kernels take it.
        self.size_table = np.full(1 << 16, -1, np.int32)
        self.size_table[list(self.sizes)] = list(self.sizes.values())
        # Only the timer tears events, and runtimes that log no time samples may write theirs out of order.
        self._walker = Walker(self.size_table.data, Event.TIME_SAMPLE in self.sizes, start)
        self.finished = False

    def batches(self) -> Iterator[Events]:
        walker, rest, ends_in_mark = self._walker, b"", False
        for block in chain(filter(None, self._blocks), [b""]):
            data, offset = rest + block, walker.offset
            if not walker.finished:
                yield self._walk(data, is_last=not block)
            rest, ends_in_mark = data[walker.offset - offset :], data.endswith(b"\xff\xff")
            if walker.finished:
                rest, after_the_mark = rest[:2], rest[2:]
                if after_the_mark.strip(b"\0\r\n"):
                    self._recording.problem("Data after the end mark is ignored.", f"offset {walker.offset}")
                    break
        self.finished = bool(walker.finished or (walker.lost and ends_in_mark))
        self._report_damage()

    def _walk(self, data: bytes, *, is_last: bool) -> Events:
        most = len(data) // HEADER + 1
        starts, ids, capabilities = np.empty(most, np.int32), np.empty(most, np.uint16), np.empty(most, np.uint16)
        count = self._walker.walk(data, is_last, starts.data, ids.data, capabilities.data)
        return Events(data, self.sizes, starts[:count], ids[:count], capabilities[:count])

    def _report_damage(self) -> None:
        walker = self._walker
        for message, count, first in (
            (TORN, walker.tears, walker.first_tear),
            (_SKIPPED, walker.skips, walker.first_skip),
        ):
            if count:
                self._recording.problem(message, f"offset {first}", count=count)
        if not self.finished:
            self._recording.problem(_NO_END, f"offset {walker.offset}", unfinished=True)
