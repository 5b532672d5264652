"""Any view by name, with the words that say what it shows."""

from collections.abc import Iterable
from pathlib import Path

from viewer.data.content import Column, Content, Table
from viewer.data.errors import UsageError
from viewer.data.export.files import replacing
from viewer.data.export.tables import write_csv
from viewer.data.findings import findings
from viewer.data.queries.chips import chips
from viewer.data.queries.overview import headline
from viewer.data.queries.views import VIEWS, Query
from viewer.data.run import Run
from viewer.data.selection import Selection


def _findings(run: Run, _selection: Selection) -> Content:
    found = findings(run)
    cells = {
        "Finding": [finding.title for finding in found],
        "Figures": [finding.text for finding in found],
        "Next step": [finding.next_step.in_one_line for finding in found],
    }
    return Content(
        "findings", "Findings", table=Table([Column(title, "text", texts) for title, texts in cells.items()])
    )


EXPORTS: dict[str, Query] = {name: view.query for name, view in VIEWS.items()} | {"findings": _findings}


def content_of(run: Run, selection: Selection, view: str) -> Content:
    return EXPORTS[view](run, selection)


def caption(run: Run, selection: Selection) -> tuple[str, str]:
    """Which run it is, and what is selected."""
    chosen = [chip.text for chip in chips(run, selection)] + (
        [f"search: {selection.search}"] if selection.search else []
    )
    return "  ·  ".join(headline(run)), f"Selection: {', '.join(chosen)}" if chosen else "Whole run"


def save_csv(content: Content, target: Path, inputs: Iterable[str]) -> None:
    if (table := content.exported()) is None:
        raise UsageError(f"{content.title} has no rows to export.")
    with replacing(target, inputs) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, table)


def report_charts(run: Run) -> list[Content]:
    return [content for view in ("heap", "pauses", "flame") if (content := content_of(run, Selection(), view)).chart]
