"""Python: the .pyheap file that the probe of `heapglass record` writes, and snapshots that tracemalloc has dumped.

    probe_file    .pyheap. `records` decodes it, and `graph` turns each census into a heap graph.
    dump          what `tracemalloc.Snapshot.dump` writes
    stacks        the stacks of both, whose frames have a file and a line but no function

Each process has a .pyheap file, and so a track. Dumps hold no time, so those of a folder make a series that counts.

The importers were checked on CPython 3.9 to 3.14.
"""
