"""The order in which findings stand: leaks and deaths first, then causes before their symptoms, then remarks."""

from collections.abc import Iterable
from typing import Literal

from viewer.data.findings.finding import Finding

Severity = Literal["serious", "warning", "remark"]

# Each row is one rank, and names its kinds. "mild:" marks the rank of a kind's findings that have `is_mild`.
_ORDER: dict[Severity, list[tuple[str, ...]]] = {
    "serious": [
        ("leak",),
        ("out_of_memory",),
    ],
    "warning": [
        # Memory is running out, or may be leaking.
        ("full_gc_spiral",),
        ("metaspace", "survivors"),
        ("outside_heap",),
        # Why the collector is costly.
        ("allocation_stall",),
        ("to_space_exhausted", "collector_behind"),
        ("tight_limit",),
        ("humongous",),
        ("profiling",),
        ("explicit_gc",),
        ("early_promotion",),
        ("starved",),
        ("aborted",),
        # What fills the heap.
        ("growth",),
        ("left_at_exit",),
        ("stack", "thunk", "pinned", "drag"),
        # What the collector costs.
        ("mild:to_space_exhausted",),
        ("idle_gc", "mild:metaspace"),
        ("gc_time",),
        ("safepoint",),
        ("long_pause",),
        ("tiny_heap", "over_budget"),
        ("gc_cpu",),
        ("forced",),
        ("heap_overhead",),
        ("mild:explicit_gc",),
        ("no_allocation",),
    ],
    "remark": [
        ("holder", "few_censuses"),
        ("peak",),
        ("mild:left_at_exit",),
        ("temporaries",),
        ("allocator",),
        ("allocation_rate",),
        ("mild:allocator",),
        ("mild:profiling",),
        ("mild:few_censuses",),
        ("none", "cannot_tell"),
    ],
}
#: The kinds that are about memory which stays. An all-clear beside one of them would seem to deny it.
_OF_WHAT_STAYS = {
    *("leak", "out_of_memory", "full_gc_spiral", "metaspace", "survivors", "outside_heap"),
    *("growth", "left_at_exit", "stack", "thunk", "pinned", "drag", "holder"),
}
_ROWS = [row for rows in _ORDER.values() for row in rows]
_RANK = {entry: rank for rank, row in enumerate(_ROWS) for entry in row}
_SEVERITY = {entry: level for level, rows in _ORDER.items() for row in rows for entry in row}


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings by rank, and within a rank by share and then by size, the largest first."""
    return sorted(findings, key=lambda finding: (_RANK[_entry(finding)], -finding.share, -(finding.size or 0)))


def severity(finding: Finding) -> Severity:
    return _SEVERITY[_entry(finding)]


def is_of_what_stays(finding: Finding) -> bool:
    return finding.kind in _OF_WHAT_STAYS


def _entry(finding: Finding) -> str:
    return f"mild:{finding.kind}" if finding.is_mild else finding.kind
