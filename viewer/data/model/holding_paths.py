"""Chains of references from the roots, for formats that record some of those but no whole heap graph."""

from collections.abc import Sequence
from typing import NamedTuple

#: The `field` of a step to an element of an array or a collection. With its index, no two paths would merge.
ELEMENT = "[]"
#: The `field` of a step whose true name may be the program's data, as the key of a dictionary is.
KEY = "[key]"


class Step(NamedTuple):
    """One object on a path, and how the object before it refers to it."""

    field: str  # ".name" for a field, `ELEMENT`, a bare name for a variable, or "" for a root and where unknown
    type: str  # of the object; for the first step it may be the kind of root, such as "Thread stack"


class HoldingPath(NamedTuple):
    """Add these to a recording's `holding_paths`. Equal paths, and paths that start alike, are merged for display."""

    steps: Sequence[Step]  # from the root down to the objects that are held, which are the last step
    objects: int = 1
    size: int | None = None  # the bytes that it holds. Leave it out for sampled objects, which cannot be scaled up.
