"""What a trace leaves for the linker: its isolates, and when each of them saved a snapshot or a profile."""

from typing import NamedTuple

from viewer.data.model.store import CounterKind
from viewer.data.model.track import Track

#: The reasons of the collections that come from saving a heap snapshot, and from saving a sampled profile.
SNAPSHOT_REASON, PROFILE_REASON = "heap profiler", "sampling profiler"
#: The live bytes of Buffers and typed arrays, which the probe of `record` counts.
BUFFERS = CounterKind("Buffers", "bytes", "Outside the heap", adds=False)


class Isolate(NamedTuple):
    """One JavaScript heap: that of a process's main thread, or of a worker."""

    track: Track
    process: int | None
    is_main: bool
    saved_at: dict[str, list[float]]  # the times of its snapshots and of its profiles, by the reasons above


class Isolates(list[Isolate]):
    """Those of one trace."""
