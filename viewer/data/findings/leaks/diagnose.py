"""Put one finding together from the best that each witness knows."""

from collections.abc import Sequence
from dataclasses import replace

from viewer.data import units
from viewer.data.analysis.database import rows
from viewer.data.analysis.live.focus import main_grouping, offered_breakdowns
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.pauses.exhaustion import exhaustion, heap_limit
from viewer.data.analysis.selection import Selection, setting
from viewer.data.analysis.stacks.places import short_place
from viewer.data.findings.advice import advise
from viewer.data.findings.diagnosis import Diagnosis, Ending, Rise
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.leaks import words
from viewer.data.findings.leaks.censuses import has_several_processes, main_gainer
from viewer.data.findings.leaks.full_heap import was_let_go
from viewer.data.findings.leaks.witness import Covers, Says, Suspect, Weight, Witness
from viewer.data.findings.next_step import Advice, Topic
from viewer.data.model.series import AT_EXIT
from viewer.data.model.track import Track
from viewer.data.run import Run

_SLIGHT = 0.05  # of the largest rise: a witness that sees less is not the first to name the culprit
_FAR_LARGER = 5  # times the rise
_IN_THE_HEAP = (Covers.HEAP, Covers.PART_OF_HEAP)
_TOO_LATE = Advice(
    "The dump shows no holder: another thread failed too, and let go of the data before it was written. Run it again."
)
_TOPICS: dict[Ending, Topic] = {Ending.NEVER_FREED: "never_freed", Ending.FREED_AT_EXIT: "freed_at_exit"}


def leak_finding(run: Run, rising: Sequence[Witness], every: Sequence[Witness]) -> Finding:
    """Return the finding for the witnesses that say `RISES`. The others may add what they know of the culprit."""
    largest = max(map(_gain, rising))
    rising = sorted(rising, key=lambda witness: 0 < _gain(witness) < _SLIGHT * largest)
    rise = _whole_rise(run, rising)
    others = [each for each in every if each.suspect and each.says is not Says.RISES and _fits(each, rise, every)]
    heard = _one_of_each_kind([*rising, *others])
    if rise and not any(each.suspect and each.weight > Weight.READINGS for each in heard):
        heard = _with_main_gainer(run, heard, rise)
    suspects = [witness.suspect for witness in heard if witness.suspect]
    finding = _finding(run, "leak", "Leak suspect", suspects or [_whole_heap(run, rise, every)], rise, heard)
    has_usual_step = finding.next_step == advise(run, "leak", finding.subject)
    if rise and has_usual_step and (topic := _TOPICS.get(rise.ending)):
        fitted = advise(run, topic, finding.subject)
        finding = replace(finding, next_step=fitted) if fitted.text else finding
    is_one_of_several = heard[0].weight is Weight.CENSUS and has_several_processes(run)
    if rise and (is_one_of_several or (not suspects and rise.track is not main_track(run))):
        return replace(finding, title=f"{finding.title}, in {rise.track.name}")
    return finding


def unsettled_finding(run: Run, witness: Witness, suspect: Suspect, every: Sequence[Witness]) -> Finding:
    """Return the finding for a witness that says `MAY_RISE`. Sampled objects may add who makes and holds it."""
    if witness.rise:
        samples = [each for each in every if witness.doubt and each.share and _fits(each, witness.rise, every)]
        heard = [witness, *samples[:1]]
        suspects = [each.suspect for each in heard if each.suspect]
        finding = _finding(run, "growth", "Has grown", suspects, witness.rise, heard)
        doubt = witness.doubt or f"With only {witness.source}, that may be a leak or a cache that is filling."
    else:
        finding = _finding(run, "survivors", "May leak", [suspect], None, [witness])
        doubt = "Too few collections show whether the heap levels off."
    next_step = witness.next_step or suspect.next_step
    assert finding.diagnosis is not None
    diagnosis = replace(finding.diagnosis, evidence=(*finding.diagnosis.evidence, doubt))
    return replace(
        finding, text=f"{finding.text} {doubt}", next_step=next_step, diagnosis=diagnosis, suggests_leak=True
    )


def _finding(
    run: Run, kind: str, label: str, suspects: Sequence[Suspect], rise: Rise | None, heard: Sequence[Witness]
) -> Finding:
    lead = suspects[0]
    named = lead if lead.is_own_type else next((each for each in suspects if each.is_own_type), lead)
    made = lead.made or next((each.made for each in suspects if each.made and each.made.is_own), None)
    held = next((each for each in suspects if each.holder), None)
    best_informed = held or next((each for each in suspects if made and each.made is made), lead)
    held_in = lead.held_in or (held.held_in if held else None)
    limit = heap_limit(run)
    diagnosis = Diagnosis(
        what=named.what,
        made=made,
        held_in=held_in,
        holder=held.holder if held else None,
        path=held.path if held else (),
        rise=rise,
        limit=limit,
        seconds_to_limit=_seconds_to(limit, rise, heard) if kind == "leak" else None,
        evidence=tuple(witness.sentence for witness in heard if witness.sentence),
    )
    site = held_in or made
    src = site.src if site and site.is_own else (held or lead).src
    is_in_bytes = rise is not None and rise.unit == "bytes"
    # Every program has arrays and strings, so where one of those grows, its maker says more.
    is_plain_type = made and not (named.is_own_type or lead.made or lead.holder)
    return Finding(
        kind=kind,
        subject=made.procedure if made and is_plain_type else named.subject,
        title=f"{label}: {words.culprit(run, diagnosis)}",
        text=f"{words.description(run, diagnosis)} {held.path_sentence if held else ''}".strip(),
        next_step=best_informed.next_step,
        evidence=(held or lead).evidence,
        place=short_place(run, src),
        src=src,
        size=rise.gain if rise and is_in_bytes else lead.size,
        rate=rise.rate if rise and is_in_bytes else None,
        held_by=held.held_by if held else None,
        diagnosis=diagnosis,
    )


