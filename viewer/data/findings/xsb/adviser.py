"""The adviser for XSB: how to record what each pane needs, and the next step after each finding."""

from viewer.data import units
from viewer.data.analysis.live.heap import heap_samples
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.pauses.stops import pauses
from viewer.data.findings.adviser import Adviser, Question
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_RECORD = 'xsb -e "set_prolog_flag(gc_verbose_level,3),[prog],go,statistics,halt." >prog.gclog 2>&1'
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


ADVISER = Adviser(
    oversized_heap=4,  # It doubles when it is nearly full.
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
)
