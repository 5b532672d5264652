"""The adviser for Valgrind's massif: how to record what each pane needs, and the next step after each finding."""

from collections.abc import Iterator

from viewer.data.analysis.live.heap import heap_peak
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.findings.adviser import Adviser, Question
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.native import runtime_with_its_own_heap
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_MASSIF = "valgrind --tool=massif"
_PAGES = "--pages-as-heap=yes"


def _flags(run: Run) -> list[str]:
    return metadata(run).values.get("flags", "").split()


def _advise(run: Run, question: Question) -> Advice | None:
    if question.topic == "leak" and _PAGES in _flags(run):
        return Advice(f"These are pages, not blocks. To find the blocks, link dynamically and leave out {_PAGES}.")
    if question.topic not in ("no_census", "no_tree", "few_censuses"):
        return None
    if empty := next(saw_no_allocation(run), None):
        return empty.next_step
    if "--detailed-freq=1" in _flags(run):
        return Advice("Massif takes snapshots only as the program allocates, so give the program more work.")
    command = " ".join([_MASSIF, *([_PAGES] if _PAGES in _flags(run) else []), "--detailed-freq=1"])
    return Advice("For a tree in every snapshot, in a file about ten times the size, run", command)


def _blind_spot(run: Run) -> tuple[str, Advice] | None:
    """Return why massif cannot judge the program, if that is a runtime whose objects malloc never sees."""
    if _PAGES in _flags(run) or not (runtime := runtime_with_its_own_heap(run)):
        return None
    why = f"Massif sees only malloc, and {runtime} keeps its objects in a heap of its own."
    return why, Advice(f"Use a profiler for {runtime}, or count whole pages, with", f"{_MASSIF} {_PAGES}")


def saw_no_allocation(run: Run) -> Iterator[Finding]:
    """Every snapshot is empty, as it is when Valgrind cannot put its own malloc in place of the program's."""
    peaks = [heap_peak(run, track, "live") for track in tracks(run).values()]
    if any(peak and peak.value for peak in peaks):
        return
    text = "Every snapshot is empty. Valgrind cannot see the allocator of a statically linked program, "
    text += "nor one that the program brings itself."
    advice = Advice("Link the program dynamically, with the C library's malloc.")
    if _PAGES not in _flags(run):
        lead = "Link it dynamically. Or count whole pages, which takes in code and stacks too, with"
        advice = Advice(lead, f"{_MASSIF} {_PAGES}")
    yield Finding(
        kind="no_allocation",
        subject="",
        title="Valgrind saw no allocation",
        text=text,
        next_step=advice,
        evidence=showing(),
    )


ADVISER = Adviser(
    rules=[saw_no_allocation],
    blind_spot=_blind_spot,
    advise=_advise,
    advice={
        "no_pauses": Advice("Massif measures programs that free their own memory, so there are no pauses."),
        "no_types": Advice("Massif records who allocated a block, never its type."),
        "peak": Advice("To lower the peak, free what {name} allocates sooner, or have it work in smaller batches."),
        "leak": Advice(
            "To see whether these blocks are lost or still held, in a run some 20 times slower than usual, use",
            "valgrind --leak-check=full --show-leak-kinds=all",
        ),
    },
    slows_the_program=True,
)
