"""Record with heaptrack's parts, and not with its script, which prints to standard output and may open a window.

`preloading` puts its library into the program and keeps the raw events. `interpreting` then gives them their names.
"""
