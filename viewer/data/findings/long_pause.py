"""A pause far longer than the usual one, and long enough to notice."""

from collections.abc import Iterator

import numpy as np

from viewer.data import units
from viewer.data.findings.finding import Finding, at_pause
from viewer.data.findings.own_pauses import own_pauses
from viewer.data.index.about import about
from viewer.data.model.formats import Advice
from viewer.data.model.store import MINOR
from viewer.data.queries.shared.pause_figures import percentile
from viewer.data.run import Run

_NOTICEABLE = 0.1  # seconds
_OUTLYING = 10  # times the median


def find(run: Run) -> Iterator[Finding]:
    if not (timed := own_pauses(run)):
        return
    track, found, own = timed
    durations = np.where(own & ~found["shutdown"], found["duration"], 0)
    row, median = int(durations.argmax()), percentile(found["duration"][own], 50)
    if durations[row] < _NOTICEABLE or not durations[row] >= _OUTLYING * median:
        return
    text = f"{units.sentence_case(found.word('kind', row) or 'pause')} at {track.when(found.start[row])}"
    if reason := found.word("reason", row):
        text += f", for {reason}"
    if found["copied"][row] > 0:
        text += f", copying {units.brief(found['copied'][row], track.size_unit)}"
    if found["wait"][row] > durations[row] / 10:
        text += f", after {units.brief(found['wait'][row], 'seconds')} of waiting for threads"
    text += f". The median is {units.brief(median, 'seconds') if median else 'too short for this log to show'}."
    advice = about(run).advice("long_pause")
    if found["kind"][row] == MINOR or not advice.text:
        advice = Advice("Look at its details. A long pause that moves little data points to a busy machine.")
    title = f"A pause of {units.brief(durations[row], 'seconds')}"
    yield Finding("long_pause", "pause", title, text, advice, 1 + min(durations[row], 0.5), at_pause(found, row))
