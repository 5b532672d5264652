"""What became of each finding from one run to the next.

A fix moves lines, and may rename a function or change what is blamed. So findings are matched by whichever of their
subject, holder and place they still share. One is called gone only if the other run could have shown it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached
from viewer.data.analysis.goroutines import goroutine_census
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.losses import STOPPED
from viewer.data.analysis.metadata import metadata
from viewer.data.comparing.allocators import allocated_by
from viewer.data.comparing.changes import FigureChange, doubt, figure_changes
from viewer.data.comparing.endings import losses_beside, usual_ending
from viewer.data.comparing.matching import by_own_procedure, by_procedure, by_type, differ_in_own_code
from viewer.data.comparing.timing import both_ended_by_themselves, ended_by_itself
from viewer.data.findings.finding import Finding
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_verdict, unsettled_growth, witnesses
from viewer.data.findings.leaks.witness import Covers, Says
from viewer.data.findings.order import severity
from viewer.data.findings.ranking import findings
from viewer.data.run import Run

#: A leak may be sure in one run and only suspected in the other.
LEAK_KINDS = ("leak", "growth", "survivors")
#: These are about the machine or the recording, so no fix of the program ends them.
_NOT_OF_THE_PROGRAM = ("profiling", "starved", "no_allocation")
_OF_A_CENSUS = ("stack", "thunk", "pinned", "drag")
_LIVE = ("peak_live", "peak_residency", "peak_used")
_PAUSE_TIME = ("delay_time", "own_pause_time", "pause_time")
#: The key figure that measures a kind of finding: the first that both runs have. Any other goes by its measure.
_FIGURES = {
    "long_pause": ("delay_max", "own_pause_max", "pause_max"),
    "gc_time": ("delay_share", "pause_share"),
    "gc_cpu": ("gc_cpu_time",),
    "heap_overhead": ("peak_reserved",),
    "outside_heap": ("peak_rss",),
}
_FIGURES_BY_MEASURE = {"live": _LIVE, "time": _PAUSE_TIME, "allocated": ("allocated",)}
#: Line numbers, and the numbers that compilers give to closures, which change when code is added above them.
_NUMBERING = re.compile(r":[\d(][\d(),:-]*|(?<=\.func)[\d.]+|(?<=\$)\d+|/0x[0-9a-f]+")
_CLEAR_FACTOR = 1.5  # by which a finding's size or rate must change
_NEARLY_NOTHING = 0.1  # of what a subject had before
_MUCH_SHORTER = 0.25  # of the length of the run that showed a leak


class Outcome(Enum):
    """What became of a finding. The values are published."""

    GONE = "gone"
    SMALLER = "smaller"
    SAME = "same"
    LARGER = "larger"
    NEW = "new"
    CANNOT_TELL = "cannot_tell"


@dataclass(frozen=True, kw_only=True)
class Fate:
    """A finding of either run or of both, and what became of it."""

    outcome: Outcome
    old: Finding | None = None
    new: Finding | None = None
    figure: FigureChange | None = None  # that it was judged by, if the findings have no size
    allocated: tuple[float, float] | None = None  # bytes, by a top allocator in the old run and in the new
    why: str = ""  # in sentences: what shows that one run lacks it, or why that run cannot tell
    doubt: str = ""  # as `changes.doubt` returns it, if that is why the runs cannot tell

    @property
    def finding(self) -> Finding:
        """The old finding, or else the new one."""
        finding = self.old or self.new
        assert finding is not None
        return finding


class _Absence(NamedTuple):
    """What it is worth that a run lacks a finding."""

    is_shown: bool
    why: str = ""
    doubt: str = ""


@cached
def fates(old: Run, new: Run) -> list[Fate]:
    """Return the fates of the old run's troubles in their order, then of new ones, and last of its allocators."""
    if metadata(old).runtime is not metadata(new).runtime:
        return []
    before, after = _troubles(old), _troubles(new)
    partners = dict(_pairs(old, before, after))
    result = []
    for index, finding in enumerate(before):
        if index in partners:
            result.append(_of_both(old, new, finding, after[partners[index]]))
        else:
            is_shown, why, doubted = _absence(finding, old, new, side="new")
            outcome = Outcome.GONE if is_shown else Outcome.CANNOT_TELL
            result.append(Fate(outcome=outcome, old=finding, why=why, doubt=doubted))
    for index, finding in enumerate(after):
        if index not in partners.values():
            is_shown, why, doubted = _absence(finding, new, old, side="old")
            outcome = Outcome.NEW if is_shown else Outcome.CANNOT_TELL
            result.append(Fate(outcome=outcome, new=finding, why=why, doubt=doubted))
    return result + list(_of_top_allocators(old, new))


def _of_top_allocators(old: Run, new: Run) -> Iterator[Fate]:
    """Yield the fate of the old run's top allocators. Every run has one, so they are measured and not matched."""
    for finding in findings(old):
        if finding.kind != "allocator" or doubt(old, new, "allocated"):
            continue
        before, after = _allocation_of(finding, old), _allocation_of(finding, new)
        if not before or after is None:
            continue
        factors = [after / before]
        whole = figure_changes(old, new).get("allocated")
        if whole and whole.new.value and not both_ended_by_themselves(old, new):
            factors.append(factors[0] * whole.old.value / whole.new.value)  # A shorter run allocates less of all.
        outcome = Outcome.GONE if max(factors) < _NEARLY_NOTHING else _outcome_of(factors)
        yield Fate(outcome=outcome, old=finding, allocated=(before, after))


