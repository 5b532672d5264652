"""The views of the pause pane: the timeline, the distributions, and the statistics beside them."""
