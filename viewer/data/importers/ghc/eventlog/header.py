"""The table of event sizes with which an eventlog starts."""

import re
import struct

from viewer.data.errors import Unreadable

#: Logging that is stopped and started again leaves block markers, of 24 bytes each, ahead of the header.
HEADER_START = re.compile(rb"(?s)(?:\0\x12.{22}){0,256}hdrb")


def read_header(data: bytes) -> tuple[dict[int, int], int]:
    """The payload size of each event id, and where the events start."""
    start = HEADER_START.match(data)
    sizes, at = {}, (start.end() if start else 4) + 4
    try:
        while data[at : at + 4] == b"etb\0":
            event, size, length = struct.unpack_from(">HHI", data, at + 4)
            (extra,) = struct.unpack_from(">I", data, at + 12 + length)
            at += 16 + length + extra
            if data[at : at + 4] != b"ete\0":
                break
            sizes[event], at = size, at + 4
    except struct.error:
        pass
    if data[at : at + 12] != b"hetehdredatb":
        if b"hetehdredatb" not in data:
            raise Unreadable("this eventlog is cut off in its header. The program was killed before it wrote events.")
        raise Unreadable(
            "this eventlog's header is damaged, as when a transfer in text mode changes line ends. "
            "Copy it again as a binary file."
        )
    if sizes.get(0) == 8:  # GHC 6.12 declares sizes that it does not write.
        sizes |= {event: max(sizes[event] - 4, 0) for event in (*range(7), 8, 15) if event in sizes} | {17: 2}
    return sizes, at + 12
