"""What the views of a heap graph share: how they name a reference and a snapshot, and what a click on a type does."""

from viewer.data.analysis.graph.owners import holdings
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.analysis.selection import Change, Selection, Subject
from viewer.data.findings.leaks.graphs import most_telling_point
from viewer.data.findings.next_step import Advice
from viewer.data.model.heap_graph import Role
from viewer.data.model.holding_paths import ELEMENT
from viewer.data.run import Run
from viewer.views.content.common import Target

NEEDS_A_SNAPSHOT = Advice("It takes a heap snapshot to show what keeps what alive.")


def selected_type(selection: Selection) -> str | None:
    """Return the type that was last selected or drilled into."""
    return next((s.name for s in reversed(selection.all_subjects) if s.dimension == "type" and not s.without), None)


def selected_owner(selection: Selection) -> str | None:
    """Return the owner that was last selected or drilled into."""
    return next((s.name for s in reversed(selection.all_subjects) if s.dimension == "owner" and not s.without), None)


def type_to_show(run: Run, selection: Selection, snapshot: Snapshot) -> str:
    """Return the selected type; or else the selected owner's, that of the findings, or the program's largest."""
    if name := selected_type(selection):
        return name
    if holding := holdings(run, snapshot).get(selected_owner(selection) or ""):
        return holding.telling_type
    if point := most_telling_point(run, snapshot):
        return point.type
    return max(
        (totals.role in (Role.SPECIFIC, Role.GENERIC), totals.size, name) for name, totals in snapshot.types.items()
    )[-1]


def drilled_type(selection: Selection) -> str | None:
    return selected_type(Selection(drill=selection.drill))


def which_snapshot(run: Run, snapshot: Snapshot) -> str:
    count = len(snapshot_series(run)[snapshot.series])
    return f"snapshot {snapshot.sample + 1} of {count}" if count > 1 else ""


def reference_name(field: str, name: str) -> str:
    """Return what a row is called: by the field or variable that refers to its object, or else by the object's name."""
    return name if field in ("", ELEMENT) else field


def showing_type(name: str, view: str) -> Change:
    """Return the change that selects a type, and shows one view of it."""
    return lambda selection: selection.choose(Subject("type", name)).showing(code=view)


def type_target(name: str, tip: str) -> Target:
    """Return a row's target. A single click selects nothing, since that would replace the tree under the pointer."""
    menu = [
        (f"Show Instances of {name}", showing_type(name, "instances")),
        (f"Show Holders of {name}", showing_type(name, "holders")),
        (f"Show {name} in Dominators", showing_type(name, "dominators")),
    ]
    return Target(tip, open=showing_type(name, "holders"), menu=menu)
