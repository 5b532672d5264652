"""The adviser for Python: how to record what each pane needs, and the next step after each finding."""

import re

from viewer.data.analysis.losses import was_stopped
from viewer.data.findings.adviser import Adviser, Question
from viewer.data.findings.leaks.witness import Witness
from viewer.data.findings.next_step import Advice
from viewer.data.findings.python.block_counts import judged_by_blocks
from viewer.data.findings.python.caches import with_cached_function
from viewer.data.findings.python.holders import with_storing_line
from viewer.data.findings.python.makers import maker_witnesses
from viewer.data.findings.python.native_memory import native_witnesses
from viewer.data.run import Run

_RECORD = "heapglass record -- python app.py"
_BY_LINE = "heapglass record --by line -- python app.py"
_FEWER_COLLECTIONS = Advice(
    "The collector runs after so many new containers, whether or not there are cycles. Once the program has started, "
    "exempt what it has loaded, and collect less often:",
    "gc.freeze(); gc.set_threshold(50_000, 20, 100)",
)
_BY_PATH = {
    r"\blru_cache\b": Advice(
        "This cache keeps every argument and result alive, and on a method also the object itself. "
        "Give it a maxsize, or keep the results in the object, as functools.cached_property does."
    ),
    r"\bTask\b": Advice(
        "A task keeps its result, or its variables while it waits. Let each one end, and then drop it:",
        "task.add_done_callback(tasks.discard)",
    ),
    r"\.__(kw)?defaults__": Advice("A default argument is made once, and shared by all calls. Make the default None."),
    r"(Error|Exception)$|\btraceback\b": Advice(
        "A kept exception keeps the variables of all its frames. Keep only its text."
    ),
    r" → (method|\S+\(\))( → |$)": Advice(
        "These are callbacks that are added and never removed. Remove each when its work is done."
    ),
}
_BY_COLLECTION = {
    # In a list of dicts it is the list that grows.
    r"^(?!.*(list|deque) → [^→]+$).*(dict|Dict|set)( → [^→]+)?$": Advice(
        "Entries are added to this collection and not removed. "
        "Delete each when it is done, or give the collection a limit. If it has one, record a longer run."
    ),
    r"(list|deque)( → [^→]+)?$": Advice(
        "Items are added to this list and not removed. Take them out again, or use a deque with a maxlen."
    ),
}
_ON_PURPOSE = "Data that is collected on purpose, to be used at the end, grows alike and is no leak."


def _advise(run: Run, question: Question) -> Advice | None:
    if question.topic != "leak_path":
        return None
    if advice := _first_that_fits(_BY_PATH, question.name):
        return advice
    advice = _first_that_fits(_BY_COLLECTION, question.name)
    # A server that had to be stopped has no end for which it could have collected.
    return Advice(f"{advice.text} {_ON_PURPOSE}") if advice and not was_stopped(run) else advice


def _first_that_fits(table: dict[str, Advice], path: str) -> Advice | None:
    return next((advice for sign, advice in table.items() if re.search(sign, path)), None)


def _review_graphs(run: Run, witness: Witness) -> Witness:
    return with_storing_line(run, with_cached_function(run, judged_by_blocks(run, witness)))


ADVISER = Adviser(
    advise=_advise,
    witnesses=[maker_witnesses, native_witnesses],
    review_graphs=_review_graphs,
    has_shallow_types=True,
    advice={
        "no_census": Advice("To see what fills the heap, let the program work for some seconds under", _RECORD),
        "no_types": Advice("A tracemalloc dump has no classes. To see them, and who holds them, run", _RECORD),
        "no_pauses": Advice("To see the collector's pauses, run", _RECORD),
        "no_tree": Advice("To see the stack of all that is live, at many times the run's time, run", _BY_LINE),
        "few_snapshots": Advice(
            "Record a longer run under the same load, or take snapshots more often with --interval."
        ),
        "few_censuses": Advice("Dump more snapshots under the same load, or run", _RECORD),
        "leak": Advice("{name} allocated it. To see who holds it, run", _RECORD),
        "peak": Advice("To lower the peak, have {name} work in smaller batches, or make it a generator."),
        "gc_share": _FEWER_COLLECTIONS,
        "long_pause": _FEWER_COLLECTIONS,
        "outside_heap": Advice(
            "An extension module or a C library holds it. Look for connections, cursors and handles that are not "
            "closed, or see its stacks with",
            "python -m memray run --native app.py",
        ),
    },
)