def _gain(witness: Witness) -> float:
    return units.in_bytes(witness.rise.gain, witness.rise.unit) if witness.rise else 0


def _fits(witness: Witness, rise: Rise | None, every: Sequence[Witness]) -> bool:
    """Return whether a sampled suspect can be what rises. One that is far larger is a cache beside a slow leak."""
    sizes = [each.curve.sizes.max() for each in every if each.curve and each.covers is Covers.HEAP]
    if witness.share is None or rise is None or not sizes:
        return True
    return bool(witness.share * max(sizes) <= _FAR_LARGER * rise.gain)


def _one_of_each_kind(witnesses: Sequence[Witness]) -> list[Witness]:
    """Leave out what would only repeat: a second census or sample, and the heap's size where more is known."""
    heard: list[Witness] = []
    for witness in witnesses:
        of_heap = [each for each in heard if each.covers in _IN_THE_HEAP and witness.covers in _IN_THE_HEAP]
        is_second_census = bool(witness.curve) and any(each.weight is Weight.CENSUS for each in of_heap)
        adds_nothing = bool(of_heap) and not witness.suspect and witness.weight < Weight.CERTAIN
        is_second_sample = witness.share is not None and any(each.share is not None for each in heard)
        if not (is_second_census or is_second_sample or adds_nothing):
            heard.append(witness)
    return heard


def _with_main_gainer(run: Run, heard: list[Witness], rise: Rise) -> list[Witness]:
    is_named_by_census = any(each.suspect and each.curve for each in heard)
    is_in_heap = any(each.rise and each.covers in _IN_THE_HEAP for each in heard)
    gainer = main_gainer(run, rise) if is_in_heap and not is_named_by_census else None
    return [*heard, gainer] if gainer else heard


def _whole_rise(run: Run, rising: Sequence[Witness]) -> Rise | None:
    """Return the heap's rise by the best witness that sees most of it, plus what grows beside the heap."""
    rises = []
    for covered in (_IN_THE_HEAP, (Covers.STACKS,), (Covers.OUTSIDE_HEAP,)):
        alike = [witness for witness in rising if witness.covers in covered and witness.rise]
        largest = max(map(_gain, alike), default=0)
        best = next((witness for witness in alike if _gain(witness) >= largest / 2), None)
        if best and best.rise:
            names_a_part = covered is _IN_THE_HEAP and not best.suspect and any(each.suspect for each in alike)
            rises.append(replace(best.rise, is_shared=True) if names_a_part else best.rise)
    if not rises:
        return None
    main = max(rises, key=lambda rise: rise.gain)
    whole = replace(main, gain=sum(rise.gain for rise in rises), reached=sum(rise.reached for rise in rises))
    if end := exhaustion(run):
        return replace(whole, ending=Ending.KILLS if end.died else Ending.FILLS_THE_HEAP)
    if whole.ending is Ending.STAYS and whole.stop == _time_of_exit(run, whole.track):
        return replace(whole, ending=Ending.NEVER_FREED)
    return whole


def _time_of_exit(run: Run, track: Track) -> float | None:
    """Return when a census was taken after the program's teardown, if one was."""
    query = "SELECT max(time) FROM private.samples JOIN private.series USING (series) WHERE track = ? AND label = ?"
    time: float | None = rows(run, query, track.id, AT_EXIT)[0][0]
    return time


def _seconds_to(limit: float | None, rise: Rise | None, heard: Sequence[Witness]) -> float | None:
    """Return how long the rise can go on before the heap is at its limit."""
    heap = next((each.curve for each in heard if each.rise and each.curve and each.covers is Covers.HEAP), None)
    if not (limit and heap and rise and rise.rate and rise.ending is Ending.STAYS and heap.unit == "bytes"):
        return None
    room = limit - float(heap.sizes[-1])
    return room / rise.rate if room > 0 else None


def _whole_heap(run: Run, rise: Rise | None, every: Sequence[Witness]) -> Suspect:
    """Return the suspect for a rise that no witness can put a name to, with what to record so that one can."""
    track = rise.track if rise else None
    censuses = [each for each in every if each.weight is Weight.CENSUS and each.curve]
    whole_censuses = [each for each in censuses if each.covers is Covers.HEAP]
    if was_let_go(run):
        next_step = _TOO_LATE
    elif whole_censuses:
        next_step = Advice("No one function or type explains it. The Growth column shows those that add most.")
    elif censuses:
        next_step = Advice(f"What grows lies outside the filter{_filter(run)}. Record it again without that.")
    elif track is not main_track(run):
        next_step = Advice("Select this finding, or open that run alone, to see what grows.")
    elif offered_breakdowns(run, Selection()) and (more := advise(run, "few_censuses")).text:
        nouns = units.plural_of(metadata(run).term("census"))
        next_step = more._replace(text=f"There are too few {nouns} to show what grows. {more.text}")
    else:
        next_step = advise(run, "leak_trend", fallback="Take a census to see what grows.")
    evidence = showing(setting(track=track.id if track else None), heap="heap" if whole_censuses else "memory")
    subject = next((each.curve.name for each in every if each.rise and each.curve), "live")
    return Suspect(subject=subject, next_step=next_step, evidence=evidence)


def _filter(run: Run) -> str:
    groups = main_grouping(run)
    return f" {groups.census.filter}" if groups and groups.census.filter else ""
