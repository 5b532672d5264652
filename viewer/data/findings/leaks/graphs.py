"""Heap graphs as witnesses. They say what keeps growing or fills the heap, and by which path it is held."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached
from viewer.data.analysis.executions import main_execution
from viewer.data.analysis.graph.accumulation import AccumulationPoint, largest_point
from viewer.data.analysis.graph.entries import lies_in_as_many_entries, may_be_chance
from viewer.data.analysis.graph.full_caches import owns_full_cache
from viewer.data.analysis.graph.growing_points import gains_of_owners, growing_points
from viewer.data.analysis.graph.owners import strong_sizes
from viewer.data.analysis.graph.paths import path_text, short_path_text
from viewer.data.analysis.graph.places import place_of_point
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.analysis.graph.threads import running_threads
from viewer.data.analysis.live.census import census
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.analysis.names import short_source
from viewer.data.analysis.pauses.exhaustion import exhaustion
from viewer.data.analysis.selection import Breakdown, Change, Subject
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Sizes
from viewer.data.findings.advice import advise
from viewer.data.findings.adviser import LeakPattern, adviser_of
from viewer.data.findings.diagnosis import Diagnosis, HoldingStep, Rise
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.growth import leak_growth
from viewer.data.findings.leaks.full_heap import failed_stack_sentence, is_nearly_empty, likely_limit
from viewer.data.findings.leaks.soft_caches import softly_held
from viewer.data.findings.leaks.witness import LEAST_GAIN, Covers, Curve, Says, Suspect, Weight, Witness
from viewer.data.findings.next_step import Advice
from viewer.data.findings.recorded import recording_of
from viewer.data.model.owners import LOCAL_OWNER
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.run import Run

#: A snapshot is exact and has no garbage, so fewer will do than of other censuses. But two may show only a warm-up.
FEWEST_SNAPSHOTS = 3
_LEAST_SHARE = 0.01  # of the heap, for steady growth
_LEAST_LATE_SHARE = 0.03  # of the heap, for growth in the last step alone
_MOST_IN_FLIGHT = 1_000_000  # bytes that a library may hold for the work under way when the last snapshot is taken
_LEAST_STEP = 0.1  # of the average step; with a smaller one, growth has paused
_LEAST_LAST_STEP = 0.5  # likewise; with a smaller one it is dying down, as in a cache that is nearly full
_MOSTLY_SOFT = 10  # times the growth of all else, for growth to be that of a soft cache
_LEAST_FILLING = 0.5  # of a heap that ran out
_LEAST_OWN_FILLING = 0.3  # likewise, for one owner in own code where the heap is known to be full
_RECORD_LONGER = Advice("To see whether it goes on growing, record a longer run, which gets more snapshots.")
_LET_GO = "Drop the reference to them once they are no longer needed."
_TAKE_MORE = Advice("Take two more snapshots under the same load, to see whether it goes on growing.")
_PIECES_OF_A_PATH = 6  # that a finding spells out


def _steady_gain(sizes: Sizes, least: float) -> float:
    """Return the gain of a curve that rises from each snapshot to the next, perhaps but for a warm-up at first."""
    if len(sizes) >= FEWEST_SAMPLES:
        growth = leak_growth(np.arange(len(sizes)), sizes, may_drain=False) if np.ptp(sizes) >= least else None
        return growth.gain if growth and growth.gain >= least else 0
    for start in range(len(sizes) - FEWEST_SNAPSHOTS + 1):
        steps = np.diff(sizes[start:])
        rises_steadily = steps.min() >= _LEAST_STEP * steps.mean() and steps[-1] >= _LEAST_LAST_STEP * steps.mean()
        if rises_steadily and steps.sum() >= least and sizes[-1] == sizes.max():
            return float(steps.sum())
    return 0


def _late_gain(sizes: Sizes, least: float) -> float:
    """Return how far the last size stands above all before it."""
    gain = float(sizes[-1] - sizes[:-1].max())
    return gain if gain >= least else 0


def _net_gain(sizes: Sizes, least: float) -> float:
    """Return how far the last size stands above the first."""
    gain = float(sizes[-1] - sizes[0])
    return gain if gain >= least else 0


def _least_leak(snapshots: list[Snapshot]) -> float:
    return max(LEAST_GAIN, _LEAST_SHARE * snapshots[-1].heap_size)


@cached
def _steadily_growing_points(run: Run, series: int) -> list[AccumulationPoint]:
    snapshots = snapshot_series(run)[series]
    if len(snapshots) < FEWEST_SNAPSHOTS:
        return []
    return growing_points(snapshots, partial(_steady_gain, least=_least_leak(snapshots)))


@cached
def leaking_points(run: Run, series: int) -> list[AccumulationPoint]:
    """Return what grows steadily. A few snapshots may rise in a row by chance, so that must be ruled out too."""
    snapshots, points = snapshot_series(run)[series], _steadily_growing_points(run, series)
    if len(snapshots) >= FEWEST_SAMPLES:
        return points
    return [point for point in points if not may_be_chance(snapshots, point.owner, point.gain)]


@cached
def _lately_grown_points(run: Run, series: int) -> list[AccumulationPoint]:
    snapshots = snapshot_series(run)[series]
    if len(snapshots) < 2 or leaking_points(run, series):
        return []
    if perhaps_by_chance := _steadily_growing_points(run, series):
        return perhaps_by_chance
    least = max(LEAST_GAIN, _LEAST_LATE_SHARE * snapshots[-1].heap_size)
    points = growing_points(snapshots, partial(_late_gain, least=least))
    if len(snapshots) < FEWEST_SNAPSHOTS:
        return points
    return [point for point in points if not _may_be_in_flight(point)]


def _may_be_in_flight(point: AccumulationPoint) -> bool:
    """Return whether what has lately grown is small, a library's, and in no earlier snapshot to speak of."""
    is_new = point.size - point.gain < LEAST_GAIN
    return is_new and not point.has_own_owner and point.gain < _MOST_IN_FLIGHT


