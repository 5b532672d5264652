"""While something leaks, the collector's troubles are its symptoms, and no tuning helps for long."""

from dataclasses import replace

from viewer.data.findings.finding import Finding
from viewer.data.findings.next_step import Advice

#: The kinds of finding whose next step is to tune the collector or enlarge the heap.
_SYMPTOMS = (
    "out_of_memory",
    "full_gc_spiral",
    "allocation_stall",
    "to_space_exhausted",
    "collector_behind",
    "tight_limit",
    "humongous",
    "aborted",
    "gc_time",
    "long_pause",
    "tiny_heap",
    "over_budget",
    "gc_cpu",
    "heap_overhead",
)
_LEAK_FIRST = Advice("Fix the leak first, and then look again. While the data grows, no tuning helps for long.")


def without_tuning(finding: Finding) -> Finding:
    """Return a finding as it stands beside a leak."""
    return replace(finding, next_step=_LEAK_FIRST) if finding.kind in _SYMPTOMS else finding
