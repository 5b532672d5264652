"""The merged paths to the objects of a type: from a heap graph, or from the chains that a recording has sampled."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, rows, strings
from viewer.data.analysis.graph.owners import holdings, owned_by
from viewer.data.analysis.graph.paths import PathMerger, Paths, PathStep
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Amounts, Mask, Rows, Sizes
from viewer.data.arrays import count_by, sum_by
from viewer.data.kernels.forests import nearest_marked, subtree_sums
from viewer.data.kernels.path_rows import rows_of_steps
from viewer.data.model.heap_graph import Role
from viewer.data.model.holding_paths import HoldingPath, Step
from viewer.data.model.own_code import Code
from viewer.data.model.owners import Claim
from viewer.data.run import Run


class Merged(NamedTuple):
    """The merged paths to some objects, and where each object lies on them."""

    merger: PathMerger
    row: Rows  # of each object that was asked for or leads to one. Storage has its owner's row.
    is_step: Mask  # the objects that the paths consist of


def merge_paths(snapshot: Snapshot, wanted: Mask, *, shows_storage: bool = False) -> Merged:
    """Return the paths to the wanted objects. They skip storage, unless that is wanted and `shows_storage`."""
    holder, texts = snapshot["holder"], [*strings(snapshot.run), ""]  # The last stands for -1.
    if starts := _own_variables(snapshot.run, snapshot):
        holder = holder.copy()
        holder[starts] = 0
    is_step = ~snapshot.of_role(Role.STORAGE) | (wanted & (shows_storage | (holder == 0)))
    is_step &= subtree_sums(holder, wanted) > 0
    is_step[0] = False
    shown = nearest_marked(holder, is_step)
    merger, objects = PathMerger(), np.flatnonzero(is_step)
    described = (objects, shown[holder[objects]], *(snapshot[name][objects] for name in ("field", "type", "name")))
    steps = np.stack(described, axis=1, dtype=np.int32)

    def row_after(before: int, line: int) -> int:
        item, _, field, kind, name = steps[line].tolist()
        role = snapshot.types[texts[kind]].role
        step = PathStep(
            field=texts[field],
            type=texts[kind],
            name=texts[name] or texts[kind],
            is_specific=role is Role.SPECIFIC,
            is_root=role is Role.ROOT,
            is_own=_is_own(snapshot, item, role),
        )
        return merger.extended(before, step)

    row_of = rows_of_steps(steps, len(holder), row_after)
    return Merged(merger, row_of[shown], is_step)


@cached
def _own_variables(run: Run, snapshot: Snapshot) -> list[int]:
    """Return what the variables of the program's modules refer to. The engine's way to a module explains nothing."""
    if not snapshot.has_places:
        return []
    names = {each.id: each.name for each in holdings(run, snapshot).values() if each.claim is Claim.OWN}
    owner, field, texts = snapshot["owner"], snapshot["field"], strings(run)
    is_first_of_owner = owner != owner[snapshot["holder"]]
    is_own = np.isin(owner, list(names))
    starts = np.flatnonzero(is_first_of_owner & is_own & (field >= 0))
    return [item for item in starts.tolist() if f" {texts[field[item]]} in " in f" {names[owner[item]]}"]


def _is_own(snapshot: Snapshot, item: int, role: Role) -> bool:
    """Return whether an object is of an own class, or is itself an own class or function."""
    own, texts, name = own_code(snapshot.run), strings(snapshot.run), snapshot["name"][item]
    if role is Role.SPECIFIC:
        return own.is_own_type(snapshot.type_name(item))
    if name < 0 or role is Role.ROOT:
        return False
    place = snapshot["place"][item] if snapshot.has_places else -1
    return own.is_own(Code(texts[name], src=texts[place] if place >= 0 else None, is_type=True))


def weighted_paths(merged: Merged, wanted: Mask, sizes: Sizes, counted: Mask | bool = True) -> Paths:
    """Return the paths with the number and the `sizes` of the wanted objects. Only those `counted` are `passing`."""
    row_count = len(merged.merger.steps)
    ends = merged.row[wanted]
    return Paths.of(
        merged.merger,
        objects=count_by(ends, row_count),
        size=sum_by(ends, sizes[wanted], row_count),
        passing=count_by(merged.row[merged.is_step & counted], row_count),
    )


@cached_recent
def paths_to_type(_run: Run, snapshot: Snapshot, name: str, owner: str | None = None) -> Paths:
    """Return the paths to a type's objects, or to those of one owner. Their weights add up to what those retain."""
    wanted = snapshot.of_type(name)
    if owner:
        wanted &= owned_by(snapshot, owner)
    merged = merge_paths(snapshot, wanted, shows_storage=True)
    return weighted_paths(merged, wanted, snapshot["retained"] * snapshot["is_outermost"])


@cached
def recorded_paths(run: Run) -> list[HoldingPath]:
    """Return the chains that the files recorded without a graph."""
    paths, steps = [], list[Step]()
    query = "SELECT depth, field, type, objects, size FROM private.holding_paths"
    for depth, field, kind, objects, size in rows(run, query):
        steps = [] if depth == 0 else steps
        steps.append(Step(field, kind))
        if objects is not None:
            paths.append(HoldingPath(steps, objects, size))
    return paths


@cached_recent
def recorded_paths_through(run: Run, name: str | None) -> Paths:
    """Return the recorded chains that have an object of this type on them, or with None all of them."""
    merger, ends = PathMerger(), []
    chains = [path for path in recorded_paths(run) if name is None or any(step.type == name for step in path.steps)]
    for path in chains:
        row = -1
        for step in path.steps:
            # Nothing says which classes are specific, but a chain of one class is a list in any language.
            continues_list = row >= 0 and merger.steps[row].type == step.type
            if continues_list:
                merger.repeating.add(row)
            else:
                row = merger.extended(row, PathStep(step.field, step.type, step.type, is_specific=False))
        ends.append(row)

    def by_row(values: list[int]) -> Amounts:
        return np.bincount(np.array(ends, int), values, len(merger.steps))

    sizes = [path.size for path in chains if path.size is not None]
    size = by_row(sizes) if chains and len(sizes) == len(chains) else None
    return Paths.of(merger, by_row([path.objects for path in chains]), size, np.full(len(merger.steps), np.nan))
