"""The call graph with its cycles collapsed, and each caller's total costs, by mprof's rules."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from viewer.data.arrays import Array


class CallGraph:
    """An acyclic graph of the procedures, numbered from 0, and then one vertex for each cycle.

    A call into a cycle goes to the cycle's vertex, which holds all of each member. Calls inside it are dropped.
    """

    def __init__(self, size: int, calls: Mapping[tuple[int, int], int]) -> None:
        callees: list[list[int]] = [[] for _ in range(size)]
        for (caller, callee), count in calls.items():
            if count:
                callees[caller].append(callee)
        self.cycles: list[list[int]] = []
        #: Callees come before their callers.
        self.order: list[int] = []
        entrance = list(range(size))
        for members in _strong_components(callees):
            self.order += members
            if len(members) > 1:
                self.order.append(size + len(self.cycles))
                self.cycles.append(sorted(members))
                for member in members:
                    entrance[member] = self.order[-1]

        calls_across_cycles: Counter[tuple[int, int]] = Counter()
        received: Counter[int] = Counter()
        for (caller, callee), count in calls.items():
            if count and entrance[caller] != entrance[callee]:
                calls_across_cycles[caller, entrance[callee]] += count
                received[entrance[callee]] += count
        #: For each vertex, its callees and its share of each one's calls.
        self.shares: list[list[tuple[int, float]]] = [[] for _ in range(size)]
        self.shares += [[(member, 1.0) for member in members] for members in self.cycles]
        for (caller, callee), count in sorted(calls_across_cycles.items()):
            self.shares[caller].append((callee, count / received[callee]))
        self.roots = sorted(set(entrance) - set(received))

    def totals(self, self_costs: Array) -> Array:
        """Return the cost of each vertex with its callees, given each procedure's self cost."""
        total = self_costs.tolist() + [0.0] * len(self.cycles)
        for vertex in self.order:
            total[vertex] += sum(total[callee] * share for callee, share in self.shares[vertex])
        return np.array(total)


def _strong_components(callees: Sequence[Sequence[int]]) -> list[list[int]]:
    """Return the strongly connected components (Tarjan), without recursion: call chains can be very deep."""
    unseen, finished = -1, len(callees)
    low = [unseen] * len(callees)  # the lowest place in `waiting` that a vertex reaches
    waiting: list[int] = []
    components = []
    for start in range(len(callees)):
        if low[start] != unseen:
            continue
        low[start] = 0
        waiting.append(start)
        path = [(start, 0, iter(callees[start]))]
        while path:
            vertex, place, remaining = path[-1]
            for callee in remaining:
                if low[callee] == unseen:
                    low[callee] = len(waiting)
                    waiting.append(callee)
                    path.append((callee, low[callee], iter(callees[callee])))
                    break
                low[vertex] = min(low[vertex], low[callee])
            else:
                path.pop()
                if low[vertex] == place:
                    components.append(waiting[place:])
                    del waiting[place:]
                    for member in components[-1]:
                        low[member] = finished
                else:
                    low[path[-1][0]] = min(low[path[-1][0]], low[vertex])
    return components
