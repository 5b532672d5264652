"""A row for each process, runtime or appended run, each on its own clock at the current one's scale."""

from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached
from viewer.data.analysis.metadata import current_track, tracks
from viewer.data.analysis.pauses.stops import PauseFilter, counted_pauses, pauses
from viewer.data.analysis.selection import Change, Selection
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Choice, Content, Switch
from viewer.views.content.charts import Axis, Chart, Layer, RowLabel
from viewer.views.content.common import Target
from viewer.views.time_axis import tallest, visible
from viewer.views.tracks.rows import ROW_HEIGHT

_MOST_ROWS = 5
_MOST_LISTED = 200
_TICK_TOP, _TICK_BOTTOM = 0.2, 0.75  # in levels, below the top of the row


@cached
def _busiest_first(run: Run) -> list[Track]:
    with_rows = [track for track in tracks(run).values() if track.pauses or track.periods]
    return sorted(with_rows, key=lambda track: -track.pauses)


def _go_to(track: Track) -> Change:
    return lambda selection: replace(selection.cleared(), track=track.id, search=selection.search)


def track_switch(run: Run, selection: Selection) -> Switch:
    current = current_track(run, selection)
    listed = sorted(_busiest_first(run)[:_MOST_LISTED], key=lambda track: track.id)
    choices = [Choice(track.name, track is current, _go_to(track)) for track in listed]
    return Switch("Process", choices, inline_limit=0)


def has_several(run: Run) -> bool:
    return len(_busiest_first(run)) > 1


def process_rows(run: Run, current: Track, selection: Selection) -> Content:
    shown = _shown_tracks(run, current)
    low, high = visible(current, selection)
    layers, labels = [], []
    for level, track in enumerate(shown):
        layers += _row_layers(run, track, current, level, (low, high))
        labels.append(_row_label(run, track, current, level))

    def target(_x: float, y: float, _reach: float) -> Target:
        level = min(max(int(-y), 0), len(shown) - 1)
        return labels[level].target

    x_axis, y_axis = Axis(current.time_unit, low, high), Axis("count", -len(shown), 0)
    chart = Chart(x_axis, y_axis, layers, row_labels=labels, target=target, caption="Processes")
    chart.levels, chart.level_height = len(shown), ROW_HEIGHT
    return Content("processes", "Processes", chart=chart)


def _shown_tracks(run: Run, current: Track) -> list[Track]:
    """Return the busiest tracks in the order of their ids. The current one is always among them."""
    shown = _busiest_first(run)[:_MOST_ROWS]
    if current not in shown:
        shown = [*shown[: _MOST_ROWS - 1], current]
    return sorted(shown, key=lambda track: track.id)


def _row_layers(run: Run, track: Track, current: Track, level: int, in_view: tuple[float, float]) -> list[Layer]:
    """Return a box for the time in which a track ran, and a tick for each of its pauses."""
    if track.time_unit == current.time_unit:
        starts = pauses(run, track.id).start
        left, right = track.start, track.stop
    else:  # It cannot share the axis, so it is only there to be clicked.
        starts = np.zeros(0)
        left, right = in_view
    ground, ink = ("selected", "major") if track is current else ("track", "other")
    top = np.array([-level])
    box = Layer("boxes", ground, x=np.array([left]), x2=np.array([right]), y=top, base=top - 1)
    drawn = starts[tallest(starts, starts, *in_view, margin=0)]
    tops = np.full(len(drawn), -level)
    ticks = Layer("bars", ink, x=drawn, y=tops - _TICK_TOP, base=tops - _TICK_BOTTOM)
    return [box, ticks]


def _row_label(run: Run, track: Track, current: Track, level: int) -> RowLabel:
    if track.pauses:
        count = units.plural(counted_pauses(run, PauseFilter(track.id)).sum(), "pause")
    else:
        count = units.plural(track.periods, "period")
    target = Target(f"{track.name}\n{count}, to {track.when(track.stop)}", _go_to(track))
    return RowLabel(track.name, figures=[(None, count)], target=target, level=level, selected=track is current)
