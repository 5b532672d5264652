"""The made-up program as Mercury would profile it. Each call is a procedure of its own, and some have two callers."""

from collections import Counter
from collections.abc import Iterator

from benchmarks.growth.program import Call, Program

_CELL_WORDS = 4
_SHARED_EVERY = 3
_GROUPS = 25
_FIRST_SITE = 10  # The runtime has those before it.


def prof_set(calls: int, snapshots: int = 4) -> dict[str, str]:
    program = Program(calls)
    addresses = [94_355_123_909_248 + 256 * call.id for call in program.calls]
    pairs = _pairs(program)
    cells = [f"{addresses[call.id]} {call.weight}\n" for call in program.calls]
    words = [f"{addresses[call.id]} {call.weight * _CELL_WORDS}\n" for call in program.calls]
    return {
        "Prof.Decl": "".join(f"{addresses[call.id]}\t{_label(call)}\n" for call in program.calls),
        "Prof.CallPair": "".join(
            f"{addresses[caller]} {addresses[callee]} {n}\n" for (caller, callee), n in pairs.items()
        ),
        "Prof.MemoryCells": "memory-cells 0.001000 kilocells\n" + "".join(cells),
        "Prof.MemoryWords": "memory-words 0.001000 kilowords\n" + "".join(words),
        "Prof.Snapshots": "".join(_recorded_snapshots(program, snapshots)),
    }


def _recorded_snapshots(program: Program, snapshots: int) -> Iterator[str]:
    for snapshot in range(1, snapshots + 1):
        yield f"start [{snapshot}] batch {snapshot}\n"
        for call in program.calls:
            cells = call.objects(snapshot)
            yield f"{_FIRST_SITE + call.id} {cells} {cells * _CELL_WORDS}\n"
        yield f"end [{snapshot}] batch {snapshot}\n"
    yield "size_map 2 2 4 4 6 6 8 8 10 10\n"
    for call in program.calls:
        yield f"{_FIRST_SITE + call.id}\t{_label(call)}\tpart{call.module}.m\t{call.line}\t{_type(call)}\t2\n"


def mprof_report(calls: int) -> Iterator[str]:
    """Yield the report of `mprof -c -m`, with zeros for the figures that heapglass computes itself."""
    program = Program(calls)
    names = [f"{_predicate(call)} [{call.id + 1}]" for call in program.calls]
    above, below = [list[str]() for _ in names], [list[str]() for _ in names]
    received = Counter[int]()
    pairs = _pairs(program)
    for (_, callee), count in pairs.items():
        received[callee] += count
    for (caller, callee), count in pairs.items():
        figures = f"{0:20.2f} {0:11.2f} {count:7}/{received[callee]:<11}"
        above[callee].append(f"{figures} {names[caller]}\n")
        below[caller].append(f"{figures} {names[callee]}\n")
    yield "*** profiling memory-words ***\n\ncall graph profile:\n"
    for call in program.calls:
        yield from above[call.id]
        yield f"[{call.id + 1}] {0:8.1f} {call.weight:7.2f} {0:11.2f} {received[call.id]:7}         {names[call.id]}\n"
        yield from below[call.id]
        yield "-" * 47 + "\n"
    yield "flat profile:\n"
    running = 0
    for call in program.calls:
        running += call.weight
        yield f"  0.0 {running:10.2f} {call.weight:8.2f} {received[call.id]:8}     0.00     0.00 {names[call.id]}\n"
    yield "\nalphabetic listing:\n"


def mprof_snapshots(calls: int, snapshots: int) -> Iterator[str]:
    """Yield the report of `mprof -s`, in which a few procedures have all the sites."""
    program = Program(calls)
    groups = [program.calls[first::_GROUPS] for first in range(_GROUPS)]
    for snapshot in range(1, snapshots + 1):
        total, running = sum(call.objects(snapshot) for call in program.calls), 0
        yield f"------ [{snapshot}] batch {snapshot} ------\n"
        yield "   cells            words         cumul  procedure / type (location)\n"
        yield f"{total:8} {total * _CELL_WORDS:16}                total\n"
        for group in groups:
            cells = sum(call.objects(snapshot) for call in group)
            running += cells
            yield f"\n*{_shares(cells, total)} {running / total:6.1%}  {_predicate(group[0])}\n"
            for call in group:
                place = f"part{group[0].module}.m:{call.line}"
                yield f" {_shares(call.objects(snapshot), total)}         {_type(call)} ({place})\n"


def _pairs(program: Program) -> Counter[tuple[int, int]]:
    """Return how often each caller calls each callee."""
    pairs = Counter[tuple[int, int]]()
    for call in program.calls[1:]:
        pairs[call.caller, call.id] += call.weight
        if call.id % _SHARED_EVERY == 0:
            pairs[call.function, call.id] += call.line
    return pairs


def _shares(cells: int, total: int) -> str:
    return f"{cells:7}/{cells / total:6.1%} {cells * _CELL_WORDS:9}/{cells / total:6.1%}"


def _label(call: Call) -> str:
    return f"mercury__part{call.module}__step{call.id}_3_0" if call.id else "mercury__main_2_0"


def _predicate(call: Call) -> str:
    return f"<predicate `part{call.module}.step{call.id}/3' mode 0>" if call.id else "<predicate `main/2' mode 0>"


def _type(call: Call) -> str:
    return f"part{call.module}.item{call.function}/0"
