"""The profiles inside an eventlog: heap censuses and time samples."""

import struct
from typing import cast

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.importers.ghc.bands import BREAKDOWNS, STACK, describe_bands, kind_of, retainer_key
from viewer.data.importers.ghc.eventlog.events import Event, Events
from viewer.data.importers.ghc.evidence import BUILT_IN, GhcFile
from viewer.data.importers.ghc.info_tables import name_info_tables
from viewer.data.model.profile import Profile
from viewer.data.model.series import Band
from viewer.data.model.track import Track
from viewer.data.model.tree import tree_of_stacks
from viewer.data.reading.text import decode

_BOUNDS = (Event.SAMPLE_BEGIN, Event.BIOGRAPHY_BEGIN, Event.SAMPLE_END)
_BANDS = (Event.STACK_SAMPLE, Event.STRING_SAMPLE)
_FILTER_FLAGS = ("-hm", "-hd", "-hy", "-hc", "-hC", "-hr", "-hb")
_DEFAULT_TICK = 0.001


class SampleReader:
    """Cost centres may come last in the file, so stacks stay bytes until `finish`."""

    def __init__(self, recording: GhcFile, track: Track) -> None:
        self._recording, self._track = recording, track
        self._series = recording.new_series(track, "band", "bytes")
        self._breakdown: str | None = None
        self._centres: dict[int, tuple[str, str, str]] = {}
        self._begun: float | None = None
        self._parts: list[tuple[Array, Array]] = []
        self._sample_kind: int = Event.STRING_SAMPLE
        self._tick = _DEFAULT_TICK
        self._tick_stacks = Interner[bytes]()
        self._ticks: list[tuple[Array, Array]] = []

    def read(self, events: Events) -> None:
        for _, payload in events.each(Event.HEAP_PROFILE):
            self._breakdown = dict(enumerate(BREAKDOWNS.values(), 1)).get(int.from_bytes(payload[9:13]))
            filters = zip(_FILTER_FLAGS, payload[13:].split(b"\0"), strict=False)
            self._series.filter = " ".join(flag + decode(text) for flag, text in filters if text) or None
        for _, payload in events.each(Event.COST_CENTRE):
            name, module, src, *_ = map(decode, [*payload[4:].split(b"\0"), b"", b""])
            self._centres[int.from_bytes(payload[:4])] = name, module, src
        for _, payload in events.each(Event.TIME_PROFILE):
            self._tick = int.from_bytes(payload[:8]) / 1e9
        for _, payload in events.each(Event.INFO_TABLE):
            self._recording.evidence.info_tables[int.from_bytes(payload[:8])] = payload[8:]
        ticks = events.only(Event.TIME_SAMPLE)
        stacks = map(self._tick_stacks.__getitem__, ticks.payloads(Event.TIME_SAMPLE, skip=12))
        self._ticks.append((ticks.nanoseconds() / 1e9, np.fromiter(stacks, np.int32, len(ticks))))
        self._read_census(events.only(*_BOUNDS, *_BANDS))

    def _read_census(self, events: Events) -> None:
        taken = 0
        for bound in [*np.flatnonzero(np.isin(events.id, _BOUNDS)).tolist(), len(events)]:
            if bound > taken and self._begun is not None:
                self._read_bands(events.where(np.arange(taken, bound)))
            taken = bound + 1
            if bound < len(events):
                self._end_sample()
                event = events.where(np.array([bound]))
                if event.id[0] == Event.BIOGRAPHY_BEGIN:  # Written at exit, with the true time inside.
                    self._begun = float(np.nan_to_num(event.field(Event.BIOGRAPHY_BEGIN, 8, 8)[0])) / 1e9
                elif event.id[0] == Event.SAMPLE_BEGIN:
                    self._begun = float(event.nanoseconds()[0]) / 1e9

    def _read_bands(self, events: Events) -> None:
        if not self._series.band_indexes:
            self._sample_kind = int(events.id[0])
        kind = self._sample_kind
        events = events.where(np.flatnonzero(events.id == kind))
        keys = events.payloads(kind, skip=9)
        if kind == Event.STRING_SAMPLE:
            keys = (key.partition(b"\0")[0] for key in keys)
            keys = map(retainer_key, keys) if self._breakdown == "retainer" else keys
        slots = np.fromiter((self._series.band_indexes[key] if key else -1 for key in keys), np.int32, len(events))
        self._parts.append((slots[slots >= 0], events.field(kind, 1, 8)[slots >= 0]))

    def _end_sample(self) -> None:
        if self._begun is not None and self._parts:
            slots, sizes = (np.concatenate(column) for column in zip(*self._parts, strict=True))
            self._series.add_sample(max([self._begun, *self._series.times[-1:]]), slots, sizes)
        self._begun, self._parts = None, []

    def finish(self, *, last_is_whole: bool) -> None:
        if last_is_whole:
            self._end_sample()
        recording, series = self._recording, self._series
        by_stack = self._sample_kind == Event.STACK_SAMPLE
        self._build_tree(cast(list[bytes], list(series.band_indexes)) if by_stack else [])
        if not by_stack:
            describe_bands(recording, series, self._breakdown)
            name_info_tables(recording, series, recording.evidence.info_tables)
        if not series.times:
            recording.series.remove(series)
        elif "-hb" in (series.filter or "") and len(series.times) > 1:
            recording.evidence.timeless = True
            series.track = recording.track("censuses", "count", counts="census")
            series.times = list(range(1, len(series.times) + 1))
            series.advice = "With a -hb filter the eventlog has no times for its censuses; the .hp has them."

    def _stack(self, raw: bytes) -> list[tuple[str, str | None, str | None]]:
        """Outermost first, from MAIN."""
        depth = min(raw[0], (len(raw) - 1) // 4) if raw else 0
        ids = struct.unpack_from(f">{depth}I", raw, 1) if depth else ()
        inner = (self._centres.get(number, (f"(cost centre {number})", None, None)) for number in reversed(ids))
        return [("MAIN", "MAIN", "<built-in>"), *inner]

    def _build_tree(self, band_keys: list[bytes]) -> None:
        recording = self._recording
        bands, ticked = [self._stack(key) for key in band_keys], [self._stack(key) for key in self._tick_stacks]
        own_work = [stack[-1][:2] in BUILT_IN for stack in ticked]
        stacks = bands + [stack[:1] if hidden else stack for stack, hidden in zip(ticked, own_work, strict=True)]
        if not stacks:
            return
        tree, nodes = tree_of_stacks([recording.procedure(*centre) for centre in stack] for stack in stacks)
        recording.tree = tree
        if bands:
            self._series.breakdown, self._series.of_stacks = STACK, True
            self._series.bands = [
                _band(stack, node, int(tree.procedure[node])) for stack, node in zip(bands, nodes, strict=False)
            ]
        if ticked:
            times, stack_ids = (np.concatenate(column) for column in zip(*self._ticks, strict=True))
            tick_nodes = np.where(own_work, -1, nodes[len(bands) :])[stack_ids]
            times, tick_nodes = times[tick_nodes >= 0], tick_nodes[tick_nodes >= 0]
            ticks = np.bincount(tick_nodes, minlength=len(tree))
            recording.profiles = [
                Profile(
                    {"time": times, "node": tick_nodes, "seconds": np.full(len(times), self._tick)}, self._track.id
                ),
                Profile({"node": np.arange(len(tree)), "ticks": ticks, "seconds": ticks * self._tick}),
            ]
            recording.evidence.program_ticks = len(times)


def _band(stack: list[tuple[str, str | None, str | None]], node: int, procedure: int) -> Band:
    names = [f"{module}.CAF" if name == "CAF" else name for name, module, _ in reversed(stack[1:] or stack)]
    kind = kind_of(names[0]) if names[0] == "PINNED" else None
    return Band(names[0], "/".join(names), node=node, procedure=procedure, kind=kind)
