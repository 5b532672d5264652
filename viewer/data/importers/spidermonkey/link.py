"""Join the files of a run, so that nothing counts twice."""

from itertools import permutations
from pathlib import Path
from typing import cast

import numpy as np

from viewer.data.importers.spidermonkey.pairing import write_logs
from viewer.data.importers.spidermonkey.snapshots import join_snapshots
from viewer.data.importers.spidermonkey.terms import Stops
from viewer.data.model.recording import Recording
from viewer.data.model.timeline import name_tracks_by_file


def link(recordings: list[Recording]) -> None:
    write_logs(recordings)
    timed = [recording for recording in recordings if isinstance(recording.evidence, Stops)]
    for kept, other in permutations(timed, 2):
        if kept.tracks and other.tracks and _repeats(other, kept):
            other.leave_out(None)
            kept.notes.append(f"{Path(other.path).name} records the same pauses, which are counted once.")
    name_tracks_by_file(recordings)
    join_snapshots(recordings)


def _repeats(other: Recording, kept: Recording) -> bool:
    """Whether `other` has the same pauses in a format that tells no more."""
    worse, better = cast(Stops, other.evidence), cast(Stops, kept.evidence)
    return bool(
        other.sources[0][1] != kept.sources[0][1]
        and worse.rank <= better.rank
        and 0 < len(worse.seconds) == len(better.seconds)
        and (abs(np.sort(worse.seconds) - np.sort(better.seconds)) <= worse.error + better.error).all()
    )
