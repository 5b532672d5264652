"""The settings that make a process of heapglass's own quicker. A program that imports heapglass keeps its own."""

import atexit
import gc
import os
import sys


def prepare_process(*, runs_a_program: bool = False) -> None:
    """Call this before NumPy is imported."""
    if not runs_a_program:  # That would inherit these.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")  # Most arrays are used once, so huge pages only cost.
    # DuckDB imports pandas for each parameter of a query. Nothing here needs it, and this way it is not looked for.
    sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]
    gc.set_threshold(100_000)  # Imports and parsers make many objects and few cycles.
    atexit.register(gc.freeze)  # A last search for cycles would only delay the exit.
