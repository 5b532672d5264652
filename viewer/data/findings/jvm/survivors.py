"""Old-object samples as a witness. They say where what stays alive was made, and their paths say who holds it.

Sizes by class are shallow, so what grows most is nearly always an array or a part of a collection. These samples lead
from there to the program's own class, method and field.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import columns
from viewer.data.analysis.graph.holders import recorded_paths
from viewer.data.analysis.graph.paths import ARROW
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.live.heap import heap_samples
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.pauses.exhaustion import exhaustion
from viewer.data.analysis.selection import Subject
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.library import by_way_of, own_callers
from viewer.data.analysis.stacks.lines import place_of_frames
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.findings.advice import advise
from viewer.data.findings.diagnosis import HoldingStep, Site
from viewer.data.findings.finding import showing, showing_subject
from viewer.data.findings.jvm.recording_advice import DUMP_WHILE_HELD, was_running
from viewer.data.findings.leaks.censuses import census_witnesses
from viewer.data.findings.leaks.storing import storing_site
from viewer.data.findings.leaks.witness import Says, Suspect, Weight, Witness
from viewer.data.findings.next_step import Advice
from viewer.data.importers.jvm.names import shorten, source_file
from viewer.data.model.holding_paths import ELEMENT, Step
from viewer.data.run import Run

_AGES = 10  # equal parts of the recording
#: Survivors of these ages speak for a leak. Earlier ones are a warm cache, and later ones may be garbage.
_MIDDLE_AGES = range(1, 6)
_AGES_BETWEEN = range(2, 8)  # neither of the start nor of the end
_LEAST_SHARE_BETWEEN = 0.2
_FEWEST_MIDDLE_AGES = 3
_FEWEST_SURVIVORS = 5
_MOST_MAKERS = 3
_MOST_TYPES = 5
_FEWEST_WITHOUT_A_FLOOR = 15  # where no rising floor backs them up
_LEAST_MIDDLE_SHARE = 0.25  # of all survivors; those of a queue or a bounded cache are nearly all recent
_FEWEST_READINGS = 3  # that can show a level heap against them
_LEVEL = 1.1  # times the first reading
_STACK_ROOT = "Stack Variable"
_THREAD_LOCAL = "java.lang.ThreadLocal$ThreadLocalMap"


class _Survivor(NamedTuple):
    """A sampled object that was alive at the end."""

    type: str | None
    age: int  # in which part of the recording it was made
    maker: int | None  # the nearest procedure of the program's own
    node: int
    frame: int
    path: Sequence[Step]  # from a root, if that was recorded


class _Holding(NamedTuple):
    """The gist of a path."""

    holder: str | None  # such as `Sessions.OPEN`
    item: str | None  # the class of the program's own of which it holds many


def survivor_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness for each of the methods whose objects survive from most parts of the run."""
    every = _survivors(run)
    by_maker = defaultdict(list)
    for survivor in every:
        by_maker[survivor.maker].append(survivor)
    growing = _growing_own_classes(run) if every else set()
    groups = [group for group in by_maker.values() if _belongs_to(group, growing) or _may_be_a_leak(group)]
    groups.sort(key=lambda group: (_belongs_to(group, growing), _likeness_to_a_leak(group)), reverse=True)
    for rank, group in enumerate(groups[:_MOST_MAKERS]):
        suspect, held = _suspect(run, group)
        suspect = replace(suspect, held_in=_storing_site(run, suspect, held, every))
        if rank and not (suspect.made or suspect.holder):  # They are only what is left over.
            continue
        yield Witness(
            source="old-object samples",
            says=Says.MAY_RISE if _are_of_all_ages(group, len(every)) and not _heap_is_level(run) else Says.NOTHING,
            weight=Weight.HINT,
            sentence=_sentence(group, len(every), suspect, held),
            suspect=suspect,
            share=len(group) / len(every),
        )


def _sentence(group: list[_Survivor], survivor_count: int, suspect: Suspect, held: int) -> str:
    if suspect.made:
        how_many = "All" if len(group) == survivor_count else f"{len(group)} of the"
        sentence = f"{how_many} {survivor_count} sampled survivors were made in {shorten(suspect.made.procedure)}"
    else:
        types = Counter(shorten(each.type) for each in group if each.type).most_common(_MOST_TYPES)
        sentence = f"Among the {survivor_count} sampled survivors are "
        sentence += ", ".join(f"{count} {name}" for name, count in types)
    if not suspect.holder:
        return f"{sentence}."
    return f"{sentence}, and {suspect.holder} holds {'them' if held == len(group) else held}."


