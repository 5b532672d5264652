"""Live memory: the censuses and their bands, and the size of the heap as a whole."""
