"""The lines of a run's stacks (model/lines.py), and the line of a procedure that accounts for most of some weight."""

from dataclasses import dataclass, replace

import numpy as np

from viewer.data.analysis.database import cached, columns, rows
from viewer.data.analysis.live.census import Census, census, series_tracks
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import profiles
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.array_types import Amounts, Counts, FrameIds, GroupIds, Names, NodeIds, ProcedureIds, Sizes
from viewer.data.arrays import pick, ratio, sum_by
from viewer.data.model.profile import best_profile
from viewer.data.model.tree import Tree
from viewer.data.run import Run


@dataclass
class SourceLines:
    """Columns indexed by a line's id. Where a frame's line was not recorded, its number is 0."""

    procedure: ProcedureIds
    file: Names
    number: Counts


@cached
def has_lines(run: Run) -> bool:
    return bool(rows(run, "FROM private.lines LIMIT 1"))


@cached
def lines(run: Run) -> SourceLines:
    table = columns(run, "FROM private.lines", order_by="id")
    return SourceLines(procedure=table["procedure"], file=table["file"], number=table["number"])


@cached
def frame_tree(run: Run) -> Tree:
    """Return the tree of frames, which has ids of `lines` in place of procedures. Folding does not change it."""
    if run is not unfolded(run):
        return frame_tree(unfolded(run))
    frames = columns(run, "FROM private.frames", order_by="id")
    tree = Tree(frames["parent"].astype(int), frames["line"])
    tree.last = frames["last"].astype(int)
    return tree


@cached
def census_by_frame(run: Run, series: int) -> Census | None:
    """Return a series with a band for each frame, if it has frames. `bands["band"]` is the recorded band of each."""
    if run is not unfolded(run):
        return census_by_frame(unfolded(run), series)
    if not has_lines(run):
        return None
    query = """SELECT sample, band_index, frame, sum(size)::DOUBLE AS size
        FROM private.sizes_by_frame() WHERE series = ? GROUP BY ALL"""
    cells, recorded = columns(run, query, series, order_by="sample"), census(run, series)
    if not len(cells["frame"]):
        return None
    frames, first_rows, band_index = np.unique(cells["frame"], return_index=True, return_inverse=True)
    whole = cells["band_index"][first_rows]
    return replace(
        recorded,
        bands={"name": recorded.bands["name"][whole], "band": whole, "frame": frames},
        offsets=np.searchsorted(cells["sample"], np.arange(len(recorded.times) + 1)),
        band_index=band_index,
        size=cells["size"],
        objects=None,
    )


def frames_in(run: Run, frames: FrameIds, procedure: int) -> FrameIds:
    """Return the innermost frame of a procedure at or above each of these frames, or -1."""
    tree = frame_tree(run)
    is_inside = lines(run).procedure == procedure
    found = np.array(frames, int)
    climbing = np.flatnonzero(found >= 0)
    while len(climbing := climbing[~is_inside[tree.procedure[found[climbing]]]]):
        found[climbing] = tree.parent[found[climbing]]
        climbing = climbing[found[climbing] >= 0]
    return found


def place_of_frames(run: Run, frames: FrameIds, weights: Amounts, procedure: int) -> str | None:
    """Return the `file:line` in a procedure through which most of these frames' weight goes.

    A frame may be -1 or NaN. Where no line was recorded, the answer is the procedure's own place, which may be None.
    """
    declared_at: str | None = code.procedures(run).src[procedure]
    if not has_lines(run):
        return declared_at
    known = lines(run)
    own_frames = frames_in(run, np.nan_to_num(frames, nan=-1), procedure)
    line_of_each = pick(frame_tree(run).procedure, own_frames, missing=-1)
    by_line = sum_by(line_of_each, weights, len(known.number)) * (known.number > 0)
    heaviest = int(by_line.argmax())
    return f"{known.file[heaviest]}:{known.number[heaviest]}" if by_line[heaviest] > 0 else declared_at


def place_of_bands(run: Run, series: int, weights: Amounts, procedure: int) -> str | None:
    """Return the same for a weight on each band of a series. A band's lines share it as they rose, or else by size."""
    if not (by_frame := census_by_frame(run, series)):
        return place_of_frames(run, np.zeros(0, int), np.zeros(0), procedure)
    band, rises = by_frame.bands["band"], _rises(by_frame)
    has_risen = sum_by(band, rises)[band] > 0
    parts = np.where(has_risen, rises, by_frame.band_weights)
    return place_of_frames(run, by_frame.bands["frame"], _shared_out(weights, band, parts), procedure)


def place_of_nodes(run: Run, nodes: NodeIds, weights: Amounts, procedure: int) -> str | None:
    """Return the same for nodes of the run's tree. A node's lines share its weight as they allocated."""
    recorded_nodes, frames, parts = _frames_of_nodes(run)
    by_node = sum_by(nodes, weights, len(code.call_tree(run)))
    return place_of_frames(run, frames, _shared_out(by_node, code.from_recorded(run, recorded_nodes), parts), procedure)


def _rises(by_frame: Census) -> Sizes:
    """Return how far each frame's peak lies above its size in the first sample."""
    peaks = np.zeros(by_frame.band_count)
    np.maximum.at(peaks, by_frame.band_index, by_frame.size)
    first = slice(0, by_frame.offsets[1])
    rises: Sizes = peaks - sum_by(by_frame.band_index[first], by_frame.size[first], by_frame.band_count)
    return rises


def _shared_out(weights: Amounts, group: GroupIds, parts: Amounts) -> Amounts:
    """Return each row's share of its group's weight, in proportion to the parts."""
    shares = np.nan_to_num(ratio(parts, sum_by(group, parts)[group]))
    return np.asarray(np.asarray(weights)[group] * shares)


@cached
def _frames_of_nodes(run: Run) -> tuple[NodeIds, FrameIds, Sizes]:
    """Return each frame that has allocated, with its recorded node and its bytes; or else each that has live ones."""
    if profile := best_profile(profiles(run), "allocated", "frame"):
        query = f"SELECT node, frame, sum(bytes)::DOUBLE AS size FROM private.{profile.table} WHERE profile = ?"
        table = columns(run, f"{query} GROUP BY ALL", profile.id)
        return table["node"], table["frame"], np.nan_to_num(table["size"]).clip(0)
    for series in series_tracks(run):
        if by_frame := census_by_frame(run, series):
            nodes = census(unfolded(run), series).bands["node"][by_frame.bands["band"]]
            return nodes, by_frame.bands["frame"], by_frame.band_weights
    return np.zeros(0, int), np.zeros(0, int), np.zeros(0)
