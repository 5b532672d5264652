"""Why a collection happened, in terms that hold for every runtime."""

from enum import IntEnum, auto


class Cause(IntEnum):
    """What a runtime's own reason for a pause comes down to. Its vocabulary says which is which."""

    OTHER = auto()  # such as the collector's pacing, or a reason that says nothing of the heap
    FULL_HEAP = auto()  # The heap had no room at its present size, though it may yet grow.
    HEAP_LIMIT = auto()  # The runtime collects for this reason only when the heap can grow no more.
    PROGRAM = auto()  # It called for the collection.
    OUTSIDE = auto()  # A tool asked for it, or memory other than the heap ran short.
