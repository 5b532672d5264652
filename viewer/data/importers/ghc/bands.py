"""What the labels of a GHC census mean, for the .hp and the eventlog alike.

    -hc  (358)parseLine/ingest/main    innermost first, and cut to the width of -L, so only the id tells stacks apart
    -hr  (68)CAF,SYSTEM                a retainer set; one with too many members is MANY, which no eventlog lists
    -hy  Tree, ->Int, *                a type, a function by its result, and an unknown type
    -hi  0x40c0b0                      an info table, which only the eventlog can name

The id of -hc is the stack's `no.` in the text .prof of the same execution. It means nothing in another one.
"""

import re
from collections.abc import Sequence
from typing import cast

from viewer.data.importers.ghc.command import split_off_flags
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band, Series
from viewer.data.reading.text import decode

#: GHC cuts a long label at a byte, which may lie inside a character of UTF-8.
_CUT_CHARACTER = re.compile(rb"(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})(?=\.\.\.\Z)")

STACK = "cost-centre stack"
#: In the order of the eventlog's codes, from 1.
BREAKDOWNS = {
    "c": STACK,
    "m": "module",
    "d": "description",
    "y": "type",
    "r": "retainer",
    "b": "biography",
    "T": "closure type",
    "i": "info table",
    "e": "era",
}
NUMBERED = re.compile(r"\((\d{1,18})\)(.*)", re.DOTALL)
ADDRESS = re.compile(r"0[xX][0-9a-fA-F]{1,16}|[0-9a-fA-F]{8,16}")  # Windows pads it, and writes no 0x.
NO_PROVENANCE = "(no provenance)"

_BIOGRAPHY = ("INHERENT_USE", "USE", "LAG", "DRAG", "VOID")
_KINDS: list[tuple[str, str]] = [
    (r"THUNK\w*|AP|AP_STACK|BLACKHOLE|SELECTOR", "thunk"),
    (r"FUN(_\w+)?|PAP|->.*", "function"),
    (r"STACK|TSO", "stack"),
    (r"ARR_WORDS|(SMALL_)?MUT_ARR_PTRS\w*", "array"),
    (r"PINNED", "pinned"),
    (r"DRAG", "drag"),
    (r"VOID", "void"),
    (r"CONSTR\w*|[\w.-]+:[A-Z].*", "constructor"),
]
#: For a file that does not name its breakdown: a pattern, and whether all labels or any must match it.
_GUESSES = [
    ("info table", ADDRESS.pattern, all),
    ("era", r"\d+", all),
    ("biography", "|".join(_BIOGRAPHY), all),
    (STACK, r"\(\d+\).*|\w.*/.+", any),
    ("closure type", r"[\w.-]+:[A-Z].*|THUNK(_\w+)?", any),
    ("description", r"<.*>|I#|:", any),
    ("type", r"->.*|\*|\[\]|List", any),
]


def flag_breakdown(command: str) -> str | None:
    flags = re.findall(r"(?<!\S)-h([cmdyrbTie])(?!\S)", _rts_flags(command), re.IGNORECASE)
    if not flags:
        return None
    # Of several, a profiling build keeps the first; any other has only -hT and -hi, and keeps the last.
    flag = flags[-1] if set(flags) <= {"T", "i"} else flags[0]
    return BREAKDOWNS.get(flag, BREAKDOWNS.get(flag.lower()))


def filters_in(command: str) -> str | None:
    return " ".join(re.findall(r"(?<!\S)-h[cCmdyrbe]\S+", _rts_flags(command))) or None


def _rts_flags(command: str) -> str:
    """Return the runtime's part of a command. An argument of the program, such as `-hdb.local`, is no filter."""
    _, flags = split_off_flags(command.split())
    return " ".join(flags)


def retainer_key(label: bytes) -> bytes:
    """Return a retainer set's members in order. Its id cannot be the key, since each census gives ids afresh."""
    return b",".join(sorted(re.sub(rb"^\(\d+\)", b"", label).split(b",")))


def kind_of(name: str) -> str | None:
    return next((kind for pattern, kind in _KINDS if re.fullmatch(pattern, name)), None)


def describe_bands(recording: Recording, series: Series, breakdown: str | None) -> None:
    """Describe the bands of a series that are keyed by their labels."""
    labels = [decode(_CUT_CHARACTER.sub(b"", key)) for key in cast(Sequence[bytes], series.band_indexes)]
    series.breakdown = breakdown or _guess(labels)
    series.bands = [_band(recording, label, series.breakdown) for label in labels]
    series.of_holders, series.of_stacks = series.breakdown == "retainer", series.breakdown == STACK
    if series.breakdown in ("era", "biography"):
        series.ordering = "sequence" if series.breakdown == "era" else "fixed"


def _guess(labels: list[str]) -> str:
    for breakdown, pattern, enough in _GUESSES:
        if labels and enough(re.fullmatch(pattern, label) for label in labels):
            return breakdown
    return "band"


def _band(recording: Recording, label: str, breakdown: str) -> Band:
    if breakdown == STACK:
        name = _innermost(label)
        kind = kind_of(name) if name == "PINNED" else None
        return Band(name, label, procedure=recording.procedure(name), kind=kind)
    if breakdown == "module":
        return Band(label, module=label)
    if breakdown == "era":
        return Band(f"era {label}", label, position=float(label) if re.fullmatch(r"[0-9]{1,15}", label) else None)
    if breakdown == "biography":
        return Band(label, kind=kind_of(label), position=_BIOGRAPHY.index(label) if label in _BIOGRAPHY else None)
    if breakdown == "closure type":
        # ghc-prim:GHC.Types.: reads better as GHC.Types.:
        return Band(re.sub(r"^[\w.-]+:(?=[A-Z])", "", label), label, kind=kind_of(label))
    if breakdown == "retainer":
        return Band(label)
    return Band(label, type=label if breakdown == "type" else None, kind=kind_of(label))


def _innermost(label: str) -> str:
    """Return the innermost cost centre of a stack's label. It is a guess, since a name may hold slashes."""
    numbered = NUMBERED.match(label)
    if not numbered:
        return label.rpartition("/")[2] or label  # Before ids came, the outer cost centre stood first.
    inner = re.match(r"[!#$%&*+./<=>?@\\^|~:-]+(?=/|$)|[^/]+", numbered[2])
    return inner[0] if inner else label
