"""Find subjects by name: for the command line, and again in a run that was read anew."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from viewer.data.errors import UsageError
from viewer.data.index.about import about, tracks
from viewer.data.index.access import rows
from viewer.data.index.groups import grouping
from viewer.data.index.tree import procedures, tree_index
from viewer.data.queries.flat import flat
from viewer.data.queries.focus import offered_breakdowns
from viewer.data.queries.overview import main_census
from viewer.data.queries.types import table_keys
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject


def procedure_named(run: Run, name: str) -> Subject:
    """Of several with one name, the one that costs most."""
    known = procedures(run)
    forms = zip(known.name, known.unique_name, known.label, known.module, strict=True)
    matches = np.array(
        [name in (short, unique, label, f"{module}.{short}") for short, unique, label, module in forms], bool
    )
    if not matches.any():
        raise UsageError(f"This run has no {about(run).procedure_word} named {name}.{_near(name, known.unique_name)}")
    table = flat(run, Selection()).table
    ranked = [row for row in (table.rows() if table else ()) if row < len(matches) and matches[row]]
    return known.subject(ranked[0] if ranked else int(matches.argmax()))


def type_named(run: Run, name: str) -> Subject:
    groupings = [grouping(run, *key) for key in table_keys(run, Selection())]
    for groups in groupings:
        if name in groups.index:
            return groups.subject(groups.index[name])
        if groups.facet == "band" and name in (labels := list(groups.attribute("label"))):
            return groups.subject(labels.index(name))
    if rows(
        run,
        "FROM type_allocations WHERE name = ? UNION ALL SELECT type, 0, 0 FROM period_allocations WHERE type = ?",
        name,
        name,
    ):
        return Subject("type", name)
    raise UsageError(
        f"This run has no type or band named {name}.{_near(name, groupings[0].names if groupings else [])}"
    )


def _near(name: str, names: list[str]) -> str:
    import difflib

    close = difflib.get_close_matches(name, names[:5000], n=3)
    return f" Did you mean {' or '.join(close)}?" if close else ""


class Carried(NamedTuple):
    selection: Selection
    nodes: dict[int, int]


def carry_over(old: Run, new: Run, selection: Selection, nodes: list[int]) -> Carried:
    """The same selection, and the same nodes, in a run whose ids may differ."""
    before, after = procedures(old), procedures(new)
    ids = {key: n for n, key in enumerate(zip(after.name, after.label, after.module, after.src, strict=True))}
    old_tree, new_tree = tree_index(old), tree_index(new)

    def procedure(n: int) -> int | None:
        return ids.get((before.name[n], before.label[n], before.module[n], before.src[n]))

    def node(n: int) -> int | None:
        if not (old_tree and new_tree and n < len(old_tree)):
            return None
        found = -1
        for step in old_tree.path(n):
            children = new_tree.children(found)
            same = children[new_tree.procedure[children] == procedure(old_tree.procedure[step])]
            if not len(same):
                return None
            found = int(same[0])
        return found

    def subjects(chosen: tuple[Subject, ...]) -> tuple[Subject, ...]:
        moved = [(s, s.id if s.id is None else (node if s.facet == "node" else procedure)(s.id)) for s in chosen]
        return tuple(replace(s, id=n) for s, n in moved if s.id is None or n is not None)

    carried = replace(selection, subjects=subjects(selection.subjects), drill=subjects(selection.drill))
    # A file that arrives late may bring the same clock under another id.
    by_clock = {(track.name, track.clock, track.time_unit): track.id for track in reversed(tracks(new).values())}
    moved = {track.id: by_clock.get((track.name, track.clock, track.time_unit)) for track in tracks(old).values()}

    def on_new_track(part: Any) -> Any:
        return replace(part, track=moved[part.track]) if part and moved.get(part.track) is not None else None

    carried = replace(carried, range=on_new_track(carried.range), moment=on_new_track(carried.moment))
    carried = replace(carried, track=None if carried.track is None else moved.get(carried.track))
    carried = carried.showing(zoom=on_new_track(carried.display.zoom))
    if carried.breakdown not in offered_breakdowns(new, carried):
        carried = replace(carried, breakdown=None)
    return Carried(carried, {n: found for n in nodes if (found := node(n)) is not None})


def same_execution(old: Run, new: Run) -> bool:
    """Whether a file has only grown. A new run starts with other pauses or samples."""
    # These figures are the same from whichever file of a run they are taken.
    query = """SELECT (SELECT list(v) FROM (SELECT coalesce(copied, start) AS v FROM private.pauses LIMIT 3)),
        (SELECT list(value) FROM private.facts WHERE name = 'date')"""
    starts = ([*rows(run, query)[0], (found := main_census(run)) and found.totals[:2].tolist()] for run in (old, new))
    return all(not before or (after or [])[: len(before)] == before for before, after in zip(*starts, strict=True))
