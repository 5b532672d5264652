"""The made-up program as the JVM, Go, V8, massif and SpiderMonkey would profile it."""

import json
from collections.abc import Iterator
from typing import Any

from benchmarks.growth.program import Call, Program

_OBJECT_BYTES = 48
_GOROUTINES_PER_STACK = 5


def class_histograms(calls: int, snapshots: int = 1) -> Iterator[str]:
    program = Program(calls)
    for snapshot in range(snapshots):
        rows = sorted(((call.objects(snapshot), call.module, call.id) for call in program.calls), reverse=True)
        yield " num     #instances         #bytes  class name (module)\n" + "-" * 55 + "\n"
        for rank, (objects, module, name) in enumerate(rows, 1):
            yield f"{rank:4}: {objects:13} {objects * _OBJECT_BYTES:14}  com.shop.part{module}.Class{name}\n"
        total = sum(objects for objects, _, _ in rows)
        yield f"Total {total:13} {total * _OBJECT_BYTES:14}\n"


def spidermonkey_censuses(calls: int, snapshots: int = 1) -> Iterator[str]:
    program = Program(calls)
    for snapshot in range(snapshots):
        counts = {f"Class{call.id}": call.objects(snapshot) for call in program.calls}
        objects = {name: {"count": count, "bytes": count * _OBJECT_BYTES} for name, count in counts.items()}
        yield json.dumps({"objects": objects, "strings": {"count": 310, "bytes": 9920}}, indent=1) + "\n"


def go_heap_text(calls: int, snapshots: int = 1) -> Iterator[str]:
    program = Program(calls)
    for snapshot in range(snapshots):
        live = [call.objects(snapshot) for call in program.calls]
        allocated = [call.weight + 20 * (snapshot + 1) for call in program.calls]
        yield f"heap profile: {_go_counts(sum(live), sum(allocated))} @ heap/1048576\n"
        for call in program.calls:
            yield _go_record(_go_counts(live[call.id], allocated[call.id]), list(program.stack(call)))
        yield f"# runtime.MemStats\n# LastGC = {1_800_000_000 + 30 * snapshot}000000000\n# MaxRSS = 90000000\n"


def goroutine_counts(calls: int, snapshots: int = 1) -> Iterator[str]:
    program = Program(calls)
    for snapshot in range(snapshots):
        yield f"goroutine profile: total {sum(call.objects(snapshot) for call in program.calls)}\n"
        for call in program.calls:
            yield _go_record(str(call.objects(snapshot)), list(program.stack(call)))


def goroutine_dump(calls: int) -> Iterator[str]:
    program = Program(calls)
    for number in range(calls * _GOROUTINES_PER_STACK):
        yield f"goroutine {number + 2} [chan receive, {number % 7 + 1} minutes]:\n"
        for call in program.stack(program.calls[number % calls]):
            yield f"{_go_function(call)}(0xc{number * 64:09x})\n\t{_go_place(call)} +0x1b\n"
        yield "created by main.serve in goroutine 1\n\texample.com/shop/main.go:15 +0x6f\n\n"


def _go_counts(live: int, allocated: int) -> str:
    return f"{live}: {live * _OBJECT_BYTES} [{allocated}: {allocated * _OBJECT_BYTES}]"


def _go_record(counts: str, stack: list[Call]) -> str:
    addresses = " ".join(f"{_address(call):#x}" for call in stack)
    frames = "".join(f"#\t{_address(call):#x}\t{_go_function(call)}+0x6b\t{_go_place(call)}\n" for call in stack)
    return f"{counts} @ {addresses}\n{frames}\n"


def _go_function(call: Call) -> str:
    return f"example.com/shop/part{call.module}.step{call.function}" if call.id else "main.main"


def _go_place(call: Call) -> str:
    return f"example.com/shop/part{call.module}/part.go:{call.line}"


def _address(call: Call) -> int:
    return 0x400000 + 1024 * call.function + call.line


def v8_heap_profile(calls: int) -> str:
    program = Program(calls)

    def node(call: Call) -> dict[str, Any]:
        frame = {
            "functionName": f"step{call.function}" if call.id else "(root)",
            "scriptId": str(call.module),
            "url": f"file:///shop/part{call.module}.js" if call.id else "",
            "lineNumber": call.function % 900,
            "columnNumber": 14,
        }
        children = [node(callee) for callee in program.callees[call.id]]
        size = 0 if children else call.weight << 16
        return {"callFrame": frame, "selfSize": size, "id": call.id + 1, "children": children}

    leaves = [call for call in program.calls if not program.callees[call.id]]
    samples = [{"size": call.weight << 16, "nodeId": call.id + 1, "ordinal": call.id} for call in leaves]
    return json.dumps({"head": node(program.calls[0]), "samples": samples}, separators=(",", ":"))


def massif(calls: int, snapshots: int = 10) -> Iterator[str]:
    """Yield detailed snapshots. Massif's tree leads from the allocator to its callers."""
    program = Program(calls)
    yield "desc: --threshold=0 --detailed-freq=1\ncmd: ./shop\ntime_unit: ms\n"
    for snapshot in range(snapshots):
        sizes = [0 if program.callees[call.id] else call.objects(snapshot) * _OBJECT_BYTES for call in program.calls]
        for call in reversed(program.calls[1:]):
            sizes[call.caller] += sizes[call.id]
        yield f"#-----------\nsnapshot={snapshot}\n#-----------\ntime={1000 * snapshot}\nmem_heap_B={sizes[0]}\n"
        yield "mem_heap_extra_B=800\nmem_stacks_B=0\nheap_tree=detailed\n"
        waiting = [(program.calls[0], 0)]
        while waiting:
            call, depth = waiting.pop()
            frame = f"0x{_address(call):X}: step{call.function} (part{call.module}.c:{call.line})"
            text = frame if call.id else "(heap allocation functions) malloc/new/new[], --alloc-fns, etc."
            yield f"{' ' * depth}n{len(program.callees[call.id])}: {sizes[call.id]} {text}\n"
            waiting += [(child, depth + 1) for child in program.callees[call.id]]
