"""Flight recordings, read by their own metadata, since the fields of events differ between versions and writers.

    chunks, metadata, values, cursor    the container: its records, types, constant pools and encodings
    contents, samples, survivors        what is kept of one chunk
    flight                              the chunks of one execution
    collections, profiles, census       what is written of them

The container has version 2.0 in JDK 8 and 11, and 2.1 from 17 on. Events are not in time order, and their times are
ticks at the chunk's own rate. Any event can be turned off, so its absence shows nothing; async-profiler writes no
collections at all. The pauses of a cycle are written at its end, so those of the last may be missing.

A killed JVM leaves an empty .jfr. Its data is in the repository folder, in an unfinished chunk that is read up to the
size in its header.
"""
