"""The table of many runs, with its cards and charts."""
