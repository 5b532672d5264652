"""How to record what each pane needs, and the next step after each finding."""

from viewer.data.importers.spidermonkey.findings import slices_over_budget
from viewer.data.importers.spidermonkey.glossary import GLOSSARY
from viewer.data.importers.spidermonkey.link import link
from viewer.data.model.runtime import Advice, Runtime

_CENSUS = "print(JSON.stringify(new Debugger(g).memory.takeCensus()))"
_PAUSES = "MOZ_GCTIMER=stderr JS_GC_PROFILE=0,all JS_GC_PROFILE_NURSERY=0,all js app.js 2>gc.log"
_TAKE_CENSUS = (
    "Run the program in a global g from newGlobal({newCompartment: true}), print a census of it at several moments, "
    "and open the files together:"
)
_NO_FUNCTIONS = Advice("SpiderMonkey's GC logs and censuses never record which function allocates.")
#: The timer tables cut each reason to five or six letters.
_PLAIN_REASONS = {
    "Maybe": "Heuristic",
    "LastC": "Last context",
    "DestC": "Context destroyed",
    "Compa": "Compartment full",
    "LastD": "Last ditch",
    "Mallc": "Malloc",
    "Alloc": "Allocation",
    "Refil": "Refill",
    "Shape": "Out of shapes",
}
_ACRONYMS = ("API", "CC", "DOM", "GC", "HTML", "JIT", "JS", "XPCONNECT")


def _plain_reason(name: str) -> str:
    """Return a reason such as OUT_OF_NURSERY as words. Any other name stays as it is."""
    if name in _PLAIN_REASONS or not (name.isupper() and "_" in name):
        return _PLAIN_REASONS.get(name, name)
    text = " ".join(word if word in _ACRONYMS else word.lower() for word in name.split("_"))
    return text[0].upper() + text[1:]


SPIDERMONKEY = Runtime(
    "SpiderMonkey",
    terms={"procedure": "function"},
    phase_colours={"mark": 0, "sweep": 1},
    plotted_topics=("Nursery", "Chunks"),
    shorten=_plain_reason,
    findings=[slices_over_budget],
    oversized_heap=4,  # Its triggers let the heap grow to three times what survived.
    link=link,
    glossary=GLOSSARY,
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
