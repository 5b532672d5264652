"""The adviser for heaptrack: what it cannot see, and the next step after each finding."""

from viewer.data.findings.adviser import Adviser
from viewer.data.findings.heaptrack.left_at_exit import left_at_exit
from viewer.data.findings.heaptrack.mapped_memory import allocator_of_its_own, growth_beside_malloc
from viewer.data.findings.heaptrack.temporaries import many_temporaries
from viewer.data.findings.native import runtime_with_its_own_heap
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run


def _blind_spot(run: Run) -> tuple[str, Advice] | None:
    if not (runtime := runtime_with_its_own_heap(run)):
        return allocator_of_its_own(run)
    why = f"heaptrack sees only malloc, and {runtime} keeps its objects in a heap of its own."
    return why, Advice(f"Use a profiler for {runtime}.")


ADVISER = Adviser(
    rules=[left_at_exit, many_temporaries],
    witnesses=[growth_beside_malloc],
    blind_spot=_blind_spot,
    advice={
        "no_pauses": Advice("heaptrack measures programs that free their own memory, so there are no pauses."),
        "no_types": Advice("heaptrack records who allocated a block, never its type."),
        "few_censuses": Advice("heaptrack reads the clock every 10 ms, so give the program a second's work or more."),
        "peak": Advice("To lower the peak, free what {name} allocates sooner, or have it work in smaller batches."),
        "allocator": Advice("Have {name} reuse its buffers, or reserve their full size at once."),
        "leak": Advice("See who should free what {name} allocates. A run to the exit shows whether anything does."),
        "never_freed": Advice(
            "Look for a way out of {name}, or of its callers, that skips the release. "
            "To see whether the blocks are lost or still held, use",
            "valgrind --leak-check=full --show-leak-kinds=all",
        ),
        "freed_at_exit": Advice(
            "Something still owns it, so a leak checker will not see it. "
            "Look for a container that {name} adds to, and that nothing removes from."
        ),
    },
    slows_the_program=True,
)
