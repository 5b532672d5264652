"""Whether a log and a flight recording are of one execution, and by how much their clocks differ.

GC ids prove nothing, since every execution starts at 0. But in one execution the pauses with equal ids are equally
long, and all are the same time apart on the two clocks. That shift must be measured: the JVM's start, as a recording
has it, was seen to be 0.3 s later than the log's zero.
"""

from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Durations, Identities, Rows
from viewer.data.arrays import pick
from viewer.data.importers.jvm.execution import Execution
from viewer.data.reading.columns import rows_of_ids

# The two files time a pause at slightly different points, so these are allowed of the median, in seconds.
# Single pauses differed by up to 52 ms, but the median by 0.1 ms at most.
_DURATION_SLACK = 0.002
_START_SLACK = 0.01
_SHARE_OF_DURATION = 0.1  # on top of those
#: Seconds by which the files may disagree on the date of a pause, and on that of the JVM's start.
_DATE_SLACK, _ZERO_DATE_SLACK = 0.5, 2.0
_ANCHORS = 20  # pauses of a log without ids that are tried as the recording's longest


class Match(NamedTuple):
    """How a flight recording lies on the clock of a log of the same execution."""

    shift: float  # to add to the recording's times
    log_pause: Rows  # for each pause of the recording, the same one in the log, or -1


def match(log: Execution, recorded: Execution) -> Match | None:
    """Return how the recording lies on the log's clock, or None if they are of different executions."""
    if np.isnan(log.pauses["collection"]).all() and len(log.pauses):
        rows = _paired_by_durations(log, recorded)
    else:
        rows = _paired_by_ids(log, recorded, recorded.pauses["collection"])
    if (rows >= 0).any():
        return _match_by_pauses(log, recorded, rows)
    return _match_without_pauses(log, recorded, rows)


def _match_by_pauses(log: Execution, recorded: Execution, rows: Rows) -> Match | None:
    """Return a match if the paired pauses are equally long, and all the same time apart."""
    is_paired = rows >= 0
    in_log = rows[is_paired]
    durations = recorded.pauses["duration"][is_paired]
    slack = _SHARE_OF_DURATION * np.median(durations)
    disagreement = np.abs(log.pauses["duration"][in_log] - durations)
    if np.median(disagreement) > _DURATION_SLACK + slack:
        return None
    if log.track.clock == "count":
        return Match(0, rows)
    differences = log.pauses["start"][in_log] - recorded.pauses["start"][is_paired]
    steady = _steady_shift(log, recorded, differences, rows, slack)
    return steady and _without_rotated_pauses(log, recorded, steady)


def _match_without_pauses(log: Execution, recorded: Execution, rows: Rows) -> Match | None:
    """Return a match by the ends of the cycles, which is all that plain ZGC logs, or else by the files' dates."""
    has_ended = ~np.isnan(recorded.sizes["after"])
    cycle_in_log = rows_of_ids(log.sizes["collection"], recorded.sizes["collection"][has_ended])
    ends = pick(log.sizes["stop"], cycle_in_log)
    differences = (ends - recorded.sizes["stop"][has_ended])[~np.isnan(ends)]
    if len(differences) and log.track.clock != "count":
        return _steady_shift(log, recorded, differences, rows, _START_SLACK)
    by_date = _shift_by_date(log, recorded)
    return Match(by_date, rows) if by_date is not None and abs(by_date) <= _ZERO_DATE_SLACK else None


def _without_rotated_pauses(log: Execution, recorded: Execution, steady: Match) -> Match:
    """Return the match without the pauses that rotation has lost.

    A log that starts inside a cycle lacks its first pauses, which must not be taken for the later ones.
    """
    first, starts = log.pauses["start"].argmin(), recorded.pauses["start"]
    of_first_id = starts[recorded.pauses["collection"] == log.pauses["collection"][first]]
    if not len(of_first_id):
        return steady
    distances = np.abs(of_first_id + steady.shift - log.pauses["start"][first])
    start_of_log = of_first_id[distances.argmin()]  # on the recording's clock
    ids = np.where(starts < start_of_log, np.nan, recorded.pauses["collection"])
    return Match(steady.shift, _paired_by_ids(log, recorded, ids))


def _steady_shift(
    log: Execution, recorded: Execution, differences: Durations, rows: Rows, slack: float
) -> Match | None:
    """Return a match if the differences between the clocks agree with each other, and with the files' dates."""
    shift = float(np.median(differences))
    is_steady = np.median(np.abs(differences - shift)) <= _START_SLACK + slack
    by_date = _shift_by_date(log, recorded)
    dates_agree = by_date is None or abs(by_date - shift) <= _DATE_SLACK
    return Match(shift, rows) if is_steady and dates_agree else None


def _shift_by_date(log: Execution, recorded: Execution) -> float | None:
    if log.track.zero_date and recorded.track.zero_date:
        return (recorded.track.zero_date - log.track.zero_date).total_seconds()
    return None


def _paired_by_ids(log: Execution, recorded: Execution, recorded_ids: Identities) -> Rows:
    return rows_of_ids(_keys(log.pauses["collection"], log), _keys(recorded_ids, recorded))


def _keys(ids: Identities, execution: Execution) -> Identities:
    """Return a number for each pause from its id and, as a cycle has one id for all its pauses, its place in that."""
    order = np.lexsort((execution.pauses["start"], ids))
    first_of_cycle = np.searchsorted(ids[order], ids[order])
    place = np.empty(len(ids))
    place[order] = np.arange(len(ids)) - first_of_cycle
    return np.asarray(ids + place / (place + 1))


def _paired_by_durations(log: Execution, recorded: Execution) -> Rows:
    """Take each log pause that is about as long as the recording's longest for that one, and keep the best fit."""
    best = np.full(len(recorded.pauses), -1)
    if not len(best):
        return best
    order = np.argsort(log.pauses["start"], kind="stable")
    log_starts, log_durations = log.pauses["start"][order], log.pauses["duration"][order]
    midpoints = (log_starts[1:] + log_starts[:-1]) / 2
    starts, durations = recorded.pauses["start"], recorded.pauses["duration"]
    longest = int(durations.argmax())
    slack = _SHARE_OF_DURATION * durations
    anchors = np.argsort(np.abs(log_durations - durations[longest]))[:_ANCHORS]
    most_by_chance = min(len(best) - 1, 1)  # The anchor itself fits, which proves nothing unless it is alone.
    for anchor in anchors.tolist():
        if log.track.clock == "count":
            rows = np.arange(len(durations)) - longest + anchor
            is_in_log = start_fits = (rows >= 0) & (rows < len(log_starts))
        else:
            shifted = starts + log_starts[anchor] - starts[longest]
            rows = np.searchsorted(midpoints, shifted)  # the nearest pause of the log
            is_in_log = (shifted >= log_starts[0] - _START_SLACK) & (shifted <= log_starts[-1] + _START_SLACK)
            start_fits = np.abs(log_starts[rows] - shifted) <= _START_SLACK + slack
        duration_fits = np.abs(log_durations.take(rows, mode="clip") - durations) <= _DURATION_SLACK + slack
        fitting = (start_fits & duration_fits).sum()
        paired_so_far = (best >= 0).sum()
        if fitting > max(paired_so_far, is_in_log.sum() / 2, most_by_chance):
            best = np.where(is_in_log, order.take(rows, mode="clip"), -1)
    return best
