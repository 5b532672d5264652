"""The bands of a series of heap graphs: one for what each owner holds of each type."""

import numpy as np

from viewer.data.analysis.database import columns
from viewer.data.array_types import Columns
from viewer.data.arrays import Interner
from viewer.data.run import Run


def divided_by_owner(run: Run, series: int, by_type: Columns) -> tuple[Columns, Columns] | None:
    """Return a series' bands and sizes, with each type divided among its owners; None if it has no owners."""
    query = """SELECT sample, owner, band_index, size::DOUBLE AS size, objects::DOUBLE AS objects
        FROM owners JOIN private.bands USING (series, type) WHERE series = ? ORDER BY sample, band_index, owner"""
    cells = columns(run, query, series)
    if not len(cells["sample"]):
        return None
    pairs = Interner[tuple[int, str]]()
    listed = zip(cells["band_index"].tolist(), cells.pop("owner"), strict=True)
    cells["band_index"] = np.array([pairs[pair] for pair in listed], np.int32)
    of_type, owners = zip(*pairs, strict=True)
    bands = {name: values[list(of_type)] for name, values in by_type.items()}
    return bands | {"owner": np.array(owners, object)}, cells
