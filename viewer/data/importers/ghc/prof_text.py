"""Import the time and allocation report, .prof, in any layout since 1996. Its heading line names the columns.

COST CENTRE  MODULE  SRC             no.  entries  %time %alloc   %time %alloc  ticks  bytes
MAIN         MAIN    <built-in>      125        0    0.0    0.0   100.0  100.0      0    688
 main        Main    Main.hs:9:1-40  251        1    2.1    0.4    99.8   99.9     14   9120

A row's depth is its indentation, which can jump by more than one, since -p hides built-in stacks but not their callees.
The first pair of percentages is the self cost, and the second the total. Only `ticks` and `bytes` are exact. The flat
table above the tree omits all below 1%, and is not read. Names and paths may hold blanks, so a row is cut at the column
of MODULE, in code points. Before 2000 there are no totals, and `inner`, `subcc` and `cafs` count entries.

A run with -hr writes this file even without -p, with only its retainer censuses and sets.
"""

import re

import numpy as np

from viewer.data.arrays import Array, concatenated, count_by, sum_by, with_first
from viewer.data.errors import Unreadable
from viewer.data.importers.ghc.command import note_command
from viewer.data.importers.ghc.evidence import GhcEvidence, GhcFile
from viewer.data.importers.ghc.profile import RETAINER_CENSUS, keep_profile, note_retainers
from viewer.data.importers.ghc.runtime import GHC
from viewer.data.model.formats import Format
from viewer.data.model.profile import Profile
from viewer.data.model.tree import Tree, parents_from_depths
from viewer.data.reading.labels import Labels
from viewer.data.reading.numbers import RightToLeft, line_ends
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode, number

_TITLE = b"Time and Allocation Profiling Report"
_HEADING = re.compile(rb"COST CENTRE[ \t]+MODULE[ \t].{0,2000}\b(?:entries|scc)\b.*\n")
_HEADER = re.compile(rb"(\w{3} \w{3} [ \d]\d \d\d:\d\d[:\d]* \d{4}) " + _TITLE + rb".*\s+(.*)")
_TIME = re.compile(rb"total time\s*=\s*\S+ secs\s*\((\d{1,18}) ticks @ (\d{1,9}) (us|ms)")
_ALLOCATION = re.compile(rb"total alloc\s*=\s*(\d[\d,]{0,23}) bytes")
_COUNTS = {
    "entries": "entries",
    "scc": "entries",
    "ticks": "ticks",
    "bytes": "bytes",
    "inner": "inner_entries",
    "subcc": "inner_entries",
    "cafs": "caf_entries",
}
_ENTRIES_WIDTH = 10**11
_DEPTH_UNKNOWN = -2

Columns = dict[str, Array]
_LINE_START = re.compile(rb"total (?:time|alloc) +=|COST CENTRE\s|Retainer Profiling: |SET \d+ = ")


