"""The views of the procedure pane: tree, flat list, callers, flame graph and source."""
