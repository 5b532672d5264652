"""The words for how runs differ in more than their code."""

from viewer.data import units
from viewer.data.comparing.setups import Mismatch

MISMATCH_NAMES = {
    "runtime": "runtimes",
    "version": "runtime versions",
    "way": "builds",
    "arguments": "arguments",
    "capabilities": "capabilities",
    "flags": "flags",
    "census_interval": "census intervals",
}
_MOST_VALUES = 4


def mismatch_line(mismatch: Mismatch) -> str:
    """Return a sentence such as `The census intervals differ: 20 ms against 100 ms.`"""
    return f"The {MISMATCH_NAMES[mismatch.key]} differ{_values(mismatch)}."


def mismatch_lines(mismatches: list[Mismatch]) -> list[str]:
    """Return a line for each. The last says the effect."""
    lines = list(map(mismatch_line, mismatches))
    if any(mismatch.affects("allocated") for mismatch in mismatches):
        lines[-1] += " That alone can change any figure."
    elif lines:
        lines[-1] += " That alone changes times, pauses and the heap's size."
    if len(mismatches) == 1 and mismatches[0].key == "census_interval" and all(mismatches[0].values):
        lines[-1] += " Record them with one --interval."
    return lines


def _values(mismatch: Mismatch) -> str:
    """Return what follows "differ", which is nothing if the difference lies in what is hidden."""
    values = mismatch.values[:_MOST_VALUES]
    if len(set(values)) < len(values):
        return ""
    if mismatch.key == "census_interval":
        values = [value and units.tick(float(value), "seconds") for value in values]
    listed = " against ".join(value or "none" for value in values)
    return f": {listed}" + " and more" * (len(mismatch.values) > _MOST_VALUES)
