"""Which lines belong to which collection, and which collections to which run."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.xsb.grammar import Line
from viewer.data.model.recording import Recording
from viewer.data.reading.columns import earliest, latest, pick, placed, previous
from viewer.data.reading.shapes import Lines

STARTS = (Line.START, Line.OLD_START)
ENDS = (Line.SLIDE_END, Line.COPY_END)
# Whichever of these the flags let through come in this order, so a step back starts the next collection.
_STAGES = ((Line.PRIOR,), (Line.TRAVERSED,), STARTS, (Line.MARK,), (Line.QUIT, *ENDS), (Line.POST,))


class Collections:
    """The finished or aborted collections of a log. Columns have one entry for each, unless they say otherwise."""

    def __init__(self, lines: Lines[int], recording: Recording) -> None:
        self.lines = lines
        self.kind = lines.each(int, np.uint8)  # of each line
        self._stage = np.zeros(len(lines), np.int8)
        for stage, kinds in enumerate(_STAGES, 1):
            self._stage[self.rows(*kinds)] = stage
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
        """The lines of these kinds."""
        return np.flatnonzero(np.logical_or.reduce([self.kind == int(kind) for kind in kinds]))

    def owned(self, *kinds: int) -> Array:
        """Those of them that belong to a collection."""
        rows = self.rows(*kinds)
        return np.compress(self.owner[rows] >= 0, rows)

    def has(self, *kinds: int) -> Array:
        return placed(len(self), self.owner[self.owned(*kinds)], True, False)

    def value(self, *kinds: int, position: int = 0) -> Array:
        """A number from each collection's line of these kinds; NaN if it has none."""
        rows = self.owned(*kinds)
        return placed(len(self), self.owner[rows], self.lines.number(rows, position))

    def started(self, position: int) -> Array:
        """`used`, `left` or `#gc`, which old versions print after an arity."""
        return np.fmax(self.value(Line.START, position=position), self.value(Line.OLD_START, position=position + 1))

    def _group(self) -> None:
        staged = np.flatnonzero(self._stage)
        opens = np.zeros(len(self.lines), bool)
        opens[staged] = self._stage[staged] <= previous(self._stage[staged], len(_STAGES))
        self._open_at(opens)
        # Where lines are lost, one collection's start can run into another's report.
        posts = self.rows(Line.POST)
        strays = posts[abs(self.started(2)[self.owner[posts]] - self.lines.number(posts)) > 0]
        if len(strays):
            opens[strays] = True
            self._open_at(opens)

    def _open_at(self, opens: Array) -> None:
        self.owner: Array = np.cumsum(opens, dtype=np.int32) - 1  # of each line; -1 if it has none
        self.line: Array = self.lines.line[opens]

    def _drop_incomplete(self, recording: Recording) -> None:
        reported = self.value(Line.POST)
        # With the collector set to `none`, each heap overflow prints the last report again.
        ghost = ~self.has(Line.PRIOR, *STARTS, *ENDS) & ((reported == 0) | (reported == previous(reported)))
        complete = self.has(Line.QUIT, *ENDS, Line.POST)
        cut = "The file ends inside a collection, which is left out."
        recording.problem_at(cut, self.line[-1:][~complete[-1:]], unfinished=True)
        recording.problem_at("A collection lacks its end, and is left out.", self.line[:-1][~complete[:-1]])
        headless = self.lines.line[(self.owner < 0) & (self.kind < Line.AREA) & ~_of_statistics(self.kind)]
        recording.problem_at("The log starts inside a collection, whose first figures are missing.", headless[:1])
        kept = complete & ~ghost
        self.owner = pick(np.where(kept, np.cumsum(kept) - 1, -1), self.owner, -1)
        self.line = self.line[kept]

    def _number(self) -> None:
        """A collection that prints no number takes it from its neighbours in the same process, or from its place."""
        number, at = np.fmax(self.started(2), self.value(Line.POST)), np.arange(len(self))
        number[number >= 2**31] = np.nan
        process = np.searchsorted(self.lines.line[self.rows(Line.EXIT)], self.line)
        total = self.value(*ENDS, position=2)
        restarts = (process != previous(process)) | (np.isnan(number) & (total < previous(total)))
        opening, known = latest(restarts), ~np.isnan(number)
        before, after = latest(known), earliest(known)
        from_before = np.where(before >= opening, pick(number, before) + at - before, np.nan)
        from_after = np.where(pick(opening, after) == opening, pick(number, after) + at - after, np.nan)
        number = np.where(np.isnan(from_before), np.fmax(from_after, at - opening + 1), from_before)
        self.number: Array = number.astype(np.int64)
        self.starts_run: Array = restarts | (number <= previous(number))
        self.run: Array = np.cumsum(self.starts_run) - 1


def _of_statistics(kind: Array) -> Array:
    return (kind >= Line.STATISTICS) & (kind <= Line.EXIT)
