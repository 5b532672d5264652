"""What importers fill: one `Recording` for each file, over one `Store` for the run."""
