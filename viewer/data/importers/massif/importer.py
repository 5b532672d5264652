"""Recognise and read a massif file."""

import re

from viewer.data.errors import Unreadable
from viewer.data.importers.massif.parser import MassifFile, parse
from viewer.data.importers.massif.runtime import VALGRIND
from viewer.data.importers.massif.writer import write
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source

_SIGNATURE = re.compile(rb"time_unit: (?:i|ms|s|B)\s|mem_heap_extra_B=\d")
_LINE_START = re.compile(rb"time_unit: |snapshot=\d|mem_(?:heap|heap_extra|stacks)_B=|heap_tree=")
#: A lone snapshot has a header too, but is taken later than at time 0.
_START = re.compile(rb"desc: .{0,9999}+\ncmd: .{0,9999}+\ntime_unit: \w+\s+#-+\s+snapshot=0\s+#-+\s+time=0\s")


def read(source: Source, recording: Recording[MassifFile | None]) -> None:
    file = parse(source, recording)
    if not file.snapshots:
        raise Unreadable("this massif file has no whole snapshot.")
    if len(file.snapshots) == 1:
        recording.evidence = file  # Other files may hold the other snapshots of this process.
    else:
        write(recording, file)


FORMAT = Format("valgrind-massif", VALGRIND, _SIGNATURE.search, read, line_start=_LINE_START, header=_START)
