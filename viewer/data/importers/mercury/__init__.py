"""Mercury: the Prof.* files, report_stats logs and mprof's reports."""
