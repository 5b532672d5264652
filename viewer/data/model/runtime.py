"""What a runtime brings beside its formats: its words, its advice, its own findings, and how its files join."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from viewer.data.model.recording import Recording

if TYPE_CHECKING:
    from viewer.data.analysis.census import Census
    from viewer.data.analysis.findings.finding import Finding, Rule
    from viewer.data.run import Run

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
    "leak_type",
    "leak_holder",  # in a census of holders
    "leak_band",  # of anything else in a census
    "leak_trend",  # with no census
    "leak_path",  # in heap snapshots; the name is the path from the roots to the items that pile up
    "few_censuses",
    "finer_census",  # than a sampled one
    "few_snapshots",
    "peak",  # that is no leak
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


class Question(NamedTuple):
    topic: Topic
    name: str  # of the procedure, type or band at hand, if there is one
    census: "Census | None"  # that has it


@dataclass(frozen=True, eq=False)
class Runtime:
    name: str
    #: Its names for a `procedure` with its `entries` and `cells`, a `census`, a band's `subtype`, a `processor`, and
    #: the heap's `live`, `used` and `reserved` memory; also for the `scope` of a pause, and what is `live after` it.
    terms: Mapping[str, str] = field(default_factory=dict)
    plurals: Mapping[str, str] = field(default_factory=dict)  # of those of its breakdowns that take no s
    short_names: Mapping[str, str] = field(default_factory=dict)  # of breakdowns, for a button
    glossary: Mapping[str, str] = field(default_factory=dict)  # by a regular expression for the whole term
    phase_colours: Mapping[str, int] = field(default_factory=dict)  # places in the pauses' palette, by lower-case name
    plotted_topics: Sequence[str] = ()  # of counters, which get a track each where there is room
    event_topics: Collection[str] = ()  # of counters whose readings are separate events, and so are drawn as bars
    advice: Mapping[Topic, Advice] = field(default_factory=dict)
    #: Answers in place of `advice` where the run's flags or version matter, and else returns None.
    advise: Callable[["Run", Question], Advice | None] = lambda run, question: None
    never_records: Collection[str] = ()  # such as "pauses", so that their absence is no gap
    findings: Sequence["Rule"] = ()  # beside the rules that hold for every runtime
    #: Rewords the leak suspects, strongest first, where its files know more of them than a census does.
    name_suspects: Callable[["Run", list["Finding"]], list["Finding"]] = lambda run, suspects: suspects
    slows_the_program: bool = False  # Its profiler takes most of the run, so times say little of the code.
    lazy: bool = False  # It evaluates lazily, so memory that builds up and then drains is a leak suspect too.
    #: Whether a procedure of this name and module is a wrapper or library routine, which findings charge to its caller.
    is_library: Callable[[str, str | None], bool] = lambda name, module: False
    placeholders: Collection[str] = ()  # names that stand for no code or type, which a finding never blames
    shorten: Callable[[str], str] = lambda name: name  # for the eye; tooltips, SQL, JSON and CSV keep the whole name
    oversized_heap: float | None = None  # how many times its live data a heap must be to stand out
    usual_outside_heap: float = 0  # bytes that its process takes beside the heap, whatever the program
    #: Finds a source file under some folders, if its name in the profile is no path.
    locate_source: Callable[[str, Sequence[Path]], Path | None] | None = None
    example_queries: Mapping[str, str] = field(default_factory=dict)  # for the SQL console, by title
    siblings: Callable[[Path], Iterable[Path]] = lambda _: ()  # files that may belong to the same execution
    #: Picks among a folder's other files those that its linker can tell by their contents. It is given the run's own
    #: files and the others, each with the name of its format.
    possible_parts: Callable[[Mapping[Path, str], Mapping[Path, str]], list[Path]] = lambda own, others: []
    link: Callable[[list[Recording[Any]]], None] = lambda _: None  # joins the files, so that nothing counts twice
