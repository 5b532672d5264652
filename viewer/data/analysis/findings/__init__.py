"""What stands out in a run. A rule is a function from a run to its findings; a runtime brings rules of its own."""

from viewer.data.analysis.database import cached
from viewer.data.analysis.findings import allocation, leak, memory, pauses
from viewer.data.analysis.findings.finding import Finding, Rule
from viewer.data.analysis.metadata import metadata
from viewer.data.run import Run

RULES: tuple[Rule, ...] = (
    leak.leak_suspects,
    memory.stack_builds_up,
    pauses.much_time_in_gc,
    pauses.long_pause,
    pauses.aborted_collections,
    memory.oversized_heap,
    memory.largest_at_peak,
    allocation.dominant_allocator,
)


@cached
def findings(run: Run) -> list[Finding]:
    """Return the findings, strongest first. There is always one."""
    standing_out = [finding for rule in (*RULES, *metadata(run).runtime.findings) for finding in rule(run)]
    return sorted(standing_out, key=lambda finding: -finding.strength) or [allocation.nothing_stands_out(run)]
