"""A lane for each process, runtime or appended run, each on its own clock at the chosen one's scale."""

import numpy as np

from viewer.data import units
from viewer.data.content import Axis, Chart, Choice, Column, Content, Layer, Switch, Table, Target
from viewer.data.index.cache import cached
from viewer.data.index.pauses import pauses
from viewer.data.index.tracks import Track, tracks
from viewer.data.queries.shared.focus import current_track
from viewer.data.queries.shared.time_axis import tallest, visible
from viewer.data.run import Run
from viewer.data.selection import Change, Selection

_MOST_LANES = 5
_LANE_HEIGHT = 13
_MOST_LISTED = 200


@cached
def _lanes(run: Run) -> list[Track]:
    """The busiest first."""
    return sorted((t for t in tracks(run).values() if t.pauses or t.periods), key=lambda t: -t.pauses)


def _to_track(track: Track) -> Change:
    return lambda s: Selection(track=track.id, search=s.search, display=s.cleared().display)


def track_switch(run: Run, selection: Selection) -> Switch:
    current, listed = current_track(run, selection), sorted(_lanes(run)[:_MOST_LISTED], key=lambda track: track.id)
    return Switch("Lane", [Choice(track.name, track == current, _to_track(track)) for track in listed], seats=0)


def track_lanes(run: Run, selection: Selection) -> Content:
    current, lanes = current_track(run, selection), _lanes(run)
    if len(lanes) < 2 or current is None:
        return Content("tracks", "Lanes")
    shown = lanes[:_MOST_LANES] if current in lanes[:_MOST_LANES] else [*lanes[: _MOST_LANES - 1], current]
    shown.sort(key=lambda track: track.id)
    low, high = visible(current, selection)
    layers = []
    for level, track in enumerate(shown):
        start, active = pauses(run, track.id).start, track == current
        left, top, base, right = (np.array([at], float) for at in (track.start, -level, -level - 1, track.stop))
        if track.time_unit != current.time_unit:  # It cannot share the axis, so it is only there to be clicked.
            left, right, start = np.array([low]), np.array([high]), start[:0]
        layers.append(Layer("boxes", "selected" if active else "track", left, top, base, right))
        x = start[tallest(start, start, low, high, margin=0)]
        top, base = np.full(len(x), -level - 0.2), np.full(len(x), -level - 0.75)
        layers.append(Layer("sticks", "accent" if active else "census", x, top, base))

    def target(row: int) -> Target:
        track = shown[min(max(row, 0), len(shown) - 1)]
        return Target(
            f"{track.name}\n{units.plural(track.pauses, 'pause')}, to {track.when(track.stop)}", _to_track(track)
        )

    chart = Chart(Axis(current.time_unit, low, high), Axis("count", -len(shown), 0), layers, height=len(shown))
    chart.target, chart.level_height = lambda x, y, _: target(int(-y)), _LANE_HEIGHT
    side = Table(
        [
            Column("Lane", "text", [t.name for t in shown]),
            Column("Pauses", "count", np.array([t.pauses for t in shown], float)),
        ]
    )
    side.target, side.selected = target, shown.index(current)
    return Content("tracks", "Lanes", chart=chart, side=side)
