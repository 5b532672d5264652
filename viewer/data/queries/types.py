"""The table of types, or of whatever bands were recorded instead."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array, ratio
from viewer.data.content import Choice, Column, Content, Lazy, Switch, Table, Target, subject_target
from viewer.data.ids import Ids
from viewer.data.index.about import about
from viewer.data.index.access import columns, kept, recent, words
from viewer.data.index.census import Curves, garbage_series
from viewer.data.index.colours import colours
from viewer.data.index.groups import Grouping, bands_matching, bands_of, grouping
from viewer.data.index.live import Live, bands_within
from viewer.data.index.periods import UNLISTED, all_periods, chosen_periods, period_costs
from viewer.data.model.formats import Advice
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.curve_scores import likeness, steadiness
from viewer.data.queries.shared.focus import Samples, matching, offered_breakdowns, samples_of, shown_grouping
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject, displaying, setting

_PROVENANCE = {
    "closure_type": "Closure type",
    "type": "Type",
    "description": "Description",
    "module": "Module",
    "src": "Source",
}


def table_keys(run: Run, selection: Selection) -> list[tuple[int, str]]:
    """What the table can list: types first, and procedures only if there is nothing else."""
    offered = offered_breakdowns(run, selection)
    keys = [key for key in offered if key[1] != "procedure"] or offered
    by_code = {series for series, facet in offered if facet == "procedure" and (series, "type") not in offered}
    return sorted(keys, key=lambda key: (key[1] != "type", key[0] in by_code, key[0] in by_code and key[1] != "band"))


def listed_grouping(run: Run, selection: Selection) -> Grouping | None:
    keys = table_keys(run, selection)
    if (subject := selection.data) and (shown := shown_grouping(run, selection)):
        able = [key for key in keys if key[1] == subject.facet and bands_of(run, key[0], subject) is not None]
        if able and selection.display.table is None:
            return grouping(run, *(shown.key if shown.key in able else able[0]))
    return grouping(run, *(selection.display.table if selection.display.table in keys else keys[0])) if keys else None


@recent
def _curves(run: Run, key: tuple[int, str], within: tuple[Subject, ...]) -> Curves:
    groups, bands = grouping(run, *key), bands_within(run, key[0], within)
    inside = np.bincount(groups.of_band, bands) > 0
    if (inside[groups.of_band] == bands).all():  # No group is split, and those outside are not listed.
        return groups.curves
    return Curves(groups.census, np.where(bands, groups.of_band, -1), len(groups.names))


@kept
def _allocated_types(run: Run) -> dict[str, Array]:
    return columns(run, "SELECT name, words::DOUBLE AS words, cells::DOUBLE AS cells FROM private.type_costs")


@kept
def _period_types(run: Run) -> list[int]:
    return list(
        columns(run, "SELECT DISTINCT type FROM private.period_costs WHERE type IS NOT NULL ORDER BY 1")["type"]
    )


def _allocation(run: Run, selection: Selection, rows: Ids[str]) -> list[Column]:
    """Adds the types that were allocated but are in no census to `rows`."""
    whole = _allocated_types(run)
    if chosen := chosen_periods(run, selection) or (None if len(whole["name"]) else all_periods(run)):
        row_of_word = np.zeros(len(words(run)), int)
        row_of_word[_period_types(run)] = [rows[words(run)[word]] for word in _period_types(run)]
        count = rows[UNLISTED] + 1
        listed = period_costs(run, chosen, "type", row_of_word, count)
        return costs.allocation_columns(run, listed, "in range" if selection.range else "listed in periods")
    if not len(whole["name"]):
        return []
    places = [rows[name] for name in whole["name"]]
    summed = {name: np.bincount(places, np.nan_to_num(whole[name]), len(rows)) for name in ("words", "cells")}
    return costs.allocation_columns(run, summed, costs.WHOLE_RUN)


def types(run: Run, selection: Selection) -> Content:
    groups = listed_grouping(run, selection)
    facet = groups.facet if groups else "type"
    rows = Ids[str](groups.index if groups else {})
    allocation = _allocation(run, selection, rows) if facet == "type" else []
    if not rows:
        return Content("types", "Types", hint=about(run).advice("no_types", fallback="No types were recorded."))
    names, title, palette = list(rows), groups.title if groups else "type", colours(run)
    table = Table([Column(units.sentence_case(title), "text", names)], np.ones(len(names), bool))
    content = Content(
        "types", units.sentence_case(units.plural_of(title) if title != "biography" else title), table=table
    )
    within = _narrowed_to(run, selection, groups) if groups else ()
    if groups:
        _add_census(run, selection, groups, within, content, table)
    if within:  # Allocation by type is never recorded by procedure.
        for column in allocation:
            column.group += f", all {units.plural_of(about(run).procedure_word)}"
    trend = table.columns.pop() if table.columns[-1].unit == "trend" else None
    table.columns += allocation or filter(None, [trend])
    costs.make_room_for_cells(table)
    table.idle = costs.without_cost(table.columns, len(names))
    if selection.search:
        found = matching(names, selection.search)
        if groups:
            found[groups.of_band[bands_matching(run, groups.census.id, selection.search)]] = True
        table.included, table.idle = table.included & found, None
    sort = (None if within else costs.main_cost(allocation)) or costs.main_cost(table.columns)
    table.sort = table.sort or (sort.title if sort else None)
    table.colour = lambda row: palette.get(names[row])
    chosen = next((subject for subject in selection.subjects if subject.facet == facet), None)
    table.selected = rows.get(chosen.name) if chosen else None

    def target(row: int) -> Target:
        banded = groups if groups and row < len(groups.names) else None
        more = [banded.attribute("description")[row]] if banded and facet == "band" else []
        tip = costs.row_tip(run, table, row, names[row], *(text for text in more if text != names[row]))
        if names[row] == UNLISTED:
            return Target(tip)
        subject = banded.subject(row) if banded else Subject(facet, names[row])
        menu = [("Bands Shaped Like This One", setting(shaped_like=subject))] if banded else []
        if banded and banded.census.records("src"):
            menu.append(("Show Source", lambda s: s.choose(subject).showing(code="source")))
        return subject_target(subject, tip, *menu)

    table.target = target
    return content


def _narrowed_to(run: Run, selection: Selection, groups: Grouping) -> tuple[Subject, ...]:
    """A subject of this table's own kind is selected in it; any other narrows it."""
    found = groups.census
    others = [s for s in selection.subjects if s.facet != groups.facet and (s.is_code or found.records("closure_type"))]
    return tuple(s for s in (*selection.drill, *others) if bands_of(run, found.id, s) is not None)


