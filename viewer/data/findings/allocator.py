"""One procedure or type that does most of the allocation."""

from collections.abc import Iterator
from functools import partial

from viewer.data import units
from viewer.data.findings.finding import Finding, showing
from viewer.data.index.about import about
from viewer.data.index.access import rows
from viewer.data.index.procedure_costs import own_allocation
from viewer.data.index.procedures import procedures
from viewer.data.model.formats import Advice
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject

_DOMINANT = 2 / 3
_WORTH_SAYING = 20_000_000  # bytes
_FEWEST_RIVALS = 5


def largest_procedure(run: Run) -> tuple[Subject, float, float, str, int] | None:
    if not (allocated := own_allocation(run)):
        return None
    amounts, unit = allocated
    top = int(amounts.argmax())
    return procedures(run).subject(top), amounts[top], amounts[top] / amounts.sum(), unit, int((amounts > 0).sum())


def _largest_type(run: Run) -> tuple[Subject, float, float, str, int] | None:
    query = "SELECT name, words, words / sum(words) OVER (), count(*) OVER () FROM private.type_costs WHERE words > 0"
    found = rows(run, f"{query} ORDER BY words DESC LIMIT 1")
    return next(((Subject("type", name), words, share, "words", count) for name, words, share, count in found), None)


def find(run: Run) -> Iterator[Finding]:
    for subject, amount, share, unit, rivals in filter(None, (largest_procedure(run), _largest_type(run))):
        if share >= _DOMINANT and units.in_bytes(amount, unit) >= _WORTH_SAYING and rivals >= _FEWEST_RIVALS:
            what = f"{subject.name} does most allocation" if subject.is_code else f"Most allocation is {subject.name}"
            size = units.brief(*about(run).sized(amount, unit))
            text = f"{size}, {share:.1%} of all. Allocation costs time even if it dies young."
            advice = about(run).advice("allocator" if subject.is_code else "procedures_of_type", subject.name)
            advice = advice if advice.text else Advice("See who calls for it, under Callers.")
            evidence = showing(partial(Selection.choose, subject=subject))
            yield Finding(
                "allocator", subject.name, what, text, advice, share if subject.is_code else share / 2, evidence
            )
