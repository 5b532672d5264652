"""The table of types, or of whatever bands were recorded instead.

Its rows are the groups of a census, and after them the types that were allocated but are in no census.
"""

import numpy as np

from viewer.data import units
from viewer.data.analysis.bounds import RowBounds
from viewer.data.analysis.graph.snapshots import selected_snapshot, snapshot_series
from viewer.data.analysis.live import by_row, focus
from viewer.data.analysis.live.census import census
from viewer.data.analysis.live.curves import Curves
from viewer.data.analysis.live.groupings import (
    Grouping,
    bands_matching,
    bands_of,
    bands_within,
    followed_subjects,
    grouping,
)
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Breakdown, Selection, Subject, displaying, setting
from viewer.data.analysis.stacks.code import UNLISTED
from viewer.data.analysis.stacks.costs import CostFilter, read_costs, whole_run_allocation
from viewer.data.analysis.stacks.folded_run import FoldedRun
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.arrays import Array, Interner, ratio
from viewer.data.findings.advice import advise
from viewer.data.findings.next_step import Topic
from viewer.data.run import Run
from viewer.views import cost_columns
from viewer.views.code.own_code import correcting_menu
from viewer.views.colours import colours
from viewer.views.content import Choice, Content, Switch, Unrecorded
from viewer.views.content.common import Lazy, Target, subject_target
from viewer.views.content.tables import Column, Table
from viewer.views.graph.common import selected_owner, showing_type
from viewer.views.graph.type_columns import add_graph_columns
from viewer.views.stack_names import from_charged_frame

_DETAIL_TITLES = {"type": "Type", "description": "Description", "module": "Module", "src": "Source"}


def types(run: Run, selection: Selection) -> Content:
    groups = focus.listed_grouping(run, selection)
    dimension, noun = (groups.dimension, groups.noun) if groups else ("type", "type")
    within, rows = _narrowing(run, selection, groups) if groups else (), Interner[str](groups.index if groups else {})
    allocation = _allocation_columns(run, selection, rows, narrowed=bool(within)) if dimension == "type" else []
    if not rows:
        return Content("types", "Types", hint=advise(run, "no_types", fallback="No types were recorded."))
    if selection.measure == "allocated" and any(column.scope and column.scope.despite for column in allocation):
        within = ()  # What a procedure keeps live says nothing of which types it allocates.
    names, heading = list(rows), units.sentence_case(noun)
    table = Table([Column("name", heading, "text", names, header=heading)], np.ones(len(names), bool))
    content = Content("types", units.sentence_case(_plural(run, noun)), table=table)
    if groups:
        curves = _add_census_columns(run, selection, groups, within, table)
        snapshot = selected_snapshot(run, selection, groups.census.id)
        if snapshot and dimension == "type":
            add_graph_columns(run, snapshot, table, selected_owner(selection))
        _add_shape_columns(selection, groups, curves, table, with_trend=not (allocation or snapshot))
        content.subtitle, content.hint = _subtitle(run, groups, within), _hint(run, selection, groups)
        content.switches = _switches(run, selection, groups)
    if allocation and (selection.measure == "allocated" or not groups):
        content.hint = _allocation_hint(run, selection)
    table.columns += allocation
    cost_columns.hide_growth_if_crowded(table)
    table.zero_cost = cost_columns.zero_cost_rows(table.columns, len(names))
    if selection.search:
        in_census = groups.searchable.matches(selection.search) if groups else np.zeros(0, bool)
        matching = np.concatenate([in_census, matches(names[len(in_census) :], selection.search)])
        if groups:
            matching[groups.group_of_band[bands_matching(run, groups.census.id, selection.search)]] = True
        table.included, table.zero_cost = table.included & matching, None
    preferred = allocation if selection.measure == "allocated" or not (within or selection.measure == "live") else []
    table.sort = (
        table.sort or cost_columns.sort_key(preferred) or cost_columns.sort_key(table.columns, selection.measure)
    )
    table.selected = next((rows.get(s.name) for s in selection.subjects if s.dimension == dimension), None)
    palette = colours(run, selection.measure)
    table.colour = lambda row: palette.get(names[row])
    table.target = lambda row: _target(run, table, row, groups if groups and row < len(groups.names) else None)
    if dimension == "type":
        _add_libraries(run, table)
    if isinstance(run, FoldedRun) and groups and dimension == "band" and groups.census.of_stacks:
        table.columns[0].shorten = from_charged_frame(run, groups)
    return content


def types_label(run: Run) -> str:
    """Return what the view is called. In a run whose censuses have only stacks, it does not promise types."""
    groups = focus.listed_grouping(run, Selection())
    if not (groups and _lists_code(run, groups)):
        return "Types"
    return units.sentence_case(_plural(run, metadata(run).vocabulary.short_names.get(groups.noun, groups.noun)))


