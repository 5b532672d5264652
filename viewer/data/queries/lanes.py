"""A lane for each process, runtime or appended run. Each has its own zero, so they share a scale but no moment."""

import numpy as np

from viewer.data import units
from viewer.data.content import Axis, Chart, Choice, Column, Content, Layer, Switch, Table, Target
from viewer.data.index.about import Track, tracks
from viewer.data.index.access import kept
from viewer.data.index.pauses import pauses
from viewer.data.queries.focus import current_track, extent, tallest
from viewer.data.run import Run
from viewer.data.selection import Change, Selection

_MOST_LANES = 6
_MOST_LISTED = 200


@kept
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
    longest = {
        unit: max(extent(t)[1] - t.start for t in shown if t.time_unit == unit) for unit in {t.time_unit for t in shown}
    }
    layers = []
    for level, track in enumerate(shown):
        found, scale, active = pauses(run, track.id), longest[track.time_unit], track == current
        drawn = tallest(found.start, found.start, *extent(track), margin=0)[
            :: max(len(found) // 300, 1) if len(found) < 1200 else 4
        ]
        left, top, base, right = [
            np.array([value], float) for value in (0, -level, -level - 1, (extent(track)[1] - track.start) / scale)
        ]
        layers.append(Layer("boxes", "selected" if active else "track", left, top, base, right))
        x = (found.start[drawn] - track.start) / scale
        layers.append(
            Layer(
                "sticks",
                "accent" if active else "census",
                x,
                np.full(len(x), -level - 0.25),
                np.full(len(x), -level - 0.75),
            )
        )

    def target(row: int) -> Target:
        track = shown[min(max(row, 0), len(shown) - 1)]
        return Target(
            f"{track.name}\n{units.plural(track.pauses, 'pause')}, to {track.when(track.stop)}", _to_track(track)
        )

    chart = Chart(
        Axis("share", 0, 1),
        Axis("count", -len(shown), 0),
        layers,
        target=lambda x, y, _: target(int(-y)),
        height=len(shown),
    )
    side = Table(
        [
            Column("Lane", "text", [t.name for t in shown]),
            Column("Pauses", "count", np.array([t.pauses for t in shown], float)),
        ]
    )
    side.target, side.selected = target, shown.index(current)
    return Content("tracks", "Lanes", chart=chart, side=side)
