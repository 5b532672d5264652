"""Mercury: the Prof.* files, report_stats logs and mprof's reports.

    prof_set          Prof.Decl, CallPair, Counts, MemoryWords and MemoryCells; `members` finds them
    snapshots         Prof.Snapshots; `sites` makes its bands
    report_stats      the log, with `stats_blocks`, `stats_tables` and `stats_timeline`
    mprof_report      the output of mprof, and of mprof -c
    mprof_snapshots   the output of mprof -s

No file names its program, its run or its version. Those of a set join by address, and anything else by label, since
addresses change from run to run. `link` takes the procedures' costs once, from the best `Origin`, and a log adds its
types and periods. `costs` then writes them, with the tree that `call_graph` and `call_paths` estimate.

Allocation counts the words that were asked for, without rounding, and omits what the runtime's C code allocates.
Snapshots count live words, rounded up by the collector, and do include the runtime's objects. The word size is never
recorded. It shows in the size of a float in Prof.Snapshots, in an address above 32 bits, or in a negative one.

The writers are `mercury_prof.c`, `mercury_heap_profile.c` and `mercury_report_stats.c` in Mercury's `runtime` folder,
and mprof is in `profiler`. The importers were checked on the output of the writers of 22.01, and on published reports
of `mprof -c -m` and `mprof -s`. Other versions, mprof's other flags and the other back ends follow the source alone.
"""
