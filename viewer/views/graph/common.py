"""What the views of a heap graph share: how they name a reference and a snapshot, and what a click on a type does."""

from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.analysis.selection import Change, Selection, Subject
from viewer.data.findings.next_step import Advice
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


def drilled_type(selection: Selection) -> str | None:
    return selected_type(Selection(drill=selection.drill))


def which_snapshot(run: Run, snapshot: Snapshot) -> str:
    count = len(snapshot_series(run)[snapshot.series])
    return f"snapshot {snapshot.sample + 1} of {count}" if count > 1 else ""


def reference_name(field: str, name: str) -> str:
    """Return what a row is called: by the field or variable that refers to its object, or else by the object's name."""
    return name if field in ("", ELEMENT) else field


def type_target(name: str, tip: str) -> Target:
    """Return a row's target. A single click selects nothing, since that would replace the tree under the pointer."""
    subject = Subject("type", name)

    def show_holders(selection: Selection) -> Selection:
        return selection.choose(subject).showing(code="holders")

    def show_dominators(selection: Selection) -> Selection:
        return selection.choose(subject).showing(code="dominators")

    menu: list[tuple[str, Change]] = [
        (f"Show Holders of {name}", show_holders),
        (f"Show {name} in Dominators", show_dominators),
    ]
    return Target(tip, open=show_holders, menu=menu)
