"""Limits on input, far above real use, so that a hostile or broken file is refused quickly."""

LINE_BYTES = 16 << 20
WHOLE_FILE_BYTES = 1 << 30  # JSON, which is not read line by line
EXPANDED_BYTES = 256 << 20  # a compressed file may always expand this far,
EXPANSION_RATIO = 300  # and beyond it by this factor
ARCHIVE_MEMBERS = 10_000
SEARCH_BYTES = 64 << 20  # how much other text may come before a profile
TREE_DEPTH = 100_000
