"""Who holds the objects of a type: the paths to them from the roots, or the retainer sets of a census."""

from viewer.data import units
from viewer.data.analysis.graph.holders import paths_to_type, recorded_paths, recorded_paths_through
from viewer.data.analysis.graph.owners import holdings
from viewer.data.analysis.graph.paths import Paths, PathStep, is_in_own_code, path_text, short_path_text
from viewer.data.analysis.graph.snapshots import Snapshot, selected_snapshot
from viewer.data.analysis.live import focus
from viewer.data.analysis.live.census import Census, census
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.arrays import ratio
from viewer.data.findings.leaks.graphs import most_telling_point
from viewer.data.findings.next_step import Advice
from viewer.data.findings.ranking import findings
from viewer.data.kernels.forests import nearest_marked, subtree_sums
from viewer.data.model.heap_graph import Role
from viewer.data.model.tree import children_finder, path_to
from viewer.data.run import Run
from viewer.views.code.common import id_columns
from viewer.views.colours import colours
from viewer.views.content import Content, TableHint
from viewer.views.content.common import Lazy, Target
from viewer.views.content.tables import Column, Outline, Table
from viewer.views.cost_columns import row_tip
from viewer.views.findings.holding import is_named_by
from viewer.views.glossary import GLOSSARY
from viewer.views.graph import common
from viewer.views.graph.retainer_sets import retainer_sets

_PIECES_IN_THE_HINT = 6
_STEPS_IN_VIEW = 7  # the longest path that is shown whole


def has_holders(run: Run, selection: Selection) -> bool:
    has_paths = "holding_paths" in metadata(run).filled
    return bool(has_paths or selected_snapshot(run, selection) or _census_of_holders(run, selection))


def _census_of_holders(run: Run, selection: Selection) -> Census | None:
    offered = (census(run, breakdown.series) for breakdown in focus.offered_breakdowns(run, selection))
    return next((series for series in offered if series.of_holders), None)


def holders(run: Run, selection: Selection) -> Content:
    if snapshot := selected_snapshot(run, selection):
        return _in_snapshot(run, selection, snapshot)
    if recorded_paths(run):
        return _in_sample(run, selection)
    if series := _census_of_holders(run, selection):
        return retainer_sets(run, selection, series)
    return Content("holders", "Holders", hint=Advice("These files do not record who holds the memory."))


def _in_snapshot(run: Run, selection: Selection, snapshot: Snapshot) -> Content:
    owner = common.selected_owner(selection)
    name = common.selected_type(selection) or _most_telling_type(run, snapshot, owner)
    paths = paths_to_type(run, snapshot, name, owner)
    if not paths.steps:
        return Content("holders", "Holders", _subtitle(run, name), hint=Advice(f"This snapshot has no {name}."))
    table = _table(run, selection, paths, name)
    table.numbering = snapshot.graph, name, owner
    subtitle = _subtitle(run, name, common.which_snapshot(run, snapshot))
    return Content("holders", "Holders", subtitle, table, hint=_heaviest_path(run, paths))


def _subtitle(run: Run, type_name: str | None, remark: str = "") -> str:
    whose = f"of {metadata(run).vocabulary.shorten(type_name)}" if type_name else ""
    return " · ".join(filter(None, (whose, remark)))


def _most_telling_type(run: Run, snapshot: Snapshot, owner: str | None) -> str:
    """Return the type to show until one is selected: the owner's, that of the findings, or the program's largest."""
    point, holding = most_telling_point(run, snapshot), holdings(run, snapshot).get(owner or "")
    if holding and not (point and point.owner == owner and point.type in holding.types):
        return holding.telling_type
    if point:
        return point.type
    return max(
        (totals.role in (Role.SPECIFIC, Role.GENERIC), totals.size, name) for name, totals in snapshot.types.items()
    )[-1]


def _in_sample(run: Run, selection: Selection) -> Content:
    name = common.selected_type(selection)
    paths = recorded_paths_through(run, name)
    if not paths.steps:
        hint = Advice("No object of this type is on any path that was sampled.")
        return Content("holders", "Holders", _subtitle(run, name), hint=hint)
    table = _table(run, selection, paths, name)
    table.numbering = name
    subtitle = _subtitle(run, name, "a sample, not scaled to bytes" * (paths.size is None))
    return Content("holders", "Holders", subtitle, table, hint=_heaviest_path(run, paths))


