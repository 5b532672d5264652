"""Flight recordings, read by their own metadata."""