def _allocation_of(allocator: Finding, run: Run) -> float | None:
    """A finding on a type is the mild one of its kind."""
    wanted = _unnumbered(allocator.subject)
    return allocated_by(run, lambda name: _unnumbered(name) == wanted, is_type=allocator.is_mild)


def _outcome_of(factors: list[float]) -> Outcome:
    """Return what a finding's measures say together, given the factor by which each has changed."""
    if max(factors) <= 1 / _CLEAR_FACTOR:
        return Outcome.SMALLER
    return Outcome.LARGER if min(factors) >= _CLEAR_FACTOR else Outcome.SAME


def _troubles(run: Run) -> list[Finding]:
    return [each for each in findings(run) if severity(each) != "remark" and each.kind not in _NOT_OF_THE_PROGRAM]


def _pairs(run: Run, before: list[Finding], after: list[Finding]) -> Iterator[tuple[int, int]]:
    """Yield the indexes of findings that are the same trouble, the most alike first, and each once."""
    similarities = {
        (first, second): _similarity(run, one, other)
        for first, one in enumerate(before)
        for second, other in enumerate(after)
    }
    taken_before, taken_after = set[int](), set[int]()
    for (first, second), similarity in sorted(similarities.items(), key=lambda item: -item[1]):
        if similarity and first not in taken_before and second not in taken_after:
            taken_before.add(first)
            taken_after.add(second)
            yield first, second


def _similarity(run: Run, one: Finding, other: Finding) -> float:
    """Return how much speaks for two findings being the same trouble, and 0 if they are not."""
    is_same_subject = _unnumbered(one.subject) == _unnumbered(other.subject)
    if not (one.kind in LEAK_KINDS and other.kind in LEAK_KINDS):
        return (one.kind == other.kind) * (1 + is_same_subject)
    is_same_holder = bool(one.held_by and other.held_by and _unnumbered(one.held_by) == _unnumbered(other.held_by))
    is_same_place = bool(one.place) and one.place == other.place
    # A leak of the heap as a whole may be any leak that the other run can name.
    is_either_unnamed = _is_unnamed(run, one) or _is_unnamed(run, other)
    return 2 * is_same_subject + 2 * is_same_holder + is_same_place + is_either_unnamed / 2


def _unnumbered(text: str) -> str:
    return _NUMBERING.sub("", text).replace(")", "")


def _is_unnamed(run: Run, leak: Finding) -> bool:
    whole_heap = {"", "heap", "process", *map(metadata(run).term, ("live", "used", "reserved", "resident"))}
    return leak.subject in whole_heap and not (leak.place or leak.held_by)


def _figure_keys(finding: Finding) -> tuple[str, ...]:
    return _FIGURES.get(finding.kind) or _FIGURES_BY_MEASURE[finding.measure or "live"]


def _of_both(old: Run, new: Run, before: Finding, after: Finding) -> Fate:
    if before.kind == "out_of_memory":  # The heap is then as large as its limit, whatever the code does.
        return Fate(outcome=Outcome.SAME, old=before, new=after)
    if before.size and after.size:
        factors = [after.size / before.size]
        # A run that is stopped sooner has leaked less, and one on a busy machine leaks more slowly.
        if before.rate and after.rate and not both_ended_by_themselves(old, new):
            factors.append(after.rate / before.rate)
        return Fate(outcome=_outcome_of(factors), old=before, new=after)
    changes = figure_changes(old, new)
    figure = next((changes[key] for key in _figure_keys(before) if key in changes), None)
    outcome = Outcome.SAME
    if figure and figure.is_clear:
        outcome = Outcome.LARGER if figure.relative > 0 else Outcome.SMALLER
    return Fate(outcome=outcome, old=before, new=after, figure=figure, doubt=figure.doubt if figure else "")


def _absence(finding: Finding, having: Run, lacking: Run, *, side: str) -> _Absence:
    """Return whether the run that lacks a finding would have shown it. That run is the `side` one."""
    if finding.kind in LEAK_KINDS:
        return _absence_of_leak(finding, having, lacking, side)
    if losses := losses_beside(lacking, having):
        return _Absence(is_shown=False, why=f"In the {side} run, {losses[0]}.")
    if finding.kind == "out_of_memory":
        if ended_by_itself(lacking) or side == "old":
            return _Absence(is_shown=True)
        if leak_verdict(lacking).answer is LeakOutcome.NONE and not _is_much_shorter(lacking, having):
            return _Absence(is_shown=True)
        return _Absence(is_shown=False, why=f"The {side} run may have been stopped before its memory ran out.")
    if finding.kind in _OF_A_CENSUS and _breakdown(having) != _breakdown(lacking):
        return _Absence(is_shown=False, why=f"The {side} run has no census of the kind that shows it.")
    keys = [key for key in _figure_keys(finding) if key in key_metrics(lacking)]
    if not keys and any(key in key_metrics(having) for key in _figure_keys(finding)):
        return _Absence(is_shown=False, why=f"The files of the {side} run do not record what shows it.")
    old, new = (lacking, having) if side == "old" else (having, lacking)
    if keys and doubt(old, new, keys[0]) == "processor":
        return _Absence(is_shown=False, doubt="processor")
    change = figure_changes(old, new).get(keys[0]) if keys and finding.kind in _FIGURES else None
    if change and not change.is_large:
        why = f"It does not stand out in the {side} run, but its figure has hardly changed."
        return _Absence(is_shown=False, why=why)
    return _Absence(is_shown=True)


