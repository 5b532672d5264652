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
MINUS = cython.declare(cython.int, ord("-"))  # two after `+`
SHORT_LINE = cython.declare(cython.int, len("+ ffff\n"))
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
    second: cython.int
    third: cython.int
    fourth: cython.int
    wanted: cython.int
    found: cython.int
    digits: cython.int
    with cython.nogil:
        for line in range(most):  # Each loop below stops at a line end, so none can leave the text.
            start = at
            letters[line] = text[at]
            wanted = number_counts[text[at]]
            if wanted == 1 and at + SHORT_LINE <= size and text[at + 1] == SPACE:
                # Nearly all lines have a number of up to four digits. Read without branches, it takes half the time.
                number, second = digit_of[text[at + 2]], digit_of[text[at + 3]]
                third, fourth = digit_of[text[at + 4]], digit_of[text[at + 5]]
                digits = 1 + (second < 16) * (1 + (third < 16) * (1 + (fourth < 16)))
                if number < 16 and text[at + 2 + digits] == LF:
                    number = number << 12 | (second & 15) << 8 | (third & 15) << 4 | fourth & 15
                    firsts[line] = number >> (16 - 4 * digits)
                    at += 3 + digits
                    continue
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
            while text[at] != LF:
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
        letters: Buffer = self.letters  # Locals stay in registers.
        numbers: Longs = self.numbers
        kinds: Doubles = self.kinds
        stacks: Doubles = self.stacks
        live: cython.double = self.live
        allocated: cython.double = self.allocated
        last_allocated: cython.longlong = self.last_allocated
        kind_count: cython.longlong = len(kinds) // KIND_WIDTH
        line: cython.longlong
        kind: cython.longlong
        row: cython.longlong
        size: cython.double
        is_new: cython.int
        step: cython.int
        with cython.nogil:
            for line in range(start, stop):
                step = MINUS - letters[line] - 1  # 1 for `+` and -1 for `-`, without a branch that is hard to predict
                if step * step != 1:
                    continue
                kind = numbers[line]
                if not 0 <= kind < kind_count or kinds[kind * KIND_WIDTH + KIND_BLOCKS] + step < 0:
                    self.unmatched += 1
                    continue
                size = kinds[kind * KIND_WIDTH + SIZE]
                row = cython.cast(cython.longlong, kinds[kind * KIND_WIDTH + STACK]) * STACK_WIDTH
                if stacks[row + PEAK] != self.peak:
                    stacks[row + PEAK] = self.peak
                    stacks[row + PEAK_LIVE] = stacks[row + LIVE]
                    stacks[row + PEAK_BLOCKS] = stacks[row + LIVE_BLOCKS]
                is_new = (step + 1) >> 1
                kinds[kind * KIND_WIDTH + KIND_BLOCKS] += step
                stacks[row + LIVE_BLOCKS] += step
                stacks[row + LIVE] += step * size
                stacks[row + OBJECTS] += is_new
                stacks[row + BYTES] += is_new * size
                stacks[row + TEMPORARIES] += (1 - is_new) * (kind == last_allocated)
                last_allocated = is_new * (kind + 1) - 1
                allocated += is_new * size
                live += step * size
                if live > self.peak_live:
                    self.peak_live = live
                    self.peak += 1
        self.live, self.allocated, self.last_allocated = live, allocated, last_allocated
