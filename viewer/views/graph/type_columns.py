"""The columns that a heap graph adds to the table of types."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from viewer.data.analysis.graph.owners import holdings, main_owners
from viewer.data.analysis.graph.snapshots import Snapshot, TypeTotals, new_by_type
from viewer.data.analysis.live.census import census
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.selection import Scope
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.model.heap_graph import Role
from viewer.data.run import Run
from viewer.views.content.tables import Column, Table

_THIN = 0.01  # of what a type retains, for its own size
_ABOUT_WRAPPERS = "A library's type that only wraps others is dimmed, and comes last."


def add_graph_columns(run: Run, snapshot: Snapshot, table: Table, owner: str | None) -> None:
    """Add what each type retains in a heap graph, what is new in it, and who holds it. The first ranks the table.

    With an `owner`, the figures are of the objects that it holds.
    """
    names, new, types = table.columns[0].values, new_by_type(run, snapshot), snapshot.types
    if owner:
        holding = holdings(run, snapshot).get(owner)
        new, types = None, holding.types if holding else {}
    scope = _scope_of(run, snapshot)

    def column(key: str, title: str, unit: str, by_type: Mapping[str, object], figure: str, about: str) -> Column:
        values = np.array([getattr(by_type.get(names[row]), figure, 0) for row in range(len(table))], float)
        return Column(key, title, unit, values, scope, help=about)

    if scope is None and (size := table.column("peak_live")):
        size.title, size.scope = "Own size", None
        size.help = "Of the objects themselves, with the storage that only they have."
    table.columns = [kept for kept in table.columns if kept.key != "live_objects"]
    table.columns.append(column("live_objects", "Objects", "count", types, "objects", ""))
    if new is not None:
        about_new = "Objects that the snapshot before did not have. Some may only replace others."
        table.columns.append(column("new_objects", "New", "count", new, "objects", about_new))
        table.columns.append(replace(column("new_size", "New size", "bytes", new, "size", about_new), shown=False))
    about = "What would be freed with all objects of the type. Types retain each other, so these do not add up."
    retained = column("retained", "Retained", "bytes", types, "retained", f"{about} {_ABOUT_WRAPPERS}")
    retained.bar = "live"
    is_wrapper = np.array([_is_wrapper(run, names[row], types.get(names[row])) for row in range(len(table))], bool)
    retained.rank = lambda: np.where(is_wrapper, -1, retained.numbers)
    table.dimmed = lambda row: bool(is_wrapper[row])
    table.columns.append(retained)
    if not owner:
        owners = [main_owners(run, snapshot).get(names[row], "") for row in range(len(table))]
        table.columns.append(Column("owner", "Main owner", "text", owners, help="The owner that holds most of them."))
    table.sort = "retained"


def _is_wrapper(run: Run, name: str, totals: TypeTotals | None) -> bool:
    """Return whether a library's type only wraps others. Around a leak, all such would lead the table."""
    if totals is None or totals.size >= _THIN * totals.retained:
        return False
    return totals.role is not Role.SPECIFIC or own_code(run).is_library_type(name)


def _scope_of(run: Run, snapshot: Snapshot) -> Scope | None:
    """Return which snapshot some figures are of, or None if it is the only one."""
    recorded = census(run, snapshot.series)
    if snapshot.sample + 1 < len(recorded.times):
        return Scope("moment", tracks(run)[recorded.track].elapsed(recorded.times[snapshot.sample]))
    return Scope("last") if snapshot.sample else None
