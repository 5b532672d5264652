"""What each GHC file tells the linker, beyond its rows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from viewer.data.arrays import Array
from viewer.data.model.column_buffer import ColumnBuffer
from viewer.data.model.recording import Recording
from viewer.data.model.track import Track


@dataclass
class GhcCollections:
    """The collections of a run, in order."""

    #: number, start, stop, copied, major and live; and where it is known `mutator`, the CPU time outside GC so far.
    columns: ColumnBuffer
    write: Callable[[Track], None]  # its pauses and heap readings: the linker calls it for the better source only

    def majors(self, *names: str) -> list[Array]:
        major = self.columns["major"]
        return [self.columns[name][major] for name in names]


@dataclass
class GhcEvidence:
    """What the linker needs of one of GHC's files."""

    kind: Literal["eventlog", "hp", "prof", "log"]
    words: set[str] = field(default_factory=set)  # of the command line, after the program
    collections: GhcCollections | None = None
    # .hp
    exit_time: float | None = None
    censuses: int = 0  # with those that a filter left empty
    unlisted: list[float] = field(default_factory=list)  # in each sample, the bytes that an eventlog leaves out
    last_labels: list[bytes] = field(default_factory=list)  # retainer set ids hold for the last sample only
    # .prof
    numbers: Array = field(default_factory=lambda: np.zeros(0, int))  # the `no.` of each node
    retainer_censuses: int = 0
    retainer_sets: dict[int, str] = field(default_factory=dict)
    # .prof and eventlog
    program_ticks: int | None = None  # outside the built-in stacks
    # eventlog
    info_tables: dict[int, bytes] = field(default_factory=dict)
    finished: bool = True
    timeless: bool = False  # its samples were all written at exit


#: Cost centres for the runtime's own work, which -p hides, as (name, module).
BUILT_IN = {
    ("GC", "GC"),
    ("SYSTEM", "SYSTEM"),
    ("PINNED", "SYSTEM"),
    ("IDLE", "IDLE"),
    ("OVERHEAD_of", "PROFILING"),
    ("DONT_CARE", "MAIN"),
}


#: What one file holds, with its evidence.
GhcFile = Recording[GhcEvidence]
