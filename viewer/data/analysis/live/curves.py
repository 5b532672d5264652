"""Many sums of a census's bands over time, and their peaks in any range, with little memory."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.live.census import CELLS_AT_ONCE, Census
from viewer.data.array_types import GroupIds, Rows, Sizes

_BLOCKS = 128
_SPARSE = 16  # times as many groups as an average sample has bands: then most cells of a table would be zero
_SPARSE_SAMPLES = 256  # at a time


class RollUp(NamedTuple):
    """Makes curves out of runs of neighbouring groups, such as the subtrees of a tree in preorder."""

    first: GroupIds  # group of each run
    stop: GroupIds
    curve: Rows  # that each run adds to, in rising order

    def among(self, groups: GroupIds) -> "RollUp":
        """Return the runs that hold any of these groups, as positions among them."""
        first, stop = np.searchsorted(groups, self.first), np.searchsorted(groups, self.stop)
        return RollUp(*(values[stop > first] for values in (first, stop, self.curve)))

    def add_up(self, sums: Sizes) -> Sizes:
        """Return a column for each of its curves, given one for each group. A run is a difference of running sums."""
        running = np.zeros((len(sums), sums.shape[1] + 1))
        np.cumsum(sums, axis=1, out=running[:, 1:])
        runs: Sizes = running.take(self.stop, axis=1) - running.take(self.first, axis=1)
        starts = np.flatnonzero(np.diff(self.curve, prepend=-1))
        return np.add.reduceat(runs, starts, axis=1) if len(starts) < len(self.curve) else runs


@dataclass(eq=False)
class Curves:
    """A curve for each group of bands, or for each of a roll-up. The maxima of each block of samples are kept."""

    census: Census
    group_of_band: GroupIds
    groups: int
    roll_up: RollUp | None = None

    @property
    def _block(self) -> int:
        return -(-len(self.census.times) // _BLOCKS)

    def at(self, sample: int) -> Sizes:
        return np.asarray(self._rows(sample, sample + 1)[0])

    @cached_property
    def outline(self) -> Sizes:
        """Each curve's maximum in each block: its shape, at about a hundred points."""
        count = len(self.census.times)
        return np.array([self._scan(at, min(at + self._block, count)) for at in range(0, count, self._block)])

    def on_even_times(self, curve: int) -> Sizes:
        """Return a curve's outline at equal steps of time, however unevenly it was sampled. No peak is lost."""
        times, sizes = self.census.times[:: self._block], self.outline[:, curve]
        steps = np.linspace(times[0], times[-1], _BLOCKS)
        resampled = np.interp(steps, times, sizes)
        np.maximum.at(resampled, np.searchsorted(steps, times).clip(max=_BLOCKS - 1), sizes)
        return resampled

    def peaks(self, first: int, stop: int) -> Sizes:
        """Return the largest value of each curve over these samples: from whole blocks, and the two ragged ends."""
        block = self._block
        inner, outer = -(-first // block), len(self.outline) if stop == len(self.census.times) else stop // block
        if inner >= outer:
            return self._scan(first, stop)
        parts = [self.outline[inner:outer].max(axis=0)]
        parts += [self._scan(*edge) for edge in ((first, inner * block), (outer * block, stop)) if edge[0] < edge[1]]
        return np.asarray(np.max(parts, axis=0))

    def _rows(self, first: int, stop: int) -> Sizes:
        sums = self.census.sums(self.group_of_band, self.groups, slice(first, stop))
        return self.roll_up.add_up(sums) if self.roll_up else sums

    def _scan(self, first: int, stop: int) -> Sizes:
        """Return each curve's maximum over these samples."""
        if self.groups > _SPARSE * len(self.census.size) / len(self.census.times):
            return self._scan_sparse(first, stop)
        step = max(CELLS_AT_ONCE // max(self.groups, 1), 1)
        maxima = [self._rows(at, min(at + step, stop)).max(axis=0) for at in range(first, stop, step)]
        return np.asarray(np.max(maxima, axis=0))

    def _scan_sparse(self, first: int, stop: int) -> Sizes:
        """Return the same where bands come and go, with columns only for the groups that these samples have."""
        census, peaks = self.census, np.zeros(self.roll_up.curve.max(initial=-1) + 1 if self.roll_up else self.groups)
        for at in range(first, stop, _SPARSE_SAMPLES):
            offsets = census.offsets[at : min(at + _SPARSE_SAMPLES, stop) + 1]
            rows, samples = slice(offsets[0], offsets[-1]), len(offsets) - 1
            group = self.group_of_band[census.band_index[rows]]
            sample, size = np.repeat(np.arange(samples), np.diff(offsets))[group >= 0], census.size[rows][group >= 0]
            curves, column = np.unique(group[group >= 0], return_inverse=True)
            sums = np.bincount(sample * len(curves) + column, size, samples * len(curves)).reshape(samples, len(curves))
            if self.roll_up:
                present = self.roll_up.among(curves)
                curves, sums = np.unique(present.curve), present.add_up(sums)
            peaks[curves] = np.maximum(peaks[curves], sums.max(axis=0))
        return peaks
