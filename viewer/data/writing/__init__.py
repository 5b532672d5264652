"""Writing files without losing any: what may be replaced, what SQL may write, and temporary files."""
