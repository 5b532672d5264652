"""V8's own words, how to record what each pane needs, and the next step after each finding."""

from viewer.data.importers.v8.link import link
from viewer.data.importers.v8.saved_files import siblings
from viewer.data.importers.v8.snapshot.advice import advise_on_path
from viewer.data.model.runtime import Advice, Runtime

_TRACE = "node --trace-gc app.js > trace-gc.log"
_SNAPSHOTS = "node --heapsnapshot-signal=SIGUSR2 app.js"
_TAKE_SNAPSHOTS = "signal the process three times under load, after it has warmed up, and open the folder."

V8 = Runtime(
    "V8",
    terms={"procedure": "function", "census": "sample"},
    link=link,
    siblings=siblings,
    advise=advise_on_path,
    advice={
        "few_snapshots": Advice(f"To see whether it grows, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "no_census": Advice(f"A trace does not say what fills the heap. For snapshots, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "no_pauses": Advice("Node writes a line for each pause to standard output.", _TRACE),
        "leak_trend": Advice(f"To see what grows and who holds it, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
    },
)
