"""Stepping from one pause to another, by time or by length."""

from dataclasses import dataclass, replace

import numpy as np

from viewer.data.analysis.metadata import current_track
from viewer.data.analysis.pauses.stops import PauseFilter, pauses, shown_pauses
from viewer.data.analysis.selection import Moment, Range, Selection
from viewer.data.array_types import Counts, Durations, Mask, Times
from viewer.data.run import Run


@dataclass
class PauseSteps:
    """The pauses that a selection shows. It holds all that it needs, so a step asks the run nothing."""

    track: int
    start: Times
    duration: Durations
    number: Counts
    shown: Mask

    def in_time(self, selection: Selection, *, forwards: bool) -> Selection:
        """Select the pause after or before the selected pause or moment."""
        rows, moment, current = np.flatnonzero(self.shown), selection.moment_on(self.track), self._current(selection)
        if current is not None:
            rows = rows[rows > current] if forwards else rows[rows < current]
        elif moment:
            rows = rows[(self.start[rows] >= moment.time) == forwards]
        return self._select(selection, int(rows[0 if forwards else -1])) if len(rows) else selection

    def by_length(self, selection: Selection, *, shorter: bool) -> Selection:
        """Select the longest pause, or the next down or up the ranking. Equal pauses rank by time."""
        rows, current = np.flatnonzero(self.shown & ~np.isnan(self.duration)), self._current(selection)
        if current is not None and not np.isnan(length := self.duration[current]):
            ranks_lower = (self.duration[rows] < length) | ((self.duration[rows] == length) & (rows > current))
            rows = rows[ranks_lower] if shorter else rows[~ranks_lower & (rows != current)][::-1]
        if not len(rows):
            return selection
        lengths = self.duration[rows]
        next_in_rank = lengths.argmax() if shorter or current is None else lengths.argmin()
        return self._select(selection, int(rows[next_in_rank]))

    def _current(self, selection: Selection) -> int | None:
        moment = selection.moment_on(self.track)
        if not moment or moment.pause is None:
            return None
        rows = np.flatnonzero(self.number == moment.pause)
        return int(rows[0]) if len(rows) else None

    def _select(self, selection: Selection, row: int) -> Selection:
        return selecting_pause(selection, Moment(self.track, float(self.start[row]), int(self.number[row])))


def selecting_pause(selection: Selection, pause: Moment) -> Selection:
    """Return the selection with this pause. If the charts are zoomed in elsewhere, they move to it."""
    zoom = selection.display.zoom
    if zoom and zoom.track == pause.track and not zoom.start <= pause.time <= zoom.stop:
        half = (zoom.stop - zoom.start) / 2
        selection = selection.showing(zoom=Range(zoom.track, pause.time - half, pause.time + half))
    return replace(selection, moment=pause)


def pause_steps(run: Run, selection: Selection) -> PauseSteps | None:
    track = current_track(run, selection)
    if not (track and track.pauses):
        return None
    stops, shown = pauses(run, track.id), shown_pauses(run, PauseFilter.of(selection, track.id))
    return PauseSteps(track.id, stops.start, stops["duration"], stops["number"], shown)
