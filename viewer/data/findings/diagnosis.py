"""A leak as a record: what grows, how much and how fast, where it is made, what holds it, and what shows that."""

from dataclasses import dataclass
from enum import Enum, auto

from viewer.data.model.track import Track


class Ending(Enum):
    """What becomes of memory that has grown."""

    STAYS = auto()  # It is still there at the last reading.
    NEVER_FREED = auto()  # It is still there after the teardown.
    FREED_AT_EXIT = auto()
    DRAINS = auto()  # Under lazy evaluation, it is forced late in the run.
    FILLS_THE_HEAP = auto()
    KILLS = auto()  # The program died for lack of memory.


@dataclass(frozen=True, kw_only=True)
class Rise:
    """The stretch over which some memory grows, without the warm-up before it."""

    track: Track
    start: float  # on the track's clock
    stop: float
    gain: float
    reached: float
    unit: str
    ending: Ending = Ending.STAYS
    is_estimate: bool = False
    is_shared: bool = False  # The suspect has only a part of the gain, and what grows with it the rest.

    @property
    def rate(self) -> float | None:
        """The gain in a second, if the track's clock tells time."""
        has_duration = self.track.time_unit == "seconds" and self.stop > self.start
        return self.gain / (self.stop - self.start) if has_duration else None


@dataclass(frozen=True, kw_only=True)
class Site:
    """Where something is made."""

    procedure: str
    src: str | None = None  # the file and line, as the profile gives them
    by_way_of: str | None = None  # the library routine that it calls for that
    called_by: str | None = None  # the nearest own procedure with a name, if this one has none
    rivals: str | None = None  # "a or b", where the profile cannot tell which of the routine's callers it is
    is_own: bool = True
    is_wait: bool = False  # Nothing is made there: it is where goroutines wait.


@dataclass(frozen=True, kw_only=True)
class HoldingStep:
    """One object on the path from a root to what leaks."""

    field: str  # by which the step before refers to it, as in model/holding_paths.py
    type: str
    is_own: bool


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """All that the witnesses know of a leak. What none of them knows is None or empty."""

    what: str | None  # a type, or another band of a census
    made: Site | None = None
    held_in: Site | None = None  # the code whose thunks or cache hold it
    holder: str | None  # the field or variable, such as `Service.BUS`
    path: tuple[HoldingStep, ...]  # from a root
    rise: Rise | None = None  # of all that grows together
    limit: float | None = None  # of the heap, in bytes
    seconds_to_limit: float | None = None  # from the end of the rise
    evidence: tuple[str, ...]  # a sentence or two from each witness
