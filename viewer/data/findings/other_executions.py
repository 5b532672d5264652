"""The findings of a run that holds several executions: all those of the main one, and the worst of the others."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from viewer.data.analysis.executions import (
    NarrowedRun,
    execution_alone,
    executions_with_censuses,
    executions_with_collections,
    main_execution_id,
)
from viewer.data.analysis.metadata import main_track
from viewer.data.findings.finding import Finding
from viewer.data.findings.order import in_order
from viewer.data.run import Run

Finder = Callable[[Run], list[Finding]]

_GRAVE_KINDS = ("leak", "out_of_memory")
_ALL_CLEAR = "none"
_MOST_OF_OTHERS = 3


def findings_of_executions(run: Run, all_findings: Finder, standing_out: Finder) -> list[Finding]:
    """Return them strongest first. Nothing is called clear while any execution leaks or has run out of memory."""
    main = main_execution_id(run)
    own = all_findings(execution_alone(run, main))
    others = list(islice(_grave_findings(run, main, standing_out), _MOST_OF_OTHERS))
    if not others:
        return own
    troubles = [finding for finding in own if finding.kind not in (_ALL_CLEAR, "cannot_tell")]
    return in_order([*troubles, *others])


def _grave_findings(run: Run, main: int, standing_out: Finder) -> Iterator[Finding]:
    """Yield the leaks and deaths of the executions other than the main one, the latest first."""

    def grave(part: Run) -> list[Finding]:
        return [finding for finding in standing_out(part) if finding.kind in _GRAVE_KINDS]

    def one_by_one(executions: list[int]) -> Iterator[Finding]:
        for execution in reversed(executions):
            with execution_alone(run, execution) as alone:
                found = [_naming_its_execution(finding, alone) for finding in grave(alone)]
            yield from found

    with_censuses = executions_with_censuses(run)
    others = sorted((with_censuses | executions_with_collections(run)) - {main})
    earlier, latest = others[:-_MOST_OF_OTHERS], others[-_MOST_OF_OTHERS:]
    yield from one_by_one(latest)
    # A log may hold thousands of executions. Without censuses, the rules can clear all of them at once.
    plain = [each for each in earlier if each not in with_censuses]
    if len(plain) > 1 and not grave(NarrowedRun(run, plain)):
        earlier = [each for each in earlier if each in with_censuses]
    yield from one_by_one(earlier)


def _naming_its_execution(finding: Finding, execution: Run) -> Finding:
    if not (track := main_track(execution)):
        return finding
    return replace(
        finding,
        title=f"{finding.title}, in {track.name}",
        evidence=lambda selection: replace(finding.evidence(selection), track=track.id),
    )
