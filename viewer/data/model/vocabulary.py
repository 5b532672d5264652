"""A runtime's words and names."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from viewer.data.model.causes import Cause
from viewer.data.model.own_code import OwnCodeRules
from viewer.data.model.store import CounterKind


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """What a runtime calls things, and what its names mean. It needs no run to say so."""

    #: Its names for a `procedure` with its `entries` and `cells`, a `census`, a band's `subtype`, a `processor`, and
    #: the heap's `live`, `used` and `reserved` memory; also for the `scope` of a pause, and what is `live after` it.
    terms: Mapping[str, str] = field(default_factory=dict)
    plurals: Mapping[str, str] = field(default_factory=dict)  # of those of its breakdowns that take no s
    short_names: Mapping[str, str] = field(default_factory=dict)  # of breakdowns, for a button
    pause_kinds: Mapping[str, str] = field(default_factory=dict)  # its words for those kinds that it names otherwise
    glossary: Mapping[str, str] = field(default_factory=dict)  # by a regular expression for the whole term
    phase_colours: Mapping[str, int] = field(default_factory=dict)  # places in the pauses' palette, by lower-case name
    plotted_topics: Sequence[str] = ()  # of counters, which get a track each where there is room
    event_topics: Collection[str] = ()  # of counters whose readings are separate events, and so are drawn as bars
    stall_counter: CounterKind | None = None  # whose track shows the stalls
    #: What the reason of a pause comes down to. A pause with no reason is asked about as "".
    cause_of: Callable[[str], Cause] = lambda reason: Cause.OTHER
    memory_error: str | None = None  # a regular expression that finds the markers which say that memory ran out
    never_records: Collection[str] = ()  # such as "pauses", so that their absence is no gap
    own_code: OwnCodeRules = field(default_factory=OwnCodeRules)
    synthetic_names: Collection[str] = ()  # names that stand for no code or type, which a finding never blames
    glue_packages: tuple[str, ...] = ()  # whose routines only pass a call on, so that no finding names them
    array_collections: Collection[str] = ()  # the types that keep all their elements in an array that they refer to
    shorten: Callable[[str], str] = lambda name: name  # for the eye; tooltips, SQL, JSON and CSV keep the whole name
    #: Finds a source file under some folders, if its name in the profile is no path.
    locate_source: Callable[[str, Sequence[Path]], Path | None] | None = None
    paths_start_at_package: bool = False  # A source's path starts where the compiler ran, which is not recorded.
    example_queries: Mapping[str, str] = field(default_factory=dict)  # for the SQL console, by title
