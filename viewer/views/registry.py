"""Every view, by the name that `export --view` takes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from viewer.data.analysis.graph.snapshots import selected_snapshot
from viewer.data.analysis.live import focus
from viewer.data.analysis.live.groupings import followed_subjects
from viewer.data.analysis.live.heap import allocation_curve, sampled_levels
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.pauses.stops import has_timed_pauses
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.costs import CostFilter, profiles, read_costs
from viewer.data.analysis.stacks.folding import folded
from viewer.data.run import Run
from viewer.views import events
from viewer.views.code.callers import callers
from viewer.views.code.flame import flame
from viewer.views.code.flat import flat
from viewer.views.code.inverted import inverted
from viewer.views.code.source import source
from viewer.views.code.tree import call_tree
from viewer.views.content import Content
from viewer.views.cost_columns import in_runtime_words
from viewer.views.details import details
from viewer.views.goroutines import goroutines
from viewer.views.graph.dominators import dominators
from viewer.views.graph.holders import has_holders, holders
from viewer.views.graph.instances import instances
from viewer.views.graph.one_object import fields, referrers_and_paths
from viewer.views.graph.retained import retained
from viewer.views.graph.waste import has_waste, waste
from viewer.views.heap.census import heap
from viewer.views.heap.sizes import allocation_rate, heap_sizes
from viewer.views.heap.top_chart import top_chart
from viewer.views.overview import findings_list
from viewer.views.pauses.causes import pause_causes
from viewer.views.pauses.distributions import by_size, histogram, size_column, utilisation
from viewer.views.pauses.listing import pause_list
from viewer.views.pauses.statistics import statistics
from viewer.views.pauses.timeline import timeline
from viewer.views.short_names import with_short_names
from viewer.views.survivors import survivors
from viewer.views.threads import threads
from viewer.views.tracks.counters import all_counters
from viewer.views.types import types


@dataclass(frozen=True)
class View:
    """An entry of `VIEWS`: where a view appears, whether a run offers it, and the function that makes its content."""

    pane: str | None  # the field of `Display` that chooses it; None if it is only exported
    label: str
    shortcut: str
    build: Callable[[Run, Selection], Content]
    offered: Callable[[Run, Selection], object] = lambda run, selection: True

    def content(self, run: Run, selection: Selection) -> Content:
        content = self.build(folded(run, selection.folding), selection)
        in_runtime_words(run, content.table.columns if content.table is not None else [])
        return with_short_names(content, metadata(run).vocabulary.shorten)


def _tree(run: Run, selection: Selection) -> Content:
    """Return the tree if it can follow the selection; else the flat list, or where the pause time went."""
    track, recorded = current_track(run, selection), focus.series_with(run, selection, "procedure")
    narrows_only_procedures = (
        recorded and not recorded.records("node") and followed_subjects(run, recorded.id, selection.narrowing)
    )
    allocated = (
        read_costs(run, "allocated", "procedure", CostFilter(selection.range)) if track and track.periods else None
    )
    has_tree = code.call_tree(run) and metadata(run).has_costs_by_code
    if has_tree and not narrows_only_procedures and not (allocated and allocated.followed.range):
        return call_tree(run, selection)
    if track and track.pauses and not metadata(run).has_costs_by_code:
        return pause_causes(run, track, selection)
    return flat(run, selection)


def _has(*tables: str) -> Callable[[Run, Selection], bool]:
    return lambda run, _: not metadata(run).filled.isdisjoint(tables)


def _has_timed_pauses(run: Run, selection: Selection, *, on_a_clock: bool = False, with_sizes: bool = False) -> bool:
    track = current_track(run, selection)
    if not (track and has_timed_pauses(run, track)):
        return False
    return (not on_a_clock or track.clock == "wall") and (not with_sizes or bool(size_column(run, track)))


def _has_details(run: Run, selection: Selection) -> bool:
    track = current_track(run, selection)
    return _has("pauses", "counters")(run, selection) or bool(track and "gc_count" in track.totals)


def _has_types(run: Run, selection: Selection) -> bool:
    return bool(focus.offered_breakdowns(run, selection)) or any(profile.has("type") for profile in profiles(run))


def _has_censuses(run: Run, selection: Selection) -> bool:
    """Return whether the top chart is a census that has a course over time."""
    groups = focus.charted_grouping(run, selection) if selection.measures_live else None
    return groups is not None and len(groups.census.times) > 1


def _has_top_chart(run: Run, selection: Selection) -> bool:
    return not selection.measures_live or bool(focus.offered_breakdowns(run, selection))


def _has_live_graph(run: Run, selection: Selection) -> bool:
    return selection.measures_live and selected_snapshot(run, selection) is not None


def _has_heap_sizes(run: Run, selection: Selection) -> bool:
    return selection.measures_live and bool(sampled_levels(run, current_track(run, selection)))


def _has_rate(run: Run, selection: Selection) -> bool:
    return selection.measures_live and bool(allocation_curve(run, current_track(run, selection)))


def _has_timeline(run: Run, selection: Selection) -> bool:
    return bool((track := current_track(run, selection)) and (track.pauses or track.periods))


def _has_tree(run: Run, selection: Selection) -> bool:
    return _has("nodes")(run, selection) or (_has("pauses")(run, selection) and not _has("procedures")(run, selection))


def _has_source(run: Run, selection: Selection) -> bool:
    return bool(focus.series_with(run, selection, "src") or any(code.procedures(run).src))


def _has_statistics(run: Run, selection: Selection) -> bool:
    return not statistics(run, selection).empty


VIEWS = {
    "heap": View("heap", "Stacked", "B", top_chart, _has_top_chart),
    "lines": View("heap", "Lines", "Shift+B", partial(heap, form="lines"), _has_censuses),
    "shares": View("heap", "Shares", "A", partial(heap, form="shares"), _has_censuses),
    "retained": View("heap", "Retained", "K", retained, _has_live_graph),
    "memory": View("heap", "Heap size", "Z", heap_sizes, _has_heap_sizes),
    "rate": View("heap", "Allocation rate", "R", allocation_rate, _has_rate),
    "pauses": View("pauses", "Timeline", "Shift+P", timeline, _has_timeline),
    "histogram": View("pauses", "Histogram", "H", histogram, _has_timed_pauses),
    "utilisation": View("pauses", "Utilisation", "U", utilisation, partial(_has_timed_pauses, on_a_clock=True)),
    "copied": View("pauses", "By size", "Shift+Z", by_size, partial(_has_timed_pauses, with_sizes=True)),
    "tree": View("code", "Tree", "T", _tree, _has_tree),
    "inverted": View("code", "Inverted", "I", inverted, _has("nodes")),
    "flat": View("code", "Flat", "F", flat, _has("procedures")),
    "flame": View("code", "Flame", "G", flame, _has("nodes")),
    "inverted-flame": View("code", "Inverted flame", "Shift+G", partial(flame, inverted=True), _has("nodes")),
    "source": View("code", "Source", "S", source, _has_source),
    "callers": View("code", "Callers", "C", callers, _has("nodes")),
    "modules": View(
        "code", "Modules", "M", partial(flat, by="module"), lambda run, _: any(code.procedures(run).module)
    ),
    "holders": View("code", "Holders", "W", holders, has_holders),
    "dominators": View("code", "Dominators", "Shift+W", dominators, selected_snapshot),
    "instances": View("code", "Instances", "Shift+I", instances, selected_snapshot),
    "waste": View("code", "Waste", "Shift+A", waste, has_waste),
    "referrers": View("code", "Referrers", "Shift+X", referrers_and_paths, lambda _, selection: selection.inspected),
    "types": View("data", "Types", "Y", types, _has_types),
    "goroutines": View("data", "Goroutines", "Shift+R", goroutines, _has("goroutines")),
    "pause-list": View("data", "Pauses", "P", pause_list, _has("pauses")),
    "spans": View("data", "Spans", "Shift+S", events.spans, _has("spans")),
    "messages": View("data", "Messages", "Shift+M", events.messages, _has("messages", "markers")),
    "details": View("data", "Details", "D", details, _has_details),
    "survivors": View("data", "Old objects", "Shift+Y", survivors, _has("survivors")),
    "threads": View("data", "Threads", "Shift+T", threads, _has("threads")),
    "closures": View("data", "Closures", "Shift+C", events.closures, _has("closures")),
    "fields": View("data", "Fields", "Shift+F", fields, lambda _, selection: selection.inspected),
    "counters": View(None, "Counters", "", all_counters),
    "statistics": View(None, "Pause statistics", "", statistics, _has_statistics),
    "findings": View(None, "Findings", "", findings_list),
}
