"""How an importer describes its format and its runtime."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source

Topic = Literal[
    # Why a pane is empty, and what would fill it.
    "no_census",
    "no_pauses",
    "no_tree",
    "no_types",
    "no_events",
    "no_closures",
    "types_of_procedure",
    "procedures_of_type",
    "holders_of_procedure",
    # The next step after a finding.
    "leak",  # of a procedure
    "leak_type",
    "leak_holder",  # of a retainer
    "leak_band",  # of anything else in a census
    "leak_trend",  # with no census
    "gc_share",
    "long_pause",
    "census_pauses",
    "over_budget",
    "aborted",
    "small_nursery",
    "idle_gc",
    "thunk",
    "stack",
    "drag",
    "pinned",
    "heap_overhead",
    "allocator",
    "few_censuses",
]


class Advice(NamedTuple):
    """A sentence or two, and the flags or command to copy. `{name}` stands for the procedure or type at hand."""

    text: str
    flags: str | None = None

    @property
    def in_one_line(self) -> str:
        return f"{self.text} {self.flags or ''}".strip()


@dataclass(frozen=True, eq=False)
class Runtime:
    name: str
    procedure_word: str = "procedure"
    measures: Mapping[str, str] = field(default_factory=dict)  # its names for live, used and reserved memory
    advice: Mapping[Topic, Advice] = field(default_factory=dict)
    glossary: Mapping[str, str] = field(default_factory=dict)  # by a regular expression for the whole term
    siblings: Callable[[Path], Iterable[Path]] = lambda _: ()  # files that may belong to the same execution
    link: Callable[[list[Recording]], None] = lambda _: None  # joins the files, so that nothing counts twice


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    runtime: Runtime
    #: Sees the file a few megabytes at a time, as clean text, until some format says yes.
    recognise: Callable[[bytes], object]
    #: Raises `Unreadable` if there is nothing to keep; anything less is a `problem`.
    read: Callable[[Source, Recording], None]
    binary: bool = False  # then `recognise` sees the first raw bytes; such formats stand first in the list
    #: For a log that may be rotated: finds a row's time or number as group 1, which puts the parts in order.
    clock: re.Pattern[bytes] | None = None
    #: For a format that is a set of files: all of them, given one. They are read together, from any one.
    members: Callable[[Path], Iterable[Path]] = lambda _: ()
    snapshot: bool = False  # a file is one sample, so those in a folder belong together
