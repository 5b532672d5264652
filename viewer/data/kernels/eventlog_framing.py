"""Find the events of a GHC eventlog, and go on after damage.

    id:u16 time:u64 [length:u16] payload                    an event; the file's header gives each id's payload size
    18     time:u64 size:u32 closed:u64 capability:u16      a block marker; its block is one capability's buffer

Numbers are big-endian. A block's size includes its marker. The id 0xFFFF marks the end.
"""

import cython

if cython.compiled:
    Bytes = cython.typedef(cython.const[cython.uchar][::1])
    Ints = cython.typedef(cython.int[::1])
    Shorts = cython.typedef(cython.ushort[::1])
else:
    Bytes = bytes
    Ints = memoryview
    Shorts = memoryview

BLOCK = cython.declare(cython.int, 18)
SAMPLE_BEGIN = cython.declare(cython.int, 162)
SAMPLE_END = cython.declare(cython.int, 165)
INFO_TABLE = cython.declare(cython.int, 169)
END_MARK = cython.declare(cython.int, 0xFFFF)

VARIABLE = cython.declare(cython.int, 0xFFFF)  # as a payload size
NO_CAPABILITY = cython.declare(cython.int, 0xFFFF)
HEADER = cython.declare(cython.int, 10)  # bytes of id and time
MARKER_BYTES = cython.declare(cython.int, 24)
LONGEST_BLOCK = cython.declare(cython.int, 1 << 24)  # The runtime's buffers hold an eighth of this.
LONGEST_TEAR = cython.declare(cython.int, 4096)  # bytes
VALID_IN_A_ROW = cython.declare(cython.int, 3)  # events that show where a tear ends
NEVER = cython.declare(cython.double, 2.0**52)  # nanoseconds, which no run lasts
SLACK = cython.declare(cython.double, 1e6)  # nanoseconds


