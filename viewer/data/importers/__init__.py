"""Every runtime, and every format that can be read. The first format to recognise a file reads it."""

import re
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from viewer.data.model.formats import Format
from viewer.data.model.runtime import Runtime

RUNTIMES = {
    "GHC": "ghc.runtime.GHC",
    "Valgrind massif": "massif.runtime.VALGRIND",
    "Mercury": "mercury.runtime.MERCURY",
    "XSB": "xsb.runtime.XSB",
    "SpiderMonkey": "spidermonkey.runtime.SPIDERMONKEY",
    "Go": "go.runtime.GO",
    "V8": "v8.runtime.V8",
    "JVM": "jvm.runtime.JVM",
    "process": "process.PROCESS",
}
#: Those with weak signs come last.
FORMATS = [
    "ghc.eventlog.importer.FORMAT",
    "jvm.jfr.importer.FORMAT",
    "jvm.hprof.importer.FORMAT",
    "go.pprof.FORMAT",
    "process.FORMAT",
    "v8.snapshot.importer.FORMAT",  # before any format that one of its strings could pass for
    "jvm.unified.importer.FORMAT",
    "ghc.hp.FORMAT",
    "ghc.prof_json.FORMAT",
    "ghc.prof_text.FORMAT",
    "ghc.gc_log.FORMAT",
    "massif.importer.FORMAT",
    "go.heap_text.FORMAT",
    "go.gctrace.FORMAT",
    "v8.heapprofile.FORMAT",
    "v8.trace.FORMAT",
    "jvm.legacy.importer.FORMAT",
    "jvm.histogram.FORMAT",
    "mercury.report_stats.FORMAT",
    "mercury.mprof_report.FORMAT",
    "mercury.mprof_snapshots.FORMAT",
    "mercury.prof_set.FORMAT",
    "xsb.log.FORMAT",
    "spidermonkey.firefox.FORMAT",
    "spidermonkey.gcinfo.JSON_FORMAT",
    "spidermonkey.gcinfo.CSV_FORMAT",
    "spidermonkey.engine_log.ROWS_FORMAT",
    "spidermonkey.engine_log.DETAILED_FORMAT",
    "spidermonkey.engine_log.COMPACT_FORMAT",
    "spidermonkey.arenas.TABLES_FORMAT",
    "spidermonkey.arenas.ROOTS_FORMAT",
    "spidermonkey.gc_timer.TABLE_FORMAT",
    "spidermonkey.census.FORMAT",
    "spidermonkey.gc_timer.SHORT_FORMAT",
]
#: What any file of these formats holds near its start. Other files are spared importing those runtimes.
_MUST_HOLD = {
    "jvm.jfr.importer.FORMAT": rb"\AFLR",
    "jvm.hprof.importer.FORMAT": rb"\AJAVA PROFILE",
    "go.pprof.FORMAT": rb"[\x00\x08]",
    "jvm.unified.importer.FORMAT": rb"GC\(|\] Using ",
    "v8.snapshot.importer.FORMAT": rb'"snapshot"',
}


def _imported(entry: str) -> Any:
    module, _, name = entry.rpartition(".")
    return getattr(import_module(f"{__name__}.{module}"), name)


def formats(start: bytes) -> Iterator[Format]:
    """Yield each format that a file with these bytes might have. A module is imported only when its turn comes."""
    return (_imported(entry) for entry in FORMATS if re.search(_MUST_HOLD.get(entry, b""), start))


def runtime_named(name: str) -> Runtime:
    runtime: Runtime = _imported(RUNTIMES[name])
    return runtime
