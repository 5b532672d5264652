"""Split the lines of a heaptrack file, and replay its allocations and releases.

    a 400 1b
    + 2
    - 2
    c 1009

Each line is a letter and hexadecimal numbers. `+` and `-` name a kind of block, whose size and stack an `a` line gave.
"""

from typing import Any, TypeAlias

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Bytes = cython.typedef(cython.const[cython.uchar][::1])
    Buffer = cython.typedef(cython.uchar[::1])
    Longs = cython.typedef(cython.longlong[::1])
    Doubles = cython.typedef(cython.double[::1])
else:
    Bytes = bytes
    Buffer = memoryview
    Longs = memoryview
    Doubles: TypeAlias = "memoryview[Any]"

#: The numbers in the row of a kind of block.
KIND_COLUMNS = ("size", "stack", "live_blocks")
KIND_WIDTH = cython.declare(cython.int, len(KIND_COLUMNS))
SIZE = cython.declare(cython.int, KIND_COLUMNS.index("size"))
STACK = cython.declare(cython.int, KIND_COLUMNS.index("stack"))
KIND_BLOCKS = cython.declare(cython.int, KIND_COLUMNS.index("live_blocks"))

#: The numbers in the row of a stack. The last three keep what it had at a peak, from its first change after that peak.
STACK_COLUMNS = ("live", "live_blocks", "bytes", "objects", "temporaries", "peak", "peak_live", "peak_blocks")
STACK_WIDTH = cython.declare(cython.int, len(STACK_COLUMNS))
LIVE = cython.declare(cython.int, STACK_COLUMNS.index("live"))
LIVE_BLOCKS = cython.declare(cython.int, STACK_COLUMNS.index("live_blocks"))
BYTES = cython.declare(cython.int, STACK_COLUMNS.index("bytes"))
OBJECTS = cython.declare(cython.int, STACK_COLUMNS.index("objects"))
TEMPORARIES = cython.declare(cython.int, STACK_COLUMNS.index("temporaries"))
PEAK = cython.declare(cython.int, STACK_COLUMNS.index("peak"))
PEAK_LIVE = cython.declare(cython.int, STACK_COLUMNS.index("peak_live"))
PEAK_BLOCKS = cython.declare(cython.int, STACK_COLUMNS.index("peak_blocks"))

LF = cython.declare(cython.int, ord("\n"))
SPACE = cython.declare(cython.int, ord(" "))
PLUS = cython.declare(cython.int, ord("+"))
MINUS = cython.declare(cython.int, ord("-"))
MOST_DIGITS = cython.declare(cython.int, 13)  # A double holds so many exactly.

_DIGITS = np.full(256, 16, np.uint8)
_DIGITS[list(b"0123456789abcdef")] = np.arange(16)
_NUMBER_COUNTS = np.zeros(256, np.uint8)
_NUMBER_COUNTS[list(b"+-cR")] = 1
_NUMBER_COUNTS[list(b"at")] = 2


def split_lines(text: Bytes) -> tuple[Array, Array, Array]:
    """Return the letter and the first number of each line, and the second numbers of the `a` and `t` lines.

    A line that is not made of numbers has its offset in place of the first. Where one should be and is not, that is -1.
    """
    size: cython.longlong = len(text)
    most: cython.longlong = int(np.count_nonzero(np.frombuffer(text, np.uint8) == LF))
    columns = np.empty(most, np.uint8), np.empty(most, np.longlong), np.empty(most, np.longlong)
    letters: Buffer = columns[0].data
    firsts: Longs = columns[1].data
    seconds: Longs = columns[2].data
    digit_of: Buffer = _DIGITS.data
    number_counts: Buffer = _NUMBER_COUNTS.data
    pair_count: cython.longlong = 0
    at: cython.longlong = 0
    line: cython.longlong
    start: cython.longlong
    number: cython.longlong
    first: cython.longlong
    wanted: cython.int
    found: cython.int
    digits: cython.int
    with cython.nogil:
        for line in range(most):  # Each loop below stops at a line end, so none can leave the text.
            start = at
            letters[line] = text[at]
            wanted = number_counts[text[at]]
            first = number = found = 0
            if wanted:
                at += 1
            while found < wanted and text[at] == SPACE:
                at += 1
                first = number
                number = digits = 0
                while digit_of[text[at]] < 16 and digits < MOST_DIGITS:
                    number = number * 16 + digit_of[text[at]]
                    digits += 1
                    at += 1
                if not digits:
                    break
                found += 1
            if not wanted:
                firsts[line] = start
            elif found < wanted or text[at] != LF:
                firsts[line] = -1
            else:
                firsts[line] = number if wanted == 1 else first
            if wanted == 2:
                seconds[pair_count] = number
                pair_count += 1
            while at < size and text[at] != LF:
                at += 1
            at += 1
    return columns[0], columns[1], columns[2][:pair_count]


