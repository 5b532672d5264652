"""Icon, desktop files and example profiles."""
