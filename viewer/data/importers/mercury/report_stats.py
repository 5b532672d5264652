"""What report_stats prints: period blocks, and full reports of allocation."""

import re
from collections.abc import Callable

import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.importers.mercury.evidence import Evidence, Origin
from viewer.data.importers.mercury.names import name_program, procedure_of
from viewer.data.importers.mercury.runtime import MERCURY
from viewer.data.importers.mercury.stats_blocks import Block, blocks
from viewer.data.importers.mercury.stats_tables import Table, adds_up, is_full_report, overall_of, table_of
from viewer.data.importers.mercury.stats_timeline import NUMBER, TIMES, Timeline, times_of
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode

_SIGNS = (
    re.compile(rb"\[(?:User t|T)ime:(?:" + TIMES + rb"|\s*[\d.,]{1,20}s, \+[\d.,]{1,20}s, Total used)"),
    re.compile(rb"Memory profile by (?:procedure|type)[ \t]*\n\s*(?:Cells\s+Words|[\d.,e+]{1,20}/)"),
)
_CLOCK = re.compile(rb"(?:Real time|\[Time): \+[\d.,]{1,20}s, " + NUMBER + rb"s")
_ROWS_PER_WRITE = 100_000


class _Column(dict[bytes, int]):
    """The rows of the periods by procedure, or by type. As a dictionary, it remembers the id of each name."""

    def __init__(self, recording: Recording, name: str, identify: Callable[[str], int]) -> None:
        self._store, self._name, self._identify = recording.store, name, identify
        self._periods: list[int] = []
        self._rows = Table([], [], [])
        self._ids: list[int] = []

    def __missing__(self, name: bytes) -> int:
        self[name] = self._identify(decode(name.strip()))
        return self[name]

    def add(self, period: int, table: Table) -> None:
        self._periods += [period] * len(table.names)
        self._ids += map(self.__getitem__, table.names)
        self._rows.cells.extend(table.cells)
        self._rows.words.extend(table.words)
        if len(self._ids) >= _ROWS_PER_WRITE:
            self.flush()

    def flush(self) -> None:
        ids = {self._name: np.array(self._ids, int)}
        self._store.add("period_costs", period=self._periods, cells=self._rows.cells, words=self._rows.words, **ids)
        self._periods, self._ids, self._rows = [], [], Table([], [], [])


class _Reader:
    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.timeline = Timeline(recording)
        self.columns = {
            b"procedure": _Column(recording, "procedure", lambda label: procedure_of(recording, label)),
            b"type": _Column(recording, "type", recording.store.words.__getitem__),
        }
        self.full: Block | None = None
        self.periods_since_full = False

    def read(self, block: Block) -> None:
        if not is_full_report(block):
            self._period(block)
            return
        if block.head is not None:  # The end of a period block is lost, and a full report follows it.
            self._period(Block(block.chunk, block.offset, block.label, block.head))
        if block.closed or not (self.full and self.full.closed):
            self.full, self.periods_since_full = block, False
        if not block.closed:
            loss = "procedures and types are missing" if self.full is block else "the one before it is shown"
            self._problem(f"A full report is cut off; {loss}.", block)

    def _period(self, block: Block) -> None:
        times = times_of(block.head) if block.head else None
        if times is None or block.head is None:
            self._problem("A block is cut off or lacks its times, and is left out.", block)
            return
        if not self.timeline.move_to(times):
            self._problem(
                "A period does not start where the last one ends: blocks are missing or a time is wrong.", block
            )
        overall = overall_of(block)
        if not block.closed or (block.overall is not None and overall is None):
            self._problem("A block is cut off or damaged; some figures of its period are unknown.", block)
        period = self.timeline.add(times, block.head, decode(block.label) or None, overall)
        self.periods_since_full = True
        if block.tables or overall:
            for heading, column in self.columns.items():
                table = table_of(block, heading)
                column.add(period, table)
                if overall and not adds_up(table, overall, full=False):
                    self._problem("A period's rows disagree with its total; a row is lost or wrong.", block)

    def evidence(self) -> Evidence:
        """Full reports are cumulative, so the last has it all."""
        evidence = Evidence(Origin.LOG)
        if self.full is None:
            return evidence
        overall = overall_of(self.full)
        procedures, types = table_of(self.full, b"procedure"), table_of(self.full, b"type")
        for name, cells, words in zip(*procedures, strict=True):
            evidence.add("cells", self.columns[b"procedure"][name], cells)
            evidence.add("words", self.columns[b"procedure"][name], words)
        for name, cells, words in zip(*types, strict=True):
            known = evidence.types.get(decode(name.strip()), (0, 0))
            evidence.types[decode(name.strip())] = known[0] + cells, known[1] + words
        for kind, table in (("procedures", procedures), ("types", types)):
            if self.full.closed and not (overall and adds_up(table, overall, full=True)):
                self._problem(f"The full report's {kind} disagree with its total; a row is lost or wrong.", self.full)
        if self.periods_since_full:
            self.recording.notes.append("The log goes on after its last full report, whose tables lack the rest.")
        elif len(self.recording.tracks) > 1:
            self.recording.notes.append("The log holds several runs. Its whole-run tables are those of the last.")
        return evidence

    def _problem(self, message: str, block: Block) -> None:
        # Finding a line takes a pass over its chunk, and only the first place is kept.
        place = None if message in self.recording.problems else block.line
        self.recording.problem(message, place, unfinished=block.last)


def read(source: Source, recording: Recording) -> None:
    reader = _Reader(recording)
    for block in blocks(source):
        reader.read(block)
    for column in reader.columns.values():
        column.flush()
    evidence = recording.evidence = reader.evidence()
    if not recording.tracks and not evidence.costs and not evidence.types:
        raise Unreadable("this output of report_stats is cut off before its first whole figures.")
    name_program(recording)


FORMAT = Format(
    "mercury-report-stats", MERCURY, lambda text: any(sign.search(text) for sign in _SIGNS), read, clock=_CLOCK
)
