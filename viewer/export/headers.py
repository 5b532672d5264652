"""The released names of columns and figures in CSV files, in JSON and in stored settings.

Users' programs rely on these, so they never change, whatever the window comes to call the same things.
"""

from viewer.views.content.tables import Column, scope_label

#: A column's key. One that is not here is named by its key, with blanks for underscores and a capital.
_NAMES = {
    "live_size": "Live",
    "live_objects": "Objects",
    "allocated_words": "Words",
    "allocated_objects": "Cells",
    "words_per_object": "Words/cell",
    "caf_entries": "CAFs",
    "before_gc": "Before GC",
    "src": "Source",
    "peak_size": "",
    "rate": "Allocation",
    "utilisation": "Minimum utilisation",
    "cpu_time": "CPU time",
    "gc_cpu_time": "GC CPU time",
    "pause_share": "Share of time",
    "pause_p99": "99th percentile",
    "pause_max": "Longest pause",
    "peak_rss": "Peak resident size",
}
_METRIC_NAMES = {
    "pause_time": "Total",
    "pause_share": "Share of time",
    "pause_cpu_share": "Share of CPU time",
    "pause_median": "Median",
    "pause_p99": "99th percentile",
    "pause_max": "Longest",
    "pause_wait": "Waiting to stop",
    "sync_time": "Sync pauses",
    "gc_time": "GC time",
    "gc_cpu_time": "GC CPU time",
    "objects": "Cells",
}
_SCOPES = {
    "run": "whole run",
    "range": "in range",
    "moment": "at {}",
    "nearest": "~ nearest, at {}",
    "last": "last snapshot",
    "periods": "listed in periods",
    "overlap": "overlapping the range",
    "recorded": "{}",
    "peak_live": "Peak live",
    "allocated": "Allocated",
    "objects": "Cells",
    "time": "Time",
    "pause_time": "Pause time",
    "pauses": "Pauses",
}
_PARTS = {"self": "own", "total": "with callees", None: ""}
_UNITS = {"share": "fraction", "count": "", "ratio": "", "plain": "", "mixed": "", "text": ""}


def column_name(column: Column) -> str:
    """Return a column's name in files. Words after a blank in its key, as in `pause_max change`, stay as they are."""
    key, *more = column.key.split(" ")
    return column.header or " ".join([_NAMES.get(key, key.replace("_", " ").capitalize()), *more])


def metric_name(key: str) -> str:
    """Return what a row of the pause statistics is called."""
    return _METRIC_NAMES.get(key, key.replace("_", " ").capitalize())


def header(column: Column) -> str:
    """Return a name with its unit and scope, such as `Allocated (bytes, with callees, whole run)`."""
    scope = scope_label(column.scope._replace(despite=""), _SCOPES) if column.scope else ""
    notes = ", ".join(filter(None, (_UNITS.get(column.unit, column.unit), _PARTS[column.part], scope)))
    return f"{column_name(column)} ({notes})" if notes else column_name(column)
