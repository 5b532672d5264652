"""The live heap over time, by its bands: stacked, as lines or as shares."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.bounds import RowBounds
from viewer.data.analysis.key_metrics import census_peak, is_read_between_samples
from viewer.data.analysis.live import focus
from viewer.data.analysis.live.groupings import Grouping, grouping
from viewer.data.analysis.live.heap import has_samples, heap_peak
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.selection import Moment, Selection, displaying, setting
from viewer.data.analysis.timeline.events import span_at
from viewer.data.arrays import Array, nearest, ratio
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run
from viewer.views import time_axis
from viewer.views.content import Choice, Content, LegendEntry, Switch
from viewer.views.content.charts import Axis, Chart, Layer, Note
from viewer.views.content.common import Target, coded, subject_target
from viewer.views.content.tables import QUALITY_MARKS, Column, Table, scope_label
from viewer.views.glossary import defined
from viewer.views.heap import legends, sizes
from viewer.views.heap.layers import HeapLayer, Stacking, drawn_bands, stacking
from viewer.views.heap.ranking import Bar, ranked_bars

_FEWEST_FOR_A_CURVE = 3
_MOST_SNAPSHOT_COLUMNS = 40
_MOST_ABOVE_THE_BANDS = 1.6  # times their peak. A higher line would flatten them, so it waits for a click.
_VISIBLE_CUTOFF = 0.01  # of the chart's height
_CELLS_AT_ONCE = 1_000_000


def heap(run: Run, selection: Selection, form: str = "heap", *, on_a_time_axis: bool = False) -> Content:
    """`form` is the view: "heap" for the stacked chart, "lines" or "shares". A single census is else a ranking."""
    if not (groups := focus.charted_grouping(run, selection)):
        return sizes.heap_sizes(run, selection)
    track, stack = tracks(run)[groups.census.track], stacking(run, groups, selection)
    is_single = len(groups.census.times) == 1 and not on_a_time_axis
    thin = None if is_single or form == "shares" else stack.thin_selection()
    chart = _ranking(run, groups, stack) if is_single else _chart(run, groups, thin or stack, selection, form)
    if groups.census.unit == track.size_unit and form != "shares" and not (is_single or thin):
        sizes.add_lines(run, track, selection, chart, _drawn_lines(run, groups, selection))
    if thin:
        chart.notes = [n._replace(text=f"{n.text} · rescaled to the selection") if n.text else n for n in chart.notes]
    notes = ["rescaled to the selection"] * bool(thin and form == "lines")
    notes += [f"only {groups.census.filter}"] * bool(groups.census.filter)
    if form == "heap" and any(layer.kind == "points" for layer in chart.layers):
        notes.append("a dot is the most that an unlisted band can be")
    notes += [f"at the one {metadata(run).term('census')}"] * is_single
    legend, legend_at = (None, None) if is_single else _band_legend(run, groups, stack, selection)
    return Content(
        form,
        "Live heap",
        " · ".join(notes),
        chart=chart,
        side=legend,
        side_at=legend_at,
        legend=_peaks(run, groups, selection),
        switches=[_breakdown_switch(run, groups, selection)],
        hint=None if stack.sizes.any() else Advice("Nothing of this selection was found live."),
        rows=lambda: _rows(run, groups, selection),
    )


def _drawn_lines(run: Run, groups: Grouping, selection: Selection) -> frozenset[str]:
    """Return the measures that are drawn over the bands. The display holds those that the user has switched."""
    return selection.display.lines ^ lines_at_first(run, groups)


def lines_at_first(run: Run, groups: Grouping) -> frozenset[str]:
    resident = heap_peak(run, tracks(run)[groups.census.track], "resident")
    at_first = {
        "live": is_read_between_samples(run, groups.census),
        "resident": resident and resident.value <= _MOST_ABOVE_THE_BANDS * groups.census.totals.max(),
    }
    return frozenset(measure for measure, is_drawn in at_first.items() if is_drawn)


def _breakdown_switch(run: Run, charted: Grouping, selection: Selection) -> Switch:
    offered, choices = focus.offered_breakdowns(run, selection), []
    for breakdown in offered:
        groups = grouping(run, *breakdown)
        from_another_execution = groups.census.estimated and breakdown.series != offered[0].series
        label = (
            f"By {metadata(run).vocabulary.short_names.get(groups.noun, groups.noun)}{' ~' * from_another_execution}"
        )
        choices.append(Choice(label, breakdown == charted.breakdown, setting(breakdown=breakdown)))
    return Switch("Breakdown", choices, inline_limit=3)


def _ranking(run: Run, groups: Grouping, stack: Stacking) -> Chart:
    """Return the bands of a single census as bars, the largest first and the rest last."""
    unit, is_rest = groups.census.unit, [bool(layer.subject and layer.subject.without) for layer in stack.layers]
    order = np.lexsort((-stack.sizes[0], is_rest))
    bars = [
        Bar(layer.name, size, layer.colour, _layer_target(run, groups, layer, units.exact(size, unit)))
        for layer, size in zip((stack.layers[index] for index in order), stack.sizes[0][order], strict=True)
    ]
    return ranked_bars(bars, unit, float(groups.census.totals[0]))


def _chart(run: Run, groups: Grouping, stack: Stacking, selection: Selection, form: str) -> Chart:
    recorded, track, totals = groups.census, tracks(run)[groups.census.track], stack.sizes.sum(axis=1)
    low, high = time_axis.visible(track, selection)
    drawn = time_axis.tallest(recorded.times, totals, low, high)
    times, heights = recorded.times[drawn], stack.sizes[drawn]
    if form == "shares":
        heights = np.nan_to_num(ratio(heights, totals[drawn][:, None]))
    tops = heights if form == "lines" else heights.cumsum(axis=1)
    # Snapshots are separate moments, and two samples make no curve.
    few_snapshots = track.counts == "snapshot" and len(recorded.times) <= _MOST_SNAPSHOT_COLUMNS
    as_columns = few_snapshots or len(recorded.times) < _FEWEST_FOR_A_CURVE
    half_width = (0.35 if track.clock == "count" else (high - low) / 40) if as_columns else None
    layers = [
        _layer(form, layer, times, top, top - height, half_width)
        for layer, top, height in zip(stack.layers, tops.T, heights.T, strict=True)
    ]
    limits = [] if form == "shares" else _limits_of_unlisted(stack, recorded.cutoffs, drawn, times, tops)
    highest = max([tops.max(initial=0), *(limit.y.max() for limit in limits)])
    y = Axis("share" if form == "shares" else recorded.unit, 0, float(highest))
    layers += limits
    chart = time_axis.time_chart(track, selection, y, layers)
    if form == "heap" and totals[drawn].any():
        peak = int(totals[drawn].argmax())
        during = span_at(run, track.id, times[peak])
        text = _peak_text(run, groups, tops[peak, -1]) + (f" during {during.name}" if during else "")
        chart.notes.append(Note(times[peak], tops[peak, -1], text, "text"))
    time_axis.add_markers(run, track, chart)
    if not chart.markers and as_columns:
        chart.markers = [(time, label) for time, label in zip(times, recorded.labels[drawn], strict=True) if label]
    time_axis.add_cursors(run, selection, chart, labelled=False)

    def target(x: float, y: float, _reach: float) -> Target | None:
        if not len(drawn):
            return None
        at = nearest(times, x)
        when = " · ".join(filter(None, (track.when(times[at]), recorded.labels[drawn[at]])))
        total = f"All bands: {units.exact(totals[drawn[at]], recorded.unit)}\nat {when}"
        tops_here = tops[at] if as_columns else np.array([np.interp(x, times, top) for top in tops.T])
        is_lines = form == "lines" and len(tops_here)
        layer = int(np.abs(tops_here - y).argmin() if is_lines else np.searchsorted(tops_here, y))
        if layer >= len(stack.layers):
            return Target(total, setting(moment=Moment(track.id, float(times[at]))))
        size = units.exact(stack.sizes[drawn[at], layer], recorded.unit)
        if not stack.sizes[drawn[at], layer] and (cutoff := recorded.cutoffs[drawn[at]]):
            size = f"Not listed, so at most {units.exact(cutoff, recorded.unit)}"
        return _layer_target(run, groups, stack.layers[layer], f"{size}\n{total}")

    chart.target = target
    return chart


def _limits_of_unlisted(stack: Stacking, cutoffs: Array, drawn: Array, times: Array, tops: Array) -> list[Layer]:
    """Return dots at the most that a band can reach where it has dropped off the list, if that is visibly over 0."""
    has_dropped = (stack.sizes == 0) & np.logical_or.accumulate(stack.sizes > 0)
    is_marked = has_dropped[drawn] & (cutoffs[drawn] > _VISIBLE_CUTOFF * tops.max(initial=0))[:, None]
    return [
        Layer("points", layer.colour, times[marked], (top + cutoffs[drawn])[marked])
        for layer, top, marked in zip(stack.layers, tops.T, is_marked.T, strict=True)
        if marked.any()
    ]


def _main_on_same_track(run: Run, groups: Grouping) -> Grouping:
    """Return the breakdown whose peak is the run's, unless that is of another process."""
    main = focus.main_grouping(run)
    return main if main and main.census.track == groups.census.track else groups


