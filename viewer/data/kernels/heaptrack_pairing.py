"""Pair heaptrack's raw releases with their allocations.

    + 400 1b 55c1bd877000   an allocation: its size, stack and address
    - 55c1bd877000          a release

It works on Python's own objects, so that it is bearable when interpreted too: every recording passes through it.
"""

import cython

ALLOCATION_LINE = cython.declare(cython.int, ord("+"))
RELEASE_LINE = cython.declare(cython.int, ord("-"))
TICK_LINE = cython.declare(cython.int, ord("c"))
RESIDENT_LINE = cython.declare(cython.int, ord("R"))


def pair_lines(
    lines: list[bytes], kinds: dict[bytes, tuple[bytes, bytes]], releases: dict[bytes, bytes]
) -> tuple[list[bytes], list[bytes]]:
    """Return the events and readings as an interpreted file has them, and all other lines.

    Two tables are carried from call to call. `kinds` has the lines that allocate and free a block, by its size and
    stack. `releases` has the line that frees each live block, by its address.
    """
    events: list[bytes] = []
    others: list[bytes] = []
    line: bytes
    letter: cython.int
    for line in lines:
        if not line:
            continue
        letter = line[0]
        if letter == ALLOCATION_LINE:
            kind, _, address = line.rpartition(b" ")
            known = kinds.get(kind)
            if known is None:
                known = kinds[kind] = b"+ %x" % len(kinds), b"- %x" % len(kinds)
                events.append(b"a" + kind[1:])
            allocation, releases[address] = known
            events.append(allocation)
        elif letter == RELEASE_LINE:
            release = releases.pop(line[2:], None)
            if release is not None:  # Else heaptrack did not see it allocated.
                events.append(release)
        elif letter in (TICK_LINE, RESIDENT_LINE):
            events.append(line)
        else:
            others.append(line)
    return events, others
