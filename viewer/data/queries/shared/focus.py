"""What a selection means for a run: which track, series, samples and bands."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.census import Census, census
from viewer.data.index.groups import Grouping, bands_matching, bands_of, breakdowns, grouping
from viewer.data.index.live import bands_within
from viewer.data.index.tracks import Track, main_track, tracks
from viewer.data.run import Run
from viewer.data.selection import Range, Selection, Subject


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
    keys = sorted(offered_breakdowns(run, selection), key=lambda key: key != selection.breakdown)
    found = (census(run, series) for series, _ in keys)
    return next((series for series in found if series.records(attribute)), None)


def range_on(selection: Selection, track: int) -> Range | None:
    return selection.range if selection.range and selection.range.track == track else None


@dataclass(frozen=True)
class Samples:
    """The samples that the selection covers, and how to head the columns made from them."""

    span: slice
    heading: str
    moment: bool = False


def samples_of(run: Run, found: Census, selection: Selection) -> Samples:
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


def samples_in_range(run: Run, found: Census, selection: Selection) -> slice:
    """Whatever moment is selected."""
    return samples_of(run, found, Selection(range=selection.range)).span


def nearest(times: Array, time: float) -> int:
    after = int(np.searchsorted(times, time))
    return after - 1 if after == len(times) or (after and time - times[after - 1] <= times[after] - time) else after


def highlighted(run: Run, series: int, selection: Selection) -> Array | None:
    """The bands of the subjects and the search, or None if the selection singles out none in this series."""
    known: tuple[Subject, ...] = tuple(s for s in selection.subjects if bands_of(run, series, s) is not None)
    if known:
        return bands_within(run, series, known)
    return bands_matching(run, series, selection.search) if selection.search else None


def matching(texts: Iterable[str], search: str) -> Array:
    wanted = search.lower()
    return np.array([wanted in text.lower() for text in texts], bool)
