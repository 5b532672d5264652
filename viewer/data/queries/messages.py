"""What the program wrote to its log, with its markers."""

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array
from viewer.data.content import Column, Content, Table, Target
from viewer.data.index.about import about
from viewer.data.index.access import columns
from viewer.data.index.cache import cached, cached_recent
from viewer.data.queries.shared.focus import current_track, matching, nearest, range_on
from viewer.data.run import Run
from viewer.data.selection import Moment, Selection, setting


@cached
def _messages(run: Run, track: int) -> dict[str, Array]:
    query = (
        "SELECT time, text FROM (FROM private.messages UNION ALL FROM private.markers) WHERE track = ? ORDER BY time"
    )
    return columns(run, query, track)


@cached_recent
def _matching(run: Run, track: int, search: str) -> Array:
    return matching(_messages(run, track)["text"], search)


def messages(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    if not (track and len((found := _messages(run, track.id))["time"])):
        return Content(
            "messages", "Messages", hint=about(run).advice("no_events", fallback="No messages were recorded.")
        )
    times, texts, chosen = found["time"], found["text"], range_on(selection, track.id)
    included = _matching(run, track.id, selection.search) if selection.search else np.ones(len(times), bool)
    if chosen:
        included = included & (times >= chosen.start) & (times <= chosen.stop)
    table = Table([Column("Message", "text", texts), Column("Time", track.time_unit, times)], included)
    table.selected = (
        nearest(times, selection.moment.time) if selection.moment and selection.moment.track == track.id else None
    )
    table.target = lambda row: Target(
        f"{texts[row]}\n{units.exact(times[row], track.time_unit)}", setting(moment=Moment(track.id, float(times[row])))
    )
    return Content("messages", "Messages", "in range" if chosen else "", table)
