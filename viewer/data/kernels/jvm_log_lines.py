"""Split the lines of a JVM's unified log into their stamps, their GC id, and their message's template and numbers.

    [2026-12-26T10:05:32.615+0000][0.676s][info][gc     ] GC(0) Pause Full (System.gc()) 7M->2M(64M) 27.487ms

has the template `Pause Full (System.gc()) #M->#M(#M) #ms`, with a NUL for each `#`. Any of the decorators in brackets
may be missing, and other output or a log collector's prefix may stand before them.
"""

from typing import Any, TypeAlias

import cython
import numpy as np

from viewer.data.arrays import Array

if cython.compiled:
    Bytes = cython.typedef(cython.const[cython.uchar][::1])
    Buffer = cython.typedef(cython.uchar[::1])
    Doubles = cython.typedef(cython.double[::1])
else:
    Bytes = bytes
    Buffer = memoryview
    Doubles: TypeAlias = "memoryview[Any]"

#: The numbers in a line's row. `date` is in seconds since 1970, and `utc_offset` in seconds. `message` and `end` are
#: offsets in the text, and `first_number` is an index into the numbers of all messages.
COLUMNS = ("uptime", "date", "utc_offset", "collection", "message", "end", "first_number")
WIDTH = cython.declare(cython.int, len(COLUMNS))
UPTIME = cython.declare(cython.int, COLUMNS.index("uptime"))
DATE = cython.declare(cython.int, COLUMNS.index("date"))
UTC_OFFSET = cython.declare(cython.int, COLUMNS.index("utc_offset"))
COLLECTION = cython.declare(cython.int, COLUMNS.index("collection"))
MESSAGE = cython.declare(cython.int, COLUMNS.index("message"))
END = cython.declare(cython.int, COLUMNS.index("end"))
FIRST_NUMBER = cython.declare(cython.int, COLUMNS.index("first_number"))

LF = cython.declare(cython.int, ord("\n"))
SPACE = cython.declare(cython.int, ord(" "))
ZERO = cython.declare(cython.int, ord("0"))
OPEN = cython.declare(cython.int, ord("["))
CLOSE = cython.declare(cython.int, ord("]"))
DATE_LENGTH = cython.declare(cython.int, len("2026-12-26T10:05:32.615+0000"))
LONGEST_DECORATOR = cython.declare(cython.int, 255)  # as a host name may be
MOST_DIGITS = cython.declare(cython.int, 19)  # of a time in nanoseconds
EPOCH_MILLISECONDS = cython.declare(cython.double, 1e12)  # A time in ms that is this large counts from 1970.


