"""Which Haskell thread wrote a message. The event does not say, but its capability last ran that thread."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.ghc.eventlog.events import Event, Events

UNKNOWN = -1  # The eventlog has no scheduler events.
TEXT_EVENTS = (Event.MARKER, Event.MESSAGE)


class RunningThreads:
    """Follows the thread that runs on each capability, from one batch of events to the next."""

    def __init__(self) -> None:
        self._last_run: dict[int, float] = {}  # by capability

    def of_messages(self, events: Events) -> Array:
        """Return the thread of each message and marker in a batch, in file order."""
        runs, texts = events.where(np.flatnonzero(events.id == Event.RUN_THREAD)), events.only(*TEXT_EVENTS)
        if not len(texts):  # Only the last thread of each block matters then.
            runs = runs.where(np.flatnonzero(np.diff(runs.capability, append=-2)))
        threads = np.full(len(texts), float(UNKNOWN))
        for capability in np.union1d(runs.capability, texts.capability).tolist():
            own_runs, is_own_text = runs.where(runs.capability == capability), texts.capability == capability
            ran = np.append(self._last_run.get(capability, UNKNOWN), own_runs.field(Event.RUN_THREAD, 0, 4))
            threads[is_own_text] = ran[np.searchsorted(own_runs.at, texts.at[is_own_text])]
            self._last_run[capability] = ran[-1]
        return np.asarray(np.nan_to_num(threads, nan=UNKNOWN), np.int64)
