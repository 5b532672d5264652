"""What a selection means for a run: which track, series, samples and bands."""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.content import Axis, Chart, Layer
from viewer.data.index.about import Track, main_track, tracks
from viewer.data.index.census import Census, census
from viewer.data.index.groups import Grouping, bands_matching, bands_of, breakdowns, grouping
from viewer.data.index.live import bands_within
from viewer.data.run import Run
from viewer.data.selection import Range, Selection, Subject

PIXEL_COLUMNS = 1200


def current_track(run: Run, selection: Selection) -> Track | None:
    return main_track(run) if selection.track not in tracks(run) else tracks(run)[selection.track]


def offered_breakdowns(run: Run, selection: Selection) -> list[tuple[int, str]]:
    track = current_track(run, selection)
    return breakdowns(run, track.id if track else None)


def shown_grouping(run: Run, selection: Selection) -> Grouping | None:
    """The breakdown that was asked for, or else the first that can show the latest subject."""
    offered = offered_breakdowns(run, selection)
    if selection.breakdown in offered:
        return grouping(run, *selection.breakdown)
    for subject in reversed((*selection.drill, *selection.subjects)):
        able = [key for key in offered if bands_of(run, key[0], subject) is not None]
        if able:
            facet = "procedure" if subject.facet == "node" else subject.facet
            return grouping(
                run, *next((key for key in able if key[1] == facet and subject in selection.subjects), able[0])
            )
    return grouping(run, *offered[0]) if offered else None


def axis_track(run: Run, selection: Selection) -> Track | None:
    """The clock that a typed range is on: the pauses', or with none the census's."""
    track, shown = current_track(run, selection), shown_grouping(run, selection)
    if shown and not (track and (track.pauses or track.periods)):
        track = tracks(run)[shown.census.track]
    return track if track and track.stop > track.start else None


def series_with(run: Run, selection: Selection, attribute: str) -> Census | None:
    """The series that records an attribute, the shown one first."""
    keys = [selection.breakdown, *offered_breakdowns(run, selection)]
    found = (census(run, key[0]) for key in keys if key in offered_breakdowns(run, selection) and key)
    return next((series for series in found if series.records(attribute)), None)


def range_on(selection: Selection, track: int) -> Range | None:
    return selection.range if selection.range and selection.range.track == track else None


@dataclass(frozen=True)
class Samples:
    """The samples that the selection covers, and how to head the columns made from them."""

    span: slice
    heading: str
    moment: bool = False


def samples_of(found: Census, selection: Selection, run: Run) -> Samples:
    times, track = found.times, tracks(run)[found.track]
    moment, chosen = selection.moment, range_on(selection, found.track)
    if moment and moment.track == found.track:
        sample = nearest(times, moment.time)
        return Samples(slice(sample, sample + 1), f"at {track.when(times[sample])}", moment=True)
    if not chosen:
        return Samples(slice(0, len(times)), "whole run")
    first, stop = int(np.searchsorted(times, chosen.start)), int(np.searchsorted(times, chosen.stop, "right"))
    if first < stop:
        return Samples(slice(first, stop), "in range")
    sample = nearest(times, (chosen.start + chosen.stop) / 2)
    return Samples(slice(sample, sample + 1), f"~ nearest, at {track.when(times[sample])}")


def nearest(times: Array, time: float) -> int:
    after = int(np.searchsorted(times, time))
    return after - 1 if after == len(times) or (after and time - times[after - 1] <= times[after] - time) else after


def highlighted(run: Run, series: int, selection: Selection) -> Array | None:
    """The bands of the subjects and the search, or None if the selection singles out none in this series."""
    known: tuple[Subject, ...] = tuple(s for s in selection.subjects if bands_of(run, series, s) is not None)
    if known:
        return bands_within(run, series, known)
    return bands_matching(run, series, selection.search) if selection.search else None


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
