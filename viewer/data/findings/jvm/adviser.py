"""The adviser for the JVM: how to record what each pane needs, and the next step after each finding."""

from viewer.data.findings import shortage
from viewer.data.findings.adviser import Adviser
from viewer.data.findings.jvm import rules
from viewer.data.findings.jvm.leak_patterns import leak_pattern
from viewer.data.findings.jvm.recording_advice import advise_on_recording
from viewer.data.findings.jvm.rules.causes import describe_explicit_gc
from viewer.data.findings.jvm.rules.falling_behind import advise_on_shortage
from viewer.data.findings.jvm.survivors import survivor_witnesses
from viewer.data.findings.jvm.tuning_advice import advise_on_tuning
from viewer.data.findings.next_step import Advice

ADVISER = Adviser(
    rules=(*shortage.RULES, *rules.RULES),
    advice={"few_snapshots": Advice("To see whether it grows, take more under load:", "jcmd PID GC.heap_dump FILE")},
    advise=lambda run, question: (
        advise_on_shortage(run, question) or advise_on_tuning(run, question) or advise_on_recording(run, question)
    ),
    describe_forced=describe_explicit_gc,
    usual_outside_heap=200_000_000,  # for its compiled code, classes, stacks and flight recorder
    witnesses=[survivor_witnesses],
    leak_pattern=leak_pattern,
    has_shallow_types=True,
)