def _absence_of_leak(leak: Finding, having: Run, lacking: Run, side: str) -> _Absence:
    verdict = leak_verdict(lacking, endings=(STOPPED, usual_ending(having, lacking)))
    # A run that is in doubt only about what grew until it fell idle can still show that this leak is not there.
    fell_idle = any(each.doubt for each in witnesses(lacking))
    is_other_growth = fell_idle and _has_next_to_none(leak.subject, having, lacking)
    if verdict.answer is LeakOutcome.CANNOT_TELL and not is_other_growth:
        # What has grown is a finding with a fate of its own, so its evidence need not stand twice.
        why = next((f"Its own finding is “{each.title}”." for each in unsettled_growth(lacking)), verdict.why)
        return _Absence(is_shown=False, why=f"The {side} run cannot tell. {why}")
    if _is_much_shorter(lacking, having):
        return _Absence(is_shown=False, why=f"The {side} run is much shorter, so the leak may not have shown yet.")
    if missing := _missing_evidence(leak, having, lacking):
        return _Absence(is_shown=False, why=f"The {side} run has no {missing}, and its heap need not show this leak.")
    if verdict.answer is LeakOutcome.NONE and leak.size and leak.size < (least := _least_visible_leak(lacking)):
        why = f"In the {side} run, a leak under {units.brief(least, 'bytes')} would not show."
        return _Absence(is_shown=False, why=why)
    if verdict.answer is LeakOutcome.NONE:
        return _Absence(is_shown=True, why=f"In the {side} run, {verdict.why[:1].lower()}{verdict.why[1:]}")
    # What grows together is one finding, so this leak may be part of one that goes by another name.
    if _has_next_to_none(leak.subject, having, lacking):
        verb = "leaks" if verdict.answer is LeakOutcome.LEAK else "grows"
        why = f"The {side} run has next to none of it, though something else {verb} in that run."
        return _Absence(is_shown=True, why=why)
    return _Absence(is_shown=False, why=f"The {side} run leaks too, and this may be part of that leak.")


def _least_visible_leak(run: Run) -> float:
    """Return the bytes of the smallest leak that any witness of a level heap would have seen, or 0 if none says."""
    level = [each for each in witnesses(run) if each.says is Says.LEVEL and each.covers is Covers.HEAP]
    sizes = [units.in_bytes(each.least_leak or 0, each.curve.unit) for each in level if each.curve]
    return min(sizes, default=0)


def _missing_evidence(leak: Finding, having: Run, lacking: Run) -> str:
    """Return what showed a leak that lies outside the heap, if the other run lacks it."""
    if leak.subject == "process" and "peak_rss" not in key_metrics(lacking):
        return "readings of the resident size"
    census = goroutine_census(having)
    is_of_goroutines = census and any(group.waits_in.name == leak.subject for group in census.groups[:1])
    return "goroutine profile" if is_of_goroutines and not goroutine_census(lacking) else ""


def _is_much_shorter(run: Run, other: Run) -> bool:
    """Return whether a run that may have been stopped early did far less than another, by its time and allocation."""
    if ended_by_itself(run):
        return False
    own, others = key_metrics(run), key_metrics(other)
    keys = [key for key in ("wall_time", "mutator_time", "allocated") if key in own and key in others]
    has_length = any(key != "allocated" for key in keys)
    return has_length and all(own[key].value < _MUCH_SHORTER * others[key].value for key in keys)


def _has_next_to_none(subject: str, having: Run, lacking: Run) -> bool:
    """Return whether a procedure or type that is large in one run's census is small in the other's."""
    # Runs that differ in own code charge the same bytes to different procedures.
    by_code = () if differ_in_own_code(having, lacking) else (by_own_procedure, by_procedure)
    for match in (*by_code, by_type):
        matched = match(having, lacking)
        rows = [row for row, name in enumerate(matched.names) if _unnumbered(name) == _unnumbered(subject)]
        if rows and "peak_live" in matched.measures:
            large, small = matched.old["peak_live"], matched.new["peak_live"]
            at_least, at_most = np.sum(large.bounds.low[rows]), np.sum(small.bounds.high[rows])
            if at_least:
                return bool(at_most < _NEARLY_NOTHING * at_least)
    return False


def _breakdown(run: Run) -> tuple[str, str | None] | None:
    groups = main_grouping(run)
    return (groups.census.breakdown, groups.census.filter) if groups else None