def _survivors(run: Run) -> list[_Survivor]:
    query = """SELECT type, coalesce(node, -1) AS node, coalesce(frame, -1) AS frame, has_path,
            coalesce((allocated_at - recorded_since) / nullif(sampled_at - recorded_since, 0), 0) AS progress
        FROM private.survivors JOIN private.tracks USING (track)"""
    table = columns(run, query)
    ages = np.clip(table["progress"] * _AGES, 0, _AGES - 1).astype(int).tolist()
    paths = (path.steps for path in recorded_paths(run))
    described = zip(
        table["type"], ages, table["node"].tolist(), table["frame"].tolist(), table["has_path"], strict=True
    )
    return [
        _Survivor(
            type=name,
            age=age,
            maker=_own_maker(run, node),
            node=node,
            frame=frame,
            path=next(paths, ()) if has_path else (),
        )
        for name, age, node, frame, has_path in described
    ]


def _own_maker(run: Run, node: int) -> int | None:
    if node < 0:
        return None
    procedure = int(call_tree(run).procedure[own_callers(run)[node]])
    return procedure if own_code(run).procedures[procedure] else None


def _growing_own_classes(run: Run) -> set[str]:
    suspects = (witness.suspect for witness in census_witnesses(run) if witness.says is Says.RISES or witness.doubt)
    return {suspect.subject for suspect in suspects if suspect and suspect.is_own_type}


def _belongs_to(group: list[_Survivor], classes: set[str]) -> bool:
    """Return whether most of an own method's survivors are of these classes or inside them. Then few are enough."""
    inside = sum(not classes.isdisjoint([each.type, *(step.type for step in each.path[1:])]) for each in group)
    return group[0].maker is not None and inside > len(group) / 2


def _may_be_a_leak(group: list[_Survivor]) -> bool:
    """Return whether a method's survivors can be a leak's. A cache's are all old, or all young if it replaces them."""
    from_between = sum(each.age in _AGES_BETWEEN for each in group)
    return len(group) >= _FEWEST_SURVIVORS and from_between >= _LEAST_SHARE_BETWEEN * len(group)


def _likeness_to_a_leak(group: list[_Survivor]) -> tuple[int, int]:
    """Return a rank. Ages count before numbers, since the JVM samples large objects far more often than small ones."""
    ages = [each.age for each in group]
    return len(set(ages) - {0, _AGES - 1}), sum(age in _MIDDLE_AGES for age in ages)


def _are_of_all_ages(group: list[_Survivor], survivor_count: int) -> bool:
    middle = [each.age for each in group if each.age in _MIDDLE_AGES]
    are_many = len(middle) >= max(_FEWEST_WITHOUT_A_FLOOR, _LEAST_MIDDLE_SHARE * survivor_count)
    return are_many and len(set(middle)) >= _FEWEST_MIDDLE_AGES


def _heap_is_level(run: Run) -> bool:
    """Return whether the censuses, or else the old collections, all find about the same, however few they are."""
    track, groups = main_track(run), main_grouping(run)
    sizes = heap_samples(run, track.id, "floor").sizes if track else np.zeros(0)
    if groups and len(groups.census.times) >= _FEWEST_READINGS:
        sizes = groups.census.totals
    return len(sizes) >= _FEWEST_READINGS and bool(sizes[-1] <= _LEVEL * sizes[0])


def _suspect(run: Run, group: list[_Survivor]) -> tuple[Suspect, int]:
    """Return the suspect that these survivors stand for, and how many of them its holder holds."""
    own, made = own_code(run), _site(run, group)
    types = Counter(each.type for each in group if each.type)
    commonest = max(types, key=lambda name: (own.is_own_type(name), types[name]), default="Object")
    suspect = Suspect(
        subject=commonest,
        what=commonest,
        is_own_type=own.is_own_type(commonest),
        made=made,
        next_step=advise(run, "leak_type", commonest),
        evidence=showing(heap="memory"),
    )
    by_holding = defaultdict(list)
    for path in (each.path for each in group if each.path):
        by_holding[_holding(run, path)].append(path)
    holding = max(by_holding, key=lambda each: len(by_holding[each]), default=None)
    held = sum(len(paths) for each, paths in by_holding.items() if holding and each.holder == holding.holder)
    if not (holding and holding.holder and held >= len(group) / 2):
        # Other samples have paths, so these were let go before the paths were written.
        were_released = bool(recorded_paths(run)) and not (exhaustion(run) or was_running(run))
        return replace(suspect, next_step=DUMP_WHILE_HELD) if were_released else suspect, 0
    path = _as_far_as(by_holding[holding][0], holding.item)
    what = holding.item or commonest
    steps = tuple(HoldingStep(field=step.field, type=step.type, is_own=own.is_own_type(step.type)) for step in path)
    remedy = f"Remove each from {holding.holder} when its work is done, or give that a limit."
    suspect = replace(
        suspect,
        subject=what,
        what=what,
        is_own_type=own.is_own_type(what),
        holder=holding.holder,
        path=steps,
        held_by=_path_text(steps),
        next_step=Advice(remedy),
        evidence=showing_subject(Subject("type", what), code="holders"),
    )
    return suspect, held


