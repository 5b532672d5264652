"""Set apart what a program spends on answering requests for its profiles, which is the cost of recording it.

Each answer takes over a megabyte for its compressor, so a quiet server may allocate more for these than for its work.
"""

import re

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.go import names
from viewer.data.importers.go.evidence import GoFrame, Location, StackProfile
from viewer.data.importers.go.own_code import is_dependency
from viewer.data.model.own_code import Code

_HANDLERS = "net/http/pprof."
_NO_HANDLER = f"{_HANDLERS}init"
_NAMED_BY_RECORD = re.compile(r"\.heap-\d+-\d{4,}\.pprof(?:\.\w+)?$")


def was_fetched_by_record(path: str) -> bool:
    """Return whether heapglass caused the cost. In another's profile it may be part of running the service."""
    return bool(_NAMED_BY_RECORD.search(path))


def set_apart_profiling(profile: StackProfile) -> None:
    """Replace each stack that serves a profile by one frame, which no finding blames. The totals stay as they are."""
    is_handler = np.array([any(map(_is_handler, location)) for location in profile.locations], bool)
    if not is_handler.any():
        return
    is_own = np.array([_has_own_code(location) for location in profile.locations], bool)
    stand_in = np.array([len(profile.locations)])

    def serves_a_profile(stack: Array) -> bool:
        """Own code that a handler calls, such as a middleware's writer, still answers for what it allocates."""
        deciding = stack[is_handler[stack] | is_own[stack]]
        return bool(len(deciding) and is_handler[deciding[0]])

    recorded = np.split(profile.stacks, np.cumsum(profile.depths))[:-1]
    stacks = [stand_in if serves_a_profile(stack) else stack for stack in recorded]
    if not any(stack is stand_in for stack in stacks):
        return
    # A location that is left over would still name a function, and its source file.
    used, profile.stacks = np.unique(np.concatenate(stacks), return_inverse=True)
    locations = [*profile.locations, (GoFrame(names.SERVING_PROFILES),)]
    profile.locations = [locations[index] for index in used.tolist()]
    profile.depths = np.array([len(stack) for stack in stacks])


def _is_handler(frame: GoFrame) -> bool:
    return frame.function.startswith(_HANDLERS) and not frame.function.startswith(_NO_HANDLER)


def _has_own_code(location: Location) -> bool:
    codes = (Code(*names.split(frame.function), f"{frame.file}:{frame.line}") for frame in location)
    return not all(map(is_dependency, codes))
