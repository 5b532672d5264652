"""A selection by names, paths and times, so that it means the same whenever its files are read again.

Ids differ from one import to the next, so none is stored. Where things share all their names, `nth` counts the
earlier ones. The keys and classes here are part of the saved format (docs/saving.md), whatever `Selection` calls them.
"""

from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter
from pathlib import PurePath
from typing import Annotated, Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec import Meta, Struct

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.analysis.live.groupings import dimensions
from viewer.data.analysis.metadata import thread_names, tracks
from viewer.data.analysis.pauses.stops import PAUSE_DIMENSIONS, pauses
from viewer.data.analysis.selection import (
    Breakdown,
    Folding,
    InspectedObject,
    MainMeasure,
    Moment,
    Range,
    Selection,
    Subject,
)
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import periods
from viewer.data.arrays import between
from viewer.data.model.manifest import StoredSelection
from viewer.data.run import Run

T = TypeVar("T")
_Nth = Annotated[int, Meta(ge=0)]
_Time = Annotated[float, Meta(ge=-1e18, le=1e18)]
_SAME_TIME = 1e-9  # relative; a later release may round a time differently


class _Stored(Struct, frozen=True, omit_defaults=True):
    """The base of the stored parts, which leaves fields at their defaults out of the JSON."""


class _Track(_Stored, frozen=True):
    """A track, known by its name and its kind of clock."""

    name: str
    clock: str
    unit: str
    nth: _Nth = 0


class _Range(_Stored, frozen=True):
    """A stretch of one track's clock, which may be a named period."""

    track: _Track
    start: _Time
    stop: _Time
    name: str | None = None
    nth_period: _Nth | None = None  # of those with these times, if the range is a period


class _Moment(_Stored, frozen=True):
    """A time on one track's clock, which may stand for the pause that starts then."""

    track: _Track
    time: _Time
    nth_pause: _Nth | None = None  # of those that start at this time, if one was picked


class _Procedure(_Stored, frozen=True):
    """A procedure with all that tells it from its namesakes."""

    name: str | None = None
    label: str | None = None
    module: str | None = None
    src: str | None = None


class _Subject(_Stored, frozen=True):
    """What is selected in one dimension, such as a type, a procedure or a node of the call tree."""

    dimension: str
    name: str
    procedure: _Procedure | None = None
    path: tuple[_Procedure, ...] = ()  # of a node, from the root
    nth: _Nth = 0
    all_but: tuple[str, ...] = ()


class _Breakdown(_Stored, frozen=True):
    """A series of censuses, known by its file and by how it divides the heap."""

    file: str
    recorded_by: str
    dimension: str
    filter: str | None = None
    nth: _Nth = 0


class _Object(_Stored, frozen=True):
    """An object of a heap graph, known by its series, its snapshot in that, and its id."""

    census: _Breakdown
    sample: _Nth
    id: int  # as the file has it
    nth: _Nth = 0


class _Thread(_Stored, frozen=True):
    """A thread, known by its name and its place among those of that name."""

    name: str | None = None
    nth: _Nth = 0


class _Folding(_Stored, frozen=True):
    """Which frames of the stacks are folded away, by the names of procedures and modules."""

    procedures: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()
    library: bool = False
    recursion: bool = False
    opened: tuple[str, ...] = ()


def _first(*candidates: list[T], nth: int = 0) -> T:
    """Return the nth of the best candidates that there are. Raises `LookupError` if there is no such."""
    return next(filter(None, candidates), [])[nth]


def _store_track(run: Run, track_id: int) -> _Track:
    track = tracks(run)[track_id]
    unnumbered = _Track(track.name, track.clock, track.time_unit)
    return msgspec.structs.replace(unnumbered, nth=_tracks_named(run, unnumbered).index(track_id))


def _tracks_on_clock(run: Run, stored: _Track) -> list[int]:
    return [track.id for track in tracks(run).values() if (track.clock, track.time_unit) == (stored.clock, stored.unit)]


def _tracks_named(run: Run, stored: _Track) -> list[int]:
    return [track for track in _tracks_on_clock(run, stored) if tracks(run)[track].name == stored.name]


