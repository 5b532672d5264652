"""The figures beside the lines of a source file, in a run whose stacks have lines."""

from dataclasses import replace

import numpy as np

from viewer.data.analysis.live.focus import samples_of, series_with
from viewer.data.analysis.names import SourceSpan
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.by_line import Listing, costs_by_line, live_by_line, places_in
from viewer.data.analysis.stacks.costs import CostFilter
from viewer.data.run import Run
from viewer.views.code.flat import subject_procedure
from viewer.views.content.tables import Column
from viewer.views.cost_columns import cost_columns, live_columns, main_cost


def line_columns(run: Run, selection: Selection, listing: Listing) -> list[Column]:
    """Return each measure's self and total column. Those of the current measure are shown, and all are exported."""
    pairs = [*_live(run, selection, listing), *_costs(run, selection, listing)]
    totals = [total for _, total in pairs]
    current = main_cost(totals, selection.measure) or next(iter(totals), None)
    for own, total in pairs:
        own.shown = total.shown = total is current
        own.title, total.title = f"{own.title}, self", f"{total.title}, total"
        total.part = "total"
    return [column for pair in pairs for column in pair]


def costliest_line(run: Run, selection: Selection) -> SourceSpan | None:
    """Return the line of the selection's procedure with the largest total in the current measure."""
    procedure = subject_procedure(run, selection)
    candidates = []
    for file, rows in ({} if procedure is None else places_in(run, procedure)).items():
        columns = line_columns(run, selection, Listing(file, int(rows.max()) + 1))
        totals = next((column.numbers[rows] for column in columns if column.shown and column.part), np.zeros(len(rows)))
        line = int(rows[totals.argmax()]) + 1
        candidates.append((totals.max(), SourceSpan(file, line, line)))
    return max(candidates)[1] if candidates else None


def _live(run: Run, selection: Selection, listing: Listing) -> list[tuple[Column, Column]]:
    recorded = series_with(run, selection, "node")
    sizes = recorded and live_by_line(run, recorded.id, listing, selection.narrowing + selection.code_drill)
    if not (recorded and sizes):
        return []
    own, total = (live_columns(part, recorded, samples_of(run, recorded, selection))[0] for part in sizes)
    return [(own, total)]


def _costs(run: Run, selection: Selection, listing: Listing) -> list[tuple[Column, Column]]:
    wanted = replace(CostFilter.of(selection, "node"), code=selection.code_drill)
    measured = (costs_by_line(run, measure, listing, wanted) for measure in ("time", "allocated"))
    pairs = []
    for costs in filter(None, measured):
        own, total = (cost_columns(part, costs.scope, costs.whole) for part in (costs.self_costs, costs.totals))
        pairs += [pair for pair in zip(own, total, strict=True) if pair[0].bar]
    return pairs
