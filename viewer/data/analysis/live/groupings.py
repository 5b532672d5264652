"""The ways to group the bands of a series, and which bands a subject or a search stands for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.data.analysis.database import cached, cached_recent
from viewer.data.analysis.live.census import Census, census, series_tracks
from viewer.data.analysis.live.curves import Curves
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.names import SearchIndex, tell_apart
from viewer.data.analysis.selection import Breakdown, Subject
from viewer.data.analysis.stacks import code
from viewer.data.array_types import BandIds, GroupIds, Mask, Sizes, Values
from viewer.data.arrays import Interner
from viewer.data.run import Run

#: Each is an attribute of a band. The dimension "band" leaves the bands as they are.
_COMMON_DIMENSIONS = ("owner", "procedure", "type", "module")
_DETAILED_DIMENSIONS = (*_COMMON_DIMENSIONS, "kind", "subtype", "description", "src")
_FEWEST_KINDS = 4  # With fewer, grouping by kind says nothing that the bands do not.
_NO_KIND = "anything else"


@dataclass(eq=False)
class Grouping:
    """The bands of a series, merged into groups by one dimension."""

    census: Census
    dimension: str
    noun: str  # what a group is, in the runtime's words: "cost centre", "type"
    names: list[str]
    group_of_band: GroupIds

    @property
    def breakdown(self) -> Breakdown:
        return Breakdown(self.census.id, self.dimension)

    @cached_property
    def curves(self) -> Curves:
        return Curves(self.census, self.group_of_band, len(self.names))

    @cached_property
    def peaks(self) -> Sizes:
        """Each group's peak over the whole run."""
        return self.curves.peaks(0, len(self.census.times))

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: group for group, name in enumerate(self.names)}

    @cached_property
    def searchable(self) -> SearchIndex:
        return SearchIndex(self.names)

    @cached_property
    def _first_band(self) -> BandIds:
        return np.unique(self.group_of_band, return_index=True)[1]

    def attribute(self, name: str) -> Values:
        """Return an attribute of each group's first band."""
        return np.asarray(self.census.bands[name][self._first_band])

    def short_name(self, group: int) -> str:
        """Return a group's name; a stack goes by its innermost procedure."""
        bands, band = self.census.bands, self._first_band[group]
        is_stack = self.dimension == "band" and bands["procedure"][band] >= 0
        return str(bands["name"][band]) if is_stack else self.names[group]

    def subject(self, group: int) -> Subject:
        procedure = int(self.census.bands["procedure"][self._first_band[group]])
        is_procedure = self.dimension == "procedure" and procedure >= 0
        return Subject(self.dimension, self.names[group], procedure if is_procedure else None)


@cached
def grouping(run: Run, series: int, dimension: str) -> Grouping:
    return group_bands(run, census(run, series), dimension)


def group_bands(run: Run, recorded: Census, dimension: str) -> Grouping:
    band_names, noun = recorded.bands["name"], "source line" if dimension == "src" else metadata(run).term(dimension)
    if dimension == "band":
        noun, names = recorded.breakdown, _distinct_band_names(recorded)
    elif dimension == "procedure":
        unique, pairs = code.procedures(run).unique_name, zip(recorded.bands[dimension], band_names, strict=True)
        names = [unique[procedure] if procedure >= 0 else name for procedure, name in pairs]
    else:  # A band that lacks the attribute goes by its own name.
        pairs = zip(recorded.bands[dimension], band_names, strict=True)
        names = [value or (_NO_KIND if dimension == "kind" else name) for value, name in pairs]
    groups = Interner[str]()
    group_of_band = np.array([groups[name] for name in names], int)
    return Grouping(recorded, dimension, noun, list(groups), group_of_band)


def _distinct_band_names(recorded: Census) -> list[str]:
    """A stack goes by its whole text, which is in its description if the label was cut."""
    labels, descriptions = recorded.bands["label"], recorded.bands["description"]
    if recorded.of_stacks and not recorded.records("description"):
        return list(labels)
    whole_stacks = [whole or label for label, whole in zip(labels, descriptions, strict=True)]
    names = whole_stacks if recorded.of_stacks else list(recorded.bands["name"])
    return tell_apart(names, labels, lambda name, label: label if name in label else f"{name} {label}")


