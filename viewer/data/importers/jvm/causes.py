"""The JVM's causes of collections, and its error for a heap that has run out."""

from viewer.data.model.causes import Cause

EXPLICIT = ("System.gc()", "System")
METADATA_THRESHOLD = ("Metadata GC Threshold",)
METADATA_EXHAUSTED = ("Metadata GC Clear Soft References", "Last ditch collection")
_BY_A_TOOL = (
    "Heap Inspection Initiated GC",
    "Heap Dump Initiated GC",
    "Diagnostic Command",
    "JvmtiEnv ForceGarbageCollection",
)

OUT_OF_MEMORY = "java.lang.OutOfMemoryError"
#: As it stands in a program's output. The same class is also thrown for lack of metaspace, threads or direct memory.
HEAP_ERROR = r"java\.lang\.OutOfMemoryError: (?:Java heap space|GC overhead limit exceeded)"


def cause_of(reason: str) -> Cause:
    """Return what a cause comes down to. Each collector has its own words for a full heap, so that is all the rest."""
    if reason in EXPLICIT:
        return Cause.PROGRAM
    if reason in (*METADATA_THRESHOLD, *METADATA_EXHAUSTED, *_BY_A_TOOL):
        return Cause.OUTSIDE
    return Cause.FULL_HEAP
