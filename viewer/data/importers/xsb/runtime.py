"""XSB's own words, and the flags that answer each question."""

from viewer.data import units
from viewer.data.analysis.heap import heap_samples
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.pauses import pauses
from viewer.data.model.runtime import Advice, Question, Runtime
from viewer.data.model.timeline import name_tracks_by_file
from viewer.data.run import Run

_RECORD = 'xsb -e "set_prolog_flag(gc_verbose_level,3),[prog],go,statistics,halt." >gc.log 2>&1'
_HOLDERS = "Look for an accumulator that is never emptied, or a choice point that a cut would remove."

_LARGE_HEAP = 65536 << 10  # bytes, as advised below


def _advise(run: Run, question: Question) -> Advice | None:
    """Leave out a collector or a heap size that the log shows the run to have."""
    track = main_track(run)
    if not (track and track.pauses):
        return None
    if question.topic == "long_pause" and pauses(run, track.id).text("collector", track.pauses - 1) == "copying":
        return Advice(
            "A pause grows with the live cells, and levels 2 and 3 add their counting to it. Keep fewer alive."
        )
    first_size = heap_samples(run, track.id, "reserved").sizes[:1].sum()
    if question.topic in ("gc_share", "aborted") and units.in_bytes(first_size, track.size_unit) >= _LARGE_HEAP / 2:
        return Advice(f"The heap starts large already, so keep fewer cells alive. {_HOLDERS}")
    return None


XSB = Runtime(
    "XSB",
    terms={"procedure": "predicate"},
    phase_colours={"mark": 0, "slide": 1, "copy": 2},
    plotted_topics=("Stack sizes", "Survival by generation", "Choice points"),
    oversized_heap=4,  # It doubles when it is nearly full.
    link=name_tracks_by_file,
    advise=_advise,
    advice={
        "few_censuses": Advice(
            "Each collection takes one. A smaller heap makes more; its size is in KiB.", "xsb -m 512"
        ),
        "no_census": Advice("An XSB built with -DGC_PROFILE counts cells by tag from level 2 on.", _RECORD),
        "no_pauses": Advice("An XSB built with -DGC_PROFILE logs each collection from level 1 on.", _RECORD),
        "no_tree": Advice("XSB never records which predicate allocates or holds a cell."),
        "no_types": Advice("An XSB built with -DGC_PROFILE counts cells by tag from level 2 on.", _RECORD),
        "no_events": Advice("XSB's log has no clock and no events, only the order of its collections."),
        "types_of_procedure": Advice("XSB never records which predicate makes a cell."),
        "procedures_of_type": Advice("XSB never records which predicate makes a cell."),
        "leak_type": Advice(f"Live {{name}} cells pile up, which data still in use does too. {_HOLDERS}"),
        "leak_band": Advice(_HOLDERS),
        "leak_trend": Advice(f"{_HOLDERS} To see which cells grow, run with", _RECORD),
        "gc_share": Advice(
            "Collect less often with a larger heap, which costs that much memory; the size is in KiB.", "xsb -m 65536"
        ),
        "long_pause": Advice(
            "A pause grows with the live cells, and levels 2 and 3 add their counting to it. Another collector may be "
            "quicker, and needs room for them twice.",
            "xsb -g copying",
        ),
        "aborted": Advice(
            "Over 90% of the heap was live, so XSB marked it for nothing. Start with a larger heap (in KiB).",
            "xsb -m 65536",
        ),
        "stack": Advice("Look for recursion that is not a last call, or that leaves choice points behind."),
        "heap_overhead": Advice("The heap doubles when it is nearly full. Set its first size in KiB.", "xsb -m 8192"),
    },
    glossary={
        r"variable": "An unbound variable: a cell that points to itself.",
        r"reference": "A bound variable: a cell that points to another cell of the heap.",
        r"atom": "A cell that names an atom. The text lies in the atom table, outside the heap.",
        r"integer": "A small integer. XSB 5 also builds floats from these.",
        r"float": "A float that fits one cell. XSB 5 boxes floats as structures instead.",
        r"list": "A pointer to a list pair. The head and the tail count under their own tags.",
        r"structure": "A pointer to a compound term. Its arguments count under their own tags.",
        r"functor": "The first cell of a compound term, which gives its name and arity.",
        r"attributed variable": "A variable with constraints attached.",
        r"cells?": "A machine word of 4 or 8 bytes. The log does not say which.",
        r"census": "The cells that a collection marked as live, by tag. Tables lie outside the heap.",
        r"live": "The cells that a collection marked as reachable.",
        r"used": "The heap before a collection, garbage included. XSB collects when it is full, so this is capacity.",
        r"reserved": "The area that the heap shares with the local stack, less that stack.",
        r"allocated": "The heap's growth between collections. A lower bound, since backtracking frees cells unseen.",
        r"aborted": "Over 90% of the heap was live, so XSB quit after marking. It prints no time for this.",
        r"Mark": "Finding the live cells.",
        r"Slide": "Moving the live cells together, in their order.",
        r"Copy": "Copying the live cells to a new space and back.",
        r"sliding": "The collector that compacts in place, and visits the whole heap.",
        r"indirection": "The default collector. It slides only the live cells while they are under 20% of the heap.",
        r"copying": "The collector that copies live cells. It needs room for them twice.",
        r"other GC time": "In XSB's total but in no pause: sweeps of the atom table, and marking that was aborted.",
        r"chain\[\d+\]": "Live references that need this many more hops to reach their value.",
        r"current generation": "The heap above the newest choice point.",
        r"deep generations": "The heap below the newest choice point, which backtracking may still need.",
        r"whole heap": "The share of all cells that the collection marked.",
        r"local stack": "The environments of clauses that have not finished.",
        r"choice-point stack": "The alternatives that backtracking can still try.",
        r"frozen choice points": "Choice points that tabling has suspended. XSB prints this, but never counts it.",
        r"early-reset .*": "Cells freed by undoing bindings early. Usual builds leave that out, and print 0.",
        r"references from the local stack": "Variables of unfinished clauses that point into the heap.",
        r"trail": "The bindings that backtracking must undo.",
        r"permanent space": "Code, atoms and asserted clauses.",
        r"glob/loc space": "The heap and the local stack.",
        r"trail/cp space": "The trail and the choice-point stack.",
        r"SLG .*": "Memory for tabling, outside the heap.",
    },
)
