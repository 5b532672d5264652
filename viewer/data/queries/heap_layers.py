"""Choose the dozen bands that a heap chart draws, and sum the rest."""

from dataclasses import dataclass

import numpy as np

from viewer.data.arrays import Array
from viewer.data.content import Colour
from viewer.data.index.cache import cached_recent
from viewer.data.index.census import census
from viewer.data.index.colours import colours
from viewer.data.index.groups import Grouping, grouping
from viewer.data.index.live import bands_within
from viewer.data.queries.shared.focus import highlighted, samples_in_range
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject

_LAYERS = 12
_ALWAYS_SHOWN = 4
_LARGE_SHARE = 0.2  # of the largest band
_ERAS = 32
_VISIBLE_SHARE = 0.001  # of the largest band: anything smaller is under a pixel


@dataclass
class HeapLayer:
    name: str
    colour: Colour
    subject: Subject | None
    members: Array  # groups
    lit: bool


@dataclass
class Stacking:
    layers: list[HeapLayer]
    sizes: Array  # a row for each sample, a column for each layer


def drawn_bands(run: Run, groups: Grouping, selection: Selection) -> Array:
    hidden = [groups.index[name] for name in selection.hidden if name in groups.index]
    return np.asarray(bands_within(run, groups.census.id, selection.drill) & ~np.isin(groups.of_band, hidden))


def stacking(run: Run, groups: Grouping, selection: Selection) -> Stacking:
    found, count = groups.census, len(groups.names)
    drawn, lit = drawn_bands(run, groups, selection), highlighted(run, found.id, selection)
    # A group may be partly in the subject: it then makes two layers, one in colour and one grey.
    parts = np.where(drawn, groups.of_band + (0 if lit is None else count * ~lit), -1)
    whole, span = slice(0, len(found.times)), samples_in_range(run, found, selection)
    overall = _part_peaks(run, groups, parts, whole)
    peaks = overall.copy() if span == whole else _part_peaks(run, groups, parts, span)
    # The chart shows more than the range, so what fills it elsewhere keeps its name too.
    large = np.argsort(-overall)[:_ALWAYS_SHOWN]
    peaks[large[overall[large] > _LARGE_SHARE * overall.max()]] = peaks.max() or 1
    present = np.unique(parts[parts >= 0])
    layers = _sequence(run, groups, present) if found.ordering == "sequence" else _ranked(run, groups, present, peaks)
    layer_of_part = np.full(2 * count + 1, -1)
    for index, layer in enumerate(layers):
        layer_of_part[layer.members + (0 if layer.lit else count)] = index
    return Stacking(layers, _sizes(run, found.id, layer_of_part[parts], len(layers)))


def _part_peaks(run: Run, groups: Grouping, parts: Array, span: slice) -> Array:
    count, drawn = len(groups.names), parts >= 0
    peaks = np.tile(groups.curves.peaks(span.start, span.stop), 2)
    if drawn.all() and len(present := np.unique(parts)) == count:
        return np.asarray(peaks * np.isin(np.arange(2 * count), present))
    # A part is no larger than its group, or than the peaks of its bands together. That is near enough to rank it.
    bands = grouping(run, groups.census.id, "band")
    band_peaks = bands.curves.peaks(span.start, span.stop)[bands.of_band]
    return np.asarray(np.minimum(peaks, np.bincount(parts[drawn], band_peaks[drawn], 2 * count)))


def _sizes(run: Run, series: int, layer_of_band: Array, count: int) -> Array:
    """Layers that only change places, as ranges are dragged, need no new sums."""
    used, first = np.unique(layer_of_band[layer_of_band >= 0], return_index=True)
    canonical = np.full(count + 1, -1)
    canonical[used[np.argsort(first)]] = np.arange(len(used))
    sums = _sums(run, series, canonical[layer_of_band].tobytes(), count)
    return np.asarray(sums[:, canonical[:-1]] * (canonical[:-1] >= 0))


@cached_recent
def _sums(run: Run, series: int, layer_of_band: bytes, count: int) -> Array:
    return census(run, series).curves(np.frombuffer(layer_of_band, int), count)


def _ranked(run: Run, groups: Grouping, present: Array, peaks: Array) -> list[HeapLayer]:
    count, palette = len(groups.names), colours(run)
    ranked = present[np.argsort(-peaks[present], kind="stable")]
    if groups.census.ordering == "fixed":
        top = present[np.argsort(groups.attribute("position")[present % count], kind="stable")][:_LAYERS]
    else:
        floor = peaks.max(initial=0) * _VISIBLE_SHARE
        lit, grey = ranked[ranked < count], ranked[ranked >= count]
        # Something of the subject is always shown, however small it is.
        lit = lit[(peaks[lit] > floor) | (np.arange(len(lit)) < 1)][: _LAYERS - min(len(grey), 4)]
        top = np.append(lit, grey[peaks[grey] > floor][: _LAYERS - len(lit)])
        # The range chooses the bands but not their order, so that the chart keeps its shape under a drag.
        # Those with most area lie lowest.
        top = top[np.lexsort((-groups.curves.outline.sum(axis=0)[top % count], top >= count))]
    layers = []
    for part in top.tolist():
        group, in_colour = part % count, part < count
        colour = palette.get(groups.names[group], group) if in_colour else "muted"
        layers.append(HeapLayer(groups.names[group], colour, groups.subject(group), np.array([group]), in_colour))
    rest = ranked[~np.isin(ranked, top)]
    others = Subject(groups.facet, "other", without=frozenset(layer.name for layer in layers))
    for members, in_colour in ((rest[rest < count], True), (rest[rest >= count] - count, False)):
        if len(members):
            name = "all the rest" if "other" in groups.index else "other"
            name += "" if in_colour or not (rest < count).any() else ", unselected"
            layers.append(HeapLayer(name, "other" if in_colour else "muted", others, members, in_colour))
    return layers


def _sequence(run: Run, groups: Grouping, present: Array) -> list[HeapLayer]:
    """Eras stay in order, and neighbours share a layer when there are too many."""
    count, palette = len(groups.names), colours(run)
    ordered = present[np.argsort(groups.attribute("position")[present % count], kind="stable")]
    layers = []
    for part in np.array_split(ordered, max(min(len(ordered), _ERAS), 1)):
        for members, in_colour in ((part[part < count], True), (part[part >= count] - count, False)):
            if len(members):
                first, last = groups.names[members[0]], groups.names[members[-1]]
                subject = groups.subject(members[0]) if len(members) == 1 else None
                colour = palette.get(first, 0.0) if in_colour else "muted"
                layers.append(HeapLayer(first if subject else f"{first} – {last}", colour, subject, members, in_colour))
    return layers
