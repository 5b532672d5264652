"""The adviser for Go: how to record what each pane needs, and the next step after each finding."""

from viewer.data.analysis.live.census import series_tracks
from viewer.data.findings import shortage
from viewer.data.findings.adviser import Adviser, Question
from viewer.data.findings.go import rules
from viewer.data.findings.go.goroutines import WHERE_THEY_WAIT, goroutine_witnesses
from viewer.data.findings.next_step import Advice
from viewer.data.findings.recorded import recording_of
from viewer.data.importers.go.names import NEW_GOROUTINE
from viewer.data.run import Run

_TRACE = "GODEBUG=gctrace=1 ./program 2> program.gclog"
_PROFILE = 'curl -o heap-$(date +%s).pprof "http://localhost:6060/debug/pprof/heap?gc=1"'
_TAKE_PROFILES = "import net/http/pprof, save a heap profile every minute or so, and open the folder."
_SERVE_PROFILES = Advice(
    'To see which lines fill the heap, import _ "net/http/pprof" and "net/http", add this to main, and record again:',
    'go http.ListenAndServe("localhost:6060", nil)',
)


def _advise(run: Run, question: Question) -> Advice | None:
    if question.topic in ("no_census", "no_tree", "leak_trend") and recording_of(run) and not series_tracks(run):
        return _SERVE_PROFILES
    if question.topic == "leak" and question.name == NEW_GOROUTINE:
        return WHERE_THEY_WAIT
    return None


ADVISER = Adviser(
    rules=[
        shortage.out_of_memory,
        rules.tight_limit,
        rules.tiny_heap,
        rules.costly_marking,
    ],
    witnesses=[goroutine_witnesses],
    advise=_advise,
    describe_forced=rules.describe_forced,
    advice={
        "out_of_memory": Advice(
            "If most of the heap was garbage, set GOMEMLIMIT below the memory at hand. Else take profiles."
        ),
        "no_census": Advice(f"To see what fills the heap, {_TAKE_PROFILES}", _PROFILE),
        "no_tree": Advice(f"To see who allocates, {_TAKE_PROFILES}", _PROFILE),
        "no_pauses": Advice("Run the built program, not `go run`, and keep the trace beside the profiles.", _TRACE),
        "no_types": Advice("Go records which function allocated an object, never its type or who holds it."),
        "finer_census": Advice("For finer figures, at some cost in speed, set", "GODEBUG=memprofilerate=4096"),
        "few_censuses": Advice("Save six or more profiles of one process under load, and open the folder.", _PROFILE),
        "leak": Advice(
            "{name} allocated it, but need not be what holds it. Look for a map or slice that only grows, "
            "a short slice of a large array, or goroutines that never end."
        ),
        "leak_trend": Advice(f"To see which function allocates what grows, {_TAKE_PROFILES}", _PROFILE),
        "peak": Advice("To lower the peak, have {name} work in smaller batches, or stream its data."),
        "allocator": Advice("Reuse what {name} allocates, as with sync.Pool, and size slices and builders once."),
        "long_pause": Advice(
            "Go's stops do almost no work, so a long one means that a thread did not run. "
            "Look for a CPU quota below GOMAXPROCS, a busy machine or swapping."
        ),
    },
)