@cython.final
@cython.cclass
class Ledger:
    """Keeps what each stack has live and has allocated, and what each had when the heap was largest."""

    letters: Buffer
    numbers: Longs
    kinds: Doubles
    stacks: Doubles
    last_allocated: cython.longlong  # the kind of the latest event if that was a `+`, and else -1
    live = cython.declare(cython.double, visibility="readonly")
    allocated = cython.declare(cython.double, visibility="readonly")
    peak_live = cython.declare(cython.double, visibility="readonly")
    peak = cython.declare(cython.double, visibility="readonly")  # how often the heap has been larger than ever before
    #: Events of a kind that was never defined, and releases of blocks that were never allocated.
    unmatched = cython.declare(cython.longlong, visibility="readonly")

    def __init__(self) -> None:
        self.last_allocated = -1
        self.live = self.allocated = self.peak_live = self.peak = self.unmatched = 0

    def load(self, letters: Buffer, numbers: Longs, kinds: Doubles, stacks: Doubles) -> None:
        """Take the next lines, and the rows of all kinds and stacks so far. Each kind's stack must have a row."""
        self.letters, self.numbers, self.kinds, self.stacks = letters, numbers, kinds, stacks

    def replay(self, start: cython.longlong, stop: cython.longlong) -> None:
        """Apply the events among these lines."""
        kind_count: cython.longlong = len(self.kinds) // KIND_WIDTH
        line: cython.longlong
        kind: cython.longlong
        row: cython.longlong
        size: cython.double
        step: cython.int
        with cython.nogil:
            for line in range(start, stop):
                if self.letters[line] != PLUS and self.letters[line] != MINUS:
                    continue
                step = 1 if self.letters[line] == PLUS else -1
                kind = self.numbers[line]
                if not 0 <= kind < kind_count or self.kinds[kind * KIND_WIDTH + KIND_BLOCKS] + step < 0:
                    self.unmatched += 1
                    continue
                size = self.kinds[kind * KIND_WIDTH + SIZE]
                row = cython.cast(cython.longlong, self.kinds[kind * KIND_WIDTH + STACK]) * STACK_WIDTH
                if self.stacks[row + PEAK] != self.peak:
                    self.stacks[row + PEAK] = self.peak
                    self.stacks[row + PEAK_LIVE] = self.stacks[row + LIVE]
                    self.stacks[row + PEAK_BLOCKS] = self.stacks[row + LIVE_BLOCKS]
                self.kinds[kind * KIND_WIDTH + KIND_BLOCKS] += step
                self.stacks[row + LIVE_BLOCKS] += step
                self.stacks[row + LIVE] += step * size
                self.live += step * size
                if step < 0:
                    self.stacks[row + TEMPORARIES] += kind == self.last_allocated
                    self.last_allocated = -1
                    continue
                self.last_allocated = kind
                self.stacks[row + OBJECTS] += 1
                self.stacks[row + BYTES] += size
                self.allocated += size
                if self.live > self.peak_live:
                    self.peak_live = self.live
                    self.peak += 1
