"""The windows that compare runs: the difference of two, and the table of many."""
