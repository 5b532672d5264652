"""The names under which a trace's reasons and counters are stored, and what they mean."""

import re

from viewer.data.importers.go.names import SERVING_PROFILES
from viewer.data.model.store import CounterKind

PACED, FORCED, PERIODIC = "heap goal", "forced", "periodic"
FIRST_STOP, LAST_STOP = "sweep termination", "mark termination"

GOAL = CounterKind("goal", "bytes", "Heap goal", adds=False)
MARKED = CounterKind("marked live", "bytes", "Heap goal", adds=False)
ASSIST = CounterKind("assist", "seconds", "CPU time of marking", adds=True)
BACKGROUND = CounterKind("background", "seconds", "CPU time of marking", adds=True)
IDLE = CounterKind("idle", "seconds", "CPU time of marking", adds=True)
MARKING = CounterKind("marking", "seconds", "Concurrent marking", adds=True)
CPU_SHARE = CounterKind("GC share since the start", "share", "Share of the processors", adds=False)
STACKS = CounterKind("stacks", "bytes", "Goroutine stacks", adds=False)
GOROUTINES = CounterKind("goroutines", "count", "Goroutines", adds=False)

GLOSSARY = {
    re.escape(SERVING_PROFILES): "The cost of recording: what net/http/pprof spends on the profiles that it sends.",
    PACED: "The heap came near its goal.",
    FORCED: "The program called runtime.GC() or debug.FreeOSMemory(), or a profile was taken with gc=1.",
    PERIODIC: "There had been no cycle for two minutes.",
    "slice": "One of the two stops of a cycle.",
    FIRST_STOP: "The stop that starts a cycle.",
    LAST_STOP: "The stop that ends a cycle's marking.",
    GOAL.name: "The size by which a cycle aims to end: with GOGC=100, twice the live heap, and at least 4 MiB.",
    MARKED.name: "What a cycle found live, with all that was allocated while it marked.",
    ASSIST.name: "Marking done by the goroutines that allocate. It delays them, though it is no pause.",
    BACKGROUND.name: "Marking done by the collector's own workers, on a quarter of the processors.",
    IDLE.name: "Marking done on processors that had nothing else to do.",
    MARKING.name: "Wall time between a cycle's two stops, while the program runs.",
    "census": "The sum of a heap profile. It leaves out garbage, goroutine stacks and C memory.",
    "live": "What each cycle marked, in MiB rounded down. It includes all that was allocated while it marked.",
    r"runtime\.malg": "It allocates the record of each goroutine.",
}
