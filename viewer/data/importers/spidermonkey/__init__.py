"""SpiderMonkey: the GC timer and its kin from 2010 to 2012, and the logs, profiles and censuses of today.

    engine_log     today's two text logs, which one file may mix:
                     `profile_rows` parses those of JS_GC_PROFILE, and `profile_writer` writes them
                     `detailed_text` parses that of MOZ_GCTIMER, and `detailed_writer` writes it
    firefox        the Firefox Profiler's JSON
    census         the JSON of takeCensus
    gc_timer       gcTimer.dat and the three-number form; `early_tables` has what it shares with `gcinfo`
    gcinfo         the JSGCInfo records of the Test Pilot study
    arenas         the tables of JS_GCMETER, and conservative stack scans

A pause is one slice of a major collection, or one minor collection. Neither the sum of a collection's slices nor the
span from its first to its last is a pause. Up to Firefox 12 a collection has a single slice.

No text log has a date or a version, and each has its own zero of time. So `link` recognises a second record of the same
pauses by their lengths and order, and counts them once. It also joins censuses into a series.

Versions are those of Firefox. The writers are `gc/Statistics.cpp`, `gc/Nursery.cpp` and `vm/UbiNodeCensus.cpp` under
`js/src`, and `jsgcstats.cpp` for the early formats. docs/recording-spidermonkey.md lists the versions that follow the
source alone. No real export of Test Pilot was found either.
"""
