"""Whether a log and a flight recording are of one execution, and by how much their clocks differ.

GC ids prove nothing, since every execution starts at 0. But in one execution the pauses with equal ids are equally
long, and all are the same time apart on the two clocks. That shift must be measured: the JVM's start, as a recording
has it, was seen to be 0.3 s later than the log's zero.
"""

from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, pick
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
    shift: float  # to add to the recording's times
    log_pause: Array  # for each pause of the recording, the same one in the log, or -1


def match(log: Execution, recorded: Execution) -> Match | None:
    """Return how the recording lies on the log's clock, or None if they are of different executions."""
    if np.isnan(log.pauses["collection"]).all() and len(log.pauses):
        rows = _paired_by_durations(log, recorded)
    else:
        rows = rows_of_ids(_keys(log.pauses["collection"], log), _keys(recorded.pauses["collection"], recorded))
    if (paired := rows >= 0).any():
        durations = recorded.pauses["duration"][paired]
        slack = _SHARE_OF_DURATION * np.median(durations)
        if np.median(np.abs(log.pauses["duration"][rows[paired]] - durations)) > _DURATION_SLACK + slack:
            return None
        if log.track.clock == "count":
            return Match(0, rows)
        differences = log.pauses["start"][rows[paired]] - recorded.pauses["start"][paired]
        steady = _steady_shift(log, recorded, differences, rows, slack)
        return steady and _without_rotated_pauses(log, recorded, steady)
    # Plain ZGC logs no pauses, but both files say when its cycles ended.
    has_ended = ~np.isnan(recorded.sizes["after"])
    ends = pick(log.sizes["stop"], rows_of_ids(log.sizes["collection"], recorded.sizes["collection"][has_ended]))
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
    is_lost = starts < of_first_id[np.abs(of_first_id + steady.shift - log.pauses["start"][first]).argmin()]
    ids = np.where(is_lost, np.nan, recorded.pauses["collection"])
    return Match(steady.shift, rows_of_ids(_keys(log.pauses["collection"], log), _keys(ids, recorded)))


def _steady_shift(log: Execution, recorded: Execution, differences: Array, rows: Array, slack: float) -> Match | None:
    shift, by_date = float(np.median(differences)), _shift_by_date(log, recorded)
    is_steady = np.median(np.abs(differences - shift)) <= _START_SLACK + slack
    return Match(shift, rows) if is_steady and (by_date is None or abs(by_date - shift) <= _DATE_SLACK) else None


def _shift_by_date(log: Execution, recorded: Execution) -> float | None:
    if log.track.zero_date and recorded.track.zero_date:
        return (recorded.track.zero_date - log.track.zero_date).total_seconds()
    return None


def _keys(ids: Array, execution: Execution) -> Array:
    """Return a number for each pause from its id and, as a cycle has one id for all its pauses, its place in that."""
    order, place = np.lexsort((execution.pauses["start"], ids)), np.empty(len(ids))
    place[order] = np.arange(len(ids)) - np.searchsorted(ids[order], ids[order])
    return np.asarray(ids + place / (place + 1))


def _paired_by_durations(log: Execution, recorded: Execution) -> Array:
    """Take each log pause that is about as long as the recording's longest for that one, and keep the best fit."""
    best = np.full(len(recorded.pauses), -1)
    if not len(best):
        return best
    order, durations = np.argsort(log.pauses["start"], kind="stable"), recorded.pauses["duration"]
    starts, lengths, longest = log.pauses["start"][order], log.pauses["duration"][order], int(durations.argmax())
    slack = _SHARE_OF_DURATION * durations
    for anchor in np.argsort(np.abs(lengths - durations[longest]))[:_ANCHORS].tolist():
        if log.track.clock == "count":
            rows = np.arange(len(durations)) - longest + anchor
            inside = fits = (rows >= 0) & (rows < len(starts))
        else:
            shifted = recorded.pauses["start"] + starts[anchor] - recorded.pauses["start"][longest]
            rows = np.searchsorted((starts[1:] + starts[:-1]) / 2, shifted)
            inside = (shifted >= starts[0] - _START_SLACK) & (shifted <= starts[-1] + _START_SLACK)
            fits = np.abs(starts[rows] - shifted) <= _START_SLACK + slack
        fits = fits & (np.abs(lengths.take(rows, mode="clip") - durations) <= _DURATION_SLACK + slack)
        if fits.sum() > max((best >= 0).sum(), inside.sum() / 2, min(len(best) - 1, 1)):
            best = np.where(inside, order.take(rows, mode="clip"), -1)
    return best