def _peak_text(run: Run, groups: Grouping, size: float) -> str:
    """Return the label of a highest point. Only the key figure is called the peak, and any other says what it is of."""
    peak = census_peak(run, groups.census)
    amount = QUALITY_MARKS[peak.quality] + units.brief(size, groups.census.unit)
    if not math.isclose(size, groups.census.totals.max()):
        return f"Highest shown {amount}"
    if not math.isclose(size, peak.value):
        return f"Largest {metadata(run).term('census')} {amount}"
    if not math.isclose(size, _main_on_same_track(run, groups).census.totals.max()):
        return f"Highest in this breakdown {amount}"
    return f"Peak {amount}"


def _layer(form: str, band: HeapLayer, times: Array, top: Array, base: Array, half_width: float | None) -> Layer:
    colour = band.colour
    if form == "lines":
        return Layer("points" if len(times) == 1 else "line", colour, times, top)
    if half_width:
        return Layer("boxes", colour, times - half_width, top, base, times + half_width)
    return Layer("area", colour, times, top, base, name=band.name)


def _layer_target(run: Run, groups: Grouping, layer: HeapLayer, figures: str) -> Target:
    tip = "\n".join(filter(None, (layer.name, metadata(run).explain(layer.name), figures)))
    if (subject := layer.subject) is None:
        return Target(tip)

    def opened(selection: Selection) -> Selection:
        return replace(selection.drill_into(subject), breakdown=groups.breakdown)

    if subject.without:
        return Target(f"{tip}\n{len(layer.members):,} more; double-click to open", open=opened, menu=[("Open", opened)])
    target = subject_target(subject, tip, ("Hide This Band", lambda s: replace(s, hidden=s.hidden | {layer.name})))
    target.click = lambda selection: replace(selection.choose(subject), breakdown=groups.breakdown)
    return target


