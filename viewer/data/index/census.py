"""The censuses as sparse rows, and sums of their bands over time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.data.arrays import Array, spread
from viewer.data.index.access import columns, rows
from viewer.data.index.cache import cached
from viewer.data.run import Run

_BLOCKS = 128
_CELLS_AT_ONCE = 250_000


@dataclass(eq=False)
class Census:
    """One series. The rows of sample `s` are `offsets[s]` to `offsets[s + 1]`."""

    id: int
    track: int
    breakdown: str
    filter: str | None
    unit: str
    estimated: bool
    live: bool
    ordering: str | None
    note: str | None
    advice: str | None
    times: Array
    labels: Array
    bands: dict[str, Array]
    offsets: Array
    slot: Array
    size: Array
    objects: Array | None

    @property
    def band_count(self) -> int:
        return len(self.bands["name"])

    @cached_property
    def totals(self) -> Array:
        return np.add.reduceat(self.size, self.offsets[:-1])

    @property
    def of_holders(self) -> bool:
        """Its bands are who keeps the data reachable, and not what it is or who made it."""
        return self.breakdown == "retainer"

    def filtered_as(self, flags: str | None) -> bool:
        """Whether it was recorded with the filter among these flags."""
        return bool(flags and self.filter and self.filter in flags.replace("'", "").split())

    def records(self, attribute: str) -> bool:
        values = self.bands[attribute]
        return any(value is not None for value in values) if values.dtype == object else bool((values >= 0).any())

    def sums(self, group_of_band: Array, groups: int, samples: slice | Array, weights: Array | None = None) -> Array:
        """A row for each sample and a column for each group. Bands of group -1 are left out."""
        lengths = np.diff(self.offsets)[samples]
        starts = self.offsets[:-1][samples]
        # Neighbouring samples are one stretch of rows, which needs no copy.
        in_one_piece = isinstance(samples, slice) and len(starts)
        chosen = slice(starts[0], starts[-1] + lengths[-1]) if in_one_piece else spread(starts, lengths)
        values = (self.size if weights is None else weights)[chosen]
        if groups == 1 and len(lengths):
            return np.add.reduceat(values * (group_of_band == 0).take(self.slot[chosen]), np.cumsum(lengths) - lengths)[
                :, None
            ]
        cell = (group_of_band + 1).take(self.slot[chosen])
        cell += np.repeat(np.arange(len(lengths)) * (groups + 1), lengths)
        sums = np.bincount(cell, values, len(lengths) * (groups + 1)).astype(float, copy=False)
        return sums.reshape(len(lengths), groups + 1)[:, 1:]

    def curves(self, group_of_band: Array, groups: int, samples: Array | None = None) -> Array:
        """`sums` for a few groups over many samples, a stretch at a time."""
        step = max(_CELLS_AT_ONCE * len(self.times) // max(len(self.slot), 1), 1)
        count = len(self.times if samples is None else samples)
        parts = (slice(at, at + step) if samples is None else samples[at : at + step] for at in range(0, count, step))
        return np.vstack([np.zeros((0, groups)), *(self.sums(group_of_band, groups, part) for part in parts)])

    def curve(self, bands: Array) -> Array:
        """The sum of the marked bands in each sample."""
        return self.curves(np.where(bands, 0, -1), 1)[:, 0]


@dataclass(eq=False)
class Curves:
    """Many sums of bands over time. The maxima of a hundred stretches are kept, so any range's peaks come quickly."""

    census: Census
    group_of_band: Array
    groups: int
    combine: Callable[[Array], Array] = lambda sums: sums  # from the groups' columns to the curves'

    @property
    def _block(self) -> int:
        return -(-len(self.census.times) // _BLOCKS)

    def at(self, sample: int) -> Array:
        return np.asarray(self._rows(sample, sample + 1)[0])

    @cached_property
    def outline(self) -> Array:
        """Each curve's maximum in each stretch: its shape, at about a hundred points."""
        count = len(self.census.times)
        return np.array([self._scan(at, min(at + self._block, count)) for at in range(0, count, self._block)])

    def peaks(self, first: int, stop: int) -> Array:
        """The largest value of each curve over these samples."""
        block = self._block
        inner, outer = -(-first // block), len(self.outline) if stop == len(self.census.times) else stop // block
        if inner >= outer:
            return self._scan(first, stop)
        parts = [self.outline[inner:outer].max(axis=0)]
        parts += [self._scan(*edge) for edge in ((first, inner * block), (outer * block, stop)) if edge[0] < edge[1]]
        return np.asarray(np.max(parts, axis=0))

    def _rows(self, first: int, stop: int) -> Array:
        return self.combine(self.census.sums(self.group_of_band, self.groups, slice(first, stop)))

    def _scan(self, first: int, stop: int) -> Array:
        step = max(_CELLS_AT_ONCE // max(self.groups, 1), 1)
        return np.asarray(
            np.max([self._rows(at, min(at + step, stop)).max(axis=0) for at in range(first, stop, step)], axis=0)
        )


@cached
def series_tracks(run: Run) -> dict[int, int]:
    """The track of each series of live memory."""
    return dict(rows(run, "SELECT series, track FROM private.series WHERE live ORDER BY estimated, series"))


@cached
def garbage_series(run: Run, track: int) -> int | None:
    """A census of the same moments that counts garbage too."""
    found = rows(run, "SELECT min(series) FROM private.series WHERE NOT live AND track = ?", track)
    return None if found[0][0] is None else int(found[0][0])


@cached
def census(run: Run, series: int) -> Census:
    [described] = rows(run, "SELECT * EXCLUDE (path) FROM private.series WHERE series = ?", series)
    samples = columns(run, "SELECT time, label FROM private.samples WHERE series = ?", series)
    bands = columns(
        run,
        "SELECT * REPLACE (coalesce(node, -1) AS node, coalesce(procedure, -1) AS procedure) FROM private.bands "
        "WHERE series = ?",
        series,
    )
    counted = columns(
        run,
        "SELECT count(*) AS n, count(size) AS sizes, count(objects) AS objects FROM private.sizes WHERE series = ? "
        "GROUP BY sample ORDER BY sample",
        series,
    )
    # A census of counts alone is shown in objects.
    size = "size" if counted["sizes"].any() else "objects"
    more = ", coalesce(objects, 0)::DOUBLE AS objects" if counted["objects"].any() and size == "size" else ""
    cells = columns(
        run, f"SELECT slot, coalesce({size}, 0)::DOUBLE AS size{more} FROM private.sizes WHERE series = ?", series
    )
    offsets = np.append(0, np.cumsum(counted["n"]))
    found = Census(
        *described,
        samples["time"],
        samples["label"],
        bands,
        offsets,
        cells["slot"],
        cells["size"],
        cells.get("objects"),
    )  # type: ignore[call-arg]
    if size == "objects":
        found.unit = "objects"
    return found
