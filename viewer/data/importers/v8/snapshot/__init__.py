"""Import a .heapsnapshot: its JSON is read in pieces, made a heap graph, and joined with the others of its process."""
