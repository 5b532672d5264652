"""A run's tables as arrays, read once and kept, so that a query costs milliseconds on any file."""
