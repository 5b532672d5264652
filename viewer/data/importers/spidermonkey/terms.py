"""The names that several of SpiderMonkey's formats share, and what the linker must know of a file."""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.model.recording import Recording

WHOLE_RUNTIME, COMPARTMENT, SOME_ZONES = "whole runtime", "compartment", "some zones"
#: The one top-level phase of a minor collection, so that its twenty parts do not crowd the timeline.
MINOR_PHASE = "Minor GC"
OUTSIDE_THE_PAUSE = "Work outside the pause"
NO_MINORS = "this log lists no minor collections"
MINORS_BETWEEN_SLICES = "minor GCs between slices"
LAST_REASONS = ("LastC", "LAST_CONTEXT", "DESTROY_RUNTIME")  # of a runtime's very last collection


def is_shutdown(reason: str | None) -> bool:
    return reason is not None and (reason in LAST_REASONS or "SHUTDOWN" in reason)


def string_id(recording: Recording, text: str | None) -> float:
    """Return the id under which the store keeps a text; NaN for no text."""
    return recording.store.strings[text] if text else np.nan


class MajorPauses(NamedTuple):
    """The lengths of a file's major pauses, by which a second record of the same run is recognised."""

    seconds: Array
    error: float  # the most that rounding takes from each
    rank: int  # how much the format tells; of two records, the higher is kept
