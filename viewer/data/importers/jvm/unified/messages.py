"""What each message of a unified log means. It is classified by its template, which has a mark for each number."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from viewer.data.importers.jvm.causes import HEAP_ERROR
from viewer.data.reading.marked_text import NUMBER
from viewer.data.reading.text import decode
from viewer.data.units import BINARY_FACTORS


class MessageRole(Enum):
    """What a line of the unified log tells."""

    COLLECTOR = auto()
    SETTING = auto()
    PAUSE = auto()
    PAUSE_START = auto()
    DAMAGED_PAUSE = auto()
    DAMAGED = auto()
    DROPPED = auto()
    G1_PHASE = auto()
    FULL_PHASE = auto()
    POOL = auto()
    REGIONS = auto()
    CPU = auto()
    EVACUATION_FAILURE = auto()
    PROMOTION_FAILURE = auto()
    TRIGGER = auto()
    CYCLE = auto()
    CONCURRENT_PHASE = auto()
    ZGC_ROW = auto()
    ZGC_EDEN = auto()
    STALL = auto()
    PACING = auto()
    CYCLE_STATISTICS = auto()
    SAFEPOINT = auto()
    SAFEPOINT_NAME = auto()
    HISTOGRAM = auto()
    EXIT = auto()
    HEAP_SUMMARY = auto()
    MEMORY_ERROR = auto()
    OTHER = auto()


@dataclass(frozen=True, eq=False)
class Message:
    """The meaning of one template, which all lines that differ only in their numbers share."""

    role: MessageRole
    words: dict[str, str] = field(default_factory=dict)
    #: For each named number: its position among the message's numbers, and the factor to bytes or seconds.
    numbers: dict[str, tuple[int, float]] = field(default_factory=dict)
    collector: str | None = None  # the only one that writes such a message

    @property
    def name(self) -> str:
        return self.words.get("name", "")


_UNITS = BINARY_FACTORS | {"s": 1, " seconds": 1, "ms": 1e-3, " ns": 1e-9}
_UNITS[" of \x00 ms"] = 1e-3  # as in `367 of 2356 ms`
_NUMBER_WITH_UNIT = rf"\x00(?:{'|'.join(sorted(_UNITS, key=len, reverse=True))})"
_CHANGE = r"{before}->{after}\({capacity}\)"
_ZGC_CHANGE = r"{before}\(#%\)->{after}\(#%\)"
_GENERATION = r"(?:(?P<generation>[YyO]): )?"
_G1_PHASES = r"(?:Pre |Post )?Evacuate (?:Optional )?Collection Set|Merge (?:Optional )?Heap Roots|Other"
_PARALLEL_PHASES = r"(?:Marking|Summary|Compaction) Phase|Adjust (?:Roots|Pointers)|Forward|(?:Pre|Post) Compact"

#: In these patterns, `{name}` is a number with its unit, and `#` a number that is not kept. The first match counts.
_OF_A_COLLECTION = [
    (MessageRole.PAUSE, _GENERATION + r"Pause (?P<name>[^#]+?)(?: " + _CHANGE + r")? {duration}(?<=ms)"),
    (MessageRole.PAUSE_START, _GENERATION + r"Pause [^#]+(?: \(#s\))?"),
    # JDK 9 also prints when the pause began and ended.
    (MessageRole.PAUSE, r"Pause (?P<name>[^#]+?)(?: " + _CHANGE + r")? \(#s, #s\) {duration}(?<=ms)"),
    (MessageRole.DAMAGED_PAUSE, _GENERATION + r"Pause .*"),
    (MessageRole.G1_PHASE, rf"(?P<indent>  )(?P<name>{_G1_PHASES}): {{duration}}"),
    (MessageRole.G1_PHASE, r"(?P<indent> {4,8})(?P<name>\w[^:]*): {duration}(?<=ms)"),
    (MessageRole.FULL_PHASE, r"Phase {step}: (?P<name>[^#]+) {duration}"),
    (MessageRole.FULL_PHASE, rf"(?P<name>{_PARALLEL_PHASES}) {{duration}}"),
    (MessageRole.REGIONS, r"(?P<name>Eden|Survivor|Old|Humongous) regions: {before}->{after}(?:\(#\))?"),
    (
        MessageRole.POOL,
        r"(?P<name>DefNew|ParNew|PSYoungGen|Tenured|CMS|Old|ParOldGen|PSOldGen|Metaspace): "
        r"{before}(?:\(#K\))?->{after}\(#K\).*",
    ),
    (MessageRole.POOL, _GENERATION + r"(?P<name>Metaspace): {after} used, .*"),
    (MessageRole.CPU, r"User={user} Sys={system} Real={real}"),
    (MessageRole.EVACUATION_FAILURE, r"To-space exhausted"),
    (MessageRole.PROMOTION_FAILURE, r"Promotion failed"),
    (
        MessageRole.CYCLE,
        r"(?P<name>(?:Garbage|Major|Minor) Collection \((?P<cause>.+?)\))"
        r"(?: " + _ZGC_CHANGE + r"(?: {duration})?|(?P<aborted> Aborted))?",
    ),
    (MessageRole.DAMAGED, r"(?:Garbage|Major|Minor) Collection\b.*"),
    (MessageRole.CYCLE, r"(?P<name>Concurrent (?:Mark |Undo )?Cycle)(?: {duration})?"),
    (
        MessageRole.CONCURRENT_PHASE,
        _GENERATION + r"(?P<name>Concurrent [^#:]+?)(?: " + _CHANGE + r")?(?: \(#s, #s\))? {duration}(?<=ms)",
    ),
    (MessageRole.CONCURRENT_PHASE, r"(?P<name>Coalescing and filling[^#:]*) {duration}(?<=ms)"),
    (MessageRole.ZGC_EDEN, r"[Yy]: Eden {live} \(#%\) {garbage} \(#%\).*"),
    # ZGC's table has a column for each step of a cycle, of which Relocate End is the fourth.
    (
        MessageRole.ZGC_ROW,
        _GENERATION + r" *(?P<name>Capacity|Used|Live|Allocated|Reclaimed|Promoted): (?:{start} \(#%\)|-)"
        r" (?:#M \(#%\) |- ){2}{end} \(#%\)(?P<extremes> #M .*)?[ -]*",
    ),
    (MessageRole.HISTOGRAM, r"Class Histogram \((?P<name>before|after) full gc\).*"),
]
_OF_THE_JVM = [
    (MessageRole.SAFEPOINT, r'Safepoint "(?P<name>[^"]+)", .*Reaching safepoint: {wait}, .*Total: {duration}(?<=ns).*'),
    (
        MessageRole.SAFEPOINT,
        r"Total time for which application threads were stopped: {duration}, Stopping threads took: {wait}(?<=ds)",
    ),
    (MessageRole.SAFEPOINT_NAME, r"Entering safepoint region: (?P<name>\w+)"),
    (MessageRole.STALL, r"(?P<name>Allocation|Relocation) Stall \(.*\) {duration}(?<=ms)"),
    (MessageRole.DAMAGED, r"(?:Allocation|Relocation) Stall \(.*[^)]"),
    (MessageRole.PACING, r" *{duration}(?<= ms) \( ?#%\): (?!<total>|<average ).*"),
    (MessageRole.CYCLE_STATISTICS, r"All times are wall-clock times.*|Allocation pacing accrued:"),
    (MessageRole.DROPPED, r" *# messages dropped due to async logging"),
    (MessageRole.TRIGGER, r"Trigger(?: \((?P<scope>\w+)\))?: (?P<name>.+)"),
    (
        MessageRole.COLLECTOR,
        r"Using (?P<name>G1|Serial|Parallel|Concurrent Mark Sweep|The Z Garbage Collector|Shenandoah|Epsilon)(?: GC)?",
    ),
    (MessageRole.SETTING, r"Heap [Rr]egion [Ss]ize: {region_size}"),
    (MessageRole.SETTING, r"(?:Heap )?Max Capacity: {max_heap}"),
    (MessageRole.SETTING, r"CPUs: # total, {processors} available"),
    (MessageRole.SETTING, r"(?P<name>Version): #.* \(\w+\)"),
    (MessageRole.EXIT, r"Heap"),
    (MessageRole.HEAP_SUMMARY, r" *[A-Za-z][-A-Za-z ]+ total (?:reserved #K, committed )?#K, used {used}(?: .*)?"),
    (MessageRole.HEAP_SUMMARY, r" *ZHeap used {used}, .*"),
    (MessageRole.HEAP_SUMMARY, r" *#[KMG] (?:max|total), .*committed, {used} used"),
    (MessageRole.MEMORY_ERROR, rf".*(?P<name>{HEAP_ERROR}).*"),
]
#: For a part of a log that has no header: the start of a message that only this collector writes.
_COLLECTOR_SIGNS = {
    "G1": r"Using G1|\w+ regions:|Pause (?:Young|Mixed|Initial Mark) .*\(G1 |Pause Cleanup|Pause Young \(Normal",
    "ZGC": r"Using The Z|(?:Garbage|Major|Minor) Collection|(?:[YyO]: )?Pause Mark Start",
    "Shenandoah": r"Using Shenandoah|Pause (?:Init Mark|Degenerated)",
    "CMS": r"Using Concurrent Mark Sweep|ParNew:|Concurrent Sweep",
    "Parallel": r"Using Parallel|PSYoungGen:|Pause Full \(Ergonomics",
    "Serial": r"Using Serial|DefNew:",
    "Epsilon": r"Using Epsilon",
}


def _compiled(patterns: list[tuple[MessageRole, str]]) -> list[tuple[MessageRole, re.Pattern[str]]]:
    def with_numbers(pattern: str) -> str:
        return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?P<{name[1]}>{_NUMBER_WITH_UNIT})", pattern)

    return [(role, re.compile(with_numbers(pattern).replace("#", r"\x00"))) for role, pattern in patterns]


_PATTERNS = _compiled(_OF_A_COLLECTION + _OF_THE_JVM)
#: At the debug level, ZGC logs each thread's part in a pause or phase as if that were one too.
_OF_ONE_THREAD = re.compile(r"(?:[YyO]: )?(?:Pause|Concurrent) .* \((?:VM Thread|[ZX](?:Worker|Driver)[^()]*)\)")
_MARK = NUMBER.decode()
UNKNOWN = Message(MessageRole.OTHER)
#: The roles of messages that mean something with no GC id before them.
NEED_NO_ID = frozenset(role for role, _ in _OF_THE_JVM)


def classify(template: bytes) -> Message:
    text = template.decode(errors="replace")
    if _OF_ONE_THREAD.match(text):
        return UNKNOWN
    for role, pattern in _PATTERNS:
        if match := pattern.fullmatch(text):
            return _message(role, match)
    return UNKNOWN


def _message(role: MessageRole, match: re.Match[str]) -> Message:
    words, numbers = {}, {}
    for name, text in match.groupdict().items():
        if text and text[0] == _MARK and text[1:] in _UNITS:
            numbers[name] = match.string.count(_MARK, 0, match.start(name)), _UNITS[text[1:]]
        elif text:
            words[name] = text.replace(_MARK, "N" * (role is MessageRole.TRIGGER)).strip() if name != "indent" else text
    collector = next((name for name, sign in _COLLECTOR_SIGNS.items() if re.match(sign, match.string)), None)
    return Message(role, words, numbers, collector)


def thread_of_stall(message: bytes) -> str:
    """Return the thread in `Allocation Stall (worker (0)) 55.579ms`."""
    return decode(message[message.find(b"(") + 1 : message.rfind(b")")])
