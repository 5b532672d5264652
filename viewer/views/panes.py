"""Every view, by name, and which of them each pane of the window offers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from viewer.data.analysis import code, focus
from viewer.data.analysis.costs import CostFilter, profiles, read_costs
from viewer.data.analysis.groupings import followed_subjects
from viewer.data.analysis.heap import allocation_curve, sampled_levels
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.pauses import pauses
from viewer.data.analysis.selection import Selection, displaying
from viewer.data.model.runtime import Advice
from viewer.data.run import Run
from viewer.views import events
from viewer.views.code.callers import callers
from viewer.views.code.flame import flame
from viewer.views.code.flat import flat
from viewer.views.code.source import source
from viewer.views.code.tree import call_tree, pause_causes
from viewer.views.content import NO_MATCH, Choice, Content, Switch
from viewer.views.details import details
from viewer.views.heap.census import heap
from viewer.views.heap.sizes import allocation_rate, heap_sizes
from viewer.views.overview import findings_list
from viewer.views.pauses.distributions import by_size, histogram, size_column, utilisation
from viewer.views.pauses.statistics import statistics
from viewer.views.pauses.timeline import timeline
from viewer.views.pauses.tracks import track_rows, track_switch
from viewer.views.short_names import with_short_names
from viewer.views.types import types


@dataclass(frozen=True)
class View:
    pane: str | None  # the field of `Display` that chooses it; None if it is only exported
    label: str
    build: Callable[[Run, Selection], Content]
    offered: Callable[[Run, Selection], object] = lambda run, selection: True

    def content(self, run: Run, selection: Selection) -> Content:
        return with_short_names(self.build(run, selection), metadata(run).runtime.shorten)


def _tree(run: Run, selection: Selection) -> Content:
    """Return the tree if it can follow the selection; else the flat list, or where the pause time went."""
    track, recorded = current_track(run, selection), focus.series_with(run, selection, "procedure")
    narrows_only_procedures = (
        recorded and not recorded.records("node") and followed_subjects(run, recorded.id, selection.narrowing)
    )
    allocated = (
        read_costs(run, "allocated", "procedure", CostFilter(selection.range)) if track and track.periods else None
    )
    if code.call_tree(run) and not narrows_only_procedures and not (allocated and allocated.followed.range):
        return call_tree(run, selection)
    if track and track.pauses and "procedures" not in metadata(run).filled:
        return pause_causes(run, track, selection)
    return flat(run, selection)


def _has(*tables: str) -> Callable[[Run, Selection], bool]:
    return lambda run, _: not metadata(run).filled.isdisjoint(tables)


def _has_timed_pauses(run: Run, selection: Selection, *, on_a_clock: bool = False, with_sizes: bool = False) -> bool:
    track = current_track(run, selection)
    if not (track and track.pauses and pauses(run, track.id).records("duration")):
        return False
    return (not on_a_clock or track.clock == "wall") and (not with_sizes or bool(size_column(run, track)))


def _has_details(run: Run, selection: Selection) -> bool:
    track = current_track(run, selection)
    return _has("pauses", "counters")(run, selection) or bool(track and "gc_count" in track.totals)


def _has_types(run: Run, selection: Selection) -> bool:
    return bool(focus.offered_breakdowns(run, selection)) or any(profile.has("type") for profile in profiles(run))


VIEWS = {
    "heap": View("heap", "Stacked", heap, focus.offered_breakdowns),
    "lines": View("heap", "Lines", partial(heap, form="lines"), focus.offered_breakdowns),
    "shares": View("heap", "Shares", partial(heap, form="shares"), focus.offered_breakdowns),
    "memory": View("heap", "Heap size", heap_sizes, lambda run, s: sampled_levels(run, current_track(run, s))),
    "rate": View(
        "heap", "Allocation rate", allocation_rate, lambda run, s: allocation_curve(run, current_track(run, s))
    ),
    "pauses": View("pauses", "Timeline", timeline),
    "histogram": View("pauses", "Histogram", histogram, _has_timed_pauses),
    "utilisation": View("pauses", "Utilisation", utilisation, partial(_has_timed_pauses, on_a_clock=True)),
    "copied": View("pauses", "By size", by_size, partial(_has_timed_pauses, with_sizes=True)),
    "tree": View("code", "Tree", _tree, lambda run, s: _has("nodes")(run, s) or not _has("procedures")(run, s)),
    "flat": View("code", "Flat", flat, _has("procedures")),
    "callers": View("code", "Callers", callers, _has("nodes")),
    "flame": View("code", "Flame", flame, _has("nodes")),
    "source": View(
        "code", "Source", source, lambda run, s: focus.series_with(run, s, "src") or any(code.procedures(run).src)
    ),
    "modules": View("code", "Modules", partial(flat, by="module"), lambda run, _: any(code.procedures(run).module)),
    "types": View("data", "Table", types, _has_types),
    "closures": View("data", "Closures", events.closures, _has("closures")),
    "spans": View("data", "Spans", events.spans, _has("spans")),
    "details": View("data", "Details", details, _has_details),
    "messages": View("data", "Messages", events.messages, _has("messages", "markers")),
    "statistics": View(None, "Pause statistics", statistics),
    "findings": View(None, "Findings", findings_list),
}
_INLINE_LIMITS = {"heap": 0, "pauses": 3, "code": 5, "data": 0}


def pane(run: Run, selection: Selection, name: str) -> Content:
    """Return a pane's current view, with the switch to its others."""
    own = [key for key, view in VIEWS.items() if view.pane == name]
    offered = [key for key in own if VIEWS[key].offered(run, selection)]
    # A tree that is only estimated from a call graph says less than the exact list.
    wanted = getattr(selection.display, name) or ("flat" if "calls" in metadata(run).filled else None)
    content = VIEWS[wanted if wanted in offered else (offered or own)[0]].content(run, selection)
    if content.table is not None and content.table.included is not None and not content.table.included.any():
        content.hint = NO_MATCH if selection.search else Advice("The selection has nothing in this table.")
    choices = [Choice(VIEWS[key].label, key == content.view, displaying(**{name: key})) for key in offered]
    if len(choices) > 1 and content.view in offered and content.view != "types":
        content.label = VIEWS[content.view].label
    # The first view of the heap and of the types has switches of its own, which leave no room for these.
    view_switch = Switch("View", choices, _INLINE_LIMITS[name] or (0 if own[0] in offered else 3))
    switches = [*([track_switch(run, selection)] if name == "pauses" else []), *content.switches, view_switch]
    content.switches = [switch for switch in switches if len(switch.choices) > 1]
    return content


def panes(run: Run, selection: Selection) -> dict[str, Content]:
    """Return the four panes, and the rows of spans and of tracks under the two charts."""
    contents = {name: pane(run, selection, name) for name in _INLINE_LIMITS}
    return contents | {"spans": events.span_rows(run, selection), "tracks": track_rows(run, selection)}
