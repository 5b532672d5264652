"""The log of a Node that ran out of memory and left no trace, as when its output was redirected or never flushed.

FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory
"""

import re
from typing import Any, NamedTuple

from viewer.data.importers.v8.sampled_series import SampledProfile, largest_of_probe
from viewer.data.model.recording import Recording

ONLY_FATAL_ERRORS = re.compile(rb"\A\s*+(?>FATAL ERROR: [^\n]{0,200}out of memory\s*+)++\Z")
_NOTHING_ELSE = "Node ran out of memory, but this log has none of its collections. For those, run node --trace-gc."


class FatalError(NamedTuple):
    """What such a log leaves for the linker."""

    text: str


def place_fatal_errors(recordings: list[Recording[Any]]) -> None:
    """Mark each error at the last profile of the process that grew largest. The probe takes many of a full heap."""
    profiles = [file for file in recordings if isinstance(file.evidence, SampledProfile) and file.evidence.notes]
    largest = largest_of_probe(recordings)
    for log in (file for file in recordings if isinstance(file.evidence, FatalError)):
        if largest is None:
            log.problem(_NOTHING_ELSE)
            continue
        [track] = log.joined_tracks = largest.joined_tracks
        seconds = max(file.evidence.notes.seconds for file in profiles if file.joined_tracks == [track])
        log.store.add("markers", track=track.id, time=seconds, text=log.evidence.text)