@cython.final
@cython.cclass
class Walker:
    """Walks from event to event, through one piece of the file after another.

    `sizes` has the payload size of each id, or -1. If the runtime's timer `can_tear` events, by writing a time sample
    into the middle of one, the times in the buffer that it shares are checked too.
    """

    sizes: Ints
    can_tear: cython.bint
    data: Bytes
    offset = cython.declare(cython.longlong, visibility="readonly")  # in the file, of the first byte not yet walked
    finished = cython.declare(cython.bint, visibility="readonly")
    lost = cython.declare(cython.bint, visibility="readonly")  # after damage, until the next block
    # How many tears and skips there were, and the offset of the first.
    tears = cython.declare(cython.longlong, visibility="readonly")
    first_tear = cython.declare(cython.longlong, visibility="readonly")
    skips = cython.declare(cython.longlong, visibility="readonly")
    first_skip = cython.declare(cython.longlong, visibility="readonly")
    # The block in hand. Its end counts from `offset`.
    capability: cython.int
    block_end: cython.longlong
    block_closed: cython.double

    def __init__(self, sizes: Ints, can_tear: bool, offset: int) -> None:
        self.sizes, self.can_tear, self.offset = sizes, can_tear, offset
        self.finished = self.lost = False
        self.tears = self.first_tear = self.skips = self.first_skip = 0
        self.capability, self.block_end, self.block_closed = NO_CAPABILITY, -1, NEVER

    def walk(self, data: Bytes, is_last: cython.bint, starts: Ints, ids: Shorts, capabilities: Shorts) -> int:
        """Note where in `data` each event starts, its id and its capability, and return how many there are.

        `data` begins at `offset`, which moves on. What is left over must come again, with more after it.
        """
        self.data = data
        count: cython.longlong
        with cython.nogil:
            count = self._walk(is_last, starts, ids, capabilities)
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _walk(self, is_last: cython.bint, starts: Ints, ids: Shorts, capabilities: Shorts) -> cython.longlong:
        end: cython.longlong = len(self.data)
        at: cython.longlong = 0
        count: cython.longlong = 0
        before_block: cython.longlong = 0  # how many of the events came before the block in hand
        while at + 2 <= end:
            if self.lost:
                at = self._next_block(at)
                if self.lost:
                    break
            if at == self.block_end:
                self.capability = NO_CAPABILITY
            event: cython.int = self._short(at)
            if event == END_MARK and at + 2 >= self.block_end:
                self.finished = True
                break
            following: cython.longlong = self._after(at, event)
            if following > end and not is_last:
                break

            may_be_torn: cython.bint = self.capability == NO_CAPABILITY and self.can_tear and at < self.block_end
            previous: cython.longlong = starts[count - 1] if may_be_torn and count > before_block else -1
            is_unknown: cython.bint = following == at
            overruns_block: cython.bint = at < self.block_end < following
            is_out_of_order: cython.bint = may_be_torn and at + HEADER <= end and not self._in_order(at, previous)
            if is_unknown or overruns_block or is_out_of_order:
                at = self._recover(at, previous)
                # A tear may begin in the event before. The bounds of a census hold only their time, which is valid.
                if not self.lost and ids[count - 1] != SAMPLE_BEGIN and ids[count - 1] != SAMPLE_END:
                    count -= 1
            elif following > end:
                break
            elif event == BLOCK and following - at >= MARKER_BYTES:
                if not is_last and self._must_wait_for_block(at):
                    break
                self._enter_block(at)
                at, before_block = following, count
            elif at < self.block_end and self._number(at + 2, 8) > self.block_closed + SLACK:
                self._count_skip(at)  # Its time is damaged, and would stretch the whole run.
                at = following
            else:
                starts[count], ids[count], capabilities[count] = at, event, self.capability
                at, count = following, count + 1
        self.offset += at
        self.block_end -= at
        return count

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _after(self, at: cython.longlong, event: cython.int) -> cython.longlong:
        """Return where the event after this one starts, or `at` if the header does not list its id."""
        size: cython.int = self.sizes[event]
        if size < 0:
            return at
        if size != VARIABLE:
            return at + HEADER + size
        payload: cython.longlong = at + HEADER + 2
        if payload > len(self.data):
            return payload
        stop: cython.longlong = payload + self._short(at + HEADER)
        # From 9.6.5 and 9.8.2 on, an info table declares one byte more than its address and six strings take.
        if event == INFO_TABLE and self._after_strings(payload + 8, stop, 6) == stop - 1:
            return stop - 1
        return stop

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _after_strings(self, at: cython.longlong, stop: cython.longlong, strings: cython.int) -> cython.longlong:
        """Return where so many NUL-ended strings end, or 0 if that is not by `stop`."""
        while strings and at < min(stop, len(self.data)):
            if self.data[at] == 0:
                strings -= 1
            at += 1
        return 0 if strings else at

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _must_wait_for_block(self, at: cython.longlong) -> cython.bint:
        """Return whether this marker's block may have tears and is not all here. Mending one looks back and ahead."""
        size: cython.double = self._number(at + HEADER, 4)
        is_shared: cython.bint = self._short(at + HEADER + 12) == NO_CAPABILITY
        return self.can_tear and is_shared and len(self.data) - at < size < LONGEST_BLOCK

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _enter_block(self, at: cython.longlong) -> cython.int:
        self.block_end = at + cython.cast(cython.longlong, self._number(at + HEADER, 4))
        self.block_closed = self._number(at + HEADER + 4, 8) or NEVER
        self.capability = self._short(at + HEADER + 12)
        return self.capability

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _in_order(self, at: cython.longlong, previous: cython.longlong) -> cython.bint:
        """Return whether an event's time fits the shared buffer, whose events are in order, or very nearly."""
        earliest: cython.double = self._number(previous + 2, 8) / 2 - SLACK if previous >= 0 else 0
        return earliest <= self._number(at + 2, 8) <= self.block_closed

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _recover(self, at: cython.longlong, previous: cython.longlong) -> cython.longlong:
        """Return where to go on after damage: at the end of a tear that began in `previous`, or else as `lost`."""
        start: cython.longlong
        if previous >= 0:
            for start in range(previous + 1, min(at + LONGEST_TEAR, self.block_end + 1, len(self.data))):
                if self._starts_valid_events(start, previous):
                    self.tears += 1
                    self.first_tear = self.first_tear or self.offset + previous
                    return start
        self._count_skip(at)
        self.lost, self.block_end = True, -1
        return at + 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _count_skip(self, at: cython.longlong) -> cython.longlong:
        self.first_skip = self.first_skip or self.offset + at
        self.skips += 1
        return self.skips

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _starts_valid_events(self, at: cython.longlong, previous: cython.longlong) -> cython.bint:
        _: cython.int
        for _ in range(VALID_IN_A_ROW):
            if at == self.block_end:
                break
            if at > self.block_end or at + HEADER > len(self.data):
                return False
            if self.sizes[self._short(at)] < 0 or not self._in_order(at, previous):
                return False
            at = self._after(at, self._short(at))
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _next_block(self, at: cython.longlong) -> cython.longlong:
        """Return the next place that looks like a block marker, which ends being `lost`, or where the search ended."""
        while at + MARKER_BYTES <= len(self.data):
            if self._short(at) == BLOCK:
                has_times: cython.bint = 0 < self._number(at + 2, 8) <= self._number(at + HEADER + 4, 8) < NEVER
                if has_times and MARKER_BYTES <= self._number(at + HEADER, 4) < LONGEST_BLOCK:
                    self.lost = False
                    break
            at += 1
        return at

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _short(self, at: cython.longlong) -> cython.int:
        return self.data[at] << 8 | self.data[at + 1]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.boundscheck(False)
    @cython.exceptval(-1, check=False)
    def _number(self, at: cython.longlong, width: cython.int) -> cython.double:
        if not 0 <= at <= len(self.data) - width:  # One check for all the bytes lets C load them at once.
            raise IndexError
        value: cython.ulonglong = 0
        index: cython.longlong
        for index in range(width):
            value = value << 8 | self.data[at + index]
        return cython.cast(cython.double, value)