def _restore_track(run: Run, stored: _Track) -> int:
    """The only track on its clock is the same one under any name."""
    on_clock = _tracks_on_clock(run, stored)
    return _first(_tracks_named(run, stored), on_clock if len(on_clock) == 1 else [], nth=stored.nth)


def _periods_at(run: Run, track: int, start: float, stop: float) -> list[int]:
    table = periods(run, track)
    same = np.isclose(table["start"], start, _SAME_TIME, 0) & np.isclose(table["stop"], stop, _SAME_TIME, 0)
    return list(table["period"][same].tolist())


def _store_range(run: Run, span: Range) -> _Range:
    nth = None if span.period is None else _periods_at(run, span.track, span.start, span.stop).index(span.period)
    return _Range(_store_track(run, span.track), float(span.start), float(span.stop), span.name and str(span.name), nth)


def _restore_range(run: Run, stored: _Range) -> Range:
    track, nth = _restore_track(run, stored.track), stored.nth_period
    if stored.stop < stored.start:
        raise LookupError("The range ends before it starts.")
    period = None if nth is None else _periods_at(run, track, stored.start, stored.stop)[nth]
    return Range(track, stored.start, stored.stop, stored.name, period)


def _restore_zoom(run: Run, stored: _Range) -> Range:
    if stored.stop <= stored.start:
        raise LookupError("An axis cannot be drawn without a length.")
    return _restore_range(run, stored)


def _pauses_at(run: Run, track: int, time: float) -> list[int]:
    stops = pauses(run, track)
    margin = abs(time) * _SAME_TIME
    return [int(number) for number in stops["number"][between(stops.start, time - margin, time + margin)]]


def _store_moment(run: Run, moment: Moment) -> _Moment:
    nth = None if moment.pause is None else _pauses_at(run, moment.track, moment.time).index(moment.pause)
    return _Moment(_store_track(run, moment.track), float(moment.time), nth)


def _restore_moment(run: Run, stored: _Moment) -> Moment:
    track, nth = _restore_track(run, stored.track), stored.nth_pause
    return Moment(track, stored.time, None if nth is None else _pauses_at(run, track, stored.time)[nth])


def _store_procedure(run: Run, procedure: int) -> _Procedure:
    known = code.procedures(run)
    return _Procedure(known.name[procedure], known.label[procedure], known.module[procedure], known.src[procedure])


def _spellings(stored: _Procedure) -> list[tuple[str | None, ...]]:
    """Return what a procedure is known by, the surest first. A later release may shorten its label another way."""
    by_label = [("label", stored.label, stored.module, stored.src)] if stored.label else []
    # A source map changes all else, and may be found in one import and not in another.
    as_recorded = f"{stored.name} ({stored.src})" if stored.label in (None, stored.name) else stored.label
    return [msgspec.structs.astuple(stored), *by_label, ("name", stored.name, stored.module), ("recorded", as_recorded)]


@cached
def _procedures_by_spelling(run: Run) -> dict[tuple[str | None, ...], list[int]]:
    by_spelling: dict[tuple[str | None, ...], list[int]] = {}
    for procedure, name in enumerate(code.procedures(run).name):
        for spelling in _spellings(_store_procedure(run, procedure)) if name is not None else ():
            by_spelling.setdefault(spelling, []).append(procedure)
    return by_spelling


def _procedures_like(run: Run, stored: _Procedure) -> list[int]:
    return next(filter(None, map(_procedures_by_spelling(run).get, _spellings(stored))), [])


def _nodes_at(run: Run, path: tuple[_Procedure, ...]) -> list[int]:
    tree, nodes = code.call_tree(run), [-1] if path else []
    for step in path:
        children = np.concatenate([np.zeros(0, int), *map(tree.children, nodes)])
        nodes = children[np.isin(tree.procedure[children], _procedures_like(run, step))].tolist()
    return nodes


