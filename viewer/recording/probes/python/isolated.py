"""Run a script, `-m MODULE` or `-c CODE` with the probe, in a Python that ignores PYTHONPATH, as under -I or -E."""

import os
import runpy
import sys


def _start_probe() -> None:
    folder, known_modules = os.path.dirname(__file__), set(sys.modules)
    sys.path.insert(0, folder)
    try:
        __import__("heapglass_probe.probe").probe.start()
    except Exception:  # The program runs without the probe.
        pass
    del sys.path[0]
    for name in set(sys.modules) - known_modules - set(sys.builtin_module_names):
        del sys.modules[name]


def _put_first_in_path(folder: str) -> None:
    """Give the program the folder that Python would have, if Python has put this file's in its place."""
    if sys.path and sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
        sys.path[0] = folder


def _run() -> None:
    _start_probe()
    del sys.argv[0]
    if sys.argv[0] == "-m":
        _put_first_in_path(os.getcwd())
        del sys.argv[0]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    elif sys.argv[0] == "-c":
        _put_first_in_path("")
        exec(sys.argv.pop(1), {"__name__": "__main__"})
    else:
        _put_first_in_path(os.path.dirname(os.path.realpath(sys.argv[0])))
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    _run()
