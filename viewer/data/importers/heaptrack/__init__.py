"""heaptrack: every allocation and release of a C, C++ or Rust program, each with its stack.

`importer` recognises a file and goes through its lines. `symbols` keeps its names and addresses, and `history` replays
its events. `call_paths` makes trees of the stacks, and `writer` fills the recording. Each file is one process, and gets
its own track. It was checked on files of heaptrack 1.4; format 2, of 1.1 and 1.2, is read as heaptrack's source has it.
"""