def most_telling_point(run: Run, snapshot: Snapshot) -> AccumulationPoint | None:
    """Return what the findings point at in a snapshot's series, or else what fills that snapshot."""
    growing = leaking_points(run, snapshot.series) or _lately_grown_points(run, snapshot.series)
    return growing[0] if growing else largest_point(run, snapshot)


def graph_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness for each series of heap graphs, in their order.

    If the busiest process has graphs, only those can clear the run: a server's idle master says nothing of its worker.
    """
    heard = [adviser_of(run).review_graphs(run, witness) for witness in _of_graphs_alone(run)]
    main_tracks = tracks(main_execution(run))
    is_of_main = [bool(witness.curve and witness.curve.track.id in main_tracks) for witness in heard]
    for witness, is_main in zip(heard, is_of_main, strict=True):
        is_bystander = witness.says is Says.LEVEL and any(is_of_main) and not is_main
        yield replace(witness, covers=Covers.PART_OF_HEAP) if is_bystander else witness


def _of_graphs_alone(run: Run) -> Iterator[Witness]:
    for series, snapshots in snapshot_series(run).items():
        recorded = census(run, series)
        soft = np.array([softly_held(snapshot) for snapshot in snapshots], float)
        sizes = np.array([snapshot.heap_size for snapshot in snapshots], float) - soft
        curve = Curve(track=tracks(run)[recorded.track], times=recorded.times, sizes=sizes, unit="bytes")
        level = Witness(
            source=units.plural(len(snapshots), "snapshot"),
            says=Says.LEVEL,
            weight=Weight.CERTAIN,
            curve=curve,
            least_leak=_LEAST_SHARE * snapshots[-1].heap_size,
        )
        if points := leaking_points(run, series):
            yield _of_growth(run, series, points, curve, replace(level, says=Says.RISES))
        elif point := _filling_point(run, snapshots[-1]):
            sentence = _with_cause(run, snapshots[-1], point, f"When the heap ran out, {_retained(point)}.")
            yield replace(level, says=Says.RISES, sentence=sentence, suspect=_suspect(run, series, point))
        elif points := _lately_grown_points(run, series):
            # A warm-up seldom has one owner more than double the whole heap.
            doubles_the_heap = points[0].is_of_owner and len(snapshots) == 2 and points[0].gain > sizes[0]
            says = Says.RISES if doubles_the_heap else Says.MAY_RISE
            next_step = _RECORD_LONGER if recording_of(run) else _TAKE_MORE
            yield _of_growth(run, series, points, curve, replace(level, says=says, next_step=next_step))
        elif soft[-1] - soft[0] >= max(LEAST_GAIN, _MOSTLY_SOFT * (sizes[-1] - sizes[0])):
            gain = units.brief(soft[-1] - soft[0], "bytes")
            yield replace(level, sentence=f"What is only softly held grows by {gain}, and is freed when needed.")
        elif _can_show_no_leak(snapshots):
            yield replace(level, sentence=_full_cache_sentence(snapshots))
        else:
            sentence = f"A leak needs {FEWEST_SNAPSHOTS} snapshots to show, and this run has {len(snapshots)}."
            next_step = advise(run, "few_snapshots", fallback="Take more snapshots.")
            yield replace(level, says=Says.NOTHING, sentence=sentence, next_step=next_step)


def _full_cache_sentence(snapshots: list[Snapshot]) -> str:
    """Return the word on a full cache that has gained as much as a leak would, if there is one."""
    for owner, gain in gains_of_owners(snapshots, partial(_net_gain, least=_least_leak(snapshots))).items():
        if owns_full_cache(snapshots, owner, gain) or lies_in_as_many_entries(snapshots, owner, gain):
            gained = units.brief(gain, "bytes")
            return f"The entries of {owner} get {gained} larger but no more numerous, as in a full cache."
    return ""


def _can_show_no_leak(snapshots: list[Snapshot]) -> bool:
    """Return whether there are enough snapshots. The third tells a leak from a warm-up, so two do if nothing grew."""
    if len(snapshots) != 2:
        return len(snapshots) >= FEWEST_SNAPSHOTS
    if snapshots[1].has_places and not snapshots[1].keeps_ids:  # V8 keeps its ids, so these are of two processes.
        return False
    first, last = (snapshot.heap_size - softly_held(snapshot) for snapshot in snapshots)
    # Where the heap has shrunk, what was freed may hide what grew.
    return abs(last - first) < max(LEAST_GAIN, _LEAST_SHARE * last)


def _of_growth(run: Run, series: int, points: list[AccumulationPoint], curve: Curve, witness: Witness) -> Witness:
    point, others = points[0], points[1:]
    sentence = f"Over {witness.source}, {_growth(point)}."
    if others:
        sentence += f" With it grows {_phrase(run, others[0])}, by {units.brief(others[0].gain, 'bytes')}."
    sentence = _with_cause(run, snapshot_series(run)[series][-1], point, sentence)
    rise = Rise(
        track=curve.track,
        start=float(curve.times[0]),
        stop=float(curve.times[-1]),
        gain=sum(each.gain for each in points),
        reached=sum(each.size for each in points),
        unit="bytes",
    )
    return replace(witness, sentence=sentence, rise=rise, suspect=_suspect(run, series, point))


def _filling_point(run: Run, snapshot: Snapshot) -> AccumulationPoint | None:
    """Return what takes most of a heap that ran out."""
    point = largest_point(run, snapshot) if exhaustion(run) else None
    if point is None:
        return None
    if is_nearly_empty(run, snapshot):
        pattern = _pattern(run, snapshot, point)
        return point if pattern and pattern.fills_other_memory else None
    least = _LEAST_OWN_FILLING if point.is_of_owner and likely_limit(run, snapshot) else _LEAST_FILLING
    return point if point.size >= least * snapshot.heap_size else None


def _pattern(run: Run, snapshot: Snapshot, point: AccumulationPoint) -> LeakPattern | None:
    return adviser_of(run).leak_pattern(snapshot, point)


def _with_cause(run: Run, snapshot: Snapshot, point: AccumulationPoint, sentence: str) -> str:
    """Return a sentence with the kind of leak after it, and the stack that ran out of memory, if those are known."""
    pattern = _pattern(run, snapshot, point)
    return " ".join(filter(None, (sentence, pattern.sentence if pattern else "", failed_stack_sentence(snapshot))))


def _source(run: Run, snapshot: Snapshot, point: AccumulationPoint) -> str | None:
    """Return the line of own code to look at. For what a local variable holds, that is where its method stands."""
    shorten = metadata(run).vocabulary.shorten
    if point.owner.startswith(LOCAL_OWNER):
        calls = (call for thread in running_threads(run, snapshot) for call in thread.calls)
        return next((call.src for call in calls if LOCAL_OWNER + shorten(call.procedure) == point.owner), None)
    return place_of_point(run, snapshot, point)


def _suspect(run: Run, series: int, point: AccumulationPoint) -> Suspect:
    own, snapshot = own_code(run), snapshot_series(run)[series][-1]
    pattern = _pattern(run, snapshot, point)
    is_named = point.is_of_class or point.steps[-1].is_specific
    what = point.type if is_named and len(point.steps) > 1 else None
    return Suspect(
        subject=_subject(point),
        what=what,
        is_own_type=bool(what and own.is_own_type(what)),
        holder=metadata(run).vocabulary.shorten(point.holder.text),
        path=tuple(HoldingStep(field=s.field, type=s.name, is_own=s.is_own) for s in point.steps),
        size=point.size,
        held_by=path_text(point.steps),
        path_sentence=_path(run, point),
        src=_source(run, snapshot, point),
        next_step=pattern.next_step if pattern else advise(run, "leak_path", path_text(point.held_steps), _LET_GO),
        evidence=_evidence(run, series, point),
    )


def _size_text(point: AccumulationPoint) -> str:
    return units.brief(point.class_size if point.is_of_class else point.size, "bytes")


def _retained(point: AccumulationPoint) -> str:
    size = _size_text(point)
    return f"{units.plural(point.objects, 'object')} retained {size}" if point.is_of_class else f"it retained {size}"


def largest_holder(run: Run) -> Iterator[Finding]:
    """With too few snapshots to show a leak, one class or holder has a large part of the heap."""
    for series, snapshots in snapshot_series(run).items():
        is_unsettled = not _can_show_no_leak(snapshots) and not _lately_grown_points(run, series)
        if is_unsettled and not _filling_point(run, snapshots[-1]) and (point := largest_point(run, snapshots[-1])):
            title = f"{point.size / snapshots[-1].heap_size:.0%} of the heap: {_phrase(run, point)}"
            size = _size_text(point)
            retains = (
                f"{units.plural(point.objects, 'object')} retain {size}."
                if point.is_of_class
                else f"It retains {size}."
            )
            suspect = _suspect(run, series, point)
            place = short_source(suspect.src)
            doubt = f"It takes {FEWEST_SNAPSHOTS} snapshots to tell whether that is a leak."
            text = f"{retains} {_path(run, point)}" + f" See {place}." * bool(place) + f" {doubt}"
            advice = advise(run, "few_snapshots", fallback="Take more snapshots.")
            yield Finding(
                kind="holder",
                subject=_subject(point),
                title=title,
                text=text,
                next_step=advice,
                place=place,
                src=suspect.src,
                diagnosis=Diagnosis(
                    what=suspect.what, holder=suspect.holder, path=suspect.path, evidence=(retains, doubt)
                ),
                evidence=_evidence(run, series, point),
            )


def _subject(point: AccumulationPoint) -> str:
    return point.type if point.steps[-1].is_specific else point.holder.owner


def _phrase(run: Run, point: AccumulationPoint) -> str:
    name, holder = map(metadata(run).vocabulary.shorten, (point.type, point.holder.text))
    is_named = point.is_of_class or point.steps[-1].is_specific
    return f"{name}, held by {holder}" if is_named and len(point.steps) > 1 else holder


def _growth(point: AccumulationPoint) -> str:
    gain = units.brief(point.gain, "bytes")
    if point.is_of_class:
        return f"{units.plural(point.objects, 'object')} come to retain {_size_text(point)}"
    # A collection's items are counted without the objects that each of them holds.
    counted = f", and ends with {point.objects:,} objects" if point.is_of_owner else f", in {point.objects:,} new items"
    return f"what it holds grows by {gain}" + counted * (point.objects > 1)


def _path(run: Run, point: AccumulationPoint) -> str:
    return f"Path: {short_path_text(point.steps, metadata(run).vocabulary.shorten, _PIECES_OF_A_PATH)}."


def _evidence(run: Run, series: int, point: AccumulationPoint) -> Change:
    """Return the change that lights the point's owner in the chart, and lists the types that it holds."""
    by_type = Breakdown(series, "type")
    # A band that names no holder says less than the type.
    has_owner = point.owner in strong_sizes(run, snapshot_series(run)[series][-1])
    subject = Subject("owner", point.owner) if has_owner else Subject("type", point.type)
    charted = Breakdown(series, subject.dimension)
    track = census(run, series).track if len(snapshot_series(run)) > 1 else None
    return showing(
        lambda selection: replace(selection.choose(subject), breakdown=charted, track=track),
        heap=None,
        code="holders",
        data="types",
        table=by_type,
    )
