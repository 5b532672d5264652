"""Choose the dozen bands that a heap chart draws, and sum the rest.

A group of bands may be only partly in the selected subject. It then has two *parts*: part `group` is highlighted, and
part `group + len(groups.names)` is pale.
"""

from dataclasses import dataclass

import numpy as np

from viewer.data.analysis.database import cached_recent
from viewer.data.analysis.live.census import census
from viewer.data.analysis.live.focus import highlighted_bands, samples_in_range
from viewer.data.analysis.live.groupings import Grouping, bands_within, grouping
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.arrays import Array
from viewer.data.run import Run
from viewer.views.colours import colours, layer_colours
from viewer.views.content.common import Colour, Pale

_LAYERS = 12
_ALWAYS_SHOWN = 4  # of the bands that are large outside the range
_LARGE_SHARE = 0.2  # of the largest band
_SEQUENCE_LAYERS = 32
_LAYERS_KEPT_FOR_GREY = 4  # so that what is not selected stays in view
_VISIBLE_SHARE = 0.001  # of the largest band: anything smaller is under a pixel
THINNEST_SELECTION = 0.03  # of the chart's height: a selection that is never thicker gets the chart to itself


@dataclass
class HeapLayer:
    """One coloured area of a heap chart: a group of bands, or the sum of several."""

    name: str
    colour: Colour
    subject: Subject | None
    members: Array  # groups
    highlighted: bool


@dataclass
class Stacking:
    """The layers of a heap chart, with the size of each at every sample."""

    layers: list[HeapLayer]
    sizes: Array  # a row for each sample, a column for each layer

    def thin_selection(self) -> "Stacking | None":
        """Return the highlighted layers alone, if they are too thin to see among the others."""
        kept = [at for at, layer in enumerate(self.layers) if layer.highlighted]
        thickest = self.sizes[:, kept].sum(axis=1).max(initial=0) if len(kept) < len(self.layers) else 0
        if not thickest or thickest >= THINNEST_SELECTION * self.sizes.sum(axis=1).max():
            return None
        return Stacking([self.layers[at] for at in kept], self.sizes[:, kept])


def drawn_bands(run: Run, groups: Grouping, selection: Selection) -> Array:
    hidden = [groups.index[name] for name in selection.hidden if name in groups.index]
    return np.asarray(bands_within(run, groups.census.id, selection.drill) & ~np.isin(groups.group_of_band, hidden))


def stacking(run: Run, groups: Grouping, selection: Selection) -> Stacking:
    """Return the layers, lowest first, with their sizes in every sample."""
    recorded, count = groups.census, len(groups.names)
    drawn, coloured = drawn_bands(run, groups, selection), highlighted_bands(run, recorded.id, selection)
    parts = np.where(drawn, groups.group_of_band + (0 if coloured is None else count * ~coloured), -1)
    whole, span = slice(0, len(recorded.times)), samples_in_range(run, recorded, selection)
    overall = _part_peaks(run, groups, parts, whole)
    peaks = overall.copy() if span == whole else _part_peaks(run, groups, parts, span)
    # The chart shows more than the range, so what fills it elsewhere keeps its name too.
    large = np.argsort(-overall)[:_ALWAYS_SHOWN]
    peaks[large[overall[large] > _LARGE_SHARE * overall.max()]] = peaks.max() or 1
    present = np.unique(parts[parts >= 0])
    layers = (
        _sequence(run, groups, present) if recorded.ordering == "sequence" else _ranked(run, groups, present, peaks)
    )
    layer_of_part = np.full(2 * count + 1, -1)
    for index, layer in enumerate(layers):
        layer_of_part[layer.members + (0 if layer.highlighted else count)] = index
    return Stacking(layers, _sizes(run, recorded.id, layer_of_part[parts], len(layers)))


def _part_peaks(run: Run, groups: Grouping, parts: Array, span: slice) -> Array:
    """Return about how high each part peaks in these samples."""
    count, drawn = len(groups.names), parts >= 0
    peaks = np.tile(groups.curves.peaks(span.start, span.stop), 2)
    if drawn.all() and len(present := np.unique(parts)) == count:
        return np.asarray(peaks * np.isin(np.arange(2 * count), present))
    # A part is no larger than its group, or than the peaks of its bands together. That is near enough to rank it.
    bands = grouping(run, groups.census.id, "band")
    band_peaks = bands.curves.peaks(span.start, span.stop)[bands.group_of_band]
    return np.asarray(np.minimum(peaks, np.bincount(parts[drawn], band_peaks[drawn], 2 * count)))


