"""Who holds the memory: the heap graphs of a run, the paths from their roots, and what accumulates in them."""
