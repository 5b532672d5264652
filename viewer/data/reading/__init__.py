"""The one reader: every importer gets its bytes from `Source`."""
