"""Finding things by name: a subject that a user typed, and a selection in a run that was read anew."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from viewer.data.analysis.database import rows
from viewer.data.analysis.live.by_row import live_by_code
from viewer.data.analysis.live.focus import listable_breakdowns, main_grouping, offered_breakdowns, series_with
from viewer.data.analysis.live.groupings import grouping
from viewer.data.analysis.metadata import metadata, thread_names, tracks
from viewer.data.analysis.selection import Moment, Range, Selection, Subject
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import read_costs
from viewer.data.array_types import Names
from viewer.data.errors import UsageError
from viewer.data.run import Run

OnTrack = TypeVar("OnTrack", Range, Moment)
_LISTED = 8  # names in a message


def procedure_named(run: Run, name: str) -> Subject:
    """Return the procedure of this name; of several, the one that keeps most live, or else allocates most."""
    known = code.procedures(run)
    spellings = zip(known.name, known.unique_name, known.label, known.module, strict=True)
    named = np.flatnonzero([name in (short, unique, label, f"{m}.{short}") for short, unique, label, m in spellings])
    if not len(named):
        named = np.array(_shown_as(run, name, known.unique_name, known.name), int)
    if not len(named):
        noun = metadata(run).term("procedure")
        raise UsageError(f"This run has no {noun} named {name}.{_suggestion(name, known.unique_name)}")
    allocated, recorded = read_costs(run, "allocated", "procedure"), series_with(run, Selection(), "node")
    weights = [np.zeros(len(named)), *([allocated.self_costs[allocated.unit][named]] if allocated else [])]
    if recorded:
        weights.append(live_by_code(run, recorded.id, "procedure", ())[0].peaks(slice(0, len(recorded.times)))[named])
    return known.subject(named[np.lexsort(-np.array(weights))[0]])


def type_named(run: Run, name: str) -> Subject:
    """Return the type or band of this name or label."""
    groupings = [grouping(run, *breakdown) for breakdown in listable_breakdowns(run, Selection())]
    for groups in groupings:
        if name in groups.index:
            return groups.subject(groups.index[name])
        if groups.dimension == "band" and name in (labels := list(groups.attribute("label"))):
            return groups.subject(labels.index(name))
    if rows(run, "FROM private.costs JOIN private.strings ON id = type WHERE text = ? LIMIT 1", name):
        return Subject("type", name)
    for groups in groupings:
        if shown := _shown_as(run, name, groups.names):
            return groups.subject(shown[0])
    of_costs = "SELECT DISTINCT text FROM private.costs JOIN private.strings ON id = type"
    allocated = [text for (text,) in rows(run, of_costs)]
    if shown := _shown_as(run, name, allocated):
        return Subject("type", allocated[shown[0]])
    suggestion = _suggestion(name, groupings[0].names if groupings else [])
    raise UsageError(f"This run has no type or band named {name}.{suggestion}")


def _shown_as(run: Run, name: str, *spellings: Sequence[str | None] | Names) -> list[int]:
    """Return the rows that cards and tables shorten to this name. Raise `UsageError` if their whole names differ."""
    shorten, wanted = metadata(run).vocabulary.shorten, name.partition(", by way of ")[0]
    for names in spellings:
        found = {row: whole for row, whole in enumerate(names) if whole and wanted in (whole, shorten(whole))}
        if len(meanings := sorted(set(found.values()))) > 1:
            raise UsageError(f"{wanted} stands for several names. Give one of them: {', '.join(meanings[:_LISTED])}")
        if found:
            return list(found)
    return []


def thread_named(run: Run, name: str) -> int:
    """Return the id of the thread that has this name or id."""
    names = thread_names(run)
    if not names:
        raise UsageError("This run records no threads.")
    for thread, known in names.items():
        if name in (known, str(thread)):
            return thread
    raise UsageError(f"This run has no thread named {name}.{_suggestion(name, list(names.values()))}")


def _suggestion(name: str, names: list[str]) -> str:
    import difflib

    close = difflib.get_close_matches(name, names[:5000], n=3)
    return f" Did you mean {' or '.join(close)}?" if close else ""


class CarriedOver(NamedTuple):
    """A selection in a run that was read anew, and the new node for each old one."""

    selection: Selection
    nodes: dict[int, int]


def carry_over(old: Run, new: Run, selection: Selection, nodes: list[int]) -> CarriedOver:
    """Return the same selection, and the same nodes, in a run whose ids may differ. What it lacks is dropped."""
    before, after, old_tree, new_tree = (
        code.procedures(old),
        code.procedures(new),
        code.call_tree(old),
        code.call_tree(new),
    )
    ids = {key: id_ for id_, key in enumerate(zip(after.name, after.label, after.module, after.src, strict=True))}
    # A file that arrives late may bring the same clock under another id.
    by_clock = {(track.name, track.clock, track.time_unit): track.id for track in reversed(tracks(new).values())}
    new_track = {track.id: by_clock.get((track.name, track.clock, track.time_unit)) for track in tracks(old).values()}

    def new_procedure(id_: int) -> int | None:
        return ids.get((before.name[id_], before.label[id_], before.module[id_], before.src[id_]))

    def new_node(old_node: int) -> int | None:
        node = -1
        for step in old_tree.path(old_node) if old_node < len(old_tree) else ():
            children = new_tree.children(node)
            if not len(same := children[new_tree.procedure[children] == new_procedure(old_tree.procedure[step])]):
                return None
            node = int(same[0])
        return node if node >= 0 else None

    def new_subjects(subjects: tuple[Subject, ...]) -> tuple[Subject, ...]:
        moved = [
            (s, s.id if s.id is None else (new_node if s.dimension == "node" else new_procedure)(s.id))
            for s in subjects
        ]
        return tuple(replace(subject, id=id_) for subject, id_ in moved if subject.id is None or id_ is not None)

    def on_new_track(part: OnTrack | None) -> OnTrack | None:
        return replace(part, track=track) if part and (track := new_track.get(part.track)) is not None else None

    carried = replace(
        selection.showing(zoom=on_new_track(selection.display.zoom)),
        subjects=new_subjects(selection.subjects),
        drill=new_subjects(selection.drill),
        range=on_new_track(selection.range),
        moment=on_new_track(selection.moment),
        track=None if selection.track is None else new_track.get(selection.track),
    )
    if carried.breakdown not in offered_breakdowns(new, carried):
        carried = replace(carried, breakdown=None)
    return CarriedOver(carried, {node: moved for node in nodes if (moved := new_node(node)) is not None})


def same_execution(old: Run, new: Run) -> bool:
    """Return whether a file has only grown. A new execution starts with other pauses or samples, or on another date."""

    def beginning(run: Run) -> list[list[object]]:
        # These figures are the same from whichever file of a run they are taken.
        first_pauses = rows(run, "SELECT coalesce(copied, start) FROM private.pauses LIMIT 3")
        groups, date = main_grouping(run), metadata(run).values.get("date")
        return [list(first_pauses), [date] if date else [], groups.census.totals[:2].tolist() if groups else []]

    return all(after[: len(before)] == before for before, after in zip(beginning(old), beginning(new), strict=True))
