"""The adviser for Mercury: how to record what each pane needs, and the next step after each finding."""

import numpy as np

from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.stacks.code import procedures
from viewer.data.analysis.stacks.costs import read_costs
from viewer.data.analysis.stacks.library import allocating_routine
from viewer.data.findings.adviser import Adviser, Question
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_BUILD = "mmc --make --memory-profiling PROGRAM"
_SNAPSHOT = 'benchmarking.report_memory_attribution("label", !IO)'
_PERIOD = "benchmarking.report_standard_stats(!IO)"
_ONLY_LIVE = "Mercury records which procedure made which type only for what is live at a snapshot."
_CROSSED = Advice(f"{_ONLY_LIVE} For that, build with --memory-profiling and call", _SNAPSHOT)
_LARGE_CELL = 16  # words; few constructors have so many arguments
_LARGE_CELLS = Advice(
    "Its cells are large strings or arrays, which may be copied again and again. "
    "Collect the pieces in a list or a cord, and join them once."
)
_MANY_CELLS = Advice("Look for lists and terms that are built only to be taken apart again, and for repeated work.")


def _words_per_cell(run: Run, name: str) -> float:
    """Return the mean size of what a procedure allocates, itself or by way of a routine; 0 if that is unknown."""
    known, costs = procedures(run), read_costs(run, "allocated", "procedure")
    if not (costs and {"words", "objects"} <= costs.self_costs.keys() and name in known.unique_name):
        return 0
    routine = allocating_routine(run, name)
    is_allocator = known.name == routine if routine else np.array(known.unique_name) == name
    words, cells = (costs.self_costs[unit][np.flatnonzero(is_allocator)].sum() for unit in ("words", "objects"))
    return float(words / cells) if cells else 0


def _advise(run: Run, question: Question) -> Advice | None:
    if question.topic == "allocator":
        return _LARGE_CELLS if _words_per_cell(run, question.name) >= _LARGE_CELL else _MANY_CELLS
    # Do not ask for snapshots of a run that has them.
    if question.topic in ("types_of_procedure", "procedures_of_type") and main_grouping(run):
        return Advice(f"{_ONLY_LIVE} To see that, select it under Live.")
    return None


ADVISER = Adviser(
    censuses_mark_phases=True,
    advise=_advise,
    oversized_heap=4,  # Its collector keeps about half of the heap free.
    advice={
        "no_census": Advice("For snapshots of the live heap, build with --memory-profiling and call", _SNAPSHOT),
        "no_pauses": Advice(
            "Mercury never records single pauses. For the collections of each period, add the standard error "
            "of a program that calls",
            _PERIOD,
        ),
        "no_time": Advice("For time by procedure in place of memory, build with", "mmc --make --profiling PROGRAM"),
        "no_tree": Advice("A profiling build writes its calls and costs to the Prof.* files when it exits.", _BUILD),
        "no_types": Advice(
            "For allocation by type, add the standard error of a --memory-profiling build that calls",
            "benchmarking.report_full_memory_stats(!IO)",
        ),
        "no_events": Advice("Mercury never records events. To name a period, print a line and then call", _PERIOD),
        "types_of_procedure": _CROSSED,
        "procedures_of_type": _CROSSED,
        "leak": Advice(
            "Mercury records who made a value, not who holds it. Follow the results of {name} into accumulators, "
            "mutables and memo tables, and narrow it down with more calls of",
            _SNAPSHOT,
        ),
        "leak_type": Advice(
            "Select {name} to see the procedures and lines that made it, and narrow it down with more calls of",
            _SNAPSHOT,
        ),
        "few_censuses": Advice("A snapshot costs a full collection. For more of them, add calls of", _SNAPSHOT),
        "leak_band": Advice("To see in which step it grows, add more calls of", _SNAPSHOT),
        "leak_trend": Advice("To see what grows, build with --memory-profiling and call", _SNAPSHOT),
        "gc_share": Advice(
            "Allocate less, or collect less often by starting with a larger heap, which costs that memory.",
            "GC_INITIAL_HEAP_SIZE=1G",
        ),
        "stack": Advice(
            "Look for a recursion that is not a tail call, and give it an accumulator. To list them, build with",
            "--warn-non-tail-recursion self-and-mutual",
        ),
        "heap_overhead": Advice(
            "The collector keeps spare room to collect less often. Trade time for memory with",
            "GC_FREE_SPACE_DIVISOR=8",
        ),
    },
)
