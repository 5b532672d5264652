"""Valgrind massif: snapshots of a C or C++ heap, which heaptrack also exports."""
