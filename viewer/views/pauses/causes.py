"""Pause time by reason and phase: the tree of a run that has no procedures."""

from functools import partial

import numpy as np

from viewer.data.analysis.database import string_id
from viewer.data.analysis.names import matches
from viewer.data.analysis.pauses.metrics import time_by_cause
from viewer.data.analysis.pauses.stops import PauseFilter, pauses
from viewer.data.analysis.selection import Scope, Selection, Subject, setting
from viewer.data.arrays import count_by, ratio
from viewer.data.model.track import Track
from viewer.data.model.tree import children_finder
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.content.common import Target
from viewer.views.content.tables import Column, Outline, Table
from viewer.views.cost_columns import row_tip
from viewer.views.pauses.picking import pause_word


def pause_causes(run: Run, track: Track, selection: Selection) -> Content:
    stops, only = pauses(run, track.id), selection.pause_filter
    dimension, timed = next(filter(stops.records, ("reason", "collector")), "kind"), stops.records("duration")
    # What has a row here is selected in it, and the other rows stay. Anything else narrows the table.
    has_row = only is not None and only.dimension in ("scope", dimension)
    wanted = PauseFilter.of(selection, track.id)._replace(only=None if has_row else only, phase=None)
    costs = time_by_cause(run, wanted, dimension)
    paths = sorted({path[:length] for path in costs for length in range(1, len(path) + 1)})
    row_of_path = {path: row for row, path in enumerate(paths)}
    parent = np.array([row_of_path.get(path[:-1], -1) for path in paths], int)
    time, count, longest = np.array([costs.get(path, (None,) * 3) for path in paths], float).reshape(-1, 3).T
    scope = Scope("range" if wanted.range else "run", estimated=track.coarse)
    key, title = dimension, dimension.capitalize()
    key, title = (f"{key}_and_phase", f"{title} and phase") if (parent >= 0).any() else (key, title)
    columns = [
        Column(key, title, "text", [path[-1] for path in paths], shorten=partial(pause_word, run)),
        Column("path", "Path", "text", [" > ".join(path) for path in paths], shown=False),
        Column("time", "Time", track.pause_unit, time, scope, "time", shown=timed),
        Column("share", "Share", "share", ratio(time, float(np.nansum(time[parent < 0]))), scope, shown=timed),
        Column("pauses", "Pauses", "count", count, scope, None if timed else "time"),
        Column("longest", "Longest", track.pause_unit, longest, scope, shown=timed),
    ]
    table = Table(columns, sort="time" if timed else "pauses", has_short_names=key == "kind")
    if selection.search:
        hits = [paths[row] for row in np.flatnonzero(matches((path[-1] for path in paths), selection.search))]
        table.included = np.array([any(hit[: len(path)] == path for hit in hits) for path in paths], bool)
    top_phase_time = np.where([len(path) == 2 for path in paths], np.nan_to_num(time), -1)
    table.outline = Outline(
        parent, children_finder(parent), [int(top_phase_time.argmax())] if (parent >= 0).any() else []
    )
    causes = {name: set(np.flatnonzero(count_by(stops[name])).tolist()) for name in ("scope", dimension)}
    filters: dict[tuple[str, ...], Subject] = {
        path: Subject(name, path[0])
        for name, ids in causes.items()
        for path in paths
        if len(path) == 1 and string_id(run, path[0]) in ids
    }
    phase = tuple(selection.phase.split("/")) if selection.phase else ()
    if only and only in filters.values():
        table.selected = row_of_path.get((only.name, *phase))
    elif phase:
        rows_of_phase = [row for row, path in enumerate(paths) if path[1:] == phase]
        table.selected = max(rows_of_phase, key=lambda row: time[row], default=None)

    def target(row: int) -> Target:
        cause, own_phase = filters.get(paths[row][:1]), "/".join(paths[row][1:]) or None
        click = setting(pause_filter=cause, phase=own_phase) if cause or own_phase else None
        return Target(row_tip(run, table, row, " > ".join(paths[row])), click)

    table.target, subtitle = target, f"by {dimension}{' · ~ sums of rounded pauses' * track.coarse}"
    return Content("tree", "Pause time" if timed else "Collections", subtitle, table)
