"""The page of an open run."""
