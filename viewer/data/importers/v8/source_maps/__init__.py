"""Give minified and compiled JavaScript the names and lines of its sources.

`mappings` decodes a source map, `scripts` finds a script and its map, and `mapped_script` translates by them.
"""
