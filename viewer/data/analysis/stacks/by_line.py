"""Live sizes and costs by the lines of one source file: of each line itself, and with the calls made on it."""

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
from viewer.data.array_types import FrameIds, Rows
from viewer.data.arrays import sum_by
from viewer.data.model.profile import Measure
from viewer.data.run import Run

_MOST_LINES = 2_000_000  # A larger number is damage, and a table of so many rows would fill the memory.


class Listing(NamedTuple):
    """A source file as the rows of a table. Its first line is row 0."""

    file: str
    line_count: int


def live_by_line(
    run: Run, series: int, listing: Listing, within: tuple[Subject, ...]
) -> tuple[LiveSizes, LiveSizes] | None:
    """Return the self and total live size of each line, counting only the bands of these subjects."""
    if not (by_frame := census_by_frame(run, series)):
        return None
    is_inside, frames = bands_within(run, series, within)[by_frame.bands["band"]], by_frame.bands["frame"]
    row_of_frame = _rows_of_frames(run, listing)
    own_rows = np.where(is_inside, row_of_frame[_charged_frames(run)[frames]], -1)
    return (
        self_live(by_frame, own_rows, listing.line_count),
        total_live(by_frame, frame_tree(run), np.where(is_inside, frames, -1), row_of_frame, listing.line_count),
    )


def costs_by_line(run: Run, measure: Measure, listing: Listing, wanted: CostFilter) -> Costs | None:
    """Return the self and total costs of each line. A line that recurs on a stack counts once in its total."""
    if not (by_frame := read_costs(run, measure, "frame", wanted)):
        return None
    tree, row_of_frame = frame_tree(run), _rows_of_frames(run, listing)
    outermost = tree.outermost_of_groups(row_of_frame, np.flatnonzero(row_of_frame >= 0))
    own_rows = row_of_frame[_charged_frames(run)]
    costs = Costs(by_frame.profile, by_frame.followed, self_costs={}, recorded=by_frame.recorded)
    for name, up_to_last_with_cost in by_frame.self_costs.items():
        values = np.pad(up_to_last_with_cost, (0, len(tree) - len(up_to_last_with_cost)))
        costs.self_costs[name] = sum_by(own_rows, values, listing.line_count)
        costs.totals[name] = sum_by(row_of_frame[outermost], tree.totals(values)[outermost], listing.line_count)
        costs.whole[name] = float(values.sum())
    return costs


def places_in(run: Run, procedure: int) -> dict[str, Rows]:
    """Return the rows at which a procedure has frames, by file. Inlining can spread it over several."""
    known = lines(run)
    own = np.flatnonzero((known.procedure == procedure) & (known.number > 0) & (known.number <= _MOST_LINES))
    return {file: known.number[own[known.file[own] == file]] - 1 for file in dict.fromkeys(known.file[own])}


@cached_recent
def _rows_of_frames(run: Run, listing: Listing) -> Rows:
    """Return each frame's row, or -1 if it is not in the listing."""
    known = lines(run)
    is_listed = (known.file == listing.file) & (known.number <= listing.line_count)
    return np.where(is_listed, known.number - 1, -1)[frame_tree(run).procedure]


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
