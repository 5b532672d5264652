"""The ways in which a file's figures fall short of the truth."""

from enum import StrEnum, auto


class Caveat(StrEnum):
    """What an importer may warn analysis of. Each comes with its reason, as a clause that the user is shown."""

    ESTIMATED_LIVE = auto()
    ESTIMATED_USED = auto()
    ESTIMATED_ALLOCATED = auto()
    UNDERSTATED_ALLOCATED = auto()
    OVERSTATED_RESIDENT = auto()
    ESTIMATED_GC_CPU = auto()
    UNDERSTATED_DELAYS = auto()  # Pauses or stalls of any length may be missing.
    ESTIMATED_CENSUS = auto()
    CENSUS_GARBAGE = auto()  # A census also counts dead objects.


Caveats = dict[Caveat, str]


def as_rows(caveats: Caveats) -> dict[str, str]:
    """Return caveats as they are stored, in the tables of names and values."""
    return {caveat.value: why for caveat, why in caveats.items()}


def from_rows(values: dict[str, str]) -> Caveats:
    """Return the caveats among stored names and values."""
    return {caveat: values[caveat] for caveat in Caveat if caveat in values}
