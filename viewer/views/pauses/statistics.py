"""The pauses' figures as a table, which stands beside every view of them."""

from collections.abc import Collection

import numpy as np

from viewer.data import units
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.pauses.metrics import pause_metrics
from viewer.data.analysis.pauses.stops import PauseFilter, pauses
from viewer.data.analysis.selection import Selection, setting
from viewer.data.findings.advice import advise
from viewer.data.findings.next_step import Advice
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.content import Choice, Content
from viewer.views.content.common import Target
from viewer.views.content.tables import QUALITY_MARKS, Column, Table
from viewer.views.glossary import GLOSSARY
from viewer.views.pauses.picking import phase_name

#: The title and the help of each metric.
_WORDS = {
    "pauses": ("Pauses", GLOSSARY["pause"]),
    "pause_time": ("Total", ""),
    "pause_share": (
        "Share of time",
        "Pause time over the length of the range or run. Censuses that are left out count in neither.",
    ),
    "gc_cpu_time": ("GC CPU time", "As the runtime printed it, with the work around the listed pauses."),
    "pause_cpu_share": ("Share of CPU time", "GC CPU time over the run's CPU time."),
    "pause_median": ("Median", GLOSSARY["median"]),
    "pause_p99": ("99th percentile", GLOSSARY["99th percentile"]),
    "pause_max": ("Longest", ""),
    "pause_wait": (
        "Waiting to stop",
        "Time between asking for a collection and all threads having stopped. It is not in the total.",
    ),
    "sync_time": ("Sync pauses", GLOSSARY["sync"]),
    "work_balance": (
        "Work balance",
        "How evenly parallel collections shared their copying: 0% is one thread, 100% is perfect.",
    ),
    "nested": ("Nested", GLOSSARY["nested"]),
    "gc_time": ("GC time", ""),
    "objects": ("Cells", ""),
}
#: The lines that fit beside the timeline in a small window.
_ALWAYS_IN_VIEW = (
    "pauses",
    "phase_time",
    "pause_time",
    "pause_share",
    "pause_cpu_share",
    "pause_median",
    "pause_p99",
    "pause_max",
)


def statistics_table(run: Run, track: Track, selection: Selection, first: Collection[str] = ()) -> Table | None:
    """Return the figures of the range and of the run. Those whose keys are in `first` come before the others."""
    wanted = PauseFilter.of(selection, track.id)
    of_run = pause_metrics(run, wanted.whole_run)
    keys = sorted(of_run, key=lambda key: key not in first)
    row_units = [of_run[key].unit for key in keys]
    words = [_WORDS.get(key, (key.capitalize(), "")) for key in keys]
    if wanted.phase and "phase_time" in keys:
        words[keys.index("phase_time")] = (f"In {phase_name(wanted.phase)}", "The other figures are of whole pauses.")
    scopes = [("run", "Run", of_run)]
    if wanted.range:
        scopes.insert(0, ("range", "Range", pause_metrics(run, wanted)))
    columns = [
        Column(
            scope,
            title,
            "mixed",
            np.array([metrics[k].value if k in metrics else np.nan for k in keys]),
            units=row_units,
            marks=[QUALITY_MARKS[metrics[key].quality] if key in metrics else "" for key in keys],
        )
        for scope, title, metrics in scopes
    ]

    def target(row: int) -> Target:
        lines = [f"{column.title}: {units.exact(column.values[row], row_units[row])}" for column in columns]
        lines += [f"{units.sentence_case(why)}."] if (why := of_run[keys[row]].why) else []
        _title, explanation = words[row]
        lines.append(explanation or metadata(run).vocabulary.glossary.get(keys[row], ""))
        return Target("\n".join(lines).strip())

    names = Column("name", "", "text", [title for title, _ in words], cell_keys=keys)
    return Table([names, *columns], target=target) if keys else None


def statistics(run: Run, selection: Selection) -> Content:
    track = current_track(run, selection)
    table = statistics_table(run, track, selection) if track else None
    return Content("statistics", "Pause statistics", table=table, hint=None if table else advise(run, "no_pauses"))


def pause_content(run: Run, selection: Selection, view: str) -> tuple[Track | None, Content]:
    """Return the track, and what all views of its pauses share. The track is None if it has no single pauses."""
    track, content = current_track(run, selection), Content(view, "GC pauses")
    if track:
        content.side, content.subtitle = statistics_table(run, track, selection, _ALWAYS_IN_VIEW), track.note or ""
    if selection.thread is not None:
        content.subtitle = " · ".join(filter(None, ("of all threads", content.subtitle)))
    if not (track and track.pauses):
        content.hint = advise(run, "no_pauses", fallback="No pauses were recorded.")
        return None, content
    if pauses(run, track.id)["census"].any():
        content.toggle = Choice(
            "census pauses", selection.census_pauses, setting(census_pauses=not selection.census_pauses)
        )
    return track, content


def lacking(content: Content, what: str) -> Content:
    content.hint = Advice(f"The selected pauses have no recorded {what}.")
    return content
