"""Every format that can be read. The first that recognises a file reads it, so weak signs come last."""

from viewer.data.importers import massif
from viewer.data.importers.ghc import gc_log, hp, prof_json, prof_text
from viewer.data.importers.ghc.eventlog import importer as eventlog
from viewer.data.importers.mercury import mprof_report, mprof_snapshots, prof_set, report_stats
from viewer.data.importers.spidermonkey import arenas, census, engine_log, firefox, gcinfo, three_numbers, timer_table
from viewer.data.importers.xsb import log as xsb_log
from viewer.data.model.formats import Format

FORMATS: list[Format] = [
    eventlog.FORMAT,
    hp.FORMAT,
    prof_json.FORMAT,
    prof_text.FORMAT,
    gc_log.FORMAT,
    massif.FORMAT,
    report_stats.FORMAT,
    mprof_report.FORMAT,
    mprof_snapshots.FORMAT,
    prof_set.FORMAT,
    xsb_log.FORMAT,
    firefox.FORMAT,
    gcinfo.JSON_FORMAT,
    gcinfo.CSV_FORMAT,
    engine_log.ROWS_FORMAT,
    engine_log.DETAILED_FORMAT,
    engine_log.COMPACT_FORMAT,
    arenas.TABLES_FORMAT,
    arenas.ROOTS_FORMAT,
    timer_table.FORMAT,
    census.FORMAT,
    three_numbers.FORMAT,
]
