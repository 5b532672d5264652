"""Judge a run against a budget, from the bounds of its figures."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from viewer.data.analysis.database import cached
from viewer.data.analysis.executions import execution_alone, execution_ids
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.live.heap import sampled_levels
from viewer.data.analysis.losses import discounted, failure
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.metric import Quality
from viewer.data.comparing.budgets import figures
from viewer.data.comparing.budgets.figures import Bounds, Culprit, Figure, Measure
from viewer.data.comparing.budgets.growth import growth_bounds
from viewer.data.comparing.matching import by_own_procedure, by_type
from viewer.data.findings.leaks import verdict as leak
from viewer.data.run import Run


class BudgetOutcome(StrEnum):
    """From the best to the worst."""

    NOT_RECORDED = "not_recorded"  # It counts only if no other recording of the program settles the budget.
    WITHIN = "within"
    CANNOT_TELL = "cannot_tell"
    OVER = "over"


class Limited(NamedTuple):
    """A figure that budgets can limit."""

    measure: Measure
    unit: str


FIGURES = {
    "peak_live": Limited(figures.peak_live, "bytes"),
    "peak_memory": Limited(figures.memory, "bytes"),
    "allocated": Limited(figures.allocation, "bytes"),
    "pause_max": Limited(figures.longest_pause, "seconds"),
    "pause_p99": Limited(figures.pause_p99, "seconds"),
    "pause_share": Limited(figures.gc_share, "share"),
}


@dataclass(frozen=True)
class Verdict:
    """Whether a run keeps one limit of its budget, with the figures that decided it."""

    key: str  # of `FIGURES`, or "leak"
    answer: BudgetOutcome
    limit: float = math.nan  # in the figure's unit; against a baseline, the share by which it may grow
    figure: Figure | None = None
    baseline: Figure | None = None
    grew_most: tuple[Culprit, ...] = ()
    leak_verdict: leak.LeakVerdict | None = None
    bounds: Bounds | None = None  # of what the limit is on: the figure, or the share by which it grew


def worst(answers: list[BudgetOutcome]) -> BudgetOutcome:
    return max(answers, key=list(BudgetOutcome).index, default=BudgetOutcome.NOT_RECORDED)


def judge_limit(run: Run, key: str, limit: float, *, allow_partial: bool) -> Verdict:
    """Return the verdict on the worst figure of a run that is one execution."""
    verdicts = []
    for figure in _measured(run, FIGURES[key].measure):
        is_comparable = figure.metric.unit == FIGURES[key].unit
        bounds = figure.bounds(allow_partial=allow_partial)
        answer = _answer(bounds, limit) if is_comparable else BudgetOutcome.CANNOT_TELL
        if answer is BudgetOutcome.CANNOT_TELL and figures.is_filtered(figure):
            answer = BudgetOutcome.NOT_RECORDED
        verdicts.append(Verdict(key, answer, limit, figure, bounds=bounds))
    answer = worst([verdict.answer for verdict in verdicts])
    return max(
        (verdict for verdict in verdicts if verdict.answer is answer),
        key=lambda verdict: verdict.figure.metric.value if verdict.figure else 0,
        default=Verdict(key, answer, limit),
    )


def _measured(run: Run, measure: Measure) -> list[Figure]:
    """Return a run's figures as those of a part if it had a status. An uncaught error leaves whole files too."""
    return [_of_a_part(figure, failure(run)) for figure in measure(run)]


def _of_a_part(figure: Figure, why: str) -> Figure:
    metric = figure.metric if figure.metric.if_whole else discounted(figure.metric, why)
    return replace(figure, metric=metric, by_runtime=figure.by_runtime and _of_a_part(figure.by_runtime, why))


def _value(figure: Figure) -> float:
    return figure.metric.value


def _answer(bounds: Bounds, limit: float) -> BudgetOutcome:
    if bounds.low > limit:
        return BudgetOutcome.OVER
    return BudgetOutcome.WITHIN if bounds.high <= limit else BudgetOutcome.CANNOT_TELL


def judge_growth(old: Run, new: Run, key: str, share: float, *, allow_partial: bool) -> Verdict:
    """Return whether a figure has grown by no more than a share of the baseline's, or of its largest execution's."""
    old = _largest_execution(old, key)
    pair = _alike(old, new, key)
    if pair is None:
        return Verdict(key, BudgetOutcome.NOT_RECORDED, share)
    before, after = pair

    def judged(before: Figure, after: Figure) -> Verdict:
        bounds = growth_bounds(before, after, allow_partial=allow_partial)
        return Verdict(key, _answer(bounds, share), share, after, before, bounds=bounds)

    verdict = judged(before, after)
    is_whole = allow_partial or not after.metric.if_whole
    if (
        verdict.answer is BudgetOutcome.CANNOT_TELL
        and is_whole
        and before.metric == after.metric
        and _files(old) == _files(new)
    ):
        return replace(verdict, answer=BudgetOutcome.WITHIN, bounds=Bounds(0, 0))  # Its error is the same error.
    if verdict.answer is BudgetOutcome.CANNOT_TELL and before.by_runtime and after.by_runtime:
        by_runtime = judged(before.by_runtime, after.by_runtime)
        if _settles(by_runtime, verdict):
            verdict = by_runtime
    return replace(verdict, grew_most=_grew_most(old, new, key)) if verdict.answer is BudgetOutcome.OVER else verdict


