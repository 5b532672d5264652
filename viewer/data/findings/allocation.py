"""Findings about who allocates."""

from collections.abc import Iterator
from dataclasses import replace

from viewer.data import units
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.metric import Quality
from viewer.data.analysis.selection import Change, folding
from viewer.data.analysis.stacks.allocators import Allocator, largest_allocator, maker_of
from viewer.data.analysis.stacks.code import procedures
from viewer.data.analysis.stacks.costs import whole_run_allocation
from viewer.data.analysis.stacks.library import one_of, rival_callers
from viewer.data.analysis.stacks.lines import has_lines
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.analysis.stacks.places import short_place
from viewer.data.findings.advice import advise
from viewer.data.findings.finding import Finding, showing, showing_subject
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_DOMINANT_SHARE = 2 / 3
_WORTH_SAYING = 20_000_000  # bytes
_FEWEST_ALLOCATORS = 5  # Among fewer, one always has most.
_CHURN = 20  # times the peak of live data: from here on, allocation costs a program more than what it keeps
_WHY_IT_MATTERS = "Allocation costs time even if it dies young."
_SEE_CALLERS = Advice("See who calls for it, under Inverted.")


def top_allocator(run: Run) -> Iterator[Finding]:
    """One procedure or type has most of the allocation, or the program keeps so little that allocation is its cost."""
    named = None
    procedure = largest_allocator(run, "procedure")
    if procedure and _is_worth_saying(procedure) and (_is_dominant(procedure) or _keeps_little(run, procedure)):
        named = procedure.subject.name
        if procedure.shared_routine is None:
            yield _procedure_finding(run, procedure)
        else:
            yield _shared_routine_finding(run, procedure, procedure.shared_routine)
    type_ = largest_allocator(run, "type")
    if type_ and _is_worth_saying(type_) and _is_dominant(type_):
        says_the_same = named is not None and main_maker(run, type_.subject.name) == named
        if not says_the_same:
            yield _type_finding(run, type_)


def main_maker(run: Run, type_name: str) -> str | None:
    """Return the name of the procedure that `maker_of` finds."""
    maker = maker_of(run, type_name)
    return maker.name if maker else None


def _is_worth_saying(top: Allocator) -> bool:
    return top.amount > 0 and units.in_bytes(top.total, top.unit) >= _WORTH_SAYING


def _is_dominant(top: Allocator) -> bool:
    return top.share >= _DOMINANT_SHARE and top.among >= _FEWEST_ALLOCATORS


def _keeps_little(run: Run, top: Allocator) -> bool:
    """Return whether little is live beside all that was allocated, or nothing is known of what is live."""
    peaks = [peak for key in ("peak_live", "peak_residency") if (peak := key_metrics(run).get(key))]
    whole = [peak for peak in peaks if peak.quality is not Quality.LOWER_BOUND]
    live = max((units.in_bytes(peak.value, peak.unit) for peak in whole), default=0)
    return units.in_bytes(top.total, top.unit) >= _CHURN * live


def _procedure_finding(run: Run, top: Allocator) -> Finding:
    subject, shorten = top.subject, metadata(run).vocabulary.shorten
    title = f"Top allocator: {shorten(subject.name)}"
    if top.routine:
        title += f", by way of {shorten(top.routine)}"
    source = short_place(run, top.src)
    text = f"{source or 'It'} allocates {_amount_and_share(run, top)}."
    if source and has_lines(run):  # The figure is the whole procedure's.
        text = f"It allocates {_amount_and_share(run, top)}. Its heaviest line is {source}."
    advice = advise(run, "allocator", subject.name)
    # Its figure includes the library routines that it calls, so the evidence charges those to it too.
    fold = folding(library=bool(top.routine))
    remark = _remark(
        top,
        title=title,
        text=f"{text} {_WHY_IT_MATTERS}",
        next_step=advice if advice.text else _SEE_CALLERS,
        evidence=showing(lambda selection: fold(selection.choose(subject))),
    )
    is_own = subject.id is not None and own_code(run).procedures[subject.id]
    return replace(remark, place=source, src=top.src) if is_own else remark


def _shared_routine_finding(run: Run, top: Allocator, routine: int) -> Finding:
    subject = procedures(run).subject(routine)
    name = metadata(run).vocabulary.shorten(subject.name)
    doubt = "Only calls were counted, so the profile cannot tell for which caller."
    return _remark(
        top,
        title=f"Top allocator: {one_of(run, rival_callers(run, routine))}, by way of {name}",
        text=f"{name} allocates {_amount_and_share(run, top)}. {doubt}",
        next_step=advise(run, "allocator", subject.name),
        evidence=showing_subject(subject, code="inverted"),
    )


def _type_finding(run: Run, top: Allocator) -> Finding:
    subject, shorten = top.subject, metadata(run).vocabulary.shorten
    text = f"All {shorten(subject.name)} takes {_amount_and_share(run, top)}."
    if maker := maker_of(run, subject.name):
        text += f" {shorten(maker.name)} makes {_amount(maker.amount, top)} of that."
    advice = advise(run, "procedures_of_type", subject.name)
    return _remark(
        top,
        title=f"Most allocation is {shorten(subject.name)}",
        text=f"{text} {_WHY_IT_MATTERS}",
        next_step=advice if advice.text else _SEE_CALLERS,
        evidence=showing(lambda selection: folding(library=False)(selection.choose(subject))),
    )


def _remark(top: Allocator, *, title: str, text: str, next_step: Advice, evidence: Change) -> Finding:
    """Return a finding on an allocator. Every program has a largest one, so it is no trouble."""
    return Finding(
        kind="allocator",
        subject=top.subject.name,
        title=title,
        text=text,
        next_step=next_step,
        evidence=evidence,
        measure="allocated",
        share=top.share,
        is_mild=not top.subject.is_code,
        is_trouble=False,
    )


def _amount(amount: float, top: Allocator) -> str:
    """Return an amount in the allocator's unit, marked if it is an estimate."""
    text = units.brief(amount, top.unit)
    return f"~{text}" if top.is_estimated else text


def _amount_and_share(run: Run, top: Allocator) -> str:
    """Return words such as `376 MB, 69.4% of all allocation`."""
    costs = whole_run_allocation(run, "procedure") or whole_run_allocation(run, "type")
    whole = f"the allocation from {costs.scope.at}" if costs and costs.scope.kind == "recorded" else "all allocation"
    return f"{_amount(top.amount, top)}, {top.share:.1%} of {whole}"
