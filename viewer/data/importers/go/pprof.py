"""Import a pprof profile of the heap, the CPU or goroutines: one protobuf message, which is nearly always gzipped.

sample_types  alloc_objects, alloc_space, inuse_objects, inuse_space
samples       locations [7, 3, 1], values [2731, 524384, 0, 0]      the leaf comes first
locations     id 7, lines [function 4 at line 23, function 2 at line 54]      4 was inlined into 2
functions     id 4, name "main.newRow", file "example.com/hog/main.go"
"""

import re
from typing import Any

import numpy as np

from viewer.data.arrays import Array
from viewer.data.errors import Unreadable
from viewer.data.importers.go import evidence, goroutines
from viewer.data.importers.go.evidence import Build, GoFrame, Location, Profiles, StackProfile
from viewer.data.importers.go.runtime import GO
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.oversize import refuse_if_oversize
from viewer.data.reading.source import Source
from viewer.data.reading.text import decode
from viewer.data.units import NANOSECOND

#: There is no magic number, and fields come in any order. Any plain numbers are followed by one of these.
_START = re.compile(
    rb"(?>[\x38\x40\x48\x50\x60\x68\x70\x78]%v)*+(?:"
    rb"[\x0a\x5a][\x04-\x08]\x08[\x80-\xff]{0,2}[\x01-\x7f]\x10"  # a sample type
    rb"|\x32\x00\x32"  # the strings, of which the first is empty
    rb"|[\x1a\x22\x2a]%v\x08%v[\x10\x18\x20\x22\x28]"  # a mapping, a location or a function, with its id
    rb"|\x12%v(?:\x08%v[\x08\x10\x12]|\x0a%v[^\0]{1,2000}?[\x10\x12])"  # a sample: its stack, then its values
    rb")".replace(b"%v", rb"[\x80-\xff]{0,9}[\x00-\x7f]")
)
#: Node's pprof package and gperftools have these names for what is live.
_OTHER_NAMES = {"objects": evidence.LIVE_OBJECTS, "space": evidence.LIVE_BYTES}
_SCRIPT = re.compile(r"^node:|\.[cm]?[jt]sx?$")
#: The first strings of the profiles that say nothing of memory. In a folder, these are passed over.
_OTHER_KIND = re.compile(rb"\x32\x00\x32.(?:contentions|goroutineleak|threadcreate)")


def recognise(start: bytes) -> bool:
    return bool(_START.match(start)) and not _OTHER_KIND.search(start)


def read(source: Source, recording: Recording[Profiles | goroutines.GoroutineProfiles]) -> None:
    from viewer.data.importers.go import pprof_schema  # Importing protobuf is slow, and only this format needs it.

    refuse_if_oversize(source.path)
    data = source.whole_binary()
    profile = pprof_schema.decode("Profile", data)
    samples = pprof_schema.decode("FlatProfile", data).samples
    try:
        strings = dict(enumerate(map(decode, profile.strings)))
        printed_types = [strings[sample_type.type] for sample_type in profile.sample_types]
        types = [_OTHER_NAMES.get(name, name) for name in printed_types]
        values = np.array(samples.values, float).reshape(len(profile.samples), len(types))
        locations = _locations(profile, strings)
        stacks = _positions(np.asarray(samples.locations, np.int64), np.array(list(locations), np.int64))
        builds = [Build(strings[mapping.file], strings[mapping.build_id]) for mapping in profile.mappings[:1]]
        form = strings[profile.default_type]
    except (KeyError, ValueError) as error:  # Something refers to what the file does not hold.
        raise pprof_schema.cut_off() from error
    if not types:
        raise pprof_schema.cut_off()
    depths = np.array([len(sample.locations) for sample in profile.samples], np.int64)
    kind = _kind(types, has_duration=profile.duration > 0, has_negatives=bool((values < 0).any()))
    parsed = StackProfile(
        kind,
        list(locations.values()),
        stacks,
        depths,
        dict(zip(types, values.T, strict=True)),
        date=max(profile.time, 0) * NANOSECOND,
        sampling_step=0 if kind == "cpu" else profile.period,
        form=form,
        build=next((build for build in builds if build.executable), None),
    )
    recording.evidence = goroutines.from_protobuf(parsed) if kind == "goroutines" else Profiles([parsed])
    if _is_of_node(parsed.locations):
        recording.metadata["runtime"] = "V8"  # The files join as Go's do, but the words and the advice are Node's.


def _is_of_node(locations: list[Location]) -> bool:
    files = {frame.file for location in locations for frame in location if frame.file}
    return any(map(_SCRIPT.search, files)) and not any(file.endswith(".go") for file in files)


def _kind(types: list[str], *, has_duration: bool, has_negatives: bool) -> evidence.Kind:
    if evidence.ALLOCATED_BYTES in types:
        return "delta" if has_duration or has_negatives else "heap"
    if evidence.LIVE_BYTES in types and not has_negatives:
        return "heap"
    if evidence.CPU_NANOSECONDS in types:
        return "cpu"
    if goroutines.COUNT in types:
        if has_duration or has_negatives:
            raise Unreadable("this is the difference of two goroutine profiles. Save it without ?seconds=N.")
        return "goroutines"
    what = "is a contention profile, of mutexes or blocking" if "contentions" in types else f"counts {types[-1][:40]}"
    raise Unreadable(f"this pprof profile {what}. Read it with `go tool pprof`.")


def _locations(profile: Any, strings: dict[int, str]) -> dict[int, Location]:
    """Return the locations by id. One without a name goes by its address."""
    functions, locations = {function.id: function for function in profile.functions}, {}
    for location in profile.locations:
        address, lines = f"{location.address:#x}", [(functions[line.function], line.line) for line in location.lines]
        frames = (GoFrame(strings[f.name] or address, strings[f.file], line, f.first_line) for f, line in lines)
        locations[location.id] = tuple(frames) or (GoFrame(address),)
    return locations


def _positions(wanted: Array, ids: Array) -> Array:
    """Return where each wanted id stands among the `ids`, or raise `KeyError`."""
    is_in_order = np.array_equal(ids, np.arange(1, len(ids) + 1))  # as Go writes them
    if is_in_order and wanted.min(initial=1) >= 1 and wanted.max(initial=0) <= len(ids):
        return np.subtract(wanted, 1, dtype=np.int32, casting="unsafe")
    if not np.isin(wanted, ids).all():
        raise KeyError("a sample names an unknown location")
    order = np.argsort(ids)
    return order[np.searchsorted(ids[order], wanted)].astype(np.int32)


FORMAT = Format("pprof", GO, recognise, read, snapshot=True, has_kernel=True)
