"""The stamps on the lines of a log, and the clock that they make."""

import math
from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Durations, Times
from viewer.data.reading.columns import earliest, latest

_OUT_OF_ORDER = 5.0  # seconds; if the uptime falls by more, the JVM was started again


class LineTimes(NamedTuple):
    """The time of each line of a log, and the date of its clock's zero if the log has dates."""

    seconds: Times  # of each line
    is_uptime: bool  # Else they count from a date in the file.
    zero_date: datetime | None


def times_of(uptime: Times, date: Times, utc_offset: Durations, zero_row: int = 0) -> LineTimes | None:
    """Return the uptime of each line, or else the time since the line at `zero_row`. None if there are no stamps.

    A stamp that a line lacks is NaN. Dates are in seconds since 1970.
    """
    is_uptime = not np.isnan(uptime).all()
    dated = np.flatnonzero(~np.isnan(date))
    if is_uptime:
        seconds = _filled(uptime)
    elif len(dated):
        dates = _filled(date)
        seconds = (dates - dates[zero_row]).round(3)
    else:
        return None
    zero_date = None
    if len(dated):
        first = dated[0]
        zero_date = _date_at(date[first] - seconds[first], utc_offset[first])
    return LineTimes(seconds=seconds, is_uptime=is_uptime, zero_date=zero_date)


def restarts(uptime: Times) -> list[int]:
    """Return the rows where the uptime starts again. Two stamps on each side must show it, as one may be damaged."""
    stamped = np.flatnonzero(~np.isnan(uptime))
    times = uptime[stamped]
    lower_of_two_before = np.minimum(times[:-3], times[1:-2])
    higher_of_two_after = np.maximum(times[2:-1], times[3:])
    falls = lower_of_two_before - higher_of_two_after > _OUT_OF_ORDER
    first_after = stamped[2:-1]
    return list(first_after[falls].tolist())


def _filled(times: Times) -> Times:
    """Return the times with a neighbour's in place of each that is missing."""
    if (is_known := ~np.isnan(times)).all():
        return times
    before = latest(is_known)
    return np.asarray(times[np.where(before < 0, earliest(is_known), before)])


def _date_at(epoch_seconds: float, utc_offset: float) -> datetime | None:
    """Return a date in the zone so many seconds ahead of UTC, or in UTC if that is NaN. None if it is damaged."""
    try:
        zone = UTC if math.isnan(utc_offset) else timezone(timedelta(seconds=utc_offset))
        date = datetime.fromtimestamp(round(epoch_seconds, 3), zone)
    except (ValueError, OverflowError, OSError):
        return None
    return date if 1970 <= date.year < 3000 else None
