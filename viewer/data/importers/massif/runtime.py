"""Massif's own words, its advice, and the finding that it saw nothing."""

from collections.abc import Iterator

from viewer.data.analysis.findings.finding import Finding, showing
from viewer.data.analysis.heap import heap_peak
from viewer.data.analysis.metadata import metadata, tracks
from viewer.data.importers.massif.names import ROOT, is_library, shorten
from viewer.data.importers.massif.parser import OVERHEAD, SMALL_CALLERS, STACKS, UNATTRIBUTED
from viewer.data.importers.massif.writer import join_lone_snapshots
from viewer.data.model.runtime import Advice, Question, Runtime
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
    yield Finding("no_allocation", "", "Valgrind saw no allocation", text, advice, 1, showing())


VALGRIND = Runtime(
    "Valgrind massif",
    terms={"procedure": "function", "live": "total", "census": "detailed snapshot"},
    findings=[saw_no_allocation],
    link=join_lone_snapshots,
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
    never_records=("pauses", "allocation"),
    slows_the_program=True,
    is_library=is_library,
    placeholders=(ROOT, OVERHEAD, SMALL_CALLERS, STACKS, UNATTRIBUTED),
    shorten=shorten,
    glossary={
        r"\(allocator overhead\)": "Book-keeping and alignment: what ms_print calls extra-heap.",
        r"\(small callers\)": "Callers that each hold less than massif's --threshold.",
        "census": "The snapshots that have a tree.",
        "live": "Heap, overhead and stacks at every snapshot: the total of ms_print.",
    },
)
