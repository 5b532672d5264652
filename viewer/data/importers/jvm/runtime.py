"""The JVM's own words, and its advice."""

from viewer.data.importers.jvm import counters, findings, names
from viewer.data.importers.jvm.findings.suspects import name_suspects, old_survivors
from viewer.data.importers.jvm.glossary import GLOSSARY
from viewer.data.importers.jvm.link import link
from viewer.data.importers.jvm.recording_advice import advise_on_recording
from viewer.data.importers.jvm.siblings import possible_parts, siblings
from viewer.data.importers.jvm.sources import locate_source
from viewer.data.importers.jvm.tuning_advice import advise_on_tuning
from viewer.data.model.runtime import Runtime
from viewer.data.model.stack_labels import NO_STACK

JVM = Runtime(
    "JVM",
    terms={
        "procedure": "method",
        "used": "heap used",
        "reserved": "heap committed",
        "scope": "pause name",
        "live after": "heap after",
    },
    glossary=GLOSSARY,
    plotted_topics=(counters.ALLOCATION_STALL.topic, counters.OLD.after.topic),
    event_topics=(counters.ALLOCATION_STALL.topic, counters.GC_SAFEPOINT.topic, counters.EVACUATION_FAILURE.topic),
    findings=(*findings.RULES, old_survivors),
    advise=lambda run, question: advise_on_tuning(run, question) or advise_on_recording(run, question),
    usual_outside_heap=200_000_000,  # for its compiled code, classes, stacks and flight recorder
    is_library=names.is_library,
    placeholders=(names.TRUNCATED, NO_STACK, *names.FILLERS),
    shorten=names.shorten,
    plurals={"class": "classes"},
    name_suspects=name_suspects,
    locate_source=locate_source,
    siblings=siblings,
    possible_parts=possible_parts,
    link=link,
)
