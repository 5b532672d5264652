"""The log of -Xloggc and -verbose:gc, which JDK 8 and earlier write.

`forms` finds the records, and has `records` and `shenandoah` take each new template apart. `events`, `stamps` and
`pauses` then read the numbers by whole columns, and `importer` cuts them into executions.
An opening that gives no pause is a problem, and so is the end of a record whose opening was not found.

A pause is an outermost bracket, and not a line: tenuring tables break it, and concurrent threads write into it. Its
duration is the `secs` that closes it, since `real=` has only two decimals. Its sizes are those in no inner bracket,
but G1 with details gives them some lines later, rounded. A record that opens with `[GC` is a full collection if it has
a `[Tenured` or `[CMS` part. There are no GC ids without -XX:+PrintGCID, and each part of a rotated log has the header.
"""
