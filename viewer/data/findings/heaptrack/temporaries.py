"""The finding for a function whose blocks are freed as soon as they are made."""

from collections.abc import Iterator

from viewer.data.analysis.database import columns
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import folding
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.costs import whole_run_allocation
from viewer.data.analysis.stacks.library import by_way_of, own_callers
from viewer.data.analysis.stacks.lines import place_of_frames
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.analysis.stacks.places import short_place
from viewer.data.arrays import sum_by
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_FEWEST = 100_000  # temporaries; fewer take under ten milliseconds
_LEAST_SHARE = 0.1  # of all allocations
_MANY_LIVE = 100  # blocks
#: A file does not say which block of a kind is freed, so a queue that takes one and drops one looks temporary too.
#: A stack of lines that ever has many live blocks is therefore left out.
_TEMPORARIES = """SELECT node, frame, temporaries::DOUBLE AS temporaries FROM private.costs
    WHERE profile = ? AND frame NOT IN (
        SELECT frame FROM private.sizes JOIN private.bands USING (series, band_index) WHERE objects >= ?
    )"""
_ADVICE = "Make the buffer once, outside the loop, or keep it on the stack."
_ADVICE_ON_LIBRARY = "Call that less often, or keep what it makes for the next call."


def many_temporaries(run: Run) -> Iterator[Finding]:
    """One function of the program's own makes a good part of all allocations, only to free them at once."""
    if not (costs := whole_run_allocation(run, "node")):
        return
    stacks = columns(run, _TEMPORARIES, costs.profile.id, _MANY_LIVE)
    counts, caller_of_stack = stacks["temporaries"], call_tree(run).procedure[own_callers(run)[stacks["node"]]]
    by_caller = sum_by(caller_of_stack, counts, len(procedures(run))) * own_code(run).procedures
    top = int(by_caller.argmax())
    share = by_caller[top] / costs.self_costs["objects"].sum()
    if by_caller[top] < _FEWEST or share < _LEAST_SHARE:
        return

    subject, shorten = procedures(run).subject(top), metadata(run).vocabulary.shorten
    of_top = caller_of_stack == top
    routine = by_way_of(run, stacks["node"][of_top], counts[of_top])
    src = place_of_frames(run, stacks["frame"][of_top], counts[of_top], top)
    place, fold = short_place(run, src), folding(library=bool(routine))
    text = f"It makes {by_caller[top]:,.0f} blocks that are freed at once, {share:.0%} of all allocations."
    yield Finding(
        kind="temporaries",
        subject=subject.name,
        title=f"Many temporaries: {shorten(subject.name)}" + (f", by way of {shorten(routine)}" if routine else ""),
        text=f"{text} See {place}." if place else text,
        next_step=Advice(_ADVICE_ON_LIBRARY if routine else _ADVICE),
        evidence=showing(lambda selection: fold(selection.choose(subject))),
        measure="allocated",
        place=place,
        src=src,
        share=share,
        is_trouble=False,
    )
