"""Each pause's length against the bytes that it copied."""

import numpy as np

from viewer.data import units
from viewer.data.content import Axis, Chart, Column, Content, Layer, Table, Target
from viewer.data.index.pauses import pauses
from viewer.data.index.tracks import Track
from viewer.data.queries.shared.pause_groups import timed_by_kind
from viewer.data.queries.statistics import lacking, pause_content
from viewer.data.run import Run
from viewer.data.selection import Moment, Selection, setting

_GRID = (300, 100)


def size_column(run: Run, track: Track) -> str | None:
    """What a collection's length can be set against."""
    return next((name for name in ("copied", "live", "before") if pauses(run, track.id).records(name)), None)


def against_size(run: Run, selection: Selection) -> Content:
    track, content = pause_content(run, selection, "copied")
    if track is None:
        return content
    found, name = pauses(run, track.id), size_column(run, track)
    sizes, durations = found[name or "copied"], found["duration"]
    groups = [(key, rows[~np.isnan(sizes[rows])]) for key, rows in timed_by_kind(run, track, selection)]
    rows = np.concatenate([np.zeros(0, int), *(rows for _, rows in groups)])
    if not len(rows):
        return lacking(content, "sizes and times")
    most, longest = max(float(sizes[rows].max()), 1), max(float(durations[rows].max()), 1e-9)
    layers, drawn = [], []
    for key, own in groups:
        # One point for each cell of a fine grid: more would only cover each other.
        grid = np.full((_GRID[0] + 1, _GRID[1] + 1), -1)
        grid[
            (sizes[own].clip(0) / most * _GRID[0]).astype(int),
            (durations[own].clip(0) / longest * _GRID[1]).astype(int),
        ] = own
        drawn.append(kept := grid[grid >= 0])
        layers.append(Layer("points", key.colour or 0, sizes[kept].astype(float), durations[kept]))
    points, numbers = np.concatenate(drawn), found["number"]

    def target(x: float, y: float, _reach: float) -> Target:
        row = points[np.hypot((sizes[points] - x) / most * 4, (durations[points] - y) / longest).argmin()]
        tip = f"{units.exact(durations[row], track.pause_unit)}\n{name}: {units.exact(sizes[row], track.size_unit)}"
        return Target(tip, setting(moment=Moment(track.id, float(found.start[row]), int(numbers[row]))))

    content.chart = Chart(
        Axis(track.size_unit, 0, most * 1.02, name or ""), Axis(track.pause_unit, 0, longest), layers, target=target
    )
    content.keys = [key for key, _ in groups]
    content.rows = lambda: Table(
        [
            Column(name or "", track.size_unit, sizes[np.sort(rows)].astype(float)),
            Column("Pause", track.pause_unit, durations[np.sort(rows)]),
        ]
    )
    return content
