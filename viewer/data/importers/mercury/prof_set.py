"""Reads the Prof.* files that a profiling build writes: names, calls, costs and snapshots, joined by address.

Prof.Decl         4198912 mercury__string__append_3_2     address, label
Prof.CallPair     4199424 4198912 20000                   caller, callee, calls
Prof.MemoryWords  4198912 812400                          address, cost; so too MemoryCells and Counts (ticks)

Addresses are signed decimals, or hexadecimal without 0x. Prof.Decl is written at the start, and lists every linked
procedure; two may share an address. The counts are written at exit. Their header's scale turns ticks into seconds, but
for words and cells it is only mprof's unit of display. mprof_merge_runs adds up calls and ticks, but leaves the Memory
files those of the last run.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from viewer.data.errors import Unreadable
from viewer.data.importers.mercury.evidence import FileKind, MercuryEvidence, MercuryFile
from viewer.data.importers.mercury.members import HEADER, OLD_HEADER, ROLES, Member, members, open_members, role_of
from viewer.data.importers.mercury.names import OR, demangle, procedure_of
from viewer.data.importers.mercury.runtime import MERCURY
from viewer.data.importers.mercury.snapshots import read_snapshots
from viewer.data.model.formats import Format
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode, number

_ADDRESS = rb"(-?\d{1,20}|(?=[a-fA-F]*\d)[0-9a-fA-F]{5,16})[ \t]+"
_DECL = re.compile(rb"[ \t]*" + _ADDRESS + rb"(\S+)[ \t]*")
_PAIR = re.compile(rb"[ \t]*" + _ADDRESS * 2 + rb"(\d{1,18})[ \t]*")
_COST = re.compile(rb"[ \t]*" + _ADDRESS + rb"(\d{1,18})[ \t]*")
_MEASURES = {"MemoryWords": "words", "MemoryCells": "cells", b"memory-words": "words", b"memory-cells": "cells"}
_LINE_START = re.compile(
    rb"start \[\d+\]|size_map\s|(?:memory-words|memory-cells|user-plus-system-time|user-time|real-time)\s"
    rb"|(?<![\w.,-])-?\d{5,20}+[ \t]++(?:-?\d{5,20}+[ \t]++\d++\n|(?:_entry_|_)?mercury__)"
)


@dataclass
class _CountsFile:
    """The rows of a file of counts: one address or two, and a number."""

    member: Member
    measure: str
    rows: Sequence[tuple[tuple[int, ...], float]]

    @cached_property
    def addresses(self) -> set[int]:
        return {address for addresses, _ in self.rows for address in addresses}


class _ProfSetReader:
    """A reader that gathers the labels and counts of one set's files, and joins them by address in `evidence`."""

    def __init__(self, recording: MercuryFile) -> None:
        self.recording = recording
        self.labels: dict[int, str] = {}
        self.tables: dict[str, _CountsFile] = {}
        self.word_size: int | None = None

    def read(self, member: Member) -> None:
        if member.role == "Decl":
            self._labels(member)
        elif member.role == "Snapshots":
            joined_labels = {label: joined for joined in self.labels.values() for label in joined.split(OR)}
            self.word_size = read_snapshots(member, joined_labels)
        elif table := _calls(member) if member.role == "CallPair" else _costs(member):
            if not table.rows and table.measure != "seconds":  # A short run takes no time sample.
                member.problem(f"It has no rows, so the {table.measure} are unknown.", unfinished=True)
            elif self.tables.setdefault(table.measure, table) is not table:
                member.problem(f"It repeats the {table.measure} of another file, and is left out.")

    def _labels(self, member: Member) -> None:
        for row in member.rows(_DECL, "a procedure goes by its address", _ends_in_a_whole_label):
            address, label = _address(row[1]), decode(row[2])
            known = self.labels.setdefault(address, label)
            if label not in known.split(OR) and len(known) < 1000:
                self.labels[address] = known + OR + label

    def evidence(self) -> MercuryEvidence:
        evidence = MercuryEvidence(FileKind.SET)
        ids: dict[int, int] = {}  # of procedures, by address
        for table in self._tables_of_this_run():
            for address in sorted(table.addresses - ids.keys()):
                ids[address] = procedure_of(self.recording, self.labels.get(address, f"unknown__{address}"))
            measure = "entries" if table.measure == "calls" else table.measure
            evidence.costs[measure] = {}
            for addresses, count in table.rows:
                if table.measure == "calls":
                    evidence.calls[ids[addresses[0]], ids[addresses[1]]] += int(count)
                evidence.add(measure, ids[addresses[-1]], count)
        return evidence

    def _tables_of_this_run(self) -> list[_CountsFile]:
        """Return the tables that are not stale. A run overwrites only its grade's files, and addresses change."""
        any_named = any(table.addresses & self.labels.keys() for table in self.tables.values())
        kept = []
        for table in self.tables.values():
            unnamed = table.addresses - self.labels.keys()
            if any_named and unnamed and unnamed == table.addresses:
                table.member.problem("None of its addresses is in Prof.Decl. It is from another run, and is left out.")
                continue
            if unnamed and self.labels:
                table.member.problem(
                    f"Prof.Decl lacks {len(unnamed):,} of its {len(table.addresses):,} addresses. Their figures count, "
                    "under names such as unknown__ADDRESS. The files may come from different runs."
                )
            kept.append(table)
        return kept

    def note_word_size(self) -> None:
        addresses = set(self.labels).union(*(table.addresses for table in self.tables.values())) or {0}
        size = self.word_size or (8 if max(addresses) >= 1 << 32 else 4 if min(addresses) < 0 else None)
        if size and (self.recording.series or "words" in self.tables):
            sign = "The size of a float in Prof.Snapshots suggests" if self.word_size else "The addresses suggest"
            self.recording.notes.append(f"{sign} a {8 * size}-bit program, whose words have {size} bytes.")
            self.recording.metadata["inferred_word_size"] = str(size)


