"""XSB Prolog: the {GC} log, which `log` imports.

`parser` groups the lines into collections, `census` writes the counts by cell tag, and `statistics` the blocks of
statistics/0. A log is complete in itself, so several files only get a track each.

The log names no version, and its labels stayed the same while the units changed. There are three periods:

    to December 2005 (2.5)    START has an arity, and the statistics are in `millisecs`
    to October 2012 (3.2)     START has an arity, and the statistics are in `secs`
    since then (5.0)          START has no arity

No time is in milliseconds, whatever its label says, and all are user CPU time. The {GC} lines go to standard error,
but statistics/0 prints to standard output, so a log may lack either.

The writer is `emu/gc_profile.h` in XSB's source, with `heap_xsb.c`, `gc_slide.h` and `trace_xsb.c`. The importer was
checked on runs of the three versions above. Nothing from Windows or from the multi-threaded engine was seen.
"""
