"""SpiderMonkey: the GC timer and its kin from 2010 to 2012, and the logs, profiles and censuses of today."""

from viewer.data.importers.spidermonkey import arenas, census, engine_log, firefox, gcinfo, three_numbers, timer_table
from viewer.data.model.formats import Format

FORMATS: list[Format] = [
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
