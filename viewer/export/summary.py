"""What `summary` says, as sections of a few rows each and as JSON."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from viewer.data.analysis.executions import main_execution
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.metric import Metric
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.work_metrics import with_peak_memory
from viewer.data.arrays import Array
from viewer.data.findings.finding import Finding
from viewer.data.findings.ranking import findings
from viewer.data.run import Run
from viewer.data.saved.origin import saved_bookmarks
from viewer.export.tables import records
from viewer.views.content import Content
from viewer.views.content.tables import Column, Table, scope_label
from viewer.views.overview import key_figures, remarks
from viewer.views.registry import VIEWS

TOP_ROWS = 10
_TOP_ALLOCATORS = 3  # are listed among those, however little they keep


@dataclass
class Section:
    """A titled part of the summary: a view's table, and which of its rows are printed."""

    key: str  # in JSON
    title: str
    table: Table
    rows: Array

    @property
    def columns(self) -> list[Column]:
        return [column for column in self.table.columns if column.shown and not column.is_drawing]

    @property
    def titles(self) -> list[str]:
        return ["~ " * scope_label(column.scope).startswith("~") + column.title for column in self.columns]

    @property
    def cells(self) -> list[list[str]]:
        return [[column.text(row) for column in self.columns] for row in self.rows]


def _with_top_allocators(table: Table, rows: Array) -> Array:
    """Return rows that are ranked by live size, with room made for those that allocate most and may keep nothing."""
    ranking, allocated = table.column(table.sort or ""), table.column("allocated")
    if not (ranking and ranking.bar == "live" and allocated):
        return rows
    by_allocation = allocated.sorted(rows, descending=True)
    largest = by_allocation[:_TOP_ALLOCATORS]
    ranked = by_allocation[np.argsort(-ranking.numbers[by_allocation], kind="stable")]
    is_kept = np.isin(ranked, largest)
    is_kept[np.flatnonzero(~is_kept)[: TOP_ROWS - len(largest)]] = True
    return np.asarray(ranked[is_kept])


def _top_rows(key: str, content: Content) -> Section | None:
    if (table := content.table) is None:
        return None
    rows = table.rows(zero_cost=False)
    if table.outline and table.sort and (column := table.column(table.sort)):
        rows = column.sorted(rows[table.outline.parent[rows] < 0], descending=True)
    if key == "procedures":
        rows = _with_top_allocators(table, rows)
    parts = {column.scope.at for column in table.columns if column.scope and column.scope.kind == "recorded"}
    notes = " · ".join(filter(None, (content.subtitle, *(f"sampled from {part}" for part in parts))))
    title = f"{content.title} ({notes})" if notes else content.title
    return Section(key, title, table, rows[:TOP_ROWS]) if len(rows) else None


def figures_section(run: Run) -> Section:
    return Section("figures", "Key figures", table := key_figures(run), table.rows())


def top_sections(run: Run) -> list[Section]:
    """Return the top owners, procedures (or with none, reasons of pauses), types and goroutines that a run has."""
    run = main_execution(run)
    views = {"procedures": "flat"} if "procedures" in metadata(run).filled else {"reasons": "tree"}
    views["types"] = "types"
    if "goroutines" in metadata(run).filled:
        views["goroutines"] = "goroutines"
    sections = [_top_rows(key, VIEWS[view].content(run, Selection())) for key, view in views.items()]
    if (groups := main_grouping(run)) and groups.dimension == "owner":
        by_owner = Selection().showing(table=groups.breakdown)
        sections.insert(0, _top_rows("owners", VIEWS["types"].content(run, by_owner)))
    return list(filter(None, sections))


def figures_json(metrics: dict[str, Metric]) -> dict[str, Any]:
    """Return each figure's value, unit and quality, and why it is not exact if it is not."""
    return {
        key: {"value": round(metric.value, 9), "unit": metric.unit, "quality": metric.quality.value}
        | ({"why": metric.why} if metric.why else {})
        for key, metric in with_peak_memory(metrics).items()
    }


def finding_json(finding: Finding) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "subject": finding.subject,
        "text": f"{finding.title}. {finding.text}",
        "next_step": finding.next_step.in_one_line,
        "place": finding.place,
        "size": None if finding.size is None else round(finding.size),
        "rate": finding.rate,
        "held_by": finding.held_by,
    }


def summary_json(run: Run) -> dict[str, Any]:
    about = metadata(run)
    return {
        "program": about.values["program"],
        "runtime": about.runtime.name,
        "sources": [{"path": path, "format": name} for path, name in about.sources],
        "figures": figures_json(key_metrics(run)),
        "findings": list(map(finding_json, findings(run))),
        **{"procedures": [], "types": []} | {top.key: records(top.table, top.rows) for top in top_sections(run)},
        "bookmarks": [{"note": mark.note, "selection": mark.selection} for mark in saved_bookmarks(run)],
        "notes": remarks(run),
        "problems": [{"path": path, "place": place, "message": message} for path, place, message in about.problems],
    }
