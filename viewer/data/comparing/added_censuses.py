"""Whether an execution was made only to add a census to a run, as by `record --add-to`."""

from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from viewer.data.analysis.live.census import census, series_tracks
from viewer.data.analysis.losses import uncovered_files
from viewer.data.analysis.metadata import metadata
from viewer.data.comparing.setups import mismatches
from viewer.data.run import Run


class CensusKind(NamedTuple):
    """What a census divides the heap by, and which part of it."""

    breakdown: str
    filter: str | None


class Joined(NamedTuple):
    """What a run is of, and what it takes from other executions. It outlasts the run."""

    about: Mapping[str, str]
    censuses: list[CensusKind]  # its own first
    taken_files: set[str]  # their names


def joined(run: Run) -> Joined:
    uncovered = {PurePath(path).name for path in uncovered_files(run)}
    return Joined(about=metadata(run).values, censuses=_censuses(run), taken_files=uncovered & _file_names(run))


def is_added_to(whole: Joined, other: Run) -> bool:
    """Return whether the run shows the other's census, which is a further view of the same command."""
    if whole.taken_files.isdisjoint(_file_names(other)) or not (kinds := _censuses(other)):
        return False
    is_a_repeat = whole.censuses[:1] == kinds[:1] and whole.censuses.count(kinds[0]) > 1
    both = whole.about, metadata(other).values
    programs = {about.get("program") for about in both}
    has_other_arguments = any(mismatch.key == "arguments" for mismatch in mismatches(both))
    if is_a_repeat or len(programs) > 1 or has_other_arguments:
        return False
    one, another = (about.get("executable") for about in both)
    # With no checksum it may be of another build, unless it is of a part of the heap and so of no use alone.
    return one == another if one and another else bool(kinds[0].filter)


def _censuses(run: Run) -> list[CensusKind]:
    every = (census(run, number) for number in sorted(series_tracks(run)))
    return [CensusKind(each.breakdown, each.filter) for each in every]


def _file_names(run: Run) -> set[str]:
    return {PurePath(path).name for path in metadata(run).paths}
