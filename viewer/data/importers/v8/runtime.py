"""V8's own words, how to record what each pane needs, and the next step after each finding."""

from viewer.data.importers.v8.link import link
from viewer.data.importers.v8.names import STATES, is_library, shorten
from viewer.data.importers.v8.saved_files import siblings
from viewer.data.importers.v8.snapshot.advice import advise_on_path
from viewer.data.importers.v8.snapshot.glossary import CLASSES
from viewer.data.importers.v8.trace_findings import advice_on_scavenges, out_of_memory
from viewer.data.model.runtime import Advice, Question, Runtime
from viewer.data.run import Run

_TRACE = "node --trace-gc app.js > trace-gc.log"
_SNAPSHOTS = "node --heapsnapshot-signal=SIGUSR2 app.js"
_TAKE_SNAPSHOTS = "signal the process three times under load, after it has warmed up, and open the folder."
_PROFILE = "node --heap-prof --heap-prof-interval=32768 app.js"


def _advise(run: Run, question: Question) -> Advice | None:
    return (
        advice_on_scavenges(run) if question.topic in ("gc_share", "small_nursery") else advise_on_path(run, question)
    )


V8 = Runtime(
    "V8",
    terms={"procedure": "function", "census": "heap profile", "module": "script"},
    link=link,
    siblings=siblings,
    findings=[out_of_memory],
    is_library=is_library,
    shorten=shorten,
    placeholders=STATES,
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
    advise=_advise,
    advice={
        "finer_census": Advice("For finer figures, run", _PROFILE),
        "few_snapshots": Advice(f"To see whether it grows, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "no_census": Advice(f"A trace does not say what fills the heap. For snapshots, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "no_tree": Advice("To see which functions allocated what is live at a clean exit, run", _PROFILE),
        "no_types": Advice(f"Only heap snapshots have classes. For those, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "few_censuses": Advice(f"To see whether anything grows, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "leak": Advice(f"{{name}} allocated it. To see who holds it, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "peak": Advice("To lower the peak, have {name} work in smaller batches, or stream its data."),
        "gc_share": Advice("A major collection costs as much as is live. Keep less alive, and drop calls of gc()."),
        "long_pause": Advice("A major pause grows with the live heap. To see its phases, add", "--trace-gc-nvp"),
        "long_minor_pause": Advice("A scavenge copies all that survives it. To see its phases, add", "--trace-gc-nvp"),
        "no_pauses": Advice("Node writes a line for each pause to standard output.", _TRACE),
        "leak_trend": Advice(f"To see what grows and who holds it, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
    },
)
