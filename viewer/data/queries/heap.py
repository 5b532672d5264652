"""The live heap over time: stacked, as lines or as shares."""

from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.arrays import Array, ratio
from viewer.data.content import (
    Axis,
    Chart,
    Choice,
    Colour,
    Column,
    Content,
    Key,
    Layer,
    Lazy,
    Note,
    Switch,
    Table,
    Target,
    subject_target,
)
from viewer.data.index.about import about
from viewer.data.index.groups import Grouping, grouping
from viewer.data.index.readings import heap_peaks
from viewer.data.index.spans import span_at
from viewer.data.index.tracks import tracks
from viewer.data.model.formats import Advice
from viewer.data.queries import memory
from viewer.data.queries.heap_layers import HeapLayer, Stacking, drawn_bands, stacking
from viewer.data.queries.shared.annotations import add_cursors, add_markers
from viewer.data.queries.shared.focus import (
    highlighted,
    nearest,
    offered_breakdowns,
    samples_in_range,
    samples_of,
    shown_grouping,
)
from viewer.data.queries.shared.time_axis import tallest, time_chart, visible
from viewer.data.run import Run
from viewer.data.selection import Moment, Selection, displaying, setting

_FEW_SAMPLES = 2


def heap(run: Run, selection: Selection, form: str = "heap") -> Content:
    groups = shown_grouping(run, selection)
    if groups is None:
        return memory.memory(run, selection)
    found = groups.census
    stack = stacking(run, groups, selection)
    chart = _chart(run, groups, stack, selection, form)
    keys = _keys(run, groups, selection)
    if found.unit == tracks(run)[found.track].size_unit and form != "shares":
        memory.add_lines(run, tracks(run)[found.track], selection, chart, selection.display.lines)
    return Content(
        form,
        "Live heap",
        f"only {found.filter}" if found.filter else "",
        chart=chart,
        side=_legend(run, groups, stack, selection),
        keys=keys,
        switches=[_breakdowns(run, groups, selection)],
        hint=None if stack.sizes.any() else Advice("Nothing of this selection is live at any census."),
        rows=lambda: _rows(run, groups, selection),
    )


def lines(run: Run, selection: Selection) -> Content:
    return heap(run, selection, "lines")


def shares(run: Run, selection: Selection) -> Content:
    return heap(run, selection, "shares")


def _breakdowns(run: Run, shown: Grouping, selection: Selection) -> Switch:
    choices = []
    for key in offered_breakdowns(run, selection):
        groups = grouping(run, *key)
        foreign = groups.census.estimated and key[0] != offered_breakdowns(run, selection)[0][0]
        title = groups.title.removeprefix("cost-centre ")
        choices.append(Choice(f"By {title}{' ~' if foreign else ''}", key == shown.key, setting(breakdown=key)))
    return Switch("Breakdown", choices, seats=3)


def _chart(run: Run, groups: Grouping, stack: Stacking, selection: Selection, form: str) -> Chart:
    found, track = groups.census, tracks(run)[groups.census.track]
    totals = stack.sizes.sum(axis=1)
    low, high = visible(track, selection)
    drawn = tallest(found.times, totals, low, high)
    times, sizes = found.times[drawn], stack.sizes[drawn]
    if form == "shares":
        sizes = np.nan_to_num(ratio(sizes, totals[drawn][:, None]))
    tops = sizes if form == "lines" else sizes.cumsum(axis=1)
    # Snapshots are separate moments, and one or two samples make no curve.
    columns = len(found.times) <= _FEW_SAMPLES or (track.counts == "snapshot" and len(found.times) <= 40)
    half = (0.35 if track.clock == "count" else (high - low) / 40) if columns else None
    layers = [
        _shape(form, layer.colour, times, top, top - size, half)
        for layer, top, size in zip(stack.layers, tops.T, sizes.T, strict=True)
    ]
    y = Axis("share" if form == "shares" else found.unit, 0, float(tops.max(initial=0)))
    chart = time_chart(track, selection, y, layers)
    if form == "heap" and len(drawn) and totals[drawn].any():
        peak = int(totals[drawn].argmax())
        during = span_at(run, track.id, times[peak])
        text = f"peak {units.brief(tops[peak, -1], found.unit)}" + (f" during {during.name}" if during else "")
        chart.notes.append(Note(times[peak], tops[peak, -1], text, "text"))
    add_markers(run, track, chart)
    if not chart.markers and columns:
        chart.markers = [(time, label) for time, label in zip(times, found.labels[drawn], strict=True) if label]
    add_cursors(run, selection, chart, labelled=False)

    def target(x: float, y: float, _reach: float) -> Target | None:
        if not len(drawn):
            return None
        at = nearest(times, x)
        sample = drawn[at]
        when = " · ".join(filter(None, (track.when(found.times[sample]), found.labels[sample])))
        total = f"All bands: {units.exact(totals[sample], found.unit)}\nat {when}"
        moment = setting(moment=Moment(track.id, float(times[at])))
        heights = tops[at] if columns else np.array([np.interp(x, times, top) for top in tops.T])
        index = (
            int(np.abs(heights - y).argmin()) if form == "lines" and len(heights) else int(np.searchsorted(heights, y))
        )
        if index >= len(stack.layers):
            return Target(total, moment)
        layer = stack.layers[index]
        return _layer_target(run, groups, layer, f"{units.exact(stack.sizes[sample, index], found.unit)}\n{total}")

    chart.target = target
    return chart


