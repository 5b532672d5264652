"""Fill in the figures of a legacy log's pauses, for all the records of one form at once."""

import numpy as np

from viewer.data.array_types import Columns, Rows, Sizes
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.counters import Pool
from viewer.data.importers.jvm.execution import FloatTable
from viewer.data.importers.jvm.legacy.records import NO_CHANGE, Change, PauseForm
from viewer.data.model.store import Store
from viewer.data.reading.marked_text import MarkedText

POOLS = (counters.YOUNG, counters.OLD, counters.METASPACE)


class LegacyPauses:
    """The pauses of a file, each under its number in the file as `pause`. Text is an id of the store's."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.sizes = FloatTable("pause kind reason before after capacity")
        self.pools = {pool: FloatTable("pause before after") for pool in POOLS}
        self.phases = FloatTable("pause phase duration")
        self.counters = FloatTable("pause counter value")

    def add(self, form: PauseForm, numbers: Rows, text: MarkedText, first_numbers: Rows) -> None:
        """Add the pauses of one form, given their numbers in the file and where their figures start in the text."""
        strings, counter_kinds = self._store.strings, self._store.counter_kinds
        heap = sizes_of(form.heap, text, first_numbers)
        self.sizes.append(pause=numbers, kind=form.kind, reason=strings[form.cause] if form.cause else np.nan, **heap)
        for pool, (before, after) in _pool_sizes(form, heap, text, first_numbers).items():
            self.pools[pool].append(pause=numbers, before=before, after=after)
        for path, slot in form.phases:
            durations = text.figures(first_numbers, slot)
            if (took_time := durations > 0).any():
                self.phases.append(pause=numbers[took_time], phase=strings[path], duration=durations[took_time])
        for failure in form.failures:
            self.counters.append(pause=numbers, counter=counter_kinds[failure], value=1)
        for kind, slot in form.cpu_times.items():
            self.counters.append(pause=numbers, counter=counter_kinds[kind], value=text.figures(first_numbers, slot))

    def sort(self) -> None:
        """Put all rows in the order of the file."""
        for table in (self.sizes, *self.pools.values(), self.phases, self.counters):
            order = np.argsort(table["pause"], kind="stable")
            for column in table.columns().values():
                column[:] = column[order]


def sizes_of(change: Change, text: MarkedText, first_numbers: Rows) -> Columns:
    """Return the `before`, `after` and `capacity` of several stretches of one template, in whole bytes."""
    return {name: text.figures(first_numbers, slot).round() for name, slot in change._asdict().items()}


def _pool_sizes(form: PauseForm, heap: Columns, text: MarkedText, first_numbers: Rows) -> dict[Pool, Sizes]:
    """Return each pool's sizes before and after the pauses, as two rows."""

    def before_and_after(change: Change) -> Sizes:
        sizes = sizes_of(change, text, first_numbers)
        return np.array([sizes["before"], sizes["after"]])

    pools = {pool: before_and_after(form.pools.get(pool, NO_CHANGE)) for pool in POOLS}
    if form.survivors is not NO_CHANGE:
        pools[counters.YOUNG] += before_and_after(form.survivors)
    if counters.OLD not in form.pools:
        pools[counters.OLD] = np.array([heap["before"], heap["after"]]) - pools[counters.YOUNG]
    return pools
