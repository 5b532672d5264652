"""Charts on a track's clock, reduced to columns of pixels."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.content import Axis, Chart, Layer
from viewer.data.index.tracks import Track
from viewer.data.queries.shared.focus import range_on
from viewer.data.selection import Selection

PIXEL_COLUMNS = 1200


def time_chart(track: Track, selection: Selection, y: Axis, layers: list[Layer]) -> Chart:
    """A chart on a track's clock, with the range and the zoom that apply to it."""
    low, high = visible(track, selection)
    x = Axis(track.time_unit, low, high, track.axis_label)
    return Chart(x, y, layers, track.id, extent(track), range_on(selection, track.id))


def extent(track: Track) -> tuple[float, float]:
    return track.start, track.stop if track.stop > track.start else track.start + 1


def visible(track: Track, selection: Selection) -> tuple[float, float]:
    zoom = selection.display.zoom
    return (zoom.start, zoom.stop) if zoom and zoom.track == track.id else extent(track)


def tallest(times: Array, values: Array, low: float, high: float, *, margin: int = 1) -> Array:
    """The index of the largest value in each pixel column, so that no spike vanishes."""
    edges = np.searchsorted(times, np.linspace(low, high, PIXEL_COLUMNS + 1))
    first, stop = max(int(edges[0]) - margin, 0), min(int(np.searchsorted(times, high, "right")) + margin, len(times))
    if stop - first <= PIXEL_COLUMNS:
        return np.arange(first, stop)
    starts = np.unique(np.clip(np.append(edges[:-1], [first, stop - 1]), first, stop - 1)).tolist()
    stops = [*starts[1:], stop]
    return np.array([a + int(values[a:b].argmax()) for a, b in zip(starts, stops, strict=True)])
