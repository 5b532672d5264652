"""The columns that a census gives the table of types."""

import numpy as np

from viewer.data.arrays import Array, ratio
from viewer.data.content import Column, Lazy, Table
from viewer.data.index.cache import cached_recent
from viewer.data.index.census import Curves, garbage_series
from viewer.data.index.groups import Grouping, grouping
from viewer.data.index.live import Live, bands_within
from viewer.data.index.procedure_costs import allocated_types
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.curve_scores import likeness, steadiness
from viewer.data.queries.shared.focus import Samples, samples_of
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject

_PROVENANCE = {
    "closure_type": "Closure type",
    "type": "Type",
    "description": "Description",
    "module": "Module",
    "src": "Source",
}


@cached_recent
def _curves(run: Run, key: tuple[int, str], within: tuple[Subject, ...]) -> Curves:
    groups, bands = grouping(run, *key), bands_within(run, key[0], within)
    inside = np.bincount(groups.of_band, bands) > 0
    if (inside[groups.of_band] == bands).all():  # No group is split, and those outside are not listed.
        return groups.curves
    return Curves(groups.census, np.where(bands, groups.of_band, -1), len(groups.names))


def add_census(run: Run, selection: Selection, groups: Grouping, within: tuple[Subject, ...], table: Table) -> None:
    found, count = groups.census, len(table)
    curves, samples = _curves(run, groups.key, within), samples_of(run, found, selection)
    live = Live(curves, np.arange(len(groups.names)), count)
    detailed = groups.facet == "band" and found.records("closure_type")
    table.columns += costs.live_columns(live, found, samples)
    if found.ordering == "fixed":
        held = found.curves(curves.group_of_band, len(groups.names))[samples.span].sum(axis=0)
        table.columns.append(
            Column(
                "Share",
                "share",
                ratio(held, held.sum()),
                samples.heading,
                help="Of all that was live, over these censuses.",
            )
        )
    if found.objects is not None and groups.facet == "type" and not len(allocated_types(run)["name"]):
        counts = found.sums(curves.group_of_band, count, samples.span, found.objects).max(axis=0)
        table.columns.append(Column("Objects", "count", counts, samples.heading))
    table.columns += _survival(run, groups, samples, count)
    if found.ordering:
        table.sort = table.columns[0].title
        table.columns[0].rank = lambda: groups.attribute("position")
    if detailed:
        table.columns += [Column(title, "text", groups.attribute(name)) for name, title in _PROVENANCE.items()]
    if within:
        table.included = np.bincount(groups.of_band, bands_within(run, found.id, within), count) > 0
    if len(found.times) > 2:
        _add_shapes(selection, groups, curves, table)


def _add_shapes(selection: Selection, groups: Grouping, curves: Curves, table: Table) -> None:
    outline, extra = curves.outline, len(table) - len(groups.names)

    def padded(values: Array) -> Array:
        return np.append(values, np.full(extra, np.nan))

    if (like := selection.shaped_like) and like.facet == groups.facet and like.name in groups.index:
        values = padded(likeness(outline, outline[:, groups.index[like.name]]))
        table.columns.append(Column("Likeness", "ratio", values, help=f"Correlation with {like.name} over the run."))
        table.sort = "Likeness"
    help_text = "Its size over the whole run. Sort by this column to bring steady growth to the top."
    shapes = Lazy(len(table), lambda row: outline[:, row] if row < len(groups.names) else None)
    table.columns.append(
        Column("Over the run", "trend", shapes, help=help_text, rank=lambda: padded(steadiness(outline)))
    )


def _survival(run: Run, groups: Grouping, samples: Samples, count: int) -> list[Column]:
    """Where the heap was also counted before each collection."""
    found, series = groups.census, garbage_series(run, groups.census.track)
    if series is None:
        return []
    before = grouping(run, series, groups.facet)
    _, ours, theirs = np.intersect1d(found.times[samples.span], before.census.times, return_indices=True)
    rows = np.array([groups.index.get(name, -1) for name in before.names])[before.of_band]
    garbage = before.census.curves(rows, count, theirs)
    survivors = found.curves(groups.of_band, count, ours + samples.span.start).sum(axis=0)
    return [
        Column(
            "Before GC",
            found.unit,
            garbage.max(axis=0, initial=0),
            samples.heading,
            help="The most before a collection, garbage included.",
        ),
        Column(
            "Survival",
            "share",
            np.minimum(ratio(survivors, garbage.sum(axis=0)), 1),
            samples.heading,
            help="What survived, of all that the collections met.",
        ),
    ]
