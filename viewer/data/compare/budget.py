"""Hold a run to a budget. What the files did not record is an error, never a pass."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.compare.matching import by_procedure, by_type
from viewer.data.compare.tables import matched_table
from viewer.data.errors import UsageError
from viewer.data.findings.own_pauses import censuses_unmarked
from viewer.data.index.about import about
from viewer.data.index.census import census, series_tracks
from viewer.data.index.groups import facets, grouping
from viewer.data.index.pauses import counted, pauses
from viewer.data.index.procedure_costs import own_allocation
from viewer.data.index.procedures import procedures
from viewer.data.index.readings import heap_peaks
from viewer.data.index.tracks import tracks
from viewer.data.queries.overview import key_figures, main_census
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


def _largest(names: list[str], amounts: np.ndarray, unit: str) -> str:
    return ", ".join(
        f"{names[at]} {units.brief(amounts[at], unit)}" for at in np.argsort(-amounts)[:_CULPRITS] if amounts[at] > 0
    )


def live(run: Run, *, residency: bool = False) -> Measured | None:
    """The largest of any process or appended run."""
    if (main := main_census(run)) and not residency:
        every = [census(run, series) for series in series_tracks(run)]
        found = max((c for c in every if c is main or not c.estimated), key=lambda c: c.totals.max())
        groups = grouping(run, found.id, facets(run, found.id)[0])
        held = _largest(groups.names, groups.curves.at(int(found.totals.argmax())), found.unit)
        basis = f"the census{f', filtered by {found.filter}' if found.filter else ''}"
        return Measured("peak live", float(found.totals.max()), found.unit, basis, held)
    peaks = [
        (heap_peaks(run, t.id).get("live", t.totals.get("max_live_bytes")), t.size_unit) for t in tracks(run).values()
    ]
    known = [(peak, unit) for peak, unit in peaks if peak is not None]
    return Measured("peak live", *max(known), "the runtime's residency") if known else None


def longest_pause(run: Run) -> Measured | None:
    found = []
    basis = "with censuses, which these files do not mark" if censuses_unmarked(run) else "census pauses left out"
    for track in tracks(run).values():
        if track.pauses and (stops := pauses(run, track.id)).records("duration"):
            durations = np.nan_to_num(stops["duration"]) * (counted(run, track.id, None, False) | ~stops["census"])
            row = int(durations.argmax())
            what = ", ".join(filter(None, (stops.word("kind", row), stops.word("reason", row))))
            found.append(
                Measured(
                    "longest pause",
                    float(durations[row]),
                    track.pause_unit,
                    basis,
                    f"{what} at {track.when(stops.start[row])}",
                )
            )
        elif "gc_max_seconds" in track.totals:
            found.append(Measured("longest pause", track.totals["gc_max_seconds"], "seconds", "the runtime's summary"))
    return max(found, key=lambda measured: (measured.unit != "seconds", measured.value), default=None)


def allocation(run: Run) -> Measured | None:
    if not (figure := key_figures(run).get("allocated")):
        return None
    own = own_allocation(run)
    culprits = _largest([*procedures(run).unique_name, ""], *own) if own else ""
    return Measured("allocation", figure.value, figure.unit, "the profile" if own else "the runtime's count", culprits)


def within(measured: Measured | None, limit: float, flag: str, unit: str) -> Verdict:
    if measured is None:
        raise UsageError(f"{flag} cannot be checked: these files do not record that figure.")
    if measured.unit != unit:
        remedy = f" Give {_CONVERSIONS[measured.unit]}." if measured.unit in _CONVERSIONS else ""
        raise UsageError(f"{flag} cannot be checked: {measured.title} is recorded in {measured.unit}.{remedy}")
    passed = measured.value <= limit
    found, allowed = units.brief(measured.value, unit), units.brief(limit, unit)
    if found == allowed:
        found, allowed = units.exact(measured.value, unit), units.exact(limit, unit)
    text = f"{measured.title} is {found} ({measured.basis}); the budget is {allowed}"
    return Verdict(passed, text if passed or not measured.culprits else f"{text}. Largest: {measured.culprits}")


def growth(old: Run, new: Run, percent: float) -> list[Verdict]:
    """Peak live size and allocation, as far as both runs record them."""
    residency = not (main_census(old) and main_census(new))
    pairs = {
        "Peak live": (live(old, residency=residency), live(new, residency=residency)),
        "Allocated": (allocation(old), allocation(new)),
    }
    verdicts = []
    for measure, (before, after) in pairs.items():
        if before and after and (before.unit, before.basis) == (after.unit, after.basis):
            passed = after.value <= before.value * (1 + percent / 100)
            change = f"{after.value / before.value - 1:+,.1%}" if before.value else "new"
            sizes = " to ".join(units.brief(measured.value, measured.unit) for measured in (before, after))
            text = f"{after.title} went from {sizes}, {change} ({after.basis}); the budget is +{percent:g}%"
            verdicts.append(Verdict(passed, text if passed else text + _grew_most(old, new, measure)))
    if not verdicts or about(old).metadata["runtime"] != about(new).metadata["runtime"]:
        raise UsageError("--max-growth cannot be checked: the two runs record neither live size nor allocation alike.")
    return verdicts


def _grew_most(old: Run, new: Run, measure: str) -> str:
    for matched in (by_procedure(old, new), by_type(old, new)):
        if measure in matched.measures and (change := matched_table(old, matched, measure).column("Change")):
            return f". Grew most: {_largest(matched.names, change.numbers, change.unit)}"
    return ""
