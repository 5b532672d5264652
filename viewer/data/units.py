"""Figures as people read and type them.

Units are `bytes`, `words`, `cells`, `objects`, `seconds`, `megacycles`, `count`, `share` (of 1), `points` (a change
of share), `ratio`, `plain`, and any of the sizes with `/s` after it.
"""

import math
import re
from collections.abc import Callable

UNKNOWN = "–"
MILLISECOND, MICROSECOND, NANOSECOND = 1e-3, 1e-6, 1e-9  # in seconds
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
#: The bytes that a letter after a size stands for, in the flags and logs of runtimes. People's `MB` is decimal.
BINARY_FACTORS = {"": 1, "B": 1, "K": KIB, "M": MIB, "G": GIB, "T": 1 << 40}
WORD_GUESS = 8  # bytes; only for thresholds, never for a figure that is shown

_SIZE_FACTORS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_SIZE_FACTORS |= {f"{letter}i": 1024**power for power, letter in enumerate("kmgt", 1)}
_TIME_FACTORS = {
    "": 1,
    "s": 1,
    "sec": 1,
    "ms": 1e-3,
    "us": 1e-6,
    "µs": 1e-6,
    "μs": 1e-6,
    "ns": 1e-9,
    "min": 60,
    "h": 3600,
}
#: The factor, unit and decimals of a column of times, by the least that its largest value is.
_TIME_STYLES = ((1000, 1, "s", 1), (1, 1, "s", 3), (0.01, 1e3, "ms", 2), (0, 1e3, "ms", 3))
_MOST_DIGITS = 9  # that a bound is tried with
_TIMES_FROM = 10  # A rise to this many times is written as a factor.
_CONTROL = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\u2028-\\u202e\\u2066-\\u2069]")
_AMOUNT = re.compile(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*([a-zµμ]*)\s*")


def brief(value: float | None, unit: str, *, signed: bool = False) -> str:
    """About three digits: `14.4 MB`, `39 µs`, `1,543`."""
    if value is None or not math.isfinite(value):
        return UNKNOWN
    sign = "-" if value < 0 else "+" if signed and value > 0 else ""
    if signed and unit == "share" and -1 < value <= -0.9995:  # -100% is kept for what has gone.
        return f"{max(value, -0.9999):.2%}"
    if unit in ("share", "points") and abs(value) < 0.0005:  # It rounds to 0, which has no sign.
        sign = ""
    return sign + _magnitude(abs(value), unit)


def at_least(value: float, unit: str) -> str:
    """`brief` for a lower bound, which is never rounded up."""
    return _bound(value, unit, math.floor)


def at_most(value: float, unit: str) -> str:
    """`brief` for an upper bound, which is never rounded down."""
    return _bound(value, unit, math.ceil)


def _bound(value: float, unit: str, rounded: Callable[[float], int]) -> str:
    """Return the nearest figure on one side of a value that `brief` writes without rounding it."""
    if not (math.isfinite(value) and value > 0):
        return brief(value, unit)
    leading_power = math.floor(math.log10(value))
    for power in range(leading_power - _MOST_DIGITS, leading_power + _MOST_DIGITS):
        step = 10.0**power
        figure = rounded(round(value / step, 3)) * step
        if math.isclose(_as_written(figure, unit), figure, rel_tol=1e-12):
            return brief(figure, unit)
    return brief(value, unit)


def _as_written(value: float, unit: str) -> float:
    """Return the value that a reader takes from `brief`."""
    digits = float(re.split("[^0-9.e+-]", _magnitude(value, unit).replace(",", ""))[0])
    return digits and digits * 10.0 ** round(math.log10(value / digits))


def change(share: float) -> str:
    """A relative change in a few signs: `-85%`, `+0.4%`, or from tenfold on a factor."""
    if not math.isfinite(share):
        return ""
    if share >= _TIMES_FROM - 1:
        return f"×{share + 1:,.0f}"
    if -1 < share < -0.99:
        return brief(share, "share", signed=True)
    return "±0%" if abs(share) < 0.0005 else f"{share:+.{int(abs(share) < 0.0095)}%}"


def in_column(value: float, unit: str, largest: float, *, signed: bool = False) -> str:
    """For a column whose largest value is known: all its times get one unit, and words and cells all their digits."""
    sign = "+" if signed else ""
    if not math.isfinite(value) or unit not in ("seconds", "words", "cells", "objects"):
        return brief(value, unit, signed=signed)
    if unit != "seconds":
        return f"{value:{sign if value else ''},.0f} {unit.removesuffix('s') if abs(value) == 1 else unit}"
    _, factor, suffix, decimals = next(style for style in _TIME_STYLES if largest >= style[0])
    if 0 < value * factor < 0.5 / 10**decimals:  # It would read as nothing.
        return f"<{1 / 10**decimals:.{decimals}f} {suffix}"
    return f"{value * factor:{sign if value else ''},.{decimals}f} {suffix}"


def tick(value: float, unit: str, largest: float = 0) -> str:
    """For an axis, whose values are round already: `20 MB`, `1.25 s`. Times take the unit of the `largest`."""
    if value == 0:
        return "0"
    if unit == "seconds":
        factor, suffix = next(
            (f, s) for f, s in ((1, " s"), (1e-3, " ms"), (1e-6, " µs"), (0, " ns")) if (largest or abs(value)) >= f
        )
        return f"{value / (factor or 1e-9):,.9g}{suffix}"
    if unit == "share":
        return f"{value * 100:.9g}%"
    if unit in ("count", "ratio", "megacycles"):
        return f"{value:,.12g}" + (" Mc" if unit == "megacycles" else "")
    scaled, prefix = _scaled(value)
    return f"{scaled:.9g} {prefix}B{unit[5:]}" if unit.startswith("bytes") else f"{scaled:.9g}{prefix} {unit}"


def exact(value: float | None, unit: str) -> str:
    """Every digit, for a tooltip."""
    if value is None or not math.isfinite(value):
        return "not recorded"
    if unit in ("share", "points"):
        return f"{value * 100:.2f}{'%' if unit == 'share' else ' points'}"
    digits = f"{value:,.9f}".rstrip("0").rstrip(".") if unit in ("seconds", "megacycles", "ratio") else f"{value:,.0f}"
    return digits if unit in ("count", "ratio") else f"{digits} {'s' if unit == 'seconds' else unit}"


def in_bytes(value: float, unit: str) -> float:
    """Return roughly how many bytes a size is, to tell a few kilobytes from something that matters."""
    return value if unit == "bytes" else value * WORD_GUESS


def plural(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun if count == 1 else plural_of(noun)}"


def plural_of(noun: str) -> str:
    return noun[:-1] + "ies" if re.search(r"[^aeiou]y$", noun) else noun + ("es" if noun.endswith("s") else "s")


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def printable(text: str) -> str:
    """Return the text with control characters spelt out, so that it can neither break a line nor drive a terminal."""
    return text if text.isprintable() else _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def parse_size(text: str) -> float:
    """Return the bytes of a size such as `50MB`, `1.5 GiB`, `4096`."""
    match = _AMOUNT.fullmatch(text.lower())
    prefix = re.sub(r"(bytes?|b)$", "", match[2]) if match else None
    if not match or prefix not in _SIZE_FACTORS:
        raise ValueError(f"{text!r} is not a size; write it like 50MB or 1.5GiB")
    return float(match[1]) * _SIZE_FACTORS[prefix]


def parse_time(text: str) -> float:
    """Return the seconds of a time such as `100ms` or `2.5 s`. A bare number is in seconds."""
    match = _AMOUNT.fullmatch(text.lower())
    if not match or match[2] not in _TIME_FACTORS:
        raise ValueError(f"{text!r} is not a time; write it like 100ms or 2.5s")
    return round(float(match[1]) * _TIME_FACTORS[match[2]], 12)


def _scaled(value: float) -> tuple[float, str]:
    for prefix in ("", "k", "M", "G", "T"):
        if abs(value) < 999.5:
            return value, prefix
        value /= 1000
    return value, "P"


def _magnitude(value: float, unit: str) -> str:
    if unit == "share":
        return f"{value * 100:,.1f}%"
    if unit == "points":
        return f"{value * 100:,.1f} pts"
    if unit == "plain":
        return f"{value:,.15g}"
    if unit == "count":
        return f"{value:,.0f}"
    if unit == "ratio":
        return f"{value:,.2f}" if value < 100 else f"{value:,.0f}"
    if unit == "megacycles":
        return f"{value:,.1f} Mc"
    if unit == "seconds":
        if value >= 0.9995 or value == 0:
            return f"{value:,.{2 if 0 < value < 10 else 1 if 0 < value < 100 else 0}f} s"
        value, suffix = (value * 1e3, "ms") if value >= 0.0009995 else (value * 1e6, "µs")
        return f"{value:.{1 if value < 9.95 else 0}f} {suffix}"
    if value == 1 and unit in ("words", "cells", "objects"):
        return f"1 {unit[:-1]}"
    scaled, prefix = _scaled(value)
    digits = f"{scaled:.{1 if prefix and scaled < 99.95 else 0}f}"
    return f"{digits} {prefix}B{unit[5:]}" if unit.startswith("bytes") else f"{digits}{prefix} {unit}"
