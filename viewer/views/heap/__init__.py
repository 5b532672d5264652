"""The views of the heap pane: the census as a chart, the heap's own sizes, and the rate of allocation."""
