"""How runs differ in more than their code, and which figures each such difference can move."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from viewer.data.shown.command_lines import checksum_key

#: Figures that depend on the program alone, and not on how its collector is tuned or watched.
_OF_THE_PROGRAM = frozenset({"allocated", "objects", "peak_live"})
#: Each part of a setup, by its key in the metadata, with the figures that it leaves alone.
_UNAFFECTED = {
    "runtime": frozenset[str](),
    "version": frozenset[str](),
    "way": frozenset[str](),
    "arguments": frozenset[str](),
    "capabilities": _OF_THE_PROGRAM,
    "flags": _OF_THE_PROGRAM,
    "census_interval": _OF_THE_PROGRAM,
}
TUNING = ("flags", "capabilities")  # the parts that users change on purpose


class Mismatch(NamedTuple):
    """One way in which the setups of some runs differ."""

    key: str
    values: list[str]  # each once, in the order of the runs; an empty one is "none"

    def affects(self, figure: str) -> bool:
        return figure not in _UNAFFECTED[self.key]


def mismatches(setups: Sequence[Mapping[str, str]]) -> list[Mismatch]:
    """Return the parts in which these runs' metadata disagree. What a run does not record is no disagreement."""
    known = [_with_absences(setup) for setup in setups]
    if not all("flags" in setup for setup in setups) and all("executable" in setup for setup in setups):
        # A log may not list its flags, but `record` knows those that it varied.
        known = [setup | {"flags": setup.get("varied_flags", "")} for setup in known]
    values = {key: _distinct_values(known, key) for key in _UNAFFECTED}
    differing = [Mismatch(key, own) for key, own in values.items() if len(own) > 1]
    return differing[:1] if len(values["runtime"]) > 1 else differing


def _distinct_values(setups: Sequence[Mapping[str, str]], key: str) -> list[str]:
    """Two values that read the same may differ in what is hidden of them."""
    distinct = dict.fromkeys((setup[key], setup.get(checksum_key(key))) for setup in setups if key in setup)
    return [value for value, _ in distinct]


def _with_absences(setup: Mapping[str, str]) -> dict[str, str]:
    """A run whose flags are all known, and name no census, took none."""
    return ({"census_interval": ""} if "all_flags" in setup else {}) | dict(setup)
