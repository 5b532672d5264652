"""The pauses as coloured bars, at most one of each colour in a column of pixels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, strings
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.pauses.stops import (
    PAUSE_DIMENSIONS,
    PauseFilter,
    Pauses,
    pauses,
    phases,
    shown_pauses,
    time_in_phase,
)
from viewer.data.analysis.selection import Selection, Subject, setting
from viewer.data.arrays import Array
from viewer.data.run import Run
from viewer.views.content import LegendEntry
from viewer.views.content.charts import Layer
from viewer.views.content.common import Colour
from viewer.views.glossary import defined
from viewer.views.palette import PAUSE_COLOURS
from viewer.views.pauses.picking import pause_word, phase_name, toggling_phase
from viewer.views.time_axis import tallest

_MOST_COLOURS = len(PAUSE_COLOURS)
_WITH_CENSUS = Subject("census", "with census")


@dataclass
class Category:
    """The pauses of one colour."""

    name: str
    colour: Colour
    filter: Subject | None
    rows: Array
    starts: Array
    heights: Array


class Bars(NamedTuple):
    """The layers and legend of a chart of pauses, and which pauses are left after the thinning."""

    layers: list[Layer]
    legend: list[LegendEntry]
    drawn: Array  # the rows of the pauses that they show


@cached
def bar_heights(run: Run, track: int) -> Array:
    """Return each pause's length, or with no usable times the size of the heap that it met."""
    stops = pauses(run, track)
    if stops.records("duration"):
        return np.nan_to_num(stops["duration"])
    return np.asarray(np.nan_to_num(stops["live"]) + np.nan_to_num(stops["reclaimed"]))


@cached
def colourings(run: Run, track: int) -> list[str]:
    """Return what the bars can be coloured by, the most telling first."""
    stops = pauses(run, track)
    if not stops.records("duration"):
        return ["size"]
    ways = [name for name in PAUSE_DIMENSIONS if name == "kind" or stops.records(name)]
    if parts := top_phases(run, track):
        kind_says_more = len(np.unique(stops["kind"])) > 1 and len(parts) > _MOST_COLOURS
        time = phases(run, track).time_by_phase(np.ones(len(stops), bool))
        cover_little = sum(map(time.__getitem__, parts)) < np.nansum(stops["duration"]) / 2
        ways.insert(int(kind_says_more or cover_little), "phase")
    return ways


@cached
def top_phases(run: Run, track: int) -> list[int]:
    """Return the phases that are part of no other, those with most time first."""
    time = phases(run, track).time_by_phase(np.ones(len(pauses(run, track)), bool))
    return sorted((phase for phase in time if "/" not in strings(run)[phase]), key=lambda phase: -time[phase])


@cached
def phase_colours(run: Run, track: int) -> dict[int, Colour]:
    """Return the colours of the longest phases by their ids. The runtime fixes some, so that two runs agree."""
    longest, fixed = top_phases(run, track)[:_MOST_COLOURS], metadata(run).vocabulary.phase_colours
    places = {phase: fixed[name] for phase in longest if (name := strings(run)[phase].lower()) in fixed}
    spare = (place for place in range(_MOST_COLOURS) if place not in places.values())
    return {phase: PAUSE_COLOURS[places[phase] if phase in places else next(spare)] for phase in longest}


def colouring(run: Run, track: int, selection: Selection) -> str:
    """Return what the bars are coloured by. A selected phase is shown as its part of each bar."""
    ways = colourings(run, track)
    wanted = "phase" if selection.phase else selection.display.pause_colours
    return wanted if wanted in ways else ways[0]


@cached_recent
def categories(run: Run, wanted: PauseFilter, way: str) -> list[Category]:
    """Return the pauses by colour. Those that were aborted are in none."""
    stops, heights = pauses(run, wanted.track), bar_heights(run, wanted.track)
    dimension, left = way if way in PAUSE_DIMENSIONS else "kind", shown_pauses(run, wanted) & ~stops["aborted"]

    def take(name: str, colour: Colour, only: Subject | None, among: Array) -> Category:
        left[rows := np.flatnonzero(left & among)] = False
        return Category(name, colour, only, rows, stops.start[rows], heights[rows])

    with_census = take(_WITH_CENSUS.name, "census", _WITH_CENSUS, stops["census"] & (dimension == "kind"))
    # Ranked over the whole run, so that a filter changes no colour. Even a pause of no length counts for something.
    weights, groups = np.bincount(stops[dimension] + 1, heights + 1e-12), []
    for rank, id_ in enumerate((np.argsort(-weights)[: min(np.count_nonzero(weights), _MOST_COLOURS)] - 1).tolist()):
        name = strings(run)[id_] if id_ >= 0 else "pause"
        colour = (name if id_ >= 0 else "major") if dimension == "kind" else PAUSE_COLOURS[rank]
        groups.append(take(name, colour, Subject(dimension, name) if id_ >= 0 else None, stops[dimension] == id_))
    if dimension == "kind":  # One order for every run.
        groups.sort(key=lambda category: category.name)
    groups.insert(1, with_census)
    return [category for category in (*groups, take("other", "other", None, left)) if len(category.rows)]


