"""What a runtime adds to the shared rules: its advice, its own rules, and what is usual for it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from viewer.data.analysis.graph.accumulation import AccumulationPoint
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.groupings import Grouping
from viewer.data.analysis.metadata import metadata
from viewer.data.array_types import Mask, Sizes
from viewer.data.findings.diagnosis import Site
from viewer.data.findings.finding import Finding, Rule
from viewer.data.findings.leaks.witness import Witness
from viewer.data.findings.next_step import Advice, Topic
from viewer.data.run import Run


class Question(NamedTuple):
    """What an adviser is asked."""

    topic: Topic
    name: str  # of the procedure, type or band at hand, if there is one
    census: Census | None  # that has it


class LeakPattern(NamedTuple):
    """A well-known kind of leak, such as an unbounded queue."""

    sentence: str  # what shows it
    next_step: Advice
    fills_other_memory: bool = False  # It can end a program whose heap is nearly empty.


class Inlining(NamedTuple):
    """The corrections for a profiler that puts what an inlined function allocates down to its caller."""

    #: Puts bands back under the inlined function, where the stacks show which that is.
    regroup: Callable[[Run, Grouping], Grouping]
    #: Returns the part of a group's curve that may only have moved to it from its callees.
    taken_from_callees: Callable[[Run, Grouping, int], Sizes | float]


@dataclass(frozen=True, eq=False)
class Adviser:
    """A runtime's judgement. One that has no adviser gets these defaults, and every shared rule."""

    advice: Mapping[Topic, Advice] = field(default_factory=dict)
    #: Answers in place of `advice` where the run's flags or version matter, and else returns None.
    advise: Callable[[Run, Question], Advice | None] = lambda run, question: None
    rules: Sequence[Rule] = ()  # beside the rules that hold for every runtime
    #: Sources of evidence for a leak that only this runtime has.
    witnesses: Sequence[Callable[[Run], Iterable[Witness]]] = ()
    #: Corrects what a series of heap graphs says, by what else the runtime recorded.
    review_graphs: Callable[[Run, Witness], Witness] = lambda run, witness: witness
    #: Adds what it can tell of who holds the group of a census that a witness names.
    add_holder: Callable[[Run, Grouping, int, Witness], Witness] = lambda run, groups, group, witness: witness
    #: Makes up for what its profiles leave out of a site, given the node at which most is made.
    refine_site: Callable[[Run, Site, int], Site] = lambda run, site, node: site
    has_lines_of_calls: bool = True  # Otherwise a frame has only the line at which its function starts.
    inlining: Inlining | None = None  # if its stacks lack the functions that its compiler has inlined
    #: Recognises a well-known kind of leak by what holds the objects in a heap graph.
    leak_pattern: Callable[[Snapshot, AccumulationPoint], LeakPattern | None] = lambda snapshot, point: None
    #: Says why its profiler cannot have seen this program's memory, and what would; or else returns None.
    blind_spot: Callable[[Run], tuple[str, Advice] | None] = lambda run: None
    censuses_mark_phases: bool = False  # The program takes each at a point of its own, so two always differ.
    has_shallow_types: bool = False  # Its census by type leaves an object's arrays and strings to their own types.
    #: Words the finding for these pauses, which the program called for. Without it, there is no such finding.
    describe_forced: Callable[[Run, Mask], Iterable[Finding]] | None = None
    slows_the_program: bool = False  # Its profiler takes most of the run, so times say little of the code.
    lazy: bool = False  # It evaluates lazily, so memory that builds up and then drains is a leak suspect too.
    oversized_heap: float | None = None  # how many times its live data a heap must be to stand out
    compiles_into_heap: bool = False  # So its heap grows while a program warms up.
    usual_outside_heap: float = 0  # bytes that its process takes beside the heap, whatever the program


def adviser_of(run: Run) -> Adviser:
    """Return the `ADVISER` in the folder of findings that is named as the run's folder of importers is."""
    folder = f"{__package__}.{metadata(run).runtime.key}"
    if not find_spec(folder):
        return Adviser()
    adviser: Adviser = import_module(f"{folder}.adviser").ADVISER
    return adviser