class _TreeRowParser:
    """The rows under the tree's heading. Numbers are taken from the right; the few distinct texts are split once."""

    def __init__(self, heading: str) -> None:
        self.module_column = heading.index("MODULE")
        self.has_source = "SRC" in heading
        self.bracketed = "(" in heading
        words = [word.strip("()") for word in heading.replace("cafcc", "cafs subcafs").split()[3:]]
        self.names: list[str] = []
        for word in words:
            if word not in ("SRC", "GROUP", ""):
                self.names.append(f"total {word}" if word in self.names else word)
        self.labels = Labels()
        self.parts: list[Columns] = []

    def read(self, data: bytes, first_line: int) -> None:
        if self.bracketed:
            data = re.sub(rb"\(( *\d+ +\d+)\) *\n", rb" \1\n", data)
        ends = line_ends(data)
        starts = with_first(0, ends + 1)[:-1]
        cursor = RightToLeft(data, ends)
        cursor.skip_blanks()
        filled = cursor.at >= starts
        columns: Columns = {}
        for name in reversed(self.names):
            if name == "no.":
                # From 8.0 to 8.8 nothing separates it from an eleven-digit count of entries.
                fused = columns["entries"] >= 100 * _ENTRIES_WIDTH
                at, valid = cursor.at.copy(), cursor.valid.copy()
                columns[name] = np.where(fused, columns["entries"] // _ENTRIES_WIDTH, cursor.integer())
                columns["entries"][fused] %= _ENTRIES_WIDTH
                cursor.at[fused], cursor.valid[fused] = at[fused], valid[fused]
            else:
                columns[name] = cursor.decimal() if "%" in name else cursor.integer()
        stops = np.where(cursor.valid, cursor.at + 1, starts)
        columns["text"] = self.labels.ids(data, starts, stops)
        columns["line"] = first_line + np.arange(len(ends))
        self.parts.append({name: values[filled] for name, values in columns.items()})

    def split(self, recording: GhcFile, raw: bytes) -> tuple[int, int]:
        """Return the depth and the procedure of a row, or -1 for a line that is no row."""
        text = decode(raw).rstrip()
        depth, cut = len(text) - len(text.lstrip(" ")), self.module_column
        if depth == cut < len(text):  # An empty name, which shows no indentation
            module, _, source = text.strip().partition(" ")
            return _DEPTH_UNKNOWN, recording.procedure("", module, source.strip() if self.has_source else None)
        if not (depth < cut < len(text) and text[cut - 1] == " " and text[cut] != " "):
            cut = text.find(" ", depth)
        if cut < 0:
            return -1, -1
        module, _, source = text[cut:].strip().partition(" ")
        src = source.strip() if self.has_source else None
        return depth, recording.procedure(text[:cut].strip(), module, src)


def read(source: Source, recording: GhcFile) -> None:
    recording.evidence = GhcEvidence("prof")
    table, totals = None, dict[str, float]()
    for chunk in source.chunks():
        data, start = chunk.data, 0
        note_retainers(recording, data)
        if table is None:
            totals |= _header(recording, data)
            if not (heading := _HEADING.search(data)):
                continue
            start = heading.end()
            table = _TreeRowParser(decode(data[data.rfind(b"\n", 0, heading.start()) + 1 : start]))
        table.read(data[start:], chunk.line_at(start))
    rows = _valid_rows(recording, table, totals, source.open_line) if table else None
    if rows and len(rows["line"]):
        recording.evidence.numbers = rows.get("no.", recording.evidence.numbers)
        tree = Tree(parents_from_depths(rows["depth"]), rows["procedure"])
        keep_profile(recording, tree, _profile(recording, tree, rows, totals), totals)
    elif totals or not recording.evidence.retainer_censuses:
        raise Unreadable("this report has no tree of cost centres: it is cut off, or its heading line is damaged.")


def _header(recording: GhcFile, data: bytes) -> dict[str, float]:
    totals: dict[str, float] = {}
    title = data.find(_TITLE)
    head = data[max(title - 40, 0) : title + 100_000] if title >= 0 else b""
    if match := _HEADER.search(head):
        recording.metadata["date"] = decode(match[1])
        note_command(recording, decode(match[2]).split())
    if match := _TIME.search(head):
        totals["profile_ticks"] = int(match[1])
        totals["tick_seconds"] = int(match[2]) / (1e6 if match[3] == b"us" else 1e3)
    if match := _ALLOCATION.search(head):
        totals["profile_bytes"] = number(match[1].replace(b",", b""))
    return totals


def _valid_rows(recording: GhcFile, table: _TreeRowParser, totals: dict[str, float], open_line: int | None) -> Columns:
    """Return the table's rows without damaged lines, a cut last row, or the end of an older and longer report."""
    rows = concatenated(table.parts)
    described = np.array([table.split(recording, text) for text in table.labels.texts], int).reshape(-1, 2)
    rows["depth"], rows["procedure"] = described[rows["text"]].T
    _place_unnamed(rows)
    valid = rows["procedure"] >= 0
    complete = np.cumsum(rows["bytes"] * valid) == totals.get("profile_bytes") if "bytes" in rows else valid & False
    if len(valid) and rows["line"][-1] == open_line and "bytes" in rows and not complete[-1]:
        valid[-1] = False
    damaged = np.flatnonzero(~valid & (np.cumsum(valid) < valid.sum()))
    if len(damaged):
        first = damaged[0]
        numbers = rows.get("no.", rows["line"])
        if complete[first] or np.isin(numbers[first:][valid[first:]], numbers[:first]).any():
            valid[first:] = False
            message = "The end of another report follows this one, and is ignored."
            recording.problem(message, int(rows["line"][first]))
        else:
            message = (
                "A line in the tree is no row. If it was one, its costs are missing and its callees hang one level off."
            )
            recording.problem(message, int(rows["line"][first]), count=len(damaged))
    elif len(valid) and not valid[-1] and rows["line"][-1] == open_line and not complete[-1]:
        recording.problem("The file ends inside a row; it and all later rows are missing.", open_line)
    return {name: values[valid] for name, values in rows.items()}


def _place_unnamed(rows: Columns) -> None:
    """Give each row without a name its depth: above the next row if that is its callee, else under the row before."""
    depth = rows["depth"]
    for row in np.flatnonzero(depth == _DEPTH_UNKNOWN).tolist():
        deepest = depth[row - 1] + 1 if row else 0
        has_callees = "total %alloc" in rows and any(
            rows[f"total {n}"][row] > rows[n][row] for n in ("%time", "%alloc") if f"total {n}" in rows
        )
        following = depth[row + 1] if row + 1 < len(depth) else -1
        depth[row] = min(deepest, following - 1) if has_callees and following > 0 else deepest


def _profile(recording: GhcFile, tree: Tree, rows: Columns, totals: dict[str, float]) -> Profile:
    costs = {cost: rows[column] for column, cost in _COUNTS.items() if column in rows}
    tick = totals.get("tick_seconds", np.nan)
    if "ticks" in rows and "bytes" in rows:
        costs["seconds"] = rows["ticks"] * tick
        return Profile(costs)
    recording.notes.append("Time and allocation come from percentages with one decimal; run with -P for exact figures.")
    wholes = {"seconds": totals.get("profile_ticks", np.nan) * tick, "bytes": totals.get("profile_bytes", np.nan)}
    for column, cost in (("%time", "seconds"), ("%alloc", "bytes")):
        for heading, name in ((column, cost), (f"total {column}", f"total_{cost}")):
            if heading in rows:
                costs[name] = rows[heading] / 100 * wholes[cost]
    if "total %alloc" in rows:
        _check_totals(recording, tree, rows["%alloc"], rows["total %alloc"])
    return Profile(costs, estimated=True)


def _check_totals(recording: GhcFile, tree: Tree, self_share: Array, total_share: Array) -> None:
    """Report a cut between two rows, which shows only as a last branch whose total exceeds its rows' sum."""
    node = len(tree) - 1
    callees = sum_by(tree.parent, total_share, len(tree))
    figures = count_by(tree.parent, len(tree)) + 2  # the total of each callee, and a node's own two
    rounding = 0.05 * figures + 0.01  # Each is printed with one decimal.
    while node >= 0:
        if total_share[node] - self_share[node] - callees[node] > rounding[node]:
            recording.problem("Inherited costs exceed what the rows explain: the report is cut off.", "the end")
            return
        node = tree.parent[node]


def _recognise(text: bytes) -> bool:
    # Retainer lines come first, and a JSON report may follow them.
    return _TITLE in text or bool(_HEADING.search(text)) or (RETAINER_CENSUS in text and b"\nSET " in text)


FORMAT = Format("ghc-prof", GHC, _recognise, read, line_start=_LINE_START)