def _band_legend(
    run: Run, groups: Grouping, stack: Stacking, selection: Selection
) -> tuple[Table, Callable[[float], Table]]:
    """Return the legend with the most that each band reaches, and what returns it for the census nearest a time."""
    samples, unit = focus.samples_of(run, groups.census, selection), groups.census.unit
    peaks = stack.sizes[samples.span].max(axis=0)
    is_other = [bool(layer.subject and layer.subject.without) for layer in stack.layers]
    order = np.arange(len(peaks)) if groups.census.ordering else np.lexsort((-peaks, is_other))
    layers, peaks = [stack.layers[index] for index in order], peaks[order]
    title = "Live" if samples.scope.kind == "moment" else "Highest of each"
    title += "" if samples.scope.kind == "run" else f" {scope_label(samples.scope)}"
    title += " (self)" * (groups.dimension == "procedure")
    selected = {subject.name for subject in selection.subjects}
    figures = Column("size", "", unit, peaks)
    figures.set_bounds(RowBounds.of_listed(peaks, groups.census.cutoffs[samples.span].max()))
    legend = Table(
        [Column("name", title, "text", [layer.name for layer in layers]), figures],
        selected=next((row for row, layer in enumerate(layers) if layer.name in selected and layer.highlighted), None),
        colour=lambda row: layers[row].colour,
        target=lambda row: _layer_target(run, groups, layers[row], units.exact(peaks[row], unit)),
    )
    recorded, track = groups.census, tracks(run)[groups.census.track]

    def at(time: float) -> Table:
        sample = nearest(recorded.times, time)
        there = Column("size", "", unit, stack.sizes[sample][order])
        there.set_bounds(RowBounds.of_listed(there.numbers, recorded.cutoffs[sample]))
        return legends.legend_at(legend, track.when(recorded.times[sample]), there, stack.sizes[sample].sum())

    return legend, at


