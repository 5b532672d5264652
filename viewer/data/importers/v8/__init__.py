"""V8, the JavaScript engine of Node and Chrome: GC traces, sampled heap profiles and heap snapshots.

    trace         the output of --trace-gc, which `trace_lines` parses
    heapprofile   .heapprofile; `sampled_series` joins those of a thread
    snapshot      .heapsnapshot

A trace is written as it is read, with a track for each isolate. Profiles and snapshots hold no time and no process id.
So `saved_files` goes by the names that Node gives them, and by the collections that saving each one causes, to put a
series on its isolate's clock. Profiles make a series by function and snapshots one by class, and nothing links the two.

The importers were checked on the output of Node 12 to 26, and on some published files of older Node and of Chrome.
"""
