"""Hold a run to a budget. What the files did not record is an error, never a pass."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.census import census, series_tracks
from viewer.data.analysis.code import flat_list
from viewer.data.analysis.compare import by_procedure, by_type
from viewer.data.analysis.costs import whole_run_allocation
from viewer.data.analysis.focus import main_grouping
from viewer.data.analysis.groupings import dimensions, grouping
from viewer.data.analysis.heap import heap_peak
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.pause_metrics import censuses_unmarked
from viewer.data.analysis.pauses import pauses
from viewer.data.arrays import Array
from viewer.data.errors import UsageError
from viewer.data.run import Run

_CULPRITS = 3
_CONVERSIONS = {"words": "--word-size", "cells": "--word-size", "megacycles": "--clock-mhz"}


class Measured(NamedTuple):
    title: str
    value: float
    unit: str
    basis: str
    culprits: str = ""


class Verdict(NamedTuple):
    passed: bool
    text: str


def _largest(names: list[str], amounts: Array, unit: str) -> str:
    rows = np.argsort(-amounts)[:_CULPRITS]
    return ", ".join(f"{names[row]} {units.brief(amounts[row], unit)}" for row in rows if amounts[row] > 0)


def live(run: Run, *, residency: bool = False) -> Measured | None:
    """Return the largest peak of any process or appended run."""
    if (main := main_grouping(run)) and not residency:
        every = [census(run, series) for series in series_tracks(run)]
        largest = max((c for c in every if c is main.census or not c.estimated), key=lambda c: c.totals.max())
        groups = grouping(run, largest.id, dimensions(run, largest.id)[0])
        held = _largest(groups.names, groups.curves.at(int(largest.totals.argmax())), largest.unit)
        basis = f"the census{f', filtered by {largest.filter}' if largest.filter else ''}"
        return Measured("peak live", float(largest.totals.max()), largest.unit, basis, held)
    peaks = [(peak.value, peak.unit) for track in tracks(run).values() if (peak := heap_peak(run, track, "live"))]
    return Measured("peak live", *max(peaks), "the runtime's residency") if peaks else None


def longest_pause(run: Run) -> Measured | None:
    longest = []
    for track in tracks(run).values():
        if track.pauses and (stops := pauses(run, track.id)).records("duration"):
            unmarked = censuses_unmarked(run, track)
            basis = "with censuses, which these files do not mark" if unmarked else "census pauses left out"
            durations = np.nan_to_num(stops["duration"]) * ~stops["census"]
            row = int(durations.argmax())
            what = ", ".join(filter(None, (stops.text("kind", row), stops.text("reason", row))))
            where = f"{what} at {track.when(stops.start[row])}"
            longest.append(Measured("longest pause", float(durations[row]), track.pause_unit, basis, where))
        elif "gc_max_seconds" in track.totals:
            longest.append(
                Measured("longest pause", track.totals["gc_max_seconds"], "seconds", "the runtime's summary")
            )
    return max(longest, key=lambda measured: (measured.unit != "seconds", measured.value), default=None)


def allocation(run: Run) -> Measured | None:
    if not (total := key_metrics(run).get("allocated")):
        return None
    costs = whole_run_allocation(run, "procedure")
    culprits = _largest(flat_list(run, "procedure").names, costs.self_costs[costs.unit], total.unit) if costs else ""
    return Measured("allocation", total.value, total.unit, "the profile" if costs else "the runtime's count", culprits)


def within(measured: Measured | None, limit: float, flag: str, unit: str) -> Verdict:
    if measured is None:
        raise UsageError(f"{flag} cannot be checked: these files do not record that figure.")
    if measured.unit != unit:
        remedy = f" Give {_CONVERSIONS[measured.unit]}." if measured.unit in _CONVERSIONS else ""
        raise UsageError(f"{flag} cannot be checked: {measured.title} is recorded in {measured.unit}.{remedy}")
    passed = measured.value <= limit
    value, allowed = units.brief(measured.value, unit), units.brief(limit, unit)
    if value == allowed:
        value, allowed = units.exact(measured.value, unit), units.exact(limit, unit)
    text = f"{measured.title} is {value} ({measured.basis}); the budget is {allowed}"
    return Verdict(passed, text if passed or not measured.culprits else f"{text}. Largest: {measured.culprits}")


def growth(old: Run, new: Run, percent: float) -> list[Verdict]:
    """Return a verdict each on peak live size and allocation, as far as both runs record them."""
    residency = not (main_grouping(old) and main_grouping(new))
    pairs = {
        "peak_live": (live(old, residency=residency), live(new, residency=residency)),
        "allocated": (allocation(old), allocation(new)),
    }
    verdicts = []
    for measure, (before, after) in pairs.items():
        if before and after and (before.unit, before.basis) == (after.unit, after.basis):
            passed = after.value <= before.value * (1 + percent / 100)
            change = f"{after.value / before.value - 1:+,.1%}" if before.value else "new"
            sizes = " to ".join(units.brief(measured.value, measured.unit) for measured in (before, after))
            text = f"{after.title} went from {sizes}, {change} ({after.basis}); the budget is +{percent:g}%"
            verdicts.append(Verdict(passed, text if passed else text + _grew_most(old, new, measure)))
    if not verdicts or metadata(old).runtime is not metadata(new).runtime:
        raise UsageError("--max-growth cannot be checked: the two runs record neither live size nor allocation alike.")
    return verdicts


def _grew_most(old: Run, new: Run, measure: str) -> str:
    for matched in (by_procedure(old, new), by_type(old, new)):
        if measure in matched.measures:
            return f". Grew most: {_largest(matched.names, matched.change(measure), matched.old[measure].unit)}"
    return ""
