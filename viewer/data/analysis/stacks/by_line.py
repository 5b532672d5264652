"""Live sizes and costs by the lines of one source file: of each line itself, and with the calls made on it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent
from viewer.data.analysis.live.by_row import LiveSizes, self_live, total_live
from viewer.data.analysis.live.groupings import bands_within
from viewer.data.analysis.selection import Subject
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import CostFilter, Costs, read_costs
from viewer.data.analysis.stacks.folded_run import FoldedRun
from viewer.data.analysis.stacks.lines import census_by_frame, frame_tree, lines
from viewer.data.array_types import Counts, FrameIds, Names, Rows
from viewer.data.arrays import Interner, sum_by
from viewer.data.model.profile import Measure
from viewer.data.run import Run

_MOST_LINES = 2_000_000  # A larger number is damage, and a table of so many rows would fill the memory.


class Listing(NamedTuple):
    """A source file as the rows of a table. Its first line is row 0."""

    file: str
    line_count: int


class _Places(NamedTuple):
    """The distinct pairs of a file and a line number. Inlining can give one place several ids of `lines`."""

    file: Names
    number: Counts
    of_frame: Rows


def live_by_line(
    run: Run, series: int, listing: Listing, within: tuple[Subject, ...]
) -> tuple[LiveSizes, LiveSizes] | None:
    """Return the self and total live size of each line, counting only the bands of these subjects."""
    if not (by_place := _live_by_place(run, series, within)):
        return None
    rows = _rows_of_places(run, listing)
    own, total = (LiveSizes(sizes.curves, rows[sizes.rows], listing.line_count) for sizes in by_place)
    return own, total


def costs_by_line(run: Run, measure: Measure, listing: Listing, wanted: CostFilter) -> Costs | None:
    """Return the self and total costs of each line. A line that recurs on a stack counts once in its total."""
    if not (by_frame := read_costs(run, measure, "frame", wanted)):
        return None
    by_place, rows = _costs_by_place(run, measure, by_frame.followed), _rows_of_places(run, listing)
    own, total = (
        {name: sum_by(rows, values, listing.line_count) for name, values in part.items()}
        for part in (by_place.self_costs, by_place.totals)
    )
    return replace(by_place, self_costs=own, totals=total, recorded=by_frame.recorded)


def places_in(run: Run, procedure: int) -> dict[str, Rows]:
    """Return the rows at which a procedure has frames, by file. Inlining can spread it over several."""
    known = lines(run)
    own = np.flatnonzero((known.procedure == procedure) & (known.number > 0) & (known.number <= _MOST_LINES))
    return {file: known.number[own[known.file[own] == file]] - 1 for file in dict.fromkeys(known.file[own])}


@cached_recent
def _live_by_place(run: Run, series: int, within: tuple[Subject, ...]) -> tuple[LiveSizes, LiveSizes] | None:
    if not (by_frame := census_by_frame(run, series)):
        return None
    is_inside, frames = bands_within(run, series, within)[by_frame.bands["band"]], by_frame.bands["frame"]
    places = _places(run)
    own_places = np.where(is_inside, places.of_frame[_charged_frames(run)[frames]], -1)
    return (
        self_live(by_frame, own_places, len(places.file)),
        total_live(by_frame, frame_tree(run), np.where(is_inside, frames, -1), places.of_frame, len(places.file)),
    )


@cached_recent
def _costs_by_place(run: Run, measure: Measure, followed: CostFilter) -> Costs:
    by_frame = read_costs(run, measure, "frame", followed)
    assert by_frame is not None
    tree, places, outermost = frame_tree(run), _places(run), _outermost_frames(run)
    own_places = places.of_frame[_charged_frames(run)]
    costs = Costs(by_frame.profile, followed, self_costs={})
    for name, up_to_last_with_cost in by_frame.self_costs.items():
        values = np.pad(up_to_last_with_cost, (0, len(tree) - len(up_to_last_with_cost)))
        costs.self_costs[name] = sum_by(own_places, values, len(places.file))
        costs.totals[name] = sum_by(places.of_frame[outermost], tree.totals(values)[outermost], len(places.file))
        costs.whole[name] = float(values.sum())
    return costs


@cached
def _places(run: Run) -> _Places:
    known, ids = lines(run), Interner[tuple[str | None, int]]()
    of_line = np.array([ids[place] for place in zip(known.file, known.number.tolist(), strict=True)], int)
    small_ids = of_line.astype(np.min_scalar_type(-len(ids) - 1))  # Small integers sort by radix.
    return _Places(
        file=np.array([file for file, _ in ids], object),
        number=np.array([number for _, number in ids], int),
        of_frame=small_ids[frame_tree(run).procedure],
    )


@cached
def _outermost_frames(run: Run) -> FrameIds:
    """Return the frames that have no caller at their own place."""
    tree = frame_tree(run)
    return tree.outermost_of_groups(_places(run).of_frame, np.arange(len(tree)))


@cached_recent
def _rows_of_places(run: Run, listing: Listing) -> Rows:
    """Return each place's row, or -1 if it is not in the listing."""
    places = _places(run)
    is_listed = (places.file == listing.file) & (places.number <= listing.line_count)
    return np.where(is_listed, places.number - 1, -1)


@cached
def _charged_frames(run: Run) -> FrameIds:
    """Return the frame that has each frame's self cost: itself, or the nearest caller that is not folded away."""
    tree = frame_tree(run)
    frames = np.arange(len(tree))
    if not isinstance(run, FoldedRun):
        return frames
    is_shown = np.isin(lines(run).procedure, code.call_tree(run).procedure)[tree.procedure]
    charged = np.where(is_shown | (tree.parent < 0), frames, tree.parent)
    while not np.array_equal(further := charged[charged], charged):
        charged = further
    return charged
