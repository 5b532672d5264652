"""Charts on a track's clock: their axis, reduction to columns of pixels, markers and cursors."""

from itertools import pairwise

import numpy as np

from viewer.data.analysis.database import cached_recent
from viewer.data.analysis.live.census import census
from viewer.data.analysis.live.focus import charted_grouping, samples_in_range
from viewer.data.analysis.live.groupings import Grouping, bands_of
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Range, Selection, Subject, setting
from viewer.data.analysis.timeline.events import markers
from viewer.data.arrays import Array
from viewer.data.model.track import LONG_RUN, Track
from viewer.data.run import Run
from viewer.data.time_of_day import date_after
from viewer.views.content.charts import Axis, Chart, Layer, Note
from viewer.views.content.common import Target

PIXEL_COLUMNS = 1200
_MOST_MARKERS = 200
_CLOCK_LABELS = {"wall": "", "mutator": "mutator CPU time", "cpu": "CPU time"}


def shows_time_of_day(track: Track, selection: Selection) -> bool:
    wanted = selection.display.time_of_day
    return track.zero_date is not None and (track.stop >= LONG_RUN if wanted is None else wanted)


def time_chart(track: Track, selection: Selection, y: Axis, layers: list[Layer]) -> Chart:
    """Return a chart on a track's clock, with the range and the zoom that apply to it."""
    label = _CLOCK_LABELS.get(track.clock, f"{track.counts} number (no time was recorded)")
    x = Axis(track.time_unit, *visible(track, selection), "megacycles" if track.time_unit == "megacycles" else label)
    if track.zero_date and shows_time_of_day(track, selection):
        first = date_after(track.zero_date, x.low)
        x.zero_date, x.label = track.zero_date, f"time of day from {first.day} {first:%B %Y}, {first:%Z}"
    return Chart(x, y, layers, track.id, _extent(track), selection.range_on(track.id))


def _extent(track: Track) -> tuple[float, float]:
    return track.start, track.stop if track.stop > track.start else track.start + 1


def visible(track: Track, selection: Selection) -> tuple[float, float]:
    zoom = selection.display.zoom
    return (zoom.start, zoom.stop) if zoom and zoom.track == track.id else _extent(track)


def tallest(times: Array, values: Array, low: float, high: float, *, margin: int = 1) -> Array:
    """Return the index of the largest value in each column of pixels, so that no spike vanishes.

    `margin` points beyond each edge are kept too, so that a curve runs out of the chart.
    """
    edges = np.searchsorted(times, np.linspace(low, high, PIXEL_COLUMNS + 1))
    past_the_chart = int(np.searchsorted(times, high, "right"))
    first, stop = max(int(edges[0]) - margin, 0), min(past_the_chart + margin, len(times))
    if stop - first <= PIXEL_COLUMNS:
        return np.arange(first, stop)
    last = stop - 1
    starts = np.concatenate([edges[:-1], [first, last]]).clip(first, last)
    columns = pairwise([*np.unique(starts).tolist(), stop])
    return np.array([start + int(values[start:end].argmax()) for start, end in columns])


def add_markers(run: Run, track: Track, chart: Chart) -> None:
    """Put the program's markers over a chart. A click between two selects the time between them."""
    times, texts = markers(run, track.id)
    inside = np.flatnonzero((times >= chart.x.low) & (times <= chart.x.high))
    column = (times[inside] - chart.x.low) / (chart.x.high - chart.x.low) * _MOST_MARKERS
    chart.markers = [(times[at], texts[at]) for at in inside[np.unique(column.astype(int), return_index=True)[1]]]

    def target(time: float) -> Target | None:
        if not (after := int(np.searchsorted(times, time, "right"))):
            return None
        stop = times[after] if after < len(times) else track.stop
        span = Range(track.id, float(times[after - 1]), float(stop), texts[after - 1])
        tip = f"{span.name}\n{track.when(span.start)} to {track.when(stop)}\nClick to select up to the next marker"
        return Target(tip, setting(range=span, moment=None))

    chart.marker_target = target


def mark_moment(selection: Selection, chart: Chart) -> None:
    """Put the cursor at the selected moment, if that is on the chart's clock."""
    if selection.moment and selection.moment.track == chart.track:
        chart.cursor = selection.moment.time


def add_cursors(run: Run, selection: Selection, chart: Chart, *, labelled: bool) -> None:
    """Mark the selected moment, and the moment at which the selected subject peaks."""
    mark_moment(selection, chart)
    groups = charted_grouping(run, selection) if selection.measures_live else None
    if not (selection.subjects and groups and groups.census.track == chart.track):
        return
    subject, samples = selection.subjects[-1], samples_in_range(run, groups.census, selection)
    curve = _subject_curve(run, groups.census.id, subject)
    if curve is not None and curve[samples].any():
        sample = samples.start + int(curve[samples].argmax())
        name = metadata(run).vocabulary.shorten(subject.name)
        text = f"{name}{' with callees' * _own_band_peaks_elsewhere(groups, subject, samples, sample)} at its highest"
        label, colour = (text, "quiet") if labelled else ("", "text")
        chart.notes.append(Note(groups.census.times[sample], None, label, colour))


@cached_recent
def _subject_curve(run: Run, series: int, subject: Subject) -> Array | None:
    bands = bands_of(run, series, subject)
    return None if bands is None else census(run, series).curve(bands)


def _own_band_peaks_elsewhere(groups: Grouping, subject: Subject, samples: slice, sample: int) -> bool:
    own = groups.index.get(subject.name) if groups.dimension == "procedure" and groups.census.records("node") else None
    return own is not None and bool(
        groups.curves.at(sample)[own] < groups.curves.peaks(samples.start, samples.stop)[own]
    )