def _address(text: bytes) -> int:
    return int(text, 10 if text.lstrip(b"-").isdigit() else 16)


def _ends_in_a_whole_label(line: bytes) -> bool:
    label = decode(line.split()[-1])
    return demangle(label).short != label


def _ends_in_a_blank(line: bytes) -> bool:
    return line[-1:].isspace()


def _calls(member: Member) -> _CountsFile:
    rows = member.rows(_PAIR, "calls are missing, and inherited costs may be off", _ends_in_a_blank)
    return _CountsFile(member, "calls", [((_address(row[1]), _address(row[2])), int(row[3])) for row in rows])


def _costs(member: Member) -> _CountsFile | None:
    start = next(member.source.quietly().pieces(), b"")
    old = OLD_HEADER.fullmatch(start.partition(b"\n")[0]) if member.role == "Counts" else None
    if header := HEADER.search(start):
        measure = _MEASURES.get(header[1], "seconds")
        scale = number(header[2]) if measure == "seconds" else 1  # Words and cells are plain, whatever the header says.
    elif old:
        measure, scale = "seconds", int(old[2]) / int(old[1])
    elif member.role == "Counts":
        member.problem("Its first line is missing or damaged, so the times are unknown.", 1, unfinished=not start)
        return None
    else:
        measure, scale = _MEASURES[member.role], 1
    matches = member.rows(_COST, f"the {measure} add up to too little", _ends_in_a_blank)
    rows = [((_address(row[1]),), int(row[2]) * scale) for row in matches]
    return _CountsFile(member, measure, rows[1:] if old else rows)


def _report_gaps(files: dict[str, Member], evidence: MercuryEvidence, recording: MercuryFile) -> None:
    if "Decl" not in files and evidence.procedures:
        recording.problem("Prof.Decl is not beside this file, so procedures go by their addresses.")
    if "CallPair" not in files and ("Decl" in files or evidence.procedures):
        recording.problem(
            "Prof.CallPair is missing, so there is no tree. The program writes its counts only when it exits.",
            unfinished=True,
        )
    # Both Memory files list the same procedures, which shows a cut between two lines.
    words, cells = (evidence.costs.get(measure, {}).keys() for measure in ("words", "cells"))
    for role, measure, missing in (("MemoryWords", "words", cells - words), ("MemoryCells", "cells", words - cells)):
        if missing and role in files:
            files[role].problem(f"It lacks {len(missing):,} of the allocators, whose {measure} are unknown.")
        elif missing:
            recording.problem(f"Prof.{role} is missing, so the {measure} are unknown.")


def read(source: Source, recording: MercuryFile) -> None:
    files, reader = open_members(source, recording), _ProfSetReader(recording)
    for member in (files[role] for role in ROLES if role in files):
        try:
            reader.read(member)
            recording.add_source(FORMAT.name, Path(member.path))
        except Unreadable as error:
            member.problem(f"Left out: {error}")
    evidence = recording.evidence = reader.evidence()
    if not evidence.procedures and not recording.series:
        raise Unreadable(
            "this Mercury profile has no counts and no whole snapshot. Keep all the Prof.* files in one folder, "
            "and let the program exit: it writes its counts last."
        )
    _report_gaps(files, evidence, recording)
    reader.note_word_size()
    if len(files) > 1 and (folder := source.path.resolve().parent.name).isprintable() and folder:
        recording.metadata["program"] = folder


FORMAT = Format("mercury-prof-set", MERCURY, role_of, read, members=members, line_start=_LINE_START)
