"""Parse an XSB log: classify its lines, group them into collections, and those into runs.

    {GC} Heap gc - used = 128985 - left = 2006 - #gc = 1
    {GC} Heap gc - marking finished - #marked = 11850 - start compact
    {GC} Heap gc end - mark time = 0.000364; slide time = 0.001342; total = 0.001706
    {GC} Heap Garbage Collection #1

These are START, MARK, SLIDE_END and POST. A census may come after POST, and before START under PRIOR. XSB's flags
decide which lines are printed, so any may be absent.
"""

from enum import IntEnum, auto

import numpy as np

from viewer.data.arrays import Array, pick
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import earliest, latest, previous, scatter
from viewer.data.reading.marked_text import NUMBER
from viewer.data.reading.source import Source
from viewer.data.reading.templates import Lines, pattern, scan

_PREFIX = b"{GC}"
#: The ten lines of a census, in order. None marks the one that counts no cells of the heap.
CENSUS = {
    b"variables": "variable",
    b"reference cells": "reference",
    b"references from the local stack": None,
    b"atom cells": "atom",
    b"integer cells": "integer",
    b"float cells": "float",
    b"list cells": "list",
    b"structure cells": "structure",
    b"functor cells": "functor",
    b"attributed variable cells": "attributed variable",
}
AREAS = (
    "permanent space",
    "glob/loc space",
    "trail/cp space",
    "SLG unific. space",
    "SLG completion",
    "SLG table space",
)


class LineKind(IntEnum):
    """The line kinds. The tables below give the text of each."""

    DAMAGED = 0
    PRIOR = auto()
    TRAVERSED = auto()
    START = auto()
    OLD_START = auto()  # with an arity, as before October 2012
    MARK = auto()
    QUIT = auto()
    INDIRECTION = auto()
    SLIDE_END = auto()
    COPY_END = auto()
    POST = auto()
    CHAIN = auto()
    HEAP_RESET = auto()
    LOCAL_RESET = auto()
    CHOICE_POINTS = auto()
    FROZEN_CHOICE_POINTS = auto()
    LOCAL_STACK = auto()
    CHOICE_STACK = auto()
    TRAIL_STACK = auto()
    CURRENT = auto()
    DEEP = auto()
    TOTAL = auto()
    STATISTICS = auto()
    OLD_STATISTICS = auto()  # in "millisecs", as before December 2005
    TIME = auto()
    EXIT = auto()
    TAG = 100  # and one more for each further line of CENSUS
    AREA = 200  # and so for AREAS


STARTS = (LineKind.START, LineKind.OLD_START)
ENDS = (LineKind.SLIDE_END, LineKind.COPY_END)
_STAGES = ((LineKind.PRIOR,), (LineKind.TRAVERSED,), STARTS, (LineKind.MARK,), (LineKind.QUIT, *ENDS), (LineKind.POST,))