def _settles(second: Verdict, first: Verdict) -> bool:
    """Return whether a second count settles a growth, and the first count allows for what it says."""
    if second.answer is BudgetOutcome.CANNOT_TELL or not (first.bounds and second.bounds):
        return False
    return second.bounds.low <= first.bounds.high and first.bounds.low <= second.bounds.high


def _files(run: Run) -> set[Path]:
    return {Path(path).resolve() for path in metadata(run).paths}


@cached
def _largest_execution(run: Run, key: str) -> Run:
    def largest_figure(execution: Run) -> float:
        return max((figure.metric.value for figure in FIGURES[key].measure(execution)), default=0)

    return max((execution_alone(run, number) for number in execution_ids(run)), key=largest_figure)


def _alike(old: Run, new: Run, key: str) -> tuple[Figure, Figure] | None:
    """Return the largest figure of each run, by the first way to measure it that both have."""
    if metadata(old).runtime is not metadata(new).runtime:
        return None
    for measure in [FIGURES[key].measure, *([figures.residency] if key == "peak_live" else [])]:
        before, after = (max(_measured(run, measure), key=_value, default=None) for run in (old, new))
        if before and after and before.metric.unit == after.metric.unit:
            is_of_pauses = FIGURES[key].unit == "seconds"  # Their bounds already allow for censuses.
            before, after = _sampled_alike(old, before, new, after)
            if not is_of_pauses and _fall_short_alike(before, after):
                return _as_a_whole(before), _as_a_whole(after)
            if is_of_pauses or (before.basis is after.basis and not any(map(figures.is_filtered, (before, after)))):
                return before, after
    return None


def _sampled_alike(old: Run, before: Figure, new: Run, after: Figure) -> tuple[Figure, Figure]:
    """Return both figures. Censuses read the residency more often, so one without them may have missed its peak."""
    if before.basis is after.basis is figures.Basis.RESIDENCY:
        if main_grouping(new) and not main_grouping(old):
            return figures.unsampled_peak(old, before), after
        if main_grouping(old) and not main_grouping(new):
            return before, figures.unsampled_peak(new, after)
    return before, after


def _fall_short_alike(before: Figure, after: Figure) -> bool:
    """Return whether both count only a part by the same rule, as two censuses under one filter do."""
    old, new = (figure.metric.if_whole or figure.metric for figure in (before, after))
    is_of_a_part = before.basis is after.basis and before.basis in (figures.Basis.CENSUS, figures.Basis.RUNTIME)
    is_lower_bound = old.quality is new.quality is Quality.LOWER_BOUND
    return is_of_a_part and is_lower_bound and old.why == new.why


def _as_a_whole(part: Figure) -> Figure:
    """Return the figure of a part as exact, for comparing with the same part of another run."""
    return replace(part, known_bounds=Bounds(part.metric.value, part.metric.value))


def _grew_most(old: Run, new: Run, key: str) -> tuple[Culprit, ...]:
    for matched in (by_own_procedure(old, new), by_type(old, new)):
        if key in matched.measures:
            culprits = figures.largest(matched.names, matched.change(key), matched.old[key].unit)
            return figures.with_routines(new, culprits) if key == "allocated" else culprits
    return ()


_LEAK_ANSWERS = {
    leak.LeakOutcome.LEAK: BudgetOutcome.OVER,
    leak.LeakOutcome.NONE: BudgetOutcome.WITHIN,
    leak.LeakOutcome.CANNOT_TELL: BudgetOutcome.CANNOT_TELL,
}


def judge_leak(run: Run, *, allow_partial: bool) -> Verdict:
    # In CI, what stops a program may be a timeout, and a status may be that of an uncaught error.
    verdict = leak.leak_verdict(run, allow_partial=allow_partial, endings=())
    follows_the_heap = main_grouping(run) or sampled_levels(run, main_track(run))
    answer = _LEAK_ANSWERS[verdict.answer] if follows_the_heap else BudgetOutcome.NOT_RECORDED
    return Verdict("leak", answer, leak_verdict=verdict)
