"""What each Go file leaves for the linker, which alone can tell what belongs to one process."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.model.track import Track
from viewer.data.reading.limits import TREE_DEPTH

ALLOCATED_BYTES, ALLOCATED_OBJECTS = "alloc_space", "alloc_objects"
LIVE_BYTES, LIVE_OBJECTS = "inuse_space", "inuse_objects"
TEXT = "text"
TICKS, CPU_NANOSECONDS = "samples", "cpu"
Kind = Literal["heap", "delta", "cpu", "goroutines"]
_MOST_FRAMES = 1_000_000_000


class GoFrame(NamedTuple):
    """One call in a stack of a profile."""

    function: str
    file: str = ""
    line: int = 0
    first_line: int = 0  # of the function; Go records it from 1.20


#: A place in the machine code: a frame for each call that is inlined there, the innermost first.
Location = tuple[GoFrame, ...]


class Build(NamedTuple):
    """The executable that a profile is of: the file and build id of its first mapping."""

    executable: str
    id: str


@dataclass(eq=False)
class StackProfile:
    """One profile. A sample is a stack with a number in each of `values`, and a stack may have several samples.

    A `heap` profile counts allocation from the start of the process, and a `delta` is the difference of two.
    """

    kind: Kind
    locations: list[Location]
    stacks: Array  # indexes into `locations`: each sample's, leaf first, one after the other
    depths: Array  # of each sample's stack, in locations
    values: dict[str, Array]  # by the names above
    date: float = 0  # in seconds since 1970, or 0
    sampling_step: int = 0  # in bytes; 1 or less if every allocation was recorded
    build: Build | None = None
    form: str = ""  # `TEXT`, or the sample type that it shows first, in which alone `heap` and `allocs` differ
    memory_statistics: dict[str, float] = field(default_factory=dict)  # runtime.MemStats, which only text has

    def __post_init__(self) -> None:
        most_inlined = max(map(len, self.locations), default=1)
        if self.depths.max(initial=0) * most_inlined > TREE_DEPTH or len(self.stacks) * most_inlined > _MOST_FRAMES:
            raise Unreadable(
                f"its stacks may pass the limits of {TREE_DEPTH:,} levels, or {_MOST_FRAMES:,} frames in all."
            )

    @property
    def is_text(self) -> bool:
        return self.form == TEXT

    def total(self, name: str) -> float:
        return float(self.values[name].sum()) if name in self.values else 0


class Profiles(list[StackProfile]):
    """Those of one file. Only text profiles can be appended to each other."""


class Cycles(NamedTuple):
    """The collections of one process in a trace."""

    track: Track
    number: Array
    end: Array
    marked: Array  # bytes
    allocated: Array  # bytes, since the first of these cycles
    is_forced: Array


class Trace(list[Cycles]):
    """The processes of one file."""
