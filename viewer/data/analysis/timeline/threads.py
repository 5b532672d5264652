"""What threads and processors did: their time in each state, in a range or step by step."""

from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, columns, strings
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Range
from viewer.data.array_types import Codes, Durations, Identities, Rows, Shares, Times
from viewer.data.arrays import ratio, running_total
from viewer.data.run import Run


class State(NamedTuple):
    """What a thread or a processor is doing, and why if it is blocked."""

    name: str  # "running", "collecting" or "blocked"
    reason: str | None = None


class Activity(NamedTuple):
    """Intervals in time order, as in private.activity. `owner` is an index into `ids`, and `state` into `states`."""

    ids: Identities  # of the threads or processors, rising
    states: list[State]
    owner: Rows
    state: Codes
    start: Times
    stop: Times
    seconds: Durations


@cached
def activity(run: Run, track: int, of: str) -> Activity:
    """Return the activity `of` each "thread" or each "processor" of a track."""
    query = f"""SELECT {of} AS id, state::BIGINT << 32 | coalesce(reason + 1, 0) AS state, start, stop, seconds
        FROM private.activity WHERE track = ? AND {of} IS NOT NULL"""
    table, texts = columns(run, query, track, order_by="start"), [None, *strings(run)]
    listed = columns(run, "SELECT thread FROM private.threads WHERE track = ?", track)["thread"]
    ids = np.union1d(table["id"], listed if of == "thread" else table["id"])
    codes, state = np.unique(table["state"], return_inverse=True)
    states = [State(strings(run)[code >> 32], texts[code & 0xFFFFFFFF]) for code in codes.tolist()]
    owner = np.searchsorted(ids, table["id"])
    return Activity(ids, states, owner, state, table["start"], table["stop"], table["seconds"])


def has_activity(run: Run, track: int, of: str) -> bool:
    return "threads" in metadata(run).filled and bool(len(activity(run, track, of).owner))


class StateTimes(NamedTuple):
    """How long each thread or processor was in each state."""

    seconds: dict[State, Durations]  # by owner
    estimated: bool  # The range cuts through merged intervals.

    def total(self, name: str, count: int) -> Durations:
        """Return each of `count` owners' time in a state, for whatever reason."""
        return np.asarray(sum((times for state, times in self.seconds.items() if state.name == name), np.zeros(count)))


@cached_recent
def state_times(run: Run, track: int, of: str, span: Range | None) -> StateTimes:
    """Return the time in each state, in a range or the whole run. A merged interval's time is spread evenly over it."""
    rows = activity(run, track, of)
    inside, length = np.ones(len(rows.start)), rows.stop - rows.start
    if span:
        inside = np.nan_to_num(ratio((rows.stop.clip(max=span.stop) - rows.start.clip(span.start)).clip(0), length))
    is_guess = (inside > 0) & (inside < 1) & (rows.seconds < length * (1 - 1e-6))
    sums = np.bincount(rows.state * len(rows.ids) + rows.owner, rows.seconds * inside, len(rows.states) * len(rows.ids))
    by_state = sums.astype(float).reshape(len(rows.states), len(rows.ids))
    return StateTimes(dict(zip(rows.states, by_state, strict=True)), bool(is_guess.any()))


@cached_recent
def state_shares(
    run: Run, track: int, of: str, owners: tuple[int, ...], span: Range, steps: int
) -> list[dict[str, Shares]]:
    """Return for each of these owners the share of each step of a span that it spent in each state."""
    rows, edges = activity(run, track, of), np.linspace(span.start, span.stop, steps + 1)
    visible = np.flatnonzero((rows.stop >= span.start) & (rows.start <= span.stop))
    result = []
    for owner in owners:
        own, shares = visible[rows.owner[visible] == owner], dict[str, Shares]()
        for state in np.unique(rows.state[own]).tolist():
            in_state, name = own[rows.state[own] == state], rows.states[state].name
            so_far = np.interp(edges, *running_total(rows.start[in_state], rows.stop[in_state], rows.seconds[in_state]))
            shares[name] = shares.get(name, 0) + np.diff(so_far) / np.diff(edges)
        result.append(shares)
    return result
