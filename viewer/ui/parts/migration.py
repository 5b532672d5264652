"""Rewrite the settings of an earlier release, once. Nothing else knows their old form."""

import json
from pathlib import Path

import msgspec
from PySide6.QtCore import QSettings

_RENAMED_COLUMNS = {"Inner": "Inner entries", "Likeness": "Correlation", "Over the run": "Trend"}


def migrate(stored: QSettings) -> None:
    if stored.contains("recent"):
        _rename_column_widths(stored)
        _join_recent_runs(stored)


def _rename_column_widths(stored: QSettings) -> None:
    for key in stored.allKeys():
        view, _, column = key.rpartition("/")
        if view.startswith("columns/") and column in _RENAMED_COLUMNS:
            stored.setValue(f"{view}/{_RENAMED_COLUMNS[column]}", stored.value(key))
            stored.remove(key)


def _join_recent_runs(stored: QSettings) -> None:
    """Make one list of the paths in `recent`, and of `recent_details`, which went by a first path or by its stem."""
    try:
        details = msgspec.convert(json.loads(str(stored.value("recent_details", ""))), dict[str, object])
    except (ValueError, msgspec.ValidationError):
        details = {}
    listed = stored.value("recent", [], list)
    runs = []
    for entry in listed if isinstance(listed, list) else []:
        paths = str(entry).split("\0")
        first = Path(paths[0])
        runs.append({"paths": paths, "details": details.get(str(first)) or details.get(str(first.parent / first.stem))})
    stored.setValue("recent_runs", json.dumps(runs))
    stored.remove("recent")
    stored.remove("recent_details")
