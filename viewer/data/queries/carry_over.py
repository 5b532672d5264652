"""Keep the selection when a run is read anew."""

from dataclasses import replace
from typing import Any, NamedTuple

from viewer.data.index.access import rows
from viewer.data.index.procedures import procedures
from viewer.data.index.tracks import tracks
from viewer.data.index.tree import tree_index
from viewer.data.queries.overview import main_census
from viewer.data.queries.shared.focus import offered_breakdowns
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject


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
        (SELECT list(value) FROM private.metadata WHERE name = 'date')"""
    starts = ([*rows(run, query)[0], (found := main_census(run)) and found.totals[:2].tolist()] for run in (old, new))
    return all(not before or (after or [])[: len(before)] == before for before, after in zip(*starts, strict=True))
