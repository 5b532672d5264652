"""The stamps on the lines of a log, and the clock that they make."""

import math
from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array
from viewer.data.reading.columns import earliest, latest

_OUT_OF_ORDER = 5.0  # seconds; if the uptime falls by more, the JVM was started again


class LineTimes(NamedTuple):
    seconds: Array  # of each line
    is_uptime: bool  # Else they count from a date in the file.
    zero_date: datetime | None


def times_of(uptime: Array, date: Array, utc_offset: Array, zero_row: int = 0) -> LineTimes | None:
    """Return the uptime of each line, or else the time since the line at `zero_row`. None if there are no stamps.

    A stamp that a line lacks is NaN. Dates are in seconds since 1970.
    """
    dated, is_uptime = np.flatnonzero(~np.isnan(date)), not np.isnan(uptime).all()
    if not (is_uptime or len(dated)):
        return None
    seconds = _filled(uptime) if is_uptime else ((dates := _filled(date)) - dates[zero_row]).round(3)
    zero_date = _date_at(date[dated[0]] - seconds[dated[0]], utc_offset[dated[0]]) if len(dated) else None
    return LineTimes(seconds, is_uptime, zero_date)


def restarts(uptime: Array) -> list[int]:
    """Return the rows where the uptime starts again. Two stamps on each side must show it, as one may be damaged."""
    stamped = np.flatnonzero(~np.isnan(uptime))
    times = uptime[stamped]
    falls = np.minimum(times[:-3], times[1:-2]) - np.maximum(times[2:-1], times[3:]) > _OUT_OF_ORDER
    return list(stamped[2:-1][falls].tolist())


def _filled(times: Array) -> Array:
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
