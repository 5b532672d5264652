"""The profiles inside an eventlog: heap censuses and time samples."""

import struct
from collections.abc import Iterator
from typing import NamedTuple, cast

import numpy as np

from viewer.data.array_types import BandIds, NodeIds, Rows, Sizes, Times
from viewer.data.arrays import Interner
from viewer.data.importers.ghc.bands import BREAKDOWNS, STACK, describe_bands, kind_of, retainer_key
from viewer.data.importers.ghc.eventlog import payloads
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
_BREAKDOWN_OF_CODE = dict(enumerate(BREAKDOWNS.values(), 1))
_FILTER_FLAGS = ("-hm", "-hd", "-hy", "-hc", "-hC", "-hr", "-hb")  # in the order of their texts
_DEFAULT_TICK = 0.001  # seconds
_ID_WIDTH = 4  # of a cost centre in a stack
_NANOSECONDS = 1e9  # in a second


class _CostCentre(NamedTuple):
    """One frame of a stack. One that the file does not describe has only a name."""

    name: str
    module: str | None = None
    src: str | None = None


_Stack = list[_CostCentre]  # outermost first
_MAIN = _CostCentre(name="MAIN", module="MAIN", src="<built-in>")


class SampleReader:
    """Reads the censuses and the time samples, batch by batch.

    Cost centres may come last in the file, so stacks stay bytes until `finish`.
    """

    def __init__(self, recording: GhcFile, track: Track) -> None:
        self._recording, self._track = recording, track
        self._centres: dict[int, _CostCentre] = {}

        self._series = recording.new_series(track, "band", "bytes")
        self._breakdown: str | None = None
        self._band_event: int = Event.STRING_SAMPLE  # That of the first band holds for all.
        # The census that is being read, which may span batches.
        self._census_time: float | None = None
        self._census_bands: list[BandIds] = []
        self._census_sizes: list[Sizes] = []

        self._tick_seconds = _DEFAULT_TICK
        self._distinct_tick_stacks = Interner[bytes]()
        self._tick_times: list[Times] = []
        self._tick_stacks: list[Rows] = []  # among the distinct ones

    def read(self, events: Events) -> None:
        self._read_settings(events)
        self._read_names(events)
        self._read_ticks(events.only(Event.TIME_SAMPLE))
        self._read_censuses(events.only(*_BOUNDS, *_BANDS))

    def _read_settings(self, events: Events) -> None:
        for _, payload in events.each(Event.HEAP_PROFILE):
            self._breakdown = _BREAKDOWN_OF_CODE.get(payloads.HEAP_PROFILE.number(payload, "breakdown"))
            texts = payload[payloads.HEAP_PROFILE.rest].split(b"\0")
            filters = [flag + decode(text) for flag, text in zip(_FILTER_FLAGS, texts, strict=False) if text]
            self._series.filter = " ".join(filters) or None
        for _, payload in events.each(Event.TIME_PROFILE):
            self._tick_seconds = payloads.TIME_PROFILE.number(payload, "tick_nanoseconds") / _NANOSECONDS

    def _read_names(self, events: Events) -> None:
        for _, payload in events.each(Event.COST_CENTRE):
            texts = payload[payloads.COST_CENTRE.rest].split(b"\0")
            name, module, src, *_ = [*texts, b"", b""]  # A damaged event may lack some.
            centre = _CostCentre(name=decode(name), module=decode(module), src=decode(src))
            self._centres[payloads.COST_CENTRE.number(payload, "id")] = centre
        info_tables = self._recording.evidence.info_tables
        address, description = payloads.INFO_TABLE["address"], payloads.INFO_TABLE.rest
        for _, payload in events.each(Event.INFO_TABLE):
            info_tables[int.from_bytes(payload[address])] = payload[description]

    def _read_ticks(self, ticks: Events) -> None:
        stacks = ticks.payloads(Event.TIME_SAMPLE, skip=payloads.TIME_SAMPLE.rest.start)
        rows = map(self._distinct_tick_stacks.__getitem__, stacks)
        self._tick_stacks.append(np.fromiter(rows, np.int32, len(ticks)))
        self._tick_times.append(ticks.nanoseconds() / _NANOSECONDS)

    def _read_censuses(self, events: Events) -> None:
        """Read runs of bands, and the events between them that begin or end a census."""
        first_band = 0
        for bound in np.flatnonzero(np.isin(events.id, _BOUNDS)).tolist():
            self._read_bands(events, first_band, bound)
            self._end_census()
            self._census_time = _census_time(events.where(np.array([bound])))
            first_band = bound + 1
        self._read_bands(events, first_band, len(events))

    def _read_bands(self, events: Events, first: int, stop: int) -> None:
        if first == stop or self._census_time is None:
            return
        band_indexes = self._series.band_indexes
        if not band_indexes:
            self._band_event = int(events.id[first])
        bands = events.where(first + np.flatnonzero(events.id[first:stop] == self._band_event))
        indexes = (band_indexes[key] if key else -1 for key in self._band_keys(bands))
        band_ids = np.fromiter(indexes, np.int32, len(bands))
        sizes = bands.field(self._band_event, payloads.BAND["size"])
        has_key = band_ids >= 0
        self._census_bands.append(band_ids[has_key])
        self._census_sizes.append(sizes[has_key])

    def _band_keys(self, bands: Events) -> Iterator[bytes]:
        """Return what each band is known by: its stack or its label."""
        keys = bands.payloads(self._band_event, skip=payloads.BAND.rest.start)
        if self._band_event == Event.STACK_SAMPLE:
            return keys
        labels = (key.partition(b"\0")[0] for key in keys)
        return map(retainer_key, labels) if self._breakdown == "retainer" else labels

    def _end_census(self) -> None:
        if self._census_time is not None and self._census_bands:
            time = max([self._census_time, *self._series.times[-1:]])  # never before the last one
            self._series.add_sample(time, np.concatenate(self._census_bands), np.concatenate(self._census_sizes))
        self._census_time = None
        self._census_bands, self._census_sizes = [], []

    def finish(self, *, last_is_whole: bool) -> None:
        """Name the bands, and give the recording its tree and its profiles."""
        if last_is_whole:
            self._end_census()
        recording, series = self._recording, self._series
        if self._band_event == Event.STACK_SAMPLE:
            self._build_tree(band_keys=cast(list[bytes], list(series.band_indexes)))
        else:
            self._build_tree(band_keys=[])
            describe_bands(recording, series, self._breakdown)
            name_info_tables(recording, series, recording.evidence.info_tables)
        if not series.times:
            recording.series.remove(series)
        elif "-hb" in (series.filter or "") and len(series.times) > 1:
            recording.evidence.timeless = True
            series.track = recording.track("censuses", "count", counts="census")
            series.times = list(range(1, len(series.times) + 1))
            series.advice = "With a -hb filter the eventlog has no times for its censuses; the .hp has them."

    def _stack(self, raw: bytes) -> _Stack:
        """Return the cost centres of a stack as an event has it, from MAIN inwards."""
        packed_ids = raw[payloads.STACK.rest]
        depth = min(payloads.STACK.number(raw, "depth"), len(packed_ids) // _ID_WIDTH)
        ids = reversed(struct.unpack_from(f">{depth}I", packed_ids))
        centres = [self._centres.get(number) or _CostCentre(f"(cost centre {number})") for number in ids]
        return [_MAIN, *centres]

    def _build_tree(self, band_keys: list[bytes]) -> None:
        """Make one tree of the stacks of the bands and of the ticks."""
        recording = self._recording
        band_stacks = [self._stack(key) for key in band_keys]
        tick_stacks = [self._stack(key) for key in self._distinct_tick_stacks]
        if not (band_stacks or tick_stacks):
            return
        # A tick in the runtime's own work, such as a collection, is left out, and adds no node.
        is_runtimes = [(stack[-1].name, stack[-1].module) in BUILT_IN for stack in tick_stacks]
        tick_stacks = [[_MAIN] if left_out else stack for stack, left_out in zip(tick_stacks, is_runtimes, strict=True)]
        procedures = ([recording.procedure(*centre) for centre in stack] for stack in band_stacks + tick_stacks)
        tree, nodes = tree_of_stacks(procedures)
        recording.tree = tree
        band_nodes, tick_nodes = nodes[: len(band_stacks)], nodes[len(band_stacks) :]
        if band_stacks:
            self._series.breakdown, self._series.of_stacks = STACK, True
            self._series.bands = [
                _band(stack, node, int(tree.procedure[node]))
                for stack, node in zip(band_stacks, band_nodes, strict=True)
            ]
        if tick_stacks:
            self._add_time_profiles(np.where(is_runtimes, -1, tick_nodes), len(tree))

    def _add_time_profiles(self, node_of_stack: NodeIds, node_count: int) -> None:
        """Add a profile of the ticks over time, and one of their sums. A stack whose node is -1 is left out."""
        nodes = node_of_stack[np.concatenate(self._tick_stacks)]
        is_programs = nodes >= 0
        nodes = nodes[is_programs]
        times = np.concatenate(self._tick_times)[is_programs]
        ticks = np.bincount(nodes, minlength=node_count)
        over_time = {"time": times, "node": nodes, "seconds": np.full(len(times), self._tick_seconds)}
        sums = {"node": np.arange(node_count), "ticks": ticks, "seconds": ticks * self._tick_seconds}
        self._recording.profiles = [Profile(over_time, self._track.id), Profile(sums)]
        self._recording.evidence.program_ticks = len(times)


def _census_time(bound: Events) -> float | None:
    """Return the time of the census that this one event begins, or None if it ends one."""
    if bound.id[0] == Event.SAMPLE_BEGIN:
        return float(bound.nanoseconds()[0]) / _NANOSECONDS
    if bound.id[0] == Event.BIOGRAPHY_BEGIN:  # Written at exit, with the true time inside.
        [nanoseconds] = bound.field(Event.BIOGRAPHY_BEGIN, payloads.BIOGRAPHY_BEGIN["nanoseconds"])
        return float(np.nan_to_num(nanoseconds)) / _NANOSECONDS
    return None


def _band(stack: _Stack, node: int, procedure: int) -> Band:
    """Return the band of a stack, labelled as in a .hp: innermost first, and without MAIN unless that is all."""
    centres = reversed(stack[1:] or stack)
    names = [f"{centre.module}.CAF" if centre.name == "CAF" else centre.name for centre in centres]
    kind = kind_of(names[0]) if names[0] == "PINNED" else None
    return Band(names[0], "/".join(names), node=node, procedure=procedure, kind=kind)
