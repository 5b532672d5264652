"""The columns of the engines of 2010 to 2012, whether from the timer's table or from JSGCInfo records."""

from collections.abc import Sequence

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.spidermonkey.terms import MILLISECOND
from viewer.data.model.recording import Recording
from viewer.data.model.store import MAJOR
from viewer.data.model.timeline import Timeline
from viewer.data.model.track import Track

_INSIDE_SWEEP = "FinObj FinStr FinDbl SwScripts FinScr SwShapes FinShp DisCod DisAnl XPCnct Destroy Destry"
PHASES = {"Wait": "Wait", "Mark": "Mark", "Sweep": "Sweep", "End": "End"} | {
    name: f"Sweep/{name}" for name in _INSIDE_SWEEP.split()
}


def write_collections(
    recording: Recording, tracks: Sequence[Track], run: Array, columns: dict[str, Array], **facts: Array
) -> Timeline:
    """Times are in ms or megacycles, as each track says. `facts` are further columns of `pauses`."""
    scale = np.array([MILLISECOND if track.pause_unit == "seconds" else 1.0 for track in tracks])[run]
    start = columns["AppTime"] * scale if "AppTime" in columns else np.arange(len(run))
    timeline = Timeline(recording, tracks, run, start)
    timeline.pauses(collection=timeline.number, duration=columns["Total"] * scale, kind=MAJOR, **facts)
    if "XPCnct" in columns and "End" in columns:  # End is timed from before this last part of Sweep.
        columns = columns | {"End": columns["End"] - np.nan_to_num(columns["XPCnct"])}
    for name in filter(PHASES.__contains__, columns):
        timeline.phases(PHASES[name], columns[name] * scale)
    return timeline


def looks_like_shutdown(run: Array, columns: dict[str, Array]) -> Array:
    """For rows that give no reason: the last of a run, if it found next to nothing to mark."""
    last: Array = np.append(run[1:] != run[:-1], True) & (columns.get("Mark", np.nan) < 0.1 * columns["Total"])
    return last
