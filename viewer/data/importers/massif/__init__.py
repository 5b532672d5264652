"""Valgrind massif: snapshots of a C or C++ heap, which heaptrack also exports.

`importer` recognises a file, `parser` reads it, and `writer` fills the recording. Each file is one process, and gets
its own track. Only files of a single snapshot join, if their headers agree.

A snapshot's tree is upside down: its root is the allocator, and a node's children are its callers. Every snapshot gives
the heap's total, but only some have a tree, and so are censuses. The clock counts instructions unless --time-unit says
otherwise. Massif records neither types nor how much was allocated in all.
"""
