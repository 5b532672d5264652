"""The ways to group a series' bands, and which bands a subject stands for."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.index.about import about
from viewer.data.index.cache import cached, cached_recent
from viewer.data.index.census import Census, Curves, census, series_tracks
from viewer.data.index.procedures import procedures
from viewer.data.index.tracks import tracks
from viewer.data.index.tree import marked_nodes, procedure_of, tree_index
from viewer.data.run import Run
from viewer.data.selection import Subject

#: Beyond the bands themselves: the attribute of a band, and its name.
_FACETS = {
    "procedure": "",
    "type": "type",
    "module": "module",
    "kind": "kind",
    "closure_type": "closure type",
    "description": "description",
    "src": "source line",
}
_PLAIN_FACETS = ("procedure", "type", "module")
NO_KIND = "anything else"


@dataclass(eq=False)
class Grouping:
    census: Census
    facet: str
    title: str
    names: list[str]
    of_band: Array

    @property
    def key(self) -> tuple[int, str]:
        return self.census.id, self.facet

    @cached_property
    def curves(self) -> Curves:
        return Curves(self.census, self.of_band, len(self.names))

    @cached_property
    def first_band(self) -> Array:
        return np.unique(self.of_band, return_index=True)[1]

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: group for group, name in enumerate(self.names)}

    def attribute(self, name: str) -> Array:
        """Of each group's first band."""
        return np.asarray(self.census.bands[name][self.first_band])

    def short_name(self, group: int) -> str:
        """A stack goes by the procedure at its tip."""
        by_stack = self.facet == "band" and self.attribute("procedure")[group] >= 0
        return str(self.attribute("name")[group]) if by_stack else self.names[group]

    def subject(self, group: int) -> Subject:
        procedure = int(self.census.bands["procedure"][self.first_band[group]]) if self.facet == "procedure" else -1
        return Subject(self.facet, self.names[group], procedure if procedure >= 0 else None)


@cached
def grouping(run: Run, series: int, facet: str) -> Grouping:
    found = census(run, series)
    own_names = found.bands["name"]
    if facet == "band":
        title, names = found.breakdown, _distinct_names(found)
    elif facet == "procedure":
        unique = procedures(run).unique_name
        title = about(run).procedure_word
        names = [unique[p] if p >= 0 else name for p, name in zip(found.bands[facet].tolist(), own_names, strict=True)]
    else:
        # A band that lacks the attribute, such as one without provenance, goes by its own name.
        title = _FACETS[facet]
        pairs = zip(found.bands[facet], own_names, strict=True)
        names = [value or (NO_KIND if facet == "kind" else name) for value, name in pairs]
    ids = Interner[str]()
    of_band = np.array([ids[name] for name in names], int)
    return Grouping(found, facet, title, list(ids), of_band)


def _distinct_names(found: Census) -> list[str]:
    names, labels = found.bands["name"], found.bands["label"]
    if found.records("node") or found.breakdown.endswith("stack"):
        pairs = zip(labels, found.bands["description"], strict=True)
        names = np.array([whole or label for label, whole in pairs], object)
    repeats = Counter(names)
    return [
        name if repeats[name] == 1 or name == label else label if name in label else f"{name} {label}"
        for name, label in zip(names, labels, strict=True)
    ]


@cached
def facets(run: Run, series: int) -> list[str]:
    """The facets that a series offers, its own first."""
    found = census(run, series)
    detailed = found.records("closure_type")
    offered = [f for f in _FACETS if found.records(f) and (detailed or f in _PLAIN_FACETS)]
    if not (detailed or found.records("type")) and len(set(found.bands["kind"])) > 3:
        offered.append("kind")
    same = next((f for f in offered if f != "kind" and list(found.bands[f]) == list(found.bands["name"])), None)
    if same:
        return [same, *(facet for facet in offered if facet != same)]
    if found.records("procedure") and (found.records("node") or (found.records("type") and not detailed)):
        return [*offered, "band"]
    return ["band", *offered]


@cached
def breakdowns(run: Run, track: int | None) -> list[tuple[int, str]]:
    """All groupings to switch between: each series' own, then the others. Another lane's series are left out."""
    on_track = series_tracks(run)
    lanes = {other for other in on_track.values() if other in _lanes(run)} - {track}
    chosen = [series for series, other in on_track.items() if other not in lanes] or list(on_track)[:1]
    offered = [[(series, facet) for facet in facets(run, series)] for series in chosen]
    return [keys[0] for keys in offered] + [key for keys in offered for key in keys[1:]]


@cached
def _lanes(run: Run) -> set[int]:
    return {track.id for track in tracks(run).values() if track.pauses}


@cached_recent
def bands_of(run: Run, series: int, subject: Subject) -> Array | None:
    """Which bands a subject stands for, callees included; None if this series does not record that."""
    found, tree = census(run, series), tree_index(run)
    if subject.id is not None and not subject.without:
        if not found.records("procedure"):
            return None
        own = np.asarray(found.bands["procedure"] == procedure_of(run, subject))
        if not (tree and found.records("node")):
            return own
        nodes = found.bands["node"]
        under = tree.under(marked_nodes(run, tree, subject))
        # What the tree has no row for, such as the runtime's own data, is still part of the whole.
        rootless = own if subject.facet == "procedure" else np.zeros(len(nodes), bool)
        return np.where(nodes >= 0, under[nodes], rootless | under.all())
    if subject.facet == "band" or (subject.facet in _FACETS and found.records(subject.facet)):
        groups = grouping(run, series, subject.facet)
        wanted = [groups.index[name] for name in subject.without or [subject.name] if name in groups.index]
        if wanted or subject.facet != "band":
            return np.isin(groups.of_band, wanted, invert=bool(subject.without))
    return None


@cached_recent
def bands_matching(run: Run, series: int, search: str) -> Array:
    wanted = search.lower()
    return np.array([wanted in text for text in _searchable(run, series)], bool)


@cached
def _searchable(run: Run, series: int) -> list[str]:
    bands = census(run, series).bands
    # Not a stack's label: searching for a caller would light up all its callees.
    label = "name" if census(run, series).records("node") else "label"
    attributes = (bands[name] for name in ("name", label, "type", "module", "closure_type", "kind", "src"))
    return ["\n".join(filter(None, texts)).lower() for texts in zip(*attributes, strict=True)]
