"""What `compare` says of two runs or of many: as sections of a few rows, as JSON, and as a page."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from viewer.data.analysis.selection import Selection
from viewer.data.comparing.changes import figure_changes
from viewer.data.comparing.fates import fates
from viewer.data.comparing.matching import by_cause, by_own_procedure, by_owner, by_procedure, by_type
from viewer.data.comparing.runs.digest import Digest
from viewer.data.comparing.runs.standings import Standings, unbeaten
from viewer.data.run import Run
from viewer.export.pages import render
from viewer.export.panels import HALF_WIDTH, MarkedView, marked_view, panel, section_panel
from viewer.export.summary import TOP_ROWS, Section, figures_json, finding_json
from viewer.export.tables import records
from viewer.views.bookmarks import Mark
from viewer.views.content import Content
from viewer.views.content.tables import SCOPE_LABELS, Table
from viewer.views.difference.fates import fate_lines
from viewer.views.difference.page import Difference, code_content, difference
from viewer.views.difference.tables import figures_table, matched_table
from viewer.views.difference.verdict import tiles, verdict, warnings
from viewer.views.runs.charts import traded_figures
from viewer.views.runs.page import RunsPage, runs_page
from viewer.views.runs.table import on_noise


def change_sections(old: Run, new: Run, *, all_frames: bool = False) -> list[Section]:
    """Return the owners, procedures, types and causes of pauses that changed most, by their first measures."""
    sections = []
    for key, matched, most in (
        ("owners", by_owner(old, new), 1),
        ("procedures", (by_procedure if all_frames else by_own_procedure)(old, new), 2),
        ("types", by_type(old, new), 2),
        ("reasons", by_cause(old, new), 1),
    ):
        for measure in matched.measures[:most]:
            table = matched_table(old, new, matched, measure)
            if table.outline:
                _name_by_path(table)
            rows = table.rows(zero_cost=False)
            if len(rows := rows[matched.change(measure)[rows] != 0]):
                title = f"{SCOPE_LABELS[measure]} {matched.note}".strip()
                sections.append(Section(key, f"{title}, largest changes", table, rows[:TOP_ROWS]))
    return sections


def _name_by_path(table: Table) -> None:
    """Make a tree a list, since a few of its rows are no tree."""
    names, shorten = table.columns[0], table.columns[0].shorten
    names.values, table.outline = table.columns.pop(1).values, None
    names.shorten = lambda path: " > ".join(map(shorten, path.split(" > ")))


def difference_sections(old: Run, new: Run) -> list[Section]:
    figures = figures_table(old, new)
    return [Section("figures", "Key figures", figures, figures.rows()), *change_sections(old, new)]


def difference_json(old: Run, new: Run) -> dict[str, Any]:
    figures = {
        key: {"old": change.old.value, "new": change.new.value, "unit": change.old.unit}
        for key, change in figure_changes(old, new).items()
    }
    sections = change_sections(old, new, all_frames=True)
    changes = {section.key: records(section.table, section.rows) for section in reversed(sections)}
    empty: dict[str, Any] = {"procedures": [], "types": [], "reasons": []}
    return {
        "verdict": verdict(old, new),
        "findings": _fates_json(old, new),
        "figures": figures,
        **empty,
        **changes,
        "warnings": warnings(old, new),
    }


def _fates_json(old: Run, new: Run) -> list[dict[str, Any]]:
    return [
        {
            "outcome": fate.outcome.value,
            "text": f"{line.word}: {line.title}. {line.text}".strip(),
            "old": fate.old and finding_json(fate.old),
            "new": fate.new and finding_json(fate.new),
        }
        for fate, line in zip(fates(old, new), fate_lines(old, new), strict=True)
    ]


def runs_json(page: RunsPage) -> dict[str, Any]:
    board, standings = page.board, page.board.standings
    traded = traded_figures(board)
    return {
        "runs": [_run_json(standings, run) for run in standings.runs],
        "baseline": board.name(board.baseline),
        "rows": [_row_json(standings, row, board.baseline) for row in range(len(standings.rows))],
        "best": [
            {
                "goal": winner.goal,
                "figure": winner.figure.key,
                "name": None if winner.doubt else board.name(winner.row),
                "tied_with": [board.name(row) for row in winner.tied],
                "text": f"{card.title}: {card.headline}, {card.text}",
            }
            for winner, card in zip(standings.winners(board.baseline), page.cards, strict=True)
        ],
        "unbeaten": [board.name(row) for row in unbeaten(*traded[::-1]).tolist()] if traded else [],
        "noise": on_noise(board),
        "warnings": page.warnings,
    }


def _run_json(standings: Standings, run: Digest) -> dict[str, Any]:
    row = standings.row_of(run)
    return {
        "name": row.name,
        "path": run.path,
        "flags": " ".join(run.flags),
        "figures": figures_json(run.metrics),
        "problem": row.problem or None,
    }


def _row_json(standings: Standings, row: int, baseline: int) -> dict[str, Any]:
    figures = {
        key: {
            "median": round(float(figure.median[row]), 9),
            "least": round(float(figure.low[row]), 9),
            "most": round(float(figure.high[row]), 9),
            "unit": figure.example.unit,
            "quality": figure.quality[row].value,
            "change": None if np.isnan(change := figure.change(baseline)[row]) else round(float(change), 9),
            "within_spread": bool(figure.within_spread(baseline)[row]) and row != baseline,
        }
        for key, figure in standings.figures.items()
        if not np.isnan(figure.median[row])
    }
    own = standings.rows[row]
    return {
        "name": own.name,
        "paths": [run.path for run in own.runs],
        "problem": own.problem or None,
        "figures": figures,
    }


def runs_html(page: RunsPage, marks: Sequence[Mark] = ()) -> str:
    marked = [runs_page(page.board.standings, mark.selection) for mark in marks]
    return render(
        "comparison.html",
        name="Compare",
        about=page.headline,
        warnings=[*page.warnings, *page.problems],
        look="runs",
        bookmarks=[marked_view(mark, [own.runs, *own.charts]) for mark, own in zip(marks, marked, strict=True)],
        tiles=page.cards,
        wide=[panel(page.runs, rows=len(page.board.standings.rows))],
        narrow=[panel(content, width=420, height=320) for content in page.charts if content.chart],
    )


def _abreast(shown: Difference, *more: str) -> list[Content]:
    return [shown.panes[name] for name in ("old_heap", "new_heap", "old_pauses", "new_pauses", *more)]


def difference_panels(old: Run, new: Run, selection: Selection) -> MarkedView:
    """Return the differential flame graph, and the charts of both runs."""
    charts, flame = _abreast(difference(old, new, selection)), code_content(old, new, selection.showing(code="flame"))
    abreast = [panel(content, width=HALF_WIDTH, height=200) for content in charts if content.chart]
    return MarkedView([panel(flame)] if flame.chart else [], abreast)


def difference_html(old: Run, new: Run, about: str, selection: Selection, marks: Sequence[Mark] = ()) -> str:
    charts = difference_panels(old, new, selection)
    return render(
        "comparison.html",
        name="Compare",
        about=about,
        verdict=verdict(old, new),
        fates=fate_lines(old, new),
        warnings=warnings(old, new),
        tiles=tiles(old, new),
        bookmarks=[marked_view(m, _abreast(difference(old, new, m.selection), "code", "data")) for m in marks],
        narrow=charts.abreast,
        last=charts.wide,
        sections=[section_panel(section) for section in difference_sections(old, new)],
    )
