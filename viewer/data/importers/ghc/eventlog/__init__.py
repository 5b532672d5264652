"""The binary eventlog: `framing` finds the events, and one reader for each subject takes those it knows.

    collections   pauses and heap sizes        samples    censuses and time samples
    scheduler     threads and capabilities     activity   messages, markers, the non-moving collector, ticky counters

The file is not in time order. Each capability fills a buffer of 2 MB, which is written as a block when it is full or at
exit. The arguments, cost centres, info tables and all samples share one more buffer, which usually comes last. So ids
are resolved only at the end, and a killed program's log may lack a whole capability, or every sample. Times step back
even within a capability, so events are paired in the order of the file, and sorted afterwards.

Sizes come from the file's own `header`, so unknown events and added fields do no harm. A class of events can be turned
off, so a log without collections does not show that there were none.

A pause runs from GC_START to GC_END on the capability that led it, which makes count, sum and maximum equal those of
-s. It includes a census, but not the wait for other threads to stop. HEAP_LIVE comes only with major collections, and
each capability has its own running total of HEAP_ALLOCATED. GHC's user's guide gives the events' layouts, but lists the
codes of the breakdowns in a wrong order; `bands.BREAKDOWNS` has the runtime's.
"""
