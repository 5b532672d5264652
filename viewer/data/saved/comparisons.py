"""The selection of a difference or of a table of runs, by names and paths. Its keys are part of the saved format."""

from dataclasses import replace

import msgspec
from msgspec import Struct

from viewer.data.analysis.pauses.stops import PAUSE_DIMENSIONS
from viewer.data.analysis.selection import Display, Selection, Subject
from viewer.data.comparing.matching import Matched, by_cause, by_procedure, by_shown_path
from viewer.data.model.manifest import StoredSelection
from viewer.data.model.tree import children_finder, path_to
from viewer.data.run import Run

Pair = tuple[Run, Run]


class StoredRow(Struct, frozen=True, omit_defaults=True):
    """A selected row of a difference, by names, since its id holds only for one import."""

    dimension: str
    path: list[str]  # the names from the root to the row; in a list, only its own


class StoredComparison(Struct, frozen=True, omit_defaults=True):
    """What a window of several runs has selected and shows. Fields at their defaults are not written."""

    rows: list[StoredRow] = []
    search: str = ""
    code_view: str | None = None
    data_view: str | None = None
    measure: str | None = None
    own_scales: bool = False
    baseline: str | None = None
    trade_off: tuple[str | None, str | None] = (None, None)
    all_frames: bool = False
    heap_view: str | None = None


def _matched(pair: Pair | None, dimension: str, *, all_frames: bool) -> Matched | None:
    """Return the rows that the subjects of this dimension are numbered by, if they are."""
    if pair and dimension in PAUSE_DIMENSIONS and by_cause(*pair).dimension == dimension:
        return by_cause(*pair)
    if pair and dimension == "node":
        return by_shown_path(*pair, all_frames=all_frames)
    return by_procedure(*pair) if pair and dimension == "procedure" else None


def store_comparison(selection: Selection, pair: Pair | None) -> StoredSelection:
    """`pair` is the runs of a difference, and None for a table."""
    rows, shown = [], selection.display
    for subject in filter(None, (*selection.subjects, selection.pause_filter)):
        matched, path = _matched(pair, subject.dimension, all_frames=shown.all_frames), [subject.name]
        if matched and matched.parent is not None and subject.id is not None:
            path = [matched.names[row] for row in path_to(matched.parent, subject.id)]
        rows.append(StoredRow(subject.dimension, list(map(str, path))))
    stored = StoredComparison(
        rows=rows,
        search=selection.search,
        code_view=shown.code,
        data_view=shown.data,
        measure=shown.measure,
        own_scales=shown.own_scales,
        baseline=shown.baseline,
        trade_off=shown.trade_off,
        all_frames=shown.all_frames,
        heap_view=shown.heap,
    )
    return msgspec.json.decode(msgspec.json.encode(stored), type=StoredSelection)


def read_comparison(stored: StoredSelection) -> StoredComparison:
    """A selection that is damaged selects nothing."""
    try:
        return msgspec.convert(stored, StoredComparison)
    except msgspec.ValidationError:
        return StoredComparison()


def restore_comparison(stored: StoredSelection, pair: Pair | None) -> Selection:
    own = read_comparison(stored)
    display = Display(code=own.code_view, data=own.data_view, measure=own.measure, own_scales=own.own_scales)
    all_frames = own.all_frames or any(_passes_through_library(row, pair) for row in own.rows[:2])
    display = replace(display, all_frames=all_frames, heap=own.heap_view)
    selection = Selection(search=own.search, display=replace(display, baseline=own.baseline, trade_off=own.trade_off))
    for subject in filter(None, (_subject(row, pair, all_frames=all_frames) for row in own.rows[:2])):
        if subject.dimension in PAUSE_DIMENSIONS and subject.id is not None:
            selection = replace(selection, pause_filter=subject)
        else:
            selection = replace(selection, subjects=(*selection.subjects, subject))
    return selection


def _passes_through_library(stored: StoredRow, pair: Pair | None) -> bool:
    """Return whether a stored path is in the tree of all frames only."""
    on_own_code, among_all = (_subject(stored, pair, all_frames=every) for every in (False, True))
    return on_own_code is None and among_all is not None


def _subject(stored: StoredRow, pair: Pair | None, *, all_frames: bool) -> Subject | None:
    if not stored.path:
        return None
    if not (matched := _matched(pair, stored.dimension, all_frames=all_frames)):
        return Subject(stored.dimension, stored.path[-1])
    if matched.parent is None:
        name = stored.path[-1]
        return Subject(stored.dimension, name, matched.names.index(name)) if name in matched.names else None
    row, children = -1, children_finder(matched.parent)
    for name in stored.path:
        if not (named := [child for child in children(row).tolist() if matched.names[child] == name]):
            return None
        row = named[0]
    return Subject(stored.dimension, stored.path[0 if stored.dimension in PAUSE_DIMENSIONS else -1], row)
