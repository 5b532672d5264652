"""One breakdown of the heap over time, as an importer builds it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.array_types import BandIds, Counts, Sizes
from viewer.data.arrays import Interner
from viewer.data.model.store import Store
from viewer.data.model.track import Track

FEWEST_SAMPLES = 6  # A curve with fewer has no trend.
AT_EXIT = "at exit"  # the label of a sample that was taken after the program's teardown
SUPPRESSED = "The program says that this may leak."  # the description of such a band

_ROWS_PER_WRITE = 250_000


@dataclass(slots=True)
class Band:
    """What one part of a census is: a type, a procedure, a stack or whatever else the series goes by."""

    name: str
    label: str | None = None  # as recorded, or in full; the name if None
    node: int | None = None
    procedure: int | None = None
    type: str | None = None
    module: str | None = None  # the procedure's if None
    src: str | None = None  # the procedure's if None
    own_src: str | None = None  # the line of the program's own that leads to `src`, if that is in a library
    subtype: str | None = None  # the runtime's own finer class of its objects
    description: str | None = None
    kind: str | None = None  # what findings and filters go by, such as "stack"
    position: float | None = None  # its place in a series that has an `ordering`
    frame: int | None = None  # its stack with the line of each call (model/lines.py)


class SampleGraph(NamedTuple):
    """The heap graph of which a sample is the census."""

    graph: int
    keeps_ids: bool  # An object of the sample before still has the same id.


@dataclass(eq=False)
class Series:
    """Look a band's key up in `band_indexes` to number it, add samples, and describe each band in `bands`."""

    store: Store
    id: int
    track: Track
    path: str
    breakdown: str  # singular and in lower case: "type", "cost centre"
    unit: str  # bytes, words or cells
    filter: str | None = None
    estimated: bool = False  # its times are, as those of another execution
    sampling_step: float | None = None  # its sizes are scaled up from one sample in about so many bytes
    live: bool = True  # false if it counts garbage too
    of_holders: bool = False  # a band is named by those who keep its data reachable, with commas between
    of_stacks: bool = False  # each band is a whole stack, though it is named after the innermost procedure
    ordering: Literal["fixed", "sequence"] | None = None  # else bands are ranked by size
    note: str | None = None  # how its figures or times came about
    advice: str | None = None  # how to record it better
    band_indexes: Interner[Hashable] = field(default_factory=Interner)
    bands: list[Band] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    labels: list[str | None] = field(default_factory=list)
    graphs: list[SampleGraph] = field(default_factory=list)  # one for each sample, or none
    totals: list[float] = field(default_factory=list)  # of the samples written so far
    _waiting: list[tuple[BandIds, Sizes, Counts | None]] = field(default_factory=list)
    _waiting_rows: int = 0

    def band_index(self, key: Hashable, band: Band) -> int:
        """Return the index of a band, which is described by `band` if it is new."""
        index = self.band_indexes[key]
        if index == len(self.bands):
            self.bands.append(band)
        return index

    def note_sampling(self, step: float) -> None:
        """Say that the sizes are scaled up from one sample in about so many bytes."""
        self.sampling_step, self.note = step, f"Sampled, about once in {units.brief(step, 'bytes')}."

    def add_sample(
        self,
        time: float,
        bands: Sequence[int] | BandIds,
        sizes: Sequence[float | None] | Sizes,
        objects: Sequence[float | None] | Counts | None = None,
        label: str | None = None,
    ) -> None:
        """Add one census, later than the last. A band's index may repeat. A sample with no bands is no measurement."""
        if not len(bands):
            return
        self.times.append(time)
        self.labels.append(label)
        counts = None if objects is None else np.asarray(objects, float)
        self._waiting.append((np.asarray(bands, np.int32), np.asarray(sizes, float), counts))
        self._waiting_rows += len(bands)
        if self._waiting_rows >= _ROWS_PER_WRITE:
            self.flush()

    def note_cutoff(self, size: float) -> None:
        """Say that the latest sample lists only its largest bands, and that any other has at most this size."""
        if size > 0:
            self.store.add("cutoffs", series=[self.id], sample=[len(self.times) - 1], size=[size])

    def flush(self) -> None:
        """Write the samples that are waiting, adding up a band that occurs twice in one."""
        if not self._waiting:
            return
        bands, sizes, objects = zip(*self._waiting, strict=True)
        first = len(self.times) - len(bands)
        sample = np.repeat(np.arange(first, len(self.times), dtype=np.int32), [len(part) for part in bands])
        band, values = np.concatenate(bands), {"size": np.concatenate(sizes)}
        if any(part is not None for part in objects):
            filled = (np.full(len(b), np.nan) if o is None else o for b, o in zip(bands, objects, strict=True))
            values["objects"] = np.concatenate(list(filled))
        self.totals += np.bincount(sample - first, np.nan_to_num(values["size"])).tolist()
        key = sample.astype(np.int64) << 32 | band
        if not np.diff(np.sort(key)).all():
            _, kept, group = np.unique(key, return_index=True, return_inverse=True)
            sample, band = sample[kept], band[kept]
            values = {name: np.bincount(group, column) for name, column in values.items()}
        self.store.add("sizes", series=self.id, sample=sample, band_index=band, **values)
        self._waiting, self._waiting_rows = [], 0
