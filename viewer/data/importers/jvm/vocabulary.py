"""The words and names of the JVM."""

from viewer.data.importers.jvm import counters, names, own_code
from viewer.data.importers.jvm.causes import OUT_OF_MEMORY, cause_of
from viewer.data.importers.jvm.glossary import GLOSSARY
from viewer.data.importers.jvm.sources import locate_source
from viewer.data.model.stack_labels import NO_STACK
from viewer.data.model.vocabulary import Vocabulary

_ARRAY_COLLECTIONS = frozenset(
    f"java.util.{name}"
    for name in (
        *("ArrayList", "Vector", "ArrayDeque", "PriorityQueue", "concurrent.CopyOnWriteArrayList"),
        *("HashMap", "LinkedHashMap", "Hashtable", "WeakHashMap", "IdentityHashMap", "concurrent.ConcurrentHashMap"),
    )
)

VOCABULARY = Vocabulary(
    pause_kinds={"slice": "cycle pause"},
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
    own_code=own_code.RULES,
    synthetic_names=(names.TRUNCATED, NO_STACK, *names.FILLERS),
    glue_packages=("java.lang.invoke.",),  # `+` on strings and each lambda go through it.
    array_collections=_ARRAY_COLLECTIONS,
    shorten=names.shorten,
    stall_counter=counters.ALLOCATION_STALL,
    cause_of=cause_of,
    memory_error=OUT_OF_MEMORY,
    plurals={"class": "classes"},
    locate_source=locate_source,
)