def _store_subject(run: Run, subject: Subject) -> _Subject:
    name, tree = str(subject.name), code.call_tree(run)
    if subject.id is None:
        return _Subject(subject.dimension, name, all_but=tuple(sorted(map(str, subject.without))))
    if subject.dimension == "node":
        path = tuple(_store_procedure(run, tree.procedure[node]) for node in tree.path(subject.id))
        return _Subject("node", name, path=path, nth=_nodes_at(run, path).index(subject.id))
    procedure = _store_procedure(run, subject.id)
    return _Subject("procedure", name, procedure, nth=_procedures_like(run, procedure).index(subject.id))


def _restore_subject(run: Run, stored: _Subject) -> Subject:
    if stored.dimension == "node":
        return code.node_subject(run, _nodes_at(run, stored.path)[stored.nth])
    if stored.procedure:
        return code.procedures(run).subject(_procedures_like(run, stored.procedure)[stored.nth])
    groups_bands = any(stored.dimension in dimensions(run, series) for series in _series(run))
    if not groups_bands and stored.dimension not in ("type", "module", "kind", "procedure"):
        raise LookupError(stored.dimension)
    return Subject(stored.dimension, stored.name, without=frozenset(stored.all_but))


def _restore_pause_filter(_run: Run, stored: _Subject) -> Subject:
    if stored.dimension not in (*PAUSE_DIMENSIONS, "census"):
        raise LookupError(stored.dimension)
    return Subject(stored.dimension, stored.name)


@cached
def _series(run: Run) -> dict[int, _Breakdown]:
    listed = rows(run, "SELECT series, path, breakdown, filter FROM series ORDER BY series")
    return {series: _Breakdown(PurePath(path or "").name, by, "", filter_) for series, path, by, filter_ in listed}


def _store_series(run: Run, series: int) -> _Breakdown:
    stored = _series(run)[series]
    namesakes = [number for number, other in _series(run).items() if other == stored]
    return msgspec.structs.replace(stored, nth=namesakes.index(series))


def _restore_series(run: Run, stored: _Breakdown) -> int:
    """A later release may take the same census from another file of the run."""
    alike = [
        s for s, own in _series(run).items() if (own.recorded_by, own.filter) == (stored.recorded_by, stored.filter)
    ]
    return _first([series for series in alike if _series(run)[series].file == stored.file], alike, nth=stored.nth)


def _store_breakdown(run: Run, breakdown: Breakdown) -> _Breakdown:
    return msgspec.structs.replace(_store_series(run, breakdown.series), dimension=breakdown.dimension)


def _restore_breakdown(run: Run, stored: _Breakdown) -> Breakdown:
    series = _restore_series(run, stored)
    if stored.dimension not in dimensions(run, series):
        raise LookupError(stored.dimension)
    return Breakdown(series, stored.dimension)


def _store_object(run: Run, inspected: InspectedObject) -> _Object:
    ids = snapshot_series(run)[inspected.series][inspected.sample]["id"]
    own_id = int(ids[inspected.object])
    nth = int(np.count_nonzero(ids[: inspected.object] == own_id))
    return _Object(_store_series(run, inspected.series), inspected.sample, own_id, nth)


def _restore_object(run: Run, stored: _Object) -> InspectedObject:
    series = _restore_series(run, stored.census)
    ids = snapshot_series(run)[series][stored.sample]["id"]
    return InspectedObject(series, stored.sample, int(np.flatnonzero(ids == stored.id)[stored.nth]))


def _threads_named(run: Run, name: str | None) -> list[int]:
    return sorted(thread for thread, own in thread_names(run).items() if own == name)


def _store_thread(run: Run, thread: int) -> _Thread:
    name = thread_names(run)[thread]
    return _Thread(name, _threads_named(run, name).index(thread))


class _Codec(NamedTuple):
    """How one kind of value is stored. `restore` raises `LookupError` for what the run does not have."""

    stored_type: Any
    store: Callable[[Run, Any], Any] = lambda _, value: value
    restore: Callable[[Run, Any], Any] = lambda _, value: value


