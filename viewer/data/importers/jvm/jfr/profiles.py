"""Turn the samples of all chunks into one tree of stacks, with profiles of allocation and of time over it."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from viewer.data.arrays import Array, Interner, narrowed
from viewer.data.importers.jvm import names
from viewer.data.importers.jvm.jfr.flight import Flight
from viewer.data.importers.jvm.jfr.samples import (
    BUFFERS,
    CPU_TIME,
    EXECUTION,
    EXPLICIT_GC,
    WEIGHTED,
    JfrFrame,
    JfrSamples,
    Thread,
)
from viewer.data.importers.jvm.jfr.survivors import were_let_go
from viewer.data.model.holding_paths import HoldingPath
from viewer.data.model.lines import add_frames
from viewer.data.model.profile import Profile
from viewer.data.model.stack_labels import NO_STACK
from viewer.data.model.store import Line
from viewer.data.model.track import Track
from viewer.data.model.tree import tree_of_frames

_ROOTS = [JfrFrame("", names.TRUNCATED, 0), JfrFrame("", NO_STACK, 0)]
#: A thread's first sample is doubted if it weighs this many times as much as the median.
_HEAVY_FIRST_SAMPLE = 10


class _Joined(NamedTuple):
    """The samples of some kinds of event in all chunks. A site is a stack, a type and a thread."""

    time: Array
    site: Array
    weight: Array
    stack_of_site: Array
    type_of_site: Array  # a string id, or -1
    thread_of_site: Array  # or -1
    weight_of_site: Array


def add_profiles(flight: Flight, track: Track) -> None:
    _ProfileWriter(flight, track).write()


class _ProfileWriter:
    """A writer of one flight's tree of stacks, profiles and survivors. It uses the samples up, so it runs once."""

    def __init__(self, flight: Flight, track: Track) -> None:
        self._flight, self._track, self._recording = flight, track, flight.files[0]
        self._threads = Interner[Thread]()
        # The stacks of all chunks are numbered one after the other.
        self._first_stack = np.cumsum([0, *(len(chunk.stacks.depth) for chunk in flight.chunks)])
        self._node_of_stack: Array = np.zeros(0, np.int32)
        self._frame_of_stack: Array = np.zeros(0, np.int32)  # in the tree of lines

    def write(self) -> None:
        # Each family stands for all allocation, so only one may count.
        has_buffers = any(len(chunk.samples[event].site) for chunk in self._flight.chunks for event in BUFFERS)
        allocated, running = self._joined(*(BUFFERS if has_buffers else WEIGHTED)), self._joined(EXECUTION)
        self._add_tree(np.bincount(allocated.stack_of_site, allocated.weight_of_site, self._first_stack[-1]))
        if len(allocated.time):
            self._add_allocation(allocated)
        if len(allocated.time) and not has_buffers:
            self._note_first_samples(allocated)
        if len(running.time):
            self._add_time(running, self._sampling_periods(running.time))
        elif len((running := self._joined(CPU_TIME)).time):
            self._add_time(running, running.weight / self._flight.chunks[0].ticks_per_second)
        self._add_survivors()
        self._note_explicit_collections()
        self._recording.store.add(
            "threads", track=self._track.id, thread=list(self._threads.values()), name=[t.name for t in self._threads]
        )

    def _joined(self, *events: str) -> _Joined:
        """Return these events of all chunks. The chunks give up their samples, so that they are not held twice."""
        parts: list[tuple[int, JfrSamples]] = [
            (first_stack, chunk.samples.pop(event))
            for first_stack, chunk in zip(self._first_stack, self._flight.chunks, strict=False)
            for event in events
        ]
        count, strings = sum(len(samples.site) for _, samples in parts), self._recording.store.strings
        weight_type = np.result_type(*(samples.weight for _, samples in parts))
        time, site, weight = np.empty(count), np.empty(count, np.intp), np.empty(count, weight_type)
        by_site, site_count = list[tuple[Array, ...]](), 0
        while parts:
            first_stack, (date, own_site, own_weight, sites) = parts.pop()
            rows, count = slice(count - len(date), count), count - len(date)
            np.subtract(date, self._flight.zero, out=time[rows])
            np.add(own_site, site_count, out=site[rows], dtype=np.intp)
            weight[rows], site_count = own_weight, site_count + len(sites.stack)
            types = np.array([strings[name] if name else -1 for name in sites.types], np.int32)
            threads = np.array([self._threads[thread] if thread else -1 for thread in sites.threads], np.int32)
            by_site.append((sites.stack + first_stack, types[sites.type], threads[sites.thread], sites.weight))
        return _Joined(time, site, weight, *map(np.concatenate, zip(*by_site, strict=True)))

    def _add_tree(self, bytes_of_stack: Array) -> None:
        frames, all_stacks = Interner[JfrFrame](), [chunk.stacks for chunk in self._flight.chunks]
        roots = [frames[root] for root in _ROOTS]
        recorded = np.concatenate([np.array([frames[f] for f in s.frames], np.int32)[s.frame] for s in all_stacks])
        if not len(recorded):
            return
        depth, is_truncated = (
            np.concatenate([getattr(s, name) for s in all_stacks]) for name in ("depth", "is_truncated")
        )
        # Read backwards, each stack is outermost first. One that lacks its root gets a stand-in before it.
        needs_root, ends = is_truncated | (depth == 0), np.cumsum(depth)
        rooted = np.insert(recorded, ends[needs_root], np.where(depth, *roots)[needs_root])[::-1]
        rooted_depth = (depth + needs_root)[::-1]
        weights = np.bincount(recorded, np.repeat(bytes_of_stack + 1, depth), len(frames))
        procedure_of_frame = self._procedures(list(frames), weights)
        self._recording.tree, nodes = tree_of_frames(procedure_of_frame[rooted], rooted_depth)
        self._node_of_stack = nodes[::-1].astype(np.int32)
        line_tree, ends = tree_of_frames(self._lines(list(frames), procedure_of_frame)[rooted], rooted_depth)
        self._frame_of_stack = ends[::-1] + add_frames(self._recording.store, line_tree)

    def _lines(self, frames: list[JfrFrame], procedures: Array) -> Array:
        """Return the id of each frame's line."""
        files = {name: names.source_file(name) for name in {frame.class_name for frame in frames} if name}
        lines = (
            Line(procedure, files.get(frame.class_name), max(frame.line, 0))
            for frame, procedure in zip(frames, procedures.tolist(), strict=True)
        )
        return np.array([self._recording.store.lines[line] for line in lines], np.int32)

    def _procedures(self, frames: list[JfrFrame], weights: Array) -> Array:
        """Return each frame's procedure. A method's place in the source is its line under which most is allocated."""
        procedures: dict[tuple[str, str], int] = {}
        for class_name, method, line in (frames[index] for index in np.argsort(-weights, kind="stable")):
            if (class_name, method) not in procedures:
                place = f"{names.source_file(class_name)}:{line}" if class_name and line else None
                name = f"{class_name}.{method}" if class_name else method
                procedures[class_name, method] = self._recording.procedure(name, names.package_of(class_name), place)
        return np.array([procedures[frame.class_name, frame.method] for frame in frames], np.int32)

    def _dimensions(self, samples: _Joined) -> dict[str, Array]:
        """Return the node, the frame, the type and the thread of each site, as far as any site has them."""
        ids = {"type": samples.type_of_site, "thread": samples.thread_of_site}
        stacks = {"node": self._node_of_stack, "frame": self._frame_of_stack} if self._recording.tree else {}
        dimensions = {name: narrowed(of_stack[samples.stack_of_site]) for name, of_stack in stacks.items()}
        for name, values in ids.items():
            if values.max() >= 0:
                dimensions[name] = narrowed(values) if values.min() >= 0 else np.where(values < 0, np.nan, values)
        return dimensions

    def _add_allocation(self, samples: _Joined) -> None:
        """Add the samples as a profile.

        The sums by site are a profile of their own, which spares the whole run's figures a scan of all samples.
        """
        by_site = self._dimensions(samples)
        timed = {name: values.take(samples.site) for name, values in by_site.items()}
        self._recording.profiles += [
            Profile(timed | {"time": samples.time, "bytes": samples.weight}, self._track.id, estimated=True),
            Profile(by_site | {"bytes": samples.weight_of_site}, self._track.id, estimated=True),
        ]

    def _add_time(self, samples: _Joined, seconds: Array | None) -> None:
        rows = {name: values.take(samples.site) for name, values in self._dimensions(samples).items()}
        rows |= {"time": samples.time, "ticks": np.ones(len(samples.time), np.uint8)}
        if seconds is not None:
            rows["seconds"] = seconds
        self._recording.profiles.append(Profile(rows, self._track.id, estimated=True))

    def _sampling_periods(self, times: Array) -> Array | None:
        """Return the period that was set at each time, if the recording says."""
        timed = [(chunk.start, chunk.sampling_period) for chunk in self._flight.chunks if chunk.sampling_period]
        if not timed:
            return None
        starts, periods = np.array(timed).T
        return np.asarray(periods[(np.searchsorted(starts - self._flight.zero, times, "right") - 1).clip(0)])

    def _note_first_samples(self, samples: _Joined) -> None:
        """List the heavy first samples as doubted.

        A thread's first sample also weighs all that the thread allocated before the recording began.
        """
        order = np.argsort(samples.time, kind="stable")
        firsts = order[np.unique(samples.thread_of_site[samples.site[order]], return_index=True)[1]]
        heavy = firsts[samples.weight[firsts] > _HEAVY_FIRST_SAMPLE * np.median(samples.weight)]
        if self._recording.tree and len(heavy):
            sites = samples.site[heavy]
            nodes, types = self._node_of_stack[samples.stack_of_site[sites]], samples.type_of_site[sites]
            doubted = {"node": nodes, "type": np.where(types < 0, np.nan, types), "bytes": samples.weight[heavy]}
            self._recording.rows_at_nodes["doubted_allocations"] = doubted

    def _add_survivors(self) -> None:
        """Add the old-object samples and their chains, from the last dump in which the program still held them."""
        chunks = zip(self._first_stack, self._flight.chunks, strict=False)
        batches = [(first, chunk.survivors) for first, chunk in chunks if chunk.survivors]
        if len(batches) > 1 and were_let_go(batches[-2][1], batches[-1][1]):
            batches.pop()
        for first_stack, survivors in batches[-1:]:
            self._recording.holding_paths += (HoldingPath(chain) for chain in survivors.chain if chain)
            stacks = survivors.stack + first_stack
            self._recording.rows_at_nodes["survivors"] = {
                "track": self._track.id,
                "recorded_since": self._flight.start,
                "sampled_at": survivors.sampled_at - self._flight.zero,
                "allocated_at": survivors.allocated_at - self._flight.zero,
                "node": self._node_of_stack[stacks] if self._recording.tree else None,
                "frame": self._frame_of_stack[stacks] if self._recording.tree else None,
                "type": survivors.type,
                "has_path": np.array([bool(chain) for chain in survivors.chain]),
            }

    def _note_explicit_collections(self) -> None:
        """Name the method of the program's own that calls `System.gc` most."""
        callers = Counter[str]()
        for chunk in self._flight.chunks:
            calls, stacks = chunk.samples[EXPLICIT_GC], chunk.stacks
            ends = np.cumsum(stacks.depth)
            for stack, count in zip(calls.sites.stack, calls.sites.weight.astype(int).tolist(), strict=True):
                frames = (
                    stacks.frames[frame] for frame in stacks.frame[ends[stack] - stacks.depth[stack] : ends[stack]]
                )
                if own := next((frame for frame in frames if not names.is_library(frame.class_name)), None):
                    callers[f"{own.class_name}.{own.method}"] += count
        if callers:
            self._recording.metadata["explicit_gc_caller"] = callers.most_common(1)[0][0]
