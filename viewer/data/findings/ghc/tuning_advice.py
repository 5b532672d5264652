"""Which of GHC's collector flags to try, given those that the run has, and what each costs."""

from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.findings.adviser import Question
from viewer.data.findings.ghc.flags import RunFlags
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run

_LARGE_NURSERY = 16 << 20  # bytes; beyond it, a still larger one gains little
_USUAL_GROWTH_FACTOR = 2  # -F: how far the old generation may grow before it is collected
_NURSERY = Advice(
    "A larger nursery lets more data die before it is copied. It costs 64 MB for each capability, and makes minor "
    "pauses fewer but many times longer.",
    "+RTS -A64m",
)
_SMALLER_NURSERY = Advice(
    "A minor pause grows with what survives the nursery. A smaller one makes pauses shorter, and costs more GC time.",
    "+RTS -A4m",
)
_LESS_LIVE = "Keep less data live, or put what lasts in a compact region or an unboxed array, which is not copied."


def advise_on_tuning(run: Run, question: Question, flags: RunFlags) -> Advice | None:
    has_large_nursery = _nursery(run, flags) >= _LARGE_NURSERY
    if question.topic in ("gc_share", "small_nursery"):
        return _fewer_majors(flags) if has_large_nursery or flags.has("-H.*") else _NURSERY
    if question.topic == "long_minor_pause":
        return (
            _SMALLER_NURSERY
            if has_large_nursery
            else Advice(f"Large mutable arrays and deep stacks lengthen it. {_LESS_LIVE}")
        )
    if question.topic == "long_pause":
        return _shorter_majors(flags)
    if question.topic == "heap_overhead":
        return _smaller_heap(flags, has_large_nursery=has_large_nursery)
    if question.topic == "outside_heap":
        text = "No heap profile sees what C code or mallocBytes holds, or mapped files. To see who calls malloc, run"
        return Advice(text, "valgrind --tool=massif PROGRAM")
    if question.topic == "stack":
        text = "Look for deep recursion or a thunk chain."
        if flags.has("-xc", "-K.*"):
            return Advice(text)
        return Advice(f"{text} To stop it there with a trace, run a profiling build with", "+RTS -K1m -xc")
    return None


def _nursery(run: Run, flags: RunFlags) -> float:
    """Return its size; where no file says, the mean allocation between collections."""
    allocated, pauses = (key_metrics(run).get(key) for key in ("allocated", "pauses"))
    return (
        flags.nursery or flags.number("-A") or (allocated.value / max(pauses.value, 1) if allocated and pauses else 0)
    )


def _fewer_majors(flags: RunFlags) -> Advice:
    if flags.has("-F[0-9.]+", "-G1"):
        return Advice(f"The nursery is large already. {_LESS_LIVE}")
    text = "Keep less data live, or collect the old generation less often. The heap may then grow by another two times"
    return Advice(f"{text} its live data.", "+RTS -F4")


def _shorter_majors(flags: RunFlags) -> Advice:
    text = f"A major pause grows with live data. {_LESS_LIVE}"
    if flags.is_nonmoving or flags.has("-c[0-9]*", "-G1", "-w") or flags.is_before(8, 10):
        return Advice(text)
    conditions = ["build with -threaded"] * (not flags.is_threaded) + ["leave out -h"] * flags.has("-h.*")
    needs = f" For that, {', '.join(conditions)} and run with" if conditions else ""
    return Advice(
        "A major pause grows with live data. The non-moving collector does that work beside the program, at a cost in "
        f"CPU time and memory.{needs}",
        "+RTS -xn",
    )


def _smaller_heap(flags: RunFlags, *, has_large_nursery: bool) -> Advice:
    if has_large_nursery:
        return Advice("Each capability has a nursery of its own. A smaller one costs more GC time.", "+RTS -A4m")
    if flags.is_nonmoving:
        return Advice("The non-moving collector never compacts. The copying one needs less room, with longer pauses.")
    new = [] if flags.has("-c[0-9]*", "-G1") else ["-c"]
    new += ["-F1.5"] * ((flags.number("-F") or _USUAL_GROWTH_FACTOR) > 1.5)
    if not new:
        return Advice(
            "The heap is compacted already. Look for pinned data, such as small ByteStrings, that keeps blocks."
        )
    text = (
        "Copying needs up to three times the live size. These flags need less, and cost longer and more major pauses."
    )
    return Advice(text, " ".join(["+RTS", *new]))
