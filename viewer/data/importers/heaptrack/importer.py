"""Recognise and read a heaptrack file. Its numbers are hexadecimal.

    v 10400 3       release 1.4.0, format 3
    X ./server 80   the command
    I 1000 5e26b9   the size of a page, and how many the machine has
    s 4 main        a string, with its length from format 3 on
    i 55f0 1 2 3 1e an address: its binary, and the function, file and line of each frame, innermost first
    t 1 0           a stack: an address, and the stack of its caller
    a 400 1         a kind of block: its size and stack
    + 0, - 0        a block of that kind is allocated, or freed
    c 1009          milliseconds since the start
    R 4fb           resident pages, heaptrack's own included

An id counts the lines of one letter: `a` from 0, and the others from 1. `realloc` is a release and a whole new block.
A program that was killed ends in the same comments as one that exited, so only a cut file lacks them.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Mask, Values
from viewer.data.errors import Unreadable
from viewer.data.importers.heaptrack.call_paths import AddressStacks
from viewer.data.importers.heaptrack.history import History
from viewer.data.importers.heaptrack.runtime import HEAPTRACK
from viewer.data.importers.heaptrack.symbols import Symbols
from viewer.data.importers.heaptrack.writer import write
from viewer.data.kernels.heaptrack_events import split_lines
from viewer.data.model.caveats import Caveat
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.prefetch import prefetched
from viewer.data.reading.source import Chunk, Source
from viewer.data.reading.text import decode

_VERSION = re.compile(rb"v ([0-9a-f]{1,6}) ([0-9a-f]{1,2})\n")
#: A raw file goes on with an `x` line, or with `m` lines soon after.
_INTERPRETED = re.compile(_VERSION.pattern + rb"(?!(?:.*\n){0,4}[xm] )")
_PAGE_SIZE = re.compile(rb"([0-9a-f]{1,8}) [0-9a-f]+")
_FORMATS = (2, 3)
#: The sizes of the pool for exceptions that libstdc++ allocates as it loads, up to GCC 12 and after it.
_POOL_SIZES = (72_704, 73_728)
_DAMAGED = "A line is damaged, so blocks may be missing or have the wrong stack."


class _SplitChunk(NamedTuple):
    """A chunk as `split_lines` returns it."""

    chunk: Chunk
    letters: Values
    numbers: Values
    second_numbers: Values


def read(source: Source, recording: Recording) -> None:
    reader = None
    for lines in prefetched(_split(source, recording)):
        reader = reader or _TraceParser(recording, lines.chunk)
        reader.read(lines)
    if not reader or not reader.history.ledger.allocated:
        raise Unreadable(
            "heaptrack saw no allocation. It cannot see into a statically linked program, "
            "nor one that a script or another launcher starts."
        )
    reader.finish()


def _split(source: Source, recording: Recording) -> Iterator[_SplitChunk]:
    """Yield the whole lines of the file's first recording."""
    for chunk in source.chunks():
        if chunk.first_line == source.open_line:
            return
        lines = _SplitChunk(chunk, *split_lines(chunk.data))
        versions = lines.numbers[lines.letters == ord("v")].tolist()
        starts = [at for at in versions if (at or chunk.first_line > 1) and _VERSION.match(chunk.data, at)]
        if not starts:
            yield lines
            continue
        recording.problem("A second recording is appended, and is left out.", chunk.line_at(starts[0]), harmless=True)
        text = chunk.data[: starts[0]]
        yield _SplitChunk(Chunk(text, chunk.first_line), *split_lines(text))
        return


def _has_freed_the_pool(history: History, stacks: AddressStacks) -> bool:
    kinds, stack_ids = history.kinds, list(history.row_of_stack)
    for kind in np.flatnonzero(np.isin(kinds["size"], _POOL_SIZES)).tolist():
        address = stacks.addresses[stack_ids[int(kinds["stack"][kind])]]
        if "libstdc++" in stacks.locations[address][0].binary:
            return not kinds["live_blocks"][kind]
    return False


