"""The heap graphs of a run: their objects as columns, their types, and which graph a selection is about."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, rows, strings
from viewer.data.analysis.live import focus
from viewer.data.analysis.live.census import census
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.array_types import Identities, Mask, Rows, Values
from viewer.data.arrays import pick
from viewer.data.model.heap_graph import TEXTS_PER_PAGE, Role
from viewer.data.model.object_columns import ObjectColumns
from viewer.data.run import Run

_COLUMNS_KEPT = 24  # enough for two graphs, however many the run has


class TypeTotals(NamedTuple):
    """One type in one graph. The retained sizes of different types overlap, so they must never be added up."""

    id: int  # as in the objects' `type` column
    role: Role
    objects: int
    size: int
    retained: int


@dataclass(frozen=True)
class Snapshot:
    """One heap graph. `snapshot["size"]` is a column of its objects; model/object_columns.py explains them."""

    run: Run
    graph: int
    series: int
    sample: int
    keeps_ids: bool  # of the sample before

    def __getitem__(self, column: str) -> Values:
        return _object_column(self.run, self.graph, column)

    @property
    def types(self) -> dict[str, TypeTotals]:
        return _types(self.run, self.graph)

    @cached_property
    def heap_size(self) -> int:
        return sum(totals.size for totals in self.types.values())

    @cached_property
    def has_places(self) -> bool:
        """Whether it says where its classes and functions are written."""
        return "place" in ObjectColumns(self.run.database.folder, self.graph)

    def type_name(self, row: int) -> str:
        return strings(self.run)[int(self["type"][row])]

    def of_type(self, name: str) -> Mask:
        """Return which objects count as being of a type. One that has given its size to an owner does not."""
        type_id = self.types[name].id if name in self.types else -1
        return np.asarray((self["type"] == type_id) & (self["size"] > 0))

    def of_role(self, role: Role) -> Mask:
        has_role = np.zeros(len(strings(self.run)), bool)
        has_role[[totals.id for totals in self.types.values() if totals.role is role]] = True
        return np.asarray(has_role[self["type"]])

    def absent_from(self, other: "Snapshot") -> Mask:
        """Return which objects another snapshot with the same ids does not have."""
        return self.places_among(np.sort(other["id"])) < 0

    def places_among(self, sorted_ids: Identities) -> Rows:
        """Return where each object's id is among these, or -1. Looking them up in order is many times faster."""
        order = np.argsort(self["id"])
        ids, places = self["id"][order], np.empty(len(order), np.int32)
        nearest = np.searchsorted(sorted_ids, ids)
        places[order] = np.where(pick(sorted_ids, nearest, missing=-1) == ids, nearest, -1)
        return places

    def confidential_text(self, index: int) -> str:
        """Return the program's own data that a `text` or `key` stands for. It is only for a user who asks for it."""
        page, place = divmod(index, TEXTS_PER_PAGE)
        [(texts,)] = rows(self.run, "SELECT json FROM private.texts WHERE graph = ? AND page = ?", self.graph, page)
        return str(json.loads(texts)[place])


def keep_ids(snapshots: Sequence[Snapshot]) -> bool:
    """Return whether an object has the same id in all of these snapshots."""
    return all(snapshot.keeps_ids for snapshot in snapshots[1:])


def _read_column(run: Run, graph: int, column: str) -> Values:
    return ObjectColumns(run.database.folder, graph)[column]


_object_column = cached(_read_column, _COLUMNS_KEPT)


@cached
def _types(run: Run, graph: int) -> dict[str, TypeTotals]:
    listed = rows(run, "SELECT type, role, objects, size, retained FROM private.graph_types WHERE graph = ?", graph)
    return {strings(run)[type_id]: TypeTotals(type_id, Role(role), *figures) for type_id, role, *figures in listed}


@cached
def snapshot_series(run: Run) -> dict[int, list[Snapshot]]:
    """Return the snapshots of each series that has heap graphs, one for each sample."""
    by_series: dict[int, list[Snapshot]] = {}
    if "graphs" in metadata(run).filled:
        for row in rows(run, "SELECT graph, series, sample, keeps_ids FROM private.graphs ORDER BY series, sample"):
            snapshot = Snapshot(unfolded(run), *row)
            by_series.setdefault(snapshot.series, []).append(snapshot)
    return by_series


def selected_snapshot(run: Run, selection: Selection, series: int | None = None) -> Snapshot | None:
    """Return the snapshot nearest to the selected moment, or else the last in the range."""
    if series is None and snapshot_series(run):
        listed = focus.listed_grouping(run, selection)
        candidates = [listed.census.id] if listed else []
        candidates += [breakdown.series for breakdown in focus.offered_breakdowns(run, selection)]
        series = next((candidate for candidate in candidates if candidate in snapshot_series(run)), None)
    if series is None or series not in snapshot_series(run):
        return None
    return snapshot_series(run)[series][focus.samples_of(run, census(run, series), selection).span][-1]


class NewObjects(NamedTuple):
    """The objects of one type that the snapshot before did not have."""

    objects: int
    size: int


@cached
def new_by_type(run: Run, snapshot: Snapshot) -> dict[str, NewObjects] | None:
    """Return what a snapshot has and the one before it had not, or None if that cannot be told."""
    if not snapshot.keeps_ids:
        return None
    is_new = snapshot.absent_from(snapshot_series(run)[snapshot.series][snapshot.sample - 1]) & (snapshot["size"] > 0)
    types, count = snapshot["type"][is_new], len(strings(run))
    objects, sizes = np.bincount(types, minlength=count), np.bincount(types, snapshot["size"][is_new], count)
    return {name: NewObjects(int(objects[kind.id]), int(sizes[kind.id])) for name, kind in snapshot.types.items()}
