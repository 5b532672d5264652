"""Sums over a range of millions of samples: from the sums of whole blocks of time, and the two ragged ends."""

import math
from typing import NamedTuple

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, columns, rows
from viewer.data.analysis.selection import Range
from viewer.data.array_types import Columns
from viewer.data.arrays import between, concatenated
from viewer.data.model.profile import Profile
from viewer.data.run import Run

FEWEST_SAMPLES = 200_000  # Fewer are summed as quickly by one query.
_FEWEST_BLOCKS = 64


class SampleSums(NamedTuple):
    """A query for the sums of some samples by an id, without their times."""

    selected: str  # the `id`, and the sums
    source: str  # FROM and WHERE
    parameters: tuple[object, ...]


@cached
def block_length(run: Run, profile: Profile) -> float | None:
    """Return the seconds in a block, or None if a profile has too few samples to gain from blocks.

    It is a power of two, so that the edges of blocks are exact.
    """
    query = f"SELECT count(*), max(time) - min(time) FROM private.{profile.table} WHERE profile = ?"
    [(count, seconds)] = rows(run, query, profile.id)
    if count < FEWEST_SAMPLES or not seconds:
        return None
    return 2.0 ** math.floor(math.log2(seconds / _FEWEST_BLOCKS))


def sums_in_range(run: Run, sums: SampleSums, span: Range, length: float) -> Columns:
    """Return the sums of the samples from a range's start until just before its stop. An id may have several rows."""
    by_block = _by_block(run, sums, length)
    first_edge = min(float(np.ceil(span.start / length)) * length, span.stop)
    last_edge = max(float(np.floor(span.stop / length)) * length, first_edge)
    inside = between(by_block["start"], first_edge, last_edge - length)
    whole_blocks = {name: values[inside] for name, values in by_block.items() if name != "start"}
    query = f"SELECT {sums.selected} {sums.source} AND time >= ? AND time < ? GROUP BY id"
    head, tail = (*sums.parameters, span.start, first_edge), (*sums.parameters, last_edge, span.stop)
    return concatenated([whole_blocks, columns(run, f"{query} UNION ALL {query}", *head, *tail)])


@cached_recent
def _by_block(run: Run, sums: SampleSums, length: float) -> Columns:
    query = f"SELECT floor(time / ?) * ? AS start, {sums.selected} {sums.source} AND time IS NOT NULL GROUP BY ALL"
    return columns(run, query, length, length, *sums.parameters, order_by="start")