@cached
def dimensions(run: Run, series: int) -> list[str]:
    """Return the dimensions that a series can be grouped by, the most natural first."""
    recorded = census(run, series)
    bands, detailed = recorded.bands, recorded.records("subtype")
    offered = [name for name in (_DETAILED_DIMENSIONS if detailed else _COMMON_DIMENSIONS) if recorded.records(name)]
    if not detailed and "type" not in offered and len(set(bands["kind"])) >= _FEWEST_KINDS:
        offered.append("kind")
    if "owner" in offered:
        return offered
    # In a census by type each band is a type, so "band" would only repeat "type".
    if same := next((name for name in offered if name != "kind" and list(bands[name]) == list(bands["name"])), None):
        return [same, *(name for name in offered if name != same)]
    # Stacks and allocation sites are many and long, and read better merged by procedure.
    has_many_bands = recorded.records("node") or ("type" in offered and not detailed)
    return [*offered, "band"] if "procedure" in offered and has_many_bands else ["band", *offered]


@cached
def breakdowns(run: Run, track: int | None) -> list[Breakdown]:
    """Return the breakdowns to switch between on a track: each series' most natural one, and then the others."""
    on_track = series_tracks(run)
    # A series on a clock of its own goes with every track, but that of another process does not.
    other_processes = {other.id for other in tracks(run).values() if other.pauses or other.heap_samples} - {track}
    own_series = [series for series, its_track in on_track.items() if its_track not in other_processes]
    by_series = [[Breakdown(s, name) for name in dimensions(run, s)] for s in own_series or list(on_track)[:1]]
    return [offered[0] for offered in by_series] + [other for offered in by_series for other in offered[1:]]


@cached_recent
def bands_of(run: Run, series: int, subject: Subject) -> Mask | None:
    """Return which bands a subject stands for, callees included; None if this series does not record that."""
    recorded = census(run, series)
    if subject.id is not None and not subject.without:
        return _bands_of_code(run, recorded, subject) if recorded.records("procedure") else None
    if subject.dimension == "band" or (
        subject.dimension in _DETAILED_DIMENSIONS and recorded.records(subject.dimension)
    ):
        groups = grouping(run, series, subject.dimension)
        named = [groups.index[name] for name in subject.without or [subject.name] if name in groups.index]
        if named or subject.dimension != "band":  # An unknown band belongs to another series.
            return np.isin(groups.group_of_band, named, invert=bool(subject.without))
    return None


def _bands_of_code(run: Run, recorded: Census, subject: Subject) -> Mask:
    own_bands = np.asarray(recorded.bands["procedure"] == code.procedure_of(run, subject))
    if not recorded.records("node"):
        return own_bands
    nodes, under = recorded.bands["node"], code.nodes_under(run, subject)
    # What the tree has no node for, such as the runtime's own data, is still part of the whole.
    without_node = (own_bands & (subject.dimension == "procedure")) | under.all()
    return np.where(nodes >= 0, under[nodes], without_node)


def bands_within(run: Run, series: int, subjects: tuple[Subject, ...]) -> Mask:
    """Return the bands that belong to all of those subjects that this series can tell."""
    inside = np.ones(census(run, series).band_count, bool)
    for subject in subjects:
        if (bands := bands_of(run, series, subject)) is not None:
            inside &= bands
    return inside


def followed_subjects(run: Run, series: int, subjects: tuple[Subject, ...]) -> tuple[Subject, ...]:
    """Return those of the subjects whose bands this series can tell."""
    return tuple(subject for subject in subjects if bands_of(run, series, subject) is not None)


@cached_recent
def bands_matching(run: Run, series: int, search: str) -> Mask:
    return _searchable(run, series).matches(search)


@cached
def _searchable(run: Run, series: int) -> SearchIndex:
    recorded = census(run, series)
    # Not a stack's label: searching for a caller would highlight all its callees.
    label = "name" if recorded.records("node") else "label"
    attributes = (recorded.bands[name] for name in ("name", label, "type", "module", "subtype", "kind", "src"))
    return SearchIndex("\n".join(filter(None, texts)) for texts in zip(*attributes, strict=True))
