"""What is drawn over every chart on a clock: markers, the cursor, and the moment of the subject's peak."""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.content import Chart, Note, Target
from viewer.data.index.access import columns
from viewer.data.index.cache import cached, cached_recent
from viewer.data.index.census import census
from viewer.data.index.colours import colours
from viewer.data.index.groups import Grouping, bands_of
from viewer.data.index.tracks import Track
from viewer.data.queries.shared.focus import samples_in_range, shown_grouping
from viewer.data.queries.shared.time_axis import PIXEL_COLUMNS
from viewer.data.run import Run
from viewer.data.selection import Range, Selection, Subject, setting

_MOST_MARKERS = 200


class Markers(NamedTuple):
    times: Array
    texts: Array


@cached
def markers(run: Run, track: int) -> Markers:
    found = columns(run, "SELECT time, text FROM private.markers WHERE track = ? ORDER BY time", track)
    return Markers(found["time"], found["text"])


def add_markers(run: Run, track: Track, chart: Chart) -> None:
    times, texts = markers(run, track.id)
    inside = np.flatnonzero((times >= chart.x.low) & (times <= chart.x.high))
    column = (times[inside] - chart.x.low) / (chart.x.high - chart.x.low) * min(PIXEL_COLUMNS, _MOST_MARKERS)
    chart.markers = [(times[at], texts[at]) for at in inside[np.unique(column.astype(int), return_index=True)[1]]]

    def stretch(time: float) -> Target | None:
        """From the marker before this time to the next."""
        after = int(np.searchsorted(times, time, "right"))
        if not after:
            return None
        stop = times[after] if after < len(times) else track.stop
        chosen = Range(track.id, float(times[after - 1]), float(stop), texts[after - 1])
        tip = f"{chosen.name}\n{track.when(chosen.start)} to {track.when(stop)}\nClick to select up to the next marker"
        return Target(tip, setting(range=chosen, moment=None))

    chart.marker_target = stretch


@cached_recent
def _subject_curve(run: Run, series: int, subject: Subject) -> Array | None:
    bands = bands_of(run, series, subject)
    return None if bands is None else census(run, series).curve(bands)


def add_cursors(run: Run, selection: Selection, chart: Chart, *, labelled: bool) -> None:
    if selection.moment and selection.moment.track == chart.track:
        chart.cursor = selection.moment.time
    shown = shown_grouping(run, selection)
    if not (selection.subjects and shown and shown.census.track == chart.track):
        return
    subject = selection.subjects[-1]
    curve = _subject_curve(run, shown.census.id, subject)
    span = samples_in_range(run, shown.census, selection)
    if curve is not None and curve[span].any():
        sample = span.start + int(curve[span].argmax())
        text = f"peak of {subject.name}{_qualifier(shown, subject, span, sample)}" if labelled else ""
        chart.notes.append(
            Note(shown.census.times[sample], None, text, colours(run).get(subject.name, "text") if labelled else "text")
        )


def _qualifier(shown: Grouping, subject: Subject, span: slice, sample: int) -> str:
    """Said where the subject's own band peaks at another moment."""
    own = shown.index.get(subject.name) if shown.facet == "procedure" and shown.census.records("node") else None
    elsewhere = own is not None and shown.curves.at(sample)[own] < shown.curves.peaks(span.start, span.stop)[own]
    return " with callees" if elsewhere else ""
