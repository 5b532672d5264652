"""Demangles a C label, or mprof's spelling of one, to a short name such as `string.append/3`.

    mercury__fn__cord__snoc_2_0      low-level C: `fn__` for a function, module, name, arity, mode
    mercury__list__append_3_p_0      high-level C: module, name, arity, `p` or `f`, mode
    mercury__string__f_43_43_2_f_0   `f_` and character codes spell a name such as `++`
    mercury__copy__ho7_2_1           a specialisation; `__ua` marks a version without unused arguments

Modes and derived versions share a short name, so a procedure is known by its label. A label that fits both grades is
taken as high-level, as mprof does. The rules are those of `profiler/demangle.m` in Mercury's source.
"""

import re
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from viewer.data.model.recording import Recording

#: Stands between the labels of procedures that share an address, as in mprof.
OR = " or "

_LONGEST_LABEL = 2000
_HIGH_LEVEL = re.compile(r"(?!mercury__fn__)(?:mercury__)?(\w+?)_(\d+)_[pf]_\d+(?:_\d+)?")
_LOW_LEVEL = re.compile(r"mercury__(?:fn__)?(\w+)_(\d+)_\d+(?:_i\d+)?")
_HIGH_LEVEL_SPECIAL = re.compile(r"(?:mercury__)?(\w+?)____(?:Unify|Compare|Index|Initialise)____(\w+)_(\d+)_\d+")
_LOW_LEVEL_SPECIAL = re.compile(r"^__(?:Unify|Compare|Index|Initialise)___")
_ESCAPED_NAME = re.compile(r"(?:(.+?)__)??(f_.+)")
_CODES = re.compile(r"f(?:_[0-9]{1,7})+")
_VERSION = re.compile(r"(?:__(?:ho|uab?)\d+(?:_\d+)?)+$")
_DERIVED = re.compile(r"(?:(.+?)__)??([A-Z][A-Za-z]+)__(?:pred_or_func|pred|func)__(.+)")
_DERIVED_TAIL = re.compile(r"__(?:\[.*|\d+(?:__\d+)?)$")
_PARTS_OF_A_PROCEDURE = {"IntroducedFrom", "DeforestationIn", "AccFrom"}  # their arity is not their parent's
_OPERATORS = {
    "f_not_equal": "\\=",
    "f_greater_or_equal": ">=",
    "f_less_or_equal": "=<",
    "f_equal": "=",
    "f_less_than": "<",
    "f_greater_than": ">",
    "f_minus": "-",
    "f_plus": "+",
    "f_times": "*",
    "f_slash": "/",
    "f_comma": ",",
    "f_semicolon": ";",
    "f_cut": "!",
    "f_tuple": "{}",
    "f_cons": "[|]",
    "f_nil": "[]",
}
_READABLE = re.compile(
    r"<[^`']*? (?:(?P<before>[\w.:]+)[.:])?[`'](?P<name>.+?)"
    r"(?:(?:/(?P<inside>\d+))?'(?:/(?P<outside>\d+))?)(?: in module [`'](?P<after>[\w.:]+)')?[ >]"
)
_QUALIFIED = re.compile(r"((?:\w+[.:])*)(.+)")


class Name(NamedTuple):
    """A procedure as it is shown, and its module if the label tells that."""

    short: str
    module: str | None


def procedure_of(recording: Recording, label: str) -> int:
    """Return the procedure id of a label. It depends on the label alone, so that all files of a run agree."""
    name = demangle(label)
    return recording.procedure(name.short, name.module, label=label)


def name_program(recording: Recording) -> None:
    """Name the program after the file, since no Mercury file records its program."""
    if stem := PurePath(recording.path).name.partition(".")[0]:
        recording.metadata["program"] = stem


@lru_cache(maxsize=1 << 16)
def demangle(label: str) -> Name:
    """Return the short name and module of a label. One that fits no rule is its own name."""
    if len(label) > _LONGEST_LABEL:
        return Name(label, None)
    parts = re.split(r"(?<=>) or (?=<)" if label.startswith("<") else OR, label)
    names = [_from_readable(part) or _from_mangled(part) or Name(part, None) for part in parts]
    return Name(OR.join(name.short for name in names), names[0].module)


def _from_mangled(label: str) -> Name | None:
    label = label.removeprefix("_entry_").removeprefix("_")
    if match := _HIGH_LEVEL_SPECIAL.fullmatch(label):
        return _source_name(f"{match[1]}__{_unescape(match[2])}", match[3])
    if match := _HIGH_LEVEL.fullmatch(label):
        # High-level C escapes the name alone, and low-level C the module with it.
        text = match[1]
        if escaped := _ESCAPED_NAME.fullmatch(text):
            text = "__".join(filter(None, (escaped[1], _unescape(escaped[2]))))
        return _source_name(text, match[2])
    if match := _LOW_LEVEL.fullmatch(label):
        return _source_name(_unescape(_LOW_LEVEL_SPECIAL.sub("", match[1])), match[2])
    return None


def _unescape(text: str) -> str:
    text = _VERSION.sub("", text)
    if text.startswith("f__"):
        return "f_" + text[3:]
    if _CODES.fullmatch(text):
        codes = [int(code) for code in text.split("_")[1:]]
        if all(code < 0x110000 and chr(code).isprintable() for code in codes):
            return "".join(map(chr, codes))
    return _OPERATORS.get(text, text)


def _source_name(text: str, arity: str | None) -> Name:
    """Return the procedure's name in the source, without what the compiler adds to the versions that it derives."""
    text = _VERSION.sub("", text)
    while derived := _DERIVED.fullmatch(text):
        text = "__".join(filter(None, (derived[1], _DERIVED_TAIL.sub("", derived[3]))))
        arity = None if derived[2] in _PARTS_OF_A_PROCEDURE else arity
    module, _, name = _VERSION.sub("", text).rpartition("__")
    return _name(module.replace("__", "."), name, arity)


def _from_readable(label: str) -> Name | None:
    match = _READABLE.match(label)
    qualified = match and _QUALIFIED.fullmatch(match["name"])
    if not match or not qualified:
        return None
    module = (match["before"] or match["after"] or qualified[1][:-1]).replace(":", ".")
    return _source_name(
        "__".join(filter(None, (*module.split("."), qualified[2]))), match["inside"] or match["outside"]
    )


def _name(module: str, name: str, arity: str | None) -> Name:
    return Name((f"{module}." if module else "") + name + (f"/{arity}" if arity else ""), module or None)
