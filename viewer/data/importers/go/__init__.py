"""Go: pprof profiles of the heap, the CPU and goroutines, their text forms, and the GC trace.

    pprof           the protobuf profile, whose fields `pprof_schema` declares
    heap_text       the heap profile of `debug=1`
    goroutine_text  the goroutine profiles of `debug=1` and `debug=2`
    gctrace         the lines of GODEBUG=gctrace=1

A trace is written as it is read. A profile only becomes a `StackProfile`, since it takes all of them to tell which are
of one process. `link` sorts them into processes, `call_paths` makes one tree of their stacks, `clocks` finds each
process in the trace, and `writer` stores them. `goroutine_writer` adds the goroutine profiles to those processes.

A heap profile has two pairs of columns. `inuse_*` is what was live, and becomes a census. `alloc_*` runs from the start
of the process, so two profiles are subtracted and never added. Protobuf has them scaled up from the samples already,
and text does not. Columns go by their names, since their order and the default one vary. Go keeps a sample for each
stack and object size, so one call path has many. A stack that is too deep loses its root end, and each goroutine has a
root of its own, so the tree has many roots.

The importers were checked on the output of Go 1.16 and 1.26, and on some published files of other versions. The trace's
line `GC forced` follows Go's source alone. The trace of Go 1.4 and older is not read.
"""
