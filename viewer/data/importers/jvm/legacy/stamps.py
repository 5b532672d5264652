"""Read the stamps before records: `2026-12-26T10:07:20.814+0000: 12.822: #41: `, or any of those three parts."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from viewer.data.array_types import Columns, Counts, Mask, Rows, Times
from viewer.data.arrays import Array, pick
from viewer.data.reading.marked_text import MarkedText

LONGEST_STAMP = 64  # bytes

_DATE = np.frombuffer(b"0000-00-00T00:00:00.000+0000:", np.uint8)
_IS_DIGIT_OF_DATE = ord("0") == _DATE
_LAYOUT = "YYYY-MM-DDThh:mm:ss.fff+ZZzz:"  # of a date; `ZZzz` is the zone's hours and minutes
_POINT, _SIGN = _LAYOUT.index("."), _LAYOUT.index("+")  # A comma and a minus may stand there too.
_VALUE_OF_DIGIT = 0x0F  # the bits of its ASCII code
_UPTIME_DECIMALS = 3
_COLON_AND_BLANK = 2


def stamps_before(data: bytes, text: MarkedText, offsets: Rows) -> Columns:
    """Return the `uptime`, `date`, `utc_offset` and `collection` that end at each offset; NaN for what is missing."""
    printed, marked = np.frombuffer(data, np.uint8), np.frombuffer(text.marked, np.uint8)

    def number_before(colons: Rows) -> Rows:
        """Return the number that ends at each place if that has a colon, and else -1."""
        last = np.maximum(colons - 1, 0)
        is_marked = (printed[last] != marked[last]) & (printed[last] != ord(" "))
        is_colon = printed[np.maximum(colons, 0)] == ord(":")
        return np.where(is_marked & is_colon, text.numbers_before(colons) - 1, -1)

    colons = _last_not_blank(printed, offsets)
    gc_id = number_before(colons)
    id_signs = pick(text.offsets, gc_id, 1) - 1
    has_id = (pick(text.decimals, gc_id) == 0) & (printed[id_signs] == ord("#"))
    colons = np.where(has_id, id_signs - _COLON_AND_BLANK, colons)

    uptime = number_before(colons)
    has_uptime = pick(text.decimals, uptime) == _UPTIME_DECIMALS
    colons = np.where(has_uptime, pick(text.offsets, uptime, 0) - _COLON_AND_BLANK, colons)

    date, utc_offset = _dates(printed, starts=colons + 1 - len(_DATE))
    return {
        "uptime": pick(text.values, np.where(has_uptime, uptime, -1)),
        "date": date,
        "utc_offset": utc_offset,
        "collection": pick(text.values, np.where(has_id, gc_id, -1)),
    }


def _last_not_blank(printed: Array, offsets: Rows) -> Rows:
    places = np.maximum(offsets - 1, 0)
    for _ in range(LONGEST_STAMP):
        is_blank = (printed[places] <= ord(" ")) & (places > 0)
        if not is_blank.any():
            break
        places = places - is_blank
    return np.asarray(places)


def _dates(printed: Array, starts: Rows) -> tuple[Times, Times]:
    """Return the date at each start in seconds since 1970, and its offset from UTC; NaN where there is no date."""
    if len(printed) < len(_DATE):
        return np.full(len(starts), np.nan), np.full(len(starts), np.nan)
    rows = sliding_window_view(printed, len(_DATE))[np.maximum(starts, 0)]

    def field(letters: str) -> Counts:
        """Return the number that each row has where `_LAYOUT` has these letters."""
        start, width = _LAYOUT.index(letters), len(letters)
        digits = rows[:, start : start + width] & _VALUE_OF_DIGIT
        place_values = 10 ** np.arange(width)[::-1]
        return np.asarray(digits @ place_values)

    year, month, day = field("YYYY"), field("MM"), field("DD")
    hour, minute, second, millisecond = field("hh"), field("mm"), field("ss"), field("fff")
    sign = np.where(rows[:, _SIGN] == ord("-"), -1, 1)
    utc_offset = sign * (field("ZZ") * 3600 + field("zz") * 60)
    is_day = (year >= 1970) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    is_time = (hour < 24) & (minute < 60) & (second < 60) & (abs(utc_offset) < 24 * 3600)
    is_date = (starts >= 0) & _has_layout_of_date(rows) & is_day & is_time

    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]").astype(np.int64) + day - 1
    seconds = ((days * 24 + hour) * 60 + minute) * 60 + second - utc_offset
    dates = (seconds * 1000 + millisecond) / 1000
    return np.where(is_date, dates, np.nan), np.where(is_date, utc_offset, np.nan)


def _has_layout_of_date(rows: Array) -> Mask:
    fits = np.where(_IS_DIGIT_OF_DATE, rows - np.uint8(ord("0")) < 10, rows == _DATE)
    fits[:, _POINT] |= rows[:, _POINT] == ord(",")
    fits[:, _SIGN] |= rows[:, _SIGN] == ord("-")
    return np.asarray(fits.all(axis=1))