@cython.final
@cython.cclass
class Splitter:
    """Splits one text of whole lines. Every loop stops at a line end, so none can leave the text."""

    text: Bytes
    rows: Doubles
    row: cython.longlong  # where the present line's row starts
    numbers: Doubles
    number_count: cython.longlong
    templates: Buffer
    template_bytes: cython.longlong
    number: cython.double  # the one that was read last
    uptime_scale: cython.double  # of the decorator that gave this line's uptime; the coarsest unit is preferred

    def __init__(self, text: Bytes) -> None:
        self.text = text

    def split(self) -> tuple[Array, Array, bytes]:
        """Return a row for each line, the numbers of all messages, and their templates with a line end after each."""
        size: cython.longlong = len(self.text)
        line_count: cython.longlong = int(np.count_nonzero(np.frombuffer(self.text, np.uint8) == LF))
        rows, numbers, templates = np.full(line_count * WIDTH, np.nan), np.empty(size // 2), np.empty(size, np.uint8)
        self.rows, self.numbers, self.templates = rows.data, numbers.data, templates.data
        self.row = self.number_count = self.template_bytes = 0
        at: cython.longlong = 0
        with cython.nogil:
            while self.row < line_count * WIDTH:
                at = self._find_message(at)
                self.rows[self.row + MESSAGE] = at
                self.rows[self.row + FIRST_NUMBER] = self.number_count
                at = self._read_message(at)
                self.rows[self.row + END] = at
                self.row += WIDTH
                at += 1
        return rows.reshape(-1, WIDTH), numbers[: self.number_count].copy(), templates[: self.template_bytes].tobytes()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _find_message(self, start: cython.longlong) -> cython.longlong:
        """Read the stamps and the GC id of the line at `start`, and return where its message begins."""
        at: cython.longlong = start
        message: cython.longlong = start
        close: cython.longlong
        self.uptime_scale = 0
        while self.text[at] != LF:
            if self.text[at] == OPEN:
                close = at + 1
                while self.text[close] != CLOSE and self.text[close] != OPEN and self.text[close] != LF:
                    close += 1
                if self.text[close] == CLOSE and close - at <= LONGEST_DECORATOR:
                    if self._read_stamp(at + 1, close) or at == message:
                        message = close + (2 if self.text[close + 1] == SPACE else 1)
                    at = close
            elif self.text[at] == ord("G") and self.text[at + 1] == ord("C") and self.text[at + 2] == ord("("):
                close = self._read_number(at + 3)
                if close > at + 3 and self.text[close] == ord(")") and self.text[close + 1] == SPACE:
                    self.rows[self.row + COLLECTION] = self.number
                    return close + 2
            at += 1
        return message

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _read_stamp(self, start: cython.longlong, close: cython.longlong) -> cython.int:
        """Note the time in a decorator, and return whether it has one."""
        unit: cython.longlong = self._read_number(start)
        scale: cython.double
        if unit == start:
            return 0
        if close - start >= DATE_LENGTH and self.text[start + 4] == ord("-") and self.text[start + 10] == ord("T"):
            return self._read_date(start)
        if self.text[unit] == ord("s"):
            scale = 1
        elif self.text[unit] == ord("m") and self.text[unit + 1] == ord("s"):
            scale = 1e-3
        elif self.text[unit] == ord("n") and self.text[unit + 1] == ord("s"):
            scale = 1e-9
        else:
            return 0
        if scale == 1e-3 and self.number >= EPOCH_MILLISECONDS:
            self.rows[self.row + DATE] = self.number * scale
        elif scale >= self.uptime_scale:
            self.uptime_scale = scale
            self.rows[self.row + UPTIME] = self.number * scale
        return 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _read_date(self, at: cython.longlong) -> cython.int:
        """Note a date such as 2026-12-26T10:05:32.615+0530, and return whether it is one."""
        sign: cython.int = self.text[at + 23]
        month: cython.longlong = self._two_digits(at + 5)
        year: cython.longlong = self._two_digits(at) * 100 + self._two_digits(at + 2)
        if (sign != ord("+") and sign != ord("-")) or not (1970 <= year < 3000 and 1 <= month <= 12):
            return 0
        if self.rows[self.row + UTC_OFFSET] == self.rows[self.row + UTC_OFFSET]:  # not NaN: local time came before UTC
            return 1
        if month <= 2:  # In a year that starts in March, the leap day comes last.
            year, month = year - 1, month + 12
        days: cython.longlong = 365 * year + year // 4 - year // 100 + year // 400 + (153 * (month - 3) + 2) // 5
        days += self._two_digits(at + 8) - 719469  # The same sum for the first of January 1970.
        minutes: cython.longlong = (days * 24 + self._two_digits(at + 11)) * 60 + self._two_digits(at + 14)
        offset: cython.longlong = self._two_digits(at + 24) * 60 + self._two_digits(at + 26)
        offset = -offset if sign == ord("-") else offset
        self._read_number(at + 17)
        self.rows[self.row + DATE] = (minutes - offset) * 60 + self.number
        self.rows[self.row + UTC_OFFSET] = offset * 60
        return 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _two_digits(self, at: cython.longlong) -> cython.int:
        return (self.text[at] & 15) * 10 + (self.text[at + 1] & 15)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _read_number(self, start: cython.longlong) -> cython.longlong:
        """Put the number at `start` into `number`, and return where it ends. It may have a decimal point or comma."""
        at: cython.longlong = start
        digits: cython.double = 0
        divisor: cython.double = 1
        while ZERO <= self.text[at] <= ZERO + 9 and at - start < MOST_DIGITS:
            digits = digits * 10 + (self.text[at] - ZERO)
            at += 1
        has_point: cython.bint = at > start and (self.text[at] == ord(".") or self.text[at] == ord(","))
        if has_point and ZERO <= self.text[at + 1] <= ZERO + 9:
            at += 1
            while ZERO <= self.text[at] <= ZERO + 9 and at - start <= MOST_DIGITS:
                digits = digits * 10 + (self.text[at] - ZERO)
                divisor *= 10
                at += 1
        self.number = digits / divisor
        return at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _read_message(self, start: cython.longlong) -> cython.longlong:
        """Add a message's template and numbers, and return where its line ends.

        Digits inside a word, as in G1, stay text. Padding is dropped, but not indentation.
        """
        at: cython.longlong = start
        written: cython.longlong = self.template_bytes
        byte: cython.int = self.text[at]
        in_word: cython.bint = False
        in_indent: cython.bint = True
        while byte != LF:
            if ZERO <= byte <= ZERO + 9 and not in_word:
                at = self._read_number(at) - 1
                self.numbers[self.number_count] = self.number
                self.number_count += 1
                byte = 0
            in_word = byte >= ord("A") or (in_word and ZERO <= byte <= ZERO + 9)
            in_indent = in_indent and byte == SPACE
            if byte != SPACE or in_indent or (self.text[at + 1] != SPACE and self.text[at + 1] != LF):
                self.templates[written] = byte
                written += 1
            at += 1
            byte = self.text[at]
        self.templates[written] = LF
        self.template_bytes = written + 1
        return at
