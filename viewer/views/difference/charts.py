"""The heap and the pauses of both runs, on equal scales, in equal colours, and with the selection highlighted."""

from dataclasses import replace

import numpy as np

from viewer.data.analysis.live.focus import charted_grouping, main_grouping
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Selection, Subject, displaying, setting
from viewer.data.analysis.stacks import code
from viewer.data.comparing.matching import by_path, by_procedure
from viewer.data.run import Run
from viewer.views.colours import share_colours
from viewer.views.content import Choice, Content, LegendEntry, Switch
from viewer.views.content.charts import Chart
from viewer.views.content.common import Target
from viewer.views.heap.census import heap, lines_at_first
from viewer.views.pauses.timeline import timeline
from viewer.views.short_names import with_short_names

SIDES = ("old", "new")
_SCALES = {False: "Equal scales", True: "Own scales"}


def charts(old: Run, new: Run, selection: Selection) -> dict[str, Content]:
    """Return `old_heap`, `old_pauses`, `new_heap` and `new_pauses`."""
    share_colours(old, new)
    panes, has_a_curve = {}, any(len(groups.census.times) > 1 for groups in map(main_grouping, (old, new)) if groups)
    for side, (name, run) in enumerate(zip(SIDES, (old, new), strict=True)):
        own = _own_selection(old, new, side, selection)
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
    panes["new_heap" if panes["new_heap"].chart else "new_pauses"].switches = [Switch("Scales", scales, inline_limit=0)]
    return panes


def _own_selection(old: Run, new: Run, side: int, selection: Selection) -> Selection:
    """Return the selection in one run's terms. In a difference, the id of a subject is its matched row."""
    run, own = (old, new)[side], Selection(search=selection.search, pause_filter=selection.pause_filter)
    if not selection.subjects or (subject := selection.subjects[-1]).id is None:
        return replace(own, subjects=selection.subjects)
    matched = by_path(old, new) if subject.dimension == "node" else by_procedure(old, new)
    if not (matched and len(ids := np.flatnonzero(matched.row_of_id[side] == subject.id))):
        return own
    is_node = subject.dimension == "node"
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
