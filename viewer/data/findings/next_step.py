"""What a user is told to do or record next, and the topics on which a runtime is asked for that."""

from typing import Literal, NamedTuple

#: The questions that every runtime is asked. It answers those that it can.
Topic = Literal[
    # Why a pane is empty, and what would fill it.
    "no_census",
    "no_pauses",
    "no_time",  # Only a runtime that has more to say of it than of pauses answers this.
    "no_tree",
    "no_types",
    "no_events",
    "no_closures",
    "no_threads",
    "no_counters",
    "types_of_procedure",
    "procedures_of_type",
    "holders_of_procedure",
    # The next step after a finding.
    "leak",  # of a procedure
    "never_freed",  # a leak of a procedure that outlasts the teardown
    "freed_at_exit",  # and one that the teardown frees
    "leak_type",
    "leak_holder",  # in a census of holders
    "leak_band",  # of anything else in a census
    "leak_trend",  # with no census
    "leak_path",  # in heap snapshots; the name is the path from the roots to the items that pile up
    "few_censuses",
    "finer_census",  # than a sampled one
    "few_snapshots",
    "peak",  # that is no leak
    "out_of_memory",
    "full_heap",  # so that full collections are futile
    "stalls",
    "gc_share",
    "long_pause",
    "long_minor_pause",
    "aborted",
    "small_nursery",
    "stack",
    "heap_overhead",
    "outside_heap",
    "allocator",
]


class Advice(NamedTuple):
    """A sentence or two, and the flags or command to copy. In a runtime's table, `{name}` stands for the subject."""

    text: str
    flags: str | None = None

    @property
    def in_one_line(self) -> str:
        return f"{self.text} {self.flags or ''}".strip()