_END = rb"Heap gc end - mark time = %f; WHAT = %f; total = %f(?:;.*)?"
_SHARE = rb": %d / %d = %d / %d"
_PREFIXED = {
    rb"Prior to GC:": LineKind.PRIOR,
    rb"%d heap cells traversed\.": LineKind.TRAVERSED,
    rb"Heap gc - used = %d - left = %d - #gc = %d(?: - .*)?": LineKind.START,
    rb"Heap gc - arity = %d - used = %d - left = %d - #gc = %d(?: - .*)?": LineKind.OLD_START,
    rb"Heap gc - marking finished - #marked = %d - (?:.* - )?start compact(?: - .*)?": LineKind.MARK,
    rb"Heap gc - marked too much - quitting gc": LineKind.QUIT,
    rb"(?:Using|Giving up) Fast-Slide scheme\.": LineKind.INDIRECTION,
    _END.replace(b"WHAT", b"slide time"): LineKind.SLIDE_END,
    _END.replace(b"WHAT", b"copy_time"): LineKind.COPY_END,
    rb"Heap Garbage Collection #%d": LineKind.POST,
    rb"chain\[%d\]=%d": LineKind.CHAIN,
    rb"Heap early reset reclaimed %d cells\.": LineKind.HEAP_RESET,
    rb"Local early reset reclaimed %d cells\.": LineKind.LOCAL_RESET,
    rb"Active Choice-points: %d": LineKind.CHOICE_POINTS,
    rb"Frozen Choice-points: %d": LineKind.FROZEN_CHOICE_POINTS,
    rb"Local stack size: %d": LineKind.LOCAL_STACK,
    rb"CP stack size: %d": LineKind.CHOICE_STACK,
    rb"Trail stack size: %d": LineKind.TRAIL_STACK,
    rb"Cells marked on current generation" + _SHARE: LineKind.CURRENT,
    rb"Cells marked on deep generations" + _SHARE: LineKind.DEEP,
    rb"Total cells marked" + _SHARE: LineKind.TOTAL,
    **{rb"%d " + label + rb"\.": LineKind.TAG + position for position, label in enumerate(CENSUS)},
    # Headings, and a time that is junk in every version.
    rb"Cells visited:|Reference Chains:|Sorting took %f ms\.": None,
}
_COLLECTED = rb"%d heap (?:\(\s*%d string\) )?garbage collections by \w+: collected %d cells in %f "
_PLAIN = {
    _COLLECTED + b"secs": LineKind.STATISTICS,
    _COLLECTED + b"millisecs": LineKind.OLD_STATISTICS,
    rb"Time: %f sec\. cputime, %f sec\. elapsetime": LineKind.TIME,
    rb"End XSB \(cputime": LineKind.EXIT,
    **{area.encode() + rb":? %d bytes: %d in use, %d free": LineKind.AREA + i for i, area in enumerate(AREAS)},
}
_PREFIXED_PATTERNS = [(pattern(rb"\s*(?:" + text + rb")\s*"), kind) for text, kind in _PREFIXED.items()]
_PLAIN_PATTERNS = [(pattern(text), kind) for text, kind in _PLAIN.items()]
_ANY_PLAIN = pattern(rb"heap|bytes:|cputime")
_TIME_DECIMALS = 6


class XsbCollections:
    """The finished or aborted collections of a log. Columns have one entry for each, unless they say otherwise."""

    def __init__(self, source: Source, recording: Recording) -> None:
        self.lines = _valid_lines(source, recording)
        self.kind = self.lines.each(int, np.uint8)  # of each line
        self._group()
        self._drop_incomplete(recording)
        self._number()
        recording.problem_at(
            "Collections are missing before this one: lines are lost, or the flags were off. Counts and sums run low.",
            self.line[~self.starts_run & (self.number > previous(self.number) + 1)],
        )

    def __len__(self) -> int:
        return len(self.line)

    def rows(self, *kinds: int) -> Array:
        """Return the rows of `lines` that have one of these kinds."""
        return np.flatnonzero(np.logical_or.reduce([self.kind == int(kind) for kind in kinds]))

    def owned_rows(self, *kinds: int) -> Array:
        rows = self.rows(*kinds)
        return np.compress(self.owner[rows] >= 0, rows)

    def has(self, *kinds: int) -> Array:
        """Return whether each collection has a line of one of these kinds."""
        return scatter(len(self), self.owner[self.owned_rows(*kinds)], True, False)

    def value(self, *kinds: int, position: int = 0) -> Array:
        """Return a number from each collection's line of these kinds; NaN if it has none."""
        rows = self.owned_rows(*kinds)
        return scatter(len(self), self.owner[rows], self.lines.number(rows, position))

    def start_value(self, name: str) -> Array:
        """Return a number from each collection's START line, where old versions print an arity first."""
        position = ("used", "left", "#gc").index(name)
        return np.fmax(
            self.value(LineKind.START, position=position), self.value(LineKind.OLD_START, position=position + 1)
        )

    def _group(self) -> None:
        """Give each line to a collection. Its lines come in the order of `_STAGES`, so a step back starts the next."""
        stage = np.zeros(len(self.lines), np.int8)
        for number, kinds in enumerate(_STAGES, 1):
            stage[self.rows(*kinds)] = number
        staged = np.flatnonzero(stage)
        is_first = scatter(len(stage), staged, stage[staged] <= previous(stage[staged], len(_STAGES)), False)
        self._split_at(is_first)
        # Where lines are lost, one collection's START can run into another's POST.
        posts = self.rows(LineKind.POST)
        number_at_start = self.start_value("#gc")[self.owner[posts]]
        is_of_another = abs(number_at_start - self.lines.number(posts)) > 0  # False if either number is missing
        if is_of_another.any():
            is_first[posts[is_of_another]] = True
            self._split_at(is_first)

    def _split_at(self, is_first: Array) -> None:
        self.owner: Array = np.cumsum(is_first, dtype=np.int32) - 1  # the collection of each line; -1 if it has none
        self.line: Array = self.lines.line[is_first]  # where it starts in the file

    def _drop_incomplete(self, recording: Recording) -> None:
        posted = self.value(LineKind.POST)
        # With the collector set to `none`, each heap overflow prints the last POST again.
        is_repeat = ~self.has(LineKind.PRIOR, *STARTS, *ENDS) & ((posted == 0) | (posted == previous(posted)))
        complete = self.has(LineKind.QUIT, *ENDS, LineKind.POST)
        message = "The file ends inside a collection, which is left out."
        recording.problem_at(message, self.line[-1:][~complete[-1:]], unfinished=True)
        recording.problem_at("A collection lacks its end, and is left out.", self.line[:-1][~complete[:-1]])
        of_statistics = (self.kind >= LineKind.AREA) | (
            (self.kind >= LineKind.STATISTICS) & (self.kind <= LineKind.EXIT)
        )
        orphans = self.lines.line[(self.owner < 0) & ~of_statistics]
        recording.problem_at("The log starts inside a collection, whose first figures are missing.", orphans[:1])
        kept = complete & ~is_repeat
        self.owner = pick(np.where(kept, np.cumsum(kept) - 1, -1), self.owner, -1)
        self.line = self.line[kept]

    def _number(self) -> None:
        """Set `number` and `run`. A collection that prints no number counts on from a neighbour in its process."""
        number, index = np.fmax(self.start_value("#gc"), self.value(LineKind.POST)), np.arange(len(self))
        number[number >= 2**31] = np.nan  # XSB counts in 32 bits, so this is damage.
        exits_before = np.searchsorted(self.lines.line[self.rows(LineKind.EXIT)], self.line)
        total, known = self.value(*ENDS, position=2), ~np.isnan(number)
        starts_process = (exits_before != previous(exits_before)) | (~known & (total < previous(total)))
        first, before, after = latest(starts_process), latest(known), earliest(known)
        from_before = np.where(before >= first, pick(number, before) + index - before, np.nan)
        from_after = np.where(pick(first, after) == first, pick(number, after) + index - after, np.nan)
        number = np.where(np.isnan(from_before), np.fmax(from_after, index - first + 1), from_before)
        self.number: Array = number.astype(np.int64)
        self.starts_run: Array = starts_process | (number <= previous(number))
        self.run: Array = np.cumsum(self.starts_run) - 1