def _heaviest_path(run: Run, paths: Paths) -> TableHint:
    """Return the path that holds most, in one line for the heading, where it takes no room from the rows."""
    shorten, row = metadata(run).vocabulary.shorten, paths.heaviest
    text = short_path_text(paths.steps_to(row), shorten, _PIECES_IN_THE_HINT)
    return TableHint(f"Heaviest path: {units.plural(paths.own_objects[row], 'object')} by", text)


def _table(run: Run, selection: Selection, paths: Paths, name: str | None) -> Table:
    steps, count, shorten = paths.steps, len(paths.steps), metadata(run).vocabulary.shorten
    weights = paths.objects if paths.size is None else paths.size
    share = ratio(weights, weights[paths.parent < 0].sum())
    names = [common.reference_name(step.field, step.name) for step in steps]
    about_objects = "How many of the objects are reached through this step, each by its shortest path."
    columns = [
        Column(
            "name",
            "Path from the roots",
            "text",
            names,
            shorten=lambda text: text if text.startswith((".", "[")) else shorten(text),
        ),
        Column("type", "Type", "text", [step.type for step in steps], shown=False),
        Column("path", "Path", "text", Lazy(count, lambda row: path_text(paths.steps_to(row))), shown=False),
        Column("objects", "Objects", "count", paths.objects.astype(float), help=about_objects),
    ]
    if paths.size is not None:
        columns.append(
            Column("retained", "Retained", "bytes", paths.size.astype(float), help=GLOSSARY["retained"], brief=True)
        )
    main = columns[-1]
    main.bar, main.fill = "live", share
    columns += [Column("share", "Share", "share", share), *id_columns(paths.parent)]
    table = Table(columns, sort=main.key, outline=_outline(run, paths, name))
    if selection.search:
        matching = matches((f"{step.field} {step.name}" for step in steps), selection.search)
        table.included = (subtree_sums(paths.parent, matching) > 0) | (nearest_marked(paths.parent, matching) >= 0)
    palette = colours(run, selection.measure)
    table.colour = lambda row: palette.get(steps[row].type, "other")
    table.detail = lambda row: _detail(steps[row], paths.passing[row], names[row], shorten(steps[row].name))
    table.target = lambda row: _target(run, table, paths, row)
    return table


def _outline(run: Run, paths: Paths, name: str | None) -> Outline:
    """Return the tree, open along its heaviest path as far as the type `name`, or else the last own object.

    Where that is too long to be in view, a library's steps fold into one line. A step that could be fixed never does.
    """
    rows, steps = path_to(paths.parent, paths.heaviest), paths.steps_to(paths.heaviest)
    own = own_code(run)
    # A sampled path does not say which of its steps are own.
    steps = [step._replace(is_own=step.is_own or own.is_own_type(step.type)) for step in steps]
    ends = [at for at, step in enumerate(steps) if (step.type == name if name else step.is_own and at > 0)]
    last = ends[-1] if ends else len(rows) - 1
    blamed = [finding.diagnosis.holder for finding in findings(unfolded(run)) if finding.diagnosis]
    foldable = {
        rows[at]
        for at in range(last if last >= _STEPS_IN_VIEW else 0)
        if not is_in_own_code(steps, at) and not any(is_named_by(holder, steps[at].field) for holder in blamed)
    }
    return Outline(
        paths.parent,
        children_finder(paths.parent),
        opened=[rows[last]],
        passes=lambda row: row in foldable and not paths.own_objects[row],
    )


def _detail(step: PathStep, passing: float, shown: str, type_name: str) -> str:
    """Return the small print of a step: its type unless its name says that, and how many objects it stands for."""
    notes = [type_name] * (shown != step.name)
    notes += [f"× {passing:,.0f}"] * bool(passing > 1)
    return " ".join(notes + ["in a chain"] * step.repeats)


def _target(run: Run, table: Table, paths: Paths, row: int) -> Target:
    step = paths.steps[row]
    chain = f"One {step.name} leads to the next, as in a list or a tree. All count as this step." * step.repeats
    return common.type_target(step.type, row_tip(run, table, row, path_text(paths.steps_to(row)), chain))
