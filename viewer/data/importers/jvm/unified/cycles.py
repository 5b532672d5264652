"""What a unified log says of the time between pauses: concurrent cycles and their phases, stalls and safepoints."""

import re

import numpy as np

from viewer.data.arrays import Array, pick, sums_from_zero
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.execution import CYCLES, STALLS, Execution
from viewer.data.importers.jvm.unified.clock import Clock
from viewer.data.importers.jvm.unified.lines import UnifiedLines
from viewer.data.importers.jvm.unified.messages import Message, MessageRole, thread_of_stall
from viewer.data.reading.columns import rows_of_ids

_STALLS = {"Allocation": counters.ALLOCATION_STALL, "Relocation": counters.RELOCATION_STALL}
#: Shenandoah prints why it collects as a sentence with figures. These are the causes that such sentences stand for.
_TRIGGERS = {
    r"System\.gc\(\)": "System.gc()",
    r"Allocation Failure": "Allocation Failure",
    r"^Learning": "Learning",
    r"^Average GC time": "Allocation Rate",
    r"is below minimum threshold": "Low Free Space",
    r"^Time since last GC": "Timer",
    r"^Expedite mixed evacuation": "Expedite mixed evacuation",
    r"^Expedite promotion": "Expedite promotion",
}


def read_cycles(lines: UnifiedLines, clock: Clock, execution: Execution, pauses: UnifiedLines) -> None:
    """Add all this to an execution that has its pauses, whose lines are `pauses`."""
    _add_stalls(lines.of(MessageRole.STALL), clock, execution)  # first, so that their lane is the top one
    _add_pacing(lines, clock, execution)
    _add_cycles(lines, clock, execution)
    _add_concurrent_phases(lines.of(MessageRole.CONCURRENT_PHASE), clock, execution)
    _add_triggers(lines.of(MessageRole.TRIGGER), execution, pauses)
    _add_safepoints(lines, clock, execution, pauses)


def _by_id(known: UnifiedLines, values: Array, ids: Array) -> Array:
    """Return for each of these GC ids the value of the last known line that has it, or NaN."""
    return pick(values, rows_of_ids(known.collection, ids))


def _add_cycles(lines: UnifiedLines, clock: Clock, execution: Execution) -> None:
    cycles, strings = lines.of(MessageRole.CYCLE), execution.store.strings
    ends = cycles.where(lambda message: message.numbers or "aborted" in message.words)
    beginnings = cycles.where(lambda message: not (message.numbers or "aborted" in message.words))
    stops, printed_starts = clock.at(ends), _by_id(beginnings, clock.at(beginnings), ends.collection)
    # Plain -Xlog:gc does not say when a cycle of the first ZGC began, so that has no span.
    starts = np.where(np.isnan(ends.number("duration")), printed_starts, clock.start(ends))
    timed = ~np.isnan(starts)
    execution.add_spans(CYCLES, ends.each(lambda m: strings[m.name])[timed], starts[timed], stops[timed])

    if len(with_cause := cycles.where(lambda message: "cause" in message.words)):
        causes = with_cause.each(lambda message: strings[message.words["cause"]])
        execution.pauses["reason"][:] = _by_id(with_cause, causes, execution.pauses["collection"])
    if (has_sizes := ~np.isnan(ends.number("after"))).any():
        _add_zgc_sizes(ends.only(has_sizes), np.fmin(starts, stops)[has_sizes], lines, clock, execution)


def _add_zgc_sizes(ends: UnifiedLines, starts: Array, lines: UnifiedLines, clock: Clock, execution: Execution) -> None:
    """Add the heap around each of ZGC's cycles, and what the tables of -Xlog:gc* add to that."""
    table = lines.of(MessageRole.ZGC_ROW)

    def rows(name: str, generations: tuple[str | None, ...] = (None, "Y", "y", "O")) -> UnifiedLines:
        return table.where(lambda message: message.name == name and message.words.get("generation") in generations)

    def at_ends(known: UnifiedLines) -> Array:
        return _by_id(known, known.number("end"), ends.collection)

    # A major collection counts each generation apart. A minor one (y) does not see the old generation.
    young_live = np.nan_to_num(at_ends(rows("Live", ("Y",))))
    reclaimed = rows("Reclaimed")
    freed_so_far = sums_from_zero(reclaimed.number("end"))[np.searchsorted(reclaimed.line, ends.line)]
    execution.shows_allocation = len(reclaimed) > 0
    execution.sizes.append(
        collection=ends.collection,
        start=starts,
        stop=clock.at(ends),
        before=ends.number("before"),
        after=ends.number("after"),
        reserved=at_ends(rows("Capacity")),
        live=at_ends(rows("Live", (None, "O"))) + young_live,
        freed=np.diff(freed_so_far, prepend=0),
    )
    if len(edens := lines.of(MessageRole.ZGC_EDEN)):
        execution.add_counter(counters.EDEN, clock.at(edens), edens.number("live") + edens.number("garbage"))
        if lines.has_role(MessageRole.EXIT).any():  # No later cycle reports the eden that began with the last one.
            last = rows("Allocated", ("Y", "y")).only(slice(-1, None))
            execution.add_counter(counters.EDEN, clock.at(last), last.number("end"))
    promoted = rows("Promoted")
    execution.add_counter(counters.PROMOTED, clock.at(promoted), promoted.number("end"))
    for pool, generations in ((counters.YOUNG, ("Y", "y")), (counters.OLD, ("O",))):
        used = rows("Used", generations).where(lambda message: "extremes" not in message.words)  # not the whole heap's
        execution.add_counter(pool.before, clock.at(used), used.number("start"))
        execution.add_counter(pool.after, clock.at(used), used.number("end"))


