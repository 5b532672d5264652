"""The table of types, or of whatever bands were recorded instead."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Interner
from viewer.data.content import Choice, Column, Content, Switch, Table, Target, subject_target
from viewer.data.index.about import about
from viewer.data.index.access import columns, words
from viewer.data.index.cache import cached
from viewer.data.index.census import Census
from viewer.data.index.colours import colours
from viewer.data.index.groups import Grouping, bands_matching, bands_of, grouping
from viewer.data.index.periods import UNLISTED, all_periods, chosen_periods, period_costs
from viewer.data.index.procedure_costs import allocated_types
from viewer.data.model.formats import Advice, Topic
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.focus import matching, offered_breakdowns, shown_grouping
from viewer.data.queries.type_columns import add_census
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject, displaying, setting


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


@cached
def _period_types(run: Run) -> list[int]:
    return list(
        columns(run, "SELECT DISTINCT type FROM private.period_costs WHERE type IS NOT NULL ORDER BY 1")["type"]
    )


def _allocation(run: Run, selection: Selection, rows: Interner[str]) -> list[Column]:
    """Adds the types that were allocated but are in no census to `rows`."""
    whole = allocated_types(run)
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
    rows = Interner[str](groups.index if groups else {})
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
        add_census(run, selection, groups, within, table)
        content.subtitle, content.hint = _subtitle(groups.census, within), _hint(run, selection, groups)
        content.switches = _switches(run, selection, groups)
    if within:  # Allocation by type is never recorded by procedure.
        for column in allocation:
            column.group += f", all {units.plural_of(about(run).procedure_word)}"
    trend = table.columns.pop() if table.columns[-1].unit == "trend" else None
    table.columns += allocation or filter(None, [trend])
    costs.make_room(table)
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


def _subtitle(found: Census, within: tuple[Subject, ...]) -> str:
    notes = [f"of {', '.join(subject.name for subject in within)}"] if within else []
    note = f"~ {found.note[0].lower()}{found.note[1:].rstrip('.')}" if found.note and found.estimated else found.note
    return " · ".join(filter(None, [*notes, found.filter and f"only {found.filter}", note]))


def _hint(run: Run, selection: Selection, groups: Grouping) -> Advice | None:
    found, told = groups.census, about(run)
    code = next((s for s in reversed((*selection.drill, *selection.subjects)) if s.is_code and not s.without), None)
    if code and bands_of(run, found.id, code) is None:
        listed = units.plural_of(groups.title)
        topic: Topic = "holders_of_procedure" if found.of_holders else "types_of_procedure"
        text, flags = told.advice(topic, code.name) if code.facet != "module" else Advice("")
        if found.filtered_as(flags):
            return None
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
