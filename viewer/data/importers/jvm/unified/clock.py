"""The clock of one execution in a unified log, which depends on the decorators that it was given."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.jvm.stamps import times_of
from viewer.data.importers.jvm.unified.lines import UnifiedLines
from viewer.data.importers.jvm.unified.messages import MessageRole


@dataclass(frozen=True)
class Clock:
    """The uptime; or else the time since the first date; or else a count of the pauses."""

    line: Array
    time: Array  # of each of those lines
    has_uptime: bool
    counts: bool
    zero_date: datetime | None

    def at(self, lines: UnifiedLines) -> Array:
        return np.asarray(self.time[np.searchsorted(self.line, lines.line)])

    def start(self, lines: UnifiedLines) -> Array:
        """Return when the things began that these lines report at their end, with their duration."""
        return self.at(lines) if self.counts else self.at(lines) - np.nan_to_num(lines.number("duration"))


def clock_of(lines: UnifiedLines) -> Clock:
    if times := times_of(lines.uptime, lines.date, lines.utc_offset):
        return Clock(lines.line, times.seconds, times.is_uptime, counts=False, zero_date=times.zero_date)
    is_pause = lines.has_role(MessageRole.PAUSE)
    ends_a_cycle = lines.has_role(MessageRole.CYCLE) & ~np.isnan(lines.number("after"))
    count = np.cumsum(is_pause if is_pause.any() else ends_a_cycle).clip(1).astype(float)
    return Clock(lines.line, count, has_uptime=False, counts=True, zero_date=None)
