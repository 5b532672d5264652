"""What to record next, in the flags of the run's own JDK."""

from viewer.data.analysis.database import columns
from viewer.data.analysis.graph.holders import recorded_paths
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.metadata import main_track, metadata
from viewer.data.analysis.pauses.exhaustion import exhaustion
from viewer.data.analysis.stacks.costs import read_costs
from viewer.data.findings.adviser import Question
from viewer.data.findings.jvm.setup import Jvm, jvm_of
from viewer.data.findings.next_step import Advice
from viewer.data.importers.jvm.setup import FIRST_WITH_EVENT_OPTIONS
from viewer.data.model.store import MINOR
from viewer.data.run import Run
from viewer.data.shell import quoted

DUMP_WHILE_HELD = Advice(
    "Paths to them are found only while the program still holds them. Record again, and before it ends run",
    "jcmd PID JFR.dump filename=held.jfr path-to-gc-roots=true",
)
_FLIGHT_RECORDING = "-XX:StartFlightRecording=filename=app.jfr,settings=profile"
_HISTOGRAMS = "jcmd PID GC.class_histogram >> app.histo"
_DUMP_AT_DEATH = "-XX:+HeapDumpOnOutOfMemoryError"
_ATTACH = "heapglass record --pid PID --by type --for 5m"
_CENSUSES = 15  # The leak rule needs six, and the JVM's start gives none.
_LATE_START = 5  # seconds of uptime; files that start later are of a program that was running already
_SHORTEST_INTERVAL = 100  # milliseconds


def _gc_log(jvm: Jvm) -> str:
    if jvm.has_legacy_log:
        return "-Xloggc:app.log -XX:+PrintGCDetails -XX:+PrintGCDateStamps"
    return quoted("-Xlog:gc*,safepoint:file=app.log:time,uptime,level,tags")


def _collects_only_the_young(run: Run) -> bool:
    query = f"SELECT DISTINCT kind IS NOT DISTINCT FROM {MINOR} AS is_minor FROM private.pauses WHERE is_pause"
    return bool(columns(run, query)["is_minor"].tolist() == [True])


def _has_survivors(run: Run) -> bool:
    return bool(len(columns(run, "SELECT track FROM private.survivors LIMIT 1")["track"]))


def was_running(run: Run) -> bool:
    """Return whether the files start amid the program's life, as those of `record --pid` do."""
    track = main_track(run)
    return bool(track and track.clock == "wall" and track.is_excerpt and track.start > _LATE_START)


def _attaching(run: Run) -> Advice | None:
    """Return what `record --pid` could add to the files of a program that was running already."""
    if not was_running(run) or exhaustion(run):
        return None
    if main_grouping(run):
        text = "These files do not show who holds it. A heap dump does, and stops the program meanwhile:"
        return Advice(text, f"{_ATTACH} --dump")
    return Advice("To see what grows and who holds it, at the cost of some full collections, run", _ATTACH)


def _forced_counts(run: Run, lead: str) -> Advice | None:
    """Return how `record` gets enough censuses from a run of this length."""
    track = main_track(run)
    if not (track and track.clock == "wall"):
        return None
    if was_running(run):
        text = f"{lead} To count the classes of the running program, which takes a full collection each time, run"
        return Advice(text.strip(), _ATTACH)
    milliseconds = max(float(f"{(track.stop - track.start) * 1000 / _CENSUSES:.1g}"), _SHORTEST_INTERVAL)
    text = f"{lead} To force about {_CENSUSES} counts of the classes, each of which is a full collection, run"
    return Advice(text.strip(), f"heapglass record --interval {milliseconds:.0f}ms -- java ...")


def _census(run: Run, lead: str) -> Advice:
    """Return how to get a census. ZGC and Shenandoah count no classes for a recording."""
    jvm = jvm_of(run)
    if _collects_only_the_young(run) and (forced := _forced_counts(run, "The old generation was never collected.")):
        return forced
    if attaching := _attaching(run):
        return attaching
    if _collects_only_the_young(run):  # A recording would count nothing either.
        text = "The old generation was never collected. Run it longer or with a smaller -Xmx, or take six or more"
        return Advice(f"{text} class histograms, with", _HISTOGRAMS)
    if jvm.is_at_least(FIRST_WITH_EVENT_OPTIONS) and jvm.collector not in ("ZGC", "Shenandoah"):
        flags = f"{_FLIGHT_RECORDING},jdk.ObjectCountAfterGC#enabled=true"
        return Advice(f"{lead}, count the classes at each collection of the old generation, with", flags)
    return Advice(f"{lead}, take six or more class histograms while it runs. Each stops it a moment:", _HISTOGRAMS)


def advise_on_recording(run: Run, question: Question) -> Advice | None:
    jvm = jvm_of(run)
    match question.topic:
        case "no_census" | "no_types" | "leak_trend" | "few_censuses" | "leak" | "leak_type" if exhaustion(run):
            text = "To see what fills the heap and who holds it, start it again with this, and open the dump:"
            if _DUMP_AT_DEATH in metadata(run).values.get("all_flags", ""):
                return Advice("To see who holds it, open the heap dump that the JVM writes as it runs out.")
            return Advice(text, _DUMP_AT_DEATH)
        case "no_pauses" if jvm.collector == "ZGC":
            return Advice("ZGC has pauses, but plain -Xlog:gc leaves them out. Log them with", _gc_log(jvm))
        case "no_pauses" if jvm.collector == "Shenandoah":
            return Advice("For Shenandoah's pauses and its pacing, write a GC log with", _gc_log(jvm))
        case "no_pauses" | "no_counters":
            return Advice("For every pause, with the sizes of the generations, write a GC log with", _gc_log(jvm))
        case "procedures_of_type" if read_costs(run, "allocated", "type"):
            return None  # Nothing more needs recording.
        case "types_of_procedure" if read_costs(run, "allocated", "type"):
            return Advice("A census has no methods. Under Allocated, methods and classes narrow each other.")
        case "no_tree" if jvm.has_legacy_log:
            return Advice("To see which methods allocate, on JDK 8u262 or later, record with", _FLIGHT_RECORDING)
        case "no_tree" | "types_of_procedure" | "procedures_of_type":
            return Advice(
                "To see which methods allocate which classes, make a flight recording with", _FLIGHT_RECORDING
            )
        case "no_census" | "no_types":
            return _census(run, "To see what fills the heap")
        case "leak_trend":
            return _census(run, "To see what grows")
        case "few_censuses":
            by_hand = Advice("While it runs, take six or more class histograms, some minutes apart, with", _HISTOGRAMS)
            return _forced_counts(run, "") or by_hand
        case "leak" | "leak_type" | "leak_band" if attaching := _attaching(run):
            return attaching
        case "leak" | "leak_type" | "leak_band" if recorded_paths(run):
            text = "The sampled objects do not show who holds it. Record again, and before it ends take a heap dump:"
            return Advice(text, "jcmd PID GC.heap_dump held.hprof")
        case "leak" | "leak_type" | "leak_band" if _has_survivors(run):
            return DUMP_WHILE_HELD
        case "leak" | "leak_type" | "leak_band":
            return Advice("To see what holds them, record with", f"{_FLIGHT_RECORDING},path-to-gc-roots=true")
        case "outside_heap":
            text = "Direct buffers, thread stacks and native libraries lie outside it. To see the JVM's share by "
            return Advice(text + "`jcmd PID VM.native_memory`, run with", "-XX:NativeMemoryTracking=summary")
    return None
