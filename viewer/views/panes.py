"""Which views each pane of the window offers for a run, and which of them it shows."""

from dataclasses import replace
from typing import NamedTuple

from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.selection import OBJECT_VIEWS, Change, Selection, displaying
from viewer.data.analysis.stacks.costs import read_costs
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run
from viewer.views.content import NO_MATCH, Choice, Content, Switch
from viewer.views.registry import VIEWS
from viewer.views.tracks.offers import track_contents
from viewer.views.tracks.processes import track_switch
from viewer.views.types import types_label
from viewer.views.unfollowed import unfollowed

PANES = ("heap", "pauses", "code", "data")
_INLINE_LIMITS = {"heap": 0, "pauses": 3, "code": 6, "data": 6}
#: A view that has no choice of its own in the switch, and the one that stands for it.
_VARIANTS = {"inverted-flame": "flame"}
_GRAPH_VIEWS = ("holders", "dominators", "instances", "waste", "referrers")


class ViewChoice(NamedTuple):
    """A view that the run offers, as a menu needs it: where it would appear, and under which name."""

    pane: str
    label: str
    change: Change  # that shows it


def offered_views(run: Run, selection: Selection) -> dict[str, list[str]]:
    """Return each pane's views. A table that would have none takes one from the other."""
    offered = {
        name: [key for key, view in VIEWS.items() if view.pane == name and view.offered(run, selection)]
        for name in PANES
    }
    code, data = offered["code"], offered["data"]
    if "dominators" in code:  # A heap graph's views come first, since they say most about live memory.
        code.sort(key=lambda key: key not in _GRAPH_VIEWS)
    elif not metadata(run).has_costs_by_code and "pause-list" in data:
        code.insert(0, data.pop(data.index("pause-list")))
    elif not code and data == ["goroutines", "details"]:  # The details would only repeat their number.
        data.remove("details")
    elif not code and "details" in data:
        code.append("statistics" if VIEWS["statistics"].offered(run, selection) else data.pop(data.index("details")))
    elif not data and len(code) > 2:
        data.append("flat" if "tree" in code else "modules")
        code[:] = [key for key in code if key not in data]
    return offered


def _usual_view(run: Run, selection: Selection, name: str, offered: list[str]) -> str:
    """Return the view that a pane shows until the user picks one."""
    if name == "heap" and "retained" in offered and "lines" not in offered:
        return "retained"  # A single snapshot has no course over time to draw.
    if name == "code" and "calls" in metadata(run).filled and "flat" in offered:
        return "flat"  # A tree that is only estimated from a call graph says less than the exact list.
    if name == "code" and not selection.measures_live:
        return next((key for key in offered if key not in _GRAPH_VIEWS), offered[0])
    if name == "data" and selection.measure == "time":
        return next((key for key in ("pause-list", "details") if key in offered), offered[0])
    if name == "data" and "types" not in offered and "details" in offered and "pause-list" not in offered:
        return "spans" if "spans" in offered else "details"
    return offered[0]


def _content(run: Run, selection: Selection, name: str, offered: list[str]) -> tuple[str, Content]:
    wanted = getattr(selection.display, name)
    if selection.inspected:
        wanted = OBJECT_VIEWS.get(name, wanted)
    # Where types have no allocation, the source of the allocator says more than what is live.
    may_show_source = name == "data" and not wanted and selection.display.code != "source"
    lacks_types = selection.measure == "allocated" and not read_costs(run, "allocated", "type")
    source = VIEWS["source"]
    if may_show_source and lacks_types and source.offered(run, selection):
        content = source.content(run, selection)
        if content.table is not None:
            for column in content.table.columns:  # The narrow pane has room for the code and one cost.
                column.shown &= column.bar in (None, "allocated")
            return "source", content
        if source.content(run, replace(selection, subjects=(), drill=())).table is not None:
            return "source", content  # A click on a procedure without source must not bring live sizes instead.
    key = wanted if wanted in offered else _usual_view(run, selection, name, offered)
    return key, VIEWS[key].content(run, selection)


def pane(run: Run, selection: Selection, name: str, offered: list[str]) -> Content:
    """Return a pane's current view, with the switch to its others."""
    current, content = _content(run, selection, name, offered)
    if content.table is not None and content.table.included is not None and not content.table.included.any():
        content.hint = NO_MATCH if selection.search else Advice("The selection has nothing in this table.")
    notes = unfollowed(run, selection, current, content)
    is_a_count = current == "pause-list"  # That stays beside the title.
    content.subtitle = " · ".join(
        filter(None, (content.subtitle, *notes) if is_a_count else (*notes, content.subtitle))
    )
    active = _VARIANTS.get(current, current)
    keys = [key for key in dict.fromkeys([*offered, active]) if key not in _VARIANTS]
    choices = [Choice(view_label(run, key), key == active, displaying(**{name: key}), _key_tip(key)) for key in keys]
    if len(choices) > 1 and current != "types":
        content.label = view_label(run, current)
    view_switch = Switch("View", choices, _INLINE_LIMITS[name])
    switches = [*([track_switch(run, selection)] if name == "pauses" else []), *content.switches, view_switch]
    content.switches = [switch for switch in switches if len(switch.choices) > 1]
    return content


def _key_tip(key: str) -> str:
    return f"Key: {VIEWS[key].shortcut}" if VIEWS[key].shortcut else ""


def view_label(run: Run, key: str) -> str:
    if key == "types":
        return types_label(run)
    return "Causes" if key == "tree" and not metadata(run).has_costs_by_code else VIEWS[key].label


def view_choices(run: Run, selection: Selection) -> dict[str, ViewChoice]:
    """Return the views that the run offers, by their keys."""
    offered = offered_views(run, selection)
    return {
        key: ViewChoice(name, view_label(run, key), displaying(**{name: key}))
        for name in PANES
        for key in offered[name]
    }


def panes(run: Run, selection: Selection) -> dict[str, Content]:
    """Return those of the four panes that have something to show, and the tracks between the two charts."""
    offered = offered_views(run, selection)
    contents = {name: pane(run, selection, name, offered[name]) for name in PANES if offered[name]}
    track, top = current_track(run, selection), contents.get("heap")
    if top and top.chart is None and len(contents) > 1:
        del contents["heap"]
    charts = [content.chart for name in ("heap", "pauses") if (content := contents.get(name)) and content.chart]
    if track and ("pauses" in contents or any(chart.track == track.id for chart in charts)):
        contents |= track_contents(run, selection)
    return contents