def _shape(form: str, colour: Colour, times: Array, top: Array, base: Array, half_width: float | None) -> Layer:
    if form == "lines":
        return Layer("points" if len(times) == 1 else "line", colour, times, top)
    if half_width:
        return Layer("boxes", colour, times - half_width, top, base, times + half_width)
    return Layer("area", colour, times, top, base)


def _layer_target(run: Run, groups: Grouping, layer: HeapLayer, figures: str) -> Target:
    tip = "\n".join(filter(None, (layer.name, about(run).explain(layer.name), figures)))
    if layer.subject is None:
        return Target(tip)
    subject = layer.subject
    if subject.without:

        def opened(selection: Selection) -> Selection:
            return replace(selection.drill_into(subject), breakdown=groups.key)

        return Target(f"{tip}\n{len(layer.members):,} more; double-click to open", open=opened, menu=[("Open", opened)])
    target = subject_target(subject, tip, ("Hide This Band", lambda s: replace(s, hidden=s.hidden | {layer.name})))
    target.click = lambda s: replace(s.choose(subject), breakdown=groups.key)
    return target


def _legend(run: Run, groups: Grouping, stack: Stacking, selection: Selection) -> Table:
    samples = samples_of(run, groups.census, selection)
    peaks = stack.sizes[samples.span].max(axis=0)
    title = "Live" if samples.moment else "Own peak" if groups.facet == "procedure" else "Peak"
    order = np.arange(len(peaks))
    if not groups.census.ordering:
        order = np.lexsort((-peaks, [bool(layer.subject and layer.subject.without) for layer in stack.layers]))
    layers, peaks = [stack.layers[index] for index in order], peaks[order]
    heading = title if samples.heading == "whole run" else f"{title} {samples.heading}"
    names = {subject.name for subject in selection.subjects}
    return Table(
        [Column(heading, "text", [layer.name for layer in layers]), Column("", groups.census.unit, peaks)],
        selected=next((row for row, layer in enumerate(layers) if layer.name in names and layer.lit), None),
        colour=lambda row: layers[row].colour,
        target=lambda row: _layer_target(run, groups, layers[row], units.exact(peaks[row], groups.census.unit)),
    )


def _keys(run: Run, groups: Grouping, selection: Selection) -> list[Key]:
    """The census is only one measure of memory, so the others' peaks always stand beside its own."""
    found, words = groups.census, about(run)
    tip = "\n".join(filter(None, (words.explain("census"), found.note)))
    keys = [Key(f"{'~ ' if found.estimated else ''}census {units.brief(found.totals.max(), found.unit)}", None, tip)]
    track = tracks(run)[found.track]
    peaks = heap_peaks(run, track.id) if track.readings else {}
    for measure in ("live", "reserved"):
        peak = peaks.get(measure, track.totals.get(f"max_{measure}_bytes"))
        if peak is not None and (peak != found.totals.max() or found.unit != track.size_unit):
            text = f"{words.measure_word(measure)} {units.brief(peak, track.size_unit)}"
            drawable = measure in peaks and found.unit == track.size_unit
            switch = displaying(lines=selection.display.lines ^ {measure}) if drawable else None
            tip = f"Peak: {units.exact(peak, track.size_unit)}\n{words.explain(measure)}".strip()
            keys.append(Key(text, measure if drawable else None, tip, switch, measure in selection.display.lines))
    return keys


def _rows(run: Run, groups: Grouping, selection: Selection) -> Table:
    """Every band of every sample in the range; if there is a subject, its bands."""
    found, track = groups.census, tracks(run)[groups.census.track]
    span = samples_in_range(run, found, selection)
    lit = highlighted(run, found.id, selection)
    wanted = drawn_bands(run, groups, selection) & (True if lit is None else lit)
    of_band, step = np.where(wanted, groups.of_band, -1), max(1_000_000 // len(groups.names), 1)
    parts: list[tuple[Array, Array, Array]] = []
    for first in range(span.start, span.stop, step):
        sums = found.sums(of_band, len(groups.names), slice(first, min(first + step, span.stop)))
        sample, group = np.nonzero(sums)
        parts.append(((sample + first).astype(np.int32), group.astype(np.int32), sums[sample, group]))
    sample, group, size = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Table(
        [
            Column(
                track.counts if track.clock == "count" else f"{track.clock} time", track.time_unit, found.times[sample]
            ),
            Column(groups.title, "text", Lazy(len(group), lambda row: groups.names[group[row]])),
            Column("Live", found.unit, size),
        ]
    )
