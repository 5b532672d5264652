"""The words of `heapglass check`: what a verdict rests on, and what to record if it cannot tell."""

import math
import re

from viewer.data import units
from viewer.data.analysis.caveats import caveats
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.metric import Metric, Quality
from viewer.data.analysis.pauses.stops import pauses
from viewer.data.comparing.budgets.figures import Basis, Culprit, Figure, is_filtered
from viewer.data.comparing.budgets.verdicts import FIGURES, BudgetOutcome, Verdict
from viewer.data.comparing.changes import is_new
from viewer.data.findings.advice import advise
from viewer.data.findings.next_step import Topic
from viewer.data.model.caveats import Caveat
from viewer.data.run import Run

_TITLES = {
    "peak_live": "peak live",
    "peak_memory": "peak memory",
    "allocated": "allocation",
    "pause_max": "longest pause",
    "pause_p99": "99th percentile of pauses",
    "pause_share": "share of time in pauses",
}
_BASES = {
    Basis.CENSUS: "the census",
    Basis.RESIDENCY: "the runtime's residency",
    Basis.PROFILE: "the profile",
    Basis.RUNTIME: "the runtime's count",
    Basis.RESIDENT_SIZE: "resident size",
    Basis.OWN_PAUSES: "census pauses left out",
    Basis.PAUSES: "all pauses",
    Basis.DELAYS: "pauses and stalls",
    Basis.UNMARKED_CENSUSES: "with censuses, which these files do not mark",
}
_HOW_TO_RECORD: dict[str, Topic] = {"peak_live": "no_census", "allocated": "no_tree"}
_SUBJECTS = {"allocated": "allocation", "pause_max": "pauses", "pause_p99": "pauses", "pause_share": "pauses"}
_CONVERSIONS = {"words": "--word-size", "cells": "--word-size", "megacycles": "--clock-mhz"}
_WITHOUT_CENSUSES = "Record it without them: heapglass record --by none -- PROGRAM"
_RECORD_ALIKE = "Record both runs with censuses, and with the same flags."
_FROM_THE_START = "Start the profiler with the program, as heapglass record does."
_WITH_RESIDENT_SIZE = "For the resident size, use heapglass record -- PROGRAM"
_TO_THE_END = "Record the run to its end, or give --allow-partial to judge the part that was read."


def verdict_text(run: Run, verdict: Verdict, *, against_baseline: bool, allow_partial: bool) -> str:
    """Return the figure, its basis and the budget; then who is to blame, or why it cannot be settled."""
    if leak := verdict.leak_verdict:
        return f"{leak.why} {leak.next_step.in_one_line if verdict.answer is not BudgetOutcome.WITHIN else ''}".strip()
    title, figure = _TITLES[verdict.key], verdict.figure
    if figure is None and _SUBJECTS.get(verdict.key) in metadata(run).vocabulary.never_records:
        return f"{title}: {metadata(run).runtime.name} never records that figure."
    if figure is None and against_baseline:
        return f"{title}: the two runs do not record it alike. Record both with the same flags."
    if figure is None:
        return f"{title}: these files do not record that figure. {_how_to_record(run, verdict)}".strip()
    if not against_baseline and (unit := figure.metric.unit) != FIGURES[verdict.key].unit:
        return f"{title} is recorded in {unit}. {_how_to_convert(run, unit)}".strip()
    if figure.track and len({each.track for each in FIGURES[verdict.key].measure(run)}) > 1:
        title += f" in {figure.track.name}"
    if verdict.baseline:
        text = _growth(verdict, figure, verdict.baseline, allow_partial=allow_partial)
    else:
        text = _level(verdict, figure)
    if verdict.answer is BudgetOutcome.OVER:
        return f"{title} {text}{_blame(run, verdict, figure)}."
    if verdict.answer is BudgetOutcome.WITHIN:
        is_partial = any(each and each.metric.if_whole for each in (figure, verdict.baseline))
        return f"{title} {text}." + (" Only the part that was read is judged." if is_partial else "")
    return f"{title} {text}. {_doubt(run, verdict, figure, allow_partial=allow_partial)}"


def _how_to_convert(run: Run, unit: str) -> str:
    if size := metadata(run).values.get("inferred_word_size"):
        return f"Give --word-size, which the files suggest is {size}."
    return f"Give {_CONVERSIONS[unit]}." if unit in _CONVERSIONS else ""


def _level(verdict: Verdict, figure: Figure) -> str:
    metric = figure.metric
    value, allowed = _amount(metric), units.brief(verdict.limit, metric.unit)
    if value == allowed:
        value, allowed = units.exact(metric.value, metric.unit), units.exact(verdict.limit, metric.unit)
    return f"is {_mark(metric)}{value} ({_BASES[figure.basis]}); the budget is {allowed}"


def _growth(verdict: Verdict, after: Figure, before: Figure, *, allow_partial: bool) -> str:
    old, new = before.metric, after.metric
    if allow_partial:  # The change is that of the parts, and not one between two lower bounds.
        old, new = old.if_whole or old, new.if_whole or new
    if is_new(old.value, new.value):
        change = "new"
    else:
        change = units.brief(new.value / old.value - 1, "share", signed=True) if old.value else "no change"
    sizes = " to ".join(_mark(metric) + _amount(metric) for metric in (old, new))
    return f"went from {sizes}, {change} ({_BASES[after.basis]}); the budget is +{verdict.limit * 100:g}%"


def _amount(metric: Metric) -> str:
    ways = {Quality.LOWER_BOUND: units.at_least, Quality.UPPER_BOUND: units.at_most}
    return ways.get(metric.quality, units.brief)(metric.value, metric.unit)


