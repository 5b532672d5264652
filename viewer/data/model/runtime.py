"""A runtime, as the importers describe it."""

from dataclasses import dataclass, field

from viewer.data.model.linker import Linker
from viewer.data.model.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Runtime:
    """What the formats of one runtime share. Its judgement lies above the importers, in an `Adviser`."""

    name: str
    key: str  # the name of its folder among the importers, and among the findings
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    linker: Linker = field(default_factory=Linker)
