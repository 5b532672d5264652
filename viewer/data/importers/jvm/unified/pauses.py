"""The pauses of one execution in a unified log, with the lines that describe each: phases, pools and CPU time."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, pick
from viewer.data.importers.jvm import counters
from viewer.data.importers.jvm.execution import Execution, is_last_mixed
from viewer.data.importers.jvm.unified.clock import Clock
from viewer.data.importers.jvm.unified.lines import UnifiedLines
from viewer.data.importers.jvm.unified.messages import Message, MessageRole
from viewer.data.model.store import MAJOR, MINOR, SLICE
from viewer.data.reading.columns import following, latest, scatter

_PARENTHESIS = re.compile(r" \(((?:[^()]|\([^()]*\))*)\)")
_G1_STAGES = ("Normal", "Concurrent Start", "Concurrent End", "Prepare Mixed", "Mixed")
_GENERATIONS = {"Y": 0, "y": 0, "O": 1}
_POOLS = {
    counters.YOUNG: ("DefNew", "ParNew", "PSYoungGen", "Eden", "Survivor"),
    counters.OLD: ("Tenured", "CMS", "Old", "ParOldGen", "PSOldGen"),
    counters.HUMONGOUS: ("Humongous",),
    counters.METASPACE: ("Metaspace",),
}
_CPU_TIMES = {"user": counters.USER_TIME, "system": counters.SYSTEM_TIME, "real": counters.REAL_TIME}
_SMALLEST_REGION = 1 << 20  # bytes
_WRAPPING_SLACK = 0.001  # seconds by which a wrapped pause may seem longer than the one around it


class PauseName(NamedTuple):
    """What the printed name of a pause says. Its `kind` is `MINOR`, `MAJOR` or `SLICE`."""

    kind: int
    scope: str  # the name without its cause
    cause: str | None
    evacuation_failed: bool


@lru_cache(1000)
def parse_name(printed: str) -> PauseName:
    """Return the parts of a name such as `Young (Mixed) (G1 Evacuation Pause) (Evacuation Failure)`."""
    name, notes = printed.partition(" (")[0], _PARENTHESIS.findall(printed)
    # G1 leaves a region in place while native code has pinned an array in it, which is no lack of room.
    failed = any(note.startswith("Evacuation Failure") and note != "Evacuation Failure: Pinned" for note in notes)
    if name == "Degenerated GC":
        return PauseName(MAJOR, printed, None, False)
    # Before JDK 11, G1 had names of their own for these stages. The Initial Mark of CMS has no cause.
    if name not in ("Young", "Full", "Mixed") and not (name == "Initial Mark" and notes):
        return PauseName(SLICE, name, None, False)
    if notes and notes[0] in _G1_STAGES:
        name = f"{name} ({notes.pop(0)})"
    return PauseName(MAJOR if name == "Full" else MINOR, name, notes[0] if notes else None, failed)


class PauseReader:
    """Fills an execution's pauses, and then adds to them."""

    def __init__(self, lines: UnifiedLines, clock: Clock, execution: Execution) -> None:
        self._lines, self._clock, self._execution = lines, clock, execution
        self._strings = execution.store.strings
        self._printed = printed = lines.of(MessageRole.PAUSE)
        is_wrapped = _is_wrapped(printed)
        self._row_of_printed = np.cumsum(~is_wrapped) - ~is_wrapped
        self._wrapped = printed.only(is_wrapped)
        self._wrapping_rows = self._row_of_printed[is_wrapped]
        self.pauses = printed.only(~is_wrapped)

    def read(self) -> None:
        self._add_pauses()
        is_mixed = self.pauses.each(lambda m: parse_name(m.name).scope in ("Mixed", "Young (Mixed)"), bool)
        self._add_sizes(is_mixed)
        self._add_full_phases()
        self._add_g1_phases()
        self._add_pools(is_mixed)
        self._add_failures()
        cpu = self._lines.of(MessageRole.CPU)
        rows = self._owners(cpu, follow=True)
        for name, counter in _CPU_TIMES.items():
            self._execution.add_pause_counter(counter, self._sum_by_pause(rows, cpu.number(name)))
        histograms = self._owners(self._lines.of(MessageRole.HISTOGRAM))
        self._execution.pauses["census"][histograms[histograms >= 0]] = 1

    def _owners(self, details: UnifiedLines, *, follow: bool = False) -> Array:
        """Return the row of the pause that each line describes, or -1. They precede its line, unless they `follow`."""
        nearest = np.searchsorted(self._printed.line, details.line) - follow
        nearest[nearest == len(self._printed)] = -1
        is_its_own = pick(self._printed.collection, nearest) == details.collection
        return np.where(is_its_own, pick(self._row_of_printed, nearest, -1), -1)

    def _sum_by_pause(self, rows: Array, values: Array) -> Array:
        rows, values, count = rows[rows >= 0], values[rows >= 0], len(self.pauses)
        return np.where(np.bincount(rows, minlength=count) > 0, np.bincount(rows, values, count), np.nan)

    def _add_pauses(self) -> None:
        pauses, strings = self.pauses, self._strings
        self._execution.pauses.append(
            collection=pauses.collection,
            start=self._clock.start(pauses),
            duration=pauses.number("duration").round(9),
            kind=pauses.each(lambda m: parse_name(m.name).kind),
            reason=pauses.each(lambda m: strings[cause] if (cause := parse_name(m.name).cause) else np.nan),
            scope=pauses.each(lambda m: strings[parse_name(m.name).scope]),
            generation=pauses.each(_generation),
        )
        for name, value in (("collection", self._wrapped.collection), ("kind", MAJOR), ("scope", strings["Full"])):
            self._execution.pauses[name][self._wrapping_rows] = value

    def _add_sizes(self, is_mixed: Array) -> None:
        table, after = self._execution.pauses, self.pauses.number("after")
        is_full = (table["kind"] == MAJOR) & (table["generation"] != 0)
        leaves_no_garbage = is_full | is_last_mixed(is_mixed, table["kind"])
        columns = {
            "collection": table["collection"],
            "pause": np.arange(len(table)),
            "start": table["start"],
            "stop": self._clock.at(self.pauses),
            "before": self.pauses.number("before"),
            "after": after,
            "reserved": self.pauses.number("capacity"),
            "live": np.where(leaves_no_garbage, after, np.nan),
        }
        self._execution.sizes.append(**{name: values[~np.isnan(after)] for name, values in columns.items()})

    def _add_phases(self, rows: Array, paths: Array, durations: Array) -> None:
        kept = (rows >= 0) & (durations > 0) & ~np.isnan(paths)
        self._execution.phases.append(pause=rows[kept], phase=paths[kept], duration=durations[kept])

    def _add_full_phases(self) -> None:
        phases = self._lines.of(MessageRole.FULL_PHASE)
        rows, step = self._owners(phases), phases.number("step")
        # At the debug level, the parts of a numbered phase come before it, under the same number.
        is_a_part = (step == following(step)) & (rows == following(rows))
        names = phases.each(lambda message: self._strings[_phase_name(message)])
        self._add_phases(np.where(is_a_part, -1, rows), names, phases.number("duration"))

    def _add_g1_phases(self) -> None:
        """Add G1's phases. A phase is a part of the last one before it that is indented less."""
        phases = self._lines.of(MessageRole.G1_PHASE)
        rows, depth = self._owners(phases), phases.each(lambda message: len(message.words["indent"]) // 2, int)
        names = phases.each(lambda message: self._strings[_phase_name(message)], int)
        paths = np.where(depth == 1, names, np.nan)
        for level in range(2, depth.max(initial=0) + 1):
            parents, texts = latest(depth < level), list(self._strings)
            has_parent = (pick(rows, parents) == rows) & ~np.isnan(pick(paths, parents))
            inner = np.flatnonzero((depth == level) & has_parent)
            # Two string ids are packed in one number, so that each distinct pair is joined only once.
            parent_and_name = paths[parents[inner]].astype(int) << 32 | names[inner]
            pairs, pair_of_row = np.unique(parent_and_name, return_inverse=True)
            joined = [self._strings[f"{texts[pair >> 32]}/{texts[pair & 0xFFFFFFFF]}"] for pair in pairs.tolist()]
            paths[inner] = np.array(joined)[pair_of_row]
        self._add_phases(rows, paths, phases.number("duration"))

    def _add_pools(self, is_mixed: Array) -> None:
        printed, unit = self._lines.of(MessageRole.POOL), 1.0
        if len(regions := self._lines.of(MessageRole.REGIONS)):
            unit = self._region_size(regions)
        pools = {}
        for pool, names in _POOLS.items():
            in_regions = len(regions) and pool is not counters.METASPACE
            lines = (regions if in_regions else printed).where(lambda message, names=names: message.name in names)  # type: ignore[misc]
            rows, factor = self._owners(lines), unit if in_regions else 1
            before, after = lines.number("before") * factor, lines.number("after") * factor
            rows[np.isnan(before)] = -1
            pools[pool] = self._sum_by_pause(rows, before), self._sum_by_pause(rows, after)
            if not in_regions:  # These are printed at the end of a concurrent cycle too.
                self._execution.add_counter(pool.after, self._clock.at(lines)[rows < 0], after[rows < 0])
        self._execution.add_pools(pools, is_mixed)

    def _region_size(self, regions: UnifiedLines) -> float:
        """Return G1's region size. Without a header, it is the power of two by which the regions fit the heap."""
        if "region_size" not in self._execution.metadata:
            counts = self._sum_by_pause(self._owners(regions), regions.number("before"))
            with np.errstate(all="ignore"):
                sizes = self.pauses.number("before") / counts
            if not len(sizes := sizes[np.isfinite(sizes) & (sizes > 0)]):
                return np.nan
            size = max(2 ** round(np.log2(np.quantile(sizes, 0.75))), _SMALLEST_REGION)
            self._execution.metadata["region_size"] = str(size)
        return float(self._execution.metadata["region_size"])

    def _add_failures(self) -> None:
        in_name = np.flatnonzero(self.pauses.each(lambda m: parse_name(m.name).evacuation_failed, bool))
        evacuations = np.concatenate([in_name, self._owners(self._lines.of(MessageRole.EVACUATION_FAILURE))])
        promotions = self._owners(self._lines.of(MessageRole.PROMOTION_FAILURE))
        for counter, rows in ((counters.EVACUATION_FAILURE, evacuations), (counters.PROMOTION_FAILURE, promotions)):
            self._execution.add_pause_counter(counter, scatter(len(self.pauses), rows[rows >= 0], 1))


def _generation(pause: Message) -> float:
    """Return 0 if ZGC or Shenandoah says that a pause is for the young generation, and 1 if for the old."""
    if "(young)" in pause.name.lower():
        return 0
    if "(old)" in pause.name.lower():
        return 1
    return _GENERATIONS.get(pause.words.get("generation", ""), np.nan)


def _phase_name(message: Message) -> str:
    return message.name.replace("/", " or ")  # A slash parts a phase from the one that it lies in.


def _is_wrapped(pauses: UnifiedLines) -> Array:
    """Return which are full collections inside the young one that is printed next, as Serial and CMS have in JDK 11."""
    is_full = pauses.each(lambda message: message.name.startswith("Full"), bool)
    is_young = pauses.each(lambda message: message.name.startswith("Young"), bool)
    ids, durations = pauses.collection, pauses.number("duration")
    began_after_next = ids == following(ids) + 1
    fits_in_next = durations <= following(durations) + _WRAPPING_SLACK
    return np.asarray(is_full & following(is_young, False) & began_after_next & fits_in_next)
