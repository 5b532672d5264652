"""Heap graphs as witnesses. They say what keeps growing or fills the heap, and by which path it is held."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from viewer.data import units
from viewer.data.analysis.database import cached
from viewer.data.analysis.graph.accumulation import AccumulationPoint, growing_points, largest_point
from viewer.data.analysis.graph.paths import path_text
from viewer.data.analysis.graph.places import place_of_point
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.analysis.live.census import census
from viewer.data.analysis.metadata import tracks
from viewer.data.analysis.names import short_source
from viewer.data.analysis.pauses.exhaustion import exhaustion
from viewer.data.analysis.selection import Breakdown, Change, Subject
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Sizes
from viewer.data.findings.advice import advise
from viewer.data.findings.diagnosis import Diagnosis, HoldingStep, Rise
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.growth import leak_growth
from viewer.data.findings.leaks.witness import LEAST_GAIN, Curve, Says, Suspect, Weight, Witness
from viewer.data.findings.next_step import Advice
from viewer.data.model.series import FEWEST_SAMPLES
from viewer.data.run import Run

#: A snapshot is exact and has no garbage, so fewer will do than of other censuses. But two may show only a warm-up.
FEWEST_SNAPSHOTS = 3
_LEAST_SHARE = 0.01  # of the heap, for steady growth
_LEAST_LATE_SHARE = 0.03  # of the heap, for growth in the last step alone
_LEAST_STEP = 0.1  # of the average step; with a smaller one, growth has paused
_LEAST_LAST_STEP = 0.5  # likewise; with a smaller one it is dying down, as in a cache that is nearly full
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


@cached
def leaking_points(run: Run, series: int) -> list[AccumulationPoint]:
    snapshots = snapshot_series(run)[series]
    least = max(LEAST_GAIN, _LEAST_SHARE * snapshots[-1].heap_size)
    return growing_points(snapshots, partial(_steady_gain, least=least)) if len(snapshots) >= FEWEST_SNAPSHOTS else []


@cached
def _lately_grown_points(run: Run, series: int) -> list[AccumulationPoint]:
    snapshots = snapshot_series(run)[series]
    if len(snapshots) < 2 or leaking_points(run, series):
        return []
    least = max(LEAST_GAIN, _LEAST_LATE_SHARE * snapshots[-1].heap_size)
    return growing_points(snapshots, partial(_late_gain, least=least))


def most_telling_point(run: Run, snapshot: Snapshot) -> AccumulationPoint | None:
    """Return what the findings point at in a snapshot's series, or else what fills that snapshot."""
    growing = leaking_points(run, snapshot.series) or _lately_grown_points(run, snapshot.series)
    return growing[0] if growing else largest_point(run, snapshot)


def graph_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness for each series of heap graphs."""
    for series, snapshots in snapshot_series(run).items():
        recorded = census(run, series)
        sizes = np.array([snapshot.heap_size for snapshot in snapshots], float)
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
            sentence = f"When the heap ran out, {_retained(point)}."
            yield replace(level, says=Says.RISES, sentence=sentence, suspect=_suspect(run, series, point))
        elif points := _lately_grown_points(run, series):
            yield _of_growth(run, series, points, curve, replace(level, says=Says.MAY_RISE, next_step=_TAKE_MORE))
        elif len(snapshots) >= FEWEST_SNAPSHOTS:
            yield level
        else:
            sentence = f"A leak needs {FEWEST_SNAPSHOTS} snapshots to show, and this run has {len(snapshots)}."
            next_step = advise(run, "few_snapshots", fallback="Take more snapshots.")
            yield replace(level, says=Says.NOTHING, sentence=sentence, next_step=next_step)


def _of_growth(run: Run, series: int, points: list[AccumulationPoint], curve: Curve, witness: Witness) -> Witness:
    point, others = points[0], points[1:]
    sentence = f"Over {witness.source}, {_growth(point)}."
    if others:
        sentence += f" With it grows {_phrase(others[0])}, by {units.brief(others[0].gain, 'bytes')}."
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
    return point if point and point.size >= snapshot.heap_size / 2 else None


def _suspect(run: Run, series: int, point: AccumulationPoint) -> Suspect:
    own = own_code(run)
    is_named = point.is_of_class or point.steps[-1].is_specific
    what = point.type if is_named and len(point.steps) > 1 else None
    return Suspect(
        subject=_subject(point),
        what=what,
        is_own_type=bool(what and own.is_own_type(what)),
        holder=point.holder.text,
        path=tuple(HoldingStep(field=s.field, type=s.name, is_own=own.is_own_type(s.type)) for s in point.steps),
        size=point.size,
        held_by=path_text(point.steps),
        path_sentence=_path(point),
        src=place_of_point(run, snapshot_series(run)[series][-1], point),
        next_step=advise(run, "leak_path", path_text(point.held_steps), _LET_GO),
        evidence=_evidence(run, series, point),
    )


def _retained(point: AccumulationPoint) -> str:
    size = units.brief(point.size, "bytes")
    return f"{units.plural(point.objects, 'object')} retained {size}" if point.is_of_class else f"it retained {size}"


def largest_holder(run: Run) -> Iterator[Finding]:
    """With too few snapshots to show a leak, one class or holder has a large part of the heap."""
    for series, snapshots in snapshot_series(run).items():
        is_unsettled = len(snapshots) < FEWEST_SNAPSHOTS and not _lately_grown_points(run, series)
        if is_unsettled and not _filling_point(run, snapshots[-1]) and (point := largest_point(run, snapshots[-1])):
            title = f"{point.size / snapshots[-1].heap_size:.0%} of the heap: {_phrase(point)}"
            size = units.brief(point.size, "bytes")
            retains = (
                f"{units.plural(point.objects, 'object')} retain {size}."
                if point.is_of_class
                else f"It retains {size}."
            )
            suspect = _suspect(run, series, point)
            place = short_source(suspect.src)
            doubt = f"It takes {FEWEST_SNAPSHOTS} snapshots to tell whether that is a leak."
            text = f"{retains} {_path(point)}" + f" See {place}." * bool(place) + f" {doubt}"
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


def _phrase(point: AccumulationPoint) -> str:
    is_named = point.is_of_class or point.steps[-1].is_specific
    return f"{point.type}, held by {point.holder.text}" if is_named and len(point.steps) > 1 else point.holder.text


def _growth(point: AccumulationPoint) -> str:
    gain = units.brief(point.gain, "bytes")
    if point.is_of_class:
        return f"{units.plural(point.objects, 'object')} come to retain {units.brief(point.size, 'bytes')}"
    return f"what it holds grows by {gain}" + f", in {point.objects:,} new objects" * (point.objects > 1)


def _path(point: AccumulationPoint) -> str:
    return f"Path: {path_text(point.steps, _PIECES_OF_A_PATH)}."


def _evidence(run: Run, series: int, point: AccumulationPoint) -> Change:
    subject, by_type = Subject("type", point.type), Breakdown(series, "type")
    track = census(run, series).track if len(snapshot_series(run)) > 1 else None
    return showing(
        lambda selection: replace(selection.choose(subject), breakdown=by_type, track=track),
        heap=None,
        code="holders",
        data="types",
        table=by_type,
    )
