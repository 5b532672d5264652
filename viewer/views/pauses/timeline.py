"""The timeline of pauses, or of periods for a runtime that records no single pauses."""

from dataclasses import replace
from functools import partial

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import strings
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.pauses.metrics import pause_metrics
from viewer.data.analysis.pauses.stops import PAUSE_DIMENSIONS, PauseFilter, pauses, shown_pauses
from viewer.data.analysis.selection import Change, Moment, Selection, setting
from viewer.data.model.track import Track
from viewer.data.run import Run
from viewer.views.chips import moment_text
from viewer.views.content import Choice, Content, LegendEntry, Switch
from viewer.views.content.charts import Axis
from viewer.views.content.common import Target, coded
from viewer.views.content.tables import Column, Table
from viewer.views.details import pause_in_brief, selected_pause
from viewer.views.pauses.bars import bar_heights, colouring, colourings, pause_bars
from viewer.views.pauses.listing import phase_columns
from viewer.views.pauses.periods import period_bars
from viewer.views.pauses.picking import pause_word
from viewer.views.pauses.statistics import pause_content
from viewer.views.time_axis import add_cursors, time_chart, visible


def timeline(run: Run, selection: Selection) -> Content:
    if (current := current_track(run, selection)) and current.periods and not current.pauses:
        return period_bars(run, current, selection)
    track, content = pause_content(run, selection, "pauses")
    if track is None:
        return content
    stops, ways, wanted = pauses(run, track.id), colourings(run, track.id), PauseFilter.of(selection, track.id)
    way = colouring(run, track.id, selection)
    layers, legend, drawn = pause_bars(run, wanted.whole_run, way, *visible(track, selection))
    top = max((float(layer.y.max(initial=0)) for layer in layers), default=0)
    y_axis = Axis(track.pause_unit if stops.records("duration") else track.size_unit, 0, top)
    content.chart = time_chart(track, selection, y_axis, list(layers))
    add_cursors(run, selection, content.chart, labelled=True)
    # Fetched now, since a tooltip is made on the window's thread.
    bars = {
        name: stops[name][drawn]
        for name in ("number", "kind", "reason", "scope", "duration", "aborted", "census", "live")
    }
    heights, starts, texts = bar_heights(run, track.id)[drawn], stops.start[drawn], strings(run)
    ends = starts + np.nan_to_num(bars["duration"]) * (track.clock == "wall")
    plain, after = partial(pause_word, run), metadata(run).term("live after")

    def target(x: float, _y: float, reach: float) -> Target:
        if not len(near := np.flatnonzero((starts - reach <= x) & (x <= ends + reach))):
            return Target("", setting(moment=Moment(track.id, x)))
        at = near[heights[near].argmax()]
        bar = {name: values[at] for name, values in bars.items()}
        kind = plain(texts[bar["kind"]]) if bar["kind"] >= 0 else "pause"
        what = [kind, *(flag for flag in ("aborted", "census") if bar[flag])]
        lines = [
            f"{', '.join(what)} at {moment_text(track, starts[at])}",
            units.exact(bar["duration"], track.pause_unit),
        ]
        lines += [plain(texts[bar[name]]) for name in ("scope", "reason") if bar[name] >= 0]
        lines += [] if np.isnan(bar["live"]) else [f"{after}: {units.exact(bar['live'], track.size_unit)}"]
        select = setting(moment=Moment(track.id, float(starts[at]), int(bar["number"])))
        return Target("\n".join(lines), select, lambda selection: select(selection).showing(data="details"))

    content.chart.target, content.rows = target, lambda: _rows(run, track, wanted)
    content.legend = legend + _waiting(run, wanted)
    choices = [Choice(f"By {metadata(run).term(name)}", name == way, _colouring_by(name)) for name in ways]
    content.switches += [Switch("Colour", choices, inline_limit=0)] * (len(ways) > 1)
    if (row := selected_pause(run, track, selection)) is not None:
        content.side, content.toggle = pause_in_brief(run, track, row), None
    return content


def _colouring_by(way: str) -> Change:
    """Return the change of the bars' colours. It drops a selected phase, which has them coloured by phase."""
    return lambda selection: replace(selection, phase=None).showing(pause_colours=way)


def _waiting(run: Run, wanted: PauseFilter) -> list[LegendEntry]:
    """The wait for threads is in no bar, and its row of the statistics may be out of sight."""
    wait, total = (pause_metrics(run, wanted).get(key) for key in ("pause_wait", "pause_time"))
    if not (wait and total and wait.value > total.value / 50):
        return []
    tip = "Before the pauses, while the other threads stopped."
    return [LegendEntry(f"+ {units.brief(wait.value, wait.unit)} of waiting", None, tip)]


def _rows(run: Run, track: Track, wanted: PauseFilter) -> Table:
    stops, rows, texts = pauses(run, track.id), np.flatnonzero(shown_pauses(run, wanted)), strings(run)

    def column(name: str, unit: str) -> Column:
        values = stops[name][rows]
        return Column(name, name, unit, coded(texts, values) if unit == "text" else values.astype(float), header=name)

    unit_of = {"number": "count", "start": track.time_unit, "duration": track.pause_unit}
    unit_of |= dict.fromkeys(PAUSE_DIMENSIONS, "text")
    unit_of |= dict.fromkeys(("generation", "collection", "nested", "aborted"), "count")
    unit_of |= dict.fromkeys(("before", "live", "copied", "reclaimed"), track.size_unit)
    unit_of |= {"wait": track.pause_unit, "budget": track.pause_unit, "balance": "share"}
    recorded = [column(name, unit) for name, unit in unit_of.items() if stops.records(name)]
    by_phase = [replace(phase, values=phase.numbers[rows]) for phase in phase_columns(run, track.id)]
    return Table([*recorded, column("census", "count"), *by_phase])
