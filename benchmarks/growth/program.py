"""A made-up program of any size, from which the profiles of all runtimes are written."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

_CALLS_PER_FUNCTION = 4
_FUNCTIONS_PER_MODULE = 20
_LEAKING_EVERY = 50


class Call(NamedTuple):
    """A node of the call tree. Call 0 is the root, and is its own caller."""

    id: int
    caller: int
    function: int
    line: int
    weight: int

    @property
    def module(self) -> int:
        return self.function // _FUNCTIONS_PER_MODULE

    def objects(self, snapshot: int) -> int:
        """Return how many of its objects are live at a snapshot. Most calls waver, and a few leak."""
        leaked = 10 * snapshot if self.id % _LEAKING_EVERY == 1 else 0
        return self.weight + (self.id * 31 + snapshot * snapshot) % 7 + leaked


class Program:
    """A call tree whose functions grow in number with its calls. At 10,000 calls, a stack is about 20 deep."""

    def __init__(self, calls: int) -> None:
        random = Random(0)
        self.calls = [Call(id=0, caller=0, function=0, line=1, weight=1)]
        self.callees: list[list[Call]] = [[] for _ in range(calls)]
        for number in range(1, calls):
            call = Call(
                id=number,
                caller=random.randrange(number // 3, number),
                function=1 + random.randrange(number // _CALLS_PER_FUNCTION + 1),
                line=random.randrange(1, 900),
                weight=int(10 * random.paretovariate(1.5)),
            )
            self.calls.append(call)
            self.callees[call.caller].append(call)

    def stack(self, call: Call) -> Iterator[Call]:
        """Yield a call and its callers, innermost first."""
        yield call
        while call.id:
            call = self.calls[call.caller]
            yield call
