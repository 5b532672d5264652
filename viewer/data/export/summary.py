"""What `summary` and `report` say about a run, before it is laid out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from viewer.data.arrays import Array
from viewer.data.content import Column, Content, Table
from viewer.data.export.tables import records, shown_cell
from viewer.data.findings import findings
from viewer.data.index.about import about
from viewer.data.index.tracks import main_track, tracks
from viewer.data.queries.flat import flat
from viewer.data.queries.overview import key_figures
from viewer.data.queries.types import types
from viewer.data.queries.views import tree
from viewer.data.run import Run
from viewer.data.selection import Selection

TOP_ROWS = 10


@dataclass
class Section:
    name: str
    title: str
    table: Table
    rows: Array

    @property
    def columns(self) -> list[Column]:
        return [column for column in self.table.columns if column.shown and column.unit != "trend"]

    @property
    def titles(self) -> list[str]:
        return [f"~ {column.title}" if column.group.startswith("~") else column.title for column in self.columns]

    @property
    def cells(self) -> list[list[str]]:
        return [[shown_cell(column, row) for column in self.columns] for row in self.rows]


def section(name: str, content: Content, most: int = TOP_ROWS) -> Section | None:
    if (table := content.table) is None:
        return None
    rows = table.rows(idle=False)
    if table.outline and table.sort and (column := table.column(table.sort)):
        rows = column.sorted(rows[table.outline.parent[rows] < 0], descending=True)
    title = f"{content.title} ({content.subtitle})" if content.subtitle else content.title
    return Section(name, title, table, rows[:most]) if len(rows) else None


def figures_section(run: Run) -> Section:
    figures = list(key_figures(run).values())
    values = Column(
        "", "mixed", np.array([figure.value for figure in figures]), units=[figure.unit for figure in figures]
    )
    table = Table([Column("", "text", [figure.title for figure in figures]), values])
    return Section("figures", "Key figures", table, table.rows())


def top_sections(run: Run) -> list[Section]:
    code = ("procedures", flat) if "procedures" in about(run).filled else ("reasons", tree)
    return list(filter(None, (section(name, query(run, Selection())) for name, query in (code, ("types", types)))))


def remarks(run: Run) -> list[str]:
    """What was assumed or is approximate."""
    track, lanes = main_track(run), sum(bool(track.pauses) for track in tracks(run).values())
    found = [*about(run).notes, *([track.note] if track and track.note else [])]
    if track and lanes > 1:
        found.append(f"The figures are those of the busiest of {lanes:,} processes or runs: {track.name}.")
    return found


def as_json(run: Run) -> dict[str, Any]:
    told = about(run)
    return {
        "program": told.metadata["program"],
        "runtime": told.metadata["runtime"],
        "sources": [{"path": path, "format": name} for path, name in told.sources],
        "figures": {name: {"value": round(f.value, 9), "unit": f.unit} for name, f in key_figures(run).items()},
        "findings": [
            {"kind": f.kind, "subject": f.subject, "text": f"{f.title}. {f.text}", "next_step": f.next_step.in_one_line}
            for f in findings(run)
        ],
        **{"procedures": [], "types": []} | {top.name: records(top.table, top.rows) for top in top_sections(run)},
        "notes": remarks(run),
        "problems": [{"path": path, "place": place, "message": message} for path, place, message in told.problems],
    }
