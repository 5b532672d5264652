"""Times heapglass and its peers on the same files: `python -m benchmarks --help`."""
