"""Say which binaries lack symbols or lines, if that hides who made a good part of the peak."""

from collections.abc import Iterator
from pathlib import PurePosixPath

import numpy as np

from viewer.data.array_types import Sizes
from viewer.data.arrays import Interner, sum_by
from viewer.data.importers.heaptrack.call_paths import CallPaths
from viewer.data.importers.heaptrack.history import LiveStacks
from viewer.data.model.stack_labels import is_unnamed

_MOST_OF_THE_PEAK, _MUCH_OF_THE_PEAK = 0.5, 0.2


def missing_symbols(paths: CallPaths, peak: LiveStacks) -> Iterator[str]:
    """Yield a note, or none."""
    sizes, total = sum_by(peak.stacks, peak.sizes, len(paths.depths)), peak.sizes.sum()
    frames = [location[0] for location in paths.locations]
    lineless = ["" if frame.line else frame.binary for frame in frames]
    unnamed = [frame.binary if is_unnamed(frame.function) else "" for frame in frames]
    if names := _heaviest(paths, lineless, sizes * (paths.own_steps < 0), least=_MOST_OF_THE_PEAK * total):
        yield (
            f"Debug symbols are missing for {names}, so no line can be named. "
            "Build with -g, or install the package of debug symbols, and record again."
        )
    elif names := _heaviest(paths, unnamed, sizes, least=_MUCH_OF_THE_PEAK * total):
        yield (
            f"Symbols are missing for {names}, so the inner functions are one row, marked ???. "
            "To see them, install the package of debug symbols and record again."
        )


def _heaviest(paths: CallPaths, binary_of_location: list[str], sizes: Sizes, *, least: float) -> str:
    """Return the names of the two binaries that are on the paths of most bytes. An empty name stands for none."""
    binaries = Interner[str]([("", 0)])
    binary_of_step = np.array([binaries[binary] for binary in binary_of_location])[paths.steps]
    path_of_step = np.repeat(np.arange(len(sizes)), paths.depths)
    counts = (binary_of_step > 0) & (sizes[path_of_step] > 0)
    # A binary counts once for a path, however many of its frames are on it.
    pairs = np.unique(path_of_step[counts] * len(binaries) + binary_of_step[counts])
    path, binary = np.divmod(pairs, len(binaries))
    totals, names = sum_by(binary, sizes[path], len(binaries)), list(binaries)
    heaviest = np.argsort(-totals, kind="stable")[:2].tolist()
    return " and ".join(PurePosixPath(names[each]).name for each in heaviest if totals[each] > least)
