"""The adviser for SpiderMonkey: how to record what each pane needs, and the next step after each finding."""

from viewer.data.findings.adviser import Adviser
from viewer.data.findings.next_step import Advice
from viewer.data.findings.spidermonkey.rules import slices_over_budget

_CENSUS = "print(JSON.stringify(new Debugger(g).memory.takeCensus()))"
_PAUSES = "MOZ_GCTIMER=stderr JS_GC_PROFILE=0,all JS_GC_PROFILE_NURSERY=0,all js app.js 2>app.gclog"
_TAKE_CENSUS = (
    "Run the program in a global g from newGlobal({newCompartment: true}), print a census of it at several moments, "
    "and open the files together:"
)
_NO_FUNCTIONS = Advice("SpiderMonkey's GC logs and censuses never record which function allocates.")

ADVISER = Adviser(
    rules=[slices_over_budget],
    oversized_heap=4,  # Its triggers let the heap grow to three times what survived.
    advice={
        "no_census": Advice(f"GC logs do not say what fills the heap. {_TAKE_CENSUS}", _CENSUS),
        "no_types": Advice(f"GC logs hold no types. {_TAKE_CENSUS}", _CENSUS),
        "no_pauses": Advice("Any build of today's engine logs its pauses; `all` includes those of workers.", _PAUSES),
        "no_tree": _NO_FUNCTIONS,
        "no_events": Advice("SpiderMonkey's GC logs hold no events of the program."),
        "types_of_procedure": _NO_FUNCTIONS,
        "procedures_of_type": _NO_FUNCTIONS,
        "leak_type": Advice("Look for a cache, an array or a listener that keeps every {name} it is given."),
        "leak_band": Advice("Look for a cache, an array or a listener that is added to and never emptied."),
        "leak_trend": Advice(f"To see what grows, {_TAKE_CENSUS[0].lower()}{_TAKE_CENSUS[1:]}", _CENSUS),
        "gc_share": Advice("Keep fewer objects alive, reuse buffers, and drop explicit calls of gc()."),
        "long_pause": Advice("Marking grows with live data. A forced or non-incremental collection is one long pause."),
        "aborted": Advice(
            "An incremental collection was reset, and its work lost. The detailed text says why.", _PAUSES
        ),
        "small_nursery": Advice(
            "The nursery grows by itself up to its limit, so allocate fewer objects that survive it."
        ),
        "few_censuses": Advice(_TAKE_CENSUS, _CENSUS),
        "heap_overhead": Advice("One live thing keeps its whole chunk. A shrinking collection compacts the heap."),
    },
)
