"""Memory that only soft references hold. However much it grows it is no leak, since the collector may free it."""

from collections.abc import Iterator

from viewer.data import units
from viewer.data.analysis.graph.owners import soft_sizes
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.analysis.selection import Subject
from viewer.data.findings.finding import Finding, showing_subject
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_LEAST_SHARE = 0.2  # of the heap
_LEAST_SIZE = 1_000_000  # bytes
_BOUND_IT = Advice("Nothing needs fixing. If collections take too long, give the cache a size limit.")


def softly_held(snapshot: Snapshot) -> float:
    """Return the bytes that only soft references hold."""
    return sum(soft_sizes(snapshot.run, snapshot).values())


def soft_caches(run: Run) -> Iterator[Finding]:
    """An owner holds a large part of the heap, but only softly."""
    for *_, snapshot in snapshot_series(run).values():
        for owner, size in soft_sizes(run, snapshot).items():
            if size >= max(_LEAST_SHARE * snapshot.heap_size, _LEAST_SIZE):
                text = f"Only soft references hold its {units.brief(size, 'bytes')}"
                yield Finding(
                    kind="holder",
                    subject=owner,
                    title=f"{size / snapshot.heap_size:.0%} of the heap is a soft cache, and no leak: {owner}",
                    text=f"{text}, which the collector frees before memory runs out.",
                    next_step=_BOUND_IT,
                    evidence=showing_subject(Subject("owner", owner), code="holders", data="types"),
                    size=size,
                    share=size / snapshot.heap_size,
                    is_trouble=False,
                )
