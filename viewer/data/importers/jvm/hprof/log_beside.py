"""Find the GC log of a heap dump. The JVM names a dump by itself, so only the dates show which log it belongs to."""

import os
import re
from datetime import datetime
from pathlib import Path

from viewer.data.importers.jvm.hprof.header import HEADER_BYTES, SIGN, read_header
from viewer.data.reading.unpack import first_bytes

_LOG_NAME = re.compile(r"gc|log", re.IGNORECASE)
#: The date of a collection, in a unified log or in one of JDK 8.
_DATED_COLLECTION = re.compile(rb"(\d{4}-\d\d-\d\dT[\d:.]{12}[+-]\d{4})[^\n]{0,100}?(?:GC\(\d+\) |\[(?:Full )?GC)")
_MOST_LOGS_TRIED = 50
_GLANCE = 256 << 10  # bytes, at each end of a log
_LONGEST_WAIT = 10  # seconds from the last collection to the dump


def log_of_dump(path: Path) -> Path | None:
    """Return the only log in a dump's folder that was being written when the dump was. None for any other file."""
    start = first_bytes(path, HEADER_BYTES)
    if len(start) < HEADER_BYTES or not SIGN.match(start):
        return None
    date = read_header(start).epoch_seconds
    logs = sorted(other for other in path.parent.glob("*") if _LOG_NAME.search(other.name) and other.is_file())
    covering = [log for log in logs[:_MOST_LOGS_TRIED] if _covers(log, date)]
    return covering[0] if len(covering) == 1 else None


def _covers(log: Path, date: float) -> bool:
    try:
        stamps = _DATED_COLLECTION.findall(first_bytes(log, _GLANCE) + _last_bytes(log))
        dates = [datetime.fromisoformat(stamp.decode()).timestamp() for stamp in stamps[:1] + stamps[-1:]]
    except (OSError, ValueError):
        return False
    return bool(dates) and dates[0] - _LONGEST_WAIT <= date <= dates[1] + _LONGEST_WAIT


def _last_bytes(log: Path) -> bytes:
    """Return the end of a file as it is stored. Of a compressed log, only the dates in its start are found."""
    with log.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _GLANCE, 0))
        return file.read(_GLANCE)
