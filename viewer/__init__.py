"""heapglass. The public API is `viewer.data`; every other module is private."""
