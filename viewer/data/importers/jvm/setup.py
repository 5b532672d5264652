"""What a JVM's version and command line say of its collector and sizes."""

import re

from viewer.data.units import BINARY_FACTORS

_COLLECTOR_FLAGS = {
    "G1": "G1",
    "Serial": "Serial",
    "Parallel": "Parallel",
    "ParallelOld": "Parallel",
    "ConcMarkSweep": "CMS",
    "Z": "ZGC",
    "Shenandoah": "Shenandoah",
}
LAST_WITH_LEGACY_LOG = 8
FIRST_WITH_EVENT_OPTIONS = 17  # From here on, one flight recorder event can be set on the command line.
_SIZE_FLAGS = {"max_heap": "-XX:MaxHeapSize=|-Xmx", "region_size": "-XX:G1HeapRegionSize="}
#: The flags that `record` adds. They say what is written down, and tune nothing.
_RECORDING_FLAG = re.compile(
    r"-XX:[+-]?(?:StartAttachListener|HeapDump|FlightRecorder|StartFlightRecording|PrintGC|UseGCLogFileRotation)"
)


def major_version(version: str) -> int | None:
    """Return 8 for `1.8.0_472-b08`, and 21 for `21.0.10+7`."""
    match = re.match(r"(?:1\.)?(\d{1,3})\b", version)
    return int(match[1]) if match else None


def flags_apart(flags: str) -> dict[str, str]:
    """Return the metadata `flags`, by which runs are compared, and `all_flags`; or nothing if there are none."""
    tuning = [flag for flag in flags.split() if not _RECORDING_FLAG.match(flag)]
    return {"flags": " ".join(tuning), "all_flags": flags} if flags else {}


def metadata_from_flags(flags: str) -> dict[str, str]:
    """Return the collector and the sizes that a command line sets. The last flag of a kind counts."""
    collectors = [name for name in re.findall(r"-XX:\+Use(\w+)GC\b", flags) if name in _COLLECTOR_FLAGS]
    values = {"collector": _COLLECTOR_FLAGS[collectors[-1]]} if collectors else {}
    for name, flag in _SIZE_FLAGS.items():
        for digits, unit in re.findall(rf"(?:{flag})(\d{{1,18}})([kmgtKMGT]?)\b", flags):
            values[name] = str(int(digits) * BINARY_FACTORS[unit.upper()])
    return values
