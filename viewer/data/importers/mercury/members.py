"""The files of a Prof.* set: which is which, and where the others lie."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source
from viewer.data.reading.text import path_text
from viewer.data.reading.unpack import unpacked_name

ROLES = ("Decl", "CallPair", "Counts", "MemoryWords", "MemoryCells", "Snapshots")
HEADER = re.compile(
    rb"(?m)^[ \t]*(memory-words|memory-cells|user-plus-system-time|user-time|real-time)"
    rb"[ \t]+(\d{1,9}[.,]\d{1,12})[ \t]+(?:kilowords|kilocells|seconds)"
)
#: Mercury 0.7 heads Prof.Counts with the clock's ticks for a second, and for a sample.
OLD_HEADER = re.compile(rb"[ \t]*(50|60|64|100|128|1000|1024)[ \t]+(\d\d?)[ \t]*")

_NAME = re.compile(rf"(?is)(.*)({'|'.join(ROLES)})(.*?)(\.total)?")
_HEAD_BYTES = 64 << 10
_ADDRESS = rb"-?\d{5,20}"
_OLD_COUNTS = re.compile(OLD_HEADER.pattern + rb"\n(?:" + _ADDRESS + rb" \d{1,9}\n)+\Z")
_DECL = re.compile(
    rb"(?m)^[ \t]*-?[0-9a-fA-F]{4,20}[ \t]+(?:(?:_entry_|_)?mercury__\w+|\w{1,500}_\d\d?_[pf]_\d+)[ \t]*$"
)
_SNAPSHOTS = re.compile(
    rb"(?m)^[ \t]*(?:start \[\d+\].*\n\s*(?:\d+|runtime|unknown)[ \t]+\d+[ \t]+\d+[ \t]*$|size_map(?:[ \t]+\d+){8})"
)
_PAIR = re.compile(rb"(?m)^[ \t]*(%b)[ \t]+(%b)[ \t]+\d+[ \t]*$" % (_ADDRESS, _ADDRESS))
# Tells a damaged or cut row from a title, or from other output around the rows.
_LIKE_A_ROW = re.compile(rb"\s*(?:-?\d+\s*$|-$|\S{0,8}\d{5}|\S{5,20}\s+(?:-?\d{5}|mercury__|\w+_[pf]_\d|\d+\s*$))")


def role_of(text: bytes) -> str | None:
    """Return the role of the Prof.* file that starts with this text, if it is one."""
    text, full_text = text[:_HEAD_BYTES], text
    if header := HEADER.search(text):
        return {b"memory-words": "MemoryWords", b"memory-cells": "MemoryCells"}.get(header[1], "Counts")
    if _SNAPSHOTS.search(text):
        return "Snapshots"
    if _DECL.search(text):
        return "Decl"
    if _OLD_COUNTS.match(text):
        return "Counts"
    # The rows of a large graph come in no order, so its shape shows only in many of them.
    return "CallPair" if _PAIR.search(text) and _is_call_graph(full_text) else None


def _is_call_graph(text: bytes) -> bool:
    """Return whether rows of three numbers are a call graph, and not some table of measurements."""
    pairs = _PAIR.findall(text)
    callers, callees = {caller for caller, _ in pairs}, {callee for _, callee in pairs}
    is_mostly_pairs = 2 * len(pairs) > sum(bool(line.strip()) for line in text.splitlines())
    lists_pairs_once = len(set(pairs)) > 0.9 * len(pairs)
    branches = len(callers) < 0.9 * len(pairs)
    callees_call = 4 * len(callers & callees) > len(callers)
    return is_mostly_pairs and lists_pairs_once and branches and callees_call


def members(path: Path) -> list[Path]:
    """Return the files whose names differ from this one only in their role, in compression, or as `.total` copies."""
    given = _NAME.fullmatch(unpacked_name(path))
    if not given:
        return []
    try:
        beside = sorted(path.parent.iterdir())
    except OSError:
        return []
    return [
        other
        for other in beside
        if (name := _NAME.fullmatch(unpacked_name(other))) and name.group(1, 3) == given.group(1, 3) and other.is_file()
    ]


class Member:
    """One file of the set. Its problems carry its own path, whichever file the user named."""

    def __init__(self, role: str, path: Path, recording: Recording, given: Source | None = None) -> None:
        self.role, self.recording = role, recording
        self.path = recording.path if given else path_text(str(path))
        self.source = given or Source([path], report=self.problem)

    def problem(self, message: str, place: int | str | None = None, *, unfinished: bool = False) -> None:
        message = f"Prof.{self.role}: {message}"
        self.recording.problem(message, place, unfinished=unfinished)
        self.recording.problems[message].path = self.path

    def rows(self, row: re.Pattern[bytes], loss: str, is_whole: Callable[[bytes], bool]) -> Iterator[re.Match[bytes]]:
        """Yield the lines that match `row`. A last line without its line end counts only if it `is_whole`."""
        for number, line in self.source.lines():
            match = row.fullmatch(line)
            resembles = match or _LIKE_A_ROW.match(line[:500])
            if number == self.source.open_line and resembles and not is_whole(line):
                self.problem(f"The file is cut off in its last line; {loss}.", number, unfinished=True)
            elif match:
                yield match
            elif resembles:
                self.problem(f"A line is damaged; {loss}.", number)


def open_members(source: Source, recording: Recording) -> dict[str, Member]:
    """Return one file for each role: the given file where it fits, and never a `.total` copy beside its original."""
    by_role: dict[str, Member] = {}
    for path in members(source.path):
        name = _NAME.fullmatch(unpacked_name(path))
        if name and not name[4] and path != source.path:
            role = next(role for role in ROLES if role.lower() == name[2].lower())
            by_role.setdefault(role, Member(role, path, recording))
    given_role = next(filter(None, map(role_of, source.quietly().pieces())), None)
    if given_role and not (given_role in by_role and ".total" in source.path.name):
        by_role[given_role] = Member(given_role, source.path, recording, source)
    return by_role
