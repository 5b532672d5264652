"""What a pane says of the parts of the selection that it cannot follow, and why a view is not offered."""

from viewer.data.analysis.live import focus
from viewer.data.analysis.live.census import series_tracks
from viewer.data.analysis.live.groupings import bands_of
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.pauses.stops import PauseFilter, shown_pauses
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.costs import profiles
from viewer.data.analysis.stacks.costs_over_time import timed_profiles
from viewer.data.findings.advice import advise
from viewer.data.findings.next_step import Topic
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.registry import VIEWS

_CENSUS_CHARTS = ("heap", "lines", "shares")
_OF_THE_TREE = ("tree", "inverted", "flat", "flame", "inverted-flame", "source", "callers", "modules")
#: The question to ask the runtime if a view is missing.
_TOPICS: dict[str, Topic] = {
    **dict.fromkeys(_CENSUS_CHARTS, "no_census"),
    **dict.fromkeys(_OF_THE_TREE, "no_tree"),
    **dict.fromkeys(("memory", "rate", "pauses", "histogram", "pause-list", "details"), "no_pauses"),
    **dict.fromkeys(("spans", "messages"), "no_events"),
    "types": "no_types",
    "threads": "no_threads",
    "closures": "no_closures",
}
#: What those views need for which the runtimes have no advice.
_NEEDS = {
    **dict.fromkeys(("retained", "holders", "dominators", "instances"), "a heap dump or snapshot"),
    **dict.fromkeys(("referrers", "fields"), "an object; double-click one in Instances"),
    **dict.fromkeys(("lines", "shares"), "two or more censuses"),
    "utilisation": "pauses that are timed on the wall clock",
    "copied": "pauses with both sizes and times",
    "waste": "a JVM's heap dump",
    "goroutines": "Go's goroutine profile",
    "survivors": "a JVM's flight recording with samples of old objects, or a recording of Python",
}


def why_not_offered(run: Run, selection: Selection, key: str) -> str:
    """Return why a view cannot be shown, with the way to record what it needs."""
    view = VIEWS[key]
    if not selection.measures_live and view.offered(run, selection.measuring("live")):
        return f"{view.label} shows live memory. Press 1 for that measure."
    if key in _NEEDS:
        return f"{view.label} needs {_NEEDS[key]}."
    advice = advise(run, _TOPICS[key]).in_one_line if key in _TOPICS else ""
    return f"{view.label}: this run does not record that. {advice}".strip()


def unfollowed(run: Run, selection: Selection, key: str, content: Content) -> list[str]:
    """Return a few words on each part of the selection that leaves the view `key` as it is.

    A table of procedures or types has a hint of its own for that, with the flags that would record the link.
    """
    notes = [
        _of_measure(run, selection, key, content),
        _of_subject(run, selection, key, content),
        _of_pauses(run, selection, key, content),
        _of_moment(selection, content),
        _of_own_code(run, selection, key),
    ]
    return [note for note in notes if note]


def _shows_only_pauses(run: Run, selection: Selection, key: str, content: Content) -> bool:
    track = current_track(run, selection)
    if key == "heap":
        return content.view == "time" and not timed_profiles(run, "time", track) and bool(content.side_at)
    if key == "tree":
        return not metadata(run).has_costs_by_code
    is_stacked_by_allocator = bool(track and track.periods and content.legend)
    return key in ("pause-list", "details") or (VIEWS[key].pane == "pauses" and not is_stacked_by_allocator)


def _of_measure(run: Run, selection: Selection, key: str, content: Content) -> str:
    lists_sizes = key in (*_OF_THE_TREE, "types") and content.table is not None and series_tracks(run)
    if not (lists_sizes and selection.measure == "allocated") or any(p.records("allocated") for p in profiles(run)):
        return ""
    return "live sizes: who allocates was not recorded"


def _of_subject(run: Run, selection: Selection, key: str, content: Content) -> str:
    subject = next((each for each in reversed(selection.all_subjects) if not each.without), None)
    if subject is None:
        return ""
    name = metadata(run).vocabulary.shorten(subject.name)
    if content.view in ("memory", "rate") or _shows_only_pauses(run, selection, key, content):
        return f"of the whole heap, not of {name} alone"
    groups = focus.charted_grouping(run, selection) if content.view in _CENSUS_CHARTS else None
    if groups and bands_of(run, groups.census.id, subject) is None:
        return f"all of it: no {metadata(run).term('census')} records the part of {name}"
    return ""


def _of_pauses(run: Run, selection: Selection, key: str, content: Content) -> str:
    if not (selection.phase or selection.pause_filter):
        return ""
    if _shows_only_pauses(run, selection, key, content):
        if selection.phase:
            return "of whole pauses, not of the phase alone" if key == "heap" else ""
        return "the filter fits every pause" if _keeps_every_pause(run, selection) else ""
    has_pauses_on_top = content.view == "time" and content.side_at is not None
    return "" if has_pauses_on_top else "the filter applies only to pauses"


def _keeps_every_pause(run: Run, selection: Selection) -> bool:
    track = current_track(run, selection)
    return bool(track and track.pauses and shown_pauses(run, PauseFilter(track.id, only=selection.pause_filter)).all())


def _of_own_code(run: Run, selection: Selection, key: str) -> str:
    track = current_track(run, selection)
    lists_periods = key in ("tree", "flat") and track and track.periods and selection.range_on(track.id)
    return "with library procedures: periods record no callers" if lists_periods and selection.folding.library else ""


def _of_moment(selection: Selection, content: Content) -> str:
    if not selection.moment or content.table is None:
        return ""
    scopes = {column.scope.kind for column in content.table.columns if column.shown and column.scope}
    return "a moment has no cost: drag a range" if scopes and "moment" not in scopes else ""
