"""Add to a log's collections what a flight recording of the same execution knows better, or alone."""

import numpy as np

from viewer.data.arrays import Array, pick
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.execution import Execution, FloatTable
from viewer.data.importers.jvm.same_execution import Match
from viewer.data.model.store import SLICE
from viewer.data.reading.columns import pick_known, rows_of_ids

_TIMES = ("start", "stop", "time")


def merge(log: Execution, recorded: Execution, match: Match) -> None:
    """Add to a log the pauses and figures that it lacks. Its own count first, as it starts earlier and ends later."""
    paired = match.log_pause >= 0
    is_earlier = recorded.pauses["start"] + match.shift < log.pauses["start"].min(initial=np.inf)
    is_new = ~paired & (is_earlier | ~np.isin(recorded.pauses["collection"], log.pauses["collection"]))
    new_rows = len(log.pauses) + np.cumsum(is_new) - 1
    row_in_log = np.where(paired, match.log_pause, np.where(is_new, new_rows, np.nan))

    def add(table: FloatTable, own: FloatTable, rows: Array) -> None:
        columns = own.columns(rows)
        if "pause" in columns:
            columns["pause"] = pick_known(row_in_log, columns["pause"])
        table.append(**{name: values + match.shift * (name in _TIMES) for name, values in columns.items()})

    def of_new_pause(table: FloatTable) -> Array:
        return np.asarray(pick_known(is_new, table["pause"]) == 1)

    for name in ("census", "copied"):
        log.pauses[name][match.log_pause[paired]] = recorded.pauses[name][paired]
    add(log.pauses, recorded.pauses, is_new)
    _make_sizes_exact(log, recorded, row_in_log)
    has_sizes = np.isin(recorded.sizes["collection"], log.sizes["collection"])
    has_sizes |= np.isin(pick_known(row_in_log, recorded.sizes["pause"]), log.sizes["pause"])
    add(log.sizes, recorded.sizes, ~has_sizes)
    phase_pauses = pick_known(row_in_log, recorded.phases["pause"])
    add(log.phases, recorded.phases, ~np.isnan(phase_pauses) & ~np.isin(phase_pauses, log.phases["pause"]))
    is_new_counter = ~np.isin(recorded.counters["counter"], log.counters["counter"])
    # A recording also reports a failure where G1 only left a pinned region in place, which a log tells apart.
    is_new_counter &= recorded.counters["counter"] != log.store.counter_kinds.get(counters.EVACUATION_FAILURE)
    add(log.counters, recorded.counters, is_new_counter | of_new_pause(recorded.counters))
    add(log.spans, recorded.spans, ~np.isin(recorded.spans["lane"], log.spans["lane"]))
    log.metadata = recorded.metadata | log.metadata
    log.track.stop = max(log.track.stop, recorded.track.stop + match.shift)
    if log.track.unlisted and len(log.pauses):
        is_covered = np.isin(log.sizes["collection"], log.pauses["collection"]).all()
        log.track.note = log.track.unlisted = (
            None if is_covered else "only the recording lists pauses, and it is shorter"
        )


def _make_sizes_exact(log: Execution, recorded: Execution, row_in_log: Array) -> None:
    """Replace the log's sizes, which are cut down to whole megabytes, with the recording's."""
    is_whole = pick_known(recorded.pauses["kind"], recorded.sizes["pause"]) != SLICE
    rows = rows_of_ids(np.where(is_whole, pick_known(row_in_log, recorded.sizes["pause"]), np.nan), log.sizes["pause"])
    for name, source in (("before", "before"), ("after", "after"), ("reserved", "reserved"), ("live", "after")):
        exact = pick(recorded.sizes[source], rows)
        is_replaced = ~np.isnan(exact) & ~(np.isnan(log.sizes[name]) & (name == "live"))
        log.sizes[name][is_replaced] = exact[is_replaced]