def _sizes(run: Run, series: int, layer_of_band: Array, count: int) -> Array:
    """Return the layers' sizes. Layers that only change places, as ranges are dragged, need no new sums."""
    used, first = np.unique(layer_of_band[layer_of_band >= 0], return_index=True)
    canonical = np.full(count + 1, -1)
    canonical[used[np.argsort(first)]] = np.arange(len(used))
    sums = _sums(run, series, canonical[layer_of_band].tobytes(), count)
    return np.asarray(sums[:, canonical[:-1]] * (canonical[:-1] >= 0))


@cached_recent
def _sums(run: Run, series: int, layer_of_band: bytes, count: int) -> Array:
    return census(run, series).curves_of_few(np.frombuffer(layer_of_band, int), count)


def _ranked(run: Run, groups: Grouping, present: Array, peaks: Array) -> list[HeapLayer]:
    """Return a layer for each of the largest parts, and then "other" for the rest."""
    count = len(groups.names)
    ranked = present[np.argsort(-peaks[present], kind="stable")]
    if groups.census.ordering == "fixed":
        top = present[np.argsort(groups.attribute("position")[present % count], kind="stable")][:_LAYERS]
    else:
        floor = peaks.max(initial=0) * _VISIBLE_SHARE
        coloured, grey = ranked[ranked < count], ranked[ranked >= count]
        # Something of the subject is always shown, however small it is.
        is_shown = peaks[coloured] > floor
        is_shown[:1] = True
        kept_for_grey = min(len(grey), _LAYERS_KEPT_FOR_GREY)
        coloured = coloured[is_shown][: _LAYERS - kept_for_grey]
        grey = grey[peaks[grey] > floor][: _LAYERS - len(coloured)]
        top = np.concatenate([coloured, grey])
        # The selection chooses the bands but not their order, so that the chart keeps its shape.
        # Those with most area lie lowest.
        group_of_part, areas = top % count, groups.curves.outline.sum(axis=0)
        top = top[np.lexsort((top, group_of_part, -areas[group_of_part]))]
    layers, fills = [], layer_colours(run, [groups.names[part % count] for part in top.tolist()])
    for part in top.tolist():
        group, in_colour = part % count, part < count
        colour = fills[groups.names[group]] if in_colour else Pale(fills[groups.names[group]])
        layers.append(HeapLayer(groups.names[group], colour, groups.subject(group), np.array([group]), in_colour))
    rest = ranked[~np.isin(ranked, top)]
    others = Subject(groups.dimension, "other", without=frozenset(layer.name for layer in layers))
    for members, in_colour in ((rest[rest < count], True), (rest[rest >= count] - count, False)):
        if len(members):
            name = "all the rest" if "other" in groups.index else "other"
            if in_colour and (rest >= count).any():
                name = "rest of the selection"
            layers.append(HeapLayer(name, "other" if in_colour else "muted", others, members, in_colour))
    return layers


def _sequence(run: Run, groups: Grouping, present: Array) -> list[HeapLayer]:
    """Return layers for bands that are a sequence. They stay in order, and neighbours share a layer if need be."""
    count, palette = len(groups.names), colours(run)
    ordered = present[np.argsort(groups.attribute("position")[present % count], kind="stable")]
    layers = []
    for part in np.array_split(ordered, max(min(len(ordered), _SEQUENCE_LAYERS), 1)):
        for members, in_colour in ((part[part < count], True), (part[part >= count] - count, False)):
            if len(members):
                first, last = groups.names[members[0]], groups.names[members[-1]]
                subject = groups.subject(members[0]) if len(members) == 1 else None
                colour = palette.get(first, 0.0) if in_colour else Pale(palette.get(first, 0.0))
                layers.append(HeapLayer(first if subject else f"{first} – {last}", colour, subject, members, in_colour))
    return layers
