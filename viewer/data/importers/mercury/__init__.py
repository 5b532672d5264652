"""Mercury: the Prof.* files, report_stats logs and mprof's reports."""

from viewer.data.importers.mercury import mprof_report, mprof_snapshots, prof_set, report_stats
from viewer.data.model.formats import Format

FORMATS: list[Format] = [report_stats.FORMAT, mprof_report.FORMAT, mprof_snapshots.FORMAT, prof_set.FORMAT]
