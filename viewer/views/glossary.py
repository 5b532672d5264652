"""The words that every runtime shares. The tooltips, Help > Glossary and docs/glossary.md all give these sentences."""

from viewer.data.analysis.metadata import metadata
from viewer.data.run import Run

#: By topic, and then by the term.
TOPICS = {
    "Memory": {
        "heap": "The memory in which a program makes its objects as it runs.",
        "collection": "One round of the garbage collector (GC), which frees the objects that nothing can reach.",
        "root": "Where the collector starts to look for what is live, such as a global variable or a thread's stack.",
        "live": "Memory that the program can still reach, and that a collection therefore keeps.",
        "allocated": "All memory that the program ever asked for, however soon it died. It costs time, and not space.",
        "used": "The part of the heap that is occupied, garbage included.",
        "reserved": "The memory that the runtime has taken from the system for its heap.",
        "resident": "The memory of the whole process, which is what a container's limit applies to.",
        "residency": "GHC's word for what is live after a major collection. It is not the resident size.",
        "census": "One count of the live heap, broken down by type or by the code that made it.",
        "band": "One part of a census, such as a type. It is one colour in the chart.",
        "peak live": "The most that was live at any one census.",
        "growth": "The size at the last census less that at the first.",
        "floor": "The least size from a moment on. A floor that keeps rising is what makes a leak suspect.",
        "holder": "An object that refers to another, and so keeps it alive. It need not be the code that made it.",
        "retainer": "GHC's word for a holder. It is named by the cost centre that made it.",
        "retained": "All that would be freed if these objects were gone: themselves, and what only they hold.",
        "dominator": "An object that lies on every path from the roots to another one.",
        "word, cell": "Units of size. A word has 4 or 8 bytes, and a cell is a word in XSB and an object in Mercury.",
    },
    "Code": {
        "procedure": "A function, a method, a predicate or a cost centre: whatever the runtime charges costs to.",
        "cost centre": "A function or expression of a Haskell program that GHC's profiler charges costs to.",
        "self": "The cost of a procedure alone, without that of its callees.",
        "total": "The cost of a procedure with that of its callees.",
    },
    "Pauses": {
        "pause": "One stop of the program for the collector.",
        "minor": "A collection of the young objects only. These are frequent and mostly short.",
        "nursery": "The part of the heap in which new objects are made. A minor collection empties it.",
        "major": "A collection of the whole heap in one stop.",
        "slice": "One short stop of a collection that otherwise runs beside the program, or in steps.",
        "sync": "The stop in which a concurrent collector finishes its marking.",
        "with census": "A pause in which a census was taken. The profiler caused or lengthened it.",
        "nested": "A minor collection inside another pause. Its time is already in that pause.",
        "phase": "A part of a pause, such as marking or sweeping.",
        "median": "Half of the pauses are this long or shorter.",
        "99th percentile": "99% of the pauses are this long or shorter.",
        "utilisation": "The least share of time that the program got in any window of a given length.",
    },
    "The window": {
        "run": "All the files of one execution of a program, opened together.",
        "finding": "Something that stands out. Each is a card in the left column, and a click shows its evidence.",
        "measure": "The question that the window answers: what is live, who allocates, or where the time goes.",
        "selection": "The range, procedure, type or pause that all panes follow. Each part is a chip in the top bar.",
        "track": "A thin chart on the shared axis of time. In SQL and in --track it is a process, or a run in one log.",
        "span": "A named stretch of time, such as a concurrent phase or a request that the program logged.",
        "marker": "A named moment.",
    },
}
GLOSSARY = {term: sentence for terms in TOPICS.values() for term, sentence in terms.items()}


def defined(run: Run, term: str) -> str:
    """Return what a term means in general, and then what this runtime adds to that."""
    return "\n".join(filter(None, (GLOSSARY.get(term), metadata(run).explain(term))))