_TEXT, _FLAG = _Codec(str), _Codec(bool)
_NAMES = _Codec(list[str], lambda _, names: sorted(map(str, names)), lambda _, names: frozenset(names))
_TRACK = _Codec(_Track, _store_track, _restore_track)
_THREAD = _Codec(_Thread, _store_thread, lambda run, stored: _threads_named(run, stored.name)[stored.nth])
_FOLDING = _Codec(
    _Folding,
    lambda _, folding: msgspec.convert(folding, _Folding, from_attributes=True),
    lambda _, stored: Folding(**msgspec.structs.asdict(stored)),
)
_BREAKDOWN = _Codec(_Breakdown, _store_breakdown, _restore_breakdown)
_SUBJECTS = _Codec(
    Annotated[list[_Subject], Meta(max_length=1000)],
    lambda run, subjects: [_store_subject(run, subject) for subject in subjects],
    lambda run, stored: tuple(_restore_subject(run, subject) for subject in stored),
)

#: Each key of a stored selection, with the attribute of `Selection` that it holds.
PARTS: dict[str, tuple[str, _Codec]] = {
    "measure": ("measure", _Codec(MainMeasure)),
    "thread": ("thread", _THREAD),
    "folding": ("folding", _FOLDING),
    "track": ("track", _TRACK),
    "range": ("range", _Codec(_Range, _store_range, _restore_range)),
    "moment": ("moment", _Codec(_Moment, _store_moment, _restore_moment)),
    "subjects": ("subjects", _SUBJECTS),
    "drill": ("drill", _SUBJECTS),
    "breakdown": ("breakdown", _BREAKDOWN),
    "pause_filter": ("pause_filter", _Codec(_Subject, _store_subject, _restore_pause_filter)),
    "phase": ("phase", _TEXT),
    "census_pauses": ("census_pauses", _FLAG),
    "hidden_bands": ("hidden", _NAMES),
    "shaped_like": ("shaped_like", _Codec(_Subject, _store_subject, _restore_subject)),
    "search": ("search", _TEXT),
    "object": ("inspected", _Codec(_Object, _store_object, _restore_object)),
    "zoom": ("display.zoom", _Codec(_Range, _store_range, _restore_zoom)),
    "time_of_day": ("display.time_of_day", _FLAG),
    "heap_view": ("display.heap", _TEXT),
    "pauses_view": ("display.pauses", _TEXT),
    "code_view": ("display.code", _TEXT),
    "data_view": ("display.data", _TEXT),
    "heap_lines": ("display.lines", _NAMES),
    "tree_self_costs": ("display.tree_self", _FLAG),
    "flat_self_costs": ("display.flat_self", _FLAG),
    "zero_cost_rows": ("display.zero_rows", _FLAG),
    "library_rows": ("display.library_rows", _FLAG),
    "table_breakdown": ("display.table", _BREAKDOWN),
    "pause_colours": ("display.pause_colours", _TEXT),
    "shown_tracks": ("display.shown_tracks", _NAMES),
    "hidden_tracks": ("display.hidden_tracks", _NAMES),
    "stacked_by": ("stack_by", _TEXT),
}


def store_selection(run: Run, selection: Selection) -> StoredSelection:
    """Return a selection as plain JSON data. What is at its default is left out."""
    stored = {}
    for key, (attribute, codec) in PARTS.items():
        if (value := attrgetter(attribute)(selection)) != attrgetter(attribute)(Selection()):
            stored[key] = codec.store(run, value)
    return msgspec.json.decode(msgspec.json.encode(stored), type=StoredSelection)


class Restored(NamedTuple):
    """As much of a stored selection as applies to a run, and what had to be left out."""

    selection: Selection
    lost: list[str]  # the keys of the parts that are damaged, or that this run does not have


def restore_selection(run: Run, stored: StoredSelection) -> Restored:
    """Return as much of a stored selection as this run has."""
    selection, lost = Selection(), []
    for key, value in stored.items():
        try:
            attribute, codec = PARTS[key]
            part = codec.restore(run, msgspec.convert(value, codec.stored_type))
        except (LookupError, msgspec.ValidationError):
            lost.append(key)
            continue
        owner, _, name = attribute.rpartition(".")
        selection = selection.showing(**{name: part}) if owner else replace(selection, **{name: part})
    return Restored(selection, lost)
