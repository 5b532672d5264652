"""Every view, by name, and which of them each pane of the window offers."""

from collections.abc import Callable
from dataclasses import dataclass

from viewer.data.content import NO_MATCH, Choice, Content, Switch
from viewer.data.index.about import about
from viewer.data.index.groups import bands_of
from viewer.data.index.pauses import pauses
from viewer.data.index.periods import chosen_periods
from viewer.data.index.procedures import procedures
from viewer.data.index.readings import MEASURES, heap_measures
from viewer.data.index.tree import tree_index
from viewer.data.model.formats import Advice
from viewer.data.queries.callers import callers
from viewer.data.queries.closures import closures
from viewer.data.queries.details import details
from viewer.data.queries.flame import flame
from viewer.data.queries.flat import flat, modules
from viewer.data.queries.heap import heap, lines, shares
from viewer.data.queries.histogram import histogram
from viewer.data.queries.lanes import track_lanes, track_switch
from viewer.data.queries.memory import memory
from viewer.data.queries.messages import messages
from viewer.data.queries.pause_sizes import against_size, size_column
from viewer.data.queries.pauses import timeline
from viewer.data.queries.rate import has_rate, rate
from viewer.data.queries.reasons import reasons
from viewer.data.queries.shared.code import narrowing
from viewer.data.queries.shared.focus import current_track, offered_breakdowns, series_with
from viewer.data.queries.source import source
from viewer.data.queries.spans import span_lanes, spans
from viewer.data.queries.statistics import statistics
from viewer.data.queries.tree import tree_content
from viewer.data.queries.types import types
from viewer.data.queries.utilisation import utilisation
from viewer.data.run import Run
from viewer.data.selection import Selection, displaying

Query = Callable[[Run, Selection], Content]


def tree(run: Run, selection: Selection) -> Content:
    """The tree if it can answer the selection; else the flat list, or where the pause time went."""
    index, track = tree_index(run), current_track(run, selection)
    found = series_with(run, selection, "procedure")
    crossed = (
        found
        and not found.records("node")
        and any(bands_of(run, found.id, s) is not None for s in narrowing(selection))
    )
    if index and not crossed and not chosen_periods(run, selection):
        return tree_content(run, index, selection)
    if track and track.pauses and "procedures" not in about(run).filled:
        return reasons(run, track, selection)
    return flat(run, selection)


def _has(*tables: str) -> Callable[[Run, Selection], bool]:
    return lambda run, _: not about(run).filled.isdisjoint(tables)


def _has_census(run: Run, selection: Selection) -> bool:
    return bool(offered_breakdowns(run, selection))


def _has_readings(run: Run, selection: Selection) -> bool:
    track = current_track(run, selection)
    return bool(track and set(heap_measures(run, track.id)) & set(MEASURES))


def _timed(run: Run, selection: Selection, *, clock: bool = False, sizes: bool = False) -> bool:
    track = current_track(run, selection)
    if not (track and track.pauses and pauses(run, track.id).records("duration")):
        return False
    return (not clock or track.clock == "wall") and (not sizes or bool(size_column(run, track)))


def _has_details(run: Run, selection: Selection) -> bool:
    track = current_track(run, selection)
    return _has("pauses", "counters")(run, selection) or bool(track and "gc_count" in track.totals)


def _has_source(run: Run, selection: Selection) -> bool:
    return bool(series_with(run, selection, "src")) or any(procedures(run).src)


@dataclass(frozen=True)
class View:
    pane: str | None  # the field of `Display` that chooses it
    label: str
    query: Query
    offered: Callable[[Run, Selection], bool] = lambda run, selection: True


VIEWS = {
    "heap": View("heap", "Stacked", heap, _has_census),
    "lines": View("heap", "Lines", lines, _has_census),
    "shares": View("heap", "Shares", shares, _has_census),
    "memory": View("heap", "Heap size", memory, _has_readings),
    "rate": View("heap", "Allocation rate", rate, lambda r, s: has_rate(r, current_track(r, s))),
    "pauses": View("pauses", "Timeline", timeline),
    "histogram": View("pauses", "Histogram", histogram, _timed),
    "utilisation": View("pauses", "Utilisation", utilisation, lambda r, s: _timed(r, s, clock=True)),
    "copied": View("pauses", "By size", against_size, lambda r, s: _timed(r, s, sizes=True)),
    "tree": View("code", "Tree", tree, lambda r, s: _has("nodes")(r, s) or not _has("procedures")(r, s)),
    "flat": View("code", "Flat", flat, _has("procedures")),
    "callers": View("code", "Callers", callers, _has("nodes")),
    "flame": View("code", "Flame", flame, _has("nodes")),
    "source": View("code", "Source", source, _has_source),
    "modules": View("code", "Modules", modules, lambda run, _: any(procedures(run).module)),
    "types": View("data", "Table", types, lambda r, s: _has_census(r, s) or _has("type_costs", "period_costs")(r, s)),
    "closures": View("data", "Closures", closures, _has("closures")),
    "spans": View("data", "Spans", spans, _has("spans")),
    "details": View("data", "Details", details, _has_details),
    "messages": View("data", "Messages", messages, _has("messages", "markers")),
    "statistics": View(None, "Pause statistics", statistics),
}
_SEATS = {"heap": 0, "pauses": 3, "code": 5, "data": 0}


def pane(run: Run, selection: Selection, name: str) -> Content:
    """A pane's current view, with the switch to its others."""
    own = [key for key, view in VIEWS.items() if view.pane == name]
    offered = [key for key in own if VIEWS[key].offered(run, selection)]
    # A tree that is only estimated from a call graph says less than the exact list.
    wanted = getattr(selection.display, name) or ("flat" if "calls" in about(run).filled else None)
    content = VIEWS[wanted if wanted in offered else (offered or own)[0]].query(run, selection)
    if content.table is not None and content.table.included is not None and not content.table.included.any():
        content.hint = NO_MATCH if selection.search else Advice("The selection has nothing in this table.")
    choices = [Choice(VIEWS[key].label, key == content.view, displaying(**{name: key})) for key in offered]
    if name == "pauses":
        content.switches.insert(0, track_switch(run, selection))
    # The first view of the heap and of the types has switches of its own, which leave no room for these.
    seats = _SEATS[name] or (0 if own[0] in offered else 3)
    content.switches = [
        switch for switch in (*content.switches, Switch("View", choices, seats)) if len(switch.choices) > 1
    ]
    return content


def panes(run: Run, selection: Selection) -> dict[str, Content]:
    found = {name: pane(run, selection, name) for name in _SEATS}
    return found | {"spans": span_lanes(run, selection), "tracks": track_lanes(run, selection)}
