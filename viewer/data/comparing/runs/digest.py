"""All that a table of runs needs of one run. It is small, so fifty runs need no fifty open databases."""

import os
import shlex
from pathlib import PurePath

import msgspec
import numpy as np

from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.live.heap import has_samples, heap_samples
from viewer.data.analysis.losses import all_losses
from viewer.data.analysis.metadata import main_track, metadata, origin_text, tracks
from viewer.data.analysis.metric import Metric
from viewer.data.analysis.pauses.stalls import stalls
from viewer.data.analysis.pauses.stops import PauseFilter, counted_pauses, has_timed_pauses, pauses
from viewer.data.analysis.source_names import source_names_to_keep
from viewer.data.array_types import Sizes, Times
from viewer.data.comparing.endings import Exit, exit_of
from viewer.data.model.track import Track
from viewer.data.reading.text import path_text
from viewer.data.run import Run

#: What memory over time can be drawn from, the nearest to what the machine must have first.
MEMORY_MEASURES = ("reserved", "resident", "used", "live", "census")
_POINTS = 250  # of a curve
_FIRST_TAIL = 0.75  # The shortest quarter of the pauses would only stretch the scale.


class ReducedCurve(msgspec.Struct):
    """A line for a chart, cut down to few points."""

    x: list[float]
    y: list[float]
    x_unit: str
    y_unit: str
    clock: str = ""


class Digest(msgspec.Struct):
    """The flags, the key figures and a few small curves of one run."""

    path: str  # as it was named
    error: str = ""  # why it cannot be read; it then has nothing else
    files: list[str] = []  # their real paths
    about: dict[str, str] = {}  # its metadata
    flags: list[str] = []  # that tune the runtime, or that --vary gave
    losses: list[str] = []
    exit: Exit = Exit()
    metrics: dict[str, Metric] = {}
    percentiles: ReducedCurve | None = None  # of pauses: 0 to 1, against their length
    memory: dict[str, ReducedCurve] = {}
    origin: str = ""  # This and the next are for saving it.
    source_names: list[str] = []

    @property
    def identity(self) -> tuple[str, ...]:
        """The same for every name of one execution."""
        return tuple(self.files or [self.path])

    @property
    def cause(self) -> str:
        return self.error.removeprefix(f"{PurePath(self.path)}: ")

    @property
    def exit_status(self) -> int:
        return self.exit.status


def digest(run: Run, path: str) -> Digest:
    about, track = metadata(run), main_track(run)
    return Digest(
        path,
        files=sorted(path_text(os.path.realpath(path)) for path in about.paths),
        about=about.values,
        flags=tuning_flags(run),
        losses=all_losses(run),
        exit=exit_of(run),
        metrics=key_metrics(run),
        percentiles=_percentiles(run, track) if track and has_timed_pauses(run, track) else None,
        memory=_memory(run, track),
        origin=origin_text(run),
        source_names=source_names_to_keep(run),
    )


def tuning_flags(run: Run) -> list[str]:
    values = metadata(run).values
    try:
        flags = shlex.split(values.get("flags", ""))
    except ValueError:  # Not every runtime quotes them.
        flags = values["flags"].split()
    return flags + [flag for flag in values.get("varied_flags", "").split() if flag not in flags]


def _percentiles(run: Run, track: Track) -> ReducedCurve | None:
    """Return ever more points towards the longest pause, since the tail is what matters. Stalls count too."""
    durations = pauses(run, track.id)["duration"][counted_pauses(run, PauseFilter(track.id))]
    stalled = stalls(run, track.id)
    durations = np.concatenate([durations, stalled.lengths[~stalled.is_sum]])
    if not len(durations := durations[~np.isnan(durations)]):
        return None
    # The longest of n pauses stands at 1 - 1/n, the last share that they can tell apart.
    count = len(durations)
    shares = np.unique(1 - np.geomspace(max(_FIRST_TAIL, 1 / count), 1 / count, _POINTS))
    lengths = np.quantile(durations, np.minimum(shares * count / max(count - 1, 1), 1))
    return ReducedCurve(shares.tolist(), lengths.tolist(), "share", track.pause_unit)


def _memory(run: Run, track: Track | None) -> dict[str, ReducedCurve]:
    curves = {
        measure: _reduced(track, *heap_samples(run, track.id, measure), track.size_unit)
        for measure in MEMORY_MEASURES
        if track and has_samples(run, track, measure)
    }
    if groups := main_grouping(run):
        census = groups.census
        curves["census"] = _reduced(tracks(run)[census.track], census.times, census.totals, census.unit)
    return {measure: curve for measure, curve in curves.items() if curve.x}


def _reduced(track: Track, times: Times, sizes: Sizes, unit: str) -> ReducedCurve:
    """Return the curve with the largest of each group of neighbours, so that its peak stays."""
    parts = np.array_split(np.arange(len(times)), min(len(times), _POINTS)) if len(times) else []
    kept = [part[sizes[part].argmax()] for part in parts]
    x, y = (values[kept].astype(float).tolist() for values in (times, sizes))
    return ReducedCurve(x, y, track.time_unit, unit, track.axis_name)
