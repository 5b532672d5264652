"""Reads what report_stats prints: period blocks like this one, and full reports, which have the tables alone.

[User time: +0.120s, 0.480s, Real time: +0.130s, 0.510s, C Stack: 1.2k,
#GCs: 14, Heap used since last GC: 812.5k, Total used: 8192.0k
Memory profile by type
      38/ 8.3%      722/36.9%  list.list/1
Overall memory usage:+458 9120 cells, +1956 40210 words]

Of each pair, the figure with `+` is the period's and the other the run's so far. `#GCs` is a running total, `k` is 1024
bytes, and `Total used` is the heap's size, not live data. A period lists only its ten largest rows. A full report lists
all, is cumulative, and also ends the period. The tables by procedure and by type cover the same words. From 10^8 on,
counts are printed as in `4.7925504e+09`. Before August 2006 a block opens with `[Time:`, and has no real time.
"""

import re

import numpy as np

from viewer.data.arrays import Interner, concatenated
from viewer.data.errors import Unreadable
from viewer.data.importers.mercury.costs import add_profile
from viewer.data.importers.mercury.evidence import FileKind, MercuryEvidence, MercuryFile
from viewer.data.importers.mercury.names import name_program, procedure_of
from viewer.data.importers.mercury.runtime import MERCURY
from viewer.data.importers.mercury.stats_blocks import StatsBlock, batches
from viewer.data.importers.mercury.stats_tables import overall_of, table_of
from viewer.data.importers.mercury.stats_timeline import NUMBER, TIMES, Columns, columns_of, times_of, write_timeline
from viewer.data.model.formats import Format
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

_SIGNATURES = (
    re.compile(rb"\[(?:User t|T)ime:(?:" + TIMES + rb"|\s*[\d.,]{1,20}s, \+[\d.,]{1,20}s, Total used)"),
    re.compile(rb"Memory profile by (?:procedure|type)[ \t]*\n\s*(?:Cells\s+Words|[\d.,e+]{1,20}/)"),
)
_CLOCK = re.compile(rb"(?:Real time|\[Time): \+[\d.,]{1,20}s, " + NUMBER + rb"s")
_LINE_START = re.compile(rb"\[(?:User t|T)ime:|Memory profile by |Overall memory usage")


class _StatsParser:
    """A parser that turns period blocks into columns, and keeps only the last full report, a whole one if it can."""

    def __init__(self, recording: MercuryFile) -> None:
        self.recording = recording
        self.periods: list[Columns] = []
        self.listed: dict[str, list[Columns]] = {"procedure": [], "type": []}  # the periods' tables
        self.labels: list[str | None] = []
        self.full: StatsBlock | None = None
        self.periods_since_full = False

    def read(self, blocks: list[StatsBlock]) -> None:
        periods: list[StatsBlock] = []
        times: list[bytes] = []
        for block in blocks:
            if block.is_full_report:
                self._full_report(block)
                if block.head is None:
                    continue
                block = StatsBlock(block.line, block.label, block.head)  # a period block whose end is lost
            else:
                self.periods_since_full = True
            if block_times := times_of(block.head or b""):
                periods.append(block)
                times += block_times
            else:
                self._problem("A block is cut off or lacks its times, and is left out.", block)
        if periods:
            self._periods(periods, times)

    def _full_report(self, block: StatsBlock) -> None:
        if block.closed or not (self.full and self.full.closed):
            self.full, self.periods_since_full = block, False
        if not block.closed:
            loss = "procedures and types may be missing" if self.full is block else "the one before it is shown"
            self._problem(f"A full report is cut off; {loss}.", block)

    def _periods(self, blocks: list[StatsBlock], times: list[bytes]) -> None:
        store, overall = self.recording.store, overall_of(blocks)
        ids = np.fromiter(store.period_ids, int, len(blocks))
        lines = np.array([block.line for block in blocks])
        heads = columns_of([block.head or b"" for block in blocks], times)
        self.periods.append(heads | overall._asdict() | {"period": ids, "line": lines})
        self.labels += [decode(block.label) or None for block in blocks]
        for block, unknown in zip(blocks, np.isnan(overall.words).tolist(), strict=True):
            if not block.closed or (unknown and block.overall is not None):
                self._problem("A block is cut off or damaged; some figures of its period are unknown.", block)
        wrong = np.zeros(len(blocks), bool)
        for column in ("procedure", "type"):
            table = table_of(blocks, column.encode())
            distinct = Interner[bytes]()
            rows = np.fromiter(map(distinct.__getitem__, table.names), int, len(table.names))
            named = {column: np.array([self._id(column, decode(name.strip())) for name in distinct], int)[rows]}
            self.listed[column].append({"period": ids[table.block], "cells": table.cells, "words": table.words} | named)
            wrong |= table.disagrees(overall, full=False)
        for index in np.flatnonzero(wrong):
            self._problem("A period's rows disagree with its total; a row is lost or wrong.", blocks[index])

    def _id(self, column: str, name: str) -> int:
        return procedure_of(self.recording, name) if column == "procedure" else self.recording.store.strings[name]

    def evidence(self) -> MercuryEvidence:
        """Return the whole-run costs, which are those of the last full report: the reports are cumulative."""
        evidence = MercuryEvidence(FileKind.LOG)
        if self.full is None:
            return evidence
        overall = overall_of([self.full])
        for column in ("procedure", "type"):
            table = table_of([self.full], column.encode())
            for label, cells, words in zip(table.names, table.cells.tolist(), table.words.tolist(), strict=True):
                name = decode(label.strip())
                if column == "type":
                    known = evidence.types.get(name, (0, 0))
                    evidence.types[name] = known[0] + cells, known[1] + words
                else:
                    evidence.add("cells", self._id(column, name), cells)
                    evidence.add("words", self._id(column, name), words)
            if self.full.closed and (np.isnan(overall.words[0]) or table.disagrees(overall, full=True)[0]):
                message = f"The full report's {column}s disagree with its total; a row is lost or wrong."
                self._problem(message, self.full)
        if self.periods_since_full:
            self.recording.notes.append("The log goes on after its last full report, whose tables lack the rest.")
        elif len(self.recording.tracks) > 1:
            self.recording.notes.append("The log holds several runs. Its whole-run tables are those of the last.")
        return evidence

    def _problem(self, message: str, block: StatsBlock) -> None:
        self.recording.problem(message, block.line, unfinished=block.last)


def read(source: Source, recording: MercuryFile) -> None:
    reader = _StatsParser(recording)
    for blocks in batches(source):
        reader.read(blocks)
    if reader.periods:
        write_timeline(recording, concatenated(reader.periods), reader.labels)
        for listed in reader.listed.values():
            add_profile(recording, concatenated(listed), complete=False)
    evidence = recording.evidence = reader.evidence()
    if not recording.tracks and not evidence.costs and not evidence.types:
        raise Unreadable("this output of report_stats is cut off before its first whole figures.")
    name_program(recording)


FORMAT = Format(
    "mercury-report-stats",
    MERCURY,
    lambda text: any(pattern.search(text) for pattern in _SIGNATURES),
    read,
    clock=_CLOCK,
    line_start=_LINE_START,
)