@cached_recent
def pause_bars(run: Run, wanted: PauseFilter, way: str, low: float, high: float) -> Bars:
    """Return the bars from time `low` to `high`, coloured one `way`."""
    stops, heights, groups = pauses(run, wanted.track), bar_heights(run, wanted.track), categories(run, wanted, way)
    # Only on the wall clock does a pause take up time on the axis.
    lengths = heights if tracks(run)[wanted.track].clock == "wall" and way != "size" else np.zeros(len(stops))
    tallest_rows = []
    for group in groups:
        rows = group.rows[tallest(group.starts, group.heights, low, high)]
        starts = stops.start[rows]
        is_in_view = (starts + lengths[rows] >= low) & (starts <= high)
        tallest_rows.append(rows[is_in_view])
    drawn = np.concatenate([np.zeros(0, int), *tallest_rows])
    if way in ("phase", "size"):
        layers, legend = _stacked(run, stops, drawn, way, wanted.phase)
        for layer in layers:
            layer.x2 = layer.x + lengths[drawn]
    else:
        pairs = zip(groups, tallest_rows, strict=True)
        layers = [
            Layer("bars", group.colour, stops.start[rows], heights[rows], x2=stops.start[rows] + lengths[rows])
            for group, rows in pairs
        ]
        legend = [legend_entry(run, group, wanted) for group in groups]
    if len(aborted := np.flatnonzero(stops["aborted"] & shown_pauses(run, wanted))):
        # Their time is not recorded, so they are marked at the top rather than drawn to a height.
        aborted = aborted[tallest(stops.start[aborted], heights[aborted], low, high, margin=0)]
        top = heights[aborted] if way == "size" else np.full(len(aborted), heights[drawn].max(initial=0) or 1e-3)
        layers.append(Layer("bars" if way == "size" else "crosses", "aborted", stops.start[aborted], top))
        legend.append(LegendEntry("aborted", "aborted", "These collections gave up, and freed nothing."))
    return Bars(layers, legend, np.concatenate([drawn, aborted]))


def legend_entry(run: Run, category: Category, wanted: PauseFilter) -> LegendEntry:
    """Return the entry of one colour. A click shows only its pauses, or all again."""
    name = pause_word(run, category.name)
    if category.filter is None:
        return LegendEntry(name, category.colour)
    is_active = category.filter == wanted.only
    changes: dict[str, object] = {"pause_filter": None if is_active else category.filter}
    if category.filter == Subject("kind", "major") and pauses(run, wanted.track)["census"].any():
        changes["census_pauses"] = is_active  # Those with a census have their own entry.
    tip = f"{defined(run, category.name)}\nClick to show {'all' if is_active else 'only these'}.".strip()
    return LegendEntry(name, category.colour, tip, setting(**changes))


def _stacked(
    run: Run, stops: Pauses, drawn: Array, way: str, selected: str | None
) -> tuple[list[Layer], list[LegendEntry]]:
    """Return bars that are split into their phases, or into what was marked and what was reclaimed."""
    parts: list[tuple[str, Colour, Array]] = []
    if way == "size":
        parts = [("marked", "major", stops["live"][drawn]), ("reclaimed", "minor", stops["reclaimed"][drawn])]
    else:
        bar_of_pause, (pause, phase, duration) = np.full(len(stops), -1), phases(run, stops.track)
        bar_of_pause[drawn] = np.arange(len(drawn))
        rows = np.flatnonzero(bar_of_pause[pause] >= 0)
        for id_, colour in sorted(phase_colours(run, stops.track).items()):
            own = rows[phase[rows] == id_]
            parts.append((strings(run)[id_], colour, np.bincount(bar_of_pause[pause[own]], duration[own], len(drawn))))
        rest = (stops["duration"][drawn] - sum(heights for *_, heights in parts)).clip(0)
        if np.nansum(rest) > 0.01 * np.nansum(stops["duration"][drawn]):
            parts.append(("other", "other", rest))
    largest_first = sorted(parts, key=lambda part: -np.nansum(part[2]))
    colour_of = {name: colour for name, colour, _ in largest_first}
    if way == "phase" and selected:  # It stands on the axis, so that its times can be compared.
        colour = colour_of.get(selected.partition("/")[0], "accent")
        colour_of = colour_of if selected in colour_of else {selected: colour} | colour_of
        in_phase = time_in_phase(run, stops.track, selected)[drawn]
        parts = [(selected, colour, in_phase), ("", "muted", (stops["duration"][drawn] - in_phase).clip(0))]
    layers, base = [], np.zeros(len(drawn))
    for _, colour, heights in parts:
        layers.append(Layer("bars", colour, stops.start[drawn], top := base + np.nan_to_num(heights), base))
        base = top
    if way == "size":
        return layers, [LegendEntry(name, colour, metadata(run).explain(name)) for name, colour in colour_of.items()]
    return layers, [_phase_entry(run, path, colour, selected) for path, colour in colour_of.items()]


def _phase_entry(run: Run, path: str, colour: Colour, selected: str | None) -> LegendEntry:
    if colour == "other":
        return LegendEntry(path, colour, on=selected is None)
    click = "Click to show all phases." if path == selected else "Click to select this phase."
    tip = f"{metadata(run).explain(phase_name(path))}\n{click}".strip()
    return LegendEntry(phase_name(path), colour, tip, toggling_phase(path), on=selected in (None, path))