def _lists_code(run: Run, groups: Grouping) -> bool:
    """Return whether the rows are stacks or modules, since no census of the run has types."""
    recorded = [census(run, breakdown.series) for breakdown in focus.offered_breakdowns(run, Selection())]
    return groups.census.records("procedure") and not any(each.records("type") for each in recorded)


def _add_libraries(run: Run, table: Table) -> None:
    """Put the library's name after each of its types, and let the context menu correct what is own."""
    own, names, usual_target = own_code(run), table.columns[0].values, table.target

    def target(row: int) -> Target:
        usual = usual_target(row)
        usual.menu += correcting_menu(run, own.type_code(names[row])) if usual.click else []
        return usual

    table.detail = lambda row: own.library_of_type(names[row]) if own.is_library_type(names[row]) else None
    table.target = target


def _plural(run: Run, noun: str) -> str:
    return metadata(run).vocabulary.plurals.get(noun) or units.plural_of(noun)


def _narrowing(run: Run, selection: Selection, groups: Grouping) -> tuple[Subject, ...]:
    """Return the subjects that narrow the table. One of the table's own dimension is only selected in it."""
    detailed = groups.census.records("subtype")
    narrowing = (s for s in selection.subjects if s.is_code or s.dimension == "owner" or detailed)
    others = [subject for subject in narrowing if subject.dimension != groups.dimension]
    return followed_subjects(run, groups.census.id, (*selection.drill, *others))


def _allocation_columns(run: Run, selection: Selection, rows: Interner[str], *, narrowed: bool) -> list[Column]:
    """Return the allocation by type, and add to `rows` the types that are in no census."""
    if not (costs := read_costs(run, "allocated", "type", CostFilter.of(selection, "type"))):
        return []
    row_of_type, scope = [rows[name] for name in costs.type_names], costs.scope
    if narrowed and not costs.followed.code:
        scope = scope._replace(despite=units.plural_of(metadata(run).term("procedure")))

    def by_row(values: Array) -> Array:
        return np.bincount(row_of_type, values, len(rows))

    def limits(name: str) -> RowBounds:
        """A type that no period lists may have all that they leave out."""
        low, high = by_row(costs.bounds[name].low), by_row(costs.bounds[name].high)
        is_listed = np.isin(np.arange(len(rows)), row_of_type)
        left_out = costs.self_costs[name][-1]
        return RowBounds(low, np.where(is_listed, high, left_out))

    amounts = {name: by_row(values) for name, values in costs.self_costs.items()}
    return cost_columns.cost_columns(amounts, scope, costs.whole, {name: limits(name) for name in costs.bounds})


def _add_census_columns(
    run: Run, selection: Selection, groups: Grouping, within: tuple[Subject, ...], table: Table
) -> Curves:
    recorded, count, add = groups.census, len(table), table.columns.append
    curves, samples = by_row.group_curves(run, groups.breakdown, within), focus.samples_of(run, recorded, selection)
    table.columns += cost_columns.live_columns(
        by_row.LiveSizes(curves, np.arange(curves.groups), count),
        recorded,
        samples,
        of_many_bands=groups.dimension == "module",
    )
    if recorded.ordering == "fixed":
        held = recorded.curves(curves.group_of_band, count)[samples.span].sum(axis=0)
        add(
            Column(
                "share",
                "Share",
                "share",
                ratio(held, held.sum()),
                samples.scope,
                help="Of all that was live, over these censuses.",
            )
        )
    if recorded.objects is not None and groups.dimension in ("type", "owner") and not whole_run_allocation(run, "type"):
        objects = recorded.sums(curves.group_of_band, count, samples.span, recorded.objects).max(axis=0)
        objects = np.where((objects == 0) & recorded.cutoffs[samples.span].any(), np.nan, objects)
        add(Column("live_objects", "Objects", "count", objects, samples.scope))
    if survival := by_row.survival(run, groups, samples.span, count):
        about_before, about_survival = (
            "The most before a collection, garbage included.",
            "What survived, of all that the collections met.",
        )
        add(Column("before_gc", "Before GC", recorded.unit, survival[0], samples.scope, help=about_before))
        add(Column("survival", "Survival", "share", survival[1], samples.scope, help=about_survival))
    if recorded.ordering:
        table.sort, table.columns[0].rank = "name", lambda: groups.attribute("position")
    if groups.dimension == "band" and recorded.records("subtype"):
        subtype = units.sentence_case(metadata(run).term("subtype"))
        add(Column("subtype", subtype, "text", groups.attribute("subtype"), header=subtype))
        table.columns += [Column(name, title, "text", groups.attribute(name)) for name, title in _DETAIL_TITLES.items()]
    if within:
        table.included = np.bincount(groups.group_of_band, bands_within(run, recorded.id, within), count) > 0
    return curves


