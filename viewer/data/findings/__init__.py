"""What stands out in a run. One rule is one module with a `find(run)`."""

from viewer.data.findings import (
    aborted,
    allocator,
    build_up,
    few_censuses,
    gc_time,
    idle,
    leak,
    long_pause,
    over_budget,
    overhead,
    peak,
    profiling,
)
from viewer.data.findings.finding import Finding
from viewer.data.findings.nothing import nothing_stands_out
from viewer.data.index.cache import cached
from viewer.data.run import Run

RULES = (
    leak,
    build_up,
    profiling,
    gc_time,
    long_pause,
    over_budget,
    aborted,
    idle,
    overhead,
    peak,
    allocator,
    few_censuses,
)


@cached
def findings(run: Run) -> list[Finding]:
    """Strongest first, and never empty."""
    found = [finding for rule in RULES for finding in rule.find(run)]
    return sorted(found, key=lambda finding: -finding.strength) or [nothing_stands_out(run)]
