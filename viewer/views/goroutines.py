"""The table of goroutines: how many stand at each stack, what they wait for, and who started them."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.goroutines import GoroutineCensus, GoroutineFrame, GoroutineGroup, goroutine_census
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.names import matches, short_source
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.code import LONGEST_PATH
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Table
from viewer.views.cost_columns import row_tip

_ABOUT_STACKS = "Their share of the stacks that the trace or MemStats measured, and at least 2 KiB for each."
_ABOUT_GROWTH = "The change in their number since the first of these profiles."
_ABOUT_CREATORS = "The go statement. Only a profile saved with debug=2 records it."
_FRAMES_IN_A_TIP = 16


def goroutines(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    if not (census := goroutine_census(run, track.id if track else None)):
        return Content("goroutines", "Goroutines", hint=Advice("No goroutine profile was opened with this run."))
    first, last = _selected_profiles(census, selection)
    groups = census.groups
    stacks = [" > ".join(frame.name for frame in reversed(group.frames[:LONGEST_PATH])) for group in groups]
    counts = np.array([group.counts[last] for group in groups])
    growth = counts - np.array([group.counts[first] for group in groups])
    sizes = np.array([group.stack_sizes[last] for group in groups])
    waits = np.array([group.longest_waits[last] for group in groups])
    shorten, has_course = metadata(run).vocabulary.shorten, last > first
    creators = [group.created_by for group in groups]
    starts, has_creators = [call and short_source(call.place) for call in creators], any(creators)
    columns = [
        Column("waits_in", "Waits in", "text", [_with_place(group.waits_in) for group in groups], shorten=shorten),
        Column("state", "For", "text", [group.state for group in groups]),
        Column("count", "Count", "count", counts),
        Column("growth", "Growth", "count", growth, signed=True, shown=has_course, help=_ABOUT_GROWTH),
        Column("stack_size", "Stacks", "bytes", sizes, marks=["~ "] * len(groups), help=_ABOUT_STACKS),
        Column("longest_wait", "Longest wait", "seconds", waits, shown=not np.isnan(waits).all()),
        Column("started_at", "Started at", "text", starts, shown=has_creators, help=_ABOUT_CREATORS),
        Column("started_by", "Started by", "text", [call and call.name for call in creators], shown=False),
        Column("stack", "Stack", "text", stacks, shown=False),
    ]
    if len(census.labels) > 1 and not has_creators:  # A pane has no room for both.
        columns.append(Column("trend", "Over the run", "trend", [group.counts for group in groups]))
    included = matches([_described(group) for group in groups], selection.search)
    table = Table(columns, included, zero_cost=(counts == 0) & (growth == 0), sort="count", has_short_names=True)
    table.target = lambda row: Target(row_tip(run, table, row, _described(groups[row], _FRAMES_IN_A_TIP)))
    subtitle = f"{counts.sum():,.0f} in {census.labels[last]}"
    if len(census.labels) > 1:
        subtitle += f", profile {last + 1} of {len(census.labels)}"
    return Content("goroutines", "Goroutines", units.printable(subtitle), table)


def _selected_profiles(census: GoroutineCensus, selection: Selection) -> tuple[int, int]:
    """Return the first and the last profile of the selected range, or those up to the one nearest the cursor."""
    first, last = 0, len(census.times) - 1
    if np.isnan(census.times).any():
        return first, last
    if span := selection.range_on(census.track):
        last = max(int(np.searchsorted(census.times, span.stop, "right")) - 1, 0)
        first = min(int(np.searchsorted(census.times, span.start)), last)
    if moment := selection.moment_on(census.track):
        last = int(np.abs(census.times - moment.time).argmin())
    return min(first, last), last


def _with_place(call: GoroutineFrame) -> str:
    place = short_source(call.place)
    return f"{call.name} ({place})" if place else call.name


def _described(group: GoroutineGroup, most_frames: int | None = None) -> str:
    """Return a group's state, its stack with a frame to a line, and the statement that started it."""
    lines = [group.state, *map(_with_place, group.frames[:most_frames])]
    if most_frames and len(group.frames) > most_frames:
        lines.append("…")
    if group.created_by:
        lines.append(f"started by {_with_place(group.created_by)}")
    return "\n".join(filter(None, lines))