def _storing_site(run: Run, suspect: Suspect, held: int, every: list[_Survivor]) -> Site | None:
    """Return the line that fills the holder, if that says more than the maker: most of what it holds is others'."""
    references = pairwise(suspect.path)
    owners = [owner for owner, step in references if shorten(owner.type) + step.field == suspect.holder]
    if not (suspect.holder and owners and owners[0].is_own):
        return None
    all_held = sum(_holding(run, each.path).holder == suspect.holder for each in every if each.path)
    if suspect.made and held >= all_held / 2:
        return None
    return storing_site(run, suspect.holder, [source_file(owners[0].type)])


def _site(run: Run, group: list[_Survivor]) -> Site | None:
    if (maker := group[0].maker) is None:
        return None
    nodes, frames = np.array([each.node for each in group]), np.array([each.frame for each in group])
    weights = np.ones(len(group))
    return Site(
        procedure=procedures(run).name[maker],
        src=place_of_frames(run, frames, weights, maker),
        by_way_of=by_way_of(run, nodes, weights),
    )


def _holding(run: Run, path: Sequence[Step]) -> _Holding:
    """Return the first field of the program's own that leads into a collection, and the own class that is in it."""
    is_own_type = own_code(run).is_own_type
    holder, is_in_collection, is_in_library = None, False, False
    for owner, step in pairwise(path):
        is_in_library |= bool(holder) and not is_own_type(owner.type)
        if is_own_type(owner.type) and step.field.startswith(".") and not (is_in_collection or is_in_library):
            holder = shorten(owner.type) + step.field
        elif owner.type == _THREAD_LOCAL and not is_in_collection:
            holder = "a ThreadLocal"
        # A step with no field stands for those that the recording has skipped in a long list.
        is_in_collection |= bool(holder) and (step.field in (ELEMENT, "") or step.type == owner.type)
        if is_in_collection and is_own_type(step.type) and not step.type.endswith("[]"):
            return _Holding(holder, step.type)
    # An own field that leads into no collection is only the inside of an item.
    return (None if is_in_collection else _holding_outside_own_code(run, path)) or _Holding(holder, None)


def _holding_outside_own_code(run: Run, path: Sequence[Step]) -> _Holding | None:
    """Return the local variable, or the static field of a library, that leads into a collection."""
    elements = [at for at, step in enumerate(path) if step.field == ELEMENT]
    if not elements:
        return None
    is_own_type = own_code(run).is_own_type
    item = next((step.type for step in path[elements[0] :] if is_own_type(step.type) and "[" not in step.type), None)
    if path[0].type == _STACK_ROOT:
        return _Holding("a local variable", item)
    return _Holding(shorten(path[0].type) + path[1].field, item) if item and path[1].field.startswith(".") else None


def _as_far_as(path: Sequence[Step], item: str | None) -> Sequence[Step]:
    """Return a path without the insides of the item that it leads to."""
    end = next((at for at, step in enumerate(path) if at and step.type == item), len(path))
    return path[: end + 1]


def _path_text(steps: Sequence[HoldingStep]) -> str:
    """Return `Service.BUS → EventBus → … → PriceWatcher`: each own step, and of a library's insides only the first."""
    pieces = [shorten(steps[0].type)]
    for at, step in enumerate(steps[1:], 1):
        follows_own = steps[at - 1].is_own
        if follows_own and step.field.startswith("."):
            pieces[-1] += step.field
        if step.is_own or follows_own or at == len(steps) - 1:
            pieces.append(shorten(step.type))
        elif pieces[-1] != "…":
            pieces.append("…")
    return ARROW.join(pieces)