def _add_shape_columns(
    selection: Selection, groups: Grouping, curves: Curves, table: Table, *, with_trend: bool
) -> None:
    """Add each row's curve over the run, and its correlation with the band that the user wants the likes of."""
    if len(groups.census.times) <= 2:
        return
    outline, model = curves.outline, selection.shaped_like

    def padded(values: Array) -> Array:
        return np.concatenate([values, np.full(len(table) - len(values), np.nan)])

    if model and model.dimension == groups.dimension and model.name in groups.index:
        values = padded(by_row.correlations(outline, outline[:, groups.index[model.name]]))
        table.columns.append(
            Column("correlation", "Correlation", "ratio", values, help=f"Correlation with {model.name} over the run.")
        )
        table.sort = "correlation"
    if with_trend:
        shapes = Lazy(len(table), lambda row: curves.on_even_times(row) if row < len(groups.names) else None)
        about = "Its size over the whole run. Sort by this column to bring steady growth to the top."
        table.columns.append(
            Column(
                "trend", "Over the run", "trend", shapes, help=about, rank=lambda: padded(by_row.trend_scores(outline))
            )
        )


def _target(run: Run, table: Table, row: int, groups: Grouping | None) -> Target:
    """`groups` is None for a row that is in no census."""
    name = table.columns[0].values[row]
    description = groups.attribute("description")[row] if groups and groups.dimension == "band" else None
    tip = cost_columns.row_tip(run, table, row, name, description if description != name else None)
    if groups is None:
        return Target(tip) if name == UNLISTED else subject_target(Subject("type", name), tip)
    subject = groups.subject(row)
    target = subject_target(subject, tip, ("Bands Shaped Like This One", setting(shaped_like=subject)))
    if subject.dimension == "type" and groups.census.id in snapshot_series(run):
        target.menu.append(("Show Instances", showing_type(subject.name, "instances")))
    if groups.census.records("src"):
        target.menu.append(("Show Source", lambda selection: selection.choose(subject).showing(code="source")))
    return target


def _subtitle(run: Run, groups: Grouping, within: tuple[Subject, ...]) -> str:
    note, only = groups.census.note, groups.census.filter
    if note and groups.census.is_approximate:
        note = f"~ {note[0].lower()}{note[1:].rstrip('.')}"
    subjects = ", ".join(metadata(run).vocabulary.shorten(subject.name) for subject in within)
    lead = "held by" if within and within[0].dimension == "owner" else "of"
    return " · ".join(filter(None, (subjects and f"{lead} {subjects}", only and f"only {only}", note)))


def _hint(run: Run, selection: Selection, groups: Grouping) -> Unrecorded | None:
    """Return what the table cannot show, and how to record it. A link to procedures is never invented."""
    recorded, code = groups.census, _selected_code(selection)
    if code and bands_of(run, recorded.id, code) is None:
        if focus.is_only_of(run, recorded, code):
            return None
        topic: Topic = "holders_of_procedure" if recorded.of_holders else "types_of_procedure"
        return _showing_all(run, groups.noun, code, topic, only=recorded.filter)
    if _lists_code(run, groups):
        text, flags = advise(run, "types_of_procedure", code.name) if code else advise(run, "no_types")
        lead = f"No types were recorded: these are {_plural(run, groups.noun)}."
        return Unrecorded(f"{lead} {text}", flags) if flags else None
    return None


def _allocation_hint(run: Run, selection: Selection) -> Unrecorded | None:
    """Return why the selected procedure does not narrow the allocation by type, if it does not."""
    code, costs = _selected_code(selection), read_costs(run, "allocated", "type", CostFilter.of(selection, "type"))
    return _showing_all(run, "type", code, "types_of_procedure") if code and costs and not costs.followed.code else None


def _selected_code(selection: Selection) -> Subject | None:
    return next((s for s in reversed(selection.all_subjects) if s.is_code and not s.without), None)


def _showing_all(run: Run, noun: str, code: Subject, topic: Topic, only: str | None = None) -> Unrecorded:
    text, flags = ("", None) if code.dimension == "module" else advise(run, topic, code.name)
    extent = f"the {units.plural_of(noun)} of {only}" if only else f"all {units.plural_of(noun)}"
    lead = f"Showing {extent}: this run does not record which belong to {code.name}."
    return Unrecorded(f"{lead} {text}".strip(), flags)


def _switches(run: Run, selection: Selection, groups: Grouping) -> list[Switch]:
    listable = focus.listable_breakdowns(run, selection)
    choices = [Choice(f"By {grouping(run, *b).noun}", b == groups.breakdown, displaying(table=b)) for b in listable]
    switches = [Switch("Rows", choices, inline_limit=0)]
    if (by_kind := Breakdown(groups.census.id, "kind")) in listable:
        rest = tuple(subject for subject in selection.drill if subject.dimension != "kind")
        kinds = [Subject("kind", name) for name in grouping(run, *by_kind).names]
        choices = [Choice(f"Only {kind.name}", kind in selection.drill, setting(drill=(*rest, kind))) for kind in kinds]
        switches.append(
            Switch("Filter", [Choice("All kinds", rest == selection.drill, setting(drill=rest)), *choices], 0)
        )
    return switches