def _add_census(
    run: Run, selection: Selection, groups: Grouping, within: tuple[Subject, ...], content: Content, table: Table
) -> None:
    found, count = groups.census, len(table)
    curves, samples = _curves(run, groups.key, within), samples_of(run, found, selection)
    live = Live(curves, np.arange(len(groups.names)), count)
    detailed = groups.facet == "band" and found.records("closure_type")
    table.columns += costs.live_columns(live, found, samples)
    if found.ordering == "fixed":
        held = found.curves(curves.group_of_band, len(groups.names))[samples.span].sum(axis=0)
        table.columns.append(
            Column(
                "Share",
                "share",
                ratio(held, held.sum()),
                samples.heading,
                help="Of all that was live, over these censuses.",
            )
        )
    if found.objects is not None and groups.facet == "type" and not len(_allocated_types(run)["name"]):
        counts = found.sums(curves.group_of_band, count, samples.span, found.objects).max(axis=0)
        table.columns.append(Column("Objects", "count", counts, samples.heading))
    table.columns += _survival(run, groups, samples, count)
    if found.ordering:
        table.sort = table.columns[0].title
        table.columns[0].rank = lambda: groups.attribute("position")
    if detailed:
        table.columns += [Column(title, "text", groups.attribute(name)) for name, title in _PROVENANCE.items()]
    if within:
        table.included = np.bincount(groups.of_band, bands_within(run, found.id, within), count) > 0
    if len(found.times) > 2:
        _add_shapes(selection, groups, curves, table)
    notes = [f"of {', '.join(subject.name for subject in within)}"] if within else []
    note = f"~ {found.note[0].lower()}{found.note[1:].rstrip('.')}" if found.note and found.estimated else found.note
    content.subtitle = " · ".join(filter(None, [*notes, note]))
    content.hint = _hint(run, selection, groups)
    content.switches = _switches(run, selection, groups)


