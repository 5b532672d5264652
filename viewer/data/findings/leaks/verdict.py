"""Hear every witness, and say whether the run leaks. docs/figures.md has the rule in words."""

from collections.abc import Collection
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached
from viewer.data.analysis.losses import STOPPED, all_losses, failure, has_crashed, lacks_end, may_have_failed_at_once
from viewer.data.analysis.metadata import metadata
from viewer.data.findings.advice import advise
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.diagnosis import Rise
from viewer.data.findings.finding import Finding
from viewer.data.findings.leaks.censuses import census_witnesses
from viewer.data.findings.leaks.diagnose import leak_finding, unsettled_finding
from viewer.data.findings.leaks.exhaustion import exhaustion_witnesses
from viewer.data.findings.leaks.graphs import graph_witnesses
from viewer.data.findings.leaks.readings import reading_witnesses
from viewer.data.findings.leaks.resident import resident_witnesses
from viewer.data.findings.leaks.witness import LEAST_GAIN, Covers, Curve, Says, Weight, Witness
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_LEAST_SEEN = 0.7  # of a rise's time, which a witness must have seen to explain it
_STILL = 0.05  # of a rise: a curve that gains less in the later half of its time stands still
_TO_THE_END = Advice("Record the run to its end.")
_ALLOW_PARTIAL = Advice("If it had done its work by then, add this flag to `heapglass check`:", "--allow-partial")
_RUN_LONGER = Advice("To rule out a slower leak, record a longer run under the same load.")


class LeakOutcome(Enum):
    """Whether a run leaks."""

    LEAK = "leak"
    NONE = "none"
    CANNOT_TELL = "cannot tell"


class LeakVerdict(NamedTuple):
    """An answer with its reason."""

    answer: LeakOutcome
    why: str  # one or more sentences: what grows, what was checked, or what is missing
    next_step: Advice


def leak_verdict(run: Run, *, allow_partial: bool = False, endings: Collection[str] | None = None) -> LeakVerdict:
    """Return whether the run leaks, or that its files cannot tell.

    `allow_partial` takes a cut file as whole, and `endings` are those of `failure` that raise no doubt. By default
    they are a stop, and a status that the program chose after some work.
    """
    if leaks := leak_suspects(run):
        return _by_finding(LeakOutcome.LEAK, leaks[0])
    if unsettled := unsettled_growth(run):
        return _by_finding(LeakOutcome.CANNOT_TELL, unsettled[0])
    if doubts := _unexplained(run, Says.MAY_RISE):
        return LeakVerdict(LeakOutcome.CANNOT_TELL, doubts[0].sentence, _more_evidence(run))
    level = [each for each in witnesses(run) if each.says is Says.LEVEL and each.covers is Covers.HEAP]
    has_only_readings = all(each.weight is Weight.READINGS for each in level)
    if has_only_readings and (doubt := next((each for each in runtime_findings(run) if each.suggests_leak), None)):
        why = f"{doubt.title}. {_too_little_evidence(run).why}"
        return LeakVerdict(LeakOutcome.CANNOT_TELL, why, _more_evidence(run))
    harmless = _harmless_endings(run) if endings is None else endings
    for each in level:
        if allow_partial or (each.loss or failure(run)) in ("", *harmless):
            return LeakVerdict(LeakOutcome.NONE, _all_clear(run, each), _RUN_LONGER)
    if level:
        return _level_but_partial(run, level[0])
    return _too_little_evidence(run)


def _harmless_endings(run: Run) -> tuple[str, ...]:
    has_failed = has_crashed(run) or may_have_failed_at_once(run)
    return (STOPPED,) if has_failed else (STOPPED, failure(run))


def _level_but_partial(run: Run, level: Witness) -> LeakVerdict:
    loss = level.loss or failure(run)
    is_of_the_ending = loss == failure(run)
    if is_of_the_ending and may_have_failed_at_once(run):
        loss += " almost at once"
    elif is_of_the_ending and has_crashed(run) and lacks_end(run):
        loss += ", and its files show no orderly exit"
    why = f"Nothing keeps growing over the {level.source} that were read, but {loss}."
    return LeakVerdict(LeakOutcome.CANNOT_TELL, why, _ALLOW_PARTIAL if is_of_the_ending else _TO_THE_END)


@cached
def leak_suspects(run: Run) -> list[Finding]:
    """Return the one finding for all that leaks, or none."""
    rising = _unexplained(run, Says.RISES)
    return [leak_finding(run, rising, witnesses(run))] if rising else []


@cached
def unsettled_growth(run: Run) -> list[Finding]:
    """Return a finding for what has grown, if the evidence can neither call it a leak nor clear it."""
    doubts = [] if leak_suspects(run) else _unexplained(run, Says.MAY_RISE)
    doubts.sort(key=lambda each: not each.doubt)
    return [unsettled_finding(run, each, each.suspect, witnesses(run)) for each in doubts if each.suspect][:1]