def _add_concurrent_phases(phases: UnifiedLines, clock: Clock, execution: Execution) -> None:
    with_sizes = phases.where(lambda message: "after" in message.numbers)
    execution.sizes.append(
        collection=with_sizes.collection,
        start=clock.start(with_sizes),
        stop=clock.at(with_sizes),
        before=with_sizes.number("before"),
        after=with_sizes.number("after"),
        reserved=with_sizes.number("capacity"),
    )
    if execution.metadata.get("collector") == "G1":  # Its Concurrent Mark only sums up other phases and a pause.
        phases = phases.where(lambda message: message.name != "Concurrent Mark")
    # The old generation of ZGC is collected beside the young one.
    for sequence in (phases.where(_is_of_old), phases.where(lambda message: not _is_of_old(message))):
        names = sequence.each(lambda message: execution.store.strings[_phase_name(message)])
        execution.add_concurrent_phases(names, clock.at(sequence), sequence.number("duration"))


def _is_of_old(message: Message) -> bool:
    return message.words.get("generation") == "O"


def _phase_name(message: Message) -> str:
    generation = {"Y": " (Young)", "y": " (Young)", "O": " (Old)"}.get(message.words.get("generation", ""), "")
    return message.name + generation


def _add_triggers(triggers: UnifiedLines, execution: Execution, pauses: UnifiedLines) -> None:
    """Give each of Shenandoah's pauses the cause that was printed last before it."""
    if len(triggers):
        causes = triggers.each(lambda message: execution.store.strings[_cause_of_trigger(message.name)])
        execution.pauses["reason"][:] = pick(causes, np.searchsorted(triggers.line, pauses.line) - 1)


def _cause_of_trigger(sentence: str) -> str:
    if request := re.fullmatch(r".*GC [Rr]equest \((.+)\)", sentence):
        return request[1]
    known = (cause for pattern, cause in _TRIGGERS.items() if re.search(pattern, sentence))
    return next(known, re.split(r"[(,.:]", sentence)[0].strip())


def _add_stalls(stalls: UnifiedLines, clock: Clock, execution: Execution) -> None:
    strings = execution.store.strings
    for name, counter in _STALLS.items():
        own = stalls.only(stalls.each(lambda message: message.name, object) == name)
        starts, threads = clock.start(own), [thread_of_stall(own.texts[line]) for line in own.line.tolist()]
        execution.add_counter(counter, starts, own.number("duration"))
        details = np.array([strings[f"{counter.name} of {thread}"] for thread in threads])
        execution.add_spans(STALLS, np.full(len(own), strings[counter.name]), starts, clock.at(own), details)


def _add_pacing(lines: UnifiedLines, clock: Clock, execution: Execution) -> None:
    """Add how long Shenandoah has held each thread back, which it sums up in the statistics after each cycle."""
    if lines.has_role(MessageRole.CYCLE_STATISTICS).any():
        execution.metadata["pacing"] = "listed"
    sums = lines.of(MessageRole.PACING)
    execution.add_counter(counters.ALLOCATION_PACING, clock.start(sums).clip(0), sums.number("duration"))


def _add_safepoints(lines: UnifiedLines, clock: Clock, execution: Execution, pauses: UnifiedLines) -> None:
    safepoints, entries, strings = (
        lines.of(MessageRole.SAFEPOINT),
        lines.of(MessageRole.SAFEPOINT_NAME),
        execution.store.strings,
    )
    if not len(safepoints):
        return
    pauses_so_far = np.searchsorted(pauses.line, safepoints.line)
    names = safepoints.each(lambda message: strings[message.name or "Safepoint"])
    if len(entries):  # Before JDK 13, the name has a line of its own.
        entered = entries.each(lambda message: strings[message.name])
        names = pick(entered, np.searchsorted(entries.line, safepoints.line) - 1, strings["Safepoint"])
    lengths, waits = safepoints.number("duration"), safepoints.number("wait")
    execution.add_safepoints(clock.at(safepoints), lengths, waits, pauses_so_far, names)
