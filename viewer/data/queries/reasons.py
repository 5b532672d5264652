"""Pause time by reason and phase: the tree of a run that has no procedures."""

import numpy as np

from viewer.data.arrays import ratio
from viewer.data.content import Column, Content, Outline, Table, Target
from viewer.data.index.about import about
from viewer.data.index.access import rows, words
from viewer.data.index.cache import cached_recent
from viewer.data.index.pauses import pauses
from viewer.data.index.tracks import Track
from viewer.data.parents import children_finder
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.focus import range_on
from viewer.data.queries.shared.pause_figures import pause_condition
from viewer.data.run import Run
from viewer.data.selection import Range, Selection, Subject, setting


@cached_recent
def _costs(
    run: Run, track: int, facet: str, chosen: Range | None, census_pauses: bool
) -> dict[tuple[str, ...], tuple[float, ...]]:
    """Time, count and longest, by the path of reason and phases."""
    where, known = pause_condition(run, track, chosen, None, census_pauses), words(run)
    among = f"(SELECT number, duration, if(aborted, -1, {facet}) AS cause FROM private.pauses WHERE {where})"
    query = f"SELECT cause, NULL, sum(duration), count(*), max(duration) FROM {among} GROUP BY ALL"
    if "phases" in about(run).filled:
        query += f""" UNION ALL SELECT cause, phase, sum(p.duration), count(*), max(p.duration)
            FROM {among} JOIN (FROM private.phases WHERE track = {track:d}) p USING (number) GROUP BY ALL"""
    found: dict[tuple[str, ...], tuple[float, ...]] = {}
    for cause, phase, *values in rows(run, query):
        name = "not recorded" if cause is None else "aborted" if cause < 0 else known[cause]
        found[name, *(known[phase].split("/") if phase is not None else ())] = tuple(values)
    return found


def reasons(run: Run, track: Track, selection: Selection) -> Content:
    found, chosen = pauses(run, track.id), range_on(selection, track.id)
    facet = next((name for name in ("reason", "collector") if found.records(name)), "kind")
    measured = _costs(run, track.id, facet, chosen, selection.census_pauses)
    paths = sorted({path[:length] for path in measured for length in range(1, len(path) + 1)})
    place = {path: row for row, path in enumerate(paths)}
    parent = np.array([place.get(path[:-1], -1) for path in paths], int)
    time, count, longest = np.array([measured.get(path, (None,) * 3) for path in paths], float).reshape(-1, 3).T
    group, timed = "in range" if chosen else costs.WHOLE_RUN, found.records("duration")
    group = f"~ {group}" if track.coarse else group
    table = Table(
        [
            Column(
                f"{facet.capitalize()} and phase" if (parent >= 0).any() else facet.capitalize(),
                "text",
                [p[-1] for p in paths],
            ),
            Column("Path", "text", [" > ".join(path) for path in paths], shown=False),
            Column("Time", track.pause_unit, time, group, "time", shown=timed),
            Column("Share", "share", ratio(time, float(np.nansum(time[parent < 0]))), group, shown=timed),
            Column("Pauses", "count", count, group, None if timed else "time"),
            Column("Longest", track.pause_unit, longest, group, shown=timed),
        ],
        sort="Time" if timed else "Pauses",
    )
    if selection.search:
        hits = [path for path in paths if selection.search.lower() in path[-1].lower()]
        table.included = np.array([any(hit[: len(path)] == path for hit in hits) for path in paths], bool)
    deep = np.where([len(path) == 2 for path in paths], np.nan_to_num(time), -1)
    table.outline = Outline(parent, children_finder(parent), [int(deep.argmax())] if (deep >= 0).any() else [])
    active = selection.pause_filter
    table.selected = place.get((active.name,)) if active and active.facet == facet else None

    def target(row: int) -> Target:
        cause = paths[row][0]
        only = setting(pause_filter=Subject(facet, cause)) if len(paths[row]) == 1 and cause in words(run) else None
        return Target(costs.row_tip(run, table, row, " > ".join(paths[row])), only)

    table.target = target
    rounded = " · ~ sums of rounded pauses" if track.coarse else ""
    hint = about(run).advice("no_tree") if len(paths) < 5 else None
    return Content("tree", "Pause time" if timed else "Collections", f"by {facet}{rounded}", table, hint=hint)
