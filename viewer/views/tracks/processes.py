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


@cached
def _busiest_first(run: Run) -> list[Track]:
    return sorted((t for t in tracks(run).values() if t.pauses or t.periods), key=lambda track: -track.pauses)


def _go_to(track: Track) -> Change:
    return lambda selection: replace(selection.cleared(), track=track.id, search=selection.search)


def track_switch(run: Run, selection: Selection) -> Switch:
    current, listed = current_track(run, selection), sorted(_busiest_first(run)[:_MOST_LISTED], key=lambda t: t.id)
    return Switch("Process", [Choice(track.name, track is current, _go_to(track)) for track in listed], inline_limit=0)


def has_several(run: Run) -> bool:
    return len(_busiest_first(run)) > 1


def process_rows(run: Run, current: Track, selection: Selection) -> Content:
    shown = _busiest_first(run)[:_MOST_ROWS]
    shown = sorted(shown if current in shown else [*shown[: _MOST_ROWS - 1], current], key=lambda track: track.id)
    (low, high), layers, labels = visible(current, selection), [], []
    for level, track in enumerate(shown):
        start, left, right = pauses(run, track.id).start, track.start, track.stop
        if track.time_unit != current.time_unit:  # It cannot share the axis, so it is only there to be clicked.
            start, left, right = start[:0], low, high
        ground, ink = ("selected", "major") if track is current else ("track", "other")
        layers.append(
            Layer("boxes", ground, np.array([left]), np.array([-level]), np.array([-level - 1]), np.array([right]))
        )
        x = start[tallest(start, start, low, high, margin=0)]
        layers.append(Layer("bars", ink, x, np.full(len(x), -level - 0.2), np.full(len(x), -level - 0.75)))
        count = units.plural(counted_pauses(run, PauseFilter(track.id)).sum(), "pause")
        count = count if track.pauses else units.plural(track.periods, "period")
        target = Target(f"{track.name}\n{count}, to {track.when(track.stop)}", _go_to(track))
        labels.append(RowLabel(track.name, [(None, count)], target, level, selected=track is current))
    chart = Chart(Axis(current.time_unit, low, high), Axis("count", -len(shown), 0), layers, row_labels=labels)
    chart.levels, chart.level_height, chart.caption = len(shown), ROW_HEIGHT, "Processes"
    chart.target = lambda x, y, _: labels[min(max(int(-y), 0), len(shown) - 1)].target
    return Content("processes", "Processes", chart=chart)
