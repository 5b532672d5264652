"""All that is kept of one chunk. The environment and the system properties are never decoded."""

import re
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.importers.jvm.jfr.chunks import JfrChunk
from viewer.data.importers.jvm.jfr.samples import (
    BUFFERS,
    CPU_TIME,
    EXECUTION,
    EXPLICIT_GC,
    WEIGHTED,
    JfrSampleReader,
    JfrSamples,
    StackTraces,
    is_in_chunk,
)
from viewer.data.importers.jvm.jfr.survivors import Survivors, read_survivors
from viewer.data.importers.jvm.jfr.values import JfrValues, events
from viewer.data.importers.jvm.setup import flags_apart
from viewer.data.shown.command_lines import is_tuning_flag

#: Columns of floats, in which NaN is unknown and text is an id from the store's strings. They always have `start`, in
#: seconds since 1970, and `duration`.
Columns = dict[str, Array]

_COUNT_FIELDS = "gcId objectClass.name count totalSize"
#: The fields that are read of the other events.
_FIELDS = {
    "GarbageCollection": "gcId name cause sumOfPauses longestPause",
    "G1GarbageCollection": "gcId type",
    "GCPhasePause": "gcId name",
    "GCPhasePauseLevel1": "name",
    "GCPhasePauseLevel2": "name",
    "GCPhaseConcurrent": "name",
    "GCHeapSummary": "gcId when heapUsed heapSpace.committedSize",
    "G1HeapSummary": "gcId when edenUsedSize survivorUsedSize",
    "PSHeapSummary": "gcId when edenSpace.used fromSpace.used",
    "MetaspaceSummary": "gcId when metaspace.used",
    "GCCPUTime": "userTime systemTime realTime",
    "EvacuationInformation": "gcId bytesCopied",
    "EvacuationFailed": "gcId",
    "PromotionFailed": "gcId",
    "ConcurrentModeFailure": "gcId",
    "ZAllocationStall": "eventThread.javaName",
    "ObjectCountAfterGC": _COUNT_FIELDS,
    "ObjectCount": _COUNT_FIELDS,
    "ResidentSetSize": "size peak",
    "GCHeapMemoryUsage": "used committed",
    "GCConfiguration": "oldCollector",
    "GCHeapConfiguration": "maxSize",
    "CPUInformation": "hwThreads",
    "ContainerConfiguration": "effectiveCpuCount",
    "DataLoss": "amount",
}
_TIME_SPANS = ("sumOfPauses", "longestPause")  # in ticks, and kept in seconds
_PERIOD = re.compile(r"(\d{1,12}) ?(ns|us|ms|s)?")
_SECONDS = {None: 1e-9, "ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}


@dataclass
class JfrContents:
    """What has been decoded of a flight recording, before it is linked."""

    start: float  # in seconds since 1970
    stop: float
    size: int
    jvm_start: float | None
    process_id: int  # With that start, it tells one execution from another.
    metadata: dict[str, str]
    events: dict[str, Columns]
    samples: dict[str, JfrSamples]
    sampling_period: float | None  # of the running code, in seconds
    survivors: Survivors | None
    stacks: StackTraces
    ticks_per_second: int

    @property
    def has_known_events(self) -> bool:
        has_samples = any(len(samples.site) for samples in self.samples.values())
        return has_samples or bool(self.survivors) or any(len(columns["start"]) for columns in self.events.values())


def read_contents(chunk: JfrChunk, strings: Interner[str]) -> JfrContents:
    reader, about = JfrSampleReader(chunk), events(chunk, "JVMInformation").only(slice(1))
    jvm_start = about.numbers("jvmStartTime") / 1000
    weight_fields = WEIGHTED | BUFFERS | {EXECUTION: "", CPU_TIME: "samplingPeriod", EXPLICIT_GC: ""}
    return JfrContents(
        start=chunk.start,
        stop=chunk.stop,
        size=len(chunk.data),
        jvm_start=float(jvm_start[0]) if len(about) and 0 < jvm_start[0] <= chunk.stop else None,
        process_id=int(about.cells("pid").sum()),
        metadata=_metadata(about) if len(about) else {},
        events={name: _columns(events(chunk, name), fields.split(), strings) for name, fields in _FIELDS.items()},
        samples={name: reader.samples(name, field) for name, field in weight_fields.items()},
        sampling_period=_sampling_period(chunk),
        survivors=read_survivors(chunk, reader),
        ticks_per_second=chunk.header.ticks_per_second,
        stacks=reader.stacks(),  # last, as the others say which are needed
    )


def _columns(values: JfrValues, paths: list[str], strings: Interner[str]) -> Columns:
    chunk = values.chunk
    if not len(values):
        return dict.fromkeys(["start", "duration", *paths], np.zeros(0))
    durations = np.nan_to_num(values.numbers("duration")) / chunk.header.ticks_per_second
    starts = chunk.dates(values.cells("startTime")[:, 0])
    columns = {"start": starts, "duration": durations} | {path: _column(values, path, strings) for path in paths}
    # An event is written when it ends, and may have begun in an earlier chunk.
    is_valid = is_in_chunk(chunk, starts + durations) & (durations < chunk.stop)
    chunk.is_damaged |= not is_valid.all()
    return {name: column[is_valid] for name, column in columns.items()}


def _column(values: JfrValues, path: str, strings: Interner[str]) -> Array:
    """Return a number or a text, by the names of the fields that lead to it."""
    *outer_fields, name = path.split(".")
    for field in outer_fields:
        values = values[field]
    if name in values.type.fields and not values.type.fields[name].type.is_number:
        return np.array([strings[text] if text else np.nan for text in values[name].texts()], float)
    return values.numbers(name) / (values.chunk.header.ticks_per_second if name in _TIME_SPANS else 1)


def _metadata(about: JfrValues) -> dict[str, str]:
    version, flags, command = (about[name].texts()[0] or "" for name in ("jvmVersion", "jvmArguments", "javaArguments"))
    metadata = {}
    if number := re.search(r"JRE \(([^()]+)\)", version) or re.search(r"\(([^()]+)\)", version):
        metadata["version"] = number[1]
    if command.split():
        metadata["program"] = PurePath(command.split()[0].replace("\\", "/")).name
    known = {name: value for name, value in metadata.items() if value}
    return flags_apart(" ".join(filter(is_tuning_flag, flags.split()))) | known


def _sampling_period(chunk: JfrChunk) -> float | None:
    """Return the latest setting for samples of running code. async-profiler calls it an interval."""
    settings, sampled = events(chunk, "ActiveSetting"), chunk.type_named.get(f"jdk.{EXECUTION}")
    settings = settings.only(settings.numbers("id") == (sampled.id if sampled else -1))
    pairs = zip(settings["name"].texts(), settings["value"].texts(), strict=True)
    periods = [_PERIOD.fullmatch(value or "") for name, value in pairs if name in ("period", "interval")]
    for period in filter(None, reversed(periods)):
        count, unit = int(period[1]), period[2]
        if count:
            return count * _SECONDS[unit]
    return None
