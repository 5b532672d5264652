"""The words and names of the JVM."""

from viewer.data.importers.jvm import counters, names
from viewer.data.importers.jvm.glossary import GLOSSARY
from viewer.data.importers.jvm.sources import locate_source
from viewer.data.model.stack_labels import NO_STACK
from viewer.data.model.vocabulary import Vocabulary

VOCABULARY = Vocabulary(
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
    is_library=names.is_library,
    placeholders=(names.TRUNCATED, NO_STACK, *names.FILLERS),
    shorten=names.shorten,
    plurals={"class": "classes"},
    locate_source=locate_source,
)
