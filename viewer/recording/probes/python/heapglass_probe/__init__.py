"""The probe that runs inside a recorded Python program. It needs only the standard library of CPython 3.9 or later.

    probe        its thread, and the schedule of censuses; `budget` bounds their cost
    pauses       the collector's pauses
    tracing      tracemalloc, in short windows or throughout
    standstill   keeps the program's threads from running during a census
    graph        walks the objects; `references` and `stacks` say what each one refers to
    output       the file, which docs/recording-python.md describes

It must not change what the program computes, prints or returns. So it calls no method of the program's objects, starts
no collection, sets no signal handler and keeps no file open. Functions are imported by name, since a program may
replace a module's attributes, as gevent and mocks do. The clock is `perf_counter`, since on Windows `monotonic` moves
in steps of 16 ms before Python 3.13.
"""

import sys


def start() -> None:
    """Start the probe, or else nothing. Forget its imports, since the program may have modules of the same names."""
    known_modules = {*sys.modules, *sys.builtin_module_names} - {__name__}
    try:
        from . import probe

        probe.start()
    except Exception:  # The program runs without the probe.
        pass
    for name in set(sys.modules) - known_modules:
        del sys.modules[name]
