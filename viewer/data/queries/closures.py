"""Entries and allocation by closure."""

from viewer.data.arrays import Array
from viewer.data.content import Column, Content, Table, Target
from viewer.data.index.about import about
from viewer.data.index.access import columns
from viewer.data.index.cache import cached
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.focus import matching
from viewer.data.run import Run
from viewer.data.selection import Selection


@cached
def _closures(run: Run) -> dict[str, Array]:
    return columns(run, "SELECT name, arguments, COLUMNS('entries|alloc')::DOUBLE FROM private.closures")


def closures(run: Run, selection: Selection) -> Content:
    found = _closures(run)
    if not len(found["name"]):
        return Content(
            "closures", "Closures", hint=about(run).advice("no_closures", fallback="No closures were counted.")
        )
    table = Table(
        [
            Column("Closure", "text", found["name"]),
            Column("Arguments", "text", found["arguments"], shown=False),
            Column("Entries", "count", found["entries"], costs.WHOLE_RUN, "time"),
            Column(
                "Allocates", "bytes", found["allocates"], costs.WHOLE_RUN, "allocated", help="What its code allocated."
            ),
            Column(
                "Allocated",
                "bytes",
                found["allocated"],
                costs.WHOLE_RUN,
                "live",
                help="What was allocated of this closure.",
            ),
        ],
        matching(found["name"], selection.search),
        sort="Allocates",
    )
    table.idle = costs.without_cost(table.columns, len(table))
    table.target = lambda row: Target(costs.row_tip(run, table, row, found["name"][row]))
    return Content("closures", "Closures", table=table)