def _valid_lines(source: Source, recording: Recording) -> Lines[int]:
    """Return the log's lines, each with its `LineKind` as its kind, less those that are damaged or cut."""
    lines = scan(source, _classify)
    if lines.ends_open and not _last_line_is_whole(lines):
        recording.problem("The file ends inside a line, which is left out.", lines.open_line, unfinished=True)
        lines = lines.only(slice(-1))
    damaged = lines.mask(lambda kind: kind == LineKind.DAMAGED)
    recording.problem_at("A {GC} line is damaged or unknown; its figures are missing.", lines.line[damaged])
    return lines.only(~damaged) if damaged.any() else lines


def _classify(template: bytes) -> tuple[int, int] | None:
    start = template.rfind(_PREFIX)  # Old versions print after unfinished text, so the prefix may stand anywhere.
    if start >= 0:
        for regex, kind in _PREFIXED_PATTERNS:
            if regex.fullmatch(template, start + len(_PREFIX)):
                return None if kind is None else (kind, start)
    if _ANY_PLAIN.search(template):
        for regex, kind in _PLAIN_PATTERNS:
            if match := regex.search(template):
                return kind, match.start()
    is_cut_prefix = len(template) > 1 and _PREFIX.startswith(template)
    return (LineKind.DAMAGED, len(template)) if start >= 0 or is_cut_prefix else None


def _last_line_is_whole(lines: Lines[int]) -> bool:
    """Return whether the last line, which lacks its line end, cannot have gone on."""
    kind, last_value = lines.kind(-1), lines.first_value[-1] + lines.value_count[-1] - 1
    if kind in ENDS:
        return bool(lines.decimals[last_value] == _TIME_DECIMALS)
    if kind in (LineKind.CURRENT, LineKind.DEEP, LineKind.TOTAL):
        return bool(lines.values[last_value] == 100)
    return kind != LineKind.DAMAGED and not lines.open_template.endswith(NUMBER)
