"""All the findings of a run, in order. A rule is a function from a run to its findings."""

from viewer.data.analysis.database import cached
from viewer.data.analysis.executions import has_several_executions
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.findings import allocation, coverage, forced, memory, pauses, shortage
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.finding import Finding, Rule
from viewer.data.findings.leaks import graphs, soft_caches, verdict
from viewer.data.findings.leaks.symptoms import without_tuning
from viewer.data.findings.order import in_order, is_of_what_stays
from viewer.data.findings.other_executions import findings_of_executions
from viewer.data.run import Run

RULES: tuple[Rule, ...] = (
    verdict.leak_suspects,
    verdict.unsettled_growth,
    graphs.largest_holder,
    soft_caches.soft_caches,
    coverage.few_censuses,
    *shortage.RULES,
    forced.forced_collections,
    memory.stack_builds_up,
    pauses.much_time_in_gc,
    pauses.long_pause,
    pauses.aborted_collections,
    memory.outside_the_heap,
    memory.oversized_heap,
    memory.largest_at_peak,
    allocation.top_allocator,
)


@cached
def findings(run: Run) -> list[Finding]:
    """Return the findings, strongest first. If none is trouble, or none leaks, the last says so."""
    if has_several_executions(run):
        return findings_of_executions(run, findings, _standing_out)
    standing_out = _standing_out(run)
    troubles = [finding for finding in standing_out if finding.is_trouble]
    if not troubles or (_is_cleared_by_censuses(run) and not any(map(is_of_what_stays, troubles))):
        standing_out.append(coverage.coverage(run, is_only_finding=not standing_out))
    return standing_out


def _is_cleared_by_censuses(run: Run) -> bool:
    """Whoever took censuses wants to know of leaks. One who opens a log alone may only ask about its pauses."""
    return bool(main_grouping(run)) and verdict.leak_verdict(run).answer is verdict.LeakOutcome.NONE


def _standing_out(run: Run) -> list[Finding]:
    rules = dict.fromkeys((*RULES, *adviser_of(run).rules))  # An adviser may list a shared rule too.
    found = in_order(finding for rule in rules for finding in rule(run))
    return [without_tuning(finding) for finding in found] if verdict.leak_suspects(run) else found
