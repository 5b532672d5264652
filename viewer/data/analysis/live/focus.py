"""What a selection means for a run's censuses: which series and breakdown, which samples, and which bands."""

from dataclasses import dataclass

from viewer.data.analysis.live.census import Census, census
from viewer.data.analysis.live.groupings import (
    Grouping,
    bands_matching,
    bands_of,
    bands_within,
    breakdowns,
    followed_subjects,
    grouping,
)
from viewer.data.analysis.metadata import current_track, tracks
from viewer.data.analysis.selection import Breakdown, Scope, Selection, Subject
from viewer.data.analysis.stacks import code
from viewer.data.array_types import Mask
from viewer.data.arrays import between, nearest
from viewer.data.model.track import Track
from viewer.data.run import Run


def offered_breakdowns(run: Run, selection: Selection) -> list[Breakdown]:
    """Return the breakdowns of the selection's track, and first any that was recorded of just what is selected."""
    track = current_track(run, selection)
    offered = breakdowns(run, track.id if track else None)

    def is_of_the_selection(breakdown: Breakdown) -> bool:
        return any(is_only_of(run, census(run, breakdown.series), subject) for subject in selection.all_subjects)

    return sorted(offered, key=lambda breakdown: not is_of_the_selection(breakdown))


def is_only_of(run: Run, recorded: Census, subject: Subject) -> bool:
    """Return whether a census was filtered to this procedure or type, as GHC's -hcLABEL and -hyTYPE do."""
    if not recorded.filter or subject.without:
        return False
    if subject.id is None:
        return subject.dimension == "type" and recorded.filter == f"-hy{subject.name}"
    label = code.procedures(run).name[code.procedure_of(run, subject)]
    return recorded.filter in (f"-hc{label}", f"-hC{label}")


def main_grouping(run: Run) -> Grouping | None:
    """Return the breakdown that a run opens on."""
    return charted_grouping(run, Selection())


def charted_grouping(run: Run, selection: Selection) -> Grouping | None:
    """Return the heap chart's breakdown: the one asked for, or else the first that can show the latest subject."""
    offered = offered_breakdowns(run, selection)
    if selection.breakdown in offered:
        return grouping(run, *selection.breakdown)
    for subject in reversed(selection.all_subjects):
        if able := [breakdown for breakdown in offered if bands_of(run, breakdown.series, subject) is not None]:
            dimension = "procedure" if subject.dimension == "node" else subject.dimension
            # A selected subject is shown as a band of its own, and a drilled one is broken down further.
            alike = [b for b in able if b.dimension == dimension and subject in selection.subjects]
            return grouping(run, *(alike or able)[0])
    return grouping(run, *offered[0]) if offered else None


def listable_breakdowns(run: Run, selection: Selection) -> list[Breakdown]:
    """Return what the type table can list, best first. Procedures have their own pane, so are a last resort."""
    offered = offered_breakdowns(run, selection)

    def rank_for_type_table(breakdown: Breakdown) -> int:
        series = breakdown.series
        only_about_code = Breakdown(series, "procedure") in offered and Breakdown(series, "type") not in offered
        if only_about_code:
            return 2 if breakdown.dimension == "band" else 3
        return 0 if breakdown.dimension == "type" else 1

    return sorted([b for b in offered if b.dimension != "procedure"] or offered, key=rank_for_type_table)


def listed_grouping(run: Run, selection: Selection) -> Grouping | None:
    """Return the type table's breakdown: the one asked for, or else one that has a row for the selected type."""
    listable, subject = listable_breakdowns(run, selection), selection.data
    if selection.display.table in listable:
        return grouping(run, *selection.display.table)
    # The types that an owner holds say more than its own row.
    if subject and subject.dimension != "owner" and (charted := charted_grouping(run, selection)):
        able = [
            b for b in listable if b.dimension == subject.dimension and bands_of(run, b.series, subject) is not None
        ]
        listable = [charted.breakdown] if charted.breakdown in able else able or listable
    return grouping(run, *listable[0]) if listable else None


def series_with(run: Run, selection: Selection, attribute: str) -> Census | None:
    """Return the series whose bands have an attribute, the charted one first."""
    offered = sorted(offered_breakdowns(run, selection), key=lambda breakdown: breakdown != selection.breakdown)
    return next((series for b in offered if (series := census(run, b.series)).records(attribute)), None)


def axis_track(run: Run, selection: Selection) -> Track | None:
    """Return the clock that a typed range is on: the pauses', or with none the census's."""
    track, charted = current_track(run, selection), charted_grouping(run, selection)
    if charted and not (track and (track.pauses or track.periods)):
        track = tracks(run)[charted.census.track]
    return track if track and track.stop > track.start else None


@dataclass(frozen=True)
class Samples:
    """The samples of a series that a selection covers. There is always at least one."""

    span: slice
    scope: Scope


def samples_of(run: Run, recorded: Census, selection: Selection) -> Samples:
    """Return the sample nearest to the selected moment, or else those in the range."""
    times, moment, span = recorded.times, selection.moment_on(recorded.track), selection.range_on(recorded.track)

    def nearest_to(time: float, kind: str) -> Samples:
        sample = nearest(times, time)
        return Samples(slice(sample, sample + 1), Scope(kind, tracks(run)[recorded.track].elapsed(times[sample])))

    if moment:
        return nearest_to(moment.time, "moment")
    if not span:
        return Samples(slice(0, len(times)), Scope("run"))
    inside = between(times, span.start, span.stop)
    if inside.start < inside.stop:
        return Samples(inside, Scope("range"))
    return nearest_to((span.start + span.stop) / 2, "nearest")


def samples_in_range(run: Run, recorded: Census, selection: Selection) -> slice:
    """Return the samples in the selection's range, ignoring any selected moment."""
    return samples_of(run, recorded, Selection(range=selection.range)).span


def highlighted_bands(run: Run, series: int, selection: Selection) -> Mask | None:
    """Return the bands of the subjects or of the search, or None if the selection singles out none in this series."""
    if subjects := followed_subjects(run, series, selection.subjects):
        return bands_within(run, series, subjects)
    return bands_matching(run, series, selection.search) if selection.search else None
