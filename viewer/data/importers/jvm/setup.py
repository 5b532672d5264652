"""How a JVM was set up, as far as its files say: its collector, version, sizes and flags."""

import re
from dataclasses import dataclass

from viewer.data.analysis.metadata import metadata
from viewer.data.run import Run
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


@dataclass(frozen=True)
class Jvm:
    """What is None is not in the files."""

    collector: str | None  # G1, Serial, Parallel, CMS, ZGC or Shenandoah
    version: int | None  # such as 8 or 21
    max_heap: int | None  # bytes
    region_size: int | None
    processors: int | None
    flags: tuple[str, ...]  # only those that the files show

    @property
    def has_legacy_log(self) -> bool:
        return self.version is not None and self.version <= LAST_WITH_LEGACY_LOG

    def is_at_least(self, version: int) -> bool:
        return self.version is not None and self.version >= version


def jvm_of(run: Run) -> Jvm:
    about = metadata(run)
    values = about.values
    version = major_version(values.get("version", ""))
    if version is None and any(name == "jvm-gc-log-legacy" for _, name in about.sources):
        version = LAST_WITH_LEGACY_LOG
    sizes = (int(values[name]) if name in values else None for name in ("max_heap", "region_size", "processors"))
    max_heap, region_size, processors = sizes
    flags = f"{values.get('flags', '')} {values.get('command', '')}".split()
    return Jvm(values.get("collector"), version, max_heap, region_size, processors, tuple(flags))


def major_version(version: str) -> int | None:
    """Return 8 for `1.8.0_472-b08`, and 21 for `21.0.10+7`."""
    match = re.match(r"(?:1\.)?(\d{1,3})\b", version)
    return int(match[1]) if match else None


def metadata_from_flags(flags: str) -> dict[str, str]:
    """Return the collector and the sizes that a command line sets. The last flag of a kind counts."""
    collectors = [name for name in re.findall(r"-XX:\+Use(\w+)GC\b", flags) if name in _COLLECTOR_FLAGS]
    values = {"collector": _COLLECTOR_FLAGS[collectors[-1]]} if collectors else {}
    for name, flag in _SIZE_FLAGS.items():
        for digits, unit in re.findall(rf"(?:{flag})(\d{{1,18}})([kmgtKMGT]?)\b", flags):
            values[name] = str(int(digits) * BINARY_FACTORS[unit.upper()])
    return values
