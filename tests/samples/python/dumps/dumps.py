"""Wrote heap-1.tracemalloc to heap-6.tracemalloc."""

import json
import tracemalloc

tracemalloc.start(5)
kept = []


class Reader:
    def remember(self, number):
        kept.append(json.loads(json.dumps(str(number) * 500_000)))


for number in range(1, 7):
    Reader().remember(number)
    tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(False, tracemalloc.__file__)]).dump(
        f"heap-{number}.tracemalloc"
    )
