"""What one source of evidence says about a leak."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from viewer.data.analysis.selection import Change
from viewer.data.array_types import Sizes, Times
from viewer.data.findings.diagnosis import HoldingStep, Rise, Site
from viewer.data.findings.next_step import Advice
from viewer.data.model.track import Track

LEAST_GAIN = 200_000  # bytes; no witness reports less


class Says(Enum):
    """A witness's answer."""

    RISES = auto()
    MAY_RISE = auto()  # Something grew, but this alone cannot tell it from a warm-up.
    LEVEL = auto()
    NOTHING = auto()


class Covers(Enum):
    """The memory that a witness sees."""

    HEAP = auto()
    PART_OF_HEAP = auto()  # as a filtered census does
    STACKS = auto()
    OUTSIDE_HEAP = auto()


class Weight(IntEnum):
    """How directly a witness sees what is live. Only one of more weight can explain another's rise away."""

    HINT = auto()
    READINGS = auto()  # sizes of the whole, which may hold garbage
    CENSUS = auto()
    CERTAIN = auto()  # a heap graph, or a heap that ran out


@dataclass(frozen=True, kw_only=True)
class Curve:
    """A size over time."""

    track: Track
    times: Times
    sizes: Sizes
    unit: str
    name: str = "live"  # the runtime's word for what is measured
    noise: float = 0  # how far the difference of two sizes may be off by the chance of sampling


@dataclass(frozen=True, kw_only=True)
class Suspect:
    """Whom a witness names. It fills in what it knows."""

    subject: str
    next_step: Advice
    evidence: Change
    what: str | None = None
    is_own_type: bool = False  # of `what`
    made: Site | None = None
    held_in: Site | None = None  # the code whose thunks or cache hold it
    holder: str | None = None
    path: tuple[HoldingStep, ...] = ()
    size: float | None = None  # bytes that it retains
    held_by: str | None = None  # that path as text
    path_sentence: str = ""  # for the text of a finding, where no evidence tells of the path
    src: str | None = None  # the line of own code that declares it, or the function that holds it


@dataclass(frozen=True, kw_only=True)
class Witness:
    """A source of evidence and what it says. One that says nothing of growth may still name a suspect."""

    source: str  # with its count: "21 censuses"
    says: Says
    weight: Weight
    covers: Covers = Covers.HEAP
    sentence: str = ""  # what it saw, or why it cannot say
    rise: Rise | None = None
    suspect: Suspect | None = None
    curve: Curve | None = None  # of all that it covers
    least_leak: float | None = None  # that it would have seen, in the curve's unit
    share: float | None = None  # of the heap that its suspect takes, where it has only a sample to go by
    loss: str | None = None  # how its file is cut or damaged
    doubt: str = ""  # why what may rise is not sure, if the reason is not that there is too little of it
    next_step: Advice | None = None  # what to record so that it would say more
