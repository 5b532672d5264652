"""GHC: the heap profile, the time and allocation report, the eventlog and the GC logs.

    hp                    .hp, the censuses of -h; `bands` interprets their labels, and `info_tables` those of -hi
    prof_text, prof_json  .prof of -p, -P and -pa, and of -pj; `profile` has what they share
    eventlog              .eventlog of -l
    gc_log, gc_summary    the rows of -S, and the totals of -s and -t

`siblings` finds the other files of a stem, `same_execution` tests each pair, and `link` joins those that pass. Pauses
come from the eventlog, or else from the rows of -S. The census comes from the eventlog, unless the .hp has more of it.
The tree comes from the .prof, and `stacks` ties bands and time samples to its nodes.

The files have three clocks, which `clocks` brings together. A .hp is in mutator CPU time, summed over threads. The
eventlog and -S are in wall time since the runtime started. A .prof only counts ticks. A census always lies inside a
major collection, and the k-th one of the .hp is the k-th one of the eventlog.

Since the text formats follow the C locale, any time or percentage may have a decimal comma. Labels are kept as bytes
until they are shown: -L cuts them in mid-character, and -hy and -hd write Latin-1.

The writers are `ProfHeap.c`, `ProfilerReport.c`, `ProfilerReportJson.c`, `eventlog/EventLog.c` and `Stats.c` in GHC's
`rts` folder. The importers were checked on runs of 8.2.2, 9.0.2 and 9.10.3, and on some published files of other
versions. The layouts from before 2000 follow the source alone, and no output from Windows was recorded.
"""
