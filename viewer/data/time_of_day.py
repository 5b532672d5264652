"""Times of day as people read and type them, for a clock whose zero has a known date."""

import re
from datetime import date, datetime, time, timedelta

DAY = 86_400  # seconds

_TYPED = re.compile(r"(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|[-+]\d\d:?\d\d)?")
_LONGEST_RUN = 100 * 365 * DAY  # A later time comes from a damaged file, and may be past the calendar's end.


def date_after(zero: datetime, seconds: float) -> datetime:
    return zero + timedelta(seconds=seconds if abs(seconds) < _LONGEST_RUN else 0)


def since_midnight(moment: datetime) -> float:
    return (moment - moment.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()


def written(moment: datetime, decimals: int = 0, *, with_date: bool = False) -> str:
    """Return `14:05:32` with so many decimals, or `2026-12-26 14:05:32`. As on a clock, the rest is cut off."""
    fraction = f".{moment.microsecond:06}"[: decimals + 1] if decimals else ""
    return f"{moment:%Y-%m-%d }" * with_date + f"{moment:%H:%M:%S}{fraction}"


def typed_times(text: str) -> list[str]:
    """Return each time of day in a text, with its date if it has one."""
    # In `14:05-14:10`, the second is no time zone.
    return [match[0].strip() for match in _TYPED.finditer(re.sub(r"-(?=\d\d?:)", " - ", text))]


def is_time_of_day(text: str) -> bool:
    return bool(_TYPED.fullmatch(text.strip()))


def parse(text: str, zero: datetime, start: float, stop: float) -> float:
    """Return the seconds from `zero` to a time such as `14:05`, `14:05:32.5` or `2026-12-26T14:05+01:00`.

    With no zone it is in that of `zero`. With no date it is the first such time from `start` to `stop`, or the nearest.
    """
    match = _TYPED.fullmatch(text.strip())
    try:
        if not match:
            raise ValueError(text)
        clock = time.fromisoformat(re.sub(r"^\d:", r"0\g<0>", match[2]) + (match[3] or ""))
        first_day = date_after(zero, start).astimezone(clock.tzinfo or zero.tzinfo).date()
        days = [date.fromisoformat(match[1])] if match[1] else [first_day + timedelta(days) for days in (-1, 0, 1)]
    except ValueError:
        raise ValueError(f"{text!r} is not a time of day; write it like 14:05:30 or 2026-12-26T14:05") from None
    candidates = [(datetime.combine(day, clock, clock.tzinfo or zero.tzinfo) - zero).total_seconds() for day in days]
    return min(candidates, key=lambda seconds: max(start - seconds, seconds - stop, 0))
