"""The adviser for V8: how to record what each pane needs, and the next step after each finding."""

import sys

from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.findings import shortage
from viewer.data.findings.adviser import Adviser, Question
from viewer.data.findings.next_step import Advice, Topic
from viewer.data.findings.recorded import recording_of
from viewer.data.findings.v8.buffers import buffer_witnesses
from viewer.data.findings.v8.holders import with_storing_line
from viewer.data.findings.v8.inlining import INLINING
from viewer.data.findings.v8.path_advice import advise_on_path
from viewer.data.findings.v8.rules import advice_on_scavenges
from viewer.data.findings.v8.sites import refine_site
from viewer.data.run import Run

_TRACE = "node --trace-gc app.js > app.gclog"
_SNAPSHOTS = "node --heapsnapshot-signal=SIGUSR2 app.js"
_TAKE_SNAPSHOTS = "start it with this flag, signal it three times under load once it is warm, and open the folder."
if sys.platform == "win32":  # It has no such signal.
    _SNAPSHOTS, _TAKE_SNAPSHOTS = "heapglass record --by type -- node app.js", "record it under load with"
_PROFILE = "node --heap-prof --heap-prof-interval=32768 app.js"
#: What snapshots would tell, where `record` can take them.
_FOR_SNAPSHOTS: dict[Topic, str] = {
    "leak": "That is who allocated it. To see who holds it",
    "leak_trend": "To see what grows and who holds it",
    "outside_heap": "Buffers and typed arrays keep their bytes outside the heap. To see who holds them",
    "no_types": "Only heap snapshots have classes. For those",
}


def _advise(run: Run, question: Question) -> Advice | None:
    if (aim := _FOR_SNAPSHOTS.get(question.topic)) and recording_of(run) and not snapshot_series(run):
        return Advice(f"{aim}, record it again with snapshots, each of which stops it for a while:", "--by type")
    return (
        advice_on_scavenges(run) if question.topic in ("gc_share", "small_nursery") else advise_on_path(run, question)
    )


ADVISER = Adviser(
    rules=[shortage.out_of_memory],
    witnesses=[buffer_witnesses],
    refine_site=refine_site,
    review_graphs=with_storing_line,
    has_lines_of_calls=False,
    inlining=INLINING,
    advise=_advise,
    compiles_into_heap=True,
    usual_outside_heap=45_000_000,  # An idle Node takes 41 MB.
    advice={
        "out_of_memory": Advice(
            "A higher --max-old-space-size helps only if the size would level off. To see who holds the memory, "
            "have Node save snapshots near the limit, which stops it and needs as much memory again:",
            "node --heapsnapshot-near-heap-limit=2 app.js",
        ),
        "finer_census": Advice("For finer figures, run", _PROFILE),
        "few_snapshots": Advice(f"To see whether it grows, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "no_census": Advice(f"A trace does not say what fills the heap. For snapshots, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "no_tree": Advice("To see which functions allocated what is live at a clean exit, run", _PROFILE),
        "no_types": Advice(f"Only heap snapshots have classes. For those, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "few_censuses": Advice(f"To see whether anything grows, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "leak": Advice(f"{{name}} allocated it. To see who holds it, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
        "peak": Advice("To lower the peak, have {name} work in smaller batches, or stream its data."),
        "gc_share": Advice("A major collection costs as much as is live, so keep less alive."),
        "outside_heap": Advice(
            f"Buffers and typed arrays keep their bytes there. To see who holds them, {_TAKE_SNAPSHOTS}", _SNAPSHOTS
        ),
        "long_pause": Advice("A major pause grows with the live heap. To see its phases, add", "--trace-gc-nvp"),
        "long_minor_pause": Advice("A scavenge copies all that survives it. To see its phases, add", "--trace-gc-nvp"),
        "no_pauses": Advice("Node writes a line for each pause to standard output.", _TRACE),
        "leak_trend": Advice(f"To see what grows and who holds it, {_TAKE_SNAPSHOTS}", _SNAPSHOTS),
    },
)
