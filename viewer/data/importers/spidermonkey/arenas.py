"""Import the arena tables of a JS_GCMETER build as a census, and its conservative stack scans as counters.

    **** Global Arena Allocation Statistics: ****
    object_0 arenas (thing size 72, 55 things per arena):
                         things: 8
    CONSERVATIVE STACK SCANNING:
          number of stack words: 2859

One dump is printed after each collection. A debug build can print the scans alone, each with the roots that it found.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band
from viewer.data.model.snapshots import BandSize, add_snapshot
from viewer.data.model.timeline import run_names
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

_SECTION, _SCAN = b"Allocation Statistics:", b"CONSERVATIVE STACK SCANNING:"
_KIND = re.compile(rb"(?:(\S.*) arenas|(Arena list \d+)) \(thing size (\d{1,6})\b")
_FIGURE = re.compile(rb"([A-Za-z][A-Za-z ,]*): (\d{1,12})(?: \(.*)?")
_ROOT = re.compile(rb"0x[0-9a-f]+: (object \w+|string|rope|xml|shape)")
_LONGEST_LINE = 200
_ALL_WORDS, _UNALIGNED = "number of stack words", "valid but not aligned"
_OUTCOMES = (
    "valid GC things",
    _UNALIGNED,
    "excluded, low bit set",
    "not withing a chunk",
    "not within arena range",
    "points to free arena",
    "excluded, wrong tag",
    "excluded, not live",
)
_LINE_START = re.compile(rb"\*\*\*\* \w|CONSERVATIVE STACK SCANNING:|arenas before GC:|number of stack words:")


@dataclass
class _Dump:
    """What one collection printed. The Global section already sums the compartments, so only that is kept."""

    line: int
    has_tables: bool = False
    things: dict[tuple[str, int], int] = field(default_factory=dict)  # by kind and thing size
    totals: dict[str, int] = field(default_factory=dict)
    scan: dict[str, int] | None = None
    roots: Counter[str] = field(default_factory=Counter)


def read(source: Source, recording: Recording) -> None:
    dumps = _dumps(source)
    if dumps and dumps[-1].has_tables and dumps[-1].scan is None and any(dump.scan for dump in dumps):
        recording.problem("The last dump is cut off; its stack scan is missing.", dumps[-1].line, unfinished=True)
    for dump in dumps:
        _check(dump, recording, last=dump is dumps[-1])
    if not any(dump.things or dump.scan for dump in dumps):
        raise Unreadable("it holds no whole Global arena table and no whole stack scan.")
    runs: list[list[_Dump]] = [[]]
    for before, dump in pairwise([dumps[0], *dumps]):
        # A process ends with dumps that are all zero.
        if before.totals.get("total GC things") == 0 and any(dump.things.values()):
            runs.append([])
        runs[-1].append(dump)
    for name, run in zip(run_names(len(runs)), runs, strict=True):
        _write(recording, name, run)


def _dumps(source: Source) -> list[_Dump]:
    """Parse the file. A dump starts at a Global section, or at a stack scan if the dump before has one already."""
    dumps: list[_Dump] = []
    in_global, kind = False, None
    for number, raw in source.lines():
        line = b" ".join(raw[:_LONGEST_LINE].split())
        if _SECTION in line:
            in_global, kind = b"Global" in line, None
            if in_global or not dumps:
                dumps.append(_Dump(number, has_tables=True))
        elif _SCAN in line:
            if not dumps or dumps[-1].scan is not None:
                dumps.append(_Dump(number, has_tables=bool(dumps) and dumps[-1].has_tables))
            in_global, dumps[-1].scan = False, {}
        elif not dumps:
            continue
        elif in_global and (heading := _KIND.match(line)):
            kind = (decode(heading[1] or heading[2]), int(heading[3]))
        elif root := _ROOT.match(line):
            dumps[-1].roots[decode(root[1])] += 1
        elif figure := _FIGURE.fullmatch(line):
            name, value = figure[1].decode(), int(figure[2])
            if in_global and kind and name == "things":
                dumps[-1].things[kind], kind = value, None
            elif in_global and number != source.open_line:
                dumps[-1].totals[name] = value
            elif dumps[-1].scan is not None and name in (_ALL_WORDS, *_OUTCOMES):
                dumps[-1].scan[name] = value
    return dumps


def _check(dump: _Dump, recording: Recording, *, last: bool) -> None:
    """Report what is wrong with a dump, and clear the parts of it that are not whole."""
    if dump.has_tables and "total GC things" not in dump.totals:
        message = "The Global table of a dump is cut off or damaged; its census is left out."
        recording.problem(message, dump.line, unfinished=last)
        dump.things = {}
    elif dump.has_tables and sum(dump.things.values()) != dump.totals["total GC things"]:
        recording.problem("The kinds of a dump do not add up to its total, so one is missing or wrong.", dump.line)
    if dump.scan is None:
        return
    if len(dump.scan) <= len(_OUTCOMES):
        recording.problem("A stack scan lacks lines, and is left out.", dump.line, unfinished=last)
        dump.scan = None
    # From mid-2011 the unaligned words are among the valid ones, and outside the sum.
    elif sum(dump.scan[name] for name in _OUTCOMES) - dump.scan[_ALL_WORDS] not in (0, dump.scan[_UNALIGNED]):
        recording.problem("The outcomes of a stack scan do not add up to its words, so one is wrong.", dump.line)


def _write(recording: Recording, name: str, dumps: list[_Dump]) -> None:
    track = recording.track(name, "count", note="These dumps give no times; MOZ_GCTIMER records the pauses.")
    note = "Bytes are things times their size, without the slots and characters that they hold outside the arenas."
    series = recording.new_series(track, "arena kind", "bytes", note=note)
    heap = recording.rows("heap", "track time number live reserved")
    counters = recording.rows("counters", "track time number counter value")
    cumulative = Counter[str]()
    for number, dump in enumerate(dumps, 1):
        place = (track.id, number, number)
        if sizes := [BandSize(Band(kind, type=kind), size * n, n) for (kind, size), n in dump.things.items() if n]:
            add_snapshot(series, number, sizes)
            heap.add(*place, sum(row.size or 0 for row in sizes), dump.totals.get("bytes allocated"))
        if dump.scan:
            words = Counter(dump.scan)
            if dump.has_tables:  # There the counts add up from dump to dump, unless they were reset.
                words, cumulative = (words - cumulative if words >= cumulative else words), words
            for outcome in _OUTCOMES:
                counter = recording.counter(outcome, "words", "Conservative scan", adds=True)
                counters.add(*place, counter, words[outcome])
        for kind, count in dump.roots.items():
            counters.add(*place, recording.counter(kind, None, "Conservative roots", adds=True), count)


TABLES_FORMAT = Format(
    "spidermonkey-gcmeter", SPIDERMONKEY, lambda text: b"Arena " + _SECTION in text, read, line_start=_LINE_START
)
ROOTS_FORMAT = Format(
    "spidermonkey-conservative-roots", SPIDERMONKEY, lambda text: _SCAN in text, read, line_start=_LINE_START
)
