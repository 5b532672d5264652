"""Import the text form of a heap profile, as `/debug/pprof/heap?debug=1` writes it.

    heap profile: 2: 1606112 [688: 3583424] @ heap/1048576
    0: 0 [7: 5376] @ 0x484bec 0x46d2fe 0x5bac0c
    #	0x5bac0b	main.render+0x6b	example.com/hog/main.go:29

    # runtime.MemStats
    # HeapAlloc = 3361416

A record is `live objects: live bytes [allocated objects: allocated bytes]`, as sampled and not yet scaled up.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from viewer.data.arrays import Array, Interner, ratio
from viewer.data.errors import Unreadable
from viewer.data.importers.go import evidence
from viewer.data.importers.go.evidence import GoFrame, Profiles, StackProfile
from viewer.data.importers.go.runtime import GO
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode
from viewer.data.units import NANOSECOND

_COUNTS = rb"(\d{1,18}):\s++(\d{1,18})\s++\[(\d{1,18}):\s++(\d{1,18})\]\s++@"
_HEADER = re.compile(rb"heap profile:\s++%b\s++heap/(\d{1,15})" % _COUNTS)
_RECORD = re.compile(rb"%b((?>\s++0x[0-9a-f]++)*+)" % _COUNTS)
_FRAME = re.compile(rb"#\s++(0x[0-9a-f]++)(?:\s++(\S.{0,2000}?)\+0x[0-9a-f]++\s++(\S.{0,1000}):(\d{1,9}))?")
_STATISTIC = re.compile(rb"#\s++(\w++) = (\d{1,19}(?:\.\d++)?(?:e-\d\d)?)(?: / \d++)?")
_LINE_START = re.compile(rb"heap profile: \d|(?<![\d:])\d++: \d++ \[\d++: \d++\] @|#\s++0x[0-9a-f]|# \w++ = \d")
_LAST_STATISTIC = b"MaxRSS"
_REMEMBERED_FRAMES = 20_000


@dataclass
class _Record:
    """One stack of a profile. Its `counts` are live objects and bytes, and then allocated objects and bytes."""

    counts: list[int]
    addresses: list[bytes]
    frames: list[int] = field(default_factory=list)


@dataclass
class _Text:
    """The lines of one profile."""

    header_counts: list[int]
    sampling_step: int
    records: list[_Record] = field(default_factory=list)
    statistics: dict[str, float] = field(default_factory=dict)


def read(source: Source, recording: Recording[Profiles]) -> None:
    frames = Interner[GoFrame]()
    texts = [text for text in _parse(source, frames) if text.records or text.statistics]
    if not texts:
        raise Unreadable("this heap profile is cut off before its first record.")
    for text in texts:
        for record in text.records:
            record.frames = record.frames or [frames[GoFrame(address.decode())] for address in record.addresses]
        listed = [sum(record.counts[column] for record in text.records) for column in range(4)]
        if listed != text.header_counts:
            message = "The records do not add up to the header, so some are missing from all figures."
            recording.problem(message, unfinished=text is texts[-1] and not text.statistics)
    locations: list[tuple[GoFrame, ...]] = [(frame,) for frame in frames]
    recording.evidence = Profiles(_profile(text, locations) for text in texts)


@lru_cache(_REMEMBERED_FRAMES)
def printed_frame(line: bytes) -> GoFrame | None:
    """Return the frame on a line that starts with `#`, if it has one."""
    if not (parts := _FRAME.fullmatch(line)):
        return None
    address, function, file, line_number = parts.groups(b"")
    return GoFrame(decode(function or address), decode(file), int(line_number or 0))


def _parse(source: Source, frames: Interner[GoFrame]) -> list[_Text]:
    """Return each profile of a file, which has several if they were appended to it."""
    texts: list[_Text] = []
    record = None
    for number, raw in source.lines():
        line = raw.strip()
        if header := _HEADER.search(line):
            *counts, rate = map(int, header.groups())
            texts.append(_Text(counts, rate // 2))  # The header has twice the step, for the sake of older tools.
            record = None
        elif not texts:
            continue
        elif line.startswith(b"#") and (frame := printed_frame(line)):
            if record:
                record.frames.append(frames[frame])
        elif start := _RECORD.fullmatch(line):
            *printed_counts, addresses = start.groups()
            record = _Record(list(map(int, printed_counts)), addresses.split())
            texts[-1].records.append(record)
        elif statistic := _STATISTIC.fullmatch(line):
            if number != source.open_line or statistic[1] == _LAST_STATISTIC:  # Any other last line is cut off.
                texts[-1].statistics[statistic[1].decode()] = float(statistic[2])
        elif b"] @" in line:  # The frames of a damaged record must not join the record before.
            record = None
    return texts


def _profile(text: _Text, locations: list[tuple[GoFrame, ...]]) -> StackProfile:
    counts = np.array([record.counts for record in text.records], float).reshape(-1, 4).T
    live_objects, live_bytes = _scaled_up(counts[0], counts[1], text.sampling_step)
    allocated_objects, allocated_bytes = _scaled_up(counts[2], counts[3], text.sampling_step)
    return StackProfile(
        "heap",
        locations,
        np.array([frame for record in text.records for frame in record.frames], np.int32),
        np.array([len(record.frames) for record in text.records], np.int64),
        {
            evidence.LIVE_OBJECTS: live_objects,
            evidence.LIVE_BYTES: live_bytes,
            evidence.ALLOCATED_OBJECTS: allocated_objects,
            evidence.ALLOCATED_BYTES: allocated_bytes,
        },
        date=text.statistics.get("LastGC", 0) * NANOSECOND,
        sampling_step=text.sampling_step,
        form=evidence.TEXT,
        memory_statistics=text.statistics,
    )


def _scaled_up(objects: Array, sizes: Array, sampling_step: int) -> tuple[Array, Array]:
    """Return the objects and bytes that samples stand for, by the chance that an object of their size is sampled."""
    if sampling_step <= 1:
        return objects, sizes
    chance = 1 - np.exp(-ratio(sizes, objects) / sampling_step)
    scale = np.nan_to_num(ratio(np.ones(len(sizes)), chance))
    return np.floor(objects * scale), np.floor(sizes * scale)


FORMAT = Format("go-heap-text", GO, _HEADER.search, read, line_start=_LINE_START, snapshot=True)
