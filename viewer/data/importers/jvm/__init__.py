"""HotSpot, the Java virtual machine: its GC logs, flight recordings, heap dumps and class histograms.

    unified     the log of -Xlog:gc, from JDK 9 on
    legacy      the log of -Xloggc and -verbose:gc, up to JDK 8
    jfr         flight recordings
    hprof       heap dumps
    histogram   the output of `jcmd GC.class_histogram` and `jmap -histo`

A log and a recording each fill an `Execution`, and nothing is written before `link`. There `rotation` chains the parts
of a log, `same_execution` finds a recording on its clock, `merging` adds the one to the other, and `writer` stores
them. The pauses are the log's and the sizes the recording's, which are exact. Allocation, stacks and counts by class
come from the recording. Histograms have no time, and get an axis of their own.

A pause is one stop of all threads for the collector. Safepoint lines repeat those stops and add others, so they are
counters. K, M and G are powers of 1024.

The importers were checked on the output of JDK 8, 11, 17, 21 and 25, and on some published files of other versions.
The names that G1 gives its pauses in JDK 9 and 10 were not seen in a real log.
"""