def _mark(metric: Metric) -> str:
    marks = {Quality.LOWER_BOUND: "at least ", Quality.UPPER_BOUND: "at most ", Quality.ESTIMATED: "~"}
    return marks.get(metric.quality, "")


def _blame(run: Run, verdict: Verdict, figure: Figure) -> str:
    if verdict.grew_most:
        return f". Grew most: {_listed(run, verdict.grew_most)}"
    if figure.track and figure.stall_start is not None:
        return f". Largest: a stall at {figure.track.when(figure.stall_start)}"
    if figure.pause:
        track, row = figure.pause
        stops = pauses(run, track.id)
        what = ", ".join(filter(None, (stops.text("kind", row), stops.text("reason", row))))
        return f". Largest: {what or 'a pause'} at {track.when(stops.start[row])}"
    return f". Largest: {_listed(run, figure.culprits)}" if figure.culprits and not verdict.baseline else ""


def _listed(run: Run, culprits: tuple[Culprit, ...]) -> str:
    shorten = metadata(run).vocabulary.shorten
    return ", ".join(
        f"{shorten(name)} {units.brief(amount, unit)}" + (f" (by way of {shorten(routine)})" if routine else "")
        for name, amount, unit, routine in culprits
    )


def _doubt(run: Run, verdict: Verdict, figure: Figure, *, allow_partial: bool) -> str:
    """Return why the figures cannot settle the budget, and what would."""
    involved = [figure, *([verdict.baseline] if verdict.baseline else [])]
    for each in involved:
        if each.metric.if_whole and not allow_partial:
            whose = "" if each is figure else "The baseline's "
            why = each.metric.why
            if why.startswith("the "):  # and not with a file's name
                why, whose = (why, "In the baseline, ") if whose else (units.sentence_case(why), "")
            return f"{whose}{why}. {_TO_THE_END}"
    for each in involved:
        if each.basis is Basis.UNMARKED_CENSUSES:
            return f"Censuses lengthen pauses. {_WITHOUT_CENSUSES}"
        if each.distorted_by_censuses and each.known_bounds:
            most = units.at_most(each.known_bounds.high, each.metric.unit)
            return f"Censuses replaced most major collections, and with them it is up to {most}. {_WITHOUT_CENSUSES}"
    doubted = max(involved, key=_uncertainty)
    why = doubted.doubt or (doubted.metric.if_whole or doubted.metric).why or "it is not exact"
    whose = "" if doubted is figure else "in the baseline "
    remedy = _remedy(run, verdict, doubted)
    sentences = f"That does not settle it, since {whose}{why}.", _what_would_pass(verdict, figure), remedy
    return " ".join(filter(None, sentences))


def _uncertainty(figure: Figure) -> float:
    low, high = figure.bounds(allow_partial=True)
    return 1 - low / high if high else 0


def _what_would_pass(verdict: Verdict, figure: Figure) -> str:
    if not verdict.bounds:
        return ""
    low, high = verdict.bounds
    if math.isinf(high):
        has_a_ceiling = verdict.key == "peak_live" and math.isfinite(figure.bounds(allow_partial=True).high)
        return "No budget of growth would pass, but one for --max-live can." if has_a_ceiling else ""
    if verdict.baseline:
        least, most = math.floor(low * 100), math.ceil(high * 100)
        return f"The change lies between {least:+}% and {most:+}%, so a budget of {most}% would pass."
    second_digit = 10 ** (math.floor(math.log10(high)) - 1)
    enough = math.ceil(high / second_digit) * second_digit
    return f"A budget of {units.brief(enough, figure.metric.unit)} would pass."


def _remedy(run: Run, verdict: Verdict, doubted: Figure) -> str:
    """Return what would narrow a figure, or nothing if it already comes from the best recording."""
    quality = (doubted.metric.if_whole or doubted.metric).quality
    if verdict.key == "allocated" and Caveat.UNDERSTATED_ALLOCATED in caveats(run):
        return "" if verdict.baseline else "No recording counts more, so compare it with a --baseline instead."
    if quality is Quality.UPPER_BOUND and doubted.basis is Basis.DELAYS:
        return "No recording times each of them, so limit them with --max-gc-share."
    if doubted.sampling_step:
        return _finer_sampling(run, doubted.sampling_step)
    if doubted.basis is Basis.PROFILE:
        return _FROM_THE_START if quality is Quality.LOWER_BOUND else ""
    if verdict.key == "peak_memory":
        return _WITH_RESIDENT_SIZE if quality is Quality.LOWER_BOUND else ""
    if doubted.basis is Basis.RESIDENCY and verdict.baseline:
        return _RECORD_ALIKE
    is_a_lesser_source = doubted.basis in (Basis.RESIDENCY, Basis.RUNTIME) or is_filtered(doubted)
    return _how_to_record(run, verdict) if is_a_lesser_source else ""


def _finer_sampling(run: Run, step: float) -> str:
    """Return how to sample more often, unless the run already has the step that the advice sets."""
    advice = advise(run, "finer_census")
    advised_step = re.search(r"=(\d+)", advice.flags or "")
    return "" if advised_step and step <= int(advised_step[1]) else advice.in_one_line


def _how_to_record(run: Run, verdict: Verdict) -> str:
    """Return how to record a figure that the run lacks, or has only from a lesser source."""
    if verdict.key == "peak_memory" and "pauses" in metadata(run).vocabulary.never_records:
        return ""
    return advise(run, _HOW_TO_RECORD.get(verdict.key, "no_pauses")).in_one_line