class _TraceParser:
    """Goes through the lines of one file."""

    def __init__(self, recording: Recording, first: Chunk) -> None:
        version = _VERSION.match(first.data)
        if not version or int(version[2], 16) not in _FORMATS:
            raise Unreadable("its format is not one of those that heaptrack 1.1 to 1.5 write.")
        release = int(version[1], 16).to_bytes(3)
        recording.metadata["version"] = ".".join(map(str, release))
        self.history = History()
        self._recording = recording
        self._track = recording.track("run", "wall")
        self._heap = recording.rows("heap", "track time live allocated")
        self._resident = recording.rows("heap", "track time resident")
        self._symbols = Symbols(int(version[2], 16))
        self._addresses, self._callers = [np.zeros(1, int)], [np.zeros(1, int)]  # of the stacks, in parts
        self._page_size = 0
        self._has_trailer = False
        self._ends_with_tick = False

    def read(self, lines: _SplitChunk) -> None:
        is_event = (lines.letters == ord("+")) | (lines.letters == ord("-"))
        rows = np.flatnonzero(~is_event)
        letters, numbers = lines.letters[rows], lines.numbers[rows]
        is_pair, is_reading = (np.isin(letters, list(wanted)) for wanted in (b"at", b"cR"))
        is_text = ~(is_pair | is_reading)
        is_damaged = numbers < 0
        is_damaged[is_text] = [not self._read_text(lines.chunk.data, start) for start in numbers[is_text].tolist()]
        is_damaged[is_pair] = self._define(letters[is_pair] == ord("t"), numbers[is_pair], lines.second_numbers)
        self._recording.problem_at(_DAMAGED, lines.chunk.first_line + rows[is_damaged])

        self.history.load(lines.letters, lines.numbers)
        readings, replayed = rows[is_reading & ~is_damaged].tolist(), 0
        for row in readings:
            self.history.ledger.replay(replayed, row)
            self._note_reading(lines.letters[row], int(lines.numbers[row]))
            replayed = row
        self.history.ledger.replay(replayed, len(lines.letters))
        has_later_events = is_event[replayed:].any()
        self._ends_with_tick = not has_later_events and (bool(readings) or self._ends_with_tick)

    def finish(self) -> None:
        recording, history = self._recording, self.history
        if not self._has_trailer:
            recording.problem("The file is cut off, so the end of the run is missing.", unfinished=True)
        if unmatched := history.ledger.unmatched:
            recording.problem("An event is damaged or names an unknown block, and is left out.", count=unmatched)
        history.finish(ends_with_tick=self._ends_with_tick)
        self._track.stop = history.time
        if not self._ends_with_tick:
            self._heap.add(self._track.id, history.time, history.ledger.live, history.ledger.allocated)
        recording.caveats[Caveat.OVERSTATED_RESIDENT] = "it includes heaptrack's own memory"
        stacks = AddressStacks(self._symbols.locations, np.concatenate(self._addresses), np.concatenate(self._callers))
        # heaptrack's exit handler has libstdc++ free its pool, and reads the clock a last time.
        has_exited = _has_freed_the_pool(history, stacks) or (self._ends_with_tick and history.is_off_schedule)
        has_exited &= self._has_trailer
        write(recording, self._track, history, stacks, suppressions=self._symbols.suppressions, has_exited=has_exited)

    def _note_reading(self, letter: int, number: int) -> None:
        history, ledger = self.history, self.history.ledger
        if letter == ord("c"):
            history.tick(number / 1000)
            self._heap.add(self._track.id, history.time, ledger.live, ledger.allocated)
        elif self._page_size:
            self._resident.add(self._track.id, history.time, float(number * self._page_size))

    def _define(self, is_stack: Mask, firsts: Values, seconds: Values) -> Mask:
        """Add the stacks and kinds of these `t` and `a` lines, and return which lines are damaged."""
        known_stacks = sum(map(len, self._callers)) + np.cumsum(is_stack) - is_stack
        is_unknown_address = is_stack & (firsts >= len(self._symbols.locations))
        is_damaged: Mask = (firsts < 0) | (seconds >= known_stacks) | is_unknown_address
        firsts, seconds = firsts * ~is_damaged, seconds * ~is_damaged
        self._addresses.append(firsts[is_stack])
        self._callers.append(seconds[is_stack])
        self.history.add_kinds(firsts[~is_stack], seconds[~is_stack])
        return is_damaged

    def _read_text(self, data: bytes, start: int) -> bool:
        """Read a line that is not only numbers, and return whether it is sound."""
        line = data[start : data.index(b"\n", start)]
        fields = line[2:]
        match line[:2]:
            case b"s " | b"s":
                return self._symbols.add_string(fields)
            case b"i ":
                return self._symbols.add_address(fields)
            case b"S ":
                return self._symbols.add_suppression(fields)
            case b"X " | b"X":
                if command := decode(fields).split():
                    self._recording.metadata |= {"program": PurePosixPath(command[0]).name}
                    self._recording.metadata |= {"command": " ".join(command)}
            case b"I " if pages := _PAGE_SIZE.fullmatch(fields):
                self._page_size = int(pages[1], 16)
            case b"A":
                note = "heaptrack attached to a running program, so the blocks from before that are missing."
                self._recording.notes.append(note)
            case b"# " | b"#":
                self._has_trailer |= fields.startswith(b"strings: ")
            case other:
                return other in (b"", b"v ")
        return True


FORMAT = Format("heaptrack", HEAPTRACK, _INTERPRETED.match, read, has_kernel=True)