@cached
def witnesses(run: Run) -> list[Witness]:
    """Return all the witnesses, with those first that can best name a culprit."""
    adviser = adviser_of(run)
    heard = [
        *graph_witnesses(run),
        *(witness for source in adviser.witnesses for witness in source(run)),
        *census_witnesses(run),
        *exhaustion_witnesses(run),
        *reading_witnesses(run),
        *resident_witnesses(run),
    ]
    if not (unseen := adviser.blind_spot(run)):
        return heard
    sentence, next_step = unseen
    return [replace(each, says=Says.NOTHING, suspect=None, sentence=sentence, next_step=next_step) for each in heard]


@cached
def runtime_findings(run: Run) -> list[Finding]:
    """Return what the rules of the run's own runtime find."""
    return [finding for rule in adviser_of(run).rules for finding in rule(run)]


def _by_finding(answer: LeakOutcome, finding: Finding) -> LeakVerdict:
    return LeakVerdict(answer, f"{finding.title}. {finding.text}", finding.next_step)


def _unexplained(run: Run, says: Says) -> list[Witness]:
    return [witness for witness in witnesses(run) if witness.says is says and not _explained_by(run, witness)]


def _explained_by(run: Run, witness: Witness) -> Witness | None:
    """Return a better witness that shows the same memory to be level."""
    if witness.covers is not Covers.HEAP:
        return None
    for other in witnesses(run):
        if not (other.says is Says.LEVEL and other.covers is Covers.HEAP and other.weight > witness.weight):
            continue
        if witness.says is Says.MAY_RISE or (other.curve and witness.rise and _rules_out(other.curve, witness.rise)):
            return other
    return None


def _rules_out(level: Curve, rise: Rise) -> bool:
    """Return whether a curve saw most of the time of a rise, and gained under half of it or has long stood still."""
    if level.unit != rise.unit:
        return False
    if level.track is rise.track:
        start = rise.start
        seen = min(level.times[-1], rise.stop) - max(level.times[0], rise.start)
        if seen < _LEAST_SEEN * (rise.stop - rise.start):
            return False
    elif level.track.pauses or level.track.heap_samples or rise.stop <= rise.track.start:  # It is another process.
        return False
    else:  # On a clock of its own, the same share of the run stands for the same moment.
        share = (rise.start - rise.track.start) / (rise.stop - rise.track.start)
        start = level.times[0] + share * np.ptp(level.times)
    halfway = (start + level.times[-1]) / 2
    return _most_gained(level, start) < rise.gain / 2 or _most_gained(level, halfway) < _STILL * rise.gain


def _most_gained(curve: Curve, since: float) -> float:
    highest = curve.sizes[curve.times >= since].max(initial=0)
    return float(highest - np.interp(since, curve.times, curve.sizes) + curve.noise)


def _all_clear(run: Run, witness: Witness) -> str:
    """Return what was checked, what explains any rise, and how small a leak would have been missed."""
    sentences = [f"Nothing keeps growing over {witness.source}.", witness.sentence]
    for other in witnesses(run):
        if other.says is Says.RISES and (better := _explained_by(run, other)):
            sentences.append(f"{other.sentence} That is garbage or overhead, since {better.source} do not find it.")
    if witness.curve and witness.least_leak is not None:
        unit = witness.curve.unit
        least = units.brief(max(witness.least_leak, LEAST_GAIN / units.in_bytes(1, unit)), unit)
        lead = "They are sampled, so a" if witness.curve.noise else "A"
        sentences.append(f"{lead} leak under {least} would not show.")
    if failure(run) not in ("", STOPPED):
        sentences.append(f"That is of the work that was done before {failure(run)}.")
    return " ".join(filter(None, sentences))


def _more_evidence(run: Run) -> Advice:
    advice = advise(run, "few_censuses")
    return advice if advice.text else advise(run, "no_census", fallback=_RUN_LONGER.text)


def _too_little_evidence(run: Run) -> LeakVerdict:
    """Return why the witness that comes nearest to an answer has none."""
    for witness in witnesses(run):
        if witness.next_step and witness.sentence:
            return LeakVerdict(LeakOutcome.CANNOT_TELL, witness.sentence, witness.next_step)
    noun = metadata(run).term("census")
    why = f"There is no {noun}, and too few readings of the live heap to show a leak."
    if losses := [each for each in all_losses(run) if each != STOPPED]:
        why = f"What was read has no {noun}, and too few readings of the live heap to show a leak: {losses[0]}."
    return LeakVerdict(LeakOutcome.CANNOT_TELL, why, advise(run, "no_census", fallback=_RUN_LONGER.text))
