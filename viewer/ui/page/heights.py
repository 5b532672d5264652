"""How the window's height is shared. It depends on the run and the size, and never on the views that are chosen."""

from typing import NamedTuple

from viewer.ui.widgets.track_labels import LINE_HEIGHT
from viewer.views.content import Content

#: Pixels that each part needs: for a plot of 170, for six lines of statistics, and for eight rows.
TOP_CHART, PAUSES, TABLES = 200, 125, 253
_FIRST_TRACK = 48
#: How the parts share what is left.
_WEIGHTS = {"upper": 44, "pauses": 20, "tables": 36}
_TOP_CHART_SHARE = 0.25  # of what it and the tracks have to spare
_TRACK_PADDING = 3
_LINE_TRACK = 44
_TALL_LINE_TRACK = 60
_MOST_LEVELS = 12


def part_heights(height: int, *, top_chart: bool, pauses: bool, tables: bool, tracks: int) -> dict[str, int]:
    """Return the heights of the top chart with its tracks, of the pauses and of the tables. An absent one gets 0."""
    upper = TOP_CHART + _FIRST_TRACK if top_chart else min(tracks, height // 4)
    needs = {"upper": upper, "pauses": PAUSES * pauses, "tables": TABLES * tables}
    spare = height - sum(needs.values())
    if spare < 0:  # The top chart gives way first, since it is as good when a little lower.
        needs["upper"] -= min(-spare, _FIRST_TRACK * top_chart)
        return {part: need * height // sum(needs.values()) for part, need in needs.items()}
    weights = {"upper": _WEIGHTS["upper"] * top_chart, "tables": _WEIGHTS["tables"] * tables}
    weights["pauses"] = (_WEIGHTS["pauses"] + _WEIGHTS["upper"] * (not top_chart)) * pauses
    return {part: need + spare * weights[part] // (sum(weights.values()) or 1) for part, need in needs.items()}


class TrackNeed(NamedTuple):
    """The heights at which a track can still be read, and at which it is comfortable."""

    least: int
    wanted: int


def track_need(content: Content, dragged_to: int | None = None) -> TrackNeed:
    assert content.chart is not None
    chart = content.chart
    if dragged_to:
        return TrackNeed(dragged_to, dragged_to)
    if chart.levels:
        least = chart.level_height * min(chart.levels, 3) + _TRACK_PADDING
        wanted = (chart.level_height + 2) * min(chart.levels, _MOST_LEVELS) + _TRACK_PADDING
        return TrackNeed(least, wanted)
    return TrackNeed(_LINE_TRACK, max(LINE_HEIGHT * len(chart.row_labels) + 6, _TALL_LINE_TRACK))


def height_for_tracks(upper: int, *, top_chart: bool) -> int:
    """Return how much of the height over the pauses the tracks may have."""
    if not top_chart:
        return upper
    return _FIRST_TRACK + int(max(upper - TOP_CHART - _FIRST_TRACK, 0) * (1 - _TOP_CHART_SHARE))


def track_heights(needs: dict[str, TrackNeed], available: int, gap: int) -> dict[str, int]:
    """Return the height of each track. Each gets its least, room or not, and the upper ones share what is left."""
    left = max(available - sum(need.least + gap for need in needs.values()), 0)
    heights = {}
    for key, need in needs.items():
        more = min(need.wanted - need.least, left)
        heights[key] = need.least + more
        left -= more
    return heights
