"""A series of censuses as sparse rows, and sums of its bands over time."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from viewer.data.analysis.database import cached, columns, rows
from viewer.data.analysis.live.owner_bands import divided_by_owner
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.folded_run import FoldedRun
from viewer.data.array_types import (
    Amounts,
    BandIds,
    Columns,
    Counts,
    GroupIds,
    Mask,
    Names,
    Offsets,
    Rows,
    Sizes,
    Times,
)
from viewer.data.arrays import narrowed, spread, sum_by, sums_from_zero
from viewer.data.run import Run

_FEW = 10  # times as many rows: picking more out is slower than summing all
CELLS_AT_ONCE = 250_000  # bounds the memory of a sum
_SURE = 3  # standard deviations


def sampling_noise(sizes: Sizes | float, step: float) -> Sizes:
    """Return how far sizes may be off by chance, if each sample stands for `step`."""
    return np.asarray(_SURE * np.sqrt(np.maximum(sizes, 0) * step))


@dataclass(eq=False)
class Census:
    """One series (model/series.py has its attributes). Sample `s` has the rows `offsets[s]` to `offsets[s + 1]`."""

    id: int
    track: int
    breakdown: str
    filter: str | None
    unit: str
    estimated: bool
    sampling_step: float  # 0 if nothing is sampled
    live: bool
    of_holders: bool
    of_stacks: bool
    ordering: str | None
    note: str | None
    advice: str | None
    times: Times
    labels: Names
    bands: Columns  # each attribute of `Band`, and `owner`; an unknown node or procedure is -1
    offsets: Offsets
    band_index: BandIds
    size: Sizes
    objects: Counts | None
    cutoffs: Sizes  # for each sample, the most that a band which it does not list can have
    _recorded: dict[str, bool] = field(default_factory=dict, init=False)  # the answers of `records`

    @property
    def band_count(self) -> int:
        return len(self.bands["name"])

    @cached_property
    def totals(self) -> Sizes:
        return np.add.reduceat(self.size, self.offsets[:-1])

    @cached_property
    def band_weights(self) -> Sizes:
        """Each band's size, summed over all samples."""
        return np.bincount(self.band_index, self.size, self.band_count)

    @property
    def is_approximate(self) -> bool:
        return self.estimated or bool(self.sampling_step)

    @property
    def extent(self) -> str:
        """What its totals are of, in words."""
        return "the filtered census" if self.filter else "the heap"

    def sampling_noise(self, size: float) -> float:
        """Return how far a size may be off by the chance of sampling alone."""
        return float(sampling_noise(size, self.sampling_step))

    @property
    def least_sure_size(self) -> float:
        """The size that equals its own sampling noise. A smaller one cannot be told from nothing."""
        return _SURE**2 * self.sampling_step

    def filtered_as(self, flags: str | None) -> bool:
        """Return whether it was recorded with the filter among these flags."""
        return bool(flags and self.filter and self.filter in flags.replace("'", "").split())

    def records(self, attribute: str) -> bool:
        """Return whether any band has this attribute."""
        if attribute not in self._recorded:
            values = self.bands[attribute]
            is_text = values.dtype == object
            has_any = any(value is not None for value in values) if is_text else (values >= 0).any()
            self._recorded[attribute] = bool(has_any)
        return self._recorded[attribute]

    def sums(
        self, group_of_band: GroupIds, groups: int, samples: slice | Rows, weights: Amounts | None = None
    ) -> Amounts:
        """Return a row for each sample and a column for each group. Bands of group -1 are left out."""
        lengths = np.diff(self.offsets)[samples]
        starts = self.offsets[:-1][samples]
        # Neighbouring samples are one run of rows, which needs no copy.
        in_one_piece = isinstance(samples, slice) and len(starts)
        selected = slice(starts[0], starts[-1] + lengths[-1]) if in_one_piece else spread(starts, lengths)
        values = (self.size if weights is None else weights)[selected]
        if groups == 1 and len(lengths):
            in_group = (group_of_band == 0).take(self.band_index[selected])
            return np.add.reduceat(values * in_group, np.cumsum(lengths) - lengths)[:, None]
        cell = (group_of_band + 1).take(self.band_index[selected])
        cell += np.repeat(np.arange(len(lengths)) * (groups + 1), lengths)
        sums = np.bincount(cell, values, len(lengths) * (groups + 1)).astype(float, copy=False)
        return sums.reshape(len(lengths), groups + 1)[:, 1:]

    def curves(self, group_of_band: GroupIds, groups: int, samples: Rows | None = None) -> Sizes:
        """Return `sums` for a few groups over many samples, or over all."""
        step = max(CELLS_AT_ONCE * len(self.times) // max(len(self.band_index), 1), 1)
        count = len(self.times if samples is None else samples)
        parts = (slice(at, at + step) if samples is None else samples[at : at + step] for at in range(0, count, step))
        return np.vstack([np.zeros((0, groups)), *(self.sums(group_of_band, groups, part) for part in parts)])

    def curves_of_few(self, group_of_band: GroupIds, groups: int) -> Sizes:
        """Return `curves` over all samples. It is quicker when asked often, if one group or none has most bands."""
        order, offsets = self._rows_by_band
        lengths, column = np.diff(offsets), group_of_band + 1
        largest = int(np.bincount(column, lengths, 1).argmax())
        bands = np.flatnonzero(column != largest)
        if lengths[bands].sum() > len(order) / _FEW:
            return self.curves(group_of_band, groups)
        selected = order[spread(offsets[bands], lengths[bands])]
        sample = np.searchsorted(self.offsets, selected, "right") - 1
        cell = sample * (groups + 1) + np.repeat(column[bands], lengths[bands])
        sums = sum_by(cell, self.size[selected], len(self.times) * (groups + 1)).reshape(-1, groups + 1)
        sums[:, largest] = (self.totals - sums.sum(axis=1)).round(3)  # A difference of sums leaves dust.
        return sums[:, 1:]

    @cached_property
    def _rows_by_band(self) -> tuple[Rows, Offsets]:
        """Its rows sorted by band, and where each band's start."""
        order = np.argsort(narrowed(self.band_index), kind="stable")
        return narrowed(order), sums_from_zero(np.bincount(self.band_index, minlength=self.band_count))

    def curve(self, bands: Mask) -> Sizes:
        """Return the sum of the marked bands in each sample."""
        return self.curves(np.where(bands, 0, -1), 1)[:, 0]


@cached
def series_tracks(run: Run) -> dict[int, int]:
    """Return the track of each series of live memory."""
    return dict(rows(run, "SELECT series, track FROM private.series WHERE live ORDER BY estimated, series"))


@cached
def garbage_series(run: Run, track: int) -> int | None:
    """Return a series of the same moments that counts garbage too."""
    [(series,)] = rows(run, "SELECT min(series) FROM private.series WHERE NOT live AND track = ?", track)
    return None if series is None else int(series)


def _with_folded_stacks(run: FoldedRun, recorded: Census) -> Census:
    """Return a series whose bands belong to the frames that they were charged to."""
    known, nodes = code.procedures(run), code.from_recorded(run, recorded.bands["node"])
    owners = np.where(nodes >= 0, run.tree.procedure[nodes].astype(int), recorded.bands["procedure"])
    bands, charged = recorded.bands | {"node": nodes, "procedure": owners}, owners != recorded.bands["procedure"]
    for attribute in filter(recorded.records, ("module", "src")):
        bands[attribute] = np.where(charged, getattr(known, attribute)[owners], bands[attribute])
    return replace(recorded, bands=bands)


@cached
def census(run: Run, series: int) -> Census:
    if isinstance(run, FoldedRun):
        return _with_folded_stacks(run, census(run.unfolded, series))

    def table(name: str, wanted: str, order_by: str | None = None) -> Columns:
        return columns(run, f"SELECT {wanted} FROM private.{name} WHERE series = ?", series, order_by=order_by)

    attributes = "* EXCLUDE (series, path) REPLACE (coalesce(sampling_step, 0) AS sampling_step)"
    described = {name: values.item() for name, values in table("series", attributes).items()}
    samples = table("samples", "sample, time, label", "sample")
    bands = table("bands", "* REPLACE (coalesce(node, -1) AS node, coalesce(procedure, -1) AS procedure)", "band")
    recorded = [name for name, count in table("sizes", "count(COLUMNS('size|objects'))").items() if count[0]] or [
        "size"
    ]
    values = ", ".join(f"coalesce({name}, 0)::DOUBLE AS {name}" for name in recorded)
    cells = table("sizes", f"sample, band_index, {values}", "sample")
    if "size" not in cells:  # A census of counts alone is shown in objects.
        described["unit"], cells["size"] = "objects", cells.pop("objects")
    bands["owner"] = np.full(len(bands["name"]), None, object)
    if "graphs" in metadata(run).filled and (divided := divided_by_owner(run, series, bands)):
        bands, cells = divided
    cutoffs, known = np.zeros(len(samples["time"])), table("cutoffs", "sample, coalesce(size, 0) AS size")
    cutoffs[known["sample"]] = known["size"]
    return Census(
        id=series,
        **described,
        times=samples["time"],
        labels=samples["label"],
        bands=bands,
        offsets=np.searchsorted(cells["sample"], np.arange(len(samples["time"]) + 1, dtype=np.int32)),
        band_index=cells["band_index"],
        size=cells["size"],
        objects=cells.get("objects"),
        cutoffs=cutoffs,
    )