def _peaks(run: Run, groups: Grouping, selection: Selection) -> list[LegendEntry]:
    """The census is only one measure of memory, so the others' peaks stand beside it, and switch their lines."""
    recorded, about, track = groups.census, metadata(run), tracks(run)[groups.census.track]
    main = _main_on_same_track(run, groups)
    text = _peak_text(run, main, main.census.totals.max())
    entries = [LegendEntry(text, None, "\n".join(filter(None, (defined(run, "census"), recorded.note))))]
    drawn_at_first = lines_at_first(run, groups)  # These come first, since a narrow header cuts the last entries.
    for measure in sorted(("live", "reserved", "resident"), key=lambda measure: measure not in drawn_at_first):
        peak, lines = heap_peak(run, track, measure), selection.display.lines
        says_more = measure == "live" and is_read_between_samples(run, groups.census)
        if peak and (says_more or (peak.value, peak.unit) != (recorded.totals.max(), recorded.unit)):
            amount = QUALITY_MARKS[peak.quality] + units.brief(peak.value, peak.unit)
            is_the_peak = says_more and peak.value > recorded.totals.max()
            text = f"Peak {amount}" if is_the_peak else f"{units.sentence_case(about.term(measure))} {amount}"
            differs = f"It is measured apart from the {units.plural_of(about.term('census'))}."
            tip = f"Highest: {units.exact(peak.value, peak.unit)}. {differs}\n{defined(run, measure)}".strip()
            drawable = has_samples(run, track, measure) and recorded.unit == peak.unit and len(recorded.times) > 1
            colour, switch = (measure, displaying(lines=lines ^ {measure})) if drawable else (None, None)
            entries.append(LegendEntry(text, colour, tip, switch, measure in _drawn_lines(run, groups, selection)))
    return entries


def _rows(run: Run, groups: Grouping, selection: Selection) -> Table:
    """Return every band of every sample in the range; if there is a subject, only its bands."""
    recorded, track = groups.census, tracks(run)[groups.census.track]
    span, highlighted = (
        focus.samples_in_range(run, recorded, selection),
        focus.highlighted_bands(run, recorded.id, selection),
    )
    wanted = drawn_bands(run, groups, selection)
    if highlighted is not None and highlighted.any():  # A search that finds no band leaves them all in the chart.
        wanted = wanted & highlighted
    group_of_band, step = np.where(wanted, groups.group_of_band, -1), max(_CELLS_AT_ONCE // len(groups.names), 1)
    parts: list[tuple[Array, Array, Array]] = []
    for first in range(span.start, span.stop, step):
        sums = recorded.sums(group_of_band, len(groups.names), slice(first, min(first + step, span.stop)))
        sample, group = np.nonzero(sums)
        parts.append(((sample + first).astype(np.int32), group.astype(np.int32), sums[sample, group]))
    sample, group, size = (np.concatenate(column) for column in zip(*parts, strict=True))
    names = coded(groups.names, group)
    return Table(
        [
            Column("time", "Time", track.time_unit, recorded.times[sample], header=track.axis_name),
            Column("name", groups.noun, "text", names, header=groups.noun),
            Column("live_size", "Live", recorded.unit, size),
        ]
    )
