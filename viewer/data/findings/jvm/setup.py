"""How a JVM was set up, as far as its files say: its collector, version, sizes and flags."""

from dataclasses import dataclass

from viewer.data.analysis.metadata import metadata
from viewer.data.importers.jvm.setup import LAST_WITH_LEGACY_LOG, major_version
from viewer.data.run import Run


@dataclass(frozen=True)
class Jvm:
    """How the JVM was set up. What is None is not in the files."""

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
