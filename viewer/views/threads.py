"""The table of threads: how long each ran, and how long it was blocked, by reason."""

from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.losses import loss
from viewer.data.analysis.metadata import current_track, thread_names
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Scope, Selection, setting, showing_track
from viewer.data.analysis.timeline.threads import activity, has_activity, state_times
from viewer.data.findings.advice import advise
from viewer.data.run import Run
from viewer.views.content import Content, TableHint
from viewer.views.content.common import Lazy, Target
from viewer.views.content.tables import Column, Table
from viewer.views.cost_columns import row_tip

_ABOUT_BLOCKED = "The rest of a thread's life goes to waiting for a processor, and to pauses."


def threads(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    if not (track and has_activity(run, track.id, "thread")):
        return Content("threads", "Threads", hint=advise(run, "no_threads", fallback="No threads were recorded."))
    ids, span, known = activity(run, track.id, "thread").ids, selection.range_on(track.id), thread_names(run)
    times = state_times(run, track.id, "thread", span)
    scope, names = Scope("range" if span else "run", estimated=times.estimated), [known[id_] for id_ in ids.tolist()]
    columns = [
        Column("thread", "Thread", "text", names),
        Column("id", "Id", "text", Lazy(len(ids), lambda row: str(ids[row])), shown=False),
        Column("running", "Running", "seconds", times.total("running", len(ids)), scope, "time"),
        Column("blocked", "Blocked", "seconds", times.total("blocked", len(ids)), scope, "time", help=_ABOUT_BLOCKED),
    ]
    reasons = {state.reason: seconds for state, seconds in times.seconds.items() if state.reason}
    for reason, seconds in sorted(reasons.items(), key=lambda timed: -timed[1].sum()):
        values, about = np.where(seconds > 0, seconds, np.nan), f"The part of Blocked whose reason is: {reason}."
        column = Column(f"blocked/{reason}", units.sentence_case(reason), "seconds", values, scope, help=about)
        columns.append(replace(column, missing=lambda _: "", header=reason))
    table = Table(columns, matches(names, selection.search), sort="running")
    table.selected = next(iter(np.flatnonzero(ids == selection.thread).tolist()), None)

    def target(row: int) -> Target:
        tip = f"{row_tip(run, table, row, names[row])}\nDouble-click to show the threads over time"
        return Target(tip, setting(thread=int(ids[row])), showing_track("threads", shown=True))

    table.target = target
    exported = table if table.selected is None else replace(table, included=ids == selection.thread)
    lost = loss(run, "track", track.id)
    hint = TableHint(f"At least these times: {lost}.") if lost else None
    return Content("threads", "Threads", f"{len(ids):,}", table, hint=hint, rows=lambda: exported)
