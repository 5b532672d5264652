"""The heap and the pauses of both runs, on equal scales, in equal colours, and with the selection highlighted."""

from dataclasses import replace

import numpy as np

from viewer.data.analysis.live.focus import charted_grouping, main_grouping
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Selection, Subject, displaying, setting
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.folding import on_own_code
from viewer.data.comparing.matching import by_procedure, by_shown_path
from viewer.data.run import Run
from viewer.views.colours import share_colours
from viewer.views.content import Choice, Content, LegendEntry, Switch
from viewer.views.content.charts import Chart
from viewer.views.content.common import Target
from viewer.views.difference.curves import Side, memory_of_both, pauses_of_both
from viewer.views.heap.census import heap, lines_at_first
from viewer.views.pauses.timeline import timeline
from viewer.views.short_names import with_short_names

SIDES = ("old", "new")
SIDE_BY_SIDE = "side by side"  # as the display's `heap`
_SCALES = {False: "Equal scales", True: "Own scales"}


def charts(old: Run, new: Run, selection: Selection) -> dict[str, Content]:
    """Return `both_heap` and `both_pauses`, and the same two charts of the `old` and of the `new` run alone."""
    share_colours(old, new)
    panes, has_a_curve = {}, any(len(groups.census.times) > 1 for groups in map(main_grouping, (old, new)) if groups)
    sides = [_side(old, new, side, selection) for side in range(len(SIDES))]
    for side, (name, run, own) in enumerate(sides):
        if groups := charted_grouping(run, own):  # The legend has room only for the bands.
            own = own.showing(lines=lines_at_first(run, groups) & {"resident"})
        panes[f"{name}_heap"] = with_short_names(
            heap(run, own, on_a_time_axis=has_a_curve), metadata(run).vocabulary.shorten
        )
        panes[f"{name}_pauses"] = timeline(run, own)
        if chart := panes[f"{name}_heap"].chart:
            _propose_by_name(chart, old, new, side)
            if selection.subjects and not own.subjects:  # This run lacks it, so none of its bands is highlighted.
                chart.layers = [replace(layer, colour="muted", colours=()) for layer in chart.layers]
                panes[f"{name}_heap"].side = None
        if chart := panes[f"{name}_pauses"].chart:
            _keep_only_tips(chart)
        for view in ("heap", "pauses"):
            _fit_abreast(panes[f"{name}_{view}"], name)
    own_scales = selection.display.own_scales
    for view in () if own_scales else ("heap", "pauses"):
        _put_on_equal_scales(panes[f"old_{view}"], panes[f"new_{view}"])
    scales = [Choice(text, own == own_scales, displaying(own_scales=own)) for own, text in _SCALES.items()]
    upper = "heap" if panes["new_heap"].chart else "pauses"
    panes[f"new_{upper}"].switches = [Switch("Scales", scales, inline_limit=0)]
    panes["both_heap"], panes["both_pauses"] = memory_of_both(sides, selection), pauses_of_both(sides, selection)
    if panes[f"both_{upper}"].chart:
        is_apart = is_side_by_side(panes, selection)
        layouts = [
            Choice("Both runs", not is_apart, displaying(heap=None, own_scales=False)),
            Choice("Side by side", is_apart, displaying(heap=SIDE_BY_SIDE)),
        ]
        panes[f"both_{upper}"].switches = [Switch("Charts", layouts, inline_limit=0)]
        panes[f"old_{upper}"].switches = [Switch("Charts", layouts, inline_limit=0)]
    return panes


def is_side_by_side(panes: dict[str, Content], selection: Selection) -> bool:
    """Return whether each run has its own charts: by choice, or because the two cannot share their axes."""
    upper = "heap" if panes["new_heap"].chart else "pauses"
    is_chosen = selection.display.heap == SIDE_BY_SIDE or selection.display.own_scales
    return is_chosen or not panes[f"both_{upper}"].chart


def _side(old: Run, new: Run, side: int, selection: Selection) -> Side:
    run = (old, new)[side]
    shown = run if selection.display.all_frames else on_own_code(run)
    return Side(SIDES[side], shown, _own_selection(old, new, side, shown, selection))


def _own_selection(old: Run, new: Run, side: int, run: Run, selection: Selection) -> Selection:
    """Return the selection in the terms of one side's `run`. In a difference, a subject's id is its matched row."""
    own = Selection(search=selection.search, pause_filter=selection.pause_filter)
    if not selection.subjects or (subject := selection.subjects[-1]).id is None:
        return replace(own, subjects=selection.subjects)
    is_node, all_frames = subject.dimension == "node", selection.display.all_frames
    matched = by_shown_path(old, new, all_frames=all_frames) if is_node else by_procedure(old, new)
    if not (matched and len(ids := np.flatnonzero(matched.row_of_id[side] == subject.id))):
        return own
    return own.choose(code.node_subject(run, int(ids[0])) if is_node else code.procedures(run).subject(ids[0]))


def _propose_by_name(chart: Chart, old: Run, new: Run, side: int) -> None:
    """Make a click on a band select it in both runs."""
    own_target, matched = chart.target, by_procedure(old, new)

    def target(x: float, y: float, reach: float) -> Target | None:
        if not (own := own_target(x, y, reach)):
            return None
        subjects = own.click(Selection()).subjects if own.click else ()
        if subjects and subjects[0].dimension == "procedure" and subjects[0].id is not None:
            row = int(matched.row_of_id[side][subjects[0].id])
            subjects = (Subject("procedure", matched.names[row], row),)
        elif subjects and subjects[0].id is not None:
            subjects = ()
        return Target(own.tip.partition("; double-click")[0], setting(subjects=subjects, pause_filter=None))

    chart.target = target


def _keep_only_tips(chart: Chart) -> None:
    own_target = chart.target
    chart.target = lambda x, y, reach: (own := own_target(x, y, reach)) and Target(own.tip)


def _fit_abreast(content: Content, side: str) -> None:
    """Name a chart by its run, and leave it only what has room and meaning with two charts abreast."""
    if content.chart and (bands := content.side) is not None and content.view in ("heap", "memory"):
        content.legend = [LegendEntry(bands.columns[0].text(row), bands.colour(row)) for row in range(len(bands))]
    content.view = f"{side}-{content.view}"
    content.title = f"{side.capitalize()}: {content.title.lower().replace('gc', 'GC')}"
    content.switches, content.toggle, content.side = [], None, None
    content.legend = [entry._replace(change=None) for entry in content.legend if entry.on]
    if content.chart:
        content.chart.track, content.chart.markers, content.hint = None, [], None
        content.chart.notes = [note for note in content.chart.notes if note.y is not None]


def _put_on_equal_scales(old: Content, new: Content) -> None:
    for one, other in ((old.chart.x, new.chart.x), (old.chart.y, new.chart.y)) if old.chart and new.chart else ():
        if one.unit == other.unit:
            one.low = other.low = min(one.low, other.low)
            one.high = other.high = max(one.high, other.high)
    if (
        old.chart and new.chart and not (old.chart.notes and new.chart.notes)
    ):  # A label's headroom is part of the scale.
        old.chart.notes = new.chart.notes = []
