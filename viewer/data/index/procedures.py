"""The procedures, with names that tell them apart."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.data.arrays import Array
from viewer.data.index.access import columns
from viewer.data.index.cache import cached, cached_recent
from viewer.data.run import Run
from viewer.data.selection import Subject


@dataclass
class Procedures:
    """Indexed by id. Some ids are unused."""

    name: Array
    label: Array
    module: Array
    src: Array

    def __len__(self) -> int:
        return len(self.name)

    @cached_property
    def unique_name(self) -> list[str]:
        """The name, with as much of module, source and label as it takes to tell it from its namesakes."""
        names = [name or "" for name in self.name]
        for more, form in ((self.module, "{1}.{0}"), (self.src, "{0} ({1})"), (self.label, "{0} ({1})")):
            pairs = Counter(name for name, _ in set(zip(names, more, strict=True)) if name)
            names = [form.format(n, m) if pairs[n] > 1 and m else n for n, m in zip(names, more, strict=True)]
        return names

    @cached_property
    def searchable(self) -> list[str]:
        texts = zip(self.name, self.module, self.label, self.src, strict=True)
        return [
            f"{module}.{name}\n{label}\n{src or ''}".lower() if module else (name or "").lower()
            for name, module, label, src in texts
        ]

    def subject(self, procedure: int) -> Subject:
        return Subject("procedure", self.unique_name[procedure], int(procedure))

    def chosen(self, subject: Subject) -> Array:
        """Which procedures a procedure or a module stands for."""
        if subject.facet == "module":
            return np.asarray(self.module == subject.name)
        return np.asarray(np.arange(len(self)) == subject.id)


@cached
def procedures(run: Run) -> Procedures:
    found = columns(run, "FROM procedures")
    ids = found.pop("procedure")
    dense = {name: np.full(ids.max(initial=-1) + 1, None, object) for name in found}
    for name, values in found.items():
        dense[name][ids] = values
    return Procedures(**dense)


@cached_recent
def matching_procedures(run: Run, search: str) -> Array:
    wanted = search.lower()
    return np.array([wanted in text for text in procedures(run).searchable], bool)
