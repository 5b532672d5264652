"""A row for each process, runtime or appended run, each on its own clock at the current one's scale."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached
from viewer.data.analysis.metadata import current_track, tracks
from viewer.data.analysis.pauses import pauses
from viewer.data.analysis.selection import Change, Selection
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Axis, Chart, Choice, Column, Content, Layer, Switch, Table, Target
from viewer.views.time_axis import tallest, visible

_MOST_ROWS = 5
_ROW_HEIGHT = 13  # pixels
_MOST_LISTED = 200


@cached
def _busiest_first(run: Run) -> list[Track]:
    return sorted((t for t in tracks(run).values() if t.pauses or t.periods), key=lambda track: -track.pauses)


def _go_to(track: Track) -> Change:
    return lambda selection: Selection(track=track.id, search=selection.search, display=selection.cleared().display)


def track_switch(run: Run, selection: Selection) -> Switch:
    current, listed = current_track(run, selection), sorted(_busiest_first(run)[:_MOST_LISTED], key=lambda t: t.id)
    return Switch("Lane", [Choice(track.name, track is current, _go_to(track)) for track in listed], inline_limit=0)


def track_rows(run: Run, selection: Selection) -> Content:
    current, shown = current_track(run, selection), _busiest_first(run)[:_MOST_ROWS]
    if len(shown) < 2 or current is None:
        return Content("tracks", "Lanes")
    shown = sorted(shown if current in shown else [*shown[: _MOST_ROWS - 1], current], key=lambda track: track.id)
    (low, high), layers = visible(current, selection), []
    for level, track in enumerate(shown):
        start, left, right = pauses(run, track.id).start, track.start, track.stop
        if track.time_unit != current.time_unit:  # It cannot share the axis, so it is only there to be clicked.
            start, left, right = start[:0], low, high
        ground, ink = ("selected", "accent") if track is current else ("track", "census")
        layers.append(
            Layer("boxes", ground, np.array([left]), np.array([-level]), np.array([-level - 1]), np.array([right]))
        )
        x = start[tallest(start, start, low, high, margin=0)]
        layers.append(Layer("bars", ink, x, np.full(len(x), -level - 0.2), np.full(len(x), -level - 0.75)))

    def target(row: int) -> Target:
        track = shown[min(max(row, 0), len(shown) - 1)]
        return Target(
            f"{track.name}\n{units.plural(track.pauses, 'pause')}, to {track.when(track.stop)}", _go_to(track)
        )

    chart = Chart(Axis(current.time_unit, low, high), Axis("count", -len(shown), 0), layers, height=len(shown))
    chart.target, chart.level_height = lambda x, y, _: target(int(-y)), _ROW_HEIGHT
    counts = Column("pauses", "Pauses", "count", np.array([track.pauses for track in shown], float))
    side = Table(
        [Column("name", "Lane", "text", [t.name for t in shown]), counts], selected=shown.index(current), target=target
    )
    return Content("tracks", "Lanes", chart=chart, side=side)
