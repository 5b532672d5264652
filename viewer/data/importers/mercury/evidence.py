"""The whole-run costs in one Mercury file. Files may repeat each other, so costs are written only after linking."""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum

from viewer.data.model.recording import Recording


class FileKind(IntEnum):
    """The kinds of file, best first."""

    SET = 0
    REPORT = 1
    LOG = 2


@dataclass
class MercuryEvidence:
    """What the linker needs of one of Mercury's files."""

    origin: FileKind
    #: Self costs by procedure, for each of entries, seconds, words and cells that the file records.
    costs: dict[str, dict[int, float]] = field(default_factory=dict)
    calls: Counter[tuple[int, int]] = field(default_factory=Counter)  # by caller and callee
    types: dict[str, tuple[float, float]] = field(default_factory=dict)  # cells and words

    @property
    def procedures(self) -> list[int]:
        return sorted(set().union(*self.costs.values(), *self.calls))

    def add(self, measure: str, procedure: int, cost: float) -> None:
        costs = self.costs.setdefault(measure, {})
        costs[procedure] = costs.get(procedure, 0) + cost


#: What one file holds, with its evidence.
MercuryFile = Recording[MercuryEvidence]