def _add_shapes(selection: Selection, groups: Grouping, curves: Curves, table: Table) -> None:
    outline, extra = curves.outline, len(table) - len(groups.names)

    def padded(values: Array) -> Array:
        return np.append(values, np.full(extra, np.nan))

    if (like := selection.shaped_like) and like.facet == groups.facet and like.name in groups.index:
        values = padded(likeness(outline, outline[:, groups.index[like.name]]))
        table.columns.append(Column("Likeness", "ratio", values, help=f"Correlation with {like.name} over the run."))
        table.sort = "Likeness"
    help_text = "Its size over the whole run. Sort by this column to bring steady growth to the top."
    shapes = Lazy(len(table), lambda row: outline[:, row] if row < len(groups.names) else None)
    table.columns.append(
        Column("Over the run", "trend", shapes, help=help_text, rank=lambda: padded(steadiness(outline)))
    )


def _survival(run: Run, groups: Grouping, samples: Samples, count: int) -> list[Column]:
    """Where the heap was also counted before each collection."""
    found, series = groups.census, garbage_series(run, groups.census.track)
    if series is None:
        return []
    before = grouping(run, series, groups.facet)
    _, ours, theirs = np.intersect1d(found.times[samples.span], before.census.times, return_indices=True)
    rows = np.array([groups.index.get(name, -1) for name in before.names])[before.of_band]
    garbage = before.census.curves(rows, count, theirs)
    survivors = found.curves(groups.of_band, count, ours + samples.span.start).sum(axis=0)
    return [
        Column(
            "Before GC",
            found.unit,
            garbage.max(axis=0, initial=0),
            samples.heading,
            help="The most before a collection, garbage included.",
        ),
        Column(
            "Survival",
            "share",
            np.minimum(ratio(survivors, garbage.sum(axis=0)), 1),
            samples.heading,
            help="What survived, of all that the collections met.",
        ),
    ]


def _hint(run: Run, selection: Selection, groups: Grouping) -> Advice | None:
    found, told = groups.census, about(run)
    code = next((s for s in reversed((*selection.drill, *selection.subjects)) if s.is_code and not s.without), None)
    if code and bands_of(run, found.id, code) is None:
        listed = units.plural_of(groups.title)
        text, flags = told.advice("types_of_procedure", code.name) if code.facet != "module" else Advice("")
        return Advice(
            f"Showing all {listed}: this run does not record which belong to {code.name}. {text}".strip(),
            flags,
        )
    if found.advice:
        return Advice(found.advice)
    if found.records("procedure") and not found.records("type"):
        return told.advice("no_types")
    return None


def _switches(run: Run, selection: Selection, groups: Grouping) -> list[Switch]:
    keys = table_keys(run, selection)
    choices = [Choice(f"By {grouping(run, *key).title}", key == groups.key, displaying(table=key)) for key in keys]
    switches = [Switch("Rows", choices, seats=0)]
    if (groups.census.id, "kind") in keys:
        rest = tuple(subject for subject in selection.drill if subject.facet != "kind")
        only = [Subject("kind", name) for name in grouping(run, groups.census.id, "kind").names]
        choices = [Choice(f"Only {s.name}", s in selection.drill, setting(drill=(*rest, s))) for s in only]
        switches.append(
            Switch("Filter", [Choice("All kinds", rest == selection.drill, setting(drill=rest)), *choices], seats=0)
        )
    return switches
