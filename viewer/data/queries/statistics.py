"""The pauses' figures as a table, for the range and the run."""

import numpy as np

from viewer.data import units
from viewer.data.content import Choice, Column, Content, Table, Target
from viewer.data.index.about import about
from viewer.data.index.pauses import pauses
from viewer.data.index.tracks import Track
from viewer.data.model.formats import Advice
from viewer.data.queries.shared.focus import current_track, range_on
from viewer.data.queries.shared.pause_figures import figures
from viewer.data.run import Run
from viewer.data.selection import Selection, setting

_HELP = {
    "Share of time": "Pause time over the length of the range or run. Censuses that are left out count in neither.",
    "Median": "Half of the pauses are this long or shorter.",
    "99th percentile": "99% of the pauses are this long or shorter.",
    "Waiting to stop": "Time between asking for a collection and all threads having stopped. It is not in the total.",
    "Sync pauses": "Stops of the non-moving collector, which are no collections. They are not in the total.",
    "Work balance": "How evenly parallel collections shared their copying: 0% is one thread, 100% is perfect.",
    "Nested": "Minor collections inside another pause. Their time is already in that pause.",
}


def statistics_table(run: Run, track: Track, selection: Selection) -> Table | None:
    chosen = range_on(selection, track.id)
    scopes = {"Range": chosen, "Run": None} if chosen else {"Run": None}
    found = {
        title: figures(run, track.id, scope, selection.pause_filter, selection.census_pauses)
        for title, scope in scopes.items()
    }
    names = list(found["Run"])
    kinds = [unit for _, unit in found["Run"].values()]
    values = {title: np.array([part.get(name, (np.nan,))[0] for name in names]) for title, part in found.items()}

    def target(row: int) -> Target:
        lines = [f"{title}: {units.exact(column[row], kinds[row])}" for title, column in values.items()]
        return Target("\n".join([*lines, _HELP.get(names[row], "")]).strip())

    columns = [Column(title, "mixed", column, units=kinds) for title, column in values.items()]
    return Table([Column("", "text", names), *columns], target=target) if names else None


def census_toggle(run: Run, track: Track, selection: Selection) -> Choice | None:
    if not (track.pauses and pauses(run, track.id)["census"].any()):
        return None
    return Choice("census pauses", selection.census_pauses, setting(census_pauses=not selection.census_pauses))


def statistics(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    table = statistics_table(run, track, selection) if track else None
    return Content(
        "statistics", "Pause statistics", table=table, hint=None if table else about(run).advice("no_pauses")
    )


def pause_content(run: Run, selection: Selection, view: str, title: str = "GC pauses") -> tuple[Track | None, Content]:
    """What all views of the pauses share. The track is None if it has no single pauses to draw."""
    track = current_track(run, selection)
    content = Content(view, title)
    if track:
        content.side, content.toggle = statistics_table(run, track, selection), census_toggle(run, track, selection)
        content.subtitle = track.note or ""
    if track and track.pauses:
        return track, content
    content.hint = about(run).advice("no_pauses", fallback="No pauses were recorded.")
    return None, content


def lacking(content: Content, what: str) -> Content:
    content.hint = Advice(f"The selected pauses have no recorded {what}.")
    return content
