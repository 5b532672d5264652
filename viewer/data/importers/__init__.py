"""Every format that can be read. The first that recognises a file reads it, so weak signs come last."""

from collections.abc import Iterator
from importlib import import_module

from viewer.data.model.formats import Format

FORMATS = [
    "ghc.eventlog.importer.FORMAT",
    "ghc.hp.FORMAT",
    "ghc.prof_json.FORMAT",
    "ghc.prof_text.FORMAT",
    "ghc.gc_log.FORMAT",
    "massif.FORMAT",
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
    "spidermonkey.timer_table.FORMAT",
    "spidermonkey.census.FORMAT",
    "spidermonkey.three_numbers.FORMAT",
]


def formats() -> Iterator[Format]:
    """Each module is imported when its turn comes, so a file does not wait for the importers after its own."""
    for entry in FORMATS:
        module, _, name = entry.rpartition(".")
        yield getattr(import_module(f"{__name__}.{module}"), name)
