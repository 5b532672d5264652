"""The words and names of V8."""

from viewer.data.importers.v8 import own_code
from viewer.data.importers.v8.names import STATES, shorten
from viewer.data.importers.v8.snapshot.glossary import CLASSES
from viewer.data.model.causes import Cause
from viewer.data.model.vocabulary import Vocabulary


def _cause_of(reason: str) -> Cause:
    # A heap that is merely growing is marked incrementally. At its limit V8 collects because an allocation failed.
    if reason.startswith(("allocation failure", "last resort")):
        return Cause.HEAP_LIMIT
    return Cause.PROGRAM if reason == "testing" else Cause.OTHER


VOCABULARY = Vocabulary(
    terms={"procedure": "function", "census": "heap profile", "module": "script"},
    own_code=own_code.RULES,
    shorten=shorten,
    cause_of=_cause_of,
    memory_error="Allocation failed|out of memory",
    synthetic_names=STATES,
    never_records=("allocation",),
    phase_colours={"mark": 0, "sweep": 1},
    glossary={
        **CLASSES,
        "allocation failure": "The space that an object was to go in was full.",
        "task|idle task": "V8 scheduled it ahead of need, between the program's tasks.",
        "testing": "The program called gc().",
        "heap profiler": "A heap snapshot was being saved. Writing it takes far longer, which no line shows.",
        "sampling profiler": "A sampled heap profile was being saved.",
        "finalize incremental marking.*": "Marking had gone on in small steps, and this pause ended it.",
        "last resort.*": "The last try before V8 gives up for lack of memory.",
        "external memory pressure": "Buffers or other memory outside V8's heap had grown.",
        "current mu": "Mutator utilisation: the share of time that was left to the program since the major before.",
        "marking before the pause": "Done in small steps between the program's work. It is part of no pause.",
        "live": "What each major collection left. Buffers and other memory outside V8's heap are not in it.",
    },
)
