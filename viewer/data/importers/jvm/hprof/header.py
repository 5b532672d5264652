"""The start of a heap dump: `JAVA PROFILE 1.0.2`, a NUL, the width of an id, and the milliseconds since 1970."""

import re
import struct
from typing import NamedTuple

SIGN = re.compile(rb"JAVA PROFILE 1\.0\.[12]\0")
_LAYOUT = struct.Struct(">19xIQ")
HEADER_BYTES = _LAYOUT.size


class DumpHeader(NamedTuple):
    """How wide a dump's ids are, and when it was taken."""

    id_bytes: int
    epoch_seconds: float


def read_header(start: bytes) -> DumpHeader:
    id_bytes, milliseconds = _LAYOUT.unpack_from(start)
    return DumpHeader(id_bytes=id_bytes, epoch_seconds=milliseconds / 1000)
